"""The answer that a patch gives: the files that it changes, or the functions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from runner.spec.case import Case, Location

KEY = "the functions that each patch changes"


class PatchError(Exception):
    """The text is no unified diff, or was made for other files."""


def changed_files(patch: str) -> list[str]:
    """Under the names that they had before it. No search can find a file that it adds."""
    return list(dict.fromkeys(map(_path, _parse(patch))))


def with_changed_functions(case: Case, read: Callable[[str], bytes]) -> Case:
    """What it changes outside any function is optional, or is the answer if it changes none."""
    from runner.cases.source.functions import changed_functions, functions_in

    assert case.expect
    functions: list[Location] = []
    others: list[Location] = []
    for patched in _parse(case.patch):
        file = _path(patched)
        if patched.is_removed_file or not patched:
            others.append(Location(file))
            continue
        before = read(file)
        after, runs = _apply(patched, before.decode(errors="replace").removesuffix("\n").split("\n"))
        changed = changed_functions(functions_in(file, before), functions_in(file, after.encode()))
        functions += (each.location(file) for each in changed)
        others += (
            Location(file, first, last)
            for first, last in runs
            if not any(each.first <= last and first <= each.last for each in changed)
        )
    optional = (*case.expect.optional, *map(str, others if functions else ()))
    expect = replace(case.expect, locations=tuple(dict.fromkeys(functions or others)), optional=optional)
    return replace(case, expect=expect, key=KEY, patch="")


def _parse(patch: str) -> list[PatchedFile]:
    try:
        files = PatchSet(patch.replace("\r\n", "\n"))
    except UnidiffParseError:
        raise PatchError from None
    if not files:
        raise PatchError
    return [each for each in files if not each.is_added_file]


def _path(patched: PatchedFile) -> str:
    source, target = _unquoted(patched.source_file), _unquoted(patched.target_file)
    return source.removeprefix("a/") if target.startswith(("b/", "/dev/null")) else source


def _unquoted(name: str) -> str:
    """Git writes the bytes of an unusual name in octal."""
    if not name.startswith('"'):
        return name
    plain = re.sub(
        rb"\\([0-3][0-7]{2})|\\(.)", lambda found: found[2] or bytes([int(found[1], 8)]), name[1:-1].encode()
    )
    return plain.decode(errors="replace")


def _apply(patched: PatchedFile, lines: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The new text, and the first and last old line of each change."""
    after: list[str] = []
    runs: list[tuple[int, int]] = []
    done = 0
    bare = [line.strip() for line in lines]
    for hunk in patched:
        start = _start(hunk, bare, done)
        after += (*lines[done:start], *(line.value.rstrip("\n") for line in hunk.target_lines()))
        runs += ((max(first, 1), min(last, len(lines))) for first, last in _runs(hunk, start))
        done = start + hunk.source_length
    return "\n".join((*after, *lines[done:], "")), runs


def _start(hunk: Hunk, lines: list[str], earliest: int) -> int:
    """Counted from 0. As with `git apply`, it may lie elsewhere than its header says."""
    old = [line.value.strip() for line in hunk.source_lines()]
    stated = hunk.source_start - bool(old)
    for start in sorted(range(earliest, len(lines) + 1), key=lambda at: abs(at - stated)):
        if lines[start : start + len(old)] == old:
            return start
    raise PatchError


def _runs(hunk: Hunk, passed: int) -> Iterator[tuple[int, int]]:
    """Lines that are only added stand for the two around them."""
    lines = (line for line in hunk if line.is_context or line.is_added or line.is_removed)
    for is_context, run in groupby(lines, key=lambda line: line.is_context):
        old = sum(not line.is_added for line in run)
        if not is_context:
            yield (passed + 1, passed + old) if old else (passed, passed + 1)
        passed += old
