"""How many verdicts of a run hold in another run of the same spec.

Usage: python benchmarks/repeat.py DIR OTHER. Each is a result folder or a record.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from runner.report.chapters.questions import decided
from runner.report.decision.picks import pick
from runner.results.samples import load_samples
from runner.store.reader import open_results
from runner.tables.verdicts import TaskVerdicts, on_repos

OUTCOMES = ("The same winner", "A winner in only one", "No winner in either", "Another winner")


def winners(task: TaskVerdicts) -> Iterator[tuple[str, str | None]]:
    yield from ((verdict.measure, verdict.winner) for verdict in task)
    picked = pick(task)
    yield "the tool to use", picked.tool if picked and picked.sureness == "sure" else None


def outcome(ours: str | None, theirs: str | None) -> str:
    same, one, neither, another = OUTCOMES
    if ours and theirs:
        return same if ours == theirs else another
    return one if ours or theirs else neither


def main(folder: Path, other: Path) -> None:
    counts: dict[str, Counter[str]] = {}
    with open_results(folder) as ours, open_results(other) as theirs:
        others = {question.pooled.name: question.pooled for question in decided(load_samples(theirs))}
        for question in decided(load_samples(ours)):
            for part in (each for each in question.parts if len(each.standings) > 1):
                again = on_repos(others[part.name], part.repos) if part.name in others else None
                if again is None or set(again.repos) != set(part.repos):
                    print(f"{question.name(part)}: not in both")
                    continue
                for (measure, first), (_, second) in zip(winners(part), winners(again), strict=True):
                    counts.setdefault(measure, Counter())[outcome(first, second)] += 1
                    if first != second:
                        print(
                            f"{question.name(part)}, {measure}: {first or 'none'}, against {second or 'none'}"
                        )
    print(f"\n| On | {' | '.join(OUTCOMES)} |\n|---|{'--:|' * len(OUTCOMES)}")
    for measure, own in counts.items():
        print(f"| {measure.capitalize()} | {' | '.join(str(own[each]) for each in OUTCOMES)} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
