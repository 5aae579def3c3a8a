"""Reads one answer by its action's declared rules, then grades it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from runner.errors import CellError
from runner.grade.escapes import without_colour
from runner.grade.grading import (
    Score,
    expected_locations,
    optional_location,
    score_files,
    score_marks,
    with_decoys,
    with_strings,
)
from runner.grade.locations import LocationReader, Named
from runner.grade.matching import Mark, distinct, marks
from runner.grade.paths import PathFinder
from runner.spec.backend import Action, LocationRules
from runner.spec.case import Expect

_MEDIA = re.compile(r"data:[\w/.+-]{0,100};base64,[\w+/=]*")


@dataclass(frozen=True)
class Rubric:
    """All that a reply is judged by, with placeholders filled in."""

    action: Action
    expect: Expect | None
    drop: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()  # The inputs that the tool was given, of which an echo is no answer.
    overlap: bool = False


@dataclass(frozen=True)
class Reading:
    text: str  # What is counted as the reply.
    error: str | None = None
    capped: bool = False
    paths: tuple[str, ...] = ()  # The files that it names and the copy holds.
    score: Score = field(default_factory=Score)
    metrics: Mapping[str, float] = field(default_factory=dict)
    dead: tuple[str, ...] = ()  # The files that it names and the copy lacks.
    added: tuple[str, ...] = ()  # Those of `paths` that the repo did not come with.
    locations: tuple[Named, ...] = ()
    marks: tuple[Mark, ...] | None = None  # For each location, if the case expects locations.
    scores: Mapping[str, float] = field(default_factory=dict)

    def cut_short(self, expect: Expect | None) -> "Reading":
        """Of an agent that a cap stopped: what it said on the way is no answer."""
        scores = {name: 0.0 for name in self.scores if name != "file_precision"}
        score = Score("empty", recall=0.0 if expect else None)
        return replace(self, score=score, scores=scores, locations=(), marks=self.marks and ())


def decoded(output: bytes) -> str:
    return output.decode(errors="replace")


def read_reply(blocks: Sequence[str], rubric: Rubric, finder: PathFinder, root: str) -> Reading:
    return read_replies([blocks], rubric, finder, root)


def read_replies(
    replies: Sequence[Sequence[str]],
    rubric: Rubric,
    finder: PathFinder,
    root: str,
    lookups: Sequence[Sequence[str]] = (),
    holds: Callable[[str], bool] | None = None,
) -> Reading:
    """The replies to a chain's last call are one answer. Those to its earlier calls are counted, not graded.

    `holds` says whether the copy at `root` has a file. Without it, the copy has the finder's files.
    """
    action = rubric.action
    counted = [_remove(rubric.drop, "\n".join(blocks), "") for blocks in lookups]
    answers, capped = [], False
    for blocks in replies:
        whole = "\n".join(blocks)
        plain = without_colour(whole)
        if error := reported_error(action, plain):
            return Reading(whole, error=error)
        chosen = action.reply.block if action.call else None
        if chosen and chosen > len(blocks):
            return Reading(
                whole, error=f'"reply.block" asks for text block {chosen}, but the reply has {len(blocks)}'
            )
        counted.append(_remove(rubric.drop, blocks[chosen - 1] if chosen else whole, ""))
        if not _search(action.empty_if, plain):
            answers.append(_MEDIA.sub(" ", _remove(rubric.ignore, without_colour(counted[-1]), " ")))
        capped |= bool(_search(action.capped_if, plain))
    try:
        named = [place for answer in answers for place in _locations(answer, rubric, finder, root)]
    except CellError as error:
        return Reading("\n".join(counted), error=str(error))
    held = {
        path: holds(path) if holds else path in finder for path in dict.fromkeys(each.path for each in named)
    }
    reading = Reading(
        "\n".join(counted),
        capped=capped,
        paths=tuple(path for path in held if held[path]),
        metrics=_metrics(action, (*lookups, *replies)),
        dead=tuple(path for path in held if not held[path]),
        added=tuple(path for path in held if held[path] and path not in finder),
        locations=tuple(distinct(named, overlap=rubric.overlap)),
    )
    return _scored(reading, rubric, list(held), "\n".join(answers))


def _locations(text: str, rubric: Rubric, finder: PathFinder, root: str) -> list[Named]:
    action, rules = rubric.action, rubric.action.reply.locations or LocationRules()
    expected = rubric.expect.paths if rubric.expect else None
    reader = LocationReader(finder.including(expected or ()), root, rules.first_line)
    if rules.pattern or rules.select:
        named = reader.declared(text, rules)
    else:
        named = reader.in_prose(text) if action.prompt else reader.general(text, rubric.asked)
    return named if action.reply.lines else [Named(place.path) for place in named]


def _scored(reading: Reading, rubric: Rubric, files: Sequence[str], text: str) -> Reading:
    expect, dead = rubric.expect or Expect(), set(reading.dead)
    scores: dict[str, float] = {"dead_paths": len(dead)}
    by_place = None if expect.paths is None else score_files(expect, files, dead)
    marked = None
    if by_place:
        shares = {"file_precision": by_place.precision, "file_recall": by_place.recall}
        scores |= {name: share for name, share in shares.items() if share is not None}
    if expect.locations is not None:
        expected = expected_locations(expect)
        if not rubric.action.reply.lines and any(each.first for each in expected):
            scores["by_file"] = 1
            expected = expected_locations(Expect(files=expect.paths))
        optional = [optional_location(each) for each in expect.optional]
        marked = tuple(marks(reading.locations, expected, optional, dead, overlap=rubric.overlap))
        pairs = [(place.path, mark) for place, mark in zip(reading.locations, marked, strict=True)]
        by_place = score_marks(pairs, len(expected), dead)
    score = with_decoys(with_strings(by_place, expect.contains, text), expect, files, text)
    return replace(reading, score=score, marks=marked, scores=scores)


def _metrics(action: Action, replies: Sequence[Sequence[str]]) -> dict[str, float]:
    metrics = {}
    for name, pattern in action.metrics.items():
        texts = (without_colour("\n".join(blocks)) for blocks in replies)
        if numbers := [number for text in texts if (number := _number(_search(pattern, text))) is not None]:
            metrics[name] = sum(numbers)
    return metrics


def reported_error(action: Action, plain: str) -> str | None:
    if failure := _search(action.error_if, plain):
        line = plain[plain.rfind("\n", 0, failure.start()) + 1 :].partition("\n")[0]
        return f"the reply matches error_if: {line.strip()[:200]}"
    return None


def _search(pattern: str | None, text: str) -> re.Match[str] | None:
    return None if pattern is None else re.search(pattern, text, re.MULTILINE)


def _remove(patterns: Sequence[str], text: str, filler: str) -> str:
    for pattern in patterns:
        text = re.sub(pattern, filler, text, flags=re.MULTILINE)
    return text


def _number(match: re.Match[str] | None) -> float | None:
    try:
        number = float(match.group(1)) if match else math.nan
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None
