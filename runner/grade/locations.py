"""Reads the locations that a reply names: in the general forms, or in the shape that its action declares."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from runner.grade import quoting
from runner.grade.escapes import undressed
from runner.grade.folders import LEAD
from runner.grade.json_parts import documents
from runner.grade.paths import Mention, PathFinder
from runner.grade.picking import search
from runner.spec.backend import LocationRules
from runner.spec.text import Json

# `:12`, `:12:5`, `:12-20`, `:12:5-20:1`, `#L12` and `#L12-L20`. In `:12:5-9`, the 9 is a column.
_LINES = re.compile(
    r"(?::L?|#L)([0-9]{1,9})(?:[-–]L?([0-9]{1,9})|[:C][0-9]{1,9}(?:-L?([0-9]{1,9})[:C][0-9]+)?)?(?![^\W_])",
    re.ASCII,
)
_NUMBER = re.compile(r"[0-9]{1,9}")


class Named(NamedTuple):
    path: str
    first: int | None = None
    last: int | None = None


class LocationReader:
    def __init__(self, finder: PathFinder, root: str, first_line: int = 1) -> None:
        self._finder = finder
        self._root = root
        self._shift = 1 - first_line

    def in_prose(self, text: str) -> list[Named]:
        """Of an agent's answer, where every path is meant."""
        text = self._finder.under_folders(self._finder.spelt_out(text, self._root), self._root)
        return [
            self._at(text, each)
            for each in self._finder.mentions(text, self._root)
            if self._is_path(text, each)
        ]

    def general(self, text: str, asked: Sequence[str] = ()) -> list[Named]:
        """`asked` is the texts that the question was filled with."""
        lean = quoting.as_lines(
            text, asked, lambda value: "\n" not in value and self._whole(value) is not None
        )
        if named := self._unquoted(lean, asked):
            return named
        # Then a field such as `text` is no quotation, but holds the answer.
        whole = quoting.as_lines(text, asked, None)
        return [] if whole == lean else self._unquoted(whole, asked)

    def declared(self, text: str, rules: LocationRules) -> list[Named]:
        """Raises CellError if `select` cannot be applied."""
        items = _selected(rules.select, text) if rules.select else self._matched(rules.pattern, text)
        file = cache(self._file)
        return [
            self._with_lines(place.path, _number(line), _number(end)) if line is not None else place
            for path, line, end in items
            if isinstance(path, str) and (place := file(path))
        ]

    def _unquoted(self, text: str, asked: Sequence[str]) -> list[Named]:
        finder, root = self._finder, self._root
        about = {each: places for each in asked if (places := self._in_question(each))}
        phrases = [finder.spelt_out(each, root) for each in about if " " in each and not self._whole(each)]
        text = finder.under_folders(
            quoting.without_echoed_phrases(finder.spelt_out(text, root), phrases), root
        )
        # What only repeats the question: its files, with no line or with one of its own.
        files = {place.path for places in about.values() for place in places}
        lines = {None, *map(_number, asked), *(place.first for places in about.values() for place in places)}
        named = []
        for mention in quoting.outside_source(text, finder.mentions(text, root)):
            place = self._at(text, mention)
            is_echo = (
                place.path in files
                and place.first in lines
                and quoting.is_announced_as_question(text, mention)
            )
            if not is_echo and self._is_path(text, mention):
                named.append(place)
        return named

    def _in_question(self, text: str) -> list[Named]:
        return LocationReader(self._finder, self._root).in_prose(text) if "." in text or "/" in text else []

    def _is_path(self, text: str, mention: Mention) -> bool:
        """What the repo lacks is taken for a path only where it stands as a result does."""
        if mention.is_known:
            return True
        before = text[max(mention.start - 200, 0) : mention.start].rpartition("\n")[2]
        if before.endswith(('"', "'")):
            return False
        folder, slash, _ = mention.path.partition("/")
        is_whole = slash or text[mention.end : mention.end + 1] in "\r\n"
        return bool(
            _LINES.match(text, mention.end)
            or (slash and self._finder.has_folder(folder))
            or (is_whole and LEAD.fullmatch(before))
        )

    def _at(self, text: str, mention: Mention) -> Named:
        if lines := _LINES.match(text, mention.end):
            return self._with_lines(mention.path, int(lines[1]), _number(lines[2] or lines[3]))
        return Named(mention.path)

    def _with_lines(self, path: str, line: int | None, end: int | None) -> Named:
        if line is None or line + self._shift < 1:
            return Named(path)
        return Named(path, line + self._shift, max(line, end or 0) + self._shift)

    def _whole(self, written: str) -> Named | None:
        """The repo's file that a text is, with its lines if it has any."""
        if len(written) > 4096:
            return None
        text = self._finder.spelt_out(written, self._root).strip().removeprefix("file:")
        mention = next(self._finder.mentions(text, self._root), None)
        if not (mention and mention.is_known and text[: mention.start] in ("", "./")):
            return None
        return (
            self._at(text, mention)
            if mention.end == len(text) or _LINES.fullmatch(text, mention.end)
            else None
        )

    def _file(self, written: str) -> Named | None:
        """A declared path is one, even if the repo lacks it. One outside the repo is no answer and no fault."""
        if found := self._whole(written):
            return found
        path = posixpath.normpath(self._finder.spelt_out(written, self._root).strip())
        is_outside = re.match(r"/|\.\.?(?:/|\Z)|[\w+.-]+:/|<", path) or self._finder.has_folder(path)
        return None if is_outside else Named(undressed(path))

    def _matched(self, patterns: Sequence[str], text: str) -> Iterator[tuple[Json, Json, Json]]:
        text = self._finder.under_folders(text, self._root)
        matches = (match for pattern in patterns for match in re.finditer(pattern, text, re.MULTILINE))
        path = None
        for match in sorted(matches, key=re.Match.start):
            groups = match.groupdict()
            path = groups.get("path") or path
            yield path, groups.get("line") or None, groups.get("end")


def _selected(expression: str, text: str) -> Iterator[tuple[Json, Json, Json]]:
    for item in _flat(search(expression, documents(text))):
        if isinstance(item, str):
            yield item, None, None
        elif isinstance(item, dict):
            lines, ends = (list(_flat([item.get(key)])) for key in ("line", "end"))
            yield from ((item.get("path"), line, end) for line, end in zip_longest(lines or [None], ends))


def _flat(values: Sequence[Json]) -> Iterator[Json]:
    pending = list(reversed(values))
    while pending:
        if isinstance(value := pending.pop(), list):
            pending += reversed(value)
        else:
            yield value


def _number(value: Json) -> int | None:
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if _NUMBER.fullmatch(digits) else None
