"""The key that the census gives where no compiler's index exists."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from posixpath import dirname

from runner.cases.keys.symbol_key import Symbol, is_askable, is_well_known
from runner.cases.source.census import Declaration
from runner.cases.source.sources import Sources
from runner.spec.case import Expect

_MOST_FILES_RANKED = 1000


class SyntacticKey:
    label = "syntactic: tree-sitter census"

    def __init__(self, sources: Sources, files: Sequence[str]) -> None:
        self._sources = sources
        self.files = files

    def in_name_order(self) -> Iterator[Symbol]:
        asked = set(self.files)
        for name in self._sources.words():
            if is_askable(Symbol(name, "")) and (only := self._only_declaration(name)):
                file, declaration = only
                if file in asked and declaration.kind != "other":
                    yield Symbol(name, file)

    def in_order_of_use(self) -> Iterator[Symbol]:
        """A mention stands in for a use. Methods come last: theirs are mostly a library's namesakes."""
        asked = set(self.files)
        promising = [file for file in self._sources.declarers_of_common_names() if file in asked]
        files = sorted(dict.fromkeys([*promising, *self.files]), key=self._sources.is_central, reverse=True)
        for start in range(0, len(files), _MOST_FILES_RANKED):
            yield from self._ranked(files[start : start + _MOST_FILES_RANKED])

    def names_in(self, file: str) -> list[str]:
        return sorted({each.name for each in self._sources.census(file).declarations if is_well_known(each)})

    def is_fair(self, symbol: Symbol) -> bool:
        return is_askable(symbol) and self._only_declaration(symbol.name) is not None

    def pinned(self, name: str) -> Symbol | None:
        found = list(self._sources.declarations(name))
        if not found:
            return None
        folders = [dirname(file) for file in self._sources.mentions(name)]

        def rank(item: tuple[str, Declaration]) -> tuple[bool, bool, int, str]:
            # Syntax cannot tell whose a use is, so a declaration is credited with those in its folder.
            file, each = item
            return not self._sources.is_central(file), not each.top_level, -folders.count(dirname(file)), file

        best, _ = min([item for item in found if item[1].kind != "other"] or found, key=rank)
        return Symbol(name, best, tuple(sorted({file for file, _ in found} - {best})))

    def references(self, symbol: Symbol) -> Expect:
        return Expect()

    def qualified(self, symbol: Symbol) -> str:
        return symbol.name

    def _ranked(self, files: Sequence[str]) -> Iterator[Symbol]:
        """Counting mentions in code needs a parse, so it waits until a name leads by all its mentions."""
        sources = self._sources
        heap = sorted(
            (
                (not sources.is_central(file), not each.top_level),
                -len(sources.mentions(each.name)),
                each.name,
                file,
                False,
            )
            for file in files
            for each in sources.census(file).declarations
            if is_well_known(each)
        )
        while heap:
            tier, _, name, file, is_counted = heappop(heap)
            if is_counted:
                yield Symbol(name, file)
            elif self.is_fair(Symbol(name, file)):
                heappush(heap, (tier, -len(sources.mentions_in_code(name)), name, file, True))

    def _only_declaration(self, name: str) -> tuple[str, Declaration] | None:
        found = list(islice(self._sources.declarations(name), 2))
        return found[0] if len(found) == 1 else None
