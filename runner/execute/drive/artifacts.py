"""Finds, sizes and digests the files that make up a backend's index."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from runner.execute.drive.workspace import Workspace
from runner.provision.snapshots import file_sha256
from runner.spec.backend import Artifact
from runner.spec.placeholders import render


@dataclass(frozen=True)
class Footprint:
    """`bytes` is None where no artifact is declared or none exists: a missing index is not one of 0 bytes."""

    bytes: int | None = None
    digests: dict[str, str] | None = None


def footprint(workspace: Workspace, *, with_digests: bool) -> Footprint:
    sizes: dict[Path, int] = {}
    digests = {}
    for artifact in workspace.backend.artifacts:
        for path in files_of(artifact, workspace):
            with suppress(OSError):  # A running server may replace its files at any moment.
                sizes[path] = path.stat().st_size
                if with_digests and artifact.compare:
                    digests[_label(path, workspace)] = file_sha256(path)[:16]
    return Footprint(sum(sizes.values()) if sizes else None, digests or None)


def files_of(artifact: Artifact, workspace: Workspace) -> Iterator[Path]:
    wanted = workspace.repo_dir / render(artifact.path, workspace.values())
    # Only what the spec wrote is a glob; the workspace's own path may hold any character.
    base = workspace.folder if wanted.is_relative_to(workspace.folder) else Path("/")
    matches = glob.glob(str(wanted.relative_to(base)), root_dir=base, recursive=True, include_hidden=True)
    for match in [wanted] if os.path.exists(wanted) else sorted(base / match for match in matches):
        inside = (Path(folder, name) for folder, _, names in os.walk(match) for name in names)
        yield from (path for path in (sorted(inside) if match.is_dir() else [match]) if path.is_file())


def _label(path: Path, workspace: Workspace) -> str:
    for folder, prefix in ((workspace.repo_dir, ""), (workspace.home, "~/")):
        if path.is_relative_to(folder):
            return prefix + os.fsencode(path.relative_to(folder)).decode(errors="replace")
    return os.fsencode(path).decode(errors="replace")
