"""Which symbols of one name are overloads or overrides of one another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from runner.cases.keys.scip_symbols import descriptors, implemented_trait, owners, without_overload


class Relatives:
    def __init__(self, symbols: Iterable[str], stated: Mapping[str, set[str]]) -> None:
        """`stated` holds the relationships that the index gives."""
        self._stated = stated
        self._implied: dict[str, set[str]] = defaultdict(set)
        chains = {symbol: descriptors(symbol) for symbol in symbols}
        overloads, by_owner = defaultdict(set), defaultdict(set)
        for symbol, chain in chains.items():
            overloads[without_overload(symbol)].add(symbol)
            by_owner[owners(chain)[-1:]].add(symbol)
        for symbol, chain in chains.items():
            self._implied[symbol] |= overloads[without_overload(symbol)]
            for declared in by_owner[(trait,)] if (trait := implemented_trait(chain)) else ():
                self._implied[symbol].add(declared)
                self._implied[declared].add(symbol)

    def nearest(self, symbol: str) -> set[str]:
        """Itself, its overloads, its overrides, and what it overrides."""
        return self._implied[symbol] | self._stated.get(symbol, set())

    def family(self, symbol: str) -> set[str]:
        """Also theirs, such as the other overrides of what it overrides."""
        found, waiting = {symbol}, [symbol]
        while waiting:
            new = self.nearest(waiting.pop()) - found
            found |= new
            waiting += new
        return found
