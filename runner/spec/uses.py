"""Finds which placeholders a template uses, without filling any."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from jinja2 import TemplateSyntaxError, nodes

from runner.spec.backend import Action
from runner.spec.placeholders import as_placeholder, has_placeholder, json_strings, parse
from runner.spec.scenario import Step

_GUARDS = ("default", "d", "defined", "undefined")


@dataclass(frozen=True)
class Use:
    root: str
    field: str | None
    optional: bool  # The template says what to do without it: `| default(...)` or `is defined`.

    def __str__(self) -> str:
        return f"{self.root}.{self.field}" if self.field else self.root


@cache
def all_nodes(source: str) -> tuple[nodes.Node, ...]:
    """Each before its children. Walking a tree is slow, so all checks share one walk."""
    found, waiting = [], list[nodes.Node]([parse(source)])
    while waiting:
        found.append(waiting.pop())
        waiting += reversed(list(found[-1].iter_child_nodes()))
    return tuple(found)


@cache
def uses(source: str) -> tuple[Use, ...]:
    """Nothing for a template that does not parse, which the loader reports."""
    if not has_placeholder(source):
        return ()
    try:
        every = all_nodes(source)
    except (TemplateSyntaxError, RecursionError):
        return ()
    local = {node.name for node in every if isinstance(node, nodes.Name) and node.ctx != "load"}
    local |= {"loop"} if local else set()
    applied = (node for node in every if isinstance(node, nodes.Filter | nodes.Test))
    guarded = {_name(node.node) for node in applied if node.name in _GUARDS}
    names = dict.fromkeys(name for name in _names(every) if name[0] not in local)
    return tuple(Use(*name, optional=name in guarded) for name in names)


def action_uses(action: Action) -> list[Use]:
    templates = action.run + action.run_again + action.reply.drop + action.reply.ignore
    sources = [template.source for template in templates]
    sources += [action.prompt.source] if action.prompt else []
    sources += json_strings([json.loads(each.source) for each in (action.args, action.at) if each])
    if pick := action.pick:
        sources += [pick.pattern.source] if pick.pattern else []
        sources += [as_placeholder(pick.when.source)] if pick.when else []
    earlier = [use for call in action.first for use in action_uses(call)]
    return earlier + [use for source in sources for use in uses(source)]


def step_uses(step: Step, action: Action) -> list[Use]:
    """What a step needs from outside, once its own inputs stand in for the case's."""
    found: list[Use] = []
    for use in action_uses(action):
        stand_in = step.inputs.get(use.field or "") if use.root == "case" else None
        found += uses(stand_in.source) if stand_in else [use]
    return found


def asked_of_touch(step: Step, action: Action) -> set[str | None]:
    """The fields of `touch` that a step asks about, even if the action passes none of them to the tool."""
    given = [use for value in step.inputs.values() for use in uses(value.source)]
    return {use.field for use in given + action_uses(action) if use.root == "touch" and not use.optional}


def asks_absent(step: Step) -> bool:
    return any(str(use) == "touch.absent" for value in step.inputs.values() for use in uses(value.source))


def _name(node: nodes.Node | None) -> tuple[str, str | None] | None:
    match node:
        case nodes.Name(name=root):
            return root, None
        case nodes.Getattr(node=nodes.Name(name=root), attr=field):
            return root, field
        case nodes.Getitem(node=nodes.Name(name=root), arg=nodes.Const(value=str(field))):
            return root, field
    return None


def _names(every: tuple[nodes.Node, ...]) -> Iterator[tuple[str, str | None]]:
    roots = set()  # The bare names that are part of a longer one.
    for node in every:
        name = _name(node)
        # Which of the vars a computed key means is known only when it is filled.
        if isinstance(node, nodes.Getattr | nodes.Getitem) and (name or _name(node.node) == ("vars", None)):
            roots.add(id(node.node))
        if name and id(node) not in roots:
            yield name
