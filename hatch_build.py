"""Puts the commit into what is built, since results record it and an installed copy has no git folder."""

import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CommitHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        source = Path(self.root, "COMMIT")  # A source archive has it already.
        if Path(self.root, ".git").exists():
            describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            source = Path(self._folder.name, "COMMIT")
            with suppress(OSError, subprocess.CalledProcessError):
                source.write_bytes(subprocess.check_output(describe, cwd=self.root))
        if source.exists() and version != "editable":
            target = "COMMIT" if self.target_name == "sdist" else "runner/builtin/COMMIT"
            build_data["force_include"][str(source)] = target

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
