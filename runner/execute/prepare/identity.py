"""Finds out exactly which tool is about to be measured. No version, no measurement."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from runner.errors import CellError, NotAvailableError
from runner.execute.drive.tool import Tool, command_outcome, last_words
from runner.execute.drive.workspace import Workspace
from runner.grade.escapes import without_colour
from runner.provision.digests import file_digest
from runner.spec.backend import Part, VersionProbe
from runner.spec.placeholders import render
from runner.spec.text import Template
from runner.spec.uses import uses

_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".jar")
_PER_CALL = ("case", "touch", "nonce", "picked", "home")


@dataclass(frozen=True)
class Identity:
    version: str
    part_versions: Mapping[str, str]


def identify(tool: Tool) -> Identity:
    """Runs in an empty workspace, which the first step of a scenario replaces."""
    workspace = tool.workspace
    workspace.reset(with_repo=False)
    try:
        parts = {
            part.name: _part_version(tool, part, part.version)
            for part in workspace.toolchain.parts
            if part.version
        }
        return Identity(_version(tool, workspace.backend.version), parts)
    finally:
        tool.stop()


def program_digests(workspace: Workspace, commands: Iterable[tuple[Template, ...]]) -> list[str]:
    """Of the user's own programs and scripts, which can be rebuilt without a new version number.

    Raises NotAvailableError for a program that is missing.
    """
    installed = [folder for each in workspace.toolchain.installs for folder in each.places.values()]
    found = set()
    for command in commands:
        for position, part in enumerate(command):
            if any(use.root in _PER_CALL or str(use) == "repo.dir" for use in uses(part.source)):
                continue
            text = render(part, workspace.values())
            if position == 0 and ("/" not in text or os.path.isabs(text)):
                found.add(workspace.program(text))
            elif os.path.isabs(text) and text.endswith(_SCRIPT_SUFFIXES):
                found.add(text)
    own = (path for path in found - {sys.executable} if not any(map(Path(path).is_relative_to, installed)))
    return sorted(filter(None, map(file_digest, own)))


def _part_version(tool: Tool, part: Part, probe: VersionProbe) -> str:
    try:
        return _version(tool, probe)
    except CellError as error:
        if part.install:
            raise
        advice = f"install it, or pass --program {probe.run[0].source}=PATH"
        raise NotAvailableError(
            f"it needs a working {part.name}, and this machine has none; {advice}"
        ) from error


def _version(tool: Tool, probe: VersionProbe) -> str:
    argv = [render(part, tool.workspace.values()) for part in probe.run]
    outcome = command_outcome(tool.run(argv))
    where = f"{probe.run[0].place}: cannot read the version"
    if outcome.problem:
        raise CellError(f"{where}: {outcome.problem}")
    printed = without_colour(f"{outcome.blocks[0]}\n{outcome.stderr or ''}").strip()
    match = re.search(probe.match or r".+", printed, re.MULTILINE)
    version = match and (match.group(1) if match.re.groups else match.group())
    if not version or not version.strip():
        wanted = f"does not match {probe.match!r}" if probe.match else "is empty"
        raise CellError(
            f"{where}: the output {wanted}; is it the right program? It printed: {last_words(printed)}"
        )
    return version.strip()[:200]
