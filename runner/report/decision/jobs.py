"""Puts the decision together: each job in a reader's words, its choices, and what qualifies them."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from runner.report import verdicts
from runner.report.chapters import blind, engines, freshness, models
from runner.report.chapters.findings import unlike_transports
from runner.report.chapters.gaps import never_run
from runner.report.chapters.questions import Question
from runner.report.decision import by_job, picks, standings
from runner.report.decision.set_up import SetUpCosts
from runner.report.document import Choice, Decision, Job
from runner.results.samples import Samples
from runner.spec.scenario import Scenario, Task
from runner.tables import formats
from runner.tables.model import Grid, Row
from runner.tables.verdicts import TaskVerdicts, among, is_better, on_repos

# Of the cases that bench-run generates. A user's own strata go by their names.
_STRATA = {"shared": "when the name is shared", "unique": "when the name is unique"}


def decision(samples: Samples, questions: Sequence[Question]) -> Decision | None:
    return _Decisions(samples, questions).on(samples.results.spec.repos) if questions else None


class _Decisions:
    """Those for some of the repos share their choices with the one for all."""

    def __init__(self, samples: Samples, questions: Sequence[Question]) -> None:
        self._samples, self._titles = samples, _titles(samples, questions)
        self._costs, self._engines = SetUpCosts(samples), engines.shared_engines(samples.results)
        self._models = models.other_models(samples.results)
        # A build that serves a job is that job's cost, and no job of its own.
        self._builds = {self._costs.source(question.series[0].scenario) for question in questions}
        self._choices: dict[object, Choice] = {}

    def on(self, repos: Collection[str]) -> Decision:
        titles = {
            Question(pooled, [each for each in question.series if each.cell.repo in repos]): title
            for question, title in self._titles.items()
            if (pooled := on_repos(question.pooled, repos))
        }
        jobs = {
            question: self._job(question, title)
            for question, title in titles.items()
            if (question.pooled.scenario, question.pooled.task) not in self._builds
        }
        families = {series.cell.backend: series.backend.family for series in self._samples.series}
        grid, against = by_job.tables(self._samples, titles)
        grid = replace(grid, notes=tuple(models.notes(grid, self._models)))
        return Decision(
            tuple(jobs.values()), tuple(_notes(self._samples, jobs)), grid, against, families, self.on
        )

    def _job(self, question: Question, title: str) -> Job:
        task = question.pooled
        choices = tuple(self._choice(question, part) for part in question.parts)
        everywhere = [name for name, standing in task.standings.items() if standing.repos == task.repos]
        is_split = len({choice.name for choice in choices}) > 1 and len(everywhere) > 1
        said = dict.fromkeys(note for choice in choices for note in models.notes(choice.grid, self._models))
        return Job(
            title,
            _about(self._samples.results.spec.tasks[task.task], question.series[0].scenario),
            task,
            choices,
            self._choice(question, among(task, everywhere), is_overall=True) if is_split else None,
            tuple(freshness.in_words(self._samples, task)),
            (*blind.in_words(self._samples, task), *said),
        )

    def _choice(self, question: Question, task: TaskVerdicts, *, is_overall: bool = False) -> Choice:
        key = (task.name, task.repos, is_overall)
        if key not in self._choices:
            self._choices[key] = self._chosen(question, task, is_overall)
        return self._choices[key]

    def _chosen(self, question: Question, task: TaskVerdicts, is_overall: bool) -> Choice:
        samples, slices = self._samples, standings.slices_of(question, task)
        grid, picked = standings.of_job(samples, task, slices, self._costs), picks.pick(task)
        facts = (series.cell.repo_facts for series in question.series if series.cell.repo in task.repos)
        languages = {each.language for each in facts if each}
        apart = () if is_overall else (name for name in slices if name not in task.standings)
        others = (Row((name,), (standings.share(samples, task, name, slices[name]),)) for name in apart)
        choice = Choice(
            task,
            languages.pop() if len(languages) == 1 else "",
            grid,
            replace(grid, columns=grid.columns[:1], rows=tuple(others), plots=()),
            tuple(picks.reasons(task, picked)),
            is_overall=is_overall,
        )
        if picked is None:
            return choice
        rows = {row.key[0]: row for row in grid.rows}
        plain = by_job.baseline(task, samples.results.spec.backends)
        rival = plain if plain != picked.tool else None
        pays_back = _pay_back(rows[picked.tool], rows[rival]) if rival else None
        asides = {
            f"Against {rival}": rival and picks.against(task, picked, rival, pays_back),
            "Fewest tokens": " ".join((*picks.briefest(task), *_thriftiest(task, grid))),
        }
        return replace(
            choice,
            asides=tuple((subject, text) for subject, text in asides.items() if text),
            tool=rows[picked.tool],
            sureness=picked.sureness,
            runner_up=rows.get(picked.runner_up or ""),
            baseline=rows.get(plain or ""),
            pays_back=pays_back,
            beats_baseline=bool(rival and is_better(task, picked.tool, rival)),
            shares_engine=any((task.scenario, repo, picked.tool) in self._engines for repo in task.repos),
        )


def _titles(samples: Samples, questions: Sequence[Question]) -> dict[Question, str]:
    """A scenario is named only to tell two jobs apart."""
    titles, spec = {}, samples.results.spec
    for question in sorted(questions, key=_place):
        task, scenario = question.pooled, question.series[0].scenario
        known = _STRATA.get(task.stratum or "") if scenario.generators else None
        stratum = task.stratum and (known or f"{task.stratum} cases")
        words = (spec.tasks[task.task].title or task.task, spec.scenarios[task.scenario].title, stratum)
        titles[question] = ", ".join(filter(None, words))
    uses = Counter(titles.values())
    return {
        question: title if uses[title] == 1 else f"{title} ({question.pooled.scenario})"
        for question, title in titles.items()
    }


def _place(question: Question) -> tuple[bool, bool]:
    """Questions come before work on a whole repo, and what only one tool was asked comes last."""
    tools = {each.backend.family for each in question.series if not each.na_reason}
    return len(tools) < 2, not question.series[0].scenario.has_cases


def _about(task: Task, scenario: Scenario) -> str:
    """The question, and the bar that a right answer clears."""
    if scenario.verify or scenario.agent:
        return formats.sentences(scenario.about or task.about)
    least = f"at least {task.min_recall:.0%}" if task.min_recall else "some"
    bars = (
        f"{least if 'partial' in task.accept else 'all'} of what was expected",
        "nothing else" if task.accept == ("exact",) else "",
        f"a precision of {task.min_precision:.0%} or more" if task.min_precision else "",
        f"a hit among its first {task.max_rank}" if task.max_rank else "",
    )
    return formats.sentences(task.about, f"A right answer has {', and '.join(filter(None, bars))}")


def _thriftiest(task: TaskVerdicts, grid: Grid) -> Iterator[str]:
    """A verdict leaves out what wrong replies cost, which matters where every tool gives many."""
    at = [column.heading for column in grid.columns].index(standings.PER_ANSWER)
    best = max(standing.share for standing in task.standings.values())
    # One that seldom replies at all spends little.
    rows = [
        row
        for row in grid.rows
        if row.entries[at].value is not None and task.standings[row.key[0]].share >= best / 2
    ]
    if len(rows) > 1 and best < picks.MOSTLY_RIGHT:
        row = min(rows, key=lambda row: row.entries[at].value or 0)
        yield (
            f"With wrong replies paid for too, a right answer costs least from {row.key[0]}:"
            f" {row.entries[at].text} tokens, at {row.entries[0].text} right."
        )


def _pay_back(tool: Row, baseline: Row) -> float | None:
    time, set_up, plain_time, plain_set_up = (
        row.entries[at].value for row in (tool, baseline) for at in (1, 3)
    )
    if time is None or plain_time is None or set_up is None or plain_set_up is None:
        return None
    if set_up <= plain_set_up:
        return None
    return math.ceil((set_up - plain_set_up) / (plain_time - time)) if time < plain_time else math.inf


def _notes(samples: Samples, jobs: Mapping[Question, Job]) -> Iterator[str]:
    choices = [(question, choice) for question, job in jobs.items() for choice in job.every_choice]
    if any(choice.shares_engine for _, choice in choices):
        yield "† Built on the same engine as the answer key, which favours it."
    if any(any(unlike_transports(question.series, list(choice.roles))) for question, choice in choices):
        yield "Some times set a command, which starts anew for every question, against a running server."
    if left_out := {name: why for question in jobs for name, why in question.pooled.left_out.items()}:
        yield f"Left out of one job or more: {verdicts.left_out(left_out)}."
    if missing := formats.listing((name for question in jobs for name in question.pooled.missing), 3):
        yield f"Not finished or not installed on some repo, and might change a choice: {missing}."
    if unrun := len(never_run(samples.results)):
        yield f"{formats.count(unrun, 'cell')} of the spec never ran, and might change a choice."
