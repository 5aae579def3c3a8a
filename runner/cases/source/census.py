"""A syntactic census of what a source file declares."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import Literal

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from runner.cases.keys.scip import Point
from runner.cases.source.contents import words
from runner.cases.source.grammars import GRAMMARS, Grammar
from runner.cases.source.languages import language_of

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


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: Kind  # "other" is what tools may fairly leave out: locals, fields, aliases, object keys.
    top_level: bool


@dataclass(frozen=True)
class Census:
    declarations: tuple[Declaration, ...] = ()  # In the file's order.
    imports: tuple[tuple[Point, Point], ...] = ()  # Where statements that only pass names on start and end.
    clean: bool = False  # It parsed without an error.
    prose_words: frozenset[bytes] = frozenset()  # Those found only in comments and strings.


def take_census(file: str, source: bytes) -> Census:
    """Empty for a file in no known language."""
    language = language_of(file)
    if language is None:
        return Census()
    grammar = GRAMMARS.get(splitext(file)[1]) or GRAMMARS[language.name]
    parser, query = _load(grammar)
    tree = parser.parse(source)
    captures = QueryCursor(query).captures(tree.root_node)
    found: dict[int, Declaration] = {}
    for capture, kind in _CAPTURES:
        for node in captures.get(capture, ()):
            if node.start_byte not in found:
                name = source[node.start_byte : node.end_byte].decode(errors="replace")
                found[node.start_byte] = _declaration(name, kind, node, grammar)
    spans = ((node.start_point, node.end_point) for node in captures.get("import", ()))
    imports = sorted(((start[0], start[1]), (end[0], end[1])) for start, end in spans)
    return Census(
        declarations=tuple(found[at] for at in sorted(found)),
        imports=tuple(imports),
        clean=not tree.root_node.has_error,
        prose_words=_prose_words(source, captures.get("prose", [])),
    )


def _prose_words(source: bytes, prose: list[Node]) -> frozenset[bytes]:
    code = bytearray(source)
    for node in prose:
        code[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return frozenset(words(source)).difference(words(bytes(code)))


@cache
def _load(grammar: Grammar) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(grammar.module), grammar.function)())
    return Parser(language), Query(language, grammar.query)


def _declaration(name: str, kind: Kind, node: Node, grammar: Grammar) -> Declaration:
    if kind == "other":
        return Declaration(name, kind, top_level=False)
    top_level = kind != "method"
    outer = node.parent.parent if node.parent else None
    while outer is not None and (parent := outer.parent) is not None:
        if outer.type in grammar.containers and kind in ("function", "method"):
            kind, top_level = "method", False
        elif outer.type not in grammar.top_level:
            return Declaration(name, "other", top_level=False)
        outer = parent
    return Declaration(name, kind, top_level)
