"""Reads JSON into the nodes that YAML gives: every scalar is the text that was typed."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from runner.cases.files.fields import JsonNull, check_row_count
from runner.documents.nodes import Map, Node, Origin, Seq, Text
from runner.documents.yaml_file import MAX_DEPTH, TOO_DEEP, unreadable
from runner.spec.text import Fault, Place, SpecError

_UP_TO_OPENING = re.compile(r'(?:[^"\[{]++|"(?:[^"\\]++|\\.)*+")*+[\[{]', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_HINTS = (
    (re.compile(r",?\s*[\]}]"), "remove the comma before the bracket"),
    (re.compile(r"//|/\*|#"), "JSON has no comments, so remove it"),
    (re.compile("['“”‘]"), "use straight double quotes"),
    (re.compile("\N{NO-BREAK SPACE}"), "retype the no-break space as a space"),
    (re.compile(r"\\"), "write a backslash as \\\\"),
    (re.compile(r"\Z"), "the text ends too early, so check that it is complete"),
    (re.compile(r"\{"), "put a comma between rows, or name the file .jsonl if each line is one"),
)


class _Number(str):
    """As it was typed, so that 1.10 stays 1.10."""


_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=_Number, parse_float=_Number, parse_constant=_Number, strict=False
)


def json_text(data: bytes, origin: Origin) -> str:
    try:
        return re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        raise unreadable(error.object, error.start, error.reason, origin) from None


def parse_json(text: str, origin: Origin, faults: list[Fault], first_line: int = 1) -> Node:
    start = Place(origin.shown, first_line)
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise SpecError([Fault(start, TOO_DEEP)]) from None
    except json.JSONDecodeError as error:
        problem = re.sub("( starting)? at$", "", error.msg).lower()
        advice = next((hint for pattern, hint in _HINTS if pattern.match(text, error.pos)), "correct it")
        place = Place(origin.shown, first_line + error.lineno - 1, error.colno)
        raise SpecError([Fault(place, f"not valid JSON: {problem}; {advice}")]) from None
    openings = _openings(text, start)

    def node(value: Any, outer: Place, depth: int) -> Node:
        if not isinstance(value, list | tuple):
            return _scalar(value, outer, origin, faults)
        place = next(openings)
        if depth > MAX_DEPTH:
            raise SpecError([Fault(place, TOO_DEEP)])
        if isinstance(value, list):
            check_row_count(len(value), place)
            items = Seq(place)
            items.extend(node(item, place, depth + 1) for item in value)
            return items
        pairs = Map(place)
        for key, item in value:
            if key in pairs:
                faults.append(Fault(place, f'duplicate key "{key}" in the map that starts here; remove one'))
            pairs[_scalar(key, place, origin, faults)] = node(item, place, depth + 1)
        return pairs

    return node(value, start, 0)


def _openings(text: str, start: Place) -> Iterator[Place]:
    """Where each list and map starts, which `json` does not tell."""
    line_starts = [0, *(end.end() for end in re.finditer("\n", text))]
    for found in _UP_TO_OPENING.finditer(text):
        line = bisect_right(line_starts, found.end() - 1) - 1
        yield Place(start.file, start.line + line, found.end() - line_starts[line])


def _scalar(value: str | bool | None, place: Place, origin: Origin, faults: list[Fault]) -> Text:
    if not isinstance(value, str):
        return (JsonNull if value is None else Text).at(json.dumps(value), place, origin, plain=True)
    if _SURROGATE.search(value):
        faults.append(Fault(place, "the text holds half of a \\u surrogate pair; complete it"))
    return Text.at(value, place, origin, plain=isinstance(value, _Number))
