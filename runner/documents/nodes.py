"""YAML as it was typed: every scalar is text, and every node knows its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from runner.spec.text import Json, Place

_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})")
_NUMBER = re.compile(_INTEGER.pattern + r"(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Origin:
    """The file that a node was read from."""

    path: Path
    shown: str


class Text(str):
    """A scalar. Only a plain (unquoted) one can also be a number, a boolean or null."""

    place: Place
    origin: Origin
    plain: bool

    @classmethod
    def at(cls, text: str, place: Place, origin: Origin, *, plain: bool) -> Self:
        node = cls(text)
        node.place, node.origin, node.plain = place, origin, plain
        return node

    @property
    def is_null(self) -> bool:
        return self.plain and self in ("null", "~", "")

    @property
    def is_boolean(self) -> bool:
        return self.plain and self in ("true", "false")

    @property
    def is_integer(self) -> bool:
        return self.plain and _INTEGER.fullmatch(self) is not None

    @property
    def is_number(self) -> bool:
        return self.plain and _NUMBER.fullmatch(self) is not None


class Map(dict[Any, Any]):
    """A mapping whose keys are Text."""

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.faulty = False  # Something in it was cut out, so what it seems to lack proves nothing.

    def key(self, name: str) -> Text:
        key: Text = next(key for key in self if key == name)
        return key


class Seq(list[Any]):
    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place


Node = Text | Map | Seq


def as_text(node: Node) -> Json:
    """The node with every scalar as the text that was typed."""
    if isinstance(node, Map):
        return {str(key): as_text(value) for key, value in node.items()}
    if isinstance(node, Seq):
        return [as_text(item) for item in node]
    return str(node)


def as_json(node: Node) -> Json:
    """The node with every plain scalar in its JSON type."""
    if isinstance(node, Map):
        return {str(key): as_json(value) for key, value in node.items()}
    if isinstance(node, Seq):
        return [as_json(item) for item in node]
    if node.is_null:
        return None
    if node.is_boolean:
        return node == "true"
    if node.is_number:
        return int(node) if node.is_integer else float(node)
    return str(node)


def scalars(node: object) -> Iterator[Text]:
    """Every scalar value under a node, keys apart."""
    if isinstance(node, Text):
        yield node
    elif isinstance(node, Map | Seq):
        for child in node.values() if isinstance(node, Map) else node:
            yield from scalars(child)


def descend(node: object, *path: str) -> Iterator[Any]:
    """The nodes at `path`, where "*" is any key or item. A part of the wrong shape is passed over."""
    if not path:
        yield node
    elif path[0] == "*" and isinstance(node, Map | Seq):
        for child in node.values() if isinstance(node, Map) else node:
            yield from descend(child, *path[1:])
    elif isinstance(node, Map) and path[0] in node:
        yield from descend(node[path[0]], *path[1:])
