"""Reads one YAML file into nodes, within fixed limits."""

import os
from pathlib import Path
from typing import Any

import yaml

from runner.documents.nodes import Map, Node, Origin, Seq, Text
from runner.spec.text import Fault, Place, SpecError

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 64
MAX_ALIASED_NODES = 100_000
MAX_ALIASED_CHARACTERS = 16 * 1024 * 1024

TOO_DEEP = f"nesting is deeper than the limit of {MAX_DEPTH} levels; flatten it"
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "map", "seq")}
_TEXT_TAGS = {"!", "tag:yaml.org,2002:str"}


def read_bytes(origin: Origin, limit: int = MAX_FILE_BYTES) -> bytes:
    """Raises OSError if the file cannot be read, and SpecError if it is too large."""
    with origin.path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        message = f"the file is larger than the limit of {limit >> 20} MiB; split it into several files"
        raise SpecError([Fault(Place(origin.shown), message)])
    return data


def origin_of(path: Path) -> Origin:
    """Shows a path as briefly as the user can open it."""
    absolute = Path(os.path.realpath(path))
    here = Path.cwd()
    return Origin(absolute, str(absolute.relative_to(here) if absolute.is_relative_to(here) else absolute))


def parse(data: bytes, origin: Origin, faults: list[Fault]) -> Node | None:
    """The file's one document, or None if it has none.

    Faults that leave the document readable are added to `faults`; the others raise SpecError.
    """
    try:
        return _Composer(data, origin, faults).document()
    except yaml.MarkedYAMLError as error:
        raise SpecError([_syntax_fault(error, data, origin)]) from None
    except yaml.reader.ReaderError as error:
        raise unreadable(data, error.position, error.reason, origin) from None


def unreadable(data: bytes, position: int, reason: str, origin: Origin) -> SpecError:
    before = data[:position]
    place = Place(origin.shown, before.count(b"\n") + 1, len(before.rpartition(b"\n")[2]) + 1)
    return SpecError([Fault(place, f"this is not text ({reason}); retype it, and save the file as UTF-8")])


def _duplicate_key(key: Text, node: Map) -> Fault:
    return Fault(key.place, f'duplicate key "{key}"; it is also at {node.key(key).place}, so remove one')


def _syntax_fault(error: yaml.MarkedYAMLError, data: bytes, origin: Origin) -> Fault:
    mark = error.problem_mark or error.context_mark
    line, column = (mark.line, mark.column) if mark else (0, 0)
    lines = data.decode(errors="replace").splitlines()  # Only for the advice.
    typed = lines[line] if line < len(lines) else ""
    message = f"not valid YAML: {error.problem}"
    if "nesting depth" in message:  # The parser reads ahead, and may meet its own limit before ours.
        return Fault(Place(origin.shown, line + 1, column + 1), TOO_DEEP)
    if error.context and error.context_mark:
        message += f" ({error.context} at line {error.context_mark.line + 1})"
    if "\t" in typed[: column + 1]:
        message += "; indent with spaces, not tabs"
    elif typed.startswith("```"):
        message += "; remove the Markdown fence"
    elif any("\N{NO-BREAK SPACE}" in each for each in lines[max(line - 1, 0) : line + 1]):
        message += "; this line or the one before holds a no-break space, so retype its spaces"
    elif "escape" in message:
        message += "; put text with backslashes in single quotes"
    elif "{{" in typed:
        message += "; put text with a placeholder in quotes"
    return Fault(Place(origin.shown, line + 1, column + 1), message)


class _Composer:
    def __init__(self, data: bytes, origin: Origin, faults: list[Fault]) -> None:
        self._events = yaml.parse(data, Loader=_Loader)
        self._origin = origin
        self._faults = faults
        self._anchors: dict[str, Node] = {}
        self._aliased_nodes = 0
        self._aliased_characters = 0

    def document(self) -> Node | None:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if isinstance(node, Text) and node.is_null:
                    continue
                if found is not None:
                    raise self._refusal(event, "a second YAML document starts here; use one in each file")
                found = node
        return found

    def _place(self, event: Any) -> Place:
        return Place(self._origin.shown, event.start_mark.line + 1, event.start_mark.column + 1)

    def _refusal(self, event: Any, message: str) -> SpecError:
        return SpecError([Fault(self._place(event), message)])

    def _node(self, event: Any, depth: int) -> Node:
        self._check_depth(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag not in _PLAIN_TAGS | _TEXT_TAGS:
            message = f'the YAML tag "{event.tag}" is not supported; put text that starts with "!" in quotes'
            self._faults.append(Fault(self._place(event), message))
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            plain = not event.style and event.tag not in _TEXT_TAGS
            node = Text.at(event.value, self._place(event), self._origin, plain=plain)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Seq(self._place(event))
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                node.append(self._node(item, depth + 1))
        else:
            node = self._map(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _map(self, event: Any, depth: int) -> Node:
        node = Map(self._place(event))
        while not isinstance(item := next(self._events), yaml.MappingEndEvent):
            key = self._node(item, depth + 1)
            value = self._node(next(self._events), depth + 1)
            if not isinstance(key, Text):
                # `{{ x }}` without quotes is, to YAML, a map whose key is a map.
                message = 'a key must be text; put a placeholder in quotes, as in "{{ case.query }}"'
                raise SpecError([Fault(node.place, message)])
            if key.plain and key == "<<":
                self._faults.append(Fault(key.place, 'merge keys ("<<") are not supported; use "extends"'))
            elif key in node:
                self._faults.append(_duplicate_key(key, node))
            else:
                node[key] = value
        return node

    def _alias(self, event: Any, depth: int) -> Node:
        if event.anchor not in self._anchors:
            message = f'"*{event.anchor}" names no finished anchor; put text that starts with "*" in quotes'
            raise self._refusal(event, message)
        node = self._anchors[event.anchor]
        self._count_expansion(event, node, depth)
        return node

    def _count_expansion(self, event: Any, node: Node, depth: int) -> None:
        self._check_depth(event, depth)
        self._aliased_nodes += 1
        self._aliased_characters += len(node) if isinstance(node, Text) else 0
        if self._aliased_nodes > MAX_ALIASED_NODES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            limit = f"{MAX_ALIASED_NODES:,} values or {MAX_ALIASED_CHARACTERS >> 20} MiB"
            raise self._refusal(event, f'aliases expand past the limit of {limit}; use "extends" instead')
        if not isinstance(node, Text):
            for child in node.values() if isinstance(node, Map) else node:
                self._count_expansion(event, child, depth + 1)

    def _check_depth(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._refusal(event, TOO_DEEP)
