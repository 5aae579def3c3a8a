"""The JSON Schemas, with their references replaced by what they point to."""

import json
from functools import cache

from runner import shipped
from runner.spec.text import Json

SPEC = "spec.schema.json"


@cache
def read(name: str) -> Json:
    return json.loads((shipped.ROOT / "schemas" / name).read_text(encoding="utf-8"))


@cache
def resolved(name: str = SPEC) -> Json:
    """Following references during validation would take longer than the validation itself."""
    return _inline({key: value for key, value in read(name).items() if not key.startswith("$")}, name)


def _inline(schema: Json, name: str) -> Json:
    if isinstance(schema, list):
        return [_inline(item, name) for item in schema]
    if not isinstance(schema, dict):
        return schema
    own = {key: _inline(value, name) for key, value in schema.items() if key != "$ref"}
    return {**_target(schema["$ref"], name), **own} if "$ref" in schema else own


@cache
def _target(reference: str, name: str) -> Json:
    file, _, definition = reference.partition("#/$defs/")
    return _inline(read(file or name)["$defs"][definition], file or name) if definition else resolved(file)
