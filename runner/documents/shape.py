"""Checks a file's shape against the schemas, and cuts out what is faulty so that the rest can be checked too."""

import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jsonschema import Draft202012Validator, ValidationError, validators

from runner.documents import schema
from runner.documents.nodes import Map, Node, Seq, Text, as_json, scalars
from runner.spec.case import Location
from runner.spec.text import Fault, Json, Place, unknown

_KINDS = {
    "object": "a map",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}
_KIND_OF_NODE: dict[type, str] = {Map: "object", Seq: "array", Text: "string"}
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "more than",
    "maximum": "at most",
    "exclusiveMaximum": "under",
}
# These fault a map for what it lacks or combines; each of its entries may still be sound.
_KEY_RULES = ("required", "dependentRequired", "oneOf", "anyOf")
_ABOUT_ANY_TEXT = frozenset({"type", "description", "default", "minLength"})
# While a document is checked: by the ids of a map or list and a schema, those that passed.
_SOUND: dict[tuple[int, int], object] = {}


def check_shape(document: Map) -> list[Fault]:
    errors = list(_validator().iter_errors(document))
    _SOUND.clear()
    trails = [_trail(document, error) for error in errors]
    faults = [fault for error, trail in zip(errors, trails, strict=True) for fault in _faults(error, trail)]
    for error, trail in zip(errors, trails, strict=True):
        _cut(error, trail)
    return faults


def pattern_problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        return f"bad pattern {_quote(pattern)}: {error}; patterns are Python regular expressions"
    return None


def _select_problem(expression: str) -> str | None:
    try:
        jmespath.compile(str(expression))
    except (JMESPathError, RecursionError) as error:
        return (
            f"bad JMESPath {_quote(expression)}: {str(error).splitlines()[0].rstrip(':')}; see jmespath.org"
        )
    return None


def _is(kind: str) -> Any:
    def check(_: object, node: object) -> bool:
        if not isinstance(node, Text):
            return False
        return kind == "string" or bool(getattr(node, f"is_{kind}"))

    return check


def _type(validator: Any, rule: Json, node: Node, parent: Json) -> Iterable[ValidationError]:
    """Most values are checked by this rule alone, and jsonschema's own is slow to say yes."""
    kind = _KIND_OF_NODE.get(type(node))
    if kind == rule or (isinstance(rule, list) and kind in rule):
        return ()
    return list(Draft202012Validator.VALIDATORS["type"](validator, rule, node, parent))


def _on_value(keyword: str) -> Any:
    """Runs one of jsonschema's own rules on the typed value of a scalar."""
    standard = Draft202012Validator({})

    def check(_: object, rule: Json, node: Node, parent: Json) -> Iterator[ValidationError]:
        as_typed = keyword == "enum" and isinstance(node, Text) and node in rule
        if not as_typed:
            yield from standard.VALIDATORS[keyword](standard, rule, as_json(node), parent)

    return check


def _location_problem(text: str) -> str | None:
    try:
        Location.parse(text)
    except ValueError as error:
        return str(error)
    return None


def _location_pattern_problem(pattern: str) -> str | None:
    if problem := pattern_problem(pattern):
        return problem
    groups = re.compile(pattern).groupindex.keys()
    if stray := sorted(groups - {"path", "line", "end"}):
        return unknown("group", stray[0], ("path", "line", "end"))
    return None if groups & {"path", "line"} else "the pattern needs a group (?P<path>...) or (?P<line>...)"


def _format(_: object, name: str, node: Node, rules: Json) -> Iterator[ValidationError]:
    check = {
        "regex": pattern_problem,
        "jmespath": _select_problem,
        "location": _location_problem,
        "location-pattern": _location_pattern_problem,
    }.get(name)
    if check and isinstance(node, Text) and (problem := check(node)):
        yield ValidationError(problem)
    elif (
        name == "location-pattern"
        and "items" in rules
        and not any("(?P<path>" in each for each in scalars(node))
    ):
        yield ValidationError(
            "no pattern has the group (?P<path>...); add one that matches the file's heading"
        )


@cache
def _validator() -> Any:
    kinds = {kind: _is(kind) for kind in ("string", "integer", "number", "boolean", "null")}
    rules = {keyword: _on_value(keyword) for keyword in (*_BOUNDS, "enum", "const")}
    checker = Draft202012Validator.TYPE_CHECKER.redefine_many(kinds)
    extended = validators.extend(
        Draft202012Validator, {**rules, "format": _format, "type": _type}, type_checker=checker
    )  # type: ignore[no-untyped-call]
    made: dict[int, Any] = {}

    # jsonschema makes a validator for each value. With no references left, one for each subschema will do.
    def evolve(_: object, schema: Any, **_resolver: object) -> Any:
        return made.get(id(schema)) or made.setdefault(id(schema), extended(schema))

    def descend(validator: Any, instance: object, schema: Any, **where: object) -> Iterable[ValidationError]:
        """Most values are text that any text would do for, and a variant shares most of its parent's maps."""
        if isinstance(instance, Text):
            is_sound = bool(instance) and _takes_any_text(schema)
            return () if is_sound else standard_descend(validator, instance, schema, **where)
        if (key := (id(instance), id(schema))) in _SOUND:
            return ()
        errors = list(standard_descend(validator, instance, schema, **where))
        if not errors:
            _SOUND[key] = instance
        return errors

    standard_descend = extended.descend
    extended.evolve, extended.descend = evolve, descend
    return extended(schema.resolved())


