"""Follows a command to the code that it would run: through wrappers, links, imports and search paths.

It reads and does not trace, so it errs both ways. A file too many only costs a new measurement.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from runner.provision.clients import script
from runner.provision.digests import MANIFESTS, SCRIPTS, first_files_under, is_code

_SYSTEM = re.compile(r"/(usr/)?(bin|sbin|lib\w*|share|include|etc|dev|proc|sys|System)(/|$)")
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH")
_WORD = re.compile(r"[\w@.+/-]+")
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\w+")
_MODULES = re.compile(
    r"""(?:^|[;:"'])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+([\w., \t]+))"""
    r"""|(?:import_module|run_module)\(["'](\w+)|(?<!\S)-[BEIOPSsu]*m\s+(\w+)""",
    re.MULTILINE,
)
_PACKAGES = re.compile(r"""\b(?:require|import|from)\s*\(?\s*["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""")
_COMPLETIONS = ("", *SCRIPTS, "/index.js", "/index.ts")
_SCRIPT_BYTES = 1 << 20
_MOST_SCRIPTS = 5000
_ASKING_SECONDS = 60


class CodeSearch:
    """`env` is the tool's. Nothing in the `known` folders, or of the system's, counts as the user's code."""

    def __init__(self, env: Mapping[str, str], known: Iterable[str | Path]) -> None:
        self._env = env
        self._known = [os.path.realpath(folder) for folder in known]
        self._found: set[Path] = set()
        self._unread: list[Path] = []
        self._read: set[Path] = set()
        self._pythons: set[str] = set()
        self._modules: set[str] = set()
        self._asked: set[tuple[str, str]] = set()
        self._folders = {
            Path(each) for name in _SEARCH_PATHS for each in env.get(name, "").split(":") if each
        }

    def command(self, argv: Sequence[str]) -> None:
        """The words of an installed program are its own; those of any other may name a program, as in `sh -c`."""
        program = self._on_path(argv[0]) if argv else None
        self.settings(argv)
        if program and not self._is_known(program):
            self._programs(word for part in argv for word in _WORD.findall(part))
        self._note_modules("\n".join(argv))

    def settings(self, texts: Iterable[str]) -> None:
        """Any absolute path in them. A relative one is in the repo's copy."""
        for text in texts:
            words = [text, *_WORD.findall(text)]
            with suppress(ValueError):
                words += shlex.split(text)
            for word in {piece for each in words for piece in (each, *re.split("[=:]", each))}:
                if word.startswith("/") and "\0" not in word:
                    self._path(Path(word.removesuffix("*")))

    def variables(self, names: Iterable[str]) -> None:
        self.settings(self._env[name] for name in names if name not in ("PATH", *_SEARCH_PATHS))

    def found(self) -> list[Path]:
        """Files, and folders whose code counts as a whole."""
        self._resolve_modules()
        while self._unread and len(self._read) < _MOST_SCRIPTS:
            while self._unread and len(self._read) < _MOST_SCRIPTS:
                self._follow(self._unread.pop())
            self._resolve_modules()
        return sorted(path for path in self._found if self._found.isdisjoint(path.parents))

    def _is_known(self, path: str | Path) -> bool:
        return any(map(Path(os.path.realpath(path)).is_relative_to, self._known))

    def _own(self, path: Path) -> Path | None:
        real = Path(os.path.realpath(path))
        is_own = os.path.exists(real) and not _SYSTEM.match(str(real)) and not self._is_known(real)
        return real if is_own else None

    def _on_path(self, word: str) -> str | None:
        is_usable = "\0" not in word and (os.path.isabs(word) or "/" not in word)
        return shutil.which(word, path=self._env.get("PATH")) if is_usable else None

    def _programs(self, words: Iterable[str]) -> None:
        for program in filter(None, map(self._on_path, set(words))):
            self._path(Path(program))

    def _path(self, path: Path) -> None:
        if _PYTHON.fullmatch(path.name) and os.path.isfile(path):
            # Not through its link, which would leave its virtual environment.
            self._pythons |= set() if self._is_known(path.parent) else {str(path)}
        elif path.name == "node" or not (real := self._own(path)):
            return
        elif real.name in MANIFESTS:
            self._path(real.parent)
        elif real.is_dir() and not _is_everyones(real):
            self._found.add(real)
            self._folders.add(real)
        elif real.is_file() and is_code(real):
            self._found.add(real)
            self._unread += [] if real in self._read else [real]

    def _package(self, path: Path) -> None:
        """What an installer put there counts, but what that imports in turn is too much to follow."""
        if not (real := self._own(path)):
            return
        is_new = real not in self._found
        self._found.add(real)
        if is_new and {"site-packages", "dist-packages", "node_modules"}.isdisjoint(real.parts):
            self._unread += filter(is_code, first_files_under(real)) if real.is_dir() else [real]

    def _follow(self, file: Path) -> None:
        if file in self._read or not (text := _script_text(file)):
            return
        self._read.add(file)
        first_line = text.partition("\n")[0] if text.startswith("#!") else ""
        is_shell = file.suffix in (".sh", ".bash") or re.search(r"sh\b", first_line) is not None
        words = set(_WORD.findall(_VARIABLE.sub("", text)))
        self._programs(words if is_shell else _WORD.findall(first_line))
        if is_shell or file.suffix == ".py" or "python" in first_line:
            self._note_modules(text)
            lines = (line for line in text.splitlines() if is_shell or "sys.path" in line)
            self._note_folders(file, " ".join(lines))
        for word in (word for word in words if "/" in word or word.endswith(SCRIPTS)):
            # `$(dirname "$0")/tool` leaves a word that only looks absolute.
            for start in (f"{file.parent}/{word}", *([word] if word.startswith("/") else ())):
                for path in filter(os.path.isfile, (start + ending for ending in _COMPLETIONS)):
                    if not path.endswith(MANIFESTS):  # A script reads one for its version.
                        self._path(Path(path))
        for name in set(_PACKAGES.findall(text)) if file.suffix != ".py" else ():
            places = (*(folder / "node_modules" for folder in file.parents), *sorted(self._folders))
            if package := next(filter(os.path.exists, (place / name for place in places)), None):
                self._package(package)

    def _note_folders(self, file: Path, text: str) -> None:
        """Where a script may look for modules: beside it, and in the folders that it names."""
        if not (file.parent / "__init__.py").exists():
            words = {word.lstrip("/") for word in _WORD.findall(_VARIABLE.sub("", text))}
            starts = (file.parent, file.parent.parent, Path("/"))
            near = (start / word for start in starts for word in {"", *words}) if text else [file.parent]
            self._folders.update(each for each in near if os.path.isdir(each) and not _is_everyones(each))

    def _note_modules(self, text: str) -> None:
        named = (each for found in _MODULES.findall(text) for each in ",".join(found).split(","))
        names = {re.split(r"\W", each.strip())[0] for each in named}
        self._modules |= {name for name in names if name and name not in sys.stdlib_module_names}

    def _resolve_modules(self) -> None:
        for name in self._modules:
            for path in (folder / (name + ending) for folder in self._folders for ending in ("", ".py")):
                if os.path.exists(path):
                    self._package(path)
        for python in self._pythons:
            if names := sorted(name for name in self._modules if (python, name) not in self._asked):
                self._asked.update((python, name) for name in names)
                for place in filter(os.path.isabs, _where_modules_are(python, names, self._env)):
                    self._package(Path(place))


def _is_everyones(folder: Path) -> bool:
    shared = (os.path.expanduser("~"), tempfile.gettempdir(), "/usr/local", "/var/tmp", "/opt")
    return any(Path(os.path.realpath(each)).is_relative_to(os.path.realpath(folder)) for each in shared)


def _script_text(file: Path) -> str:
    with suppress(OSError), file.open("rb") as opened:
        if file.suffix in SCRIPTS or opened.peek(2).startswith(b"#!"):
            return opened.read(_SCRIPT_BYTES).decode(errors="replace")
    return ""


def _where_modules_are(python: str, names: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Only the interpreter knows its editable installs. One that cannot say will fail as a tool, too."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        printed = subprocess.check_output(
            [python, "-B", script("find_modules")[-1], *names],
            env=env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_ASKING_SECONDS,
        )
        return list(json.loads(printed.strip().rpartition(b"\n")[2]))
    return []
