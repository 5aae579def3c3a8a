"""Keeps an agent's paths inside the repo. This checks arguments; it is not a sandbox."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

RESULT_CHARACTERS = 30_000
TOOL_SECONDS = 120.0
_SEPARATORS = re.compile(r"""[=:,@"']""")


class RefusedError(Exception):
    """Its text is the tool's result."""


def clip(text: str) -> str:
    if len(text) <= RESULT_CHARACTERS:
        return text or "(no output)"
    return f"{text[:RESULT_CHARACTERS]}\n[Cut off after {RESULT_CHARACTERS} characters.]"


def is_inside(path: str | Path, root: Path) -> bool:
    try:
        return Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root))
    except (ValueError, OSError):
        return False


def confine(path: str, root: Path, base: Path | None = None) -> Path:
    """Where a path from `base` leads, with links followed."""
    whole = (base or root) / path
    # Programs differ on whether `link/..` is the link's folder or the parent of its target.
    readings = (whole, os.path.normpath(whole))
    if path == "~" or path.startswith("~/") or not all(is_inside(reading, root) for reading in readings):
        raise RefusedError(f"Refused: {path} is outside the working directory.")
    return Path(os.path.realpath(whole))


def confine_pattern(pattern: str, root: Path, base: Path) -> None:
    if ".." in re.split(r"[/{},]", pattern) or re.search(r"[{,][/~]", pattern):
        raise RefusedError(f"Refused: {pattern} may lead outside the working directory.")
    confine(pattern, root, base)


def confine_if_path(text: str, root: Path) -> None:
    """For text that may be a query: `/api/users` passes, because the machine has no `/api`."""
    text = text.removeprefix("file://")
    if text.startswith("/"):
        top = text.lstrip("/").partition("/")[0]
        if not os.path.lexists(f"/{top}") and not re.search(r"[*?\[{]", top) and "/../" not in text:
            return
    confine(text, root)


def confine_argument(argument: str, root: Path) -> None:
    """Also finds a path in `--from=PATH`, `-fPATH`, a list or a JSON string."""
    for piece in {argument, *_SEPARATORS.split(argument), *_attached_values(argument)}:
        confine_if_path(piece, root)


def _attached_values(argument: str) -> Iterator[str]:
    if flags := re.match(r"-[A-Za-z0-9]+", argument):
        yield from (argument[start:] for start in range(2, flags.end() + 1))


def confine_values(value: object, root: Path) -> None:
    """Checks every string in a tool's JSON arguments."""
    if isinstance(value, str):
        confine_if_path(value, root)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            confine_values(item, root)
