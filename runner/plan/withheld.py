"""Keeps the files that hold cases out of a repo's copies, where a search would find every question."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runner.spec.benchmark import Spec
from runner.spec.case import CaseNote
from runner.spec.repo import Repo
from runner.spec.text import Place


def without_case_files(spec: Spec) -> Spec:
    """Each repo that is measured excludes them, and the scenarios that ask it say so."""
    repos, scenarios = dict(spec.repos), dict(spec.scenarios)
    for name in dict.fromkeys(repo for entry in spec.matrix for repo in entry.repos):
        repo = spec.repos[name]
        if not (files := _not_yet_excluded(repo, sorted(set(_case_files(spec, repo))))):
            continue
        patterns = ("/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", file) for file in files)
        repos[name] = replace(repo, exclude=(*repo.exclude, *patterns))
        note = CaseNote("withheld-files", Place(files[0]), len(files), files, repo=name)
        for asking in {each for entry in spec.matrix if name in entry.repos for each in entry.scenarios}:
            scenarios[asking] = replace(scenarios[asking], case_notes=(*scenarios[asking].case_notes, note))
    return replace(spec, repos=repos, scenarios=scenarios)


def _case_files(spec: Spec, repo: Repo) -> Iterator[str]:
    paths: list[str] = []
    for scenario in spec.scenarios.values():
        paths += scenario.case_paths
        for source in (each for each in scenario.case_files if each.in_repo):
            holder = spec.repos[str(source.in_repo)].source
            if holder == repo.source:
                yield from source.files
            elif holder.kind == "path":
                paths += (os.path.realpath(Path(holder.location, file)) for file in source.files)
    if repo.source.kind in ("path", "git") and os.path.isdir(repo.source.location):
        root = os.path.realpath(repo.source.location)
        yield from (os.path.relpath(path, root) for path in paths if Path(path).is_relative_to(root))


def _not_yet_excluded(repo: Repo, files: list[str]) -> tuple[str, ...]:
    if not files:
        return ()
    from runner.provision.snapshots import is_selected

    return tuple(file for file in files if is_selected(repo, file))
