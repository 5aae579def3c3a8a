"""Every place where a name is written, with what a compiler's index makes of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from runner.cases.keys.scip import Index, Occurrence
from runner.cases.keys.scip_symbols import is_local, package_of
from runner.cases.source.census import Declaration, Point, Span
from runner.cases.source.sources import Sources

# What stands before a name that a documentation comment links to.
_DOC_LINK = re.compile(rb"(?:\{@(?!code|literal)\w+[^}]*|@(?:see|throws|exception)\b[^\n]*|\[`?[\w.:]*)\Z")
_DOC_LINK_LINES = 3


@dataclass(frozen=True)
class Mention:
    file: str
    at: Point
    # A "link" is a comment or a string that may stand for the symbol. Other prose is no mention.
    role: Literal["declaration", "use", "import", "link"]
    symbols: frozenset[str]  # Empty if the index does not know what is meant.
    declaration: Declaration | None = None  # The census's, if it sees one here.

    @property
    def line(self) -> int:
        return self.at[0] + 1


class Mentions:
    def __init__(self, sources: Sources, index: Index) -> None:
        self._sources = sources
        self._index = index
        self._own_packages = set(map(package_of, index.definitions))
        self._by_name: dict[str, list[Mention]] = {}
        self._by_file: dict[str, Mapping[Point, list[Occurrence]]] = {}

    def of(self, name: str) -> Sequence[Mention]:
        if name not in self._by_name:
            files = self._sources.mentions(name)
            self._by_name[name] = [each for file in files for each in self._in_file(name, file)]
        return self._by_name[name]

    def _in_file(self, name: str, file: str) -> Iterator[Mention]:
        census, lines, known = self._sources.census(file), self._sources.lines(file), self._known(file)
        declared = {each.at: each for each in census.declarations if each.name == name}
        for at in _places(name.encode(), lines):
            found = known.get(at, ())
            symbols = frozenset(each.symbol for each in found)
            if prose := census.prose_at(at):
                if found or _is_link(name.encode(), at, prose, lines):
                    yield Mention(file, at, "link", symbols)
            elif census.is_imported(at) or any(each.is_import for each in found):
                yield Mention(file, at, "import", symbols)
            else:
                # An index may call a second declaration of one symbol a use; a field's assignment is one.
                declaration = declared.get(at)
                declares = any(each.is_definition for each in found) or (
                    declaration is not None and (declaration.kind != "other" or not found)
                )
                yield Mention(file, at, "declaration" if declares else "use", symbols, declaration)

    def _known(self, file: str) -> Mapping[Point, list[Occurrence]]:
        """Without the symbols that an indexer makes up for what it cannot resolve."""
        if file not in self._by_file:
            by_point = defaultdict(list)
            for each in self._index.occurrences.get(file, ()):
                by_point[each.at].append(each)
            # A local that is declared where something else is named, as in `{a} = b`, may only pass that on.
            is_imported = self._sources.census(file).is_imported
            own_locals = {
                each.symbol
                for at, (each, *others) in by_point.items()
                if each.is_definition and not others and not is_imported(at)
            }
            self._by_file[file] = {
                at: [each for each in found if each.symbol in own_locals or self._is_real(each.symbol)]
                for at, found in by_point.items()
            }
        return self._by_file[file]

    def _is_real(self, symbol: str) -> bool:
        if symbol in self._index.definitions:
            return True
        return not is_local(symbol) and package_of(symbol) not in self._own_packages


def _places(name: bytes, lines: Sequence[bytes]) -> Iterator[Point]:
    word = re.compile(rb"(?<![\w$\x80-\xff])" + re.escape(name) + rb"(?![\w$\x80-\xff])")
    for row, line in enumerate(lines):
        if name in line:
            yield from ((row, found.start()) for found in word.finditer(line))


def _is_link(name: bytes, at: Point, prose: Span, lines: Sequence[bytes]) -> bool:
    """A string that is just the name, as in a list of exports, or a link in a documentation comment."""
    row, column = at
    before, after = lines[row][:column], lines[row][column + len(name) :]
    if before[-1:] == after[:1] and after[:1] in (b'"', b"'"):
        return True
    earlier = lines[max(prose[0][0], row - _DOC_LINK_LINES) : row]
    start = prose[0][1] if prose[0][0] == row else 0
    return _DOC_LINK.search(b"\n".join([*earlier, before[start:]])) is not None
