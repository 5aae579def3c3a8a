"""A comparison of two folders in words, as chapters."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from runner.audit.changes import BUSY_DRIFT, QUIET_DRIFT, WAKING_MS, Change, Shift, Side, state
from runner.audit.circumstances import differences
from runner.audit.definition_changes import KeyChange
from runner.audit.regressions import Compared, Comparison, Gate, Regression
from runner.report.document import Chapter, text_grid
from runner.results.selection import answers, whole
from runner.stats.estimates import ERROR_RATE, MIN_UNITS
from runner.tables import formats
from runner.tables.model import Column, Entry, Grid, Interval, Mark, Row

_MOST_POINTS = 40
_LONGEST_TEXT = 300
_NAMES = ("scenario", "repo", "backend", "task")
_NOTHING = Entry("value", "")


def chapters(comparison: Comparison) -> list[Chapter]:
    every = [task.change for task in comparison.tasks]
    both = [task for task in comparison.tasks if task.change.sides]
    regressions = sorted(comparison.regressions, key=lambda each: not each.fails)
    found = (
        Chapter("", (_summary(comparison, len(both)), *_blind_spots(both))),
        Chapter("Regressions", points=_first(list(map(in_words, regressions)))),
        Chapter(
            "What differs between the runs",
            points=tuple(differences(every)),
            grids=_definitions(comparison.changed_keys),
        ),
        Chapter("Other changes", points=_first([text for change in every for text in _others(change)])),
        Chapter("Times and answers", grids=_times(both, comparison.intervals)),
        Chapter("Tokens and scores", grids=_tokens_and_scores(both)),
        Chapter("Cases won and lost", points=_first([text for task in both for text in _by_case(task)])),
    )
    return [chapter for chapter in found if chapter.paragraphs or chapter.points or chapter.grids]


def in_words(regression: Regression) -> str:
    task, change = regression.task, regression.task.change
    match regression.kind:
        case "slower":
            return f"Slower: {change.label}: {time_moved(task)}."
        case "lost":
            return f"Lost right answers: {change.label}{_cases(change, change.lost)}."
        case "failure":
            return (
                f"New failure: {change.label}: {formats.sentence((change.new_failure or '')[:_LONGEST_TEXT])}"
            )
        case "tokens":
            assert change.tokens
            most = _cases(change, change.tokens.risen, "; most in ")
            return f"Longer replies: {change.label}: {tokens_moved(change.tokens)}{most}."
        case "score":
            score = task.scores[regression.metric or ""]
            return f"Lower {regression.metric}: {change.label}: {score_moved(score)}."


def _first(points: Sequence[str]) -> tuple[str, ...]:
    """A pull request's comment has a limit."""
    rest = len(points) - _MOST_POINTS
    return (*points[:_MOST_POINTS], *([f"And {rest:,} more."] if rest > 0 else []))


def _summary(comparison: Comparison, tasks: int) -> str:
    number, failing = len(comparison.regressions), len(comparison.failing)
    found = formats.count(number, "regression") if number else "No regression"
    *kinds, last = _kinds(comparison.gate)
    return formats.sentences(
        f"{found} in {formats.count(tasks, 'task')} that both runs measured",
        f"A regression is {', '.join(kinds)} or {last}",
        f"Without --fail-above, only tokens and scores fail the comparison: {failing:,} of these"
        if comparison.gate.is_set and failing < number
        else "",
    )


def _kinds(gate: Gate) -> Iterator[str]:
    yield f"a slowdown whose whole interval lies above {gate.slowdown_percent or 0:g}%"
    if gate.tokens_percent is not None:
        yield f"replies that grew by over {gate.tokens_percent:g}%"
    yield from (f"a drop in {name} of over {most / 100:g}" for name, most in gate.score_points.items())
    yield from ("a lost right answer", "a new failure")


def _blind_spots(tasks: Sequence[Compared]) -> Iterator[str]:
    if blind := sum(not (task.ends and (task.ends[0] > 1 or task.ends[1] < 2)) for task in tasks):
        yield (
            f"For {formats.count(blind, 'task')}, the samples cannot rule out a doubling of the time."
            " More --sessions and --runs, and a quiet machine, narrow the intervals."
        )


def _definitions(changed: Sequence[KeyChange]) -> tuple[Grid, ...]:
    lines = [(each.key, *_cut(each)) for each in changed[:_MOST_POINTS]]
    rest = len(changed) - len(lines)
    notes = [f"And {rest:,} more, which --format json lists."] if rest else []
    return (text_grid("", ("key", "old", "new"), lines, notes),) if lines else ()


