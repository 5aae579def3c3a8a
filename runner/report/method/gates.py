"""Which backends a `not_applicable` rule can remove, worked out without the repos."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from runner.cases.source.languages import LANGUAGES
from runner.errors import CellError
from runner.report.method.in_use import InUse
from runner.spec.backend import Backend
from runner.spec.benchmark import NotApplicableRule
from runner.spec.placeholders import Fields, Named, Values, backend_values, holds
from runner.spec.repo import Repo
from runner.spec.uses import uses


@dataclass(frozen=True)
class Removal:
    scenario: str
    repo: str
    removed: tuple[str, ...]
    spared: tuple[str, ...]


def removals(in_use: InUse, rule: NotApplicableRule) -> Iterator[Removal]:
    """A fact that needs the repo on disk is tried at each value that could matter."""
    spec = in_use.spec
    for (scenario, repo), group in in_use.groups.items():
        for step, facts in product(spec.scenarios[scenario].measure, _possible(spec.repos[repo], rule)):
            values = {"repo": Fields.of(facts), "scenario": Named(scenario), "task": Named(step.name)}
            able = [each.backend for each in group if each.backend.action(step.name)]
            removed = tuple(
                backend.name
                for backend in able
                if any(_applies(rule, each, values) for each in (backend, *spec.members(backend)))
            )
            if removed:
                yield Removal(scenario, repo, removed, tuple(b.name for b in able if b.name not in removed))


def _possible(repo: Repo, rule: NotApplicableRule) -> Iterator[Values]:
    source = rule.when.source
    asks = {use.field for use in uses(f"{{{{ {source.strip().strip('{}')} }}}}") if use.root == "repo"}
    is_open = "language" in asks and not repo.language
    languages = ["", *(language.name for language in LANGUAGES)] if is_open else [repo.language]
    limits = (int(number) for number in re.findall(r"\d[\d_]{0,11}(?<!_)", source) if "files" in asks)
    sizes = {1, *(limit + step for limit in limits for step in (-1, 0, 1))}
    for language, files in product(languages, sorted(sizes)):
        yield {"name": repo.name, "language": language, "files": files}


def _applies(rule: NotApplicableRule, backend: Backend, values: Values) -> bool:
    try:
        return holds(rule.when, {**values, **backend_values(backend)})
    except CellError:
        return False  # A run fails such a cell; it does not remove it.
