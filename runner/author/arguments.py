"""Checks a call against the server's own list of tools."""

from collections.abc import Iterator, Mapping, Sequence

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from runner.spec.text import Json, unknown


def argument_faults(
    call: str, arguments: Mapping[str, Json], tools: Sequence[Mapping[str, Json]]
) -> Iterator[str]:
    schemas = {str(tool.get("name")): tool.get("inputSchema") for tool in tools}
    if call not in schemas:
        yield unknown("tool", call, schemas)
        return
    schema = schemas[call]
    if not isinstance(schema, dict):
        return
    # Most servers drop an argument that they do not know, without a word.
    known = schema.get("properties")
    is_listed = (
        isinstance(known, dict)
        and not schema.get("additionalProperties")
        and "patternProperties" not in schema
    )
    if is_listed and known:
        yield from (unknown("argument", name, known) for name in arguments if name not in known)
    try:
        validator = validator_for(schema, Draft202012Validator)
        validator.check_schema(schema)
        # An empty registry, so that no `$ref` is fetched.
        errors = list(validator(schema, registry=Registry()).iter_errors(dict(arguments)))
    except (SchemaError, Unresolvable, RecursionError):
        return  # A schema that cannot be read says nothing against the call.
    for error in errors:
        if error.path or error.validator != "additionalProperties" or not known:
            yield ": ".join(filter(None, (".".join(map(str, error.path)), error.message)))
