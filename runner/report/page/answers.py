"""Which cases each tool got right, job by job and repo by repo: for cards, and to set two tools head to head."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runner.report.document import Choice, Decision, Job
from runner.report.page import filters, links
from runner.report.page.data import Part, question
from runner.results.samples import Array, Samples
from runner.results.selection import Slice, arrange
from runner.spec.text import Json
from runner.stats.verdicts import Measure
from runner.tables.model import Entry
from runner.tables.verdicts import is_better, right_by_case


@dataclass(frozen=True, eq=False)
class Answers:
    """One tool on one job and one repo."""

    job: Job
    decision: Decision  # For that repo alone.
    part: Slice
    right: Array  # By case: the share of its runs that were right, or NaN if nothing checked it.

    @property
    def choice(self) -> Choice:
        return self.job.choices[0]

    @cached_property
    def beats(self) -> dict[Measure, frozenset[str]]:
        """Whom it is surely ahead of."""
        task, name, plain = self.job.verdicts, self.part.series.cell.backend, self.choice.baseline
        beaten = {verdict.measure: verdict.beats.get(name, frozenset()) for verdict in task}
        is_open = plain and name in task.standings and plain.key[0] not in beaten["quality"]
        if plain and is_open and is_better(task, name, plain.key[0]):
            beaten["quality"] |= {plain.key[0]}
        return beaten

    @property
    def figures(self) -> Sequence[Entry]:
        """Its row of the choice's table, or only its share if it took no part."""
        name = self.part.series.cell.backend
        return next(
            row.entries for row in (*self.choice.grid.rows, *self.choice.others.rows) if row.key == (name,)
        )


def by_backend(
    samples: Samples, whole: Decision, on_each_repo: Iterable[Decision]
) -> dict[str, list[Answers]]:
    """In the order of the jobs."""
    every = defaultdict(list)
    for series in samples.series:
        every[series.cell.scenario, series.task, series.cell.repo].append(series)
    order = {job.verdicts.name: place for place, job in enumerate(whole.jobs)}
    jobs = ((job, decision) for decision in on_each_repo for job in decision.jobs)
    found: dict[str, list[Answers]] = {row.key[0]: [] for row in whole.by_job.rows}
    for job, decision in sorted(jobs, key=lambda pair: order[pair[0].verdicts.name]):
        task = job.verdicts
        own = every[task.scenario, task.task, task.repos[0]]
        for (name,), (part,) in arrange(own, task.where, ("backend",)).items():
            is_judged = name in task.standings or task.left_out.get(name) == "by-file"
            right = right_by_case(samples, part) if is_judged else np.full(len(part.picks), np.nan)
            found[name].append(Answers(job, decision, part, right))
    return found


def parts(every: Mapping[str, Sequence[Answers]], number: Callable[[Entry], int | None]) -> Iterator[Part]:
    """One for each tool, in their order, and one with the cases that those refer to."""
    groups: dict[Choice, int] = {}
    jobs: list[Json] = []
    cases: list[dict[str, str]] = []
    for place, (name, own) in enumerate(every.items()):
        listed = []
        for answers in (each for each in own if not np.isnan(each.right).all()):
            series, task = answers.part.series, answers.job.verdicts
            if (group := groups.setdefault(answers.choice, len(groups))) == len(jobs):
                of = filters.of_job(task.where)
                jobs.append({"key": task.name, "title": answers.job.title, "of": of, "repo": task.repos[0]})
                cases.append({})
            for case, pick in zip(answers.part.ids, answers.part.picks, strict=True):
                if case not in cases[group]:
                    cases[group][case] = question(asked) if (asked := series.cases[pick]) else ""
            marks = dict(zip(answers.part.ids, answers.right.tolist(), strict=True))
            listed.append({
                "group": group,
                "series": links.series_key(*series.cell.name, series.task),
                "right": "".join(_letter(marks.get(case, np.nan)) for case in cases[group]),
                "figures": [(each.text, each.value, number(each)) for each in answers.figures[:3]],
                "isByFile": name not in task.standings,
                "beats": [sorted(beaten) for beaten in answers.beats.values()],
            })  # fmt: skip
        yield f"answers-{place}", listed
    yield "cases", [job | {"cases": list(own.items())} for job, own in zip(jobs, cases, strict=True)]


def _letter(share: float) -> str:
    return "-" if np.isnan(share) else "1" if share == 1 else "0"
