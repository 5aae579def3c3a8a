"""Takes from a reply the values that the next call of a chain is made with."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

import jmespath
from jmespath.exceptions import JMESPathError

from runner.errors import CellError
from runner.grade.paths import without_colour
from runner.spec.text import Json


def matched(pattern: str, blocks: Sequence[str]) -> list[Json]:
    """For each match, its named groups, or else its first group, or else all of it."""
    matches = re.finditer(pattern, without_colour("\n".join(blocks)), re.MULTILINE)
    values = (match.groupdict("") or match.group(min(match.re.groups, 1)) for match in matches)
    return [value for value in values if value]


def selected(expression: str, blocks: Sequence[str]) -> list[Json]:
    """What a JMESPath finds in each JSON document of a reply. Raises CellError if there is text, but no JSON."""
    documents = [document for block in blocks for document in _documents(block)]
    if not documents and (text := " ".join(" ".join(blocks)[:200].split())):
        raise CellError(f'"select" needs JSON, but the reply is: {text}')
    try:
        found = [jmespath.search(expression, document) for document in documents]
    except (JMESPathError, TypeError) as error:
        raise CellError(f'"select" does not fit the reply: {str(error)[:200]}') from None
    values = (value for each in found for value in (each if isinstance(each, list) else [each]))
    return [value for value in values if value is not None]


def _documents(text: str) -> list[Json]:
    """One document, or one on each line."""
    for parts in ([text], text.split("\n")):
        with suppress(ValueError, RecursionError):
            return [json.loads(part, strict=False) for part in parts if part.strip()]
    return []
