"""Other ways to write a location: a map of a path and lines, or a link to a git host."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from runner.cases.files.fields import Draft, is_null, letters
from runner.spec.case import COMMIT_INPUT

_SPELLINGS = {
    **dict.fromkeys(("path", "file", "filepath", "filename"), "path"),
    **dict.fromkeys(("line", "start", "startline", "linestart", "firstline", "linenumber"), "first"),
    **dict.fromkeys(("end", "endline", "lineend", "lastline"), "last"),
    "relevance": "relevance",
}
_MAY_HOLD_LINES = re.compile("line|range|span")
_LINES = re.compile(r"(?::[0-9]+(?:-[0-9]+)?)?\Z")
_LINK = re.compile(
    r"https?://[^/]+/(?P<repo>[^/]+/.+?)(?:/-)?/blob/(?P<commit>[^/]+)/(?P<path>[^?#]+)(?:\?[^#]*)?"
    r"(?:#L(?P<first>[0-9]+)(?:C[0-9]+)?(?:-L?(?P<last>[0-9]+)(?:C[0-9]+)?)?)?"
)


def from_map(item: Any, *, lines: bool = True) -> Any:
    """`{file, start_line, end_line}` and the like as `{at}`. Anything else is left for the rules to judge."""
    if not isinstance(item, Mapping) or "at" in item:
        return item
    given = {letters(key): value for key, value in item.items() if not is_null(value)}
    known = {_SPELLINGS[key]: value for key, value in given.items() if key in _SPELLINGS}
    unread = any(_MAY_HOLD_LINES.search(key) for key in given.keys() - _SPELLINGS.keys())
    if not isinstance(known.get("path"), str) or (lines and unread and "last" not in known):
        return item
    span = (known.get("first"), known.get("last")) if lines else (None, None)
    relevance = {"relevance": known["relevance"]} if "relevance" in known else {}
    return {"at": _written(known["path"], *span), **relevance}


def rewritten(location: str, paths: Mapping[str, str]) -> str:
    """With the case file's `paths` applied to what comes before the lines."""
    if not paths or not location:
        return location
    path = _LINES.sub("", location, count=1)
    lines = location[len(path) :]
    for pattern, replacement in paths.items():
        # As a template, only a backslash would be special.
        path = re.sub(pattern, replacement.replace("\\", r"\\"), path, count=1)
    return path + lines


def from_link(location: str) -> tuple[str, tuple[str, str] | None]:
    """The location, and the repo and commit if a link names them."""
    if not (link := _LINK.fullmatch(location.strip())):
        return location, None
    return _written(unquote(link["path"]), link["first"], link["last"]), (link["repo"], link["commit"])


def follow_links(draft: Draft) -> None:
    """A row that names no repo or commit takes them from its links."""
    linked = set()
    for item in draft.values.get("expect.locations") or ():
        if isinstance(item, dict) and isinstance(item.get("at"), str):
            item["at"], checkout = from_link(item["at"])
            linked |= {checkout} if checkout else set()
    if len(linked) > 1:
        draft.fault = "its links lead to several repos or commits; give each a row of its own"
    elif linked:
        repo, commit = linked.pop()
        for key, value in (("repo", repo), (COMMIT_INPUT, commit)):
            if is_null(draft.values.get(key)) or not draft.values[key]:
                draft.values[key] = value
        draft.commit = commit


def _written(path: str, first: object, last: object) -> str:
    # A data frame turns whole numbers into floats where some are missing.
    first, last = ("" if each is None else str(each).removesuffix(".0") for each in (first, last))
    return path + (f":{first}" if first or last else "") + (f"-{last}" if last else "")
