"""Decides what is n/a by the spec. Raises PendingError where a rule needs a repo that is not fetched."""

from runner.plan.corpus import Corpus, facts
from runner.spec.backend import Backend, Part
from runner.spec.benchmark import Spec
from runner.spec.placeholders import Named, holds, render
from runner.spec.scenario import Scenario


def na_tasks(spec: Spec, scenario: Scenario, corpus: Corpus, backend: Backend) -> dict[str, str]:
    """The measured tasks that are n/a, with the reasons."""
    unasked = not scenario.asks_on(corpus.repo.name)
    reasons = {}
    for step in scenario.measure:
        reason = backend.na_reason(step.name) or rule_reason(spec, scenario.name, corpus, backend, step.name)
        for member in spec.members(backend):
            reason = reason or rule_reason(spec, scenario.name, corpus, member, step.name)
        if reason or unasked:
            reasons[step.name] = reason or no_case_reason(corpus)
    return reasons


def no_case_reason(corpus: Corpus) -> str:
    return f"the scenario has no case for {corpus.repo.name}"


def rule_reason(spec: Spec, scenario: str, corpus: Corpus, backend: Backend, task: str) -> str | None:
    if reason := _language_reason(spec.scenarios[scenario], corpus, backend, task):
        return reason
    if not spec.not_applicable:
        return None
    values = {**facts(corpus, backend), "scenario": Named(scenario), "task": Named(task)}
    rule = next((rule for rule in spec.not_applicable if holds(rule.when, values)), None)
    return (render(rule.reason, values).strip() or f"the rule at {rule.place}") if rule else None


def _language_reason(scenario: Scenario, corpus: Corpus, backend: Backend, task: str) -> str | None:
    """A task also needs the steps around it."""

    def lacks(languages: tuple[str, ...]) -> str:
        if not languages or corpus.language in languages:
            return ""
        return f"{', '.join(languages)}, not {corpus.language or 'the language of ' + corpus.repo.name}"

    if only := lacks(backend.languages):
        return f"{backend.name} reads {only}"
    around = scenario.setup + scenario.before_each + scenario.verify
    for name in (task, *(step.name for step in around)):
        if (action := backend.action(name)) and (only := lacks(action.languages)):
            return (
                f'a gap in the definition, not in the tool: "{name}" of {backend.name} is written for {only}'
            )
    return None


def needed_parts(corpus: Corpus, backend: Backend) -> tuple[Part, ...]:
    values = facts(corpus, backend)
    return tuple(part for part in backend.parts if part.when is None or holds(part.when, values))


def cell_reason(reasons: dict[str, str]) -> str:
    return "; ".join(dict.fromkeys(reasons.values()))
