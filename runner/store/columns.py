"""The columns of the `samples` table, each named after the field of `Sample` that it holds."""

import json
import sqlite3
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from runner.spec.case import Expect
from runner.spec.ranking import Ranking
from runner.store.records import AgentFacts, Asked, Call, Check, Judgement, NamedLocation

T = TypeVar("T")

VALUE_COLUMNS = (
    "task", "case", "session", "run", "warmup", "status", "round", "batch", "first", "reason", "grade",
    "accepted", "capped", "precision", "recall", "hit_rank", "found",
    "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes", "run_id", "rules",
)  # fmt: skip
BOOLEAN_COLUMNS = ("warmup", "first", "accepted", "capped")

# These hold JSON of the given type.
JSON_COLUMNS: dict[str, Any] = {"metrics": dict[str, float], "agent": AgentFacts, "judgement": Judgement}

# These hold the id of a row in `texts`, since repeats mostly agree on them. Any type but text is JSON there.
TEXT_COLUMNS: dict[str, Any] = {
    "command": str,
    "raw_reply": bytes,
    "reply": str,
    "stderr": str,
    "expect": Expect,
    "paths": tuple[str, ...],
    "digests": dict[str, str],
    "checks": tuple[Check, ...],
    "question": Asked,
    "commit": str,
    "locations": tuple[NamedLocation, ...],
    "earlier_calls": tuple[Call, ...],
    "scores": dict[str, float],
    "ranking": Ranking,
}

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object, kind: Any = None) -> str:
    return _adapter(kind or type(value)).dump_json(value).decode()


def from_json(kind: type[T], text: str | bytes) -> T:
    try:
        value: T = _adapter(kind).validate_json(text)
    except ValidationError as error:
        raise sqlite3.DatabaseError(f"a record is damaged: {error.errors()[0]['msg']}") from None
    return value


def to_body(column: str, value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode(errors="replace")
    # Equal texts must have one id, also in a folder that format 1 began, and it wrote these two in this way.
    return (
        json.dumps(value) if column in ("paths", "digests") else to_json(value, TEXT_COLUMNS[column])
    ).encode()


def from_body(column: str, body: bytes) -> Any:
    kind = TEXT_COLUMNS[column]
    return body if kind is bytes else body.decode() if kind is str else from_json(kind, body)
