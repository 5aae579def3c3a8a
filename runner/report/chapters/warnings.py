"""Signs that a run's figures should not be taken as they stand.

There is one warning for each kind. It says what was seen, whether the summary's winners still stand, and what to do.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial

from runner.grade.grading import RULES
from runner.report import cell_lists
from runner.report.chapters import blind, disturbances
from runner.report.chapters.gaps import gap_of
from runner.report.chapters.questions import Question, decided, touched
from runner.report.remarks import in_words
from runner.results.samples import UNGRADED, Samples, Series
from runner.results.selection import whole
from runner.stats.verdicts import Verdict
from runner.tables import formats
from runner.tables.comparing import comparable
from runner.tables.entries import lanes
from runner.tables.verdicts import TaskVerdicts

# A program that has to share its core takes up to twice as long.
SAFE_MARGIN = 2.0
_NO_WINNER = "No winner is named there"

_Seen = Mapping[Series, str]  # What was seen of each.
_Winners = Mapping[str, Verdict]  # On time, by the name of what they won.


def warnings(samples: Samples, questions: Sequence[Question]) -> Iterator[str]:
    every = [series for series in samples.series if not series.backend.blind]
    run = [series for series in every if whole(series).was_run]
    yield from _about_answers(samples, run, questions)
    yield from _about_rules(samples, run, questions)
    yield from _about_remarks(samples, every, questions)
    yield from _about_missing_cells(samples, every, questions)
    yield from _about_circumstances(samples, run)
    yield from _about_times(samples, run, questions)


def _warning(words: str, instances: Iterable[str], standing: str, advice: str) -> Iterator[str]:
    if listed := formats.listing(instances, 4, "; "):
        yield formats.sentences(f"{words}: {listed}", standing, advice)


def _about_answers(samples: Samples, run: Sequence[Series], questions: Sequence[Question]) -> Iterator[str]:
    yield from _warning(
        "A script stood in for the model",
        (series.cell.scenario for series in run if lanes.is_scripted(samples, [whole(series)])),
        "Its tokens, costs, times and answers are made up, so no lane is compared and none wins",
        "They only test the accounting",
    )
    ungraded = [series for series in run if (series.outcomes == UNGRADED).any()]
    yield from _warning(
        "Some replies were timed but not checked",
        (f"{series.task} in {series.cell.scenario} on {series.cell.repo}" for series in ungraded),
        "They are not ranked, so the winners stand, on the checked cases alone"
        if _winners(touched(questions, ungraded))
        else _NO_WINNER,
        "Give each case an `expect`, or the scenario a `verify` step that every backend can do",
    )
    passable = blind.passable(samples)
    winners = _winners(touched(questions, passable))
    yield from _warning(
        "These cases can be passed blind, with nothing looked up",
        passable.values(),
        f"These winners stand only if their replies are real answers: {winners}" if winners else _NO_WINNER,
        "Give the task a `min_precision` or `max_rank`, write cases with more varied answers, or add the check"
        " that a build lacks",
    )


def _about_rules(samples: Samples, run: Sequence[Series], questions: Sequence[Question]) -> Iterator[str]:
    rules = samples.results.distinct("rules", having="grade")
    older = [series for series in run if min(rules.get(series.cell.name, [RULES])) < RULES]
    winners = _winners(touched(questions, older))
    yield from _warning(
        "Graded by the rules of an earlier bench-run, which have since been corrected",
        cell_lists.blocks(series.cell.name for series in older),
        f"These winners may not stand: {winners}" if winners else _NO_WINNER,
        "bench-run regrade grades the stored replies by today's rules",
    )


def _about_remarks(samples: Samples, every: Sequence[Series], questions: Sequence[Question]) -> Iterator[str]:
    remarks = [(series, remark) for series in every for remark in series.cell.remarks]
    # A note on the cases is the same for every backend, so it names none.
    notes: dict[str, list[Series]] = defaultdict(list)
    for series, remark in remarks:
        if remark.kind == "case-note":
            notes[in_words(remark)].append(series)
    for note, noted in notes.items():
        stands = "The winners stand, on the cases as they were asked"
        yield formats.sentences(note, stands if _winners(touched(questions, noted)) else _NO_WINNER)
    kept = {series: remark for series, remark in remarks if remark.kind == "kept"}
    dated = (
        (series.cell.name, f"measured on {_started(samples, series)} and {in_words(remark)}")
        for series, remark in kept.items()
    )
    if listed := " ".join(cell_lists.grouped(dated)):
        winners = _winners(touched(questions, kept))
        standing = f"These winners stand only if it has not changed: {winners}" if winners else _NO_WINNER
        yield formats.sentences(listed, standing)


def _started(samples: Samples, series: Series) -> str:
    return f"{datetime.fromisoformat(samples.results.runs[series.cell.run].started):%Y-%m-%d at %H:%M} UTC"


def _about_missing_cells(
    samples: Samples, every: Sequence[Series], questions: Sequence[Question]
) -> Iterator[str]:
    for gap, words, advice in (
        (
            "failed",
            "Failed",
            "The causes are under Failures; once they are fixed, a run on this folder tries again",
        ),
        ("interrupted", "Incomplete, and left out of every figure", "The same command resumes the run"),
        (
            "budget",
            "The time budget left out",
            "The same command goes on, and a larger --budget gets further",
        ),
    ):
        lacking = [series for series in every if gap_of(samples.results, series.cell) == gap]
        winners = _winners(touched(questions, lacking))
        standing = f"These winners stand only against what was measured: {winners}" if winners else _NO_WINNER
        yield from _warning(words, (series.cell.label for series in lacking), standing, advice)


def _about_circumstances(samples: Samples, run: Sequence[Series]) -> Iterator[str]:
    measured = [series.cell for series in run if series.has_samples]
    for words, repos in (
        ("on different content", comparable.repos_with_several_contents(measured)),
        ("on different machines", comparable.repos_on_several_machines(samples.results, measured)),
    ):
        yield from _warning(
            f"Cells of one repo were measured {words}",
            repos,
            "No rank, ratio or winner is drawn between them, so the winners that are named stand",
            "Run with --fresh to measure them alike",
        )


def _about_times(samples: Samples, run: Sequence[Series], questions: Sequence[Question]) -> Iterator[str]:
    times = disturbances.Times(samples)
    # An agent's runs differ by their nature, and each starts afresh. So do the waits of calls in flight.
    tools = [series for series in run if not (series.backend.lane or series.scenario.in_flight)]
    kinds: tuple[tuple[str, _Seen, Callable[[_Winners], str], str], ...] = (
        (
            "The machine was busy with other programs",
            _seen(
                run,
                partial(disturbances.foreign_load, samples),
                "{group} ({0:.1f} cores)",
            ),
            _by_margin,
            "Close other programs, then run with --fresh",
        ),
        (
            "Calls that do nothing took unsteady times, enough to show in those of",
            _seen(tools, times.telling_noise, "{backend} ({0:.0%} noise)"),
            _by_margin,
            "Power saving or a shared host can cause this; more --sessions even it out",
        ),
        (
            "A backend used CPU while its rivals were timed",
            _seen(run, disturbances.idle_load, "{cell} ({0:.0%} of a core)"),
            _by_margin,
            "Give it a `ready` check that waits for its background work, or turn that work off",
        ),
        (
            f"Many times are over {disturbances.OUTLIER_FACTOR:g} times the median of their case",
            _seen(tools, times.outlier_share, "{cell} ({0:.0%} in {task})"),
            _by_medians,
            "Means and percentiles are affected; try more warm-ups or a quieter machine",
        ),
        (
            "Repeats were far faster than the first call of the same question",
            _seen(tools, times.replay_factor, "{cell} ({0:,.1f}× in {task})"),
            partial(_by_first_calls, samples),
            "The tool may cache answers: read the first-call times, or defeat the cache with {{ nonce }}",
        ),
    )
    for words, seen, judge, advice in kinds:
        winners = {name: task.time for name, task in touched(questions, seen).items() if task.time.winner}
        standing = judge(winners) if winners else "No winner on time is named there"
        yield from _warning(words, seen.values(), standing, advice)


def _seen(every: Sequence[Series], measure: Callable[[Series], float | None], words: str) -> _Seen:
    """The worst first."""
    figures = {series: figure for series in every if (figure := measure(series))}
    return {
        series: words.format(
            figures[series],
            cell=series.cell.label,
            group=f"{series.cell.scenario} on {series.cell.repo}",
            backend=series.cell.backend,
            task=series.task,
        )
        for series in sorted(figures, key=lambda series: -figures[series])
    }


def _by_margin(winners: _Winners) -> str:
    narrow = [
        name
        for name, time in winners.items()
        if any(pair.gap < math.log(SAFE_MARGIN) for pair in time.against.values())
    ]
    if narrow:
        return _in_doubt(narrow, winners, f"their lead is under {SAFE_MARGIN:g}×")
    return f"The winners on time stand, as each leads by {SAFE_MARGIN:g}× or more, or is unopposed"


def _by_medians(_: _Winners) -> str:
    return "The winners stand, as they rest on medians"


def _by_first_calls(samples: Samples, winners: _Winners) -> str:
    leaders = {
        name: task.time.order[:1] for name, task in touched(decided(samples, "first"), samples.series).items()
    }
    if beaten := [name for name, time in winners.items() if leaders.get(name) != (time.winner,)]:
        return _in_doubt(beaten, winners, "they do not lead on first calls")
    return "The winners on time stand, as they lead on first calls too"


def _winners(tasks: Mapping[str, TaskVerdicts]) -> str:
    named = (
        f"{winner} on {' and '.join(each.measure for each in task if each.winner == winner)} for {name}"
        for name, task in tasks.items()
        for winner in filter(None, (verdict.winner for verdict in task))
    )
    return formats.listing(named, 3, "; ")


def _in_doubt(doubted: Sequence[str], winners: _Winners, why: str) -> str:
    listed = formats.listing((f"{winners[name].winner} for {name}" for name in doubted), 3, "; ")
    rest = ". The others stand" if len(doubted) < len(winners) else ""
    return f"These winners on time may not stand, as {why}: {listed}{rest}"
