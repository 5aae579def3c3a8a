"""Reads what the answer keys need from a SCIP index."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from runner.cases.keys.scip_messages import IndexMessage
from runner.cases.keys.scip_symbols import is_local
from runner.cases.source.census import Point
from runner.cases.source.sources import Sources
from runner.errors import CellError

_ROLE_DEFINITION, _ROLE_IMPORT = 1, 2
# By `position_encoding`: the codec whose units a column counts, and a unit's bytes. The indexers that state
# none are written in JavaScript or for the JVM.
_UTF16 = ("utf-16-le", 2)
_UNITS = {1: ("utf-8", 1), 2: _UTF16, 3: ("utf-32-le", 4)}


class Occurrence(NamedTuple):
    at: Point
    symbol: str
    is_definition: bool
    is_import: bool


@dataclass(frozen=True)
class Index:
    """Of the repo's files only. A document that the indexer wrote twice counts once."""

    tool: str  # Its name and version.
    occurrences: Mapping[str, set[Occurrence]]  # By file.
    related: Mapping[str, set[str]]  # By symbol: what it implements or overrides, and the reverse.

    @property
    def label(self) -> str:
        return f"compiler: {self.tool}"

    @cached_property
    def definitions(self) -> Mapping[str, set[str]]:
        """By symbol that is not local: the files."""
        found: dict[str, set[str]] = {}
        for file, each in self._global():
            if each.is_definition:
                found.setdefault(each.symbol, set()).add(file)
        return found

    @cached_property
    def references(self) -> Mapping[str, Mapping[str, set[Point]]]:
        """By symbol that is not local, and file: where it is used. The set is empty if the file only imports it."""
        found: dict[str, dict[str, set[Point]]] = {}
        for file, each in self._global():
            if not each.is_definition:
                uses = found.setdefault(each.symbol, {}).setdefault(file, set())
                if not each.is_import:
                    uses.add(each.at)
        return found

    def _global(self) -> Iterator[tuple[str, Occurrence]]:
        for file, occurrences in self.occurrences.items():
            yield from ((file, each) for each in occurrences if not is_local(each.symbol))


def read_index(path: Path, sources: Sources) -> Index:
    shown = f"the SCIP index {path}"
    try:
        message = IndexMessage.FromString(path.read_bytes())
    except OSError as error:
        raise CellError(f'cannot read {shown}: {error.strerror}; check the indexer\'s "artifacts"') from None
    except DecodeError:
        raise CellError(f"{shown} is cut short or is not SCIP; check that the indexer finished") from None
    if not any(document.occurrences for document in message.documents):
        raise CellError(f"{shown} is empty: it holds no symbol; check that the indexer found the sources")
    occurrences: dict[str, set[Occurrence]] = defaultdict(set)
    related: dict[str, set[str]] = defaultdict(set)
    for document in message.documents:
        file = posixpath.normpath(os.fsdecode(document.relative_path).replace("\\", "/"))
        if file in sources.files:
            occurrences[file].update(_occurrences(document, sources.lines(file)))
        for described in document.symbols:
            for other in described.relationships:
                related[described.symbol].add(other.symbol)
                related[other.symbol].add(described.symbol)
    tool = message.metadata.tool_info
    return Index(
        f"{tool.name} {tool.version}".strip() or "an unnamed indexer", dict(occurrences), dict(related)
    )


def _occurrences(document: Any, lines: list[bytes]) -> Iterator[Occurrence]:
    codec, width = _UNITS.get(document.position_encoding, _UTF16)
    for each in document.occurrences:
        if each.symbol and (start := _start(each)):
            row, column = start
            if 0 <= row < len(lines) and not lines[row].isascii():
                before = lines[row].decode(errors="replace").encode(codec)[: column * width]
                column = len(before.decode(codec, errors="replace").encode())
            roles = each.symbol_roles
            yield Occurrence(
                (row, column), each.symbol, bool(roles & _ROLE_DEFINITION), bool(roles & _ROLE_IMPORT)
            )


def _start(occurrence: Any) -> Point | None:
    """A typed range comes before the older list of numbers."""
    for name in ("single_line_range", "multi_line_range"):
        if occurrence.HasField(name):
            typed = getattr(occurrence, name)
            return typed.line, typed.character
    numbers = occurrence.range
    return (numbers[0], numbers[1]) if len(numbers) > 2 else None
