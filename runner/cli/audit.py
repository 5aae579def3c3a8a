"""The commands that let a reader check a method or a report."""

import sys
from collections.abc import Mapping
from pathlib import Path

import click

from runner.cli.output import count, printable, say
from runner.errors import BenchRunError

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
    regraded = count(
        regrading.samples - regrading.skipped.total() - regrading.needing_replies.total(), "sample"
    )
    regraded += "" if results.holds_replies else " from their stored locations"
    recomputed = f", and recomputed {' and '.join(reports.recomputed)}" if reports.recomputed else ""
    print(printable(f"{folder}: matches. Regraded {regraded}{recomputed}."))
    if not results.holds_replies:
        _say_limits(
            folder, regrading.needing_replies, has_report=bool(reports.recomputed or reports.by_digest)
        )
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


def _say_limits(record: Path, needing_replies: Mapping[str, int], *, has_report: bool) -> None:
    lines = [
        "A record holds no replies, so this could not be checked:",
        "that each reply names the stored locations, and has the stored size, cap and self-reported metrics",
        "the ranked metrics of cases that expect only files",
        *(
            f"the grades of {count(number, 'sample')}, as {reason}"
            for reason, number in needing_replies.items()
        ),
        *([] if has_report else ["the digest of the samples, as no report.md lies beside them"]),
    ]
    print("\n  - ".join(lines))
    print(
        printable(
            f'"bench-run ask-again {record} SEQ" asks a sample\'s question again, and compares the replies.'
        )
    )


def _mismatch(folder: Path, differences: list[str]) -> int:
    rest = len(differences) - _MOST_DIFFERENCES
    lines = [*differences[:_MOST_DIFFERENCES], *([f"and {rest:,} more"] if rest > 0 else [])]
    print(printable("\n  ".join([f"{folder}: does not match.", *lines])))
    return 1
