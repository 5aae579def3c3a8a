"""A syntactic census of what a source file declares."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import Literal

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from runner.keys.grammars import GRAMMARS, Grammar
from runner.keys.languages import language_of

Kind = Literal["function", "type", "method", "variable", "other"]
Point = tuple[int, int]  # Line and column, from 0.

# A name that several patterns capture takes the first of these.
_CAPTURES: tuple[tuple[str, Kind], ...] = (
    ("alias", "other"),
    ("function", "function"),
    ("type", "type"),
    ("method", "method"),
    ("variable", "variable"),
    ("other", "other"),
)
_GENERATED = re.compile(rb"@generated|do not edit|auto-?generated|generated (?:by|from|code)", re.IGNORECASE)
_CONDITIONAL = re.compile(rb"^//\s*(?:go:build|\+build) |^#!\[cfg\(", re.MULTILINE)
_MINIFIED_LINE_BYTES = 300


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: Kind  # "other" is what tools may fairly leave out: locals, fields, aliases, object keys.
    line: int  # From 0.
    top_level: bool


@dataclass(frozen=True)
class Census:
    declarations: tuple[Declaration, ...] = ()  # In the file's order.
    imports: tuple[tuple[Point, Point], ...] = ()  # Where statements that only pass names on start and end.
    clean: bool = False  # It parsed without an error.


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
    return Census(tuple(found[at] for at in sorted(found)), tuple(imports), not tree.root_node.has_error)


def is_plain(source: bytes) -> bool:
    """False for what indexers may skip: generated or minified text, or a file that only some builds use."""
    minified = len(source) > _MINIFIED_LINE_BYTES * (source.count(b"\n") + 1)
    return not (minified or _GENERATED.search(source, 0, 1000) or _CONDITIONAL.search(source, 0, 2000))


@cache
def _load(grammar: Grammar) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(grammar.module), grammar.function)())
    return Parser(language), Query(language, grammar.query)


def _declaration(name: str, kind: Kind, node: Node, grammar: Grammar) -> Declaration:
    line = node.start_point[0]
    if kind == "other":
        return Declaration(name, kind, line, top_level=False)
    top_level = kind != "method"
    outer = node.parent.parent if node.parent else None
    while outer is not None and (parent := outer.parent) is not None:
        if outer.type in grammar.containers and kind in ("function", "method"):
            kind, top_level = "method", False
        elif outer.type not in grammar.top_level:
            return Declaration(name, "other", line, top_level=False)
        outer = parent
    return Declaration(name, kind, line, top_level)
