"""The summary that opens a report: who leads on each task, by how much, and how sure that is."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from runner.report.chapters import engines
from runner.report.chapters.gaps import never_run
from runner.report.chapters.leads import TIME, Entries, Lead, Question
from runner.report.document import Finding
from runner.results.samples import Samples
from runner.results.selection import whole
from runner.spec.layout import Value
from runner.tables import formats
from runner.tables.entries import lanes
from runner.tables.model import Entry

MOST_FINDINGS = 6
_MOST_NAMED = 3
_DOUBTS = {"too few": "Too few runs for a verdict", "not interleaved": "Not interleaved, so no verdict"}
_UNRANKED = ("fewer_right", "by_file", "ungraded", "unverified")
_ANSWERED = Value("answered")
_MEAN_TOKENS = Value("tokens", "mean")


def findings(samples: Samples, questions: Sequence[Question]) -> Iterator[Finding]:
    if lanes.is_scripted(samples, [whole(series) for series in samples.series]):
        yield Finding(
            "Scripted model",
            ("A script stood in for the model, so the agent figures are made up.",),
        )
    shown = _choose(questions)
    if len(shown) < len(questions):
        yield _tally([lead for question in questions if (lead := question.lead(TIME)) and lead.rivals])
    for question in shown:
        yield Finding(question.name, tuple(_sentences(question)))
    if apart := [
        each.name for each in shown if any(e.cause == "no_common_case" for e in each.entries(TIME).values())
    ]:
        why = "No case was answered by all that are ranked, as when they read different languages"
        yield Finding("No leader on time or tokens", (f"{why}: {formats.listing(apart, 2, '; ')}.",))
    if favoured := tuple(engines.in_words(shared := engines.shared_engines(samples.results), shared)):
        yield Finding("Answer keys", favoured)
    if rest := len(questions) - len(shown):
        yield Finding("Not in this summary", (f"{formats.count(rest, 'more pair')} of task and scenario.",))
    if unrun := len(never_run(samples.results)):
        cells = formats.count(unrun + len(samples.results.cells), "cell")
        yield Finding("Never run", (f"{unrun:,} of the spec's {cells}, so no winner has met them.",))


def _choose(questions: Sequence[Question]) -> list[Question]:
    """Those with rivals, and each task's first scenario before any second. Who won plays no part."""
    seen: Counter[tuple[str, str | None]] = Counter()
    turns = {}
    for question in questions:
        alone = len({series.cell.backend for series in question.samples.series if not series.na_reason}) < 2
        turns[question] = (alone, seen[question.task, question.stratum])
        seen[question.task, question.stratum] += not alone
    chosen = set(sorted(questions, key=turns.__getitem__)[:MOST_FINDINGS])
    return [question for question in questions if question in chosen]


def _tally(leads: Sequence[Lead]) -> Finding:
    wins = Counter(lead.leader for lead in leads if lead.is_clear)
    parts = [f"{name} is fastest in {number}" for name, number in wins.most_common(_MOST_NAMED)]
    if others := wins.total() - sum(number for _, number in wins.most_common(_MOST_NAMED)):
        parts.append(f"others in {others}")
    if doubts := len(leads) - wins.total():
        parts.append(f"{doubts} {'has' if doubts == 1 else 'have'} no clear winner")
    text = f"Of {formats.count(len(leads), 'comparison')} of time, {'; '.join(parts)}."
    return Finding("Overall", (text if leads else "No two backends can be compared on time.",))


def _sentences(question: Question) -> Iterator[str]:
    """Answers come first, since a time counts only for them."""
    yield from _answers(*(question.entries(Value(name)) for name in ("answered", "asked", "ungraded")))
    time = question.lead(TIME)
    if unranked := [name for name, entry in question.entries(TIME).items() if entry.cause == "fewer_right"]:
        alone = f", which leaves only {time.leader}" if time and not time.rivals else ""
        yield f"Too few right to be ranked: {_named(unranked)}{alone}."
    among = " of those ranked" if any(e.cause in _UNRANKED for e in question.entries(TIME).values()) else ""
    if time and time.rivals:
        yield _margin(time, f"is fastest{among}", "takes {} as long", "time")
        yield from _unlike_transports(question, _in_view(time))
    if question.size and (size := question.lead(question.size)) and size.rivals:
        if question.size.metric == "model_tokens":
            yield _margin(size, "uses the fewest tokens", "uses {} as many", "tokens")
            yield _beside_saving(question, size, Value("model_tokens", "mean"), "a run")
        else:
            yield _margin(size, f"is briefest{among}", "writes {} as much", "reply size")
            yield _beside_saving(question, size, _MEAN_TOKENS, "a reply")


