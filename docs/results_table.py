"""Rewrites the README's table of results from the published record. With --check it only compares the two.

The table stands between `<!-- results: JOB ... -->` and `<!-- end of results -->`. Each JOB is a scenario,
which a task or a stratum may narrow, as in `hard-uses/shared`. With none, the table has every job.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path

import click

from runner.errors import UsageError
from runner.report.chapters.questions import Question, decided
from runner.report.decision.jobs import decision
from runner.report.document import Choice, Job
from runner.report.markdown import inline
from runner.results.digest import samples_digest
from runner.results.samples import load_samples
from runner.store.reader import Results, open_results
from runner.tables import formats
from runner.tables.model import Row

ROOT = Path(__file__).parent.parent
_MARKED = re.compile(r"(<!-- results:(?P<jobs>[^>]*)-->\n).*?(<!-- end of results -->)", re.DOTALL)
_HEAD = "| Job | On | Use | Right | Time | Tokens | Baseline |\n|---|---|---|--:|--:|--:|---|\n"


def table(results: Results, names: Sequence[str]) -> str:
    samples = load_samples(results)
    questions = decided(samples)
    jobs = found.jobs if (found := decision(samples, questions)) else ()
    chosen = {job.title: job for name in names for job in _named(name, jobs)}.values() or jobs
    rows = "".join(f"| {' | '.join(row)} |\n" for job in chosen for row in _rows(job))
    return f"\n{_HEAD}{rows}\n{_source(results, questions, jobs)}\n\n"


def _named(name: str, jobs: Sequence[Job]) -> list[Job]:
    scenario, *narrower = name.split("/")
    found = [
        job
        for job in jobs
        if job.verdicts.scenario == scenario and set(narrower) <= {job.verdicts.task, job.verdicts.stratum}
    ]
    if not found:
        known = ", ".join(dict.fromkeys(job.verdicts.scenario for job in jobs))
        raise UsageError(f'the record has no results for "{name}"; its scenarios are {known}')
    return found


def _rows(job: Job) -> Iterator[list[str]]:
    for place, choice in enumerate(job.every_choice):
        plain = choice.baseline
        yield [
            "" if place else inline(job.title),
            inline(choice.scope),
            _tool(choice),
            *(_figures(choice.tool) if choice.tool else ("", "", "")),
            f"{inline(plain.key[0])}: {', '.join(filter(None, _figures(plain)[:2]))}" if plain else "",
        ]


def _tool(choice: Choice) -> str:
    if choice.tool is None:
        return "none"
    name = inline(choice.name)
    return f"**{name}**" if choice.sureness == "sure" else f"{name} ({choice.sureness})"


def _figures(row: Row) -> list[str]:
    """How often it is right, its time and its tokens."""
    return [inline(entry.text) if entry.state == "value" else "" for entry in row.entries[:3]]


def _source(results: Results, questions: Sequence[Question], jobs: Sequence[Job]) -> str:
    """It counts every job, so that a choice of rows cannot hide how many have no winner."""
    parts = [part for each in questions for part in each.parts if len(part.standings) > 1]
    on_time = Counter(part.time.cause for part in parts)
    choices = [choice for job in jobs for choice in job.choices if choice.baseline]
    runs = results.runs.values()
    machines = dict.fromkeys(f"{run.machine.cpu}, {formats.count(run.machine.cores, 'core')}" for run in runs)
    samples = formats.count(sum(1 for _ in results.rows(["seq"])), "sample")
    return (
        f"Of all {formats.count(len(parts), 'comparison')} in the record, {on_time['won']} have a winner on time,"
        f" and in {on_time['unopposed']} more only one tool was right often enough to be timed."
        f" The baseline's answers are surely beaten in {sum(each.beats_baseline for each in choices)}"
        f" of the {len(choices)} that it is in."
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
