"""Any set of cells in few words, with none left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from runner.report.document import text_grid
from runner.store.records import CellName
from runner.tables import formats
from runner.tables.model import Grid

T = TypeVar("T")
_Names = tuple[str, ...]


def blocks(cells: Iterable[CellName]) -> Iterator[str]:
    """Each stands for every combination of its backends, repos and scenarios."""
    for scenarios, repos, backends in _products(cells):
        yield f"{', '.join(backends)} on {', '.join(repos)} ({', '.join(scenarios)})"


def in_words(cells: Iterable[CellName]) -> str:
    return "; ".join(blocks(cells))


def within_scenario(cells: Iterable[CellName]) -> str:
    return "; ".join(
        f"{', '.join(backends)} on {', '.join(repos)}" for _, repos, backends in _products(cells)
    )


def grouped(remarks: Iterable[tuple[CellName, str]]) -> Iterator[str]:
    """Each remark once, after the cells that it holds for."""
    return (f"{in_words(names)}: {formats.sentence(text)}" for text, names in _by_value(remarks).items())


def variants(texts: Iterable[tuple[CellName, str]]) -> list[str]:
    """What should be one sentence for all these cells. Where it is not, each version names its cells."""
    cells = _by_value(texts)
    if len(cells) == 1:
        return [*map(formats.sentence, cells)]
    return [f"For {in_words(names)}: {formats.sentence(text)}" for text, names in cells.items()]


def grid(
    headings: Sequence[str], lines: Iterable[tuple[CellName, _Names]], notes: Iterable[str] = ()
) -> tuple[Grid, ...]:
    """One row for each name, which starts a line. A name with several versions has one for each, with its cells."""
    versions: dict[str, list[tuple[_Names, list[CellName]]]] = defaultdict(list)
    for line, names in _by_value(lines).items():
        versions[line[0]].append((line, names))
    rows = [
        (*line, in_words(names) if len(own) > 1 else "") for own in versions.values() for line, names in own
    ]
    return (text_grid("", (*headings, "holds for"), rows, notes),) if rows else ()


def _by_value(facts: Iterable[tuple[CellName, T]]) -> dict[T, list[CellName]]:
    cells = defaultdict(list)
    for name, fact in facts:
        cells[fact].append(name)
    return cells


def _products(cells: Iterable[CellName]) -> Iterator[tuple[_Names, _Names, _Names]]:
    backends: dict[tuple[str, str], list[str]] = defaultdict(list)
    for scenario, repo, backend in dict.fromkeys(cells):
        backends[scenario, repo].append(backend)
    repos: dict[tuple[str, _Names], list[str]] = defaultdict(list)
    for (scenario, repo), names in backends.items():
        repos[scenario, tuple(names)].append(repo)
    scenarios: dict[tuple[_Names, _Names], list[str]] = defaultdict(list)
    for (scenario, same_backends), names in repos.items():
        scenarios[tuple(names), same_backends].append(scenario)
    return ((tuple(names), *rest) for rest, names in scenarios.items())
