"""Every mark that can stand beside a figure."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from runner.results.samples import Series
from runner.stats.estimates import ERROR_RATE, MIN_UNITS, TIE_MARGIN
from runner.stats.pair_marks import PairMark
from runner.tables import formats
from runner.tables.model import Mark, MarkKind


def _explained(kind: MarkKind, text: str, meaning: str) -> Mark:
    return Mark(text, f"{text}: {meaning}", kind=kind)


def _method(meaning: str = "", note: str = "") -> Mark:
    return Mark("", meaning, note, kind="method")


# How good the answers were.

WRONG = Mark("wrong answer", kind="wrong")
NOT_ACCEPTED = Mark("not accepted", kind="not_accepted")
CAPPED = _explained(
    "capped",
    "capped",
    "the tool cut a reply off at its own limit, so it did less work than for a complete one."
    " What such a reply lacks counts as missed.",
)
CAPPED_MEANING = _method(CAPPED.meaning)
NEVER_MEANING = _method(
    "never: no answer followed the change within the scenario's limit. A tool with no running process is asked once."
)
SOME_CAPPED = Mark("some capped", CAPPED.meaning, kind="some_capped")
RIVAL_CAPPED = Mark("rival capped", CAPPED.meaning, kind="rival_capped")
UNGRADED = _explained(
    "ungraded",
    "ungraded",
    "there was no expected answer, so nothing shows that a reply was right. It is not ranked.",
)
UNVERIFIED = _explained(
    "unverified",
    "unverified",
    "the backend does none of the scenario's verify tasks, so nothing shows that it did the work. It is not ranked.",
)
BY_FILE = _explained(
    "by_file",
    "by file",
    "the case expects lines, but the tool gives only files, so it is scored by file. That is far easier, so it is"
    " not ranked among tools that are scored by line, and no difference of their scores is drawn.",
)
PARTLY_BY_FILE = Mark("partly by file", BY_FILE.meaning, kind="partly_by_file")
RIVAL_BY_FILE = Mark("rival by file", BY_FILE.meaning, kind="rival_by_file")
QUALITY_UNKNOWN = _explained(
    "quality_unknown",
    "quality unknown",
    "no answer was checked or judged, so a quick wrong one would look cheap.",
)
SCRIPTED = Mark(
    "",
    note="Scripted: a script stood in for the model, so these figures test the accounting and show no saving.",
    kind="scripted",
)
SOLVED_MEANING = _method(
    "solved: the runs whose answer was accepted, and passed the judge where there is one. A run that hit its"
    " turn, budget or time cap is unsolved. Tokens, cost and calls include unsolved runs; a time does not."
)
_ANSWERED = (
    "answered: the graded cases that were right in every run. A time leaves out the wrong answers;"
    " tokens, memory and sizes include them."
)


def answered(right: int, graded: int) -> Mark:
    return Mark(f"{right}/{graded} answered", _ANSWERED, kind="answered")


def runs_right(right: int, runs: int) -> Mark:
    return Mark(f"{right}/{runs} runs right", kind="runs_right")


def solved(right: int, runs: int) -> Mark:
    return Mark(f"{right}/{runs} solved", SOLVED_MEANING.meaning, kind="solved")


def answered_by_each(answers: Mapping[str, tuple[int, int]]) -> Mark:
    """By backend: its right and its graded cases."""
    parts = (
        f"{name} {f'{right}/{graded}' if graded else 'ungraded'}" for name, (right, graded) in answers.items()
    )
    return Mark(f"answered: {', '.join(parts)}", _ANSWERED, kind="quality_of_each")


def solved_by_each(ours: float, theirs: float) -> Mark:
    mine, other = (formats.write(share, "percent") for share in (ours, theirs))
    return Mark(f"solved {mine} against {other}", SOLVED_MEANING.meaning, kind="quality_of_each")


def precision(share: float) -> Mark:
    return Mark(f"precision {formats.write(share, 'percent')}", kind="precision")


def partly_failed(causes: Iterable[str]) -> Mark:
    return Mark("partly failed", reason=formats.listing(causes, 2, "; "), kind="partly_failed")


def hit_a_cap(runs: int) -> Mark:
    return Mark(f"{runs} hit a cap", kind="hit_a_cap")


def some_ungraded(cases: int) -> Mark:
    return replace(UNGRADED, text=f"{cases:,} ungraded")


def without_key(series: Series, *, wholly: bool) -> Mark:
    return _method(
        note=f"Ungraded: {series.task} in {series.cell.scenario} has no expected answer"
        f"{'' if wholly else ' for some cases'} on {series.cell.repo}. Any reply that is not an error is timed, and"
        " none is ranked."
    )


# What a figure covers.


def some_repos(measured: int, repos: int) -> Mark:
    meaning = "A figure for some of the repos leaves out those where the backend is n/a or incomplete."
    return Mark(f"{measured} of {repos} repos", meaning, kind="some_repos")


def over(covered: int, every: int, noun: str) -> Mark:
    return Mark(f"over {covered} of {every} {noun}s", kind="coverage")


def left_out(runs: int, every: int) -> Mark:
    meaning = "left out: the runs that hit a cap or ended in an error, which this figure does not count."
    return Mark(f"{runs} of {formats.count(every, 'run')} left out", meaning, kind="left_out")


def unjudged(runs: int) -> Mark:
    return Mark(f"{runs} unjudged", "unjudged: runs on which the judge gave no verdict.", kind="unjudged")


def unknown(runs: int) -> Mark:
    meaning = "unknown: runs whose tokens were not reported or have no price. They are not counted as 0."
    return Mark(f"{runs} unknown", meaning, kind="unknown")


def fewer_runs(runs: int) -> Mark:
    meaning = "A count of runs beside a figure means that there were fewer than its scenario asks for."
    return Mark(formats.count(runs, "run"), meaning, kind="fewer_runs")


def builds(number: int) -> Mark:
    return Mark(formats.count(number, "build"), kind="builds")


def differing_files(names: list[str]) -> Mark:
    return Mark(formats.count(len(names), "file"), reason=formats.listing(names, 10), kind="differing_files")


# How far it can be trusted.

LARGEST = _explained("largest", "largest", "the figure differs by repo or session.")
TOO_FEW = _explained(
    "too_few",
    "too few",
    f"an interval needs {MIN_UNITS} sessions of a server, whose repeats share one process, or {MIN_UNITS} rounds of"
    " a command. Raise --sessions or --runs, or any --budget.",
)
ACKNOWLEDGEMENT_ONLY = Mark(
    "",
    note="Some builds here were timed only until the tool's reply, not until its first right answer. Run with"
    " --fresh to time both.",
    kind="acknowledgement_only",
)
_READINESS = (
    "A tool may acknowledge a build at once and finish it later, so builds and updates are compared on the time"
    " until the first right answer."
)


def acknowledged(milliseconds: float) -> Mark:
    return Mark(f"acknowledged in {formats.write(milliseconds, 'ms')}", _READINESS, kind="acknowledged")


def ready(milliseconds: float) -> Mark:
    return Mark(f"first right answer after {formats.write(milliseconds, 'ms')}", _READINESS, kind="ready")


def near_floor(factor: float) -> Mark:
    return _explained(
        "near_floor",
        "near floor",
        f"under {factor:g} times what a tool that does nothing takes over the same transport, so much of this time"
        " is not the tool's.",
    )


def idle_callers(under_way: float) -> Mark:
    meaning = (
        "N in flight: on average, under half of the callers had a call under way, as there were too few calls or"
        " one took far longer than the rest. More cases or runs keep them busy."
    )
    return Mark(f"{under_way:.1f} in flight", meaning, kind="idle_callers")


def at_floor(size: int) -> Mark:
    return _explained(
        "at_floor",
        "at floor",
        "a command inherits the peak memory of the process that starts it, so a figure under"
        f" {size >> 20} MiB may be that launcher's. The tool used no more than this.",
    )


def few_samples(statistic: str, needed: int) -> Mark:
    return _explained("few_samples", "few samples", f"a steady {statistic} needs {needed}.")


def few_cases(number: int, noun: str) -> Mark:
    meaning = f"A count of {noun}s beside a figure: an interval needs {MIN_UNITS}."
    return Mark(formats.count(number, noun), meaning, kind="few_cases")


# What a comparison found.

BASELINE = Mark("baseline", kind="baseline")
TRADE = _explained(
    "trade",
    "trade",
    "one of the two costs less, but is less often right or is scored only by file, so neither wins.",
)
UNCONFIRMED = _explained(
    "unconfirmed",
    "unconfirmed",
    "the samples do not show that this backend differs from the one ranked next to it.",
)
_DOUBTS: dict[PairMark, str] = {
    "too few": TOO_FEW.meaning,
    "within floor": "within floor: the two differ by less than a tool that does nothing can take, so neither wins.",
    "not interleaved": "not interleaved: the two were measured at different times, so the machine may have"
    " changed between them. Run with --fresh for a verdict.",
}


def verdict(found: PairMark) -> Mark:
    return Mark(found, _DOUBTS.get(found, ""), kind="verdict")


# How it was worked out.

INTERVAL = _method("Brackets hold a 95% interval, over sessions (for a command, rounds) and cases.")
CASE_INTERVAL = _method(
    "For a score, the size of a reply or an agent lane, brackets hold a 95% interval over cases alone."
)
FIRST_REPLY = _method(
    "Tokens and reply sizes are those of the first reply to each question, so a tool gains nothing by shortening"
    " its repeats."
)
JACCARD = _method(
    "Jaccard: the files that both backends name, as a share of those that either names; the mean over the"
    " cases that both replied to, rightly or not. Two replies that name no file agree."
)
DOMINANCE = _method(
    "A lane dominates another if, task for task, it is on average no worse on any measure of quality, on tokens"
    " or on time, and better on one. unconfirmed: the averages say so, but their intervals do not."
)


def per_session(label: str) -> Mark:
    return _method(note=f'"{label}" is the median, over sessions, of each session\'s own figure.')


def basis(least_share: float) -> Mark:
    return _method(
        f"A backend is ranked only if it answered at least {least_share:.0%} as many cases as the best. Ranks, ratios"
        " and geometric means cover only the cases that every ranked backend answered; a ratio to a named backend"
        " covers those that the two answered. Cases weigh the same, so these figures can differ from what the"
        " medians suggest. Less is better."
    )


def error_rate(comparisons: int) -> Mark:
    return _method(
        f"win, loss: the ratio's interval excludes 1. tie: it lies within {TIE_MARGIN:.0%} of 1."
        " inconclusive: neither. A table's intervals are widened for the number of its comparisons, so"
        f" that its chance of any false win or loss is about {ERROR_RATE:.0%} at most.",
        _corrected(comparisons),
    )


def pairing(comparisons: int) -> Mark:
    return _method(
        "A paired figure sets one backend's mean on a case against the other's, and averages over the cases that both"
        " have a figure for. Its interval is over those cases, and is widened for the number of comparisons in its"
        f" table. win, loss: the interval excludes no change. tie: it lies within {TIE_MARGIN:.0%}."
        " inconclusive: neither.",
        _corrected(comparisons),
    )


def _corrected(comparisons: int) -> str:
    return f"Corrected for {comparisons:,} comparisons." if comparisons > 1 else ""
