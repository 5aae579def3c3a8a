"""The commands that let a reader check a method, a report or a change."""

import math
import sys
from pathlib import Path

import click

from runner.cli.output import count, printable, say
from runner.errors import BenchRunError, UsageError

_MOST_DIFFERENCES = 20


@click.command()
@click.argument("spec")
def explain(spec: str) -> None:
    """Print a spec's method and fairness findings, as Markdown."""
    from runner.load.loader import load_spec
    from runner.report.markdown import chapters_to_markdown
    from runner.report.method.in_use import as_written
    from runner.report.method.methodology import methodology

    loaded = load_spec(spec)
    sys.stdout.write(
        chapters_to_markdown(f"Method: {loaded.title or loaded.name}", methodology(as_written(loaded)))
    )


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--fail-above",
    metavar="PERCENT",
    help="Exit with 3 on a slowdown whose whole interval lies above this, a lost right answer or a new failure.",
)
def compare(old: Path, new: Path, fail_above: str | None) -> int:
    """Compare two result folders, as Markdown for a pull request."""
    allowed = 0 if fail_above is None else _percentage(fail_above)

    from runner.audit.regressions import compare as compare_results
    from runner.report.markdown import chapters_to_markdown
    from runner.store.reader import open_results

    with open_results(old) as before, open_results(new) as after:
        comparison = compare_results(before, after, allowed)
    sys.stdout.write(chapters_to_markdown(f"{old} → {new}", comparison.chapters))
    if fail_above is None:
        return 0
    if comparison.regressions:
        say(f"Found {count(comparison.regressions, 'regression')}.")
        return 3
    if comparison.unfinished:
        raise UsageError(f"{new}: the run is unfinished, so it cannot pass; resume it with the same command")
    return 0


def _percentage(text: str) -> float:
    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise UsageError(
            f'--fail-above: "{text}" is not a percentage; give a number of 0 or more, such as 10'
        )
    return percent


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def verify(folder: Path) -> int:
    """Regrade the stored replies, and check the report against them."""
    from runner.audit.report_check import check_reports
    from runner.audit.verification import altered_texts, check_samples
    from runner.store.reader import open_results

    with open_results(folder) as results:
        if differences := altered_texts(results):
            return _mismatch(folder, differences)
        try:
            regrading, reports = check_samples(results), check_reports(results)
        except (ValueError, TypeError, LookupError) as error:
            raise BenchRunError(
                f"{folder}: does not match; it holds a value that no run stores ({error})"
            ) from None
    for reason, number in regrading.skipped.items():
        print(printable(f"Not regraded, {count(number, 'sample')}: {reason}"))
    if differences := [*reports.differences, *regrading.differences]:
        return _mismatch(folder, differences)
    regraded = count(regrading.samples - regrading.skipped.total(), "sample")
    recomputed = f", and recomputed {' and '.join(reports.recomputed)}" if reports.recomputed else ""
    print(printable(f"{folder}: matches. Regraded {regraded}{recomputed}."))
    if regrading.by_rules_1:
        print(
            f"Graded, and so checked, by the rules of bench-run 0.1.0: {count(regrading.by_rules_1, 'sample')}."
            ' "bench-run regrade" applies today\'s rules to a copy.'
        )
    for version in dict.fromkeys(reports.by_digest.values()):
        names = " and ".join(name for name, each in reports.by_digest.items() if each == version)
        print(
            f"Not recomputed: the text and figures of {names}, which bench-run {version} drew. Only the digest of the"
            ' samples was compared. Verify with that version, or draw the report again with "bench-run report".'
        )
    return 0


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="NEW", type=click.Path(path_type=Path), help="A folder for the copy."
)
def regrade(folder: Path, out: Path) -> None:
    """Grade a copy of the stored replies by today's rules."""
    from runner.audit.regrading import regrade as regrade_copy
    from runner.report.files import write_report

    outcome = regrade_copy(folder, out)
    changed = outcome.changes.total()
    print(
        printable(
            f"{out}: regraded {count(outcome.samples, 'sample')}, and {changed:,} changed. {folder} is as it was."
        )
    )
    for (cell, task, change), number in outcome.changes.items():
        print(printable(f"  {cell}, {task}: {change}, {count(number, 'sample')}"))
    for reason, number in outcome.kept.items():
        print(printable(f"Not regraded, {count(number, 'sample')}: {reason}"))
    say(f"Report: {', '.join(map(str, write_report(out).paths))}")


def _mismatch(folder: Path, differences: list[str]) -> int:
    rest = len(differences) - _MOST_DIFFERENCES
    lines = [*differences[:_MOST_DIFFERENCES], *([f"and {rest:,} more"] if rest > 0 else [])]
    print(printable("\n  ".join([f"{folder}: does not match.", *lines])))
    return 1
