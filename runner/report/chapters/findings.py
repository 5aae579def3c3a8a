"""The summary: the verdicts on each task in words, with what a reader must know beside them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from runner.report import verdicts
from runner.report.chapters import blind, callers, engines, freshness
from runner.report.chapters.gaps import gap_of, never_run
from runner.report.chapters.questions import Question
from runner.report.document import Finding
from runner.results.samples import Samples, Series
from runner.results.selection import whole
from runner.stats.verdicts import Verdict
from runner.tables import formats
from runner.tables.entries import lanes
from runner.tables.verdicts import TaskVerdicts

MOST_FINDINGS = 6
_MOST_NAMED = 3

_Part = tuple[Question, TaskVerdicts]


def findings(samples: Samples, questions: Sequence[Question]) -> Iterator[Finding]:
    if lanes.is_scripted(samples, [whole(series) for series in samples.series]):
        yield Finding(
            "Scripted model",
            ("A script stood in for the model, so the agent figures are made up.",),
        )
    parts = [(question, part) for question in questions for part in question.parts]
    shown = _choose(parts)
    if len(shown) < len(parts):
        yield _tally([part.time for _, part in parts if len(part.standings) > 1])
    for question, part in shown:
        yield Finding(question.name(part), tuple(sentences(samples, question, part)))
    yield from callers.findings(samples)
    if favoured := tuple(engines.in_words(shared := engines.shared_engines(samples.results), shared)):
        yield Finding("Answer keys", favoured)
    if rest := len(parts) - len(shown):
        yield Finding("Not in this summary", (f"{rest:,} more, which bench-run verdicts gives.",))
    if unrun := len(never_run(samples.results)):
        cells = formats.count(unrun + len(samples.results.cells), "cell")
        yield Finding("Never run", (f"{unrun:,} of the spec's {cells}, so no winner has met them.",))


def _choose(parts: Sequence[_Part]) -> list[_Part]:
    """Those with rivals, and each task's first before any second. Who won plays no part."""
    seen: Counter[tuple[str, str | None]] = Counter()
    turns = []
    for _, part in parts:
        alone = len(part.standings) < 2
        turns.append((alone, seen[part.task, part.stratum]))
        seen[part.task, part.stratum] += not alone
    return [parts[at] for at in sorted(sorted(range(len(parts)), key=turns.__getitem__)[:MOST_FINDINGS])]


def _tally(times: Sequence[Verdict]) -> Finding:
    wins = Counter(time.winner for time in times if time.winner)
    parts = [f"{name} wins {number}" for name, number in wins.most_common(_MOST_NAMED)]
    if others := wins.total() - sum(number for _, number in wins.most_common(_MOST_NAMED)):
        parts.append(f"others win {others}")
    if doubts := len(times) - wins.total():
        parts.append(f"{doubts} {'has' if doubts == 1 else 'have'} no winner")
    text = f"Of {formats.count(len(times), 'comparison')} of time, {'; '.join(parts)}."
    return Finding("Overall", (text if times else "No two backends can be compared on time.",))


def sentences(samples: Samples, question: Question, part: TaskVerdicts) -> Iterator[str]:
    """Quality comes first, since a time counts only for right answers."""
    series = question.series_of(part)
    yield f"Quality: {' '.join(verdicts.sentences(part, part.quality))}"
    if part.time.order:
        yield f"Time: {' '.join(verdicts.sentences(part, part.time))}"
        yield from unlike_transports(series, _in_view(part.time))
    if part.tokens.order:
        yield f"Tokens: {' '.join(verdicts.sentences(part, part.tokens))}"
        # A saving says little without what the replies were worth.
        if len(names := _in_view(part.tokens)) > 1:
            yield f"Beside that: {'; '.join(f'{name} {verdicts.right_answers(part, name)}' for name in names)}."
    if part.left_out:
        yield f"Left out: {verdicts.left_out(part.left_out)}."
    yield from freshness.in_words(samples, part)
    yield from blind.in_words(samples, part)
    for gap, words in (
        ("failed", "Failed"),
        ("interrupted", "Incomplete"),
        ("budget", "Left out by the budget"),
    ):
        if names := [each.cell.backend for each in series if gap_of(samples.results, each.cell) == gap]:
            yield f"{words}: {formats.listing(names, _MOST_NAMED)}."


def _in_view(verdict: Verdict) -> list[str]:
    """The backends that the verdict's sentence sets against each other."""
    return [verdict.order[0], *list(verdict.unbeaten or verdict.against)[:1]]


def unlike_transports(series: Sequence[Series], names: Sequence[str]) -> Iterator[str]:
    run = {each.cell.backend: each for each in series if each.transport}
    commands = [name for name in names if run[name].transport == "command"]
    servers = [name for name in names if name not in commands and run[name].shares_process]
    if commands and servers:
        yield (
            f"That sets a command ({formats.listing(commands)}), which starts anew for every question, against a"
            f" running server ({formats.listing(servers)})."
        )
