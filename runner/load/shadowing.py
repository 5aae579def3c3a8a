"""Lets a user's spec keep a name that is also shipped, so that a growing catalogue breaks no spec.

The shipped definition becomes `builtin:NAME`, and the shipped files' references follow it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from runner import shipped
from runner.documents.nodes import Map, Seq, Text, descend
from runner.load.includes import Files
from runner.spec.benchmark import Spec
from runner.spec.text import Fault

_CASES = ("scenarios.*.cases", "scenarios.*.cases.*")
_PARTS_OF_TABLES = ("reports.*.table", "reports.*.table.values.*")
_STEPS = [f"scenarios.*.{stage}.*" for stage in ("setup", "before_each", "measure", "verify")]


def _under(paths: Sequence[str], *keys: str) -> list[str]:
    return [f"{path}.{key}" for path in paths for key in keys]


def _selected(kind: str) -> list[str]:
    return [f"matrix.*.{kind}s", *_under(_PARTS_OF_TABLES, f"where.{kind}")]


# Where a file names each kind of definition: in a map's keys, and in a text or a list of texts.
_IN_KEYS = {
    "repo": ["repos", *_under(_CASES, "names")],
    "task": ["tasks", "backends.*.tasks", *_under(_CASES, "answers", "expect.tasks")],
    "backend": ["backends"],
    "scenario": ["scenarios"],
}
_IN_VALUES = {
    "repo": ["repos.*.extends", *_under(_CASES, "repo", "in_repo"), *_selected("repo")],
    "task": [
        "tasks.*.asked_as",
        "backends.*.each_task.except",
        *_STEPS,
        *_under(_STEPS, "task"),
        *_selected("task"),
    ],
    "backend": [
        *_under(["backends.*"], "extends", "lane.backends", "lane.backends.*.backend"),
        *_under(_CASES, "indexers"),
        *_under(_PARTS_OF_TABLES, "baseline"),
        *_selected("backend"),
    ],
    "scenario": _selected("scenario"),
}
# How a shipped n/a rule asks for a name.
COMPARISON = re.compile(
    r'\b(repo(?=\.name)|task|backend|scenario)(?:\.name|\.family)? (?:==|!=|in|not in) ("[^"]*"|\[[^\]]*\])'
)


def make_way(files: Files) -> None:
    """Renames, in place, what the shipped files define under a name that the user's files define too."""
    theirs = [document for path, document in files.by_path.items() if path in files.shipped]
    own = [document for path, document in files.by_path.items() if path not in files.shipped]
    for kind in _IN_KEYS:
        if taken := _defined(own, kind) & _defined(theirs, kind):
            for document in theirs:
                rename(document, kind, taken)


def notes(spec: Spec) -> Iterator[Fault]:
    for kind in _IN_KEYS:
        defined = getattr(spec, f"{kind}s")
        for name in (name for name in defined if shipped.PREFIX + name in defined):
            yield Fault(
                defined[name].place,
                f'note: "{name}" means this {kind} in your files, and the shipped one is "{shipped.PREFIX}{name}"',
            )


def rename(document: Map, kind: str, names: set[str]) -> None:
    def renamed(node: object) -> object:
        if isinstance(node, Seq):
            node[:] = map(renamed, node)
        return _with_text(node, shipped.PREFIX + node) if isinstance(node, Text) and node in names else node

    def in_comparison(found: re.Match[str]) -> str:
        quoted = "|".join(map(re.escape, names))
        return re.sub(f'"({quoted})"', rf'"{shipped.PREFIX}\1"', found[0]) if found[1] == kind else found[0]

    for holder in (node for path in _IN_KEYS[kind] for node in descend(document, *path.split("."))):
        if isinstance(holder, Map):
            entries = [(renamed(key), value) for key, value in holder.items()]
            holder.clear()
            holder.update(entries)
    for holder, key in (slot for path in _IN_VALUES[kind] for slot in _slots(document, path)):
        holder[key] = renamed(holder[key])
    for rule, key in _slots(document, "not_applicable.*.when"):
        rule[key] = _with_text(rule[key], COMPARISON.sub(in_comparison, rule[key]))


def _defined(documents: Sequence[Map], kind: str) -> set[str]:
    holders = (node for document in documents for node in descend(document, f"{kind}s"))
    return {str(name) for holder in holders if isinstance(holder, Map) for name in holder}


def _slots(document: Map, path: str) -> Iterator[tuple[Any, int | str]]:
    """Each container at the path's last step, with the key or index to assign to."""
    *above, last = path.split(".")
    for holder in descend(document, *above):
        if last == "*" and isinstance(holder, Seq):
            yield from ((holder, index) for index in range(len(holder)))
        elif isinstance(holder, Map) and last in holder:
            yield holder, last


def _with_text(node: Text, text: str) -> Text:
    return Text.at(text, node.place, node.origin, plain=node.plain)
