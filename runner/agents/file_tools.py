"""Glob, grep, read and bash, for a driver that brings none. A docstring here is what the model is told."""

import itertools
import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from runner.agents.confinement import (
    RESULT_CHARACTERS,
    TOOL_SECONDS,
    clip,
    confine,
    confine_pattern,
    is_inside,
)
from runner.agents.shell import admit

_MOST_FILES = 200
_MOST_MATCHES = 250
_LINE_CHARACTERS = 500


@dataclass(frozen=True)
class FileTools:
    root: Path  # With links resolved.

    def glob(self, pattern: str, path: str = ".") -> str:
        """Lists the files whose paths match a pattern.

        Args:
            pattern: A glob such as `src/**/*.py` or `*.{c,h}`. Without a slash it matches at any depth.
            path: The directory to look in.
        """
        return _first(_MOST_FILES, map(self._name, self._files(path, pattern)))

    def grep(
        self,
        pattern: str,
        path: str = ".",
        glob: str = "*",
        ignore_case: bool = False,
        files_only: bool = False,
    ) -> str:
        """Searches the contents of files, and gives each matching line as path:line:text.

        Args:
            pattern: A regular expression, in Python's syntax.
            path: The file or directory to search.
            glob: Search only the files that match this glob.
            ignore_case: Whether to ignore case.
            files_only: Give only the paths of the files that match.
        """
        search = re.compile(pattern, re.MULTILINE | (re.IGNORECASE if ignore_case else 0)).search

        def matches() -> Iterator[str]:
            for file in self._files(path, glob):
                text = file.read_text("utf-8-sig", "replace") if os.access(file, os.R_OK) else ""
                if "\0" in text or not search(text):
                    continue
                if files_only:
                    yield self._name(file)
                    continue
                for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
                    if search(line):
                        yield f"{self._name(file)}:{number}:{line[:_LINE_CHARACTERS]}"

        return _first(_MOST_MATCHES, matches())

    def read(self, path: str, offset: int = 1, limit: int = 2000) -> str:
        """Reads a text file, with line numbers.

        Args:
            path: The file.
            offset: The first line to read, counted from 1.
            limit: The most lines to read.
        """
        first = max(offset, 1)
        with confine(path, self.root).open(encoding="utf-8-sig", errors="replace") as file:
            lines = itertools.islice(enumerate(file, 1), first - 1, first - 1 + max(limit, 0))
            return clip("".join(f"{number}\t{line}" for number, line in lines))

    def bash(self, command: str) -> str:
        """Runs a read-only shell command in the working directory.

        Args:
            command: The command line.
        """
        with subprocess.Popen(
            ["/bin/sh", "-c", admit(command, self.root)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stdout
            timer = threading.Timer(TOOL_SECONDS, _kill_group, [process.pid])
            timer.start()
            output = process.stdout.read(RESULT_CHARACTERS + 1)
            timer.cancel()
            if len(output) > RESULT_CHARACTERS:
                _kill_group(process.pid)
                return clip(output)
        return clip(output) + (f"\n[Exit code {process.returncode}.]" if process.returncode else "")

    def _name(self, file: Path) -> str:
        return str(file.relative_to(self.root))

    def _files(self, path: str, pattern: str) -> Iterator[Path]:
        top = confine(path, self.root)
        top.stat()  # A missing path is an error, not an empty result.
        confine_pattern(pattern, self.root, top)
        if top.is_file():
            yield top
            return
        if pattern.startswith(f"{self.root}/"):
            top, pattern = self.root, pattern.removeprefix(str(self.root))
        wanted = GitIgnoreSpec.from_lines(_alternatives(re.sub(r"^\./", "/", pattern)))
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name != ".git")
            for file in (Path(folder, name) for name in sorted(names)):
                reachable = not file.is_symlink() or is_inside(file, self.root)
                if reachable and wanted.match_file(file.relative_to(top)) and file.is_file():
                    yield file


def _alternatives(pattern: str) -> list[str]:
    if not (braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [whole for choice in braces[1].split(",") for whole in _alternatives(before + choice + after)]


def _first(most: int, lines: Iterator[str]) -> str:
    found = list(itertools.islice(lines, most + 1))
    if len(found) > most:
        found[most] = f"[Only the first {most} are shown.]"
    return clip("\n".join(found) or "Nothing matches.")


def _kill_group(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
