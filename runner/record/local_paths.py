"""Replaces the paths of the machine that measured, wherever they stand in a text."""

import json
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import quote

# It stays an absolute path, so that what tells a folder from a name or a URL still can.
ELSEWHERE = "/..."
_PERSONAL = ("home", "Users", "root", "tmp", "private", "var", "opt", "mnt", "media", "srv", "Volumes")
# These are the same on every machine, and say which program ran.
_SYSTEM = re.compile(r"/(?:usr(?:/local)?)?|(?:/usr(?:/local)?)?/(?:s?bin|lib|etc|dev)(?:/.*)?")
_NO_LABEL = "".join(f"(?<!<{label}>/)" for label in ("repo", "home", "work", "cache"))
# Looks back from a slash: it starts a path, also after an escaped line end, a colour, `file://` or a flag.
_STARTS = _NO_LABEL + r"(?:(?<![\w.}/~-]/)|(?<=\\[nrt]/)|(?<=[\d\[]m/)|(?<=:///)|(?<=\s-\w/))"
_NAME = r"""[^\s/\\"'`:;,|<>()\[\]{}\x1b]+"""
_ENDS = r"(?![\w-]|\.\w)"
_IN_WORKSPACE = re.compile(r"<work>/[\w-]+/(repo|home)(?![\w-])")


class LocalPaths:
    def __init__(self, copies: Iterable[str], spec_folders: Collection[str], others: Iterable[str]) -> None:
        """`copies` are where backends' copies of repos lay. A path under one of `spec_folders` keeps its rest."""
        slots = {PurePosixPath(copy).parent.parent for copy in copies if copy.count("/") > 4}
        caches = {slot.parent.parent for slot in slots}
        self._labels = {
            spelling: label
            for label, folders in (("<work>", slots), ("<cache>", caches))
            for folder in sorted(folders, key=lambda each: -len(str(each)))
            for spelling in (*_spellings(str(folder)), *_as_names(str(folder)))
        }
        self._spec_folders = {spelling for folder in spec_folders for spelling in _spellings(folder)}
        known = map(PurePosixPath, {*spec_folders, *others, *map(str, caches), str(Path.home()), sys.prefix})
        folders = {str(each) for path in known for each in (path, *path.parents)}
        folders = {folder for folder in folders if folder.startswith("/") and not _SYSTEM.fullmatch(folder)}
        # On its own, a top folder such as /home names nobody, and is more often a route in a reply's code.
        tops = {folder for folder in folders if folder.count("/") == 1} - {str(Path.home())}
        whole = {each[1:] for folder in folders - tops for each in _spellings(folder)}
        above = sorted({*_PERSONAL, *(top[1:] for top in tops)})
        heads = map(re.escape, sorted(whole, key=len, reverse=True))
        choices = "|".join([*heads, *(f"{re.escape(top)}(?=/{_NAME})" for top in above)])
        self._path = re.compile(rf"/{_STARTS}(?:{choices}){_ENDS}(?:/{_NAME})*")

    def without_cache(self, text: str) -> str:
        """Enough to make one reply the same on two machines."""
        for spelling, label in self._labels.items():
            text = text.replace(spelling, label)
        return _IN_WORKSPACE.sub(r"<\1>", text)

    def without(self, text: str) -> str:
        """JSON stays JSON."""
        return self._path.sub(self._shortened, self.without_cache(text))

    def _shortened(self, found: re.Match[str]) -> str:
        path = PurePosixPath(found[0])
        for folder in (path, *path.parents):
            if str(folder) in self._spec_folders:
                return ELSEWHERE + str(path).removeprefix(str(folder))
        # The second name is mostly a user's.
        return f"{ELSEWHERE}/{path.name}" if len(path.parts) > 3 else ELSEWHERE


def _spellings(path: str) -> list[str]:
    return [path, quote(path), json.dumps(path)[1:-1], json.dumps(path, ensure_ascii=False)[1:-1]]


def _as_names(path: str) -> list[str]:
    """As tools write it into an id or a URL's query."""
    if path.count("/") < 3:  # Its words could be anybody's.
        return []
    joined = (re.sub(gap, mark, path).strip(mark) for gap in (r"[\W_]", r"[\W_]+", "/") for mark in "-_")
    return [path.replace("/", r"\/"), quote(path, safe=""), *joined]
