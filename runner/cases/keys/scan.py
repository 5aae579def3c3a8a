"""Ground truth for text search: a plain scan of every file."""

from collections.abc import Sequence
from pathlib import Path

from runner.cases.source.contents import unreadable
from runner.spec.case import Expect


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
