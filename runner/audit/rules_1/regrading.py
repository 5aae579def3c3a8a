"""Grades one cell's stored replies again, from what the tool sent and the stored spec."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from runner.audit.differences import compared
from runner.audit.rules_1.paths import PathFinder
from runner.audit.rules_1.reply import Reading, Rubric, decoded, read_reply, text_blocks
from runner.audit.rules_1.scoring import Score, expectation, no_answer, score, worst_of
from runner.spec.backend import Action
from runner.spec.benchmark import Spec
from runner.spec.case import Case, Expect
from runner.spec.placeholders import Fields, Values, backend_values, render
from runner.spec.scenario import Step
from runner.spec.uses import step_uses
from runner.store.records import Asked, Cell, Check, Sample

# What changed from call to call was stored only as part of the command.
_NONCE = re.compile(r"n[0-9a-f]{16}")
_TOUCHED = re.compile(r"BenchRunTouch[0-9a-f]{12}")


class Regrader:
    def __init__(self, spec: Spec, cell: Cell, finder: PathFinder) -> None:
        self._tasks = spec.tasks
        self._scenario = spec.scenarios[cell.scenario]
        self._backend = spec.backends[cell.backend]
        self._cell = cell
        self._cases = {case.id: case for case in cell.cases}
        self._finder = finder

    def differences(self, sample: Sample) -> Iterator[str]:
        """Raises CellError if a reply rule needs a value that was not stored, such as where a tool was installed."""
        if sample.status != "ok":
            yield from compared("", {"accepted": sample.accepted}, {"accepted": False})
            return
        step = next((step for step in self._scenario.measure if step.name == sample.task), None)
        action, case = self._backend.action(sample.task), self._cases.get(sample.case or "")
        if step is None or action is None or (sample.case and not case):
            yield "the stored spec does not ask this question"
            return
        blocks = _blocks(sample, action)
        if blocks is None:
            yield "its raw reply is missing, is an error, or does not hold the answer that was graded"
            return
        rubric = self._rubric(step, action, case, sample.command or "", sample.expect)
        reading = self._read(blocks, rubric)
        if reading.error:
            yield f"it counts as a reply, but {reading.error}"
            return
        own = reading.score
        if sample.agent and sample.agent.ending != "answered":
            own = no_answer(rubric.expect)
        is_untouched = bool(action.run) and (reading.text,) == blocks
        again: dict[str, object] = {
            "expect": rubric.expect,
            "reply": reading.text,
            "reply_bytes": len(sample.raw_reply or b"") if is_untouched else len(reading.text.encode()),
            "paths": reading.paths,
            "found": len(reading.paths),
            "capped": reading.capped,
            "metrics": reading.metrics,
        }
        steps = [each for each in self._scenario.verify if self._backend.action(each.name)]
        if [each.name for each in steps] != [check.task for check in sample.checks]:
            yield "its checks are not the scenario's verify steps"
            return
        checked = []
        for each, check in zip(steps, sample.checks, strict=True):
            result, fields = self._check(each, case, check)
            checked.append((result, bool(fields["accepted"])))
            yield from compared(f"check {check.task}: ", {n: getattr(check, n) for n in fields}, fields)
        worst, accepted = worst_of([(own, own.accepted_by(self._tasks[step.name])), *checked])
        again |= {**vars(worst), "accepted": accepted}
        yield from compared("", {name: getattr(sample, name) for name in again}, again)

    def with_questions(self, sample: Sample) -> Sample:
        """With the questions that format 1 did not store, so that later rules can grade it. Raises CellError."""
        case = self._cases.get(sample.case or "")

        def asked(
            steps: Sequence[Step], task: str, command: str, stored: Expect | None, reply: str
        ) -> Asked | None:
            step, action = (
                next((each for each in steps if each.name == task), None),
                self._backend.action(task),
            )
            if step is None or action is None:
                return None
            rubric = self._rubric(step, action, case, command, stored)
            return Asked(case.inputs if case else {}, rubric.drop, rubric.ignore, self._root(reply))

        checks = tuple(
            replace(
                each, question=asked(self._scenario.verify, each.task, each.command, each.expect, each.reply)
            )
            for each in sample.checks
        )
        own = asked(
            self._scenario.measure, sample.task, sample.command or "", sample.expect, sample.reply or ""
        )
        return replace(sample, question=own, checks=checks)

    def _check(self, step: Step, case: Case | None, check: Check) -> tuple[Score, dict[str, object]]:
        action = self._backend.tasks[step.name]
        # A check keeps its blocks joined, so of a chosen block only its stored paths can be confirmed.
        whole = replace(action, reply=replace(action.reply, block=None))
        rubric = self._rubric(step, whole, case, check.command, check.expect)
        reading = self._read((check.reply,), rubric)
        paths, result = reading.paths, reading.score
        if action.reply.block:
            paths = tuple(path for path in check.repo_paths if path in paths)
            result = score(rubric.expect, reading.text, paths)
        accepted = not reading.error and result.accepted_by(self._tasks[step.name])
        return result, {
            "expect": rubric.expect,
            "grade": result.grade,
            "accepted": accepted,
            "repo_paths": paths,
        }

    def _rubric(
        self, step: Step, action: Action, case: Case | None, command: str, stored: Expect | None
    ) -> Rubric:
        expect = expectation(self._scenario, step, action, case)
        touch = {"symbol": found.group()} if (found := _TOUCHED.search(command)) else {}
        if any(str(use) == "touch.symbol" and not use.optional for use in step_uses(step, action)):
            # Which file was touched is known only from the expectation itself.
            expect = Expect(files=stored.files[:1] if stored and stored.files else ("the touched file",))
            touch["file"] = (expect.files or ())[0]
        rules = action.reply
        if not (rules.drop or rules.ignore):
            return Rubric(action, expect)
        inputs = {**case.inputs, "id": case.id} if case else {}
        values = {**self._values(command), "touch": Fields.of(touch), "case": Fields.of(inputs)}
        stand_ins = {name: render(template, values) for name, template in step.inputs.items()}
        values["case"] = Fields.of({**inputs, **stand_ins})
        drop, ignore = (tuple(render(each, values) for each in kind) for kind in (rules.drop, rules.ignore))
        return Rubric(action, expect, drop, ignore)

    def _values(self, command: str) -> Values:
        cell, backend, facts = self._cell, self._backend, self._cell.repo_facts
        repo = {"name": cell.repo, "dir": cell.repo_dir, **(vars(facts) if facts else {})}
        return {
            "repo": Fields.of(repo),
            **backend_values(backend),
            "home": str(PurePath(cell.repo_dir or "/").parent / "home"),
            **({"nonce": found.group()} if (found := _NONCE.search(command)) else {}),
        }

    def _read(self, blocks: Sequence[str], rubric: Rubric) -> Reading:
        return read_reply(blocks, rubric, self._finder, self._root("\n".join(blocks)))

    def _root(self, reply: str) -> str:
        """A resumed run may have had another work folder, which differs only in its number."""
        root = self._cell.repo_dir or ""
        found = re.search(re.sub(r"/\d+(?=/[^/]+/[^/]+$)", r"/\\d+", re.escape(root)), reply)
        return found.group() if found else root


def _blocks(sample: Sample, action: Action) -> tuple[str, ...] | None:
    if sample.raw_reply is None:
        return None
    if action.run:
        return (decoded(sample.raw_reply),)
    try:
        sent = json.loads(sample.raw_reply.decode(errors="surrogateescape"), strict=False)
        if action.call:
            return None if sent.get("isError") else text_blocks(sent)
        said = (
            p.get("text", "") for message in sent if message["role"] == "assistant" for p in message["parts"]
        )
        answer = sample.reply or ""
        return (answer,) if "".join(answer.split()) in "".join("".join(said).split()) else None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
