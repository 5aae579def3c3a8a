"""Checks a result folder's samples: texts against digests, questions against cases, grades against replies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields

from runner.audit.cell_samples import CellSamples, cell_samples, without_measurements
from runner.audit.differences import compared
from runner.audit.stored_locations import NeedsReplyError
from runner.audit.stored_replies import UnreadableError
from runner.errors import CellError
from runner.grade.grading import RULES
from runner.plan.changes import asked_before
from runner.plan.question import expectation
from runner.results.digest import FIRST_RELEASE
from runner.spec.case import Case
from runner.spec.placeholders import Fields, render
from runner.spec.scenario import Step
from runner.spec.text import Template
from runner.spec.uses import uses
from runner.store.reader import Results
from runner.store.records import Asked, Check, Sample
from runner.tables import formats


@dataclass
class SampleCheck:
    samples: int = 0
    differences: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # By the reason that they cannot be regraded.
    needing_replies: Counter[str] = field(default_factory=Counter)  # Those of a record, likewise.
    by_rules_1: int = 0


def altered_texts(results: Results) -> list[str]:
    altered = results.altered_texts()
    ids = formats.listing(map(str, altered))
    return [f"stored commands or replies do not match their digests (texts {ids})"] if altered else []


def check_samples(results: Results) -> SampleCheck:
    """Each is graded again by the rules that graded it."""
    outcome = SampleCheck()
    for samples in cell_samples(results):
        label, cases = samples.cell.label, {case.id: case for case in samples.cell.cases}
        confirmed: dict[tuple[str, str | None], Sample] = {}
        for sample in samples:
            outcome.samples += 1
            outcome.by_rules_1 += sample.rules == 1 and results.holds_replies
            question, graded = (sample.task, sample.case), without_measurements(sample)
            if confirmed.get(question) == graded:
                continue
            try:
                version = results.runs[sample.run_id].runner_version
                found = list(_differences(samples, sample, cases.get(sample.case or ""), version))
            except CellError as error:
                outcome.skipped[f"{label}: {error}"] += 1
                continue
            except NeedsReplyError as error:
                outcome.needing_replies[str(error)] += 1
                continue
            except UnreadableError as error:
                found = [str(error)]
            if found:
                asked = ", ".join(filter(None, (label, *question)))
                outcome.differences.append(f"sample {sample.seq} ({asked}): {'; '.join(found)}")
            else:
                confirmed[question] = graded
    return outcome


def _differences(samples: CellSamples, sample: Sample, case: Case | None, version: str) -> Iterator[str]:
    if sample.rules == 1 and version == FIRST_RELEASE:
        if not samples.holds_replies:
            raise NeedsReplyError(f"the rules of bench-run {FIRST_RELEASE} grade only from a reply")
        yield from samples.by_rules_1.differences(sample)
    elif sample.rules != RULES:
        yield f"it claims grading rules {sample.rules} of bench-run {version}; verify it with that version"
    elif sample.status != "ok":
        yield from compared("", {"accepted": sample.accepted}, {"accepted": False})
    elif faults := list(_question_faults(samples, sample, case)):
        yield from faults
    elif (again := samples.by_todays_rules(sample)).status != "ok":
        yield f"it counts as a reply, but {again.reason}"
    else:
        for check, regraded in zip(sample.checks, again.checks, strict=True):
            yield from compared(f"check {check.task}: ", vars(check), vars(regraded))
        names = [each.name for each in fields(Sample) if each.name != "checks"]
        yield from compared("", *({name: getattr(each, name) for name in names} for each in (sample, again)))


def _question_faults(samples: CellSamples, sample: Sample, case: Case | None) -> Iterator[str]:
    """Where what it says that it was asked is not what the spec and its case ask."""
    scenario, backend = (
        samples.spec.scenarios[samples.cell.scenario],
        samples.spec.backends[samples.cell.backend],
    )
    step = next((step for step in scenario.measure if step.name == sample.task), None)
    checks = [each for each in scenario.verify if backend.action(each.name)]
    if step is None or backend.action(step.name) is None or (sample.case and not case):
        yield "the stored spec does not ask this question"
        return
    if case and case.change:
        yield from _change_faults(sample, case)
        return
    if [each.name for each in checks] != [check.task for check in sample.checks]:
        yield "its checks are not the scenario's verify steps"
        return
    if case and case.repo_commit:
        yield from compared("", {"commit": sample.commit}, {"commit": case.repo_commit})
    asked: list[tuple[Step, Sample | Check]] = [(step, sample), *zip(checks, sample.checks, strict=True)]
    for each, stored in asked:
        action, prefix = backend.tasks[each.name], "" if stored is sample else f"check {each.name}: "
        # Which file was touched is known only from the expectation itself.
        touched = next(iter(stored.expect.files or stored.expect.decoy_files), "") if stored.expect else ""
        expect = expectation(
            each, action, case, touched or "the touched file", is_verified=scenario.verifies(each)
        )
        yield from compared(prefix, {"expect": stored.expect}, {"expect": expect})
        question = stored.question or Asked()
        own = {name: value for name, value in question.inputs.items() if name not in each.inputs}
        if own != {
            name: value for name, value in (case.inputs if case else {}).items() if name not in each.inputs
        }:
            yield f"{prefix}its inputs are not its case's"
        elif samples.holds_replies and not all(
            _are_filled(templates, filled, question)
            for templates, filled in (
                (action.reply.drop, question.drop),
                (action.reply.ignore, question.ignore),
            )
        ):
            yield f"{prefix}its reply rules are not its action's"


def _change_faults(sample: Sample, case: Case) -> Iterator[str]:
    before = asked_before(case)
    if len(sample.checks) <= len(before):
        yield "it lacks the answers around its change"
        return
    cases = (*before, *[case] * (len(sample.checks) - len(before) + 1))
    stored: tuple[Sample | Check, ...] = (*sample.checks, sample)
    for asked, each in zip(cases, stored, strict=True):
        inputs = (each.question or Asked()).inputs
        yield from compared(
            "", {"expect": each.expect, "inputs": inputs}, {"expect": asked.expect, "inputs": asked.inputs}
        )


def _are_filled(templates: Sequence[Template], filled: Sequence[str], question: Asked) -> bool:
    """A rule that uses more than the question's inputs is taken as it was stored."""
    return len(templates) == len(filled) and all(
        render(template, {"case": Fields.of(question.inputs)}) == text
        for template, text in zip(templates, filled, strict=True)
        if all(use.root == "case" and use.field in question.inputs for use in uses(template.source))
    )
