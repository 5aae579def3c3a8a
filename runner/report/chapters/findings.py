"""The summary that opens a report: who leads on each task, by how much, and how sure that is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from runner.report.document import Finding
from runner.results.samples import Samples, Series
from runner.results.selection import whole
from runner.spec.layout import Table, Value
from runner.tables import formats
from runner.tables.entries import lanes
from runner.tables.grids import build_grids
from runner.tables.model import Entry

MOST_FINDINGS = 6
_MOST_NAMED = 3
_TIME = Value(statistic="ratio")
_DOUBTS = {"too few": "Too few runs for a verdict", "not interleaved": "Not interleaved, so no verdict"}

_Question = tuple[str, str]  # Scenario, task.
_Entries = Mapping[str, Entry]  # By backend.


@dataclass(frozen=True)
class _Lead:
    """The backend with the least of something, and the rest in order with their ratios to it."""

    leader: str
    own: Entry
    rivals: Sequence[tuple[str, Entry]]

    @property
    def is_clear(self) -> bool:
        return all(entry.verdict == "loss" for _, entry in self.rivals)


def findings(samples: Samples) -> Iterator[Finding]:
    if lanes.is_scripted(samples, [whole(series) for series in samples.series]):
        yield Finding(
            "Scripted model",
            ("A script stood in for the model, so the agent figures are made up.",),
        )
    asked: dict[_Question, list[Series]] = defaultdict(list)
    for series in samples.series:
        asked[series.cell.scenario, series.task].append(series)
    questions = {
        question: replace(samples, series=tuple(every))
        for question, every in asked.items()
        if not all(series.na_reason for series in every)
    }
    leads = {question: _lead(_entries(own, _TIME)) for question, own in questions.items()}
    shown = _choose(questions)
    if len(shown) < len(questions):
        yield _tally([lead for lead in leads.values() if lead])
    for scenario, task in shown:
        sentences = _sentences(questions[scenario, task], leads[scenario, task])
        yield Finding(f"{task} in {scenario}", tuple(sentences))
    if rest := len(questions) - len(shown):
        yield Finding("Not in this summary", (f"{formats.count(rest, 'more pair')} of task and scenario.",))


def _sentences(samples: Samples, time: _Lead | None) -> Iterator[str]:
    """Answers come first, since a time counts only for them."""
    yield from _answers(*(_entries(samples, Value(name)) for name in ("answered", "asked", "ungraded")))
    if time:
        yield _margin(time, "is fastest", "takes {} as long", "time")
    if any(series.backend.lane for series in samples.series):
        metric, leads, trails, subject = "model_tokens", "uses the fewest tokens", "uses {} as many", "tokens"
    else:
        metric, leads, trails, subject = "reply_bytes", "is briefest", "writes {} as much", "reply size"
    if samples.series[0].scenario.has_cases and (size := _lead(_entries(samples, Value(metric, "ratio")))):
        yield _margin(size, leads, trails, subject)


def _entries(samples: Samples, value: Value) -> _Entries:
    """Of one task in one scenario, with the repos pooled."""
    grids = build_grids(samples, Table((value,), ("backend",)))
    return {row.key[0]: row.entries[0] for grid in grids for row in grid.rows}


def _choose(questions: Mapping[_Question, Samples]) -> list[_Question]:
    """Those with rivals, and each task's first scenario before any second. Who won plays no part."""
    seen: Counter[str] = Counter()
    turns = {}
    for (scenario, task), own in questions.items():
        alone = len({series.cell.backend for series in own.series if not series.na_reason}) < 2
        turns[scenario, task] = (alone, seen[task])
        seen[task] += not alone
    chosen = set(sorted(questions, key=turns.__getitem__)[:MOST_FINDINGS])
    return [question for question in questions if question in chosen]


def _lead(ratios: _Entries) -> _Lead | None:
    ranked = sorted(
        ((name, entry) for name, entry in ratios.items() if entry.value is not None),
        key=lambda pair: (pair[1].verdict is not None, pair[1].value),
    )
    return _Lead(*ranked[0], ranked[1:]) if len(ranked) > 1 else None


def _tally(leads: Sequence[_Lead]) -> Finding:
    wins = Counter(lead.leader for lead in leads if lead.is_clear)
    parts = [f"{name} is fastest in {number}" for name, number in wins.most_common(_MOST_NAMED)]
    if others := wins.total() - sum(number for _, number in wins.most_common(_MOST_NAMED)):
        parts.append(f"others in {others}")
    if doubts := len(leads) - wins.total():
        parts.append(f"{doubts} {'has' if doubts == 1 else 'have'} no clear winner")
    text = f"Of {formats.count(len(leads), 'comparison')} of time, {'; '.join(parts)}."
    return Finding("Overall", (text if leads else "No two backends can be compared on time.",))


def _answers(answered: _Entries, asked: _Entries, ungraded: _Entries) -> Iterator[str]:
    shares = {name: (answered[name].value or 0) / entry.value for name, entry in asked.items() if entry.value}
    if unchecked := [name for name in shares if ungraded[name].value]:
        entirely = all(ungraded[name].value == asked[name].value for name in shares)
        yield f"{'The' if entirely else 'Some'} answers were not graded."
    if len(shares) > 1 and min(shares.values()) == 1:
        every = "Both" if len(shares) == 2 else f"All {len(shares)}"
        yield f"{every} backends that ran answered{'' if unchecked else ' right'}."
    elif shares and max(shares.values()) > 0:
        by_count: dict[str, list[str]] = {}
        for name in sorted(shares, key=lambda name: -shares[name]):
            by_count.setdefault(answered[name].text, []).append(name)
        parts = (f"{_named(names)} {text}" for text, names in by_count.items())
        yield f"Answered: {formats.listing(parts, _MOST_NAMED, '; ')}."
    elif shares:
        yield "No backend answered right."
    for state, words in (("failed", "Failed"), ("incomplete", "Incomplete")):
        if names := [name for name, entry in asked.items() if entry.state == state]:
            yield f"{words}: {_named(names)}."


def _margin(lead: _Lead, leads: str, trails: str, subject: str) -> str:
    name, entry = next(((n, e) for n, e in lead.rivals if e.verdict != "loss"), lead.rivals[0])
    ratio = entry.with_interval
    marks = (
        mark.text for mark in lead.own.marks if mark.text and mark.kind not in ("baseline", "rival_capped")
    )
    remarks = f" ({listed})" if (listed := "; ".join(marks)) else ""
    if lead.is_clear:
        return f"{lead.leader} {leads}{remarks}: the next, {name}, {trails.format(ratio)}."
    if entry.verdict == "tie":
        tied = [lead.leader, *(name for name, other in lead.rivals if other.verdict == "tie")]
        return f"{_named(tied)} tie for the lead in {subject}{remarks}."
    doubt = _DOUBTS.get(entry.verdict or "", "Inconclusive")
    return f"{doubt} on {subject}{remarks}: {name} {trails.format(ratio)} as {lead.leader}."


def _named(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        return f"{', '.join(names[:_MOST_NAMED])} and {len(names) - _MOST_NAMED} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
