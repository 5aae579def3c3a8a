"""The competitors that share an engine with the answer key, which then shares their mistakes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from runner.store.reader import Results
from runner.store.records import CellName


def shared_engines(results: Results) -> dict[CellName, str]:
    shared = {}
    for name, cell in results.cells.items():
        backend = results.spec.backends[cell.backend]
        own = {backend.engine, *(part.engine for part in backend.parts)}
        if engines := sorted(own & {case.engine for case in cell.cases} - {""}):
            shared[name] = " and ".join(engines)
    return shared


def in_words(shared: Mapping[CellName, str], cells: Iterable[CellName]) -> Iterator[str]:
    backends: dict[str, dict[str, None]] = defaultdict(dict)
    for name in cells:
        if name in shared:
            backends[shared[name]][name[2]] = None
    if listed := "; ".join(f"{', '.join(names)} (engine {engine})" for engine, names in backends.items()):
        yield f"Built on the same engine as the answer key, which favours them: {listed}."
