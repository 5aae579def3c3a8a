"""Works out a plan's cases and their answers without measuring anything."""

from collections.abc import Iterator

from runner.execute.prepare.installs import Installs
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import Progress, TimeAccount
from runner.plan.case_book import CaseBook
from runner.plan.matrix import Plan
from runner.provision.cache import Cache
from runner.spec.case import Case, CaseNote


def resolved_cases(
    plan: Plan, cache: Cache, progress: Progress
) -> Iterator[tuple[str, tuple[Case, ...], tuple[CaseNote, ...]]]:
    """For each group, its repo's name, its cases and the notes on them. Fetches and indexes as needed."""
    with cache.work_slot() as folder:
        installs = Installs(plan, cache, progress)
        book = CaseBook(
            plan, installs.corpus, Workspaces(folder, cache, installs, progress, TimeAccount()).index
        )
        for group in plan.groups:
            progress.waiting(f"working out the cases of {group}")
            yield group.repo.name, book.with_scanned_answers(group, book.cases(group)), book.notes(group)
