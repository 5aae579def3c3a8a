"""Reads a server's replies, and answers its requests."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from runner.spec.text import Json
from runner.transport import framing

_QUOTED_CHARACTERS = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Reply:
    result: Mapping[str, Json]  # Empty if there is a problem.
    problem: str
    raw: bytes


def read_reply(line: bytes) -> Reply:
    message = next(framing.parse(line), None)
    if message is None or "id" not in message.fields:
        return Reply({}, f"The reply is not valid JSON: {excerpt(line.decode(errors='replace'))}", line)
    raw = framing.as_sent(message.payload)
    result, error = message.fields.get("result"), message.fields.get("error")
    if isinstance(error, dict) and "message" in error:
        detail = "" if error.get("data") in (None, "") else f" ({_as_json(error['data'])})"
        return Reply({}, excerpt(f"Error {error.get('code')}: {error['message']}{detail}"), raw)
    if error is not None:
        return Reply({}, excerpt(f"Error: {message.payload}"), raw)
    if not isinstance(result, dict):
        return Reply({}, f"The reply has no result object: {excerpt(message.source)}", raw)
    return Reply(result, "", raw)


def _as_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def encodable(text: str) -> str:
    """Puts U+FFFD for bytes that were not UTF-8, and for halves of surrogate pairs."""
    return _SURROGATE.sub("\ufffd", text)


def storable(value: Mapping[str, Json]) -> dict[str, Json]:
    """The same object, with all its text encodable."""
    return dict(json.loads(encodable(_as_json(value))))


def excerpt(text: str) -> str:
    text = text.strip()
    return encodable(text[:_QUOTED_CHARACTERS]) + ("…" if len(text) > _QUOTED_CHARACTERS else "")


def ending(text: str) -> str:
    text = text.strip()
    return ("…" if len(text) > _QUOTED_CHARACTERS else "") + text[-_QUOTED_CHARACTERS:]


def respond(method: Json, root: Path) -> dict[str, Json]:
    """The result or error for a server's request. No model or person stands behind a benchmark."""
    if method == "ping":
        return {"result": {}}
    if method == "roots/list":
        return {"result": {"roots": [{"uri": root.absolute().as_uri()}]}}
    if method == "elicitation/create":
        return {"result": {"action": "decline"}}
    return {"error": {"code": -32601, "message": "This client does not offer that method."}}
