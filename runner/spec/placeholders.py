"""Fills placeholders and evaluates `when`, in a sandbox where an undefined name is an error."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Undefined, nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from runner.errors import BenchRunError, CellError
from runner.spec.backend import Backend
from runner.spec.text import Json, JsonTemplate, Template

Values = Mapping[str, object]

_MAX_REPEAT = 1_000_000


class Fields:
    """Values under one name, such as `repo`. Unlike a dict's, no method can shadow a field (`case.items`)."""

    def __init__(self, look_up: Callable[[str], object]) -> None:
        self._look_up = look_up

    def __getitem__(self, name: str) -> object:
        return self._look_up(name)

    @classmethod
    def of(cls, values: Values) -> "Fields":
        return cls(values.__getitem__)


class Named(str):
    """A name that reads the same as `scenario` and as `scenario.name`."""

    @property
    def name(self) -> str:
        return str(self)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A key comes before a method, so that `picked.items` is what the tool sent."""
        is_key = isinstance(obj, dict) and attribute in obj
        return obj[attribute] if is_key else super().getattr(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        repeats = [(a, b) for a, b in ((left, right), (right, left)) if isinstance(a, str | list | tuple)]
        if operator == "**" or any(len(text) * count > _MAX_REPEAT for text, count in repeats):
            raise SecurityError(f'the result of "{operator}" is too large')
        return left * right


def _plain(value: object) -> object:
    if isinstance(value, Undefined):
        str(value)  # Raises, naming what is undefined.
    raise TypeError("it is not a single value")


def _as_text(value: object) -> object:
    return value if isinstance(value, str | Undefined) else _to_json(value)


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


# `{#` is ordinary text in shell and Markdown, so there are no comments.
ENVIRONMENT = _Sandbox(
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    finalize=_as_text,
    optimized=False,
    comment_start_string="\0{#",
)
ENVIRONMENT.globals.clear()
# Jinja's own `int` and `float` turn bad text into 0, and its `tojson` escapes for HTML.
ENVIRONMENT.filters.update(
    int=lambda value: int(value),
    float=lambda value: float(value),
    tojson=_to_json,
    regex_escape=lambda value: re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", str(value)),
)


def backend_values(backend: Backend) -> Values:
    return {
        "backend": Fields.of({"name": backend.name, "family": backend.family}),
        "vars": Fields.of(backend.vars),
    }


def has_placeholder(source: str) -> bool:
    return "{{" in source or "{%" in source


@cache
def parse(source: str) -> nodes.Template:
    return ENVIRONMENT.parse(source)


def as_placeholder(condition: str) -> str:
    """A `when`, which needs no braces, as a lone placeholder."""
    condition = condition.strip()
    return condition if condition.startswith("{{") else "{{ " + condition + " }}"


def literal(text: str) -> Template:
    """A template that gives `text`, whatever it holds."""
    return Template("{{ " + repr(text) + " }}" if has_placeholder(text) else text)


def render(template: Template, values: Values) -> str:
    if not has_placeholder(template.source):
        return template.source
    return str(_evaluate(_text_of, template, values))


def holds(condition: Template, values: Values) -> bool:
    return bool(_evaluate(_truth_of, condition, values))


def render_json(template: JsonTemplate, values: Values) -> Json:
    folders = dict(template.here)

    def fill(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [fill(item) for item in value]
        if isinstance(value, str) and has_placeholder(value):
            return _evaluate(_value_of, Template(value, folders.get(value, "")), values)
        return value

    return fill(json.loads(template.source))


def json_strings(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from json_strings(item)
    elif isinstance(value, str):
        yield value


def _evaluate(
    compiler: Callable[[str], Callable[[Values], Json]], template: Template, values: Values
) -> Json:
    try:
        return compiler(template.source)({**values, "here": template.here})
    except BenchRunError:
        raise
    except Exception as error:  # Filters and methods can raise anything.
        where = f"{template.place}: " if template.place.file else ""
        cause = str(error).replace(
            f"'{Fields.__module__}.Fields object' has no attribute", "nothing is named"
        )
        raise CellError(f"{where}cannot fill in {template.source.strip()!r}: {cause}") from None


@cache
def _text_of(source: str) -> Callable[[Values], Json]:
    return ENVIRONMENT.from_string(source).render


@cache
def _value_of(source: str) -> Callable[[Values], Json]:
    """A lone placeholder gives its value, with its type; anything else gives text."""
    expression = _lone(source)
    return (lambda values: json.loads(_to_json(expression(values)))) if expression else _text_of(source)


@cache
def _truth_of(condition: str) -> Callable[[Values], Json]:
    expression = _lone(as_placeholder(condition))
    if expression is None:
        raise ValueError("it must be one expression")
    return lambda values: bool(expression(values))


def _lone(source: str) -> Callable[[Values], object] | None:
    match parse(source).body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            assignment = nodes.Template([nodes.Assign(nodes.Name("value", "store"), only)], lineno=1)
            assignment.set_environment(ENVIRONMENT)
            compiled = ENVIRONMENT.from_string(assignment)

            def evaluate(values: Values) -> object:
                context = Context(ENVIRONMENT, dict(values), None, {})
                list(compiled.root_render_func(context))
                return context.vars["value"]

            return evaluate
    return None
