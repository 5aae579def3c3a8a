"""Entries that hold words in place of a figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from runner.tables import formats
from runner.tables.model import Cause, Entry
from runner.tables.wording import marks

_CAUSES: dict[Cause, str] = {
    "declared": "{}",
    "not_asked": "not asked in this spec",
    "not_run": "not run",
    "not_measured": "not measured",
    "not_recorded": "not recorded",
    "not_reported": "not reported",
    "not_installed": "not installed by bench-run",
    "no_tool_list": "no tool list",
    "no_traits": "none declared",
    "no_index": "keeps no index",
    "no_artifact": "no artifact to compare",
    "no_set_up_time": "the time of its set-up was not recorded",
    "no_baseline": "no baseline was asked the same",
    "no_right_answer": "no right answer to measure",
    "one_caller": "its scenario has no in_flight",
    "one_build": "only one build",
    "no_first_call": "no first call",
    "no_repeats": "no repeats",
    "all_left_out": "{}",
    "no_files": "no files to score",
    "no_file_lists": "no file lists to compare",
    "ungraded": "ungraded",
    "unverified": "unverified",
    "not_a_lane": "not an agent lane",
    "no_backend": "offers no backend",
    "not_judged": "not judged",
    "no_verdict": "the judge gave no verdict",
    "no_price": "unknown: no price, or no token counts",
    "quality_unknown": "quality unknown",
    "scripted": "scripted model",
    "unlike_agents": "different models or drivers",
    "unlike_machines": "measured on different machines",
    "unlike_contents": "measured on different content",
    "unlike_levels": "one is scored by file, the other by line",
    "unlike_clocks": "only some builds were timed until a right answer",
    "by_file": "not ranked: scored by file",
    "fewer_right": "not ranked: {}",
    "control": "a blind control",
    "no_common_case": "no case that all answered",
    "no_pair": "no {} with a figure for both",
    "no_rival": "no rival answered",
    "rival_unanswered": "{} has no answer to compare with",
    "zero": "a figure is zero",
    "division_by_zero": "division by zero",
    "too_large": "too large",
}
NO_SAMPLE = "no sample was stored"
NO_CAUSE = "no cause was recorded"
INCOMPLETE = Entry("incomplete", "incomplete", reason="the run did not finish")
OUT_OF_BUDGET = Entry("incomplete", "left out", reason="the time budget ran out")
UNSOLVED = Entry("wrong", "unsolved", marks=(marks.SOLVED_MEANING,))
NEVER = Entry("wrong", "never", marks=(marks.NEVER_MEANING,))
CAPPED = Entry("capped", "capped", marks=(marks.CAPPED_MEANING,))
SOMETIMES_WRONG = Entry("wrong", "wrong answer", reason="in some runs")


def lacking(cause: Cause, detail: str = "") -> Entry:
    return Entry("na", "n/a", reason=_CAUSES[cause].format(detail), cause=cause)


def of_rival(absence: Entry, rival: str | None) -> Entry:
    return replace(absence, reason=f"{rival or 'the rival'}: {absence.reason}")


def failed(causes: Iterable[str]) -> Entry:
    return Entry("failed", "failed", reason=formats.listing(causes, 2, "; "))


def wrong(outcomes: Sequence[str], precision: float | None) -> Entry:
    words = [*outcomes, *([] if precision is None else [marks.precision(precision).text])]
    return Entry("wrong", "wrong answer", reason="" if words == ["wrong"] else ", ".join(words))


def coverage(*, graded: bool, complete: bool) -> Entry:
    return Entry("value", "replied" if not graded else "yes" if complete else "partly")


def determinism(*, identical: bool) -> Entry:
    return Entry("value", "identical" if identical else "different")


def listed(items: Iterable[str]) -> Entry:
    return Entry("value", ", ".join(items) or "none")


def dominated(confirmed: Mapping[str, bool]) -> Entry:
    return listed(name if is_sure else f"{name} (unconfirmed)" for name, is_sure in confirmed.items())
