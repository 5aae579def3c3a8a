"""Finds a repo's own paths in text, whatever their dress, in time that does not grow with the repo."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

_COLOUR = re.compile(r"(?:\x1b|\\u001[bB])(?:\[[0-?]*[ -/]*[@-~]|\]8;[^;\n]{0,200};|\\)")
_ESCAPE = re.compile(r"((?:\\u[0-9a-fA-F]{4})+)|((?:\\[23][0-7][0-7]){2,})|\\([nrt\\/\"'_*\[\]()])")
_WHITE_SPACE = {"n": "\n", "r": "\r", "t": "\t"}
_FILE_URI = re.compile(r"file:(?://(?:localhost)?)?(/[^\s\"<>`]*)")
_PLAIN = r"[\w./@+~$-]"
_RUN = re.compile(_PLAIN + "+")
_CONTINUES = re.compile(r"[\w/@+~$]|[.-]+\w")
# As in `src/a.py-12-text`, a line of context.
_LINE_SUFFIX = re.compile(r"-\d+-")
# Chinese and Japanese prose runs straight into a path.
_UNSPACED = re.compile(r"^[\u3040-\u9fff]+|(?<=[a-zA-Z0-9])[\u3040-\u9fff][^/.]*$")
_MAX_PATH = 4096


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def undressed(text: str) -> str:
    """The text without colour codes and JSON, git or Markdown escapes."""
    text = without_colour(text)
    for _ in range(2):  # JSON is often sent inside a JSON string.
        text = _ESCAPE.sub(_unescape, text) if "\\" in text else text
    return unicodedata.normalize("NFC", text)


def _unescape(match: re.Match[str]) -> str:
    utf16, octal, single = match.groups()
    if utf16:
        return bytes.fromhex(utf16.replace("\\u", "")).decode("utf-16-be", "replace")
    if octal:
        return bytes(int(byte, 8) for byte in octal.split("\\")[1:]).decode(errors="replace")
    return _WHITE_SPACE.get(single, single)


class PathFinder:
    """Only a whole path counts: neither a bare file name nor the tail of a longer path does."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = {undressed(path): path for path in files}
        # A path with a space, bracket or the like is more than one run of plain characters. It is
        # looked up by its first run, which gives where it may start and how long it may be.
        spans: dict[str, set[tuple[int, int]]] = {}
        for path in self._files:
            if (run := _RUN.search(path)) and run.group() != path:
                spans.setdefault(run.group(), set()).add((run.start(), len(path)))
        self._spans = {run: sorted(found, key=lambda span: -span[1]) for run, found in spans.items()}

    def find(self, text: str, root: str) -> tuple[str, ...]:
        """The files that `text` names, once each, in its order. `root` is where the repo lay."""
        text = _relative(undressed(text), undressed(root))
        found: dict[str, None] = {}
        taken = 0
        for run in _RUN.finditer(text):
            if run.start() < taken:
                continue
            name = run.group()
            while name.startswith("./"):
                name = name[2:]
            start = run.end() - len(name)
            path = self._odd_path(text, start, name) or self._plain_path(name)
            if path and _stands_as_path(text, start, path):
                found[self._files[path]] = None
                taken = start + len(path) - path.find(name[: len(path)])
        return tuple(found)

    def _odd_path(self, text: str, start: int, run: str) -> str | None:
        for lead, length in self._spans.get(run) or self._spans.get(run.rstrip(".")) or ():
            begin = start - lead
            path = text[begin : begin + length] if begin >= 0 else ""
            if path in self._files and not _CONTINUES.match(text, begin + length):
                before = text[max(begin - 3, 0) : begin]
                if not lead or not re.search(_PLAIN + r"\Z", before.removesuffix("./")):
                    return path
        return None

    def _plain_path(self, run: str) -> str | None:
        if run in self._files:
            return run
        if (trimmed := run.rstrip(".-")) in self._files:
            return trimmed
        if not run.isascii() and (bare := _UNSPACED.sub("", run)) in self._files:
            return bare
        if "-" not in run:
            return None
        cuts = (run[: suffix.start()] for suffix in _LINE_SUFFIX.finditer(run, 0, _MAX_PATH))
        return next((path for path in cuts if path in self._files), None)


def _relative(text: str, root: str) -> str:
    if "file:" in text:
        text = _FILE_URI.sub(lambda uri: " " + unicodedata.normalize("NFC", unquote(uri.group(1))), text)
    return text.replace(root.rstrip("/") + "/", " ./") if root.strip("/") else text


def _stands_as_path(text: str, start: int, path: str) -> bool:
    """A top-level name with no dot, such as `build`, is also a word: it counts only as a field of its own."""
    if "." in path or "/" in path:
        return True
    before, after = text[max(start - 80, 0) : start], text[start + len(path) : start + len(path) + 3]
    if before.endswith("./") or re.match(r":\d| L\d", after):
        return True
    return bool(re.search(r"(?:(?:\A|\n) *|[\t\0\"'`])\Z", before) and re.match(r"\Z|[\r\n\t\0:\"'`]", after))
