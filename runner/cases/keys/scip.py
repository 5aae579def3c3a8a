"""Reads what the answer keys need from a SCIP index, a protocol buffer."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from runner.errors import CellError

Point = tuple[int, int]  # Line and column, from 0.
Suffix = Literal["namespace", "type", "term", "method", "macro", "meta", "parameter", "type_parameter"]

# Field numbers and role bits of the format.
_INDEX_METADATA, _INDEX_DOCUMENT = 1, 2
_METADATA_TOOL, _TOOL_NAME, _TOOL_VERSION = 2, 1, 2
_DOCUMENT_PATH, _DOCUMENT_OCCURRENCE = 1, 2
_OCCURRENCE_RANGE, _OCCURRENCE_SYMBOL, _OCCURRENCE_ROLES = 1, 2, 3
_ROLE_DEFINITION, _ROLE_IMPORT = 1, 2
_VARINT, _SIZED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}

_PACKAGE = re.compile(r"(?:(?:[^ ]|  )+ ){4}")  # Scheme, manager, name, version. A space is doubled.
_NAME = r"(?:`(?:[^`]|``)*`|[\w+$-]+)"
_DESCRIPTOR = re.compile(
    rf"(?P<namespace>{_NAME})/|(?P<type>{_NAME})#|(?P<term>{_NAME})\.|(?P<method>{_NAME})\([^)]*\)\."
    rf"|(?P<macro>{_NAME})!|(?P<meta>{_NAME}):|\((?P<parameter>{_NAME})\)|\[(?P<type_parameter>{_NAME})\]"
)


@dataclass(frozen=True)
class Descriptor:
    name: str
    suffix: Suffix


@dataclass(frozen=True)
class Index:
    """Local symbols are left out, and a document that the indexer wrote twice counts once."""

    tool: str  # Its name and version.
    definitions: Mapping[str, set[str]]  # By symbol: the files.
    # By symbol and file: where it is used. The set is empty if the file only imports it.
    references: Mapping[str, Mapping[str, set[Point]]]


def read_index(source: bytes | Path) -> Index:
    shown = f"the SCIP index {source}" if isinstance(source, Path) else "the SCIP index"
    try:
        index = _index(source.read_bytes() if isinstance(source, Path) else source)
    except OSError as error:
        raise CellError(f'cannot read {shown}: {error.strerror}; check the indexer\'s "artifacts"') from None
    except (IndexError, ValueError):
        raise CellError(f"{shown} is cut short or is not SCIP; check that the indexer finished") from None
    if not index.definitions:
        raise CellError(f"{shown} is empty: it defines no symbol; check that the indexer found the sources")
    return index


def descriptors(symbol: str) -> tuple[Descriptor, ...]:
    """The chain of names in a symbol, outermost first; empty if it is local or malformed."""
    package = _PACKAGE.match(symbol)
    at = package.end() if package else len(symbol)
    chain = []
    while at < len(symbol):
        if not (part := _DESCRIPTOR.match(symbol, at)):
            return ()
        suffix = cast(Suffix, part.lastgroup)
        name = part[suffix]
        chain.append(Descriptor(name[1:-1].replace("``", "`") if name[0] == "`" else name, suffix))
        at = part.end()
    return tuple(chain)


def _index(data: bytes) -> Index:
    tool = ""
    definitions: dict[str, set[str]] = {}
    references: dict[str, dict[str, set[Point]]] = {}
    for number, message in _fields(data):
        if number == _INDEX_METADATA:
            info = _bytes(message, _METADATA_TOOL)
            tool = b" ".join(_bytes(info, field) for field in (_TOOL_NAME, _TOOL_VERSION)).decode().strip()
        elif number == _INDEX_DOCUMENT:
            path = _bytes(message, _DOCUMENT_PATH).decode(errors="surrogateescape")
            file = posixpath.normpath(path.replace("\\", "/"))
            for symbol, roles, start in _occurrences(message):
                if roles & _ROLE_DEFINITION:
                    definitions.setdefault(symbol, set()).add(file)
                else:
                    uses = references.setdefault(symbol, {}).setdefault(file, set())
                    if not roles & _ROLE_IMPORT:
                        uses.add(start)
    return Index(tool or "an unnamed indexer", definitions, references)


def _occurrences(document: bytes | int) -> Iterator[tuple[str, int, Point]]:
    for number, occurrence in _fields(document):
        if number != _DOCUMENT_OCCURRENCE:
            continue
        symbol, roles = "", 0
        span: list[int] = []
        for field, value in _fields(occurrence):
            if field == _OCCURRENCE_RANGE:
                span += [value] if isinstance(value, int) else _packed(value)
            elif field == _OCCURRENCE_SYMBOL and isinstance(value, bytes):
                symbol = value.decode(errors="replace")
            elif field == _OCCURRENCE_ROLES and isinstance(value, int):
                roles = value
        if symbol and not symbol.startswith("local "):
            yield symbol, roles, (span[0], span[1]) if span else (-1, -1)


def _bytes(message: bytes | int, wanted: int) -> bytes:
    found = (value for number, value in _fields(message) if number == wanted and isinstance(value, bytes))
    return next(found, b"")


def _fields(message: bytes | int) -> Iterator[tuple[int, bytes | int]]:
    if isinstance(message, int):
        raise ValueError("a number where a message belongs")
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        wire = tag & 7
        if wire == _VARINT:
            value, at = _varint(message, at)
            yield tag >> 3, value
            continue
        size, at = _varint(message, at) if wire == _SIZED else (_FIXED_BYTES.get(wire, -1), at)
        if not 0 <= size <= len(message) - at:
            raise ValueError("a field that does not fit")
        yield tag >> 3, message[at : at + size]
        at += size


def _packed(data: bytes) -> list[int]:
    values, at = [], 0
    while at < len(data):
        value, at = _varint(data, at)
        values.append(value)
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := data[at]) > 127:
        value |= (byte & 127) << shift
        at, shift = at + 1, shift + 7
        if shift > 63:
            raise ValueError("a number of more than 64 bits")
    return value | byte << shift, at + 1
