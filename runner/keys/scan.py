"""Ground truth for text search: a plain scan of every file."""

import codecs
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from runner.keys.contents import unreadable
from runner.spec.case import Expect
from runner.spec.scenario import Scan


def scan_files(root: Path, files: Sequence[str], needles: Sequence[tuple[str, Scan]]) -> list[Expect]:
    """For each literal, the files that hold it. Binary files and links are optional: tools differ."""
    searches = {needle: _Search(*needle) for needle in needles}
    for file in files if searches else ():
        path = root / file
        try:
            is_link = path.is_symlink()
            data = path.read_bytes() if path.is_file() else b""
        except OSError as error:
            raise unreadable(root, file, error) from None
        content = _Content(data)
        is_optional = is_link or b"\0" in data
        for search in searches.values():
            if data and search.finds(content):
                (search.optional if is_optional else search.files).append(file)
    found = (searches[needle] for needle in needles)
    return [Expect(files=tuple(search.files), optional=tuple(search.optional)) for search in found]


class _Content:
    """One file in each form that a search asks for, made at most once."""

    def __init__(self, data: bytes) -> None:
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data
        self.data = data + b"\n" + data.decode("utf-16", errors="replace").encode() if is_utf16 else data

    @cached_property
    def text(self) -> str:
        return self.data.decode(errors="replace")

    @cached_property
    def lower(self) -> bytes:
        return self.data.lower()


class _Search:
    def __init__(self, literal: str, scan: Scan) -> None:
        self.files: list[str] = []
        self.optional: list[str] = []
        self._scan = scan
        self._bytes = literal.encode(errors="surrogateescape")
        escaped = re.escape(literal)
        # The literal leads the pattern, which lets the engine skip ahead to it.
        pattern = rf"{escaped}(?<!\w{escaped})(?!\w)" if scan.word else escaped
        self._pattern = re.compile(pattern, re.IGNORECASE if scan.ignore_case else 0)

    def finds(self, content: _Content) -> bool:
        if not self._scan.ignore_case:
            present = self._bytes in content.data
        elif self._bytes.isascii():
            present = self._bytes.lower() in content.lower
        else:
            return self._pattern.search(content.text) is not None
        return present and (not self._scan.word or self._pattern.search(content.text) is not None)
