"""What a page's filters offer, and what each row, column and table is of.

Both are names by dimension. The script hides whatever shares a dimension with the filters, but no name in it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from runner.report.document import Decision
from runner.results.samples import Samples
from runner.spec.layout import ANY, INPUT_PREFIX, STRATUM
from runner.tables.model import Grid, Point

Names = Mapping[str, Sequence[str]]
_DIMENSIONS = ("scenario", "repo", "backend", "task", INPUT_PREFIX + STRATUM)


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    of: Names


def options(samples: Samples, decision: Decision) -> dict[str, list[Option]]:
    """By filter. One with a single option is left out."""
    languages = {
        series.cell.repo: series.cell.repo_facts.language
        for series in samples.series
        if series.cell.repo_facts
    }
    repos = list(dict.fromkeys(repo for job in decision.jobs for repo in job.verdicts.repos))
    by_language: dict[str, list[str]] = {}
    for repo in repos:
        by_language.setdefault(languages.get(repo) or "unknown", []).append(repo)
    backends = sorted(row.key[0] for row in decision.by_job.rows)
    offered = {
        "language": [Option(name, name, {"repo": own}) for name, own in sorted(by_language.items())],
        "repo": [Option(name, name, {"repo": [name]}) for name in repos],
        "job": [Option(job.verdicts.name, job.title, of_job(job.verdicts.where)) for job in decision.jobs],
        "backend": [
            Option(
                name,
                name,
                {"backend": [each for each in backends if name in (each, decision.family_of[each])]},
            )
            for name in backends
        ],
    }
    return {name: own for name, own in offered.items() if len(own) > 1}


def of_job(where: Names) -> Names:
    return {dimension: names for dimension, names in where.items() if dimension != "repo"}


def of_key(key: Iterable[tuple[str, str]]) -> Names:
    return {dimension: [name] for dimension, name in key if dimension in _DIMENSIONS}


def of_grid(grid: Grid) -> Names:
    """Of a layout's table. Its rows and columns narrow it further."""
    cells = [cell for row in grid.rows for entry in row.entries for cell in entry.cells]
    names = {"scenario": sorted({cell[0] for cell in cells}), "repo": sorted({cell[1] for cell in cells})}
    wheres = [column.value.where for column in grid.columns if column.value and not column.value.formula]
    for dimension in ("task", INPUT_PREFIX + STRATUM):
        wanted = [where.get(dimension, (ANY,)) for where in wheres]
        if not any(ANY in each for each in wanted):
            names[dimension] = sorted({name for each in wanted for name in each})
    return {**{dimension: own for dimension, own in names.items() if own}, **of_key(grid.key)}


def of_rows(grid: Grid) -> list[Names]:
    return [of_key(grid.names(row).items()) for row in grid.rows]


def of_point(point: Point) -> Names:
    cells = point.entries[-1].cells
    return {"repo": sorted({cell[1] for cell in cells}), "backend": [point.backend]} if cells else {}


def pools_repos(grid: Grid) -> bool:
    entries = (entry for row in grid.rows for entry in row.entries)
    return any(len({cell[1] for cell in entry.cells}) > 1 for entry in entries)
