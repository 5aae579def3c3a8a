"""Finds the spec's repos for the `owner/name` of a data set."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from runner.spec.case import Case
from runner.spec.repo import Repo

_HOSTED = re.compile(r"(?:(?!file:)\w+://[^/]+/|\w+@[^/:]+:)(.+?)(?:\.git)?/?")


def with_own_repo_names(cases: Sequence[Case], repos: Sequence[Repo]) -> list[Case]:
    """A case is repeated for each repo that fits. One that none fits stays as it is."""
    own = {repo.name for repo in repos}
    foreign = {case.repo for case in cases if case.repo and "/" in case.repo} - own
    namesakes = Counter(_last_part(name) for name in {name.lower() for name in foreign})
    meant = {
        name: _fitting(name.lower(), repos, namesakes[_last_part(name.lower())] == 1) for name in foreign
    }
    return [replace(case, repo=name) for case in cases for name in meant.get(case.repo or "") or (case.repo,)]


def _fitting(name: str, repos: Iterable[Repo], has_one_owner: bool) -> list[str | None]:
    """Only where no URL says whose repo it is does the name alone count."""

    def fits(repo: Repo) -> bool:
        hosted = _HOSTED.fullmatch(repo.source.location) if repo.source.kind == "git" else None
        if repo.name.lower() in (name, name.replace("/", "__")):
            return True
        return (
            hosted[1].lower() == name if hosted else has_one_owner and repo.name.lower() == _last_part(name)
        )

    return [repo.name for repo in repos if fits(repo)]


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]
