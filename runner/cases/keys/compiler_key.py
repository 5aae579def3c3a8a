"""The key that a compiler's SCIP index gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from runner.cases.keys.scip import Index
from runner.cases.keys.scip_symbols import Descriptor, descriptors, owners
from runner.cases.keys.symbol_key import Symbol, is_askable, is_well_known
from runner.cases.source.census import Point
from runner.cases.source.languages import language_of
from runner.cases.source.sources import Sources
from runner.spec.case import Expect

_NOT_NAMES = ("meta", "parameter", "type_parameter")


@dataclass(frozen=True)
class _Definition:
    id: str  # The index's own symbol.
    file: str
    chain: tuple[Descriptor, ...]


class CompilerKey:
    def __init__(self, sources: Sources, index: Index) -> None:
        self.label = index.label
        self._sources = sources
        self._index = index
        self._by_name: dict[str, list[_Definition]] = defaultdict(list)
        self._by_file: dict[str, set[str]] = defaultdict(set)
        for symbol, declaring in sorted(index.definitions.items()):
            chain = descriptors(symbol)
            if chain and chain[-1].suffix not in _NOT_NAMES:
                for file in sorted(declaring):
                    self._by_name[chain[-1].name].append(_Definition(symbol, file, chain))
                    self._by_file[file].add(chain[-1].name)
        self.files: Sequence[str] = sorted(self._by_file)

    def in_name_order(self) -> Iterator[Symbol]:
        """As published, a definition inside a parameter or the like does not count, even as a rival."""
        for name, found in sorted(self._by_name.items()):
            files = {each.file for each in found if all(part.suffix not in _NOT_NAMES for part in each.chain)}
            if len(files) == 1:
                yield Symbol(name, files.pop())

    def in_order_of_use(self) -> Iterator[Symbol]:
        ranked = sorted(
            (not self._sources.is_central(found[0].file), self._by_use(found[0]), name, found[0].file)
            for name, found in self._by_name.items()
        )
        return filter(self.is_fair, (Symbol(name, file) for *_, name, file in ranked))

    def names_in(self, file: str) -> list[str]:
        return sorted(self._by_file[file])

    def is_fair(self, symbol: Symbol) -> bool:
        found = self._by_name[symbol.name]
        if len(found) > 1 or not is_askable(symbol) or not self._is_well_known(found[0]):
            return False
        # An index lacks the files and branches that its build leaves out, where a tool would rightly find a
        # namesake. It also makes one symbol of overloads, which a tool may ask its caller to tell apart.
        seen = [file for file, each in self._sources.declarations(symbol.name) if each.kind != "other"]
        return seen in ([], [symbol.file])

    def pinned(self, name: str) -> Symbol | None:
        if name not in self._by_name:
            return None
        best = min(self._by_name[name], key=self._by_use).file
        return Symbol(name, best, tuple(sorted({each.file for each in self._by_name[name]} - {best})))

    def references(self, symbol: Symbol) -> Expect:
        here = self._in_its_file(symbol)
        users = self._users(min(here, key=self._by_use))
        files = {file for file, points in users.items() if not self._only_imports(file, points)}
        # An indexer resolves no import that needs an install, so its silence about a name proves nothing.
        resolved = {file for each in self._by_name[symbol.name] for file in (each.file, *self._users(each))}
        unresolved = set(self._sources.mentions_in_code(symbol.name)) - resolved
        if unresolved and not files:
            return Expect()
        # A question by name and file may mean any namesake in that file.
        optional = {file for each in here for file in self._users(each)}
        optional |= {symbol.file, *symbol.also_in, *unresolved}
        # Some tools list the documents that speak of a symbol, and a compiler has no view on those.
        optional |= set(self._sources.mentions_in_documents(symbol.name))
        return Expect(files=tuple(sorted(files)), optional=tuple(sorted(optional - files)))

    def qualified(self, symbol: Symbol) -> str:
        chain = min(self._in_its_file(symbol), key=self._by_use).chain
        return ".".join([*owners(chain), symbol.name])

    def _in_its_file(self, symbol: Symbol) -> list[_Definition]:
        return [each for each in self._by_name[symbol.name] if each.file == symbol.file]

    def _users(self, definition: _Definition) -> dict[str, set[Point]]:
        uses = self._index.references.get(definition.id, {})
        return {file: at for file, at in uses.items() if file != definition.file}

    def _by_use(self, definition: _Definition) -> tuple[int, int, str]:
        uses = self._index.references.get(definition.id, {})
        return -len(self._users(definition)), -sum(map(len, uses.values())), definition.file

    def _only_imports(self, file: str, points: set[Point]) -> bool:
        return all(map(self._sources.census(file).is_imported, points))

    def _is_well_known(self, definition: _Definition) -> bool:
        *outer, last = definition.chain
        if any(part.suffix in ("method", "term", "meta", "parameter") for part in outer):
            return False
        if language_of(definition.file) is None:
            return last.suffix in ("type", "method")
        declared = self._sources.census(definition.file).declarations
        return any(each.name == last.name and is_well_known(each) for each in declared)