def _cut(change: KeyChange) -> Iterator[str]:
    """Long values are shown around the place where they part."""
    alike = takewhile(bool, map(str.__eq__, change.old or "", change.new or ""))
    start = max(sum(alike) - _LONGEST_TEXT // 2, 0)
    end = start + _LONGEST_TEXT
    for text in (change.old, change.new):
        yield "(not set)" if text is None else "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _others(change: Change) -> Iterator[str]:
    before, after = state(change.old), state(change.new)
    if before != after and (before, after) not in (("n/a", "absent"), ("absent", "n/a")):
        reason = change.new and change.new.series.na_reason
        yield formats.sentence(
            f"{change.label}: was {before}, is now {after}{f': {reason}' if reason else ''}"
        )
    elif before == after == "unfinished":
        yield f"{change.label}: unfinished in both."
    if change.gained:
        yield f"Gained right answers: {change.label}{_cases(change, change.gained)}."
    if change.sides and change.sides[0].failure and not change.new_failure:
        yield f"{change.label}: {'fails in both' if change.sides[1].failure else 'no longer fails'}."


def _times(tasks: Sequence[Compared], intervals: int) -> tuple[Grid, ...]:
    columns = tuple(map(Column, ("old", "new", "change", "cases timed", "answered")))
    return (Grid("", _NAMES, columns, tuple(map(_time_row, tasks)), _notes(intervals)),) if tasks else ()


def _notes(comparisons: int) -> tuple[str, ...]:
    return (
        "A time is the geometric mean of the medians of the cases that both runs answered. A build is timed"
        " until its first right answer, if both runs recorded that.",
        f"Intervals are at {1 - ERROR_RATE:.0%}, corrected for {formats.count(comparisons, 'comparison')}. They are"
        f" widened for drift between the runs: by {QUIET_DRIFT - 1:.0%} ({BUSY_DRIFT - 1:.0%} on a busy or"
        f" unsteady machine), by {WAKING_MS:g} ms, and by as much as the unchanged tools beside them moved.",
        f"too few: an interval needs {MIN_UNITS} sessions of a server, or {MIN_UNITS} rounds of a command.",
    )


def share_answered(side: Side) -> str:
    right, graded = answers([whole(side.series)])
    return f"{right}/{graded}" if graded or not side.answered else "ungraded"


def _time_row(task: Compared) -> Row:
    change, ends = task.change, task.ends
    assert change.sides
    answered = Entry("value", " → ".join(map(share_answered, change.sides)))
    if (timing := change.timing) is None:
        return Row(change.name, (_NOTHING, _NOTHING, Entry("na", "no answer in both"), _NOTHING, answered))
    ratio = Entry(
        "value",
        _percent(timing.ratio.value),
        timing.ratio.value,
        interval=Interval(*ends, " to ".join(map(_percent, ends))) if ends else None,
        marks=(Mark(task.time_verdict, kind="verdict"),),
    )
    old, new = (Entry("value", formats.write(ms, "ms"), ms) for ms in (timing.old_ms, timing.new_ms))
    return Row(change.name, (old, new, ratio, Entry("value", f"{timing.cases:,}", timing.cases), answered))


def _tokens_and_scores(tasks: Sequence[Compared]) -> tuple[Grid, ...]:
    metrics = dict.fromkeys(metric for task in tasks for metric in task.scores)

    def row(task: Compared) -> Row:
        scores = (score_moved(task.scores[metric]) if metric in task.scores else "" for metric in metrics)
        texts = (tokens_moved(task.change.tokens) if task.change.tokens else "", *scores)
        return Row(task.change.name, tuple(Entry("value", text) for text in texts))

    rows = tuple(row(task) for task in tasks if task.change.tokens or task.scores)
    note = "Each is a mean over the cases that have the figure in both runs."
    return (Grid("", _NAMES, tuple(map(Column, ("tokens", *metrics))), rows, (note,)),) if rows else ()


def _by_case(task: Compared) -> Iterator[str]:
    def listed(score: Shift, cases: Sequence[str]) -> str:
        return formats.listing("{} ({:.2f} → {:.2f})".format(case, *score.by_case[case]) for case in cases)

    for metric, score in task.scores.items():
        moved = {"lost": score.fallen, "won": score.risen}
        if said := [
            f"{word} {len(cases):,}: {listed(score, cases)}" for word, cases in moved.items() if cases
        ]:
            yield f"{task.change.label}, by {metric}: {'; '.join(said)}."


def _cases(change: Change, cases: Sequence[str], opening: str = ": ") -> str:
    return opening + formats.listing(cases) if change.new and any(change.new.series.cases) else ""


def time_moved(task: Compared) -> str:
    assert task.change.timing
    assert task.ends
    return f"{_percent(task.change.timing.ratio.value)} ({' to '.join(map(_percent, task.ends))})"


def tokens_moved(tokens: Shift) -> str:
    sizes = " → ".join(formats.write(mean, "integer") for mean in (tokens.old, tokens.new))
    return f"{sizes} ({_percent(tokens.new / tokens.old)})" if tokens.old else sizes


def score_moved(score: Shift) -> str:
    return f"{score.old:.3f} → {score.new:.3f}"


def _percent(ratio: float) -> str:
    return f"{round((ratio - 1) * 100):+,}%"
