"""The decision as plain lines for a terminal, in as much detail as there is room for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from rich.cells import cell_len, chop_cells, set_cell_size

from runner.report.chapters.appendix import FAILURES
from runner.report.decision.standings import HEADINGS
from runner.report.document import Choice, Decision, Job, Report
from runner.report.wording import na_legend, one_line, with_mark, wrapped
from runner.tables import formats
from runner.tables.model import Row

WIDTH = 80
MOST_LINES = 54  # With a run's closing lines, that is at most 60.
_MOST_NOTE_LINES = 6
_MOST_FINDING_LINES = 2
_MOST_CAUSES = 3
_LEAST_TROUBLES = 4
_MARKS = {"not sure": "?", "tie": "="}

Line = tuple[str, str]  # Its text and its style.


def ending(report: Report) -> list[Line]:
    """The decision, then failures and warnings, which are cut short before a job is."""
    decision = report.decision
    failures = (point for chapter in report.appendix if chapter.title == FAILURES for point in chapter.points)
    causes = islice(failures, _MOST_CAUSES)  # A warning counts them all.
    troubles = [*(f"Failed: {each}" for each in causes), *(f"Warning: {each}" for each in report.warnings)]
    lines = _styled(f"{report.title}: which tool to use", "bold")[:2]
    if decision is None and report.in_flight:
        said = (text for finding in report.in_flight for text in (f"{finding.subject}:", *finding.sentences))
        lines = [line for text in said for line in _styled(text, "")][: MOST_LINES - _LEAST_TROUBLES - 1]
    elif decision is None:
        lines.append(("No tool has answered, so there is nothing to decide.", ""))
    else:
        room = MOST_LINES - len(lines) - min(len(troubles), _LEAST_TROUBLES) - bool(troubles)
        forms = (
            _with_notes(form, decision, report.na_marks) for form in _forms(decision.jobs, report.na_marks)
        )
        lines += next(form for form in forms if len(form) <= room)
    return [*lines, *_troubles(troubles, MOST_LINES - len(lines))]


def _forms(jobs: Sequence[Job], marks: Mapping[str, str]) -> Iterator[list[Line]]:
    """From the longest to the shortest."""
    for every_tool in (True, False):
        yield [*(line for job in jobs for line in _in_full(job, marks, every_tool=every_tool)), ("", "")]
    for shown in range(min(sum(len(job.choices) for job in jobs), MOST_LINES), -1, -1):
        yield _in_brief(jobs, marks, shown)


def _with_notes(lines: Sequence[Line], decision: Decision, marks: Mapping[str, str]) -> list[Line]:
    words = {word for text, _ in lines for word in text.split()}
    reasons = map(formats.sentence, na_legend({why: mark for why, mark in marks.items() if mark in words}))
    notes = _styled(" ".join((decision.LEGEND, *reasons, *decision.notes)), "dim")
    return [*lines, *_first(notes, _MOST_NOTE_LINES)]


def _first(lines: Sequence[Line], most: int) -> list[Line]:
    if len(lines) <= most:
        return list(lines)
    text, style = lines[most - 1]
    return [*lines[: most - 1], (f"{text.rpartition(' ')[0]}…", style)]


def _troubles(troubles: Sequence[str], room: int) -> list[Line]:
    if not troubles:
        return []
    whole = [_styled(each, "yellow") for each in troubles]
    for most in range(room, 0, -1):
        if sum(len(each[:most]) for each in whole) < room:
            break
    else:
        rest = len(whole) - room + 2
        whole[-rest:] = [[(f"The report has {rest:,} more failures and warnings.", "yellow")]]
    return [("", ""), *(line for each in whole for line in _first(each, most))]


def _in_full(job: Job, marks: Mapping[str, str], *, every_tool: bool) -> Iterator[Line]:
    for choice in job.choices:
        yield "", ""
        yield from _styled(f"{job.title}, on {choice.scope}", "bold")
        by_name, roles = {row.key[0]: row for row in choice.grid.rows}, choice.roles
        rows = [
            (roles.get(name, ""), choice.name if row is choice.tool else name, *_texts(row, marks))
            for name in dict.fromkeys((*roles, *(by_name if every_tool else ())))
            for row in [by_name[name]]
        ]
        if rows:
            head, first, *rest = _aligned([("", "", *HEADINGS), *rows], {0: WIDTH, 1: 0}, "  ")
            yield from ((head, "dim"), (first, "bold" if choice.tool else ""), *((line, "") for line in rest))
        yield from _styled(" ".join(choice.sentences), "", "  ")
    for text in (*job.findings, *job.notes):
        yield from _styled(text, "", "  ")


def _in_brief(jobs: Sequence[Job], marks: Mapping[str, str], most: int) -> list[Line]:
    """A row for each choice, named by its language where that tells it from the others of its job."""
    every = [(job, choice) for job in jobs for choice in job.choices]
    shown = every[:most]
    rows = [
        _brief_row(choice, choice.language if _differ_in_language(job) else choice.repos, marks)
        for job, choice in shown
    ]
    headings = ("on", "use", *HEADINGS[:-1], "plain", "runner-up")
    head, *texts = _aligned([headings, *rows], {0: 4, 1: 8, len(headings) - 1: 0}, " ")
    lines = [("", ""), (head, "dim")]
    for (job, choice), text in zip(shown, texts, strict=True):
        lines += [*(_styled(job.title, "bold") if choice is job.choices[0] else ()), (text, "")]
        if choice is job.choices[-1]:
            lines += (
                line for each in job.findings for line in _first(_styled(each, "", " "), _MOST_FINDING_LINES)
            )
    if rest := len(every) - len(shown):
        lines.append((f"The report has {formats.count(rest, 'more choice')}.", ""))
    legend = ["? Not surely ahead of the runner-up.", "= Level with it."]
    if plain := formats.listing((each.baseline.key[0] for _, each in shown if each.baseline), 3, " or "):
        legend.append(f"Plain: how often {plain} is right.")
    if any(_differ_in_language(job) for job, _ in shown):
        legend.append("Each language is one repo.")
    return [*lines, ("", ""), *_styled(" ".join(legend), "dim")]


def _differ_in_language(job: Job) -> bool:
    return len({choice.language for choice in job.choices} - {""}) == len(job.choices) > 1


def _brief_row(choice: Choice, scope: str, marks: Mapping[str, str]) -> tuple[str, ...]:
    if choice.tool is None:
        return (scope, "no winner", *[""] * 6)
    return (
        scope,
        choice.name + _MARKS.get(choice.sureness, ""),
        *_texts(choice.tool, marks)[:-1],
        choice.baseline.entries[0].text if choice.baseline else "",
        choice.runner_up.key[0] if choice.runner_up else "",
    )


def _texts(row: Row, marks: Mapping[str, str]) -> list[str]:
    return [with_mark(entry, marks).text for entry in row.entries[: len(HEADINGS)]]


def _aligned(rows: Sequence[Sequence[str]], names: Mapping[int, int], gap: str) -> list[str]:
    """`names` are the columns of words, each with how much wider than the others it stays if they must shrink."""
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for _ in range(sum(widths) + len(gap) * len(widths) - WIDTH):
        widths[max(names, key=lambda at: widths[at] - names[at])] -= 1
    return [
        "".join(
            gap + (set_cell_size(_cut(text, width), width) if at in names else text.rjust(width))
            for at, (text, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def _cut(name: str, width: int) -> str:
    """In the middle, since variants differ at the end, where marks stand too."""
    if cell_len(name) <= width:
        return name
    end = chop_cells(name[::-1], (width - 1) // 2)[0][::-1]
    return f"{chop_cells(name, width - 1 - cell_len(end))[0]}…{end}"


def _styled(text: str, style: str, indent: str = "") -> list[Line]:
    return [(indent + line, style) for line in wrapped(text, WIDTH - len(indent))]
