"""One tool's card: what it is good at, where it stands, what it missed, and how it was defined."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from runner.report.decision.standings import HEADINGS
from runner.report.document import Decision
from runner.report.method import definitions
from runner.report.page import filters, links
from runner.report.page.answers import Answers
from runner.report.page.data import question
from runner.results.samples import Samples
from runner.spec.backend import Backend
from runner.spec.layout import OUTCOMES
from runner.spec.redaction import mask_for, masked
from runner.stats.verdicts import Measure
from runner.tables import formats
from runner.tables.model import Column, Entry, Grid, Row

_MOST_EXAMPLES = 3
_BETTER: dict[Measure, str] = {"quality": "Better answers", "time": "Faster", "tokens": "Fewer tokens"}
_MISSES = {
    "extra": "named too much else",
    "partial": "found only a part",
    "wrong": "named wrong places",
    "empty": "found nothing",
    "capped": "cut off by its own limit",
    "failed": "failed",
}
_BLANK = Entry("value", "")


@dataclass(frozen=True)
class Misses:
    """On one job."""

    title: str
    about: str
    of: filters.Names
    summary: str
    every: Entry  # The figure whose samples list them all.
    examples: tuple[tuple[str, str], ...]  # A case, and the link to its reply.


@dataclass(frozen=True)
class Card:
    backend: Backend
    version: str
    relatives: tuple[str, ...]
    rival: str  # Whom to offer for a head to head.
    strengths: dict[str, list[str]]  # The jobs, under each heading.
    standing: Grid
    standing_of: tuple[filters.Names, ...]  # By row.
    misses: tuple[Misses, ...]
    definition: tuple[tuple[str, str], ...]
    commands: tuple[tuple[str, str], ...]


def card(samples: Samples, decision: Decision, name: str, answers: Sequence[Answers]) -> Card:
    spec = samples.results.spec
    series = [each for each in samples.series if each.cell.backend == name]
    backend = samples.results.spec_of(series[0].cell).backends[name]
    backend = replace(backend, about=spec.backends[name].about, caveat=spec.backends[name].caveat)
    family = [row.key[0] for row in decision.by_job.rows if decision.family_of[row.key[0]] == backend.family]
    picks = Counter(each.choice.tool.key[0] for each in answers if each.choice.tool and each.part.was_run)
    others = (*(pick for pick, _ in picks.most_common()), *(row.key[0] for row in decision.by_job.rows))
    run = [each for each in answers if each.part.was_run]
    mask, tasks = mask_for(spec), dict.fromkeys(each.task for each in series)
    return Card(
        backend,
        formats.listing(version for each in series for version in each.cell.versions),
        tuple(each for each in family if each != name),
        next((each for each in others if each != name), ""),
        _strengths(decision, name, run),
        _standing(run, name),
        tuple(each.job.verdicts.where for each in run),
        tuple(_misses(decision, name, run)),
        masked(tuple(pair for pair in _definition(backend) if pair[1]), mask),
        masked(tuple(_commands(samples, backend, list(tasks))), mask),
    )


def _strengths(decision: Decision, name: str, answers: Sequence[Answers]) -> dict[str, list[str]]:
    """Only what the verdicts bear out."""
    found: dict[str, dict[str, list[str]]] = {}

    def add(heading: str, job: str, where: str) -> None:
        found.setdefault(heading, {}).setdefault(job, []).append(where)

    for job in decision.jobs:
        for choice in job.every_choice:
            for role, row in (("The tool to use", choice.tool), ("The runner-up", choice.runner_up)):
                if row and row.key == (name,):
                    add(role, job.title, choice.repos)
    for each in answers:
        task, plain = each.job.verdicts, each.choice.baseline
        if (
            len(task.quality.order) > 1
            and task.quality.ranks.get(name, (0,))[0] == 1
            and name in task.time.order
            # Ranks allow for the whole field, so they can miss a lead that the decision states.
            and not (each.choice.beats_baseline and plain and plain.key == (name,))
        ):
            add("Among the best: no tool's answers are surely better", each.job.title, task.repos[0])
        for measure, beaten in each.beats.items():
            if plain and plain.key[0] in beaten:
                add(f"{_BETTER[measure]} than {plain.key[0]}, surely", each.job.title, task.repos[0])
    return {
        heading: [f"{job} ({formats.listing(repos)})" for job, repos in found[heading].items()]
        for heading in sorted(
            found, key=lambda heading: (heading != "The tool to use", heading != "The runner-up")
        )
    }


def _standing(answers: Sequence[Answers], name: str) -> Grid:
    rows = []
    for each in answers:
        figures, tool = each.figures, each.choice.tool
        own = (*figures[:4], figures[-1]) if len(figures) > 1 else (*figures, *[_BLANK] * 4)
        best = Entry("value", f"{tool.key[0]}, {tool.entries[0].text}") if tool else _BLANK
        against = _cell(each.decision.against, name, each.job.title)
        rows.append(Row((each.job.title, each.job.verdicts.repos[0]), (own[0], against, *own[1:], best)))
    names = (HEADINGS[0], "against the baseline", *HEADINGS[1:4], "place on quality", "the tool to use")
    kept = [at for at in range(len(names)) if any(row.entries[at].text for row in rows)]
    return Grid(
        "",
        ("job", "repo"),
        tuple(Column(names[at]) for at in kept),
        tuple(Row(row.key, tuple(row.entries[at] for at in kept)) for row in rows),
    )


def _cell(grid: Grid | None, name: str, title: str) -> Entry:
    if grid is None:
        return _BLANK
    at = [column.heading for column in grid.columns].index(title)
    return next(row.entries[at] for row in grid.rows if row.key == (name,))


def _misses(decision: Decision, name: str, answers: Sequence[Answers]) -> Iterator[Misses]:
    for title, group in groupby(answers, lambda each: each.job.title):
        own = list(group)
        missed = [(each, np.flatnonzero(each.right < 1)) for each in own]
        outcomes = Counter(OUTCOMES[code] for each, at in missed for code in each.part.outcomes[at])
        if not outcomes:
            continue
        kinds: Counter[str] = Counter()
        for outcome, number in outcomes.items():
            kinds[_MISSES.get(outcome, "not accepted")] += number
        asked = sum(int((~np.isnan(each.right)).sum()) for each in own)
        told = ", ".join(f"{number:,} {kind}" for kind, number in kinds.most_common())
        # The first of each repo before any second.
        turns = [(each, at[turn]) for turn in range(_MOST_EXAMPLES) for each, at in missed if turn < len(at)]
        yield Misses(
            title,
            own[0].job.about,
            {
                **own[0].job.verdicts.where,
                "repo": [each.job.verdicts.repos[0] for each, at in missed if len(at)],
            },
            f"{outcomes.total():,} of {asked:,} missed: {told}.",
            _cell(decision.by_job, name, title),
            tuple(example for each, at in turns[:_MOST_EXAMPLES] for example in _example(each, at)),
        )


def _example(answers: Answers, at: int) -> Iterator[tuple[str, str]]:
    series = answers.part.series
    if case := series.cases[answers.part.picks[at]]:
        label = f"{series.cell.repo}: {case.id} {question(case)}".strip()
        yield label, links.samples(*series.cell.name, series.task, case.id)


def _definition(backend: Backend) -> Iterator[tuple[str, str]]:
    yield "Defined at", f"{backend.place.file}:{backend.place.line}"
    if lane := backend.lane:
        yield "Built-in tools", ", ".join(lane.tools) or "none"
        yield "Offered", formats.sentences(*map(definitions.offer, lane.members))
        return
    yield "Install", definitions.installs(backend)
    yield "Server", definitions.server_start(backend)
    yield "Settings", "; ".join(definitions.settings(backend))


def _commands(samples: Samples, backend: Backend, tasks: Sequence[str]) -> Iterator[tuple[str, str]]:
    """How each task was put to it, those of the setup included."""
    spec = samples.results.spec
    used = {each.scenario.name: each.scenario for each in samples.series if each.cell.backend == backend.name}
    steps = [step.name for scenario in used.values() for step in scenario.setup if backend.action(step.name)]
    for task in dict.fromkeys((*steps, *tasks)):
        title = spec.tasks[task].title or task
        if action := backend.action(task):
            rules = "; ".join(definitions.reply_rules(action))
            notes = (rules and f"Reply rules: {rules}", action.caveat and f"Caveat: {action.caveat.strip()}")
            yield title, "\n\n".join(filter(None, (definitions.asked_as(action), *notes)))
        else:
            yield title, f"n/a: {backend.na_reason(task)}"
