"""The functions of a source file, each with its code and the lines that document it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from runner.cases.source.census import DECORATORS, parse
from runner.spec.case import Location

# Comments that a compiler or a linter reads.
_DIRECTIVE = re.compile(
    rb"//(?:go:|export |nolint|!|/ *<reference)|#!|\W+(?:@ts-|eslint|frozen_string_literal)"
)


@dataclass(frozen=True)
class Function:
    """Lines are counted from 1, with both ends included."""

    name: str
    owners: tuple[bytes, ...]  # The names of the types and modules that it belongs to.
    first: int  # With its decorators.
    last: int
    doc_lines: range  # Whole lines that hold its documentation alone, and that it can do without.
    node: Node = field(compare=False, repr=False)

    def location(self, file: str) -> Location:
        """With the comment above it."""
        return Location(file, min([self.first, *self.doc_lines]), self.last)

    @property
    def text(self) -> list[bytes | None]:
        return [each.text for each in (self.node, *_decorators(self.node))]

    @cached_property
    def code(self) -> tuple[bytes, ...]:
        """Its tokens, so that neither layout nor documentation tells two versions apart."""
        docstring = _docstring(self.node)
        tokens, ahead = [], [self.node, *_decorators(self.node)]
        while ahead:
            node = ahead.pop()
            if node.type.endswith("comment") or node == docstring:
                continue
            # Some grammars make a node of a string's escapes, and none of the text around them.
            if node.child_count and "string" not in node.type:
                ahead.extend(reversed(node.children))
            elif node.type != ",":
                tokens.append((node.text or b"").replace(b"'", b'"'))
        return tuple(tokens)


def functions_in(file: str, source: bytes) -> list[Function]:
    """Those that lie in no other function, in the file's order."""
    parsed = parse(file, source)
    if parsed is None:
        return []
    lines = source.split(b"\n")
    found, end = [], 0
    for node in sorted(parsed.captures.get("caller", ()), key=lambda node: node.start_byte):
        if node.start_byte >= end and not node.has_error and (name := _name(node)):
            end = node.end_byte
            first = min(each.start_point[0] for each in (node, *_decorators(node), *_template(node))) + 1
            doc_lines = _doc_lines(node, first, lines, parsed.root)
            found.append(Function(name, tuple(_owners(node)), first, node.end_point[0] + 1, doc_lines, node))
    return found


def changed_functions(before: Sequence[Function], after: Sequence[Function]) -> list[Function]:
    """Those of `before` whose code is different or gone."""
    return [
        old
        for old in before
        if not any(new.text == old.text or new.code == old.code for new in namesakes(old, after))
    ]


def namesakes(function: Function, others: Sequence[Function]) -> list[Function]:
    return [each for each in others if each.name == function.name and each.owners == function.owners]


def _name(node: Node) -> str:
    """In C and C++, it lies at the bottom of the declarators."""
    while inner := node.child_by_field_name("name") or node.child_by_field_name("declarator"):
        node = inner
    return "" if node.type.endswith("definition") else (node.text or b"").decode(errors="replace")


def _owners(node: Node) -> Iterator[bytes]:
    if receiver := node.child_by_field_name("receiver"):
        yield from re.findall(rb"\w+", (receiver.text or b"").partition(b"[")[0])[-1:]
    outer = node.parent
    while outer:
        named = map(outer.child_by_field_name, ("name", "trait", "type"))
        yield from (each.text or b"" for each in named if each)
        outer = outer.parent


def _decorators(node: Node) -> Iterator[Node]:
    before = node.prev_named_sibling
    while before and before.type in DECORATORS:
        yield before
        before = before.prev_named_sibling


def _template(node: Node) -> list[Node]:
    return [node.parent] if node.parent and node.parent.type == "template_declaration" else []


def _statements(node: Node) -> list[Node]:
    """Of a function in Python, the one language here that documents it from within."""
    body = node.child_by_field_name("body")
    if body is None or body.type != "block" or node.type != "function_definition":
        return []
    return [each for each in body.named_children if each.type != "comment"]


def _docstring(node: Node) -> Node | None:
    first = next(iter(_statements(node)), None)
    is_text = (
        first
        and first.type == "expression_statement"
        and [each.type for each in first.children] == ["string"]
    )
    return first if is_text else None


def _doc_lines(node: Node, first: int, lines: Sequence[bytes], root: Node) -> range:
    if statements := _statements(node):
        docstring = _docstring(node)
        return _own_lines(docstring, lines) if docstring and len(statements) > 1 else range(0)
    start = first
    while start > 1 and (above := _comment_lines(root, start - 1, lines)):
        start = above.start
    return range(start, first)


def _comment_lines(root: Node, line: int, lines: Sequence[bytes]) -> range:
    """Those of the comment that ends on this line."""
    end = len(lines[line - 1].rstrip())
    node = root.descendant_for_point_range((line - 1, end - 1), (line - 1, end)) if end else None
    # In Rust, a comment has parts.
    while node and node.parent and "comment" in node.parent.type:
        node = node.parent
    if node is None or not node.type.endswith("comment") or _DIRECTIVE.match(node.text or b""):
        return range(0)
    own = _own_lines(node, lines)
    return own if own.stop == line + 1 else range(0)


def _own_lines(node: Node, lines: Sequence[bytes]) -> range:
    """None if it shares one with anything else."""
    (first, start), (last, end) = node.start_point, node.end_point
    if end == 0:  # It ends with its line break.
        last, end = last - 1, len(lines[last - 1])
    return (
        range(0) if lines[first][:start].strip() or lines[last][end:].strip() else range(first + 1, last + 2)
    )
