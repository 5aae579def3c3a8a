"""Every finished sample as compact columns, sorted so that each question's samples lie together."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.results.agent_runs import agent_columns
from runner.results.rightness import Rightness, was_right
from runner.spec.backend import Action, Backend, Transport
from runner.spec.case import Case
from runner.spec.layout import OUTCOMES
from runner.spec.scenario import Scenario
from runner.store.reader import Results
from runner.store.records import Cell, CellName, Floor, Session

Array = NDArray[Any]
Columns = Mapping[str, Array]
_Question = tuple[str, str, str, str, str | None]  # Scenario, repo, backend, task, case.

FAILED, EMPTY, CAPPED, UNGRADED = map(OUTCOMES.index, ("failed", "empty", "capped", "ungraded"))
REPORTED = "reported:"  # Starts the name of a self-reported metric's column.

_QUESTION = ("scenario", "repo", "backend", "task", "case")
_TYPES: dict[str, Any] = {
    "seq": np.int64,
    **dict.fromkeys(("session", "run", "round"), np.int32),
    **dict.fromkeys(("warmup", "first", "capped"), np.bool_),
    **dict.fromkeys(("precision", "recall"), np.float64),
    **dict.fromkeys(("hit_rank", "found"), np.float32),
    # Ids of texts, as floats so that a missing one is NaN like any other.
    **dict.fromkeys(("reply", "expect", "paths", "digests", "scores", "ranking"), np.float64),
    **dict.fromkeys(("wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes"), np.float64),
}
_READ = (
    *_QUESTION,
    *_TYPES,
    "batch",
    "status",
    "grade",
    "accepted",
    "reason",
    "metrics",
    "agent",
    "judgement",
)
_CHUNK_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Series:
    """One measured task of one cell."""

    cell: Cell
    task: str
    scenario: Scenario
    backend: Backend
    repo_family: str  # Repos of one family count as one.
    sessions: tuple[Session, ...]
    floors: Mapping[str, Floor]
    cases: tuple[Case | None, ...]  # A lone None if it has none, or none is known.
    # By case: where its samples lie in the columns, its worst outcome, and whether every run was accepted.
    starts: Array
    ends: Array
    outcomes: Array
    answered: Array

    @property
    def has_samples(self) -> bool:
        return bool((self.ends > self.starts).any())

    @property
    def na_reason(self) -> str | None:
        if self.cell.state == "na":
            return self.cell.reason or self.cell.state
        return self.cell.na_tasks.get(self.task) or self.backend.na_reason(self.task)

    @property
    def action(self) -> Action | None:
        return None if self.na_reason else self.backend.action(self.task)

    @property
    def transport(self) -> Transport | None:
        return None if self.na_reason else self.backend.transport(self.task)

    @property
    def is_checked(self) -> bool:
        """Whether further questions check each of its samples."""
        scenario = self.scenario
        return scenario.changes_repo or any(self.backend.action(step.name) for step in scenario.verify)

    @property
    def is_unverified(self) -> bool:
        """Its scenario checks each sample, but the backend can be asked none of the checks, and has no grade."""
        return bool(self.scenario.verify) and not self.is_checked and bool((self.outcomes == UNGRADED).any())

    @property
    def floor(self) -> Floor | None:
        return self.floors.get(self.transport or "")

    @property
    def shares_process(self) -> bool:
        """Whether one process serves all the samples of a session, so that they are not independent."""
        if self.backend.lane or {"reset", "stop"} & {step.name for step in self.scenario.before_each}:
            return False
        started = self.backend.server is not None and any(s.name == "start" for s in self.scenario.steps)
        return started or self.transport != "command"


@dataclass(frozen=True, eq=False)
class Samples:
    results: Results
    columns: Columns
    reasons: Sequence[str]  # What the codes in the column "reason" stand for.
    series: tuple[Series, ...]  # In the order of the matrix.
    with_failed_calls: frozenset[CellName]
    _text_numbers: dict[tuple[str, str], dict[int, float]] = field(default_factory=dict)

    def column(self, name: str, rows: Array) -> Array:
        """Of a column that exists only if some sample has it."""
        return np.asarray(self.columns[name][rows]) if name in self.columns else np.full(len(rows), np.nan)

    def score(self, name: str, rows: Array) -> Array:
        """An item of `Sample.scores`, or NaN."""
        return self.from_texts(
            "scores", name, rows, lambda text: self.results.value("scores", text).get(name, np.nan)
        )

    def from_texts(self, column: str, name: str, rows: Array, read: Callable[[int], float]) -> Array:
        """The number that `read` makes of each row's text, or NaN. It is kept under `name`, since reading is slow."""
        ids = self.columns[column][rows]
        numbers, stored = np.full(len(rows), np.nan), ~np.isnan(ids)
        if stored.any():
            texts, places = np.unique(ids[stored].astype(int), return_inverse=True)
            known = self._text_numbers.setdefault((column, name), {})
            known.update({text: read(text) for text in texts.tolist() if text not in known})
            numbers[stored] = np.array([known[text] for text in texts.tolist()], float)[places]
        return numbers


