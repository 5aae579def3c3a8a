"""What a key says about a symbol, whoever made the key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename, splitext
from typing import Protocol

from runner.cases.source.census import Declaration
from runner.spec.case import Expect

_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]{3,}")
# Names that the language gives, not the author. Tools list them under other names, or not at all.
_SPECIAL = re.compile(r"__\w+__|constructor|init|main|default")


@dataclass(frozen=True)
class Symbol:
    name: str
    file: str
    also_in: tuple[str, ...] = ()  # Only a pinned name can have other declaring files.


class SymbolKey(Protocol):
    label: str
    files: Sequence[str]  # Those whose symbols may be asked.

    def in_name_order(self) -> Iterator[Symbol]:
        """Every name with one declaring file."""

    def in_order_of_use(self) -> Iterator[Symbol]:
        """Fair symbols, those that most other files use first."""

    def names_in(self, file: str) -> list[str]:
        """Candidates for `is_fair`."""

    def is_fair(self, symbol: Symbol) -> bool:
        """Whether it has one right answer, which any symbol tool can be expected to know."""

    def pinned(self, name: str) -> Symbol | None: ...

    def references(self, symbol: Symbol) -> Expect: ...

    def qualified(self, symbol: Symbol) -> str:
        """Its name after those of the types that hold it, where the key knows them."""


def is_askable(symbol: Symbol) -> bool:
    """A short name matches by coincidence, and a file's stem is answered by a list of files."""
    return (
        _IDENTIFIER.fullmatch(symbol.name) is not None and symbol.name != splitext(basename(symbol.file))[0]
    )


def is_well_known(declaration: Declaration) -> bool:
    kinds = ("function", "method", "type", "constant")
    return declaration.kind in kinds and not _SPECIAL.fullmatch(declaration.name)
