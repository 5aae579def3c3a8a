"""Ground truth for text search: a plain scan of every file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from runner.cases.source.contents import biggest_first, read_source, unreadable
from runner.cases.source.languages import language_of
from runner.spec.case import Expect

_DECOYS = 3


def scan_files(
    root: Path, files: Sequence[str], literals: Sequence[str], *, ignore_case: bool = False
) -> list[Expect]:
    """For each literal, the files that hold it. Binary files and links are optional: tools differ.

    `ignore_case` folds ASCII letters only.
    """
    fold = bytes.lower if ignore_case else bytes
    needles = {literal: fold(literal.encode(errors="surrogateescape")) for literal in literals}
    expected: dict[str, list[str]] = {literal: [] for literal in needles}
    optional: dict[str, list[str]] = {literal: [] for literal in needles}
    for file in files if needles else ():
        path = root / file
        try:
            is_link = path.is_symlink()
            data = path.read_bytes() if path.is_file() else b""
        except OSError as error:
            raise unreadable(root, file, error) from None
        is_binary = b"\0" in data
        holders = optional if is_link or is_binary else expected
        # Some tools also search what looks binary as UTF-16.
        content = fold(data + b"\n" + data.decode("utf-16", errors="replace").encode() if is_binary else data)
        for literal, needle in needles.items():
            if data and needle in content:
                holders[literal].append(file)
    return [Expect(files=tuple(expected[each]), optional=tuple(optional[each])) for each in literals]


class Decoys:
    """Files that a search for a string has no reason to name."""

    def __init__(self, root: Path, files: Sequence[str]) -> None:
        self._root = root
        self._candidates = sorted(biggest_first(root, files), key=lambda file: language_of(file) is None)

    def added_to(self, scanned: Expect, literal: str) -> Expect:
        """A tool may ignore letter case or search file names too, and still be honest."""
        holders, folded = {*(scanned.files or ()), *scanned.optional}, literal.casefold()

        def is_decoy(file: str) -> bool:
            text = "" if file in holders else read_source(self._root, file).decode(errors="replace")
            return bool(text) and folded not in f"{file}\n{text}".casefold()

        decoys = tuple(islice(filter(is_decoy, self._candidates), _DECOYS))
        return replace(scanned, decoy_files=decoys if len(decoys) == _DECOYS else ())
