"""Puts the decision together: each job in a reader's words, its choices, and what qualifies them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from runner.report import verdicts
from runner.report.chapters import blind, engines, freshness
from runner.report.chapters.findings import unlike_transports
from runner.report.chapters.gaps import never_run
from runner.report.chapters.questions import Question
from runner.report.decision import picks, standings
from runner.report.decision.set_up import ColdBuilds, pay_back
from runner.report.document import Choice, Decision, Job
from runner.results.samples import Samples
from runner.store.records import CellName
from runner.tables import formats
from runner.tables.model import Row
from runner.tables.verdicts import TaskVerdicts

# Of the cases that bench-run generates. A user's own strata go by their names.
_STRATA = {"shared": "when the name is shared", "unique": "when the name is unique"}


def decision(samples: Samples, questions: Sequence[Question]) -> Decision | None:
    if not questions:
        return None
    builds, shared = ColdBuilds(samples), engines.shared_engines(samples.results)
    titles = _titles(samples, questions)
    # A build that serves a job is that job's cost, and no job of its own.
    costs = {builds.source(question.series[0].scenario) for question in questions}
    jobs = {
        question: Job(
            title,
            tuple(_choice(samples, question, part, builds, shared) for part in question.parts),
            (*freshness.in_words(samples, question.pooled), *blind.in_words(samples, question.pooled)),
        )
        for question, title in titles.items()
        if (question.pooled.scenario, question.pooled.task) not in costs
    }
    families = {series.cell.backend: series.backend.family for series in samples.series}
    return Decision(
        tuple(jobs.values()), tuple(_notes(samples, jobs)), standings.by_job(samples, titles), families
    )


def _titles(samples: Samples, questions: Sequence[Question]) -> dict[Question, str]:
    """Questions come before work on a whole repo. A scenario is named only to tell two jobs apart."""
    titles = {}
    for question in sorted(questions, key=lambda each: not each.series[0].scenario.has_cases):
        task, scenario = question.pooled, question.series[0].scenario
        title = samples.results.spec.tasks[task.task].title or task.task
        if phrase := samples.results.spec.scenarios[task.scenario].title:
            title += f", {phrase}"
        if task.stratum:
            known = _STRATA.get(task.stratum) if scenario.generators else None
            title += f", {known or f'{task.stratum} cases'}"
        titles[question] = title
    uses = Counter(titles.values())
    return {
        question: title if uses[title] == 1 else f"{title} ({question.pooled.scenario})"
        for question, title in titles.items()
    }


def _choice(
    samples: Samples,
    question: Question,
    task: TaskVerdicts,
    builds: ColdBuilds,
    shared: Mapping[CellName, str],
) -> Choice:
    grid, picked = standings.of_job(samples, question, task, builds), picks.pick(task)
    repos = formats.listing(task.repos) if len(task.repos) < 3 else formats.count(len(task.repos), "repo")
    facts = (series.cell.repo_facts for series in question.series if series.cell.repo in task.repos)
    languages = {each.language for each in facts if each}
    language = languages.pop() if len(languages) == 1 else ""
    reasons = tuple(picks.reasons(task, picked))
    if picked is None:
        return Choice(repos, language, grid, reasons)
    rows = {row.key[0]: row for row in grid.rows}
    # The most right of the baselines, so that no tool gains from a weak one.
    baseline = next((row for name, row in rows.items() if samples.results.spec.backends[name].baseline), None)
    return Choice(
        repos,
        language,
        grid,
        reasons,
        rows[picked.tool],
        picked.sureness,
        rows.get(picked.runner_up or ""),
        baseline,
        _pay_back(rows[picked.tool], baseline) if baseline else "",
        any((task.scenario, repo, picked.tool) in shared for repo in task.repos),
    )


def _pay_back(tool: Row, baseline: Row) -> str:
    (_, time, _, build, _), (_, plain_time, _, plain_build, _) = tool.entries, baseline.entries
    if time.value is None or plain_time.value is None or build.value is None or plain_build.value is None:
        return ""
    extra = build.value - plain_build.value
    return pay_back(extra, plain_time.value - time.value) if extra > 0 else ""


def _notes(samples: Samples, jobs: Mapping[Question, Job]) -> Iterator[str]:
    choices = [(question, choice) for question, job in jobs.items() for choice in job.choices]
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
