"""Reads one reply by its action's declared rules, then grades it."""

import codecs
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from runner.grade.grading import Score, score
from runner.grade.paths import PathFinder, without_colour
from runner.spec.backend import Action
from runner.spec.case import Expect


@dataclass(frozen=True)
class Rubric:
    """All that a reply is judged by, with placeholders filled in."""

    action: Action
    expect: Expect | None
    drop: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    text: str  # What is counted as the reply.
    error: str | None = None
    capped: bool = False
    paths: tuple[str, ...] = ()
    score: Score = field(default_factory=Score)
    metrics: Mapping[str, float] = field(default_factory=dict)


def decoded(output: bytes) -> str:
    wide = output.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return output.decode("utf-16" if wide else "utf-8", "replace")


def read_reply(blocks: Sequence[str], rubric: Rubric, finder: PathFinder, root: str) -> Reading:
    return read_replies([blocks], rubric, finder, root)


def read_replies(
    replies: Sequence[Sequence[str]],
    rubric: Rubric,
    finder: PathFinder,
    root: str,
    lookups: Sequence[Sequence[str]] = (),
) -> Reading:
    """The replies to a chain's last call are one answer. Those to its earlier calls are counted, not graded."""
    action = rubric.action
    counted = [_remove(rubric.drop, "\n".join(blocks), "") for blocks in lookups]
    answers, capped = [], False
    metrics: dict[str, float] = {}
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
            answers.append(_remove(rubric.ignore, without_colour(counted[-1]), " "))
        capped |= bool(_search(action.capped_if, plain))
    for name, pattern in action.metrics.items():
        texts = (without_colour("\n".join(blocks)) for blocks in (*lookups, *replies))
        if numbers := [number for text in texts if (number := _number(_search(pattern, text))) is not None]:
            metrics[name] = sum(numbers)
    graded = "\n".join(answers)
    paths = finder.find(graded, root)
    return Reading("\n".join(counted), None, capped, paths, score(rubric.expect, graded, paths), metrics)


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
