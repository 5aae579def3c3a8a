"""The rows of a YAML, JSON or JSON Lines case file."""

import json
import re
from bisect import bisect_right
from typing import Any

from runner.cases.files.fields import Row, check_row_count, follow
from runner.documents.nodes import Map, Node, Origin, Seq, Text
from runner.documents.yaml_file import MAX_DEPTH, TOO_DEEP, decode, duplicate_key, parse
from runner.spec.case import CaseFile
from runner.spec.text import Fault, Place, SpecError, unknown

_LINE_END = re.compile(r"\r\n?|\n")
_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_HINTS = (
    (re.compile(r"[\]}]"), "remove the comma before it"),
    (re.compile(r"//|/\*|#"), "JSON has no comments, so remove it"),
    (re.compile("['“”‘]"), "use straight double quotes"),
    (re.compile("\N{NO-BREAK SPACE}"), "retype the no-break space as a space"),
    (re.compile(r"\\"), "write a backslash as \\\\"),
    (re.compile(r"\Z"), "the text ends too early, so check that it is complete"),
)


def yaml_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    document = parse(decode(data, origin), origin, faults)
    return [] if document is None else _rows(_items(document, source), faults)


def json_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    text = decode(data, origin)
    if not text.strip():
        return []
    return _rows(_items(_JsonReader(text, origin, faults).document(), source), faults)


def json_lines_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    if source.at:
        raise SpecError([Fault(source.place, 'in JSON Lines every line is a row; remove "at"')])
    # Files that were joined keep a byte order mark at the start of each part.
    lines = [line.lstrip("\ufeff") for line in _LINE_END.split(decode(data, origin))]
    check_row_count(sum(bool(line.strip()) for line in lines), Place(origin.shown))
    items = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                items.append(_JsonReader(line, origin, faults, number).document())
            except SpecError as error:
                if line.strip() in ("[", "{"):
                    message = "a value spans several lines; put each row on one, or name the file .json"
                    raise SpecError([Fault(Place(origin.shown, number), message)]) from None
                faults.extend(error.faults)
    return _rows(items, faults)


def _rows(items: list[Node], faults: list[Fault]) -> list[Row]:
    rows = []
    for number, item in enumerate(items, 1):
        if isinstance(item, Map):
            rows.append(Row(item, item.place, number))
        else:
            message = f'row {number}: a case must be a map, such as {{"query": "text"}}'
            faults.append(Fault(item.place, message))
    return rows


def _items(document: Node, source: CaseFile) -> list[Node]:
    items = _list_at(document, source.at) if source.at else _only_list(document)
    check_row_count(len(items), document.place)
    return items


def _list_at(document: Node, at: str) -> list[Node]:
    found = follow(document, at)
    if not found:
        raise SpecError([Fault(document.place, '"at" names an ' + unknown("list", at, _lists(document)))])
    for node in found:
        if not isinstance(node, Seq):
            raise SpecError([Fault(node.place, f'"{at}" is not a list; point "at" to the list of rows')])
    return [item for node in found for item in node]


def _only_list(document: Node) -> list[Node]:
    if isinstance(document, Seq):
        return document
    lists = _lists(document)
    if len(lists) == 1:
        return next(iter(lists.values()))
    if lists:
        message = f'the file holds several lists of rows ({", ".join(lists)}); name one with "at"'
    else:
        message = "the file holds no cases; write a list with a map for each case"
    raise SpecError([Fault(document.place, message)])


def _lists(node: Node, prefix: str = "") -> dict[str, Seq]:
    """The lists of maps under a map, by dotted path."""
    found = {}
    for key, value in node.items() if isinstance(node, Map) else ():
        if isinstance(value, Seq) and any(isinstance(item, Map) for item in value):
            found[prefix + key] = value
        found.update(_lists(value, f"{prefix}{key}."))
    return found


class _JsonReader:
    """JSON as nodes. The standard decoder reads each scalar, but would keep neither its text nor its line."""

    _decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)

    def __init__(self, text: str, origin: Origin, faults: list[Fault], first_line: int = 1) -> None:
        self._text = text
        self._origin = origin
        self._faults = faults
        self._first_line = first_line
        self._line_starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
        self._at = 0

    def document(self) -> Node:
        node = self._node(0)
        if self._next():
            raise self._refusal("more follows the first value (a row on each line needs the suffix .jsonl)")
        return node

    def _next(self) -> str:
        """The next character that is not a space, without taking it."""
        space: Any = _SPACE.match(self._text, self._at)
        self._at = space.end()
        return self._text[self._at : self._at + 1]

    def _place(self) -> Place:
        line = bisect_right(self._line_starts, self._at) - 1
        return Place(self._origin.shown, self._first_line + line, self._at - self._line_starts[line] + 1)

    def _refusal(self, problem: str) -> SpecError:
        hints = (hint for pattern, hint in _JSON_HINTS if pattern.match(self._text, self._at))
        return SpecError([Fault(self._place(), f"not valid JSON: {problem}; {next(hints, 'correct it')}")])

    def _take(self, character: str) -> None:
        if self._next() != character:
            raise self._refusal(f'expected "{character}"')
        self._at += 1

    def _node(self, depth: int) -> Node:
        opening = self._next()
        if opening not in ("[", "{"):
            return self._scalar()
        if depth > MAX_DEPTH:
            raise SpecError([Fault(self._place(), TOO_DEEP)])
        node, closing = (Seq(self._place()), "]") if opening == "[" else (Map(self._place()), "}")
        self._at += 1
        while self._next() != closing:
            if node:
                self._take(",")
            if isinstance(node, Seq):
                node.append(self._node(depth + 1))
                check_row_count(len(node), node.place)
            else:
                self._add_pair(node, depth)
        self._at += 1
        return node

    def _add_pair(self, node: Map, depth: int) -> None:
        if self._next() != '"':
            raise self._refusal("expected a key in double quotes")
        key = self._scalar()
        self._take(":")
        if key in node:
            self._faults.append(duplicate_key(key, node))
        node[key] = self._node(depth + 1)

    def _scalar(self) -> Text:
        place, start = self._place(), self._at
        try:
            value, self._at = self._decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            self._at = error.pos
            raise self._refusal(error.msg.removesuffix(" starting at").lower()) from None
        if self._text[start] != '"':
            return Text.at(self._text[start : self._at], place, self._origin, plain=True)
        if _SURROGATE.search(value):
            self._faults.append(Fault(place, "the text holds half of a \\u surrogate pair; complete it"))
        return Text.at(value, place, self._origin, plain=False)
