"""Works out a plan's cases and their answers without measuring anything."""

from collections.abc import Iterator

from runner.execute.bench import Bench
from runner.execute.progress import Progress, TimeAccount
from runner.execute.supplies import Supplies
from runner.plan.cases import CaseBook
from runner.plan.matrix import Plan
from runner.provision.cache import Cache
from runner.spec.case import Case


def resolved_cases(plan: Plan, cache: Cache, progress: Progress) -> Iterator[tuple[str, tuple[Case, ...]]]:
    """For each group, its repo's name and its cases. Fetches repos and runs indexers as needed."""
    with cache.work_slot() as folder:
        supplies = Supplies(plan, cache, progress)
        book = CaseBook(plan, supplies.corpus, Bench(folder, cache, supplies, progress, TimeAccount()).index)
        for group in plan.groups:
            progress.waiting(f"working out the cases of {group}")
            yield group.repo.name, book.with_scanned_answers(group, book.cases(group))
