"""Reads one reply by its action's declared rules, then grades it."""

import codecs
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from runner.audit.rules_1.paths import PathFinder, without_colour
from runner.audit.rules_1.scoring import Score, score
from runner.spec.backend import Action
from runner.spec.case import Expect
from runner.spec.text import Json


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


def text_blocks(result: Mapping[str, Json]) -> tuple[str, ...]:
    content = result.get("content")
    texts = [_text_of(block) for block in (content if isinstance(content, list) else [content])]
    blocks = [text for text in texts if isinstance(text, str)]
    if not any(blocks) and result.get("structuredContent") is not None:
        blocks = [json.dumps(result["structuredContent"], ensure_ascii=False)]
    return tuple(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in blocks)


def _text_of(block: Json) -> Json:
    if not isinstance(block, dict):
        return block
    holder = block.get("resource") if block.get("type") == "resource" else block
    return holder.get("text") if isinstance(holder, dict) else None


def read_reply(blocks: Sequence[str], rubric: Rubric, finder: PathFinder, root: str) -> Reading:
    action = rubric.action
    whole = "\n".join(blocks)
    plain = without_colour(whole)
    if failure := _search(action.error_if, plain):
        line = plain[plain.rfind("\n", 0, failure.start()) + 1 :].partition("\n")[0]
        return Reading(whole, error=f"the reply matches error_if: {line.strip()[:200]}")
    chosen = action.reply.block if action.call else None
    if chosen and chosen > len(blocks):
        return Reading(
            whole, error=f'"reply.block" asks for text block {chosen}, but the reply has {len(blocks)}'
        )
    text = _remove(rubric.drop, blocks[chosen - 1] if chosen else whole, "")
    graded = "" if _search(action.empty_if, plain) else _remove(rubric.ignore, without_colour(text), " ")
    paths = finder.find(graded, root)
    return Reading(
        text=text,
        capped=bool(_search(action.capped_if, plain)),
        paths=paths,
        score=score(rubric.expect, graded, paths),
        metrics={
            name: number
            for name, pattern in action.metrics.items()
            if (number := _number(_search(pattern, plain))) is not None
        },
    )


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