def _answers(answered: Entries, asked: Entries, ungraded: Entries) -> Iterator[str]:
    graded = {name: entry.value - (ungraded[name].value or 0) for name, entry in asked.items() if entry.value}
    shares = {name: (answered[name].value or 0) / cases for name, cases in graded.items() if cases}
    if unchecked := any(ungraded[name].value for name in graded):
        yield (
            "Some answers were not checked." if shares else "The answers were not checked, so none is ranked."
        )
    by_file = {name: share for name, share in shares.items() if answered[name].is_by_file}
    shares = {name: share for name, share in shares.items() if name not in by_file}
    if len(shares) > 1 and min(shares.values()) == 1 and not (unchecked or by_file):
        yield f"{'Both' if len(shares) == 2 else f'All {len(shares)}'} backends that ran answered right."
    elif shares and max(shares.values()) > 0:
        yield f"Answered: {_counts(shares, answered)}."
    elif shares:
        yield f"No backend answered right{' by line' if by_file else ''}."
    if by_file:
        yield f"Scored by file, which is far easier: {_counts(by_file, answered)}."
    for state, words in (("failed", "Failed"), ("incomplete", "Incomplete")):
        if names := [name for name, entry in asked.items() if entry.state == state]:
            yield f"{words}: {_named(names)}."


def _counts(shares: Mapping[str, float], answered: Entries) -> str:
    by_count: dict[str, list[str]] = {}
    for name in sorted(shares, key=lambda name: -shares[name]):
        partial = "".join(f" ({mark.text})" for mark in answered[name].marks if mark.kind == "some_repos")
        by_count.setdefault(answered[name].text + partial, []).append(name)
    counts = list(by_count.items())
    parts = [f"{_named(names)} {text}" for text, names in counts[:_MOST_NAMED]]
    if rest := sum(len(names) for _, names in counts[_MOST_NAMED:]):
        parts.append(f"{formats.count(rest, 'other')} did no better")
    return "; ".join(parts)


def _nearest(lead: Lead) -> tuple[str, Entry]:
    """The first rival that is not shown to be behind, or else the next in order."""
    return next(((name, entry) for name, entry in lead.rivals if entry.verdict != "loss"), lead.rivals[0])


def _in_view(lead: Lead) -> list[str]:
    """The backends that the sentence on a lead sets against each other."""
    name, entry = _nearest(lead)
    tied = [name for name, other in lead.rivals if other.verdict == "tie"]
    return [lead.leader, *(tied if entry.verdict == "tie" else [name])]


def _margin(lead: Lead, leads: str, trails: str, subject: str) -> str:
    name, entry = _nearest(lead)
    ratio = entry.with_interval
    marks = (
        mark.text for mark in lead.own.marks if mark.text and mark.kind not in ("baseline", "rival_capped")
    )
    remarks = f" ({listed})" if (listed := "; ".join(marks)) else ""
    if lead.is_clear:
        return f"{lead.leader} {leads}{remarks}: the next, {name}, {trails.format(ratio)}."
    if entry.verdict == "tie":
        return f"{_named(_in_view(lead))} tie for the lead in {subject}{remarks}."
    doubt = _DOUBTS.get(entry.verdict or "", "Inconclusive")
    return f"{doubt} on {subject}{remarks}: {name} {trails.format(ratio)} as {lead.leader}."


def _unlike_transports(question: Question, names: Sequence[str]) -> Iterator[str]:
    run = {series.cell.backend: series for series in question.samples.series if series.transport}
    commands = [name for name in names if run[name].transport == "command"]
    servers = [name for name in names if name not in commands and run[name].shares_process]
    if commands and servers:
        yield (
            f"That sets a command ({_named(commands)}), which starts anew for every question, against a running"
            f" server ({_named(servers)})."
        )


def _beside_saving(question: Question, lead: Lead, size: Value, each: str) -> str:
    """A ratio of sizes says little without the sizes, and without what the replies were worth."""
    sizes, answered = question.entries(size), question.entries(_ANSWERED)
    parts = (
        f"{name} {sizes[name].text}, with {answered[name].text} right"
        for name in _in_view(lead)[: _MOST_NAMED + 1]
    )
    return f"Mean tokens {each}: {'; '.join(parts)}."


def _named(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        return f"{', '.join(names[:_MOST_NAMED])} and {len(names) - _MOST_NAMED} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
