"""Rewrites the README's table of results from the published record. With --check it only compares the two.

The table stands between `<!-- results: JOB ... -->` and `<!-- end of results -->`. Each JOB is a scenario,
which a task or a stratum may narrow, as in `hard-uses/shared`. With none, the table has every job.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path

import click

from runner.errors import UsageError
from runner.report import verdicts
from runner.report.chapters.questions import Question, decided
from runner.report.markdown import inline
from runner.results.digest import samples_digest
from runner.results.samples import load_samples
from runner.spec.benchmark import Spec
from runner.stats.verdicts import Verdict
from runner.store.reader import Results, open_results
from runner.tables import formats
from runner.tables.verdicts import TaskVerdicts

ROOT = Path(__file__).parent.parent
_MARKED = re.compile(r"(<!-- results:(?P<jobs>[^>]*)-->\n).*?(<!-- end of results -->)", re.DOTALL)
_HEAD = "| Job | On | Most right | Fastest | Fewest tokens | Baseline |\n|---|---|---|---|---|---|\n"


def table(results: Results, jobs: Sequence[str]) -> str:
    questions = decided(load_samples(results))
    chosen = dict.fromkeys(each for job in jobs for each in _named(job, questions)) or questions
    rows = "".join(f"| {' | '.join(row)} |\n" for each in chosen for row in _rows(results.spec, each))
    return f"\n{_HEAD}{rows}\n{_source(results, questions)}\n\n"


def _named(job: str, questions: Sequence[Question]) -> list[Question]:
    scenario, *narrower = job.split("/")
    found = [
        each
        for each in questions
        if each.pooled.scenario == scenario and set(narrower) <= {each.pooled.task, each.pooled.stratum}
    ]
    if not found:
        known = ", ".join(dict.fromkeys(each.pooled.scenario for each in questions))
        raise UsageError(f'the record has no results for "{job}"; its scenarios are {known}')
    return found


def _rows(spec: Spec, question: Question) -> Iterator[list[str]]:
    job = question.pooled
    words = (spec.tasks[job.task].title or job.task, spec.scenarios[job.scenario].title, job.stratum)
    title = f"{inline(', '.join(filter(None, words)))} ({inline(job.scenario)})"
    for place, part in enumerate(question.parts):
        plain = [name for name in part.quality.order if spec.backends[name].baseline]
        yield [
            "" if place else title,
            inline(", ".join(part.repos)),
            *(_outcome(part, verdict) for verdict in part),
            _with_figure(part, part.quality, plain[0]) if plain else "",
        ]


def _outcome(part: TaskVerdicts, verdict: Verdict) -> str:
    if verdict.winner:
        return f"**{_with_figure(part, verdict, verdict.winner)}**"
    if not verdict.order:
        return ""
    open_to = formats.listing((name for name in verdict.order if verdict.ranks[name][0] == 1), 3)
    return inline(f"No winner among {open_to}; at best {verdicts.figure(part, verdict, verdict.order[0])}")


def _with_figure(part: TaskVerdicts, verdict: Verdict, backend: str) -> str:
    return inline(f"{backend}, {verdicts.figure(part, verdict, backend)}")


def _source(results: Results, questions: Sequence[Question]) -> str:
    """It counts every job, so that a choice of rows cannot hide how many have no winner."""
    parts = [part for each in questions for part in each.parts]
    timed = [part.time for part in parts if part.time.order]
    runs = results.runs.values()
    machines = dict.fromkeys(f"{run.machine.cpu}, {formats.count(run.machine.cores, 'core')}" for run in runs)
    samples = formats.count(sum(1 for _ in results.rows(["seq"])), "sample")
    return (
        f"A name in bold is surely ahead of every rival. The record has {formats.count(len(parts), 'such row')}:"
        f" {sum(bool(part.quality.winner) for part in parts)} with a winner on quality, and"
        f" {sum(bool(each.winner) for each in timed)} of the {len(timed)} timed ones with a winner on time."
        f" They rest on {samples} (digest {samples_digest(results)[:12]}), measured on"
        f" {max(run.started for run in runs)[:10]} on {inline('; '.join(machines))}."
    )


def rewritten(page: str, record: Path) -> str:
    if (found := _MARKED.search(page)) is None:
        if record.exists():
            raise UsageError('the page needs the lines "<!-- results: -->" and "<!-- end of results -->"')
        return page
    with open_results(record) as results:
        return page[: found.end(1)] + table(results, found["jobs"].split()) + page[found.start(3) :]


@click.command(help=__doc__)
@click.option("--record", type=click.Path(path_type=Path), default=ROOT / "record")
@click.option(
    "--page", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=ROOT / "README.md"
)
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if the page differs.")
def main(record: Path, page: Path, check: bool) -> None:
    old = page.read_text(encoding="utf-8")
    try:
        new = rewritten(old, record)
    except UsageError as error:
        raise click.UsageError(f"{page}: {error}") from None
    if not check:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.stdout.writelines(
            unified_diff(old.splitlines(True), new.splitlines(True), page.name, "record", n=0)
        )
        raise click.ClickException(f"{page} differs from {record}; run python docs/results_table.py")


if __name__ == "__main__":
    main()
