"""The key by line: where a declaration is, which lines use it, and which functions call it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Literal

from runner.cases.keys.mentions import Mention, Mentions
from runner.cases.keys.relatives import Relatives
from runner.cases.keys.scip import Index
from runner.cases.keys.scip_symbols import descriptors, is_local, owners
from runner.cases.keys.symbol_key import is_well_known
from runner.cases.source.census import Census, Declaration
from runner.cases.source.sources import Sources
from runner.spec.case import Expect, Location

Stratum = Literal["unique", "shared"]

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,}")
_NOT_RIVALS = ("namespace", "meta", "parameter", "type_parameter")


@dataclass(frozen=True)
class Target:
    """A declaration, with the mentions of its name sorted by whether they mean it."""

    mention: Mention
    declaration: Declaration
    symbol: str
    stratum: Stratum | None  # None if its only namesakes are locals, or disputed.
    uses: tuple[Mention, ...]
    disputed: tuple[Mention, ...]  # Engines differ on these by convention, or the index cannot place them.
    is_well_resolved: bool  # The index places at least half of the name's uses.

    @property
    def header(self) -> Location:
        return _header(self.mention)

    @property
    def qualified(self) -> str:
        return ".".join([*owners(descriptors(self.symbol)), self.declaration.name])


class LineKey:
    def __init__(self, sources: Sources, index: Index, *, with_siblings: bool) -> None:
        """`with_siblings` also disputes the other overrides of what a method overrides."""
        self._with_siblings = with_siblings
        self._sources = sources
        self._index = index
        self._mentions = Mentions(sources, index)
        self._relatives: dict[str, Relatives] = {}

    @cached_property
    def files(self) -> Sequence[str]:
        """Those whose declarations may be asked."""
        return sorted(filter(self._sources.is_central, self._index.occurrences))

    def declarations(self, file: str) -> list[Declaration]:
        declared = self._sources.census(file).declarations
        return [each for each in declared if is_well_known(each) and _IDENTIFIER.fullmatch(each.name)]

    def target(self, file: str, declaration: Declaration) -> Target | None:
        """None unless the index has a symbol that is declared here and nowhere else."""
        mentions = self._mentions.of(declaration.name)
        declaring = [each for each in mentions if each.role == "declaration"]
        own = next((each for each in declaring if (each.file, each.at) == (file, declaration.at)), None)
        if own is None or len(own.symbols) != 1:
            return None
        (symbol,) = own.symbols
        if is_local(symbol) or any(symbol in each.symbols for each in declaring if each != own):
            return None
        # Some indexes give `new Type` the constructor's symbol.
        meant = {symbol, f"{symbol}`<constructor>`()."}
        relatives = self._relatives_of(declaration.name, symbol)
        namesakes = {other for each in declaring for other in each.symbols} - meant - relatives
        uses, rivals, disputed = [], [], list(self._under_other_names(symbol, mentions))
        for each in (each for each in mentions if each != own):
            # An index that cannot tell a type from a value of the same name gives each use to both.
            is_certain = each.symbols & meant and not each.symbols & namesakes
            if each.role == "use" and is_certain and self._sources.is_plain(each.file):
                uses.append(each)
            elif not each.symbols or each.symbols & (meant | relatives):
                disputed.append(each)
            elif declaration.kind == "method" and any(map(_is_object_key, each.symbols)):
                disputed.append(each)  # The object may implement the method, which no index records.
            elif each.role == "declaration" and any(map(_is_rival, each.symbols)):
                rivals.append(each)
        stratum: Stratum | None = "shared" if rivals else "unique" if declaring == [own] else None
        placed = [bool(each.symbols) for each in mentions if each.role == "use"]
        return Target(
            own, declaration, symbol, stratum, tuple(uses), tuple(disputed), 2 * sum(placed) >= len(placed)
        )

    def definition(self, target: Target) -> Expect:
        def is_constructor(each: Mention) -> bool:
            """No index has a symbol of the type there, and the census leaves constructors out."""
            own = target.declaration
            is_inside = each.file == target.mention.file and own.at[0] <= each.at[0] <= own.last_line
            return own.kind == "type" and is_inside and each.role == "use" and not each.symbols

        others = (
            each for each in target.disputed if each.role in ("declaration", "import") or is_constructor(each)
        )
        return _expect([target.header], map(_header, others))

    def plain_uses(self, target: Target) -> list[Mention]:
        """Those from which every engine goes to the declaration, and that a line and a name suffice to find."""
        on_line: dict[tuple[str, int], int] = defaultdict(int)
        for each in self._mentions.of(target.declaration.name):
            on_line[each.file, each.line] += 1
        return [
            use
            for use in target.uses
            if use.symbols == {target.symbol}
            and on_line[use.file, use.line] == 1
            and not _holds(target.header, _line(use))
            # From a call of a type, some engines go to its constructor.
            and not (target.declaration.kind == "type" and self._is_call(use))
        ]

    def uses(self, target: Target) -> Expect:
        expected = (_line(use) for use in target.uses if not _holds(target.header, _line(use)))
        optional = [target.header, *map(_header, target.disputed)]
        return _expect(expected, optional, self._unread_files(target))

    def callers(self, target: Target) -> Expect:
        """A function that only passes the target on may be named, and so may a call outside any function."""
        expected, optional = [], [target.header]
        for use in target.uses:
            caller = self._caller(use)
            if caller and self._is_call(use) and not _holds(caller, _line(target.mention)):
                expected.append(caller)
            else:
                optional += self._around(use)
        for each in target.disputed:
            optional += self._around(each) if each.role == "use" else [_header(each)]
        return _expect(expected, optional, self._unread_files(target))

    def _unread_files(self, target: Target) -> list[str]:
        """Those that hold its name and are not parsed: documents, templates, and sources that are too large."""
        name, sources = target.declaration.name, self._sources
        too_large = (file for file in sources.mentions(name) if sources.census(file) == Census())
        return [*sources.mentions_in_documents(name), *too_large]

    def _relatives_of(self, name: str, symbol: str) -> set[str]:
        if name not in self._relatives:
            seen = {each for mention in self._mentions.of(name) for each in mention.symbols}
            self._relatives[name] = Relatives(seen, self._index.related)
        relatives = self._relatives[name]
        return relatives.family(symbol) if self._with_siblings else relatives.nearest(symbol)

    def _under_other_names(self, symbol: str, mentions: Sequence[Mention]) -> Iterator[Mention]:
        """Uses through an alias, such as `Self`, which only some engines list."""
        written = {(each.file, each.at) for each in mentions}
        for file, points in self._index.references.get(symbol, {}).items():
            yield from (
                Mention(file, at, "use", frozenset({symbol})) for at in points if (file, at) not in written
            )

    def _is_call(self, use: Mention) -> bool:
        return use.at in self._sources.census(use.file).calls

    def _caller(self, use: Mention) -> Location | None:
        caller = self._sources.census(use.file).caller_at(use.at)
        return Location(use.file, caller.first_line + 1, caller.span[1][0] + 1) if caller else None

    def _around(self, use: Mention) -> list[Location]:
        """Its function or, outside any, its line and the declarations that hold it."""
        if caller := self._caller(use):
            return [caller]
        declared = self._sources.census(use.file).declarations
        holders = (each for each in declared if each.first_line <= use.at[0] <= each.last_line)
        return [_line(use), *(Location(use.file, each.first_line + 1, each.at[0] + 1) for each in holders)]


def _is_rival(symbol: str) -> bool:
    chain = descriptors(symbol)
    return bool(chain) and chain[-1].suffix not in _NOT_RIVALS


def _is_object_key(symbol: str) -> bool:
    return any(each.suffix == "meta" for each in descriptors(symbol)[-1:])


def _line(mention: Mention) -> Location:
    return Location(mention.file, mention.line, mention.line)


def _header(mention: Mention) -> Location:
    """A declaration from its first line to its name, or else the mention's line."""
    first = mention.declaration.first_line + 1 if mention.declaration else mention.line
    return Location(mention.file, first, mention.line)


def _holds(outer: Location, inner: Location) -> bool:
    return outer.path == inner.path and (outer.first or 0) <= (inner.first or 0) <= (outer.last or 0)


def _expect(expected: Iterable[Location], optional: Iterable[Location], files: Sequence[str] = ()) -> Expect:
    wanted = set(expected)
    spare = sorted(set(optional) - wanted, key=astuple)
    return Expect(locations=tuple(sorted(wanted, key=astuple)), optional=(*map(str, spare), *files))
