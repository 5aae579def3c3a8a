"""Grades a sample of a record again, from the files and lines that were read from its reply."""

from dataclasses import replace

from runner.audit.stored_replies import StoredReplies, UnreadableError
from runner.errors import BenchRunError
from runner.execute.drive.steps import Exchange
from runner.execute.drive.tool import Outcome
from runner.grade.locations import Named
from runner.grade.reply import Reading, Rubric, scored
from runner.plan.question import Question
from runner.spec.case import Expect
from runner.store.records import Check, Sample


class NeedsReplyError(BenchRunError):
    """Only the reply's text could confirm the grade."""


class StoredLocations(StoredReplies):
    def regraded(self, sample: Sample) -> Sample:
        """What only the reply could confirm is taken as stored. Raises NeedsReplyError."""
        again = super().regraded(sample)
        pairs = zip(again.checks, sample.checks, strict=True)
        again = replace(
            again,
            reason=sample.reason if again.status == sample.status else again.reason,
            reply=sample.reply,
            reply_bytes=sample.reply_bytes,
            checks=tuple(replace(new, reply=old.reply) for new, old in pairs),
        )
        if sample.locations is not None:
            return again
        # Where only files are expected, neither the lines nor the places of dead paths among the files are stored.
        questions = (sample.question, *(check.question for check in sample.checks))
        has_dead = any(each and each.dead for each in questions)
        return replace(again, ranking=sample.ranking, hit_rank=(sample if has_dead else again).hit_rank)

    def _exchange(self, stored: Sample | Check, raw: bytes | None) -> tuple[Exchange, str]:
        action, asked, task = self._backend.action(stored.task), stored.question, self._tasks[stored.task]
        if action is None or asked is None:
            raise UnreadableError("the stored spec does not ask this question")
        expect, sample = stored.expect or Expect(), stored if isinstance(stored, Sample) else None
        paths = stored.repo_paths if isinstance(stored, Check) else stored.paths or ()
        places = sample.locations if sample else None
        if expect.contains or expect.decoy_lines:
            raise NeedsReplyError("the grade rests on text that the reply must hold or lack")
        if places is None and (expect.locations is not None or (asked.dead and task.max_rank)):
            raise NeedsReplyError("the grade rests on lines or an order that only the reply gives")
        files = (*paths, *asked.dead)
        if places and {place.path for place in places} != set(files):
            raise UnreadableError("its locations are not in the files that it names")
        reading = Reading(
            "",
            capped=bool(sample and sample.capped),
            paths=paths,
            metrics=sample.metrics if sample else {},
            dead=asked.dead,
            added=tuple(path for path in paths if path not in self._finder),
            locations=tuple(Named(place.path, place.first, place.last) for place in places or ()),
        )
        rubric = Rubric(action, stored.expect, task=task)
        question = Question((), {}, rubric, inputs=asked.inputs)
        return Exchange(Outcome("ok"), question, scored(reading, rubric, files, "")), asked.root
