"""A syntactic census of what a source file declares."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import Literal

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from runner.cases.source.contents import words
from runner.cases.source.grammars import GRAMMARS, Grammar
from runner.cases.source.languages import language_of

Point = tuple[int, int]  # A line and a byte in it, both from 0.
Span = tuple[Point, Point]  # The end is not part of it.
Kind = Literal["function", "type", "method", "constant", "variable", "other"]

# A name that several patterns capture takes the first of these.
_CAPTURES: tuple[tuple[str, Kind], ...] = (
    ("alias", "other"),
    ("function", "function"),
    ("type", "type"),
    ("method", "method"),
    ("constant", "constant"),
    ("variable", "variable"),
    ("other", "other"),
)
_ONLY_CPP = re.compile(rb"^(?:class \w|namespace\b[\w: ]*\s*\{|template ?<)", re.MULTILINE)
DECORATORS = (
    "decorator",
    "attribute_item",
)  # Those that a grammar puts before a declaration, not inside it.


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: Kind  # "other" is what tools may fairly leave out: locals, fields, aliases, object keys.
    top_level: bool
    at: Point = (0, 0)  # Of its name.
    first_line: int = 0  # Of the comments above it, its decorators and modifiers.
    last_line: int = 0


@dataclass(frozen=True)
class Caller:
    """A function that has a name."""

    span: Span
    first_line: int  # As a declaration's.


@dataclass(frozen=True)
class Census:
    declarations: tuple[Declaration, ...] = ()  # In the file's order.
    imports: tuple[Span, ...] = ()  # Statements that only pass names on.
    prose: tuple[Span, ...] = ()  # Comments and strings.
    callers: tuple[Caller, ...] = ()  # Outer ones first.
    calls: frozenset[Point] = frozenset()  # Where a name is called.
    clean: bool = False  # It parsed without an error.
    prose_words: frozenset[bytes] = frozenset()  # Those found only in comments and strings.

    def is_imported(self, point: Point) -> bool:
        return any(start <= point < end for start, end in self.imports)

    def prose_at(self, point: Point) -> Span | None:
        before = bisect_right(self.prose, point, key=lambda span: span[0])
        return self.prose[before - 1] if before and point < self.prose[before - 1][1] else None

    def caller_at(self, point: Point) -> Caller | None:
        """The outermost one."""
        return next((each for each in self.callers if each.span[0] <= point < each.span[1]), None)


@dataclass(frozen=True)
class Parsed:
    grammar: Grammar
    root: Node
    captures: dict[str, list[Node]]


def parse(file: str, source: bytes) -> Parsed | None:
    """None for a file in no known language."""
    language = language_of(file)
    if language is None:
        return None
    is_cpp_header = file.endswith(".h") and _ONLY_CPP.search(source)
    grammar = GRAMMARS.get("cpp" if is_cpp_header else splitext(file)[1]) or GRAMMARS[language.name]
    parser, query = _load(grammar)
    root = parser.parse(source).root_node
    return Parsed(grammar, root, QueryCursor(query).captures(root))


def take_census(file: str, source: bytes) -> Census:
    """Empty for a file in no known language."""
    if (parsed := parse(file, source)) is None:
        return Census()
    grammar, captures = parsed.grammar, parsed.captures
    found: dict[int, Declaration] = {}
    for capture, kind in _CAPTURES:
        for node in captures.get(capture, ()):
            if node.start_byte not in found:
                # Ruby declares some methods by a symbol, `:name`.
                name = source[node.start_byte : node.end_byte].decode(errors="replace").removeprefix(":")
                whole = node.parent or node
                found[node.start_byte] = Declaration(
                    name,
                    *_standing(kind, node, grammar),
                    _span(node)[0],
                    _first_line(whole),
                    whole.end_point[0],
                )
    callers = (Caller(_span(node), _first_line(node)) for node in captures.get("caller", ()))
    return Census(
        declarations=tuple(found[at] for at in sorted(found)),
        imports=tuple(sorted(map(_span, captures.get("import", ())))),
        prose=tuple(sorted(map(_span, captures.get("prose", ())))),
        callers=tuple(sorted(callers, key=lambda each: each.span)),
        calls=frozenset(_span(node)[0] for node in captures.get("call", ())),
        clean=not parsed.root.has_error,
        prose_words=_prose_words(source, captures.get("prose", [])),
    )


def _span(node: Node) -> Span:
    start, end = node.start_point, node.end_point
    return (start[0], start[1]), (end[0], end[1])


def _first_line(node: Node) -> int:
    while (before := node.prev_named_sibling) and (before.type in DECORATORS or _documents(before, node)):
        node = before
    return node.start_point[0]


def _documents(before: Node, node: Node) -> bool:
    """Some tools give a declaration's place from the comments directly above it."""
    earlier = before.prev_sibling
    is_attached = before.type.endswith("comment") and _last_row(before) >= node.start_point[0] - 1
    return is_attached and (earlier is None or _last_row(earlier) < before.start_point[0])


def _last_row(node: Node) -> int:
    """A node that ends with its line break ends in the first column of the next row."""
    row, column = node.end_point
    return row - (column == 0)


def _prose_words(source: bytes, prose: list[Node]) -> frozenset[bytes]:
    code = bytearray(source)
    for node in prose:
        code[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return frozenset(words(source)).difference(words(bytes(code)))


@cache
def _load(grammar: Grammar) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(grammar.module), grammar.function)())
    return Parser(language), Query(language, grammar.query)


def _standing(kind: Kind, node: Node, grammar: Grammar) -> tuple[Kind, bool]:
    """A captured name's kind where it stands, and whether that is the top level."""
    if kind == "other":
        return kind, False
    top_level = kind != "method"
    outer = node.parent.parent if node.parent else None
    while outer is not None and (parent := outer.parent) is not None:
        if outer.type in grammar.containers and kind in ("function", "method"):
            kind, top_level = "method", False
        elif outer.type not in grammar.top_level:
            return "other", False
        outer = parent
    return kind, top_level
