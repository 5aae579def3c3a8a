"""Reads the names in a SCIP symbol."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, cast

Suffix = Literal["namespace", "type", "term", "method", "macro", "meta", "parameter", "type_parameter"]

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


def package_of(symbol: str) -> str:
    package = _PACKAGE.match(symbol)
    return package[0] if package else ""


def is_local(symbol: str) -> bool:
    return symbol.startswith("local ")


def without_overload(symbol: str) -> str:
    return re.sub(r"\([^()]*\)\.$", "().", symbol)


def owners(chain: tuple[Descriptor, ...]) -> tuple[str, ...]:
    """The types that hold the last name. Rust's `impl#[Type][Trait]` counts as its type."""
    types = (
        after if (part.name, after.suffix) == ("impl", "type_parameter") else part
        for part, after in pairwise(chain)
        if part.suffix == "type"
    )
    return tuple(_bare(part.name) for part in types)


def implemented_trait(chain: tuple[Descriptor, ...]) -> str | None:
    """The trait in `impl#[Type][Trait]name().`, which the index relates to the method in no other way."""
    suffixes = [part.suffix for part in chain[-3:-1]]
    return _bare(chain[-2].name) if suffixes == ["type_parameter"] * 2 else None


def _bare(written: str) -> str:
    """`Box` for `&'a mut Box<T>`."""
    return "".join(re.findall(r"[\w$]+", written.partition("<")[0])[-1:]) or written
