"""Cuts a reply into its JSON documents and the text between them."""

import json
import re
from collections.abc import Iterator

from runner.spec.text import Json

_START = re.compile(r"^(?:\{\s*[\"}]|\[\s*[\"{\[\]\d]|null$)", re.MULTILINE)
_LINE_END = re.compile(r"[ \t\r]*$", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)
_MOST_FAILURES = 50  # Each costs a pass over the text.


def parts(text: str) -> Iterator[Json]:
    """Text as `str`, and each object, list or null that fills whole lines as its value."""
    done = position = failures = 0
    while failures < _MOST_FAILURES and (start := _START.search(text, position)):
        try:
            document, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, failures = start.end(), failures + 1
            continue
        if _LINE_END.match(text, position):
            yield text[done : start.start()]
            yield document
            done = position
    yield text[done:]


def documents(text: str) -> list[Json]:
    return [part for part in parts(text.strip()) if not isinstance(part, str)]
