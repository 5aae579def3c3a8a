"""One backend's own copy of a repo, its own home, and the environment that its programs get."""

import os
import secrets
import shutil
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from runner.errors import CellError, NotAvailableError
from runner.execute.prepare.installs import Toolchain
from runner.grade.reply import Reading, Rubric, read_replies
from runner.plan.changes import touch_of
from runner.plan.corpus import Corpus, facts
from runner.plan.fingerprint import digest
from runner.plan.question import Touch
from runner.provision.copies import copy_repo, remove_tree
from runner.spec.backend import Backend, Part
from runner.spec.placeholders import Fields, Values, render
from runner.spec.uses import uses
from runner.transport.loopback import free_port


class Workspace:
    def __init__(
        self,
        folder: Path,
        backend: Backend,
        corpus: Corpus,
        toolchain: Toolchain,
        *,
        home: str = "home",
        members: tuple["Workspace", ...] = (),
    ) -> None:
        """A lane's `members` share its folder and repo copy, each with a `home` of its own."""
        self.folder = folder
        self.members = members
        self.backend = backend
        self.corpus = corpus
        self.toolchain = toolchain
        self._owners: tuple[Backend | Part, ...] = (backend, *toolchain.parts)
        self.repo_dir = folder / "repo"
        self.home = folder / home
        # Where a lane's folder is between its runs.
        self.parked = folder.with_name(f"{folder.name}-{digest(backend.name)[:8]}")
        self.touched: Touch | None = None
        self._lasting: Touch | None = None
        self._before_touch: bytes | None = None
        self._programs: dict[str, str] = {}

    def values(self) -> Values:
        """The placeholders for one call."""
        touch = Fields.of(vars(self.touched) if self.touched else {})
        return {**self._values, "touch": touch, "nonce": "n" + secrets.token_hex(8)}

    @cached_property
    def _values(self) -> Values:
        return {
            **facts(self.corpus, self.backend),
            "repo": Fields(lambda name: str(self.repo_dir) if name == "dir" else self.corpus.fact(name)),
            "install": Fields.of(self.toolchain.own.places if self.toolchain.own else {}),
            "programs": Fields(self.program),
            "home": str(self.home),
            "python": sys.executable,
            "port": free_port() if self.backend.server and self.backend.server.url else 0,
        }

    @cached_property
    def env(self) -> dict[str, str]:
        """Of the user's variables only PATH and the locale, so that no secret or setting reaches a tool."""
        env = {name: value for name, value in os.environ.items() if name == "LANG" or name.startswith("LC_")}
        env.update(PATH=self._search_path, HOME=str(self.home), TMPDIR=str(self.home / ".tmp"))
        for installed in reversed(self.toolchain.installs):
            env.update(installed.env)
        for owner in self._owners:
            env.update({name: render(value, self._values) for name, value in owner.env.items()})
        return env

    @cached_property
    def _declared_programs(self) -> dict[str, Path]:
        return {
            name: Path(path.here, os.path.expanduser(render(path, self._values)))
            for name, path in self.backend.programs.items()
            if self.toolchain.own or all(use.root != "install" for use in uses(path.source))
        }

    @cached_property
    def _search_path(self) -> str:
        folders = [folder for installed in self.toolchain.installs for folder in installed.bin_dirs]
        folders += (path.parent for path in self._declared_programs.values())
        folders += (Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder))
        return os.pathsep.join(dict.fromkeys(map(str, folders)))

    def program(self, name: str) -> str:
        """The absolute path of what a command starts with."""
        if name not in self._programs:
            declared = self._declared_programs.get(name)
            wanted = str(declared or (self.repo_dir / name if "/" in name else name))
            # Until `env` is worked out, it may itself be asking for a program.
            path = vars(self).get("env", {}).get("PATH", self._search_path)
            found = shutil.which(wanted, path=path) if "\0" not in wanted else None
            if found is None:
                raise self._missing(name, wanted)
            self._programs[name] = found
        return self._programs[name]

    def _missing(self, name: str, wanted: str) -> CellError | NotAvailableError:
        if "/" in wanted and os.path.isfile(wanted):
            return CellError(
                f"{wanted} is not executable; run chmod +x on it, or start the command with its interpreter"
            )
        if self.toolchain.own:
            return CellError(
                f'the program "{name}" is neither among the installed packages nor on the PATH; check its name'
            )
        advice = "" if "/" in name else f"; install it, or pass --program {name}=PATH"
        return NotAvailableError(f'the program "{wanted}" is not on this machine{advice}')

    def read(self, blocks: Sequence[str], rubric: Rubric) -> Reading:
        return self.read_all([blocks], rubric)

    def read_all(
        self, replies: Sequence[Sequence[str]], rubric: Rubric, lookups: Sequence[Sequence[str]] = ()
    ) -> Reading:
        return read_replies(replies, rubric, self.corpus.finder, str(self.repo_dir), lookups, self._holds)

    def still_fits(self, reading: Reading) -> bool:
        """Whether none of the files that a reply named has come or gone since it was read."""
        return all(map(self._holds, reading.paths)) and not any(map(self._holds, reading.dead))

    def _holds(self, path: str) -> bool:
        return os.path.lexists(f"{self.repo_dir}/{path}")

    def move_to(self, corpus: Corpus) -> None:
        """The next `reset` copies these files."""
        for place in (self, *self.members):
            place.corpus, place._lasting = corpus, None

    def reset(self, *, with_repo: bool = True) -> None:
        self.remove()
        self.make_home()
        if with_repo:
            copy_repo(self.corpus.snapshot, self.repo_dir)
        else:
            self.repo_dir.mkdir()
        self._before_touch, self.touched = None, self._lasting
        if self._lasting:
            # With its old time, the file does not stand out to a tool that has read nothing.
            before = (self.repo_dir / self._lasting.file).stat()
            self._append(self._lasting)
            os.utime(self.repo_dir / self._lasting.file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def make_home(self) -> None:
        try:
            (self.home / ".tmp").mkdir(parents=True)
            for owner in self._owners:
                for name, text in owner.files.items():
                    (self.home / name).parent.mkdir(parents=True, exist_ok=True)
                    (self.home / name).write_text(render(text, self._values), encoding="utf-8")
        except OSError as error:
            raise CellError(f"cannot make the home folder {self.home}: {error}") from None

    def remove(self) -> None:
        remove_tree(self.folder)

    def touch(self, symbol: str, *, lasting: bool) -> None:
        """A lasting touch is part of the repo from now on, also after a reset; any other ends with `restore`."""
        self.restore()
        self.touched = touch_of(symbol, self.corpus)
        before = self._append(self.touched)
        if lasting:
            self._lasting = self.touched
        else:
            self._before_touch = before

    def adopt_touch(self, symbol: str) -> None:
        """Takes note of a lasting touch that came with a copied build."""
        self.touched = self._lasting = touch_of(symbol, self.corpus)

    def restore(self) -> None:
        if self.touched and self._before_touch is not None:
            self._write(self.touched.file, self._before_touch)
            self._before_touch, self.touched = None, self._lasting

    def _append(self, touch: Touch) -> bytes:
        from runner.cases.source.touch import declaration

        try:
            before = (self.repo_dir / touch.file).read_bytes()
        except OSError as error:
            raise CellError(f"cannot touch {touch.file}: {error.strerror}") from None
        self._write(touch.file, before + declaration(touch.file, touch.symbol).encode())
        return before

    def _write(self, file: str, content: bytes) -> None:
        try:
            (self.repo_dir / file).write_bytes(content)
        except OSError as error:
            raise CellError(f"cannot touch {file}: {error.strerror}") from None
