"""The stretches of a reply that were counted as tokens, and that the grader did not see."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from runner.grade.escapes import COLOUR, without_colour
from runner.grade.reply import means_nothing_found
from runner.spec.backend import Action
from runner.store.records import Asked, Call
from runner.transport.content import text_blocks


def may_ignore(action: Action) -> bool:
    return bool(action.reply.ignore or action.empty_if or action.first)


def ignored(reply: str, action: Action, asked: Asked, earlier: Sequence[Call]) -> list[tuple[int, int]]:
    """In order, as places of characters. The end of each is the first one after it."""
    start = 0
    for call in (call for call in earlier if not call.is_answer):
        texts = (_dropped(text, asked.drop) + "\n" for text in _readings(call))
        start += len(next((text for text in texts if (reply + "\n").startswith(text, start)), ""))
    is_hidden = np.arange(len(reply)) < start
    text, places = reply[start:], np.arange(start, len(reply))
    is_alone = not any(call.is_answer for call in earlier)
    if is_alone and means_nothing_found(action, without_colour(text)):
        is_hidden[:] = True
    # Each pattern sees what those before it left, as in grading.
    for pattern, filler in ((COLOUR.pattern, ""), *((each, " ") for each in asked.ignore)):
        pieces, end = [], 0
        for match in re.finditer(pattern, text, re.MULTILINE):
            own = places[match.start() : match.end()]
            is_hidden[own[own >= 0]] |= bool(filler)
            pieces += [places[end : match.start()], np.full(len(filler), -1)]
            end = match.end()
        text, places = (
            re.sub(pattern, filler, text, flags=re.MULTILINE),
            np.concatenate([*pieces, places[end:]]),
        )
    edges = np.flatnonzero(np.diff(is_hidden, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _readings(call: Call) -> Iterator[str]:
    """As a command's output, and as an MCP result."""
    yield call.raw_reply
    with suppress(ValueError):
        if isinstance(result := json.loads(call.raw_reply), dict):
            yield "\n".join(text_blocks(result))


def _dropped(text: str, patterns: Sequence[str]) -> str:
    for pattern in patterns:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    return text
