"""Writes out the paths of files that a reply lists under their folders, as `tree` and `ls -R` do."""

import posixpath
import re
from collections.abc import Callable, Container
from dataclasses import dataclass

# Indentation, the branches of a tree, bullets, icons, emphasis and the numbers of a list.
LEAD = re.compile(r"(?:[^\w./@$\[(\"'\n]|\d{1,6}[.)] |\[(?:DIR|FILE)\] )*")
_INDENT = re.compile(r"(?:[\s\u2500-\u257f|]|[`+\\]-+ |--+ )*")
_HEADING = re.compile(
    r"(?P<folder>.{1,1024}?)[`*]{0,2}(?P<colon>:?)[`*]{0,2}(?: +[(\[]\d[^/]{0,40}[)\]]:?)?\s*"
)
_FOREIGN_FOLDER = re.compile(r"/?(?:[\w.@+-]+/)+")
_INLINE_HEADING = re.compile(r"(\S{1,1024}?)(?:/:?|:)[ \t]+")
_GAP = re.compile(r"(?::\d+)?,?[ \t]+")


@dataclass(frozen=True)
class _Heading:
    folder: str  # Empty for the root.
    indent: int
    # It is marked as a heading, so it also covers the lines that are not indented under it.
    is_marked: bool
    # A list of paths may hold `src/` too, and there a top-level name is no file of that folder.
    may_be_item: bool


def with_folders(
    text: str, root_name: str, folders: Container[str], path_length: Callable[[str], int]
) -> str:
    """`path_length` gives the length of the repo's path that a text starts with, or 0."""
    headings: list[_Heading] = []
    lines = text.split("\n")
    for number, line in enumerate(lines):
        start = _end(LEAD, line)
        if not (entry := line[start:]):
            headings = [each for each in headings if not each.may_be_item]
            continue
        indent = _end(_INDENT, line)
        while headings and indent < headings[-1].indent + (not headings[-1].is_marked):
            headings.pop()
        above = headings[-1] if headings else None
        is_below = above is not None and indent > above.indent
        parent = above.folder if above and is_below else ""
        if heading := _heading(entry, indent, "#" in line[:start], parent, root_name, folders):
            headings[len(headings) - (above is not None and not is_below) :] = [heading]
        elif above and (is_below or not (above.may_be_item and path_length(entry))):
            is_foreign = is_below and above.folder != "" and above.folder not in folders
            lines[number] = line[:start] + _prefixed(entry, above.folder, path_length, always=is_foreign)
        elif (inline := _INLINE_HEADING.match(entry)) and inline[1] in folders:
            rest = _prefixed(entry[inline.end() :], inline[1], path_length, always=False)
            lines[number] = line[: start + inline.end()] + rest
    return "\n".join(lines)


def _end(pattern: re.Pattern[str], line: str) -> int:
    found = pattern.match(line)
    return found.end() if found else 0


def _heading(
    entry: str, indent: int, is_title: bool, parent: str, root_name: str, folders: Container[str]
) -> _Heading | None:
    if entry.count(":") > 1 or not (found := _HEADING.fullmatch(entry)):
        return None
    written = found["folder"]
    whole, nested = posixpath.normpath(written), posixpath.normpath(posixpath.join(parent, written))
    known = next(
        (each for each in (nested, whole, whole.removeprefix(root_name + "/")) if each in folders), None
    )
    if known is None and not parent and whole in (".", root_name):
        known = ""
    if known is None:
        return _Heading(nested, indent, False, False) if _FOREIGN_FOLDER.fullmatch(written) else None
    has_slash, is_title = "/" in written, is_title or bool(found["colon"])
    return _Heading(known, indent, has_slash or is_title, may_be_item=not is_title)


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