def load_samples(results: Results) -> Samples:
    questions: dict[_Question, int] = defaultdict(count().__next__)
    reasons: dict[str, int] = defaultdict(count().__next__)
    frame = pd.concat(_chunks(results, questions, reasons), ignore_index=True)
    order = np.argsort(frame["question"].to_numpy(), kind="stable")
    summary = _summarise(frame, len(questions))
    columns = {name: frame.pop(name).to_numpy()[order] for name in list(frame.columns)}
    columns["opening"] = _openings(columns)
    failed = set(columns["question"][columns["outcome"] == FAILED].tolist())
    failed_cells = frozenset(question[:3] for question, number in questions.items() if number in failed)
    return Samples(results, columns, list(reasons), tuple(_series(results, questions, summary)), failed_cells)


def _chunks(
    results: Results, questions: dict[_Question, int], reasons: dict[str, int]
) -> Iterator[pd.DataFrame]:
    """In parts, since a row as Python objects takes ten times the memory."""
    batches: dict[str, int] = defaultdict(count().__next__)
    outcome = cache(_outcome)
    rightness = Rightness(results)
    accepted = cache(lambda *stored: was_right(*stored) is not False)
    rows = results.rows(_READ)
    while True:
        chunk = list(islice(rows, _CHUNK_ROWS))
        read: dict[str, Any] = dict(
            zip(_READ, list(zip(*chunk, strict=True)) or [()] * len(_READ), strict=True)
        )
        asked = zip(*(read[name] for name in _QUESTION), strict=True)
        columns = {name: np.array(read[name], kind) for name, kind in _TYPES.items()}
        columns["question"] = np.array([questions[question] for question in asked], np.int32)
        columns["batch"] = np.array([batches[batch] for batch in read["batch"]], np.int32)
        causes = zip(read["reason"], read["status"], strict=True)
        columns["reason"] = np.array([reasons[reason or status] for reason, status in causes], np.int32)
        graded = map(outcome, read["status"], read["grade"], read["accepted"], read["capped"])
        columns["outcome"] = np.fromiter(graded, np.int8)
        columns["accepted"] = np.fromiter(
            map(accepted, read["status"], read["grade"], read["accepted"]), bool
        )
        frame = pd.DataFrame(columns)
        if any(read["metrics"]):
            reported = pd.DataFrame(
                json.loads(f"[{','.join(m or '{}' for m in read['metrics'])}]"), dtype=float
            )
            frame = frame.join(reported.add_prefix(REPORTED).replace([np.inf, -np.inf], np.nan))
        if any(read["agent"]):
            rows_read = (dict(zip(_READ, row, strict=True)) for row in chunk)
            runs = [agent_columns(row, run) if (run := rightness.agent_run(row)) else {} for row in rows_read]
            frame = _with_agents(frame, runs)
        yield frame
        if len(chunk) < _CHUNK_ROWS:
            return


