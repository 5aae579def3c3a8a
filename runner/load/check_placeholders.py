"""Checks that every placeholder parses, is safe, and names something that exists where it stands."""

from collections.abc import Iterator, Mapping
from functools import cache

from jinja2 import TemplateSyntaxError, nodes

from runner.documents.nodes import Map, Text, descend, scalars
from runner.documents.shape import pattern_problem
from runner.spec.placeholders import ENVIRONMENT, as_placeholder, has_placeholder
from runner.spec.text import Fault, unknown
from runner.spec.uses import Use, all_nodes, uses

# For each name that may be used, its fields: none, these, or any (None).
Scope = Mapping[str, tuple[str, ...] | None]

_FACTS: Scope = {"repo": ("name", "language", "files"), "backend": ("name", "family"), "vars": None}
_RULE: Scope = {**_FACTS, "scenario": None, "task": None}
_WORKSPACE: Scope = {
    **_FACTS,
    "repo": ("dir", "name", "language", "files"),
    "install": ("pypi", "site_packages", "npm", "conda", "model"),
    "programs": None,
    **dict.fromkeys(("home", "here", "python", "port"), ()),
}
_SERVER: Scope = {**_WORKSPACE, "nonce": (), "touch": ("symbol", "file", "absent")}
_CALL: Scope = {**_SERVER, "case": None}
# Nothing here differs between lanes.
_PROMPT: Scope = {"repo": _FACTS["repo"], "case": None}
_LATER_CALL: Scope = {**_CALL, "picked": None}
_ANYWHERE = {**_RULE, **_LATER_CALL}
_ASKING = ("run", "run_again", "args", "at")
_PATTERNS_OF_TASKS = ("tasks.*.reply.drop", "tasks.*.reply.ignore", "tasks.*.first.*.pick.pattern")

_IN_BACKENDS: Mapping[str, Scope] = {
    **dict.fromkeys(("version.run", "env", "files", "artifacts", "depends_on"), _WORKSPACE),
    **dict.fromkeys(("parts.*.version.run", "parts.*.env", "parts.*.files"), _WORKSPACE),
    "lane.backends.*.command": _WORKSPACE,
    "programs": {name: fields for name, fields in _WORKSPACE.items() if name != "programs"},
    **dict.fromkeys(("server.run", "server.url", "server.initialize", "server.settings"), _SERVER),
    **dict.fromkeys(("server.ready.args", "server.ready.at", "server.ready.match"), _SERVER),
    **dict.fromkeys(_PATTERNS_OF_TASKS, _CALL),
}
_PATTERNS_WITH_PLACEHOLDERS = ("server.ready.match", *_PATTERNS_OF_TASKS)
_UNSAFE = (
    nodes.Include,
    nodes.Import,
    nodes.FromImport,
    nodes.Extends,
    nodes.Macro,
    nodes.CallBlock,
    nodes.Pow,
)
_UNSAFE_FILTERS = ("attr", "random")


def check_backend(backend: Map) -> Iterator[Fault]:
    declared = (
        {"vars": tuple(backend.get("vars", ()))} if not backend.faulty and "lane" not in backend else {}
    )
    for path, scope in _IN_BACKENDS.items():
        for text in _texts(backend, path):
            yield from _check(text, text, {**scope, **declared})
    for action in descend(backend, "tasks", "*"):
        yield from _check_chain([*descend(action, "first", "*"), action], declared)
    for text in _texts(backend, "tasks.*.first.*.pick.when"):
        yield from _check(text, as_placeholder(text), {**_LATER_CALL, **declared})
    for text in _texts(backend, "parts.*.when"):
        yield from _check(text, as_placeholder(text), {**_FACTS, **declared})
    for path in _PATTERNS_WITH_PLACEHOLDERS:
        for text in _texts(backend, path):
            if not has_placeholder(text) and (problem := pattern_problem(text)):
                yield Fault(text.place, problem)


