"""Tells the paths that a reply gives as its answer from those that it only quotes."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from runner.grade.folders import LEAD
from runner.grade.json_parts import parts
from runner.grade.paths import Mention
from runner.spec.text import Json

_SOURCE_KEY = re.compile(
    r"(?i)(?:\w*_)?(?:text|snippet|contents?|code|source|body|lines?|context|preview|excerpt|pattern|signature"
    r"|doc(?:string|umentation)?|comment)(?:_?(?:text|content|code|before|after))?"
)
_QUESTION_KEY = re.compile(r"(?i)q|query|question|input|asked|request|search")
_DEEPEST = 100

# After the path that opens a line, as grep writes it: the rest is source.
_SOURCE_FOLLOWS = re.compile(r":\d++(?:[:-]\d++)*+(?::| +[|│] )|-\d+-")
# The same without a line number. That is also how `src/a.py:main -> src/b.py:run` names two symbols.
_UNNUMBERED_SOURCE_FOLLOWS = re.compile(r":(?!L\d)(?:[^\s\d:]|\t|  )")
_NUMBERED_LINE = re.compile(r"[ \t>]*L?\d+(?::\d+)? *(?:[:|│→\t]|-(?!\d))[ \t]*")
_COMMENT = re.compile(r"[\s:](?:#\s|//|/\*|/\^)")
_LINE_END = re.compile(r"[\n\0]|\Z")
_FENCE = re.compile(r"^ *```(\w*)", re.MULTILINE)
_NOT_SOURCE = ("", "text", "txt", "plaintext", "json", "console")
_ANNOUNCES_QUESTION = re.compile(
    r"""(?: \b(?:for|of|to|about|match(?:es|ing)|nothing|no\ \w+)\ +(?:\S+\ +){0,2}?(?:(?:in|at|@)\ +)?
          | \b(?:query|question|asked|search(?:ing)?|input|not\ found)\W{1,3}
        )(?<!:\ )["'`(\[]?\Z
      | \b(?:query|question|asked|search(?:ing)?|input|not\ found|(?:for|about)):\ *["'`]?\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def as_lines(text: str, asked: Collection[str], is_path: Callable[[str], bool] | None) -> str:
    """The reply with each string of its JSON on a line, indented under its key, less echoes of what was `asked`.

    With `is_path`, fields of source text are left out too, unless they are a path and no more.
    """

    def lines(value: Json, key: str, depth: int) -> Iterator[str]:
        if depth > _DEEPEST:
            return
        if isinstance(value, dict):
            for name, item in value.items():
                yield " " * depth + name
                yield from lines(item, name, depth + 1)
        elif isinstance(value, list):
            for item in value:
                yield from lines(item, key, depth)
        elif isinstance(value, str) and not (value in asked and _QUESTION_KEY.fullmatch(key)):
            if is_path and _SOURCE_KEY.fullmatch(key) and not is_path(value):
                return
            for part in parts(value):
                if isinstance(part, str):
                    yield " " * depth + part.replace("\n", "\n" + " " * depth)
                else:
                    yield from lines(part, "", depth + 1)

    return "\n".join(lines(text, "", 0))


def outside_source(text: str, mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Without those in a line of source, which follows its file's path, lies numbered under it, or is fenced."""
    fences = _source_fences(text)
    has_answer = under_file = False
    for start, line in _by_line(text, mentions):
        first = line[0]
        number = _NUMBERED_LINE.match(text, start, first.start)
        is_numbered_source = under_file and number and number.end() < first.start
        if is_numbered_source or (has_answer and bisect(fences, start) % 2):
            continue
        opens = bool(LEAD.fullmatch(text, start, first.start))
        has_answer |= first.is_known
        under_file = (opens and first.is_known) or (under_file and bool(number))
        yield first
        if opens and _SOURCE_FOLLOWS.match(text, first.end):
            continue
        others = _outside_strings_and_comments(text, line)
        if opens and _UNNUMBERED_SOURCE_FOLLOWS.match(text, first.end):
            others = (each for each in others if _UNNUMBERED_SOURCE_FOLLOWS.match(text, each.end))
        yield from others


def _by_line(text: str, mentions: Iterable[Mention]) -> Iterator[tuple[int, list[Mention]]]:
    """Each line that has any, by where it starts."""
    start, end = 0, -1
    line: list[Mention] = []
    for mention in mentions:
        if mention.start > end:
            if line:
                yield start, line
            start = max(end, *(text.rfind(mark, max(end, 0), mention.start) for mark in "\n\0")) + 1
            end, line = next(_LINE_END.finditer(text, mention.end)).start(), []
        line.append(mention)
    if line:
        yield start, line


def _outside_strings_and_comments(text: str, line: Sequence[Mention]) -> Iterator[Mention]:
    """Of all but the line's first path. If that is in quotes itself, quotes are how this reply writes a path."""
    if text[line[0].start - 1 : line[0].start] in ('"', "'"):
        yield from line[1:]
        return
    quotes = 0
    for last, mention in pairwise(line):
        gap = text[last.end : mention.start]
        if _COMMENT.search(text, last.end, mention.start + 2):
            return
        quotes += gap.count('"')
        if not (quotes % 2 or gap.endswith("'")):
            yield mention


def _source_fences(text: str) -> list[int]:
    """Where each block of fenced source starts and ends."""
    marks = list(_FENCE.finditer(text)) if "```" in text else []
    pairs = zip(marks[::2], marks[1::2], strict=False)
    return [
        at
        for opening, closing in pairs
        if opening[1] not in _NOT_SOURCE
        for at in (opening.end(), closing.start())
    ]


def without_echoed_phrases(text: str, phrases: Iterable[str]) -> str:
    """Blanks a question of several words where the reply repeats it after words of its own."""
    for phrase in phrases:
        pieces = text.split(phrase)
        framed = (re.search(r"[\w#]", before[-200:].rpartition("\n")[2]) for before in pieces[:-1])
        text = "".join(
            before + (" " if is_framed else phrase) for before, is_framed in zip(pieces, framed, strict=False)
        )
        text += pieces[-1]
    return text


def is_announced_as_question(text: str, mention: Mention) -> bool:
    """As in `No results for src/a.py`. Without such words, the question's own file may well be the answer."""
    return bool(
        _ANNOUNCES_QUESTION.search(text[max(mention.start - 200, 0) : mention.start].rpartition("\n")[2])
    )