def _with_agents(frame: pd.DataFrame, runs: Sequence[Mapping[str, float]]) -> pd.DataFrame:
    added = pd.DataFrame(runs, dtype=float)
    for name in added.columns.intersection(frame.columns):
        frame[name] = added.pop(name).fillna(frame[name].astype(float)).astype(frame[name].dtype)
    return frame.join(added)


def _outcome(status: str, grade: str | None, accepted: int, capped: int) -> int:
    if status != "ok":
        return FAILED
    if grade is None:
        return UNGRADED if accepted else FAILED
    return CAPPED if capped and grade not in ("exact", "extra") else OUTCOMES.index(grade)


def _openings(columns: Columns) -> Array:
    """Marks each question's first reply. A server that is still loading may miss, so a right one is preferred."""
    outcomes, questions = columns["outcome"], columns["question"]
    waiting = outcomes != FAILED
    openings = np.zeros(len(waiting), bool)
    for preferred in (columns["accepted"], outcomes != EMPTY, True):
        rows = np.flatnonzero(waiting & preferred)
        rows = rows[np.diff(questions[rows], prepend=-1) != 0]
        openings[rows] = True
        waiting &= ~np.isin(questions, questions[rows], kind="table")
    return openings


def _summarise(frame: pd.DataFrame, questions: int) -> Columns:
    """By question, with one more at the end that stands for any question without samples."""
    every = pd.RangeIndex(questions + 1)
    sizes = frame.groupby("question").size().reindex(every, fill_value=0).to_numpy()
    measured = frame.loc[~frame["warmup"], ["question", "outcome", "accepted"]].groupby("question")
    return {
        "starts": sizes.cumsum() - sizes,
        "ends": sizes.cumsum(),
        "outcomes": measured["outcome"].max().reindex(every, fill_value=FAILED).to_numpy(),
        "answered": measured["accepted"].all().reindex(every, fill_value=False).to_numpy(bool),
    }


def _series(results: Results, questions: Mapping[_Question, int], summary: Columns) -> Iterator[Series]:
    spec = results.spec
    sampled: dict[tuple[str, ...], dict[str | None, int]] = defaultdict(dict)
    for question, number in questions.items():
        sampled[question[:4]][question[4]] = number
    # A cell that never started has no cases of its own, and must still show in a table by case.
    group_cases = {name[:2]: cell.cases for name, cell in results.cells.items() if cell.cases}
    for name, cell in results.cells.items():
        scenario = replace(
            results.spec_of(cell).scenarios[cell.scenario], about=spec.scenarios[cell.scenario].about
        )
        inline = tuple(case for case in scenario.cases if case.repo in (None, cell.repo))
        known = {case.id: case for case in cell.cases or group_cases.get(name[:2], inline)}
        sessions = tuple(results.sessions(name))
        run = results.runs.get(cell.run)
        for task in dict.fromkeys(step.name for step in scenario.measure if step.name in spec.tasks):
            numbers = sampled.get((*name, task), {})
            # Among cases, a sample without one stands for a failed setup, whose cause the cell has too.
            ids: list[str | None] = [*dict.fromkeys([*known, *filter(None, numbers)])] or [None]
            counted = {} if cell.state in ("running", "na") else numbers
            picks = [counted.get(case, -1) for case in ids]
            yield Series(
                cell,
                task,
                scenario,
                spec.backends[cell.backend],
                repo.family if (repo := spec.repos.get(cell.repo)) and repo.family else cell.repo,
                sessions,
                run.floors if run else {},
                tuple(None if case is None else known.get(case) or Case(case) for case in ids),
                **{key: column[picks] for key, column in summary.items()},
            )
