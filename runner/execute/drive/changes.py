"""Changes a backend's copy of the repo as a user would, and puts it back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from runner.cases.source.touch import declaration
from runner.errors import CellError
from runner.execute.drive.workspace import Workspace
from runner.provision.git import MAIN_BRANCH, commit_all, commit_as_branch, switch_branch
from runner.spec.change import Change, FileChanges

_OTHER_BRANCH = "other"


def prepare_copy(workspace: Workspace, symbol: str) -> None:
    """Declares `symbol`, and makes a second commit to switch to, so that the repo needs no history.

    That commit moves the declaration to another file, and adds one to each of several more.
    """
    root, corpus = workspace.repo_dir, workspace.corpus
    workspace.touch(symbol, lasting=True)
    with _reported("commit the repo copy"):
        commit_all(root)
        (root / corpus.touch_file).write_bytes((corpus.snapshot.root / corpus.touch_file).read_bytes())
        for number, file in enumerate(corpus.switched_files):
            with (root / file).open("ab") as source:
                source.write(declaration(file, f"Switched{number}" if number else symbol).encode())
        commit_as_branch(root, _OTHER_BRANCH)
        switch_branch(root, MAIN_BRANCH)


class Changer:
    """Its methods give the files that they changed, and raise CellError."""

    def __init__(self, workspace: Workspace, change: Change) -> None:
        self._workspace, self._change = workspace, change
        self._path = workspace.repo_dir / change.file
        with _reported(f"read {change.file}"):
            self._content, self._mode = self._path.read_bytes(), self._path.stat().st_mode
        self._edited = self._content + declaration(change.file, change.absent).encode()

    def make(self) -> FileChanges:
        change = self._change
        with _reported(f"{change.step} {change.file}"):
            match change.step:
                case "edit":
                    self._path.write_bytes(self._edited)
                    return {change.file: "changed"}
                case "delete":
                    self._path.unlink()
                    return {change.file: "deleted"}
                case "rename":
                    return self._rename(change.file, str(change.to))
                case "switch":
                    return self._switch(_OTHER_BRANCH)

    def undo(self) -> FileChanges:
        change = self._change
        with _reported(f"undo the {change.step} of {change.file}"):
            match change.step:
                case "edit" | "delete":
                    self._path.write_bytes(self._content)
                    self._path.chmod(self._mode)
                    return {change.file: "changed" if change.step == "edit" else "created"}
                case "rename":
                    return self._rename(str(change.to), change.file)
                case "switch":
                    return self._switch(MAIN_BRANCH)

    def _rename(self, old: str, new: str) -> FileChanges:
        os.renames(self._workspace.repo_dir / old, self._workspace.repo_dir / new)
        return {old: "deleted", new: "created"}

    def _switch(self, branch: str) -> FileChanges:
        switch_branch(self._workspace.repo_dir, branch)
        return dict.fromkeys((self._change.file, *self._workspace.corpus.switched_files), "changed")


@contextmanager
def _reported(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CellError(f"cannot {doing}: {error.strerror}") from None
