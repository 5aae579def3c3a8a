"""`bench-run compare`, the gate between two result folders."""

import json
import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from runner.cli.output import count, say
from runner.errors import UsageError

if TYPE_CHECKING:
    from runner.audit.regressions import Comparison


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--fail-above",
    metavar="PERCENT",
    help="Exit with 3 on a slowdown whose whole interval lies above this, a lost right answer or a new failure.",
)
@click.option("--fail-tokens-above", metavar="PERCENT", help="Exit with 3 if a task's replies grew by more.")
@click.option(
    "--fail-score-drop",
    metavar="METRIC=POINTS",
    multiple=True,
    help="Exit with 3 if a task's mean score fell by more hundredths, as in f1=2. May be repeated.",
)
@click.option(
    "--format", "format_", type=click.Choice(["markdown", "json"]), default="markdown", show_default=True
)
def compare(
    old: Path,
    new: Path,
    fail_above: str | None,
    fail_tokens_above: str | None,
    fail_score_drop: tuple[str, ...],
    format_: str,
) -> int:
    """Compare two result folders, as Markdown for a pull request."""
    slowdown = None if fail_above is None else _percentage("--fail-above", fail_above)
    growth = None if fail_tokens_above is None else _percentage("--fail-tokens-above", fail_tokens_above)
    drops = _score_limits(fail_score_drop)

    from runner.audit import comparison_record, comparison_text, regressions
    from runner.record.shareable import alike
    from runner.report.markdown import chapters_to_markdown
    from runner.store.reader import open_results

    with open_results(old) as before, open_results(new) as after, alike(before, after) as sides:
        comparison = regressions.compare(*sides, regressions.Gate(slowdown, growth, drops))
        if format_ == "json":
            print(json.dumps(comparison_record.record(comparison), indent=2))
        else:
            sys.stdout.write(chapters_to_markdown(f"{old} → {new}", comparison_text.chapters(comparison)))
        return _exit_code(comparison, new)


def _exit_code(comparison: "Comparison", new: Path) -> int:
    if comparison.passed is not False:
        return 0
    if comparison.failing:
        say(f"Found {count(len(comparison.failing), 'regression')}.")
        return 3
    if comparison.unfinished:
        raise UsageError(f"{new}: the run is unfinished, so it cannot pass; resume it with the same command")
    raise UsageError(
        f"the limit on {' and '.join(comparison.unjudged)} cannot be checked, as no task has that figure in both"
        ' folders, or their grading rules differ; drop the limit, or run "bench-run regrade" on the older folder'
    )


def _percentage(flag: str, text: str) -> float:
    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise UsageError(f'{flag}: "{text}" is not a percentage; give a number of 0 or more, such as 10')
    return percent


def _score_limits(given: Iterable[str]) -> dict[str, float]:
    from runner.spec.metrics import METRICS, built_in
    from runner.spec.text import unknown

    limits: dict[str, float] = {}
    for text in given:
        name, equals, points = text.partition("=")
        if not equals:
            raise UsageError(f'--fail-score-drop: "{text}" is not METRIC=POINTS; f1=2 allows a drop of 0.02')
        if not ((metric := built_in(name)) and metric.is_share):
            known = (each.name.replace("@K", "@10") for each in METRICS.values() if each.is_share)
            raise UsageError(f"--fail-score-drop: {unknown('score', name, known)}")
        limits[name] = min(_percentage(f"--fail-score-drop {name}", points), limits.get(name, math.inf))
    return limits
