"""Takes from a reply the values that the next call of a chain is made with."""

import re
from collections.abc import Sequence

import jmespath
from jmespath.exceptions import JMESPathError

from runner.errors import CellError
from runner.grade.escapes import without_colour
from runner.grade.json_parts import documents
from runner.spec.text import Json


def matched(pattern: str, blocks: Sequence[str]) -> list[Json]:
    """For each match, its named groups, or else its first group, or else all of it."""
    matches = re.finditer(pattern, without_colour("\n".join(blocks)), re.MULTILINE)
    values = (match.groupdict("") or match.group(min(match.re.groups, 1)) for match in matches)
    return [value for value in values if value]


def selected(expression: str, blocks: Sequence[str]) -> list[Json]:
    """What a JMESPath finds in each JSON document of a reply. Raises CellError if there is text, but no JSON."""
    found = [document for block in blocks for document in documents(block)]
    if not found and (text := " ".join(" ".join(blocks)[:200].split())):
        raise CellError(f'"select" needs JSON, but the reply is: {text}')
    return search(expression, found)


def search(expression: str, found: Sequence[Json]) -> list[Json]:
    """In each document. An expression for a list, which finds nothing in them, takes JSON Lines as that list."""
    try:
        results = [jmespath.search(expression, document) for document in found]
        if expression.startswith("[") and all(each is None for each in results):
            results = [jmespath.search(expression, found)]
    except (JMESPathError, TypeError, RecursionError) as error:
        raise CellError(f'"select" does not fit the reply: {str(error)[:200]}') from None
    values = (value for each in results for value in (each if isinstance(each, list) else [each]))
    return [value for value in values if value is not None]
