"""Turns every kind of content in an MCP tool's result into text, which is what is graded and counted."""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote

from runner.spec.text import Json
from runner.transport.replies import encodable

_TEXT_TYPE = re.compile(r"text/|application/(?:[\w.-]+\+)?(?:json|xml|yaml|x-ndjson)\b")


def text_blocks(result: Mapping[str, Json]) -> tuple[str, ...]:
    """The texts come first, so that `reply.block` numbers only them. Then links and media, then structured content."""
    content = result.get("content")
    items = content if isinstance(content, list) else [content]
    texts = [text for item in items if isinstance(text := _text(item), str)]
    others = [text for item in items if isinstance(item, dict) for text in _besides_text(item)]
    structured = result.get("structuredContent")
    if structured is not None and not any(texts):
        texts = [json.dumps(structured, ensure_ascii=False)]
    elif structured is not None and not _is_copy(structured, texts):
        others.append(json.dumps(structured, ensure_ascii=False))
    return tuple(map(encodable, texts + others))


def _resource(item: Mapping[str, Json]) -> Mapping[str, Json]:
    inner = item.get("resource") if item.get("type") == "resource" else item
    return inner if isinstance(inner, dict) else {}


def _text(item: Json) -> Json:
    return _resource(item).get("text") if isinstance(item, dict) else item


def _besides_text(item: Mapping[str, Json]) -> Iterator[str]:
    fields = {name: value for name, value in _resource(item).items() if isinstance(value, str)}
    uri = fields.get("uri", "")
    # A name that only repeats the end of the address would read as a second, shorter path.
    labels = [fields[name] for name in ("name", "title", "description") if name in fields]
    if words := [*filter(None, [uri]), *(label for label in labels if not unquote(uri).endswith(label))]:
        yield " ".join(words)
    if encoded := fields.get("data") or fields.get("blob"):
        yield _media(encoded, fields.get("mimeType", ""))


def _media(encoded: str, kind: str) -> str:
    """What is not text is counted as it was sent. The grader passes over a data URI."""
    if _TEXT_TYPE.match(kind):
        with suppress(ValueError):
            return base64.b64decode(encoded).decode(errors="replace")
    return f"data:{kind};base64,{encoded}"


def _is_copy(structured: Json, texts: Sequence[str]) -> bool:
    """The specification asks servers to repeat it as text. SDKs wrap a lone value, and give each item a block."""
    parsed = list(map(_parsed, texts))
    copies = [*texts, *parsed, list(texts), parsed, "\n".join(texts)]
    wrapped = list(structured.values()) if isinstance(structured, dict) and len(structured) == 1 else []
    return any(value in copies for value in (structured, *wrapped))


def _parsed(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return text
