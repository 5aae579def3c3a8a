"""Writes out the paths of files that a reply lists under their folders, as `tree` and `ls -R` do."""

import posixpath
import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Literal

# Indentation, the branches of a tree, bullets, icons, emphasis and the numbers of a list.
LEAD = re.compile(r"(?:[^\w./@$\[(\"'\n]|\d{1,6}[.)] |\[(?:DIR|FILE)\] )*")
_INDENT = re.compile(r"(?:[\s\u2500-\u257f|]|[`+\\]-+ |--+ )*")
_COUNT = re.compile(r" [(\[]\d[^/]{0,40}[)\]]\Z")  # As in `src/ (3 files)`.
_FOREIGN_FOLDER = re.compile(r"/?(?:[\w.@+-]+/)+")
_INLINE_HEADING = re.compile(r"(\S{1,1024}?)(?:/:?|:)[ \t]+")
_GAP = re.compile(r"(?::\d+)?,?[ \t]+")


@dataclass(frozen=True)
class _Heading:
    folder: str  # Empty for the root.
    indent: int
    # How it is marked: `## src`, `src:` or `src/`. Only then does it cover lines that are not indented under it.
    mark: Literal["#", ":", "/", ""] = ""


def with_folders(text: str, root: str, folders: Container[str], path_length: Callable[[str], int]) -> str:
    """`path_length` gives the length of the repo's path that a text starts with, or 0."""
    headings: list[_Heading] = []
    lines = text.split("\n")
    for number, line in enumerate(lines):
        start = _end(LEAD, line)
        if not (entry := line[start:]):
            headings = [each for each in headings if each.mark in ("#", "")]
            continue
        indent, is_title = _end(_INDENT, line) if start else 0, line.startswith("#")
        while headings and indent < headings[-1].indent + (not headings[-1].mark):
            headings.pop()
        above = headings[-1] if headings else None
        parent = above.folder if above and indent > above.indent else None
        if heading := _heading(entry, indent, is_title, parent, root, folders):
            headings[len(headings) - (above is not None and parent is None) :] = [heading]
        elif is_title and not (above and above.mark == "#" and path_length(f"{above.folder}/{entry}")):
            headings.clear()
        # A list of paths may hold `src/` too, and there a top-level name is no file of that folder.
        elif above and (parent is not None or above.mark != "/" or not path_length(entry)):
            is_foreign = bool(parent) and parent not in folders
            lines[number] = line[:start] + _prefixed(entry, above.folder, path_length, always=is_foreign)
        elif (inline := _INLINE_HEADING.match(entry)) and inline[1] in folders:
            rest = _prefixed(entry[inline.end() :], inline[1], path_length, always=False)
            lines[number] = line[: start + inline.end()] + rest
    return "\n".join(lines)


def _end(pattern: re.Pattern[str], line: str) -> int:
    found = pattern.match(line)
    return found.end() if found else 0


def _heading(
    entry: str, indent: int, is_title: bool, parent: str | None, root: str, folders: Container[str]
) -> _Heading | None:
    if ":" in (bare := entry.rstrip("`*: \t\r")) or not bare:
        return None
    written = (_COUNT.sub("", bare) if bare[-1] in ")]" else bare).rstrip("`* ")
    root_name = root.rpartition("/")[2]
    whole = posixpath.normpath(
        written.replace(root, ".", 1) if root and written.startswith(root) else written
    )
    nested = posixpath.normpath(posixpath.join(parent, whole)) if parent else whole
    meanings = (
        [nested] if parent and parent not in folders else [nested, whole, whole.removeprefix(root_name + "/")]
    )
    known = next((each for each in meanings if each in folders), "" if nested in (".", root_name) else None)
    if known is None:
        return (
            _Heading(nested, indent) if written.endswith("/") and _FOREIGN_FOLDER.fullmatch(written) else None
        )
    if is_title or ":" in entry:
        return _Heading(known, indent, "#" if is_title else ":")
    return _Heading(known, indent, "/" if "/" in written and parent is None else "")


def _prefixed(entry: str, folder: str, path_length: Callable[[str], int], *, always: bool) -> str:
    """Under a folder that the repo lacks, a name is the end of a longer path, whatever else it could be."""
    if not folder:
        return entry
    if always:
        return f"{folder}/{entry}" if path_length(entry) else entry
    parts, position = [], 0
    while length := path_length(f"{folder}/{entry[position : position + 4096]}"):
        end = position + length - len(folder) - 1
        gap = _GAP.match(entry, end)
        parts.append(f"{folder}/{entry[position : gap.end() if gap else end]}")
        position = gap.end() if gap else end
        if not gap:
            break
    return "".join(parts) + entry[position:]
