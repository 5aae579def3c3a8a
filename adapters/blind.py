"""Replies that look nothing up, to show what a task gives away. It runs in the repo, and prints one reply."""

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

VERSION = "1"
SOURCE = re.compile(r"\.(?:c|cc|cpp|cs|go|h|java|jsx?|py|rb|rs|tsx?)")
IMPORT = re.compile(r"^\s*(?:from|import|use|using|#include|require\w*)\b.*", re.MULTILINE)


def every_file() -> list[Path]:
    found: list[Path] = []
    for folder, folders, names in os.walk("."):
        folders[:] = sorted(name for name in folders if name != ".git")
        found += (Path(folder, name) for name in sorted(names))
    return [path for path in found if path.is_file()]


def sources() -> list[Path]:
    return [path for path in every_file() if SOURCE.fullmatch(path.suffix)]


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def by(measure: Callable[[Path], float], paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=measure, reverse=True)


def most_imported() -> list[Path]:
    paths = sources()
    words = Counter(
        word for path in paths for word in set(re.findall(r"\w+", " ".join(IMPORT.findall(text_of(path)))))
    )
    return by(lambda path: words[path.stem], paths)


def lines_of(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        yield from (f"{path}:{number}:{line}" for number, line in enumerate(text_of(path).split("\n"), 1))


def as_range(line: object) -> object:
    return f"{line}:1-{len(text_of(line).splitlines()) or 1}" if isinstance(line, Path) else line


def own(question: argparse.Namespace) -> list[Path]:
    """The file that the question gives, if it gives one."""
    return [Path(question.file)] if os.path.isfile(question.file) else []


def echo(question: argparse.Namespace) -> list[str]:
    return [":".join(filter(None, (question.file, question.line))), question.words]


REPLIES: dict[str, Callable[[argparse.Namespace], Iterable[object]]] = {
    "nothing": lambda _: [],
    "every-file": lambda _: every_file(),
    "every-line": lambda _: lines_of(sources()),
    "biggest": lambda _: by(os.path.getsize, sources()),
    "newest": lambda _: by(lambda path: max(os.path.getmtime(path), os.path.getctime(path)), every_file()),
    "most-imported": lambda _: most_imported(),
    "echo": echo,
    "own-file": own,
    "own-lines": lambda question: lines_of(own(question)),
    "own-folder": lambda question: [
        path for path in sources() if any(path.parent == each.parent for each in own(question))
    ],
}


def reply(arguments: list[str]) -> str:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version=VERSION)
    parser.add_argument("reply", choices=REPLIES)
    parser.add_argument("--most", type=int, default=0, help="how many lines to print; 0 is all")
    parser.add_argument("--ranges", action="store_true", help="name each file as the range of all its lines")
    for name in ("words", "file", "line"):
        parser.add_argument(f"--{name}", default="", help="a part of the question")
    question = parser.parse_args(arguments)
    lines = list(REPLIES[question.reply](question))[: question.most or None]
    return "".join(f"{as_range(line) if question.ranges else line}\n" for line in lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(reply(sys.argv[1:]).encode(errors="surrogateescape"))
