"""The one-file edit: which file to change, and what to append to it."""

import re
from collections.abc import Sequence
from pathlib import Path
from posixpath import basename, splitext

from runner.cases.source.census import take_census
from runner.cases.source.contents import is_plain, read_source, unreadable
from runner.cases.source.languages import LANGUAGES, is_peripheral, language_of, readable_files
from runner.errors import CellError

_MOST_CANDIDATES = 40
_MOST_SWITCHED = 19
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./-]+")
# Entry points, and files that are built for one platform only.
_SPECIAL_STEM = re.compile(
    r"_.*|index|main|mod|lib|.*-info"
    r"|(?:.*_)?(?:windows|linux|darwin|macos|unix|\w*bsd|plan9|solaris|android|ios|js|wasm|amd64|arm64|arm|386)"
)
_SUFFIXES = ", ".join(suffix for language in LANGUAGES for suffix in language.suffixes)


def choose_touch_file(root: Path, files: Sequence[str], language: str) -> str:
    """A source file that any indexer would cover, of middling size for the repo."""
    usable: dict[str, tuple[bool, ...]] = {}
    for file in _by_promise(root, readable_files(language, files))[:_MOST_CANDIDATES]:
        source = read_source(root, file)
        if source or (root / file).stat().st_size == 0:
            census = take_census(file, source)
            declares = any(each.top_level for each in census.declarations)
            usable[file] = (census.clean, is_plain(source), declares)
            if all(usable[file]):
                return file
    if not usable:
        raise CellError(
            f'"touch" found no source file to change in {root}; it needs a text file of at most 1 MiB '
            f'({_SUFFIXES}), so check the repo\'s "language" and "exclude", or leave the scenario out'
        )
    return max(usable, key=usable.__getitem__)


def other_files(root: Path, files: Sequence[str], language: str, touched: str) -> tuple[str, ...]:
    """What a switch of commits changes besides the touched file. The first is as ordinary as that is."""
    rest = [file for file in readable_files(language, files) if file != touched]
    usable = [file for file in _by_promise(root, rest)[:_MOST_CANDIDATES] if read_source(root, file)]
    first = [choose_touch_file(root, usable, language)] if usable else []
    return tuple(dict.fromkeys((*first, *usable)))[:_MOST_SWITCHED]


def renamed(file: str) -> str:
    """A Rust file counts only while its parent module names it, so it moves to that module's other place."""
    stem, suffix = splitext(file)
    return f"{stem}/mod.rs" if suffix == ".rs" else f"{stem}_moved{suffix}"


def declaration(file: str, symbol: str) -> str:
    """Text to append to `file` that declares `symbol` at its top level."""
    language = language_of(file)
    if language is None:
        raise CellError(f'"touch" cannot declare a symbol in {file}; it knows the suffixes {_SUFFIXES}')
    return "\n" + language.declaration.replace("NAME", symbol) + "\n"


def _by_promise(root: Path, files: Sequence[str]) -> list[str]:
    try:
        sizes = {file: (root / file).lstat().st_size for file in files if not (root / file).is_symlink()}
    except OSError as error:
        raise unreadable(root, error.filename, error) from None
    central = [size for file, size in sizes.items() if size and not is_peripheral(file)]
    middle = sorted(central)[len(central) // 2] if central else 0
    return sorted(sizes, key=lambda file: (_oddities(file), not sizes[file], abs(sizes[file] - middle), file))


def _oddities(file: str) -> tuple[bool, ...]:
    stem, suffix = splitext(basename(file))
    language = language_of(file)
    return (
        is_peripheral(file),
        language is None or suffix != language.suffixes[0],
        not _PLAIN_PATH.fullmatch(file),
        _SPECIAL_STEM.fullmatch(stem) is not None,
    )
