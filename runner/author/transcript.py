"""What `bench-run check` found, as plain text."""

from collections.abc import Iterator

from runner.author.checking import Attempt, Event, Untried
from runner.author.probes import Finding
from runner.execute.prepare.identity import Identity
from runner.grade.grading import expected_locations
from runner.grade.reply import Reading
from runner.spec.case import Expect, Location
from runner.tables import formats

_MOST_LINES = 15
_MOST_CHARACTERS = 1500
_MOST_FILES = 10
_INDENT = " " * 12


def is_fault(event: Event) -> bool:
    if isinstance(event, Attempt):
        return not event.accepted
    return not isinstance(event, Identity) and event.is_fault


def describe(event: Event, *, full: bool) -> str:
    match event:
        case Identity():
            return f"version: {', '.join([event.version, *map(' '.join, event.part_versions.items())])}"
        case Untried():
            return f"{event.task}: {event.reason}"
        case Finding():
            return f"{'FAULT' if event.is_fault else 'FINDING'}, {event.trap}: {event.observation}\n  {event.advice}"
    title = f"{event.task} ({event.occasion})" if event.occasion else event.task
    fields = (
        f"  {name + ':':<10}{text}".replace("\n", "\n" + _INDENT) for name, text in _fields(event, full)
    )
    return "\n".join([title, *fields])


def _fields(attempt: Attempt, full: bool) -> Iterator[tuple[str, str]]:
    exchange = attempt.exchange
    question, outcome, reading = exchange.question, exchange.outcome, exchange.reading
    for asked, came_back in exchange.calls:
        yield "call" if asked.rubric.action.call else "command", asked.shown
        if came_back.raw is not None:
            yield "reply", _shortened("\n".join(came_back.blocks), full)
    if exchange.trail and not (exchange.trail.answers or exchange.problem):
        yield "picked", "nothing, so the answer is empty"
    if outcome.stderr and not attempt.accepted:
        yield "stderr", _shortened(outcome.stderr, full)
    if exchange.problem or not (question and reading):
        yield "FAILED", exchange.problem or exchange.status
        return
    most = 10**9 if full else _MOST_FILES
    yield "found", _found(reading, most)
    if attempt.general:
        is_same = attempt.general.locations == reading.locations
        yield (
            "general",
            "the same, so reply.locations is not needed" if is_same else _found(attempt.general, most),
        )
    if reading.metrics:
        yield "metrics", ", ".join(f"{name} = {number:g}" for name, number in reading.metrics.items())
    score = reading.score
    if score.grade is None:
        yield "grade", "ungraded: there is no expected answer, so read the reply"
        return
    yield "expected", _expected(question.rubric.expect or Expect(), most)
    shares = {"precision": score.precision, "recall": score.recall}
    details = [f"{name} {share:.0%}" for name, share in shares.items() if share is not None]
    verdict = "accepted" if attempt.accepted else "NOT ACCEPTED, so its time would not count"
    details += ["capped"] * reading.capped + ["by file"] * ("by_file" in reading.scores)
    yield "grade", f"{', '.join([score.grade, *details])}: {verdict}"
    if not attempt.accepted and not reading.paths and question.rubric.expect and question.rubric.expect.paths:
        yield (
            "advice",
            "The grader counts whole paths only. Check the arguments, and that the index was built.",
        )
    elif not attempt.accepted and reading.marks and not any(each.first for each in reading.locations):
        yield (
            "advice",
            'No line was read. Declare "reply.locations", or "reply.lines: false" if the tool gives none.',
        )


def _found(reading: Reading, most: int) -> str:
    marks = reading.marks or ("",) * len(reading.locations)
    places = [
        f"{Location(*place)}"
        + (" (not in the copy)" if place.path in reading.dead else f" ({mark})" if mark else "")
        for place, mark in zip(reading.locations, marks, strict=True)
    ]
    return formats.listing(places, most) or "no file of the repo"


def _expected(expect: Expect, most: int) -> str:
    places = map(str, expected_locations(expect))
    files = [] if expect.paths is None else [formats.listing(places, most) or "no file"]
    strings = [f"the text {formats.listing(expect.contains, most)}"] if expect.contains else []
    return ", and ".join(files + strings)


def _shortened(text: str, full: bool) -> str:
    text = text.rstrip()
    shown = text if full else "\n".join(text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
    rest = len(text) - len(shown)
    return f"{shown}\n... and {rest:,} more characters; --full shows them" if rest else shown or "(empty)"