def _takes_any_text(schema: Json) -> bool:
    is_plain = isinstance(schema, dict) and schema.keys() <= _ABOUT_ANY_TEXT
    return is_plain and "string" in schema.get("type", "") and schema.get("minLength", 0) <= 1


def _trail(document: Map, error: ValidationError) -> list[Any]:
    """The nodes from the document down to the faulty one."""
    trail: list[Any] = [document]
    for step in error.absolute_path:
        trail.append(trail[-1][step])
    return trail


def _is_about_a_key(error: ValidationError) -> bool:
    return "propertyNames" in error.absolute_schema_path


def _unknown_keys(error: Any) -> list[Text]:
    known, patterns = error.schema.get("properties", ()), error.schema.get("patternProperties", ())
    return [
        key
        for key in error.instance
        if key not in known and not any(re.search(each, key) for each in patterns)
    ]


def _faults(error: Any, trail: list[Any]) -> Iterator[Fault]:
    node = error.instance
    if error.validator == "additionalProperties":
        for key in _unknown_keys(error):
            yield Fault(key.place, unknown("key", key, error.schema["properties"]))
    elif error.validator not in _KEY_RULES:
        subject = "the name" if _is_about_a_key(error) else _subject(error)
        yield Fault(node.place, _value_message(error, subject))
    elif isinstance(node, Map):
        for message in _key_messages(error):
            yield Fault(_place_of_map(error, trail), f"{_subject(error)} {message}")


def _subject(error: ValidationError) -> str:
    key = next((step for step in reversed(error.absolute_path) if isinstance(step, str)), None)
    if key is None:
        return "the file"
    return f'"{key}"' if isinstance(error.absolute_path[-1], str) else f'an item of "{key}"'


def _place_of_map(error: ValidationError, trail: list[Any]) -> Place:
    parent = trail[-2] if len(trail) > 1 else None
    place: Place = (
        parent.key(str(error.absolute_path[-1])).place if isinstance(parent, Map) else trail[-1].place
    )
    return place


def _key_messages(error: Any) -> Iterator[str]:
    node, rule = error.instance, error.validator_value
    # A misspelt key is reported as such, and not again as a missing one.
    strays = _unknown_keys(error) if error.schema.get("additionalProperties") is False else []
    advice = [unknown("key", key, error.schema["properties"]) for key in strays]

    def lacks(key: str) -> bool:
        return key not in node and not any(text.endswith(f'"{key}"?') for text in advice)

    if error.validator == "required":
        yield from (f'lacks the key "{key}"; add it' for key in rule if lacks(key))
    elif error.validator == "dependentRequired":
        for key in rule.keys() & node.keys():
            yield from (
                f'has "{key}", which needs "{other}" beside it' for other in rule[key] if lacks(other)
            )
    else:
        choices = [choice["required"][0] for choice in rule]
        if present := [key for key in choices if key in node]:
            yield f"has {' and '.join(map(_quote, present))}; keep only one of them"
        elif all(map(lacks, choices)):
            yield f"needs one of {', '.join(map(_quote, choices))}"


def _value_message(error: Any, subject: str) -> str:
    node, rule, keyword = error.instance, error.validator_value, error.validator
    if keyword == "type":
        return _type_message(node, [rule] if isinstance(rule, str) else rule, subject)
    if keyword == "enum" and isinstance(node, Text) and all(isinstance(choice, str) for choice in rule):
        return f"{subject} has the {unknown('value', node, rule)}"
    if keyword == "enum":
        return f"{subject} must be {' or '.join(map(str, rule))} in this version of bench-run, not {_shown(node)}"
    if keyword in _BOUNDS:
        return f"{subject} must be {_BOUNDS[keyword]} {rule}, not {node}"
    if keyword in ("minItems", "minLength", "minProperties") and rule == 1:
        return f"{subject} is empty; fill it in"
    if keyword == "maxItems":
        return f"{subject} has {len(node)} items; the limit is {rule}"
    if keyword == "pattern":
        return f"{subject} must be {error.schema.get('$comment', 'text that matches ' + rule)}, not {_shown(node)}"
    return str(error.message) if keyword == "format" else f"{subject}: {error.message}"


def _type_message(node: Node, kinds: list[str], subject: str) -> str:
    wanted = [kind for kind in kinds if "string" not in kinds or kind not in ("number", "integer", "boolean")]
    message = f"{subject} must be {' or '.join(_KINDS[kind] for kind in wanted)}, not {_shown(node)}"
    if isinstance(node, Map) and "string" in kinds:
        return message + '; put text that holds ": " or "{" in quotes'
    if isinstance(node, Text) and not node.is_null and kinds == ["array"]:
        return message + "; write it as [a, b], one item each"
    if isinstance(node, Text) and not node.plain and "object" not in kinds:
        return message + "; write it without quotes"
    return message


def _shown(node: Node) -> str:
    if isinstance(node, Text):
        return "nothing" if node.is_null else _quote(node)
    return "a map" if isinstance(node, Map) else "a list"


def _quote(text: str) -> str:
    line = text.replace("\n", "\\n")
    return f'"{line}"' if len(line) <= 80 else f'"{line[:77]}..."'


def _cut(error: Any, trail: list[Any]) -> None:
    for node in trail:
        if isinstance(node, Map):
            node.faulty = True
    if error.validator == "additionalProperties":
        for key in _unknown_keys(error):
            del error.instance[key]
    elif error.validator not in _KEY_RULES and not _is_about_a_key(error) and len(trail) > 1:
        parent = trail[-2]
        if isinstance(parent, Seq):
            parent[:] = [item for item in parent if item is not trail[-1]]
        else:
            parent.pop(error.absolute_path[-1], None)
