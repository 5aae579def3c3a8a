"""Finds a repo's own paths in text, however they are written, in time that does not grow with the repo."""

import posixpath
import re
import unicodedata
from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping
from copy import copy
from functools import cache, lru_cache
from typing import NamedTuple

from runner.grade.escapes import WEB_ESCAPE, undressed, unescaped, web_character, without_colour
from runner.grade.folders import with_folders

_PLAIN = r"[\w./@+~$-]"
_RUN = re.compile(_PLAIN + "+")
_CONTINUES = re.compile(r"[\w/@+~$]|[.-]+\w")
_BACKSLASHED = re.compile(r"(?<![\w.@+~$\\-])[\w.@+~$-]+(?:\\{1,4}[\w.@+~$()\[\]-]+)+")
_IDLE_SLASHES = re.compile(r"(?<=[^\s:/])/(?:\.?/)+")
# A mention, a marker of a list or a diff, emphasis, or a URI with no host.
_MARKER = re.compile(r"@|[+-]{1,2}|_{1,2}|~~|\d{1,6}\.")
_DIFF_HEADER = re.compile(r"(?:^(?:---|\+\+\+) |^diff --git .*)\"?\Z", re.MULTILINE)
# What may follow a path within a run: `src/a.py-12-text` is a line of context, and `src/a.py@HEAD` a revision.
_SUFFIX = re.compile(r"-\d+-|@\w+\Z|(?:_{1,2}|~~)[.-]*\Z")
# Chinese and Japanese prose runs straight into a path.
_UNSPACED = re.compile(r"^[\u3040-\u9fff]+|(?<=[a-zA-Z0-9])[\u3040-\u9fff][^/.]*$")
_MAX_PATH = 4096
_Span = tuple[int, int]  # How much of a path comes before its first run, and its whole length.


class Mention(NamedTuple):
    path: str
    start: int
    end: int
    is_known: bool = True  # Otherwise it only looks like one of the repo's paths.


class PathFinder:
    """Only a whole path counts: neither a bare file name nor the tail of a longer path does."""

    def __init__(self, files: Iterable[str]) -> None:
        written = {undressed(path): path for path in files}
        decoded = {_web_decoded(spelling): spelling for spelling in written if WEB_ESCAPE.search(spelling)}
        self._files: MutableMapping[str, str] = {
            plain: written[spelling] for plain, spelling in decoded.items()
        } | written
        # Where a repo has both `a b` and `a%20b`, the second is no escape.
        literal = (re.escape(spelling) for plain, spelling in decoded.items() if plain in written)
        self._web_escape = re.compile("|".join([*literal, f"({WEB_ESCAPE.pattern})"]))
        self._names = frozenset(written.values())
        self._folders: MutableMapping[str, None] = {
            path[:cut]: None for path in written for cut in _slashes(path)
        }
        # A tool that shortens a path names no file, and no missing one either.
        self._tails = cache(lambda: {path[cut + 1 :] for path in written for cut in _slashes(path)})
        self._extensions = {posixpath.splitext(path)[1] for path in self._files} - {""}
        self._top_extensions = {posixpath.splitext(path)[1] for path in self._files if "/" not in path}
        # A path with a space, bracket or the like is more than one run of plain characters. It is
        # looked up by its first run, which gives where it may start and how long it may be.
        spans: dict[str, set[_Span]] = {}
        for path in self._files:
            if (run := _RUN.search(path)) and run.group() != path:
                spans.setdefault(run.group(), set()).add((run.start(), len(path)))
        self._spans: MutableMapping[str, list[_Span]] = {
            run: _longest_first(found) for run, found in spans.items()
        }

    def __contains__(self, path: str) -> bool:
        return path in self._names

    def including(self, paths: Iterable[str]) -> "PathFinder":
        """One that finds these paths too, such as those that a scenario adds to the repo."""
        if not (more := frozenset(paths) - self._names):
            return self
        added, wider = PathFinder(more), copy(self)
        spans = {run: _longest_first({*own, *self._spans.get(run, ())}) for run, own in added._spans.items()}
        wider._spans = ChainMap(spans, self._spans)
        wider._files = ChainMap(added._files, self._files)
        wider._folders = ChainMap(added._folders, self._folders)
        wider._extensions = self._extensions | added._extensions
        return wider

    def find(self, text: str, root: str) -> tuple[str, ...]:
        """The files in `text`, once each, in its order. `root` is where the repo lay."""
        mentions = self.mentions(self.under_folders(self.spelt_out(text, root), root), root)
        return tuple(dict.fromkeys(each.path for each in mentions if each.is_known))

    def spelt_out(self, text: str, root: str) -> str:
        """The text with no escapes, and with paths in the repo made relative. Its lines stay the same."""
        text = without_colour(text)
        for _ in range(2):  # JSON is often sent inside a JSON string.
            if "\\" in text:
                text = unescaped(_BACKSLASHED.sub(self._with_slashes, text), newline="\r")
        if "%" in text or "&" in text:
            text = self._web_escape.sub(lambda found: web_character(found[1]) if found[1] else found[0], text)
        text = _IDLE_SLASHES.sub("/", unicodedata.normalize("NFC", text))
        return _relative(text, root)

    def under_folders(self, text: str, root: str) -> str:
        return with_folders(text, root, self._folders, self._path_length)

    def mentions(self, text: str, root: str) -> Iterator[Mention]:
        """Of a text that is spelt out."""
        taken = 0
        for run in _RUN.finditer(text):
            name = run.group()
            # Most runs are words, or code such as `self.name`.
            ending = name[name.rfind(".") + 1 :]
            is_word = ending == name or (
                ending.isalnum() and ending.isascii() and f".{ending}" not in self._extensions
            )
            may_be_path = not is_word or "/" in name or name in self._files or name in self._spans
            if may_be_path and run.start() >= taken and (found := self._mention(text, run, root)):
                taken = found.end
                yield found

    def _mention(self, text: str, run: re.Match[str], root: str) -> Mention | None:
        start, written = run.start(), run.group()
        if text[start - 1 : start] == "\\":  # The end of a longer path, as Windows writes it.
            return None
        for name in _meanings(written, text, start, posixpath.basename(root)):
            if found := self._odd_path(text, start, run.end(), name):
                return found
            if path := self._plain_path(name):
                end = run.end() - (len(name) - name.find(path) - len(path))
                is_word = "." not in path and "/" not in path and not written.startswith("./")
                return (
                    None
                    if is_word and not _is_field(text, start, end)
                    else Mention(self._files[path], start, end)
                )
        return self._unknown_path(written.rstrip(".-"), start)

    def _odd_path(self, text: str, start: int, end: int, run: str) -> Mention | None:
        for lead, length in self._spans.get(run) or self._spans.get(run.rstrip(".")) or ():
            begin, stop = start - lead, end + length - lead - len(run)
            path = text[begin:start] + run + text[end:stop] if begin >= 0 else ""
            if (
                (path := path[:length]) in self._files
                and len(path) == length
                and not _CONTINUES.match(text, stop)
            ):
                before = text[max(begin - 3, 0) : begin].removesuffix("./")
                if not lead or not re.search(r"(?:[\w./+~$-]|\w@)\Z", before):
                    return Mention(self._files[path], begin, stop)
        return None

    def _plain_path(self, run: str) -> str | None:
        if run in self._files:
            return run
        if (trimmed := run.rstrip(".-")) in self._files:
            return trimmed
        if not run.isascii() and (bare := _UNSPACED.sub("", run[:_MAX_PATH])) in self._files:
            return bare
        cuts = (run[: suffix.start()] for suffix in _SUFFIX.finditer(run, 0, _MAX_PATH))
        return next((path for path in cuts if path in self._files), None)

    def _unknown_path(self, written: str, start: int) -> Mention | None:
        extension = written[written.rfind(".") :]
        if extension not in (self._extensions if "/" in written else self._top_extensions):
            return None
        path = posixpath.normpath(written)
        is_ours = (
            re.match(r"\.?\w", path) and "..." not in path and path != extension and len(path) < _MAX_PATH
        )
        return (
            Mention(path, start, start + len(written), False)
            if is_ours and path not in self._tails()
            else None
        )

    def has_folder(self, path: str) -> bool:
        return path in self._folders

    def _path_length(self, text: str) -> int:
        run = _RUN.search(text)
        found = run and self._mention(text, run, "")
        return found.end if found and found.is_known and found.start == 0 else 0

    def _with_slashes(self, run: re.Match[str]) -> str:
        r"""In `src\new.py` the backslash is no escape, if the repo has that file."""
        slashed = re.sub(r"\\+", "/", run.group())
        return (
            slashed if self._path_length(slashed + run.string[run.end() : run.end() + 256]) else run.group()
        )


