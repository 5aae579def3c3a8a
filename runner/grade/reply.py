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
    file_marks,
    optional_location,
    score_marks,
    with_decoys,
    with_strings,
)
from runner.grade.locations import LocationReader, Named
from runner.grade.matching import Mark, distinct, pair_up
from runner.grade.paths import PathFinder
from runner.grade.ranking import by_first_mention, ranking
from runner.spec.backend import Action, LocationRules
from runner.spec.case import Expect
from runner.spec.ranking import Ranking
from runner.spec.scenario import Task

_MEDIA = re.compile(r"data:[\w/.+-]{0,100};base64,[\w+/=]*")
_ANY_TASK = Task("")


@dataclass(frozen=True)
class Rubric:
    """All that a reply is judged by, with placeholders filled in."""

    action: Action
    expect: Expect | None
    drop: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()  # The inputs that the tool was given, of which an echo is no answer.
    task: Task = _ANY_TASK  # Its rules say what a named range hits.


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
    ranking: Ranking | None = None

    def cut_short(self, expect: Expect | None) -> "Reading":
        """Of an agent that a cap stopped: what it said on the way is no answer."""
        scores = {name: 0.0 for name in self.scores if name != "file_precision"}
        score = Score("empty", recall=0.0 if expect else None)
        no_hits = self.ranking and Ranking(self.ranking.expected)
        return replace(
            self, score=score, scores=scores, locations=(), marks=self.marks and (), ranking=no_hits
        )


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
        is_empty = means_nothing_found(action, plain)
        chosen = action.reply.block if action.call else None
        if chosen and chosen > len(blocks):
            if not is_empty:
                error = f'"reply.block" asks for text block {chosen}, but the reply has {len(blocks)}'
                return Reading(whole, error=error)
            chosen = None
        counted.append(_remove(rubric.drop, blocks[chosen - 1] if chosen else whole, ""))
        if not is_empty:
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
        locations=tuple(distinct(named, overlap=rubric.task.overlap)),
    )
    return scored(reading, rubric, list(held), "\n".join(answers))


def _locations(text: str, rubric: Rubric, finder: PathFinder, root: str) -> list[Named]:
    action, rules = rubric.action, rubric.action.reply.locations or LocationRules()
    expected = rubric.expect.paths if rubric.expect else None
    reader = LocationReader(finder.including(expected or ()), root, rules.first_line)
    if rules.pattern or rules.select:
        named = reader.declared(text, rules)
    else:
        named = reader.in_prose(text) if action.prompt else reader.general(text, rubric.asked)
    return named if action.reply.lines else [Named(place.path) for place in named]


def scored(reading: Reading, rubric: Rubric, files: Sequence[str], text: str) -> Reading:
    """`files` are all that it names, in its order. `text` matters only where strings are expected."""
    expect, dead = rubric.expect or Expect(), set(reading.dead)
    scores: dict[str, float] = {"dead_paths": len(dead)}
    by_place = marked = ranked = None
    named, task = reading.locations, rubric.task
    if expect.paths is not None:
        by_file = file_marks(expect, files, dead)
        by_place = score_marks(list(by_file.items()), len(expect.paths), dead)
        shares = {"file_precision": by_place.precision, "file_recall": by_place.recall}
        scores |= {name: share for name, share in shares.items() if share is not None}
        expected = expected_locations(expect)
        if expect.locations is None:
            paired = by_first_mention(named, by_file)
        else:
            # A whole file is wider than any limit on a range.
            may_give_files = not rubric.action.reply.lines and task.max_extra_lines is None
            if may_give_files and any(each.first for each in expected):
                scores["by_file"] = 1
                expected = expected_locations(expect, by_file=True)
            optional = [optional_location(each) for each in expect.optional]
            paired = pair_up(
                named, expected, optional, dead, overlap=task.overlap, max_extra_lines=task.max_extra_lines
            )
            marked = tuple(each.mark for each in paired)
            pairs = [(place.path, mark) for place, mark in zip(named, marked, strict=True)]
            by_place = score_marks(pairs, len(expected), dead)
        ranked = ranking(named, paired, expected)
    score = with_decoys(with_strings(by_place, expect.contains, text), expect, files, text)
    return replace(reading, score=score, marks=marked, scores=scores, ranking=ranked)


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


def means_nothing_found(action: Action, plain: str) -> bool:
    return bool(_search(action.empty_if, plain))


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