def _check_chain(calls: list[Map], declared: Scope) -> Iterator[Fault]:
    for number, call in enumerate(calls):
        texts = [text for key in _ASKING for text in _texts(call, key)]
        scope = {**(_LATER_CALL if number else _CALL), **declared}
        faults = [fault for text in texts for fault in _check(text, text, scope)]
        is_linked = any(use.root == "picked" for text in texts for use in uses(text))
        if number and not (is_linked or faults or call.faulty):
            advice = 'pass it {{ picked }}, or leave out "first" (in a variant, write "first: null")'
            yield Fault(call.place, f"this call uses nothing that the one before it picks; {advice}")
        yield from faults


def check_task(task: Map) -> Iterator[Fault]:
    for text in _texts(task, "prompt"):
        yield from _check(text, text, _PROMPT)


def check_scenario(scenario: Map) -> Iterator[Fault]:
    for key in ("setup", "before_each", "measure", "verify"):
        for text in _texts(scenario, f"{key}.*.with"):
            yield from _check(text, text, _CALL)


def check_rule(rule: Map) -> Iterator[Fault]:
    for text in _texts(rule, "when"):
        yield from _check(text, as_placeholder(text), _RULE)
    for text in _texts(rule, "reason"):
        yield from _check(text, text, _RULE)


def _texts(node: Map, path: str) -> Iterator[Text]:
    return (text for found in descend(node, *path.split(".")) for text in scalars(found))


def _check(text: Text, source: str, scope: Scope) -> Iterator[Fault]:
    if not has_placeholder(source):
        return
    try:
        problems = _unsafe(source)
        problems = problems or [problem for use in uses(source) if (problem := _unknown(use, scope))]
    except (TemplateSyntaxError, RecursionError) as error:
        literal = "{{ '{{' }}"
        problems = [
            f"bad placeholder: {str(error).rstrip('.')}; for braces that are only text, write {literal}"
        ]
    yield from (Fault(text.place, problem) for problem in problems)


@cache
def _unsafe(source: str) -> list[str]:
    """Variants repeat their parent's templates."""
    return list(_unsafe_nodes(all_nodes(source)))


def _unsafe_nodes(every: tuple[nodes.Node, ...]) -> Iterator[str]:
    advice = "a placeholder may only read values and apply filters"
    for node in every:
        match node:
            case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))) if _is_private(
                node, name
            ):
                yield f'unsafe placeholder: "{name}" is private; {advice}'
            case nodes.Filter(name=name) if name in _UNSAFE_FILTERS:
                yield f'unsafe placeholder: the filter "{name}" is not allowed; {advice}'
            case nodes.Filter(name=name) if name not in ENVIRONMENT.filters:
                yield unknown("filter", name, ENVIRONMENT.filters)
            case nodes.Test(name=name) if name not in ENVIRONMENT.tests:
                yield unknown("test", name, ENVIRONMENT.tests)
            case _ if isinstance(node, _UNSAFE):
                yield f"unsafe placeholder: {type(node).__name__.lower()} is not allowed; {advice}"


def _is_private(node: nodes.Getattr | nodes.Getitem, name: str) -> bool:
    is_case_input = isinstance(node.node, nodes.Name) and node.node.name == "case"
    return name.startswith("__" if is_case_input else "_")


def _unknown(use: Use, scope: Scope) -> str | None:
    if _allows(scope, use):
        return None
    if use.root != "vars" and _allows(_ANYWHERE, use):
        return f'the placeholder "{use}" has no value here; here you can use {", ".join(sorted(_offered(scope)))}'
    return unknown("placeholder", str(use), _offered(scope, use.field or "NAME"))


def _allows(scope: Scope, use: Use) -> bool:
    if use.root not in scope:
        return False
    if use.root == "picked":
        return True
    fields = scope[use.root]
    if use.root in ("scenario", "task") or (fields == () and use.root != "vars"):
        return use.field is None or use.field == "name" or hasattr(str, use.field)
    return use.field is not None and (fields is None or use.field in fields or use.optional)


def _offered(scope: Scope, any_field: str = "NAME") -> Iterator[str]:
    for root, fields in scope.items():
        if root in ("scenario", "task", "picked") or (fields == () and root != "vars"):
            yield root
        else:
            yield from (f"{root}.{field}" for field in (fields if fields is not None else (any_field,)))