def _longest_first(spans: Iterable[_Span]) -> list[_Span]:
    return sorted(spans, key=lambda span: (-span[1], span[0]))


def _slashes(path: str) -> Iterator[int]:
    cut = -1
    while (cut := path.find("/", cut + 1)) >= 0:
        yield cut


def _web_decoded(text: str) -> str:
    return unicodedata.normalize("NFC", WEB_ESCAPE.sub(lambda found: web_character(found[0]), text))


def _relative(text: str, root: str) -> str:
    def here(found: re.Match[str]) -> str:
        # A link may put a folder before the root, as /private on macOS.
        return " ." if _RUN.match(text, found.start() - 1, found.start()) and found.start() else "."

    name = root.rstrip("/").rpartition("/")[2]
    return _root_pattern(root).sub(here, text) if name and (name in text or not name.isalnum()) else text


@lru_cache(64)
def _root_pattern(root: str) -> re.Pattern[str]:
    plain = undressed(root.rstrip("/"))
    spellings = "|".join(map(re.escape, {plain, _web_decoded(plain)}))
    return re.compile(rf"(?:file:(?://(?:localhost)?)?)?(?:{spellings})(?=/|:?$)", re.MULTILINE)


def _meanings(run: str, text: str, start: int, root_name: str) -> Iterator[str]:
    """The repo's paths that a run may stand for, the likeliest first."""
    yield run.removeprefix("./")
    if marker := _MARKER.match(run):
        run = run[marker.end() :]
        yield run
    if "/" not in run:
        return
    if run.startswith(("./", "../")) or "/../" in run:
        # A last letter keeps the slash of a run that goes on, as in `./app/(shop)/page.tsx`.
        run = posixpath.normpath(run + "x")[:-1].removeprefix(f"../{root_name}/")
        yield run
    first, _, rest = run.partition("/")
    before = text[max(start - 512, 0) : start]
    if first == "":
        if before.endswith("file:") and rest.startswith("/"):
            yield rest[1:].removeprefix("./")
        elif "/" in rest and before[-1:] in " \t\r\n\"'`(<":
            yield rest
    elif first == root_name or (first in ("a", "b") and _DIFF_HEADER.search(before)):
        yield rest


def _is_field(text: str, start: int, end: int) -> bool:
    """A top-level name with no dot, such as `build`, is also a word: it counts only as a field of its own."""
    before, after = text[max(start - 80, 0) : start], text[end : end + 3]
    if re.match(r":\d|[ #]L\d", after):
        return True
    opens = re.search(r"(?:(?:\A|[\r\n])[ \u2500-\u257f\xa0]*|[\t\0\"'`])\Z", before)
    return bool(opens and re.match(r"\Z|[\r\n\t\0:\"'`]", after))
