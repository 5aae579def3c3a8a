"""A copy of results that holds no local path and no secret, and if asked no text of a tool or a repo."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from runner.record import calls, quotes
from runner.record.local_paths import LocalPaths
from runner.results import tokens
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.redaction import HIDDEN, mask_for, masked
from runner.store.columns import TEXT_COLUMNS, from_body, from_json, to_body, to_json
from runner.store.database import new_draft
from runner.store.drafts import Draft, columns_of
from runner.store.reader import Results
from runner.store.records import Cell, Judgement, Run, Session

Row = dict[str, Any]

# Columns of texts that hold only names and numbers. Any other is searched for secrets.
_FINDINGS = ("paths", "locations", "digests", "commit", "scores", "ranking")
_REPLIES = ("raw_reply", "reply", "stderr", "earlier_calls", "checks")
_UNMASKED = ("version", "programs", "lane")
_SPEC_FOLDER = re.compile(r'"here":("/(?:[^"\\]|\\.)*")')
_NAMED_PATH = re.compile(r'(?:"(?:file|location|name)":|"case_paths":\[)("/(?:[^"\\]|\\.)*")')


@contextmanager
def shareable(results: Results, *, replies: bool = True) -> Iterator[Results]:
    """Its samples keep their `seq` and their figures. Results without replies are shareable as they are."""
    if not results.holds_replies:
        yield results
        return
    draft = new_draft(holds_replies=replies)
    with closing(draft.db):
        _Copier(results, draft, replies).copy()
        yield Results(results.folder, draft.db)


@contextmanager
def alike(old: Results, new: Results) -> Iterator[tuple[Results, Results]]:
    """Beside a record, the other's questions must be digests too, or they would seem to differ."""
    if old.holds_replies == new.holds_replies:
        yield old, new
        return
    with shareable(old, replies=False) as before, shareable(new, replies=False) as after:
        yield before, after


def _local_paths(results: Results) -> LocalPaths:
    specs = "\n".join(row["record"] for table in ("spec", "specs") for row in results.table(table))
    given = (word for run in results.runs.values() for word in re.findall(r'["=](/[^"]+)', to_json(run)))
    cells = results.cells.values()
    return LocalPaths(
        {cell.repo_dir for cell in cells if cell.repo_dir},
        set(map(json.loads, set(_SPEC_FOLDER.findall(specs)))),
        {
            *map(json.loads, set(_NAMED_PATH.findall(specs))),
            *given,
            *(path for cell in cells for path in cell.code),
        },
    )


def _holds_secret(spec: Spec, name: str) -> bool:
    backend = spec.backends[name]
    return any(HIDDEN in to_json(each) for each in (backend, *spec.members(backend)))


class _Copier:
    def __init__(self, results: Results, draft: Draft, replies: bool) -> None:
        self._results, self._draft, self._replies = results, draft, replies
        self._paths, self._mask = _local_paths(results), mask_for(results.spec)
        self._cells = {
            row["id"]: cell
            for row in results.table("cells")
            if (cell := results.cells.get((row["scenario"], row["repo"], row["backend"])))
        }
        self._quoted = {
            (number, case.id)
            for number, cell in self._cells.items()
            for case in cell.cases
            if case.quotes_repo
        }
        # Such a backend may echo its secret, which is not stored and so cannot be sought.
        holds_secret = cache(lambda name: _holds_secret(results.spec, name))
        self._with_secrets = {number for number, cell in self._cells.items() if holds_secret(cell.backend)}
        self._tokenizers = tokens.tokenizers_of(results.spec.reports)
        self._text_id = cache(self._copy_text)
        self._plain = cache(self._clean)

    def copy(self) -> None:
        for table in ("spec", "specs"):
            self._copy(table, self._record(Spec, lambda spec, _: self._spec(spec)))
        self._copy("runs", self._record(Run, lambda run, _: masked(run, self._mask)))
        self._copy("repo_files", lambda row: row)
        self._copy("cells", self._record(Cell, self._cell), lambda row: row["id"] in self._cells)
        self._copy("sessions", self._record(Session, self._session), lambda row: row["cell"] in self._cells)
        self._copy("samples", self._sample, lambda row: row["saved"] and row["cell"] in self._cells)

    def _copy(self, table: str, change: Callable[[Row], Row], wanted: Callable[[Row], bool] = bool) -> None:
        columns = columns_of(self._draft.db, table)
        rows = map(change, filter(wanted, self._results.table(table)))
        self._draft.insert(table, columns, [[row[name] for name in columns] for row in rows])

    def _record(self, kind: type[Any], change: Callable[[Any, Row], object]) -> Callable[[Row], Row]:
        def changed(row: Row) -> Row:
            return row | {"record": self._paths.without(to_json(change(from_json(kind, row["record"]), row)))}

        return changed

    def _clean(self, text: str) -> str:
        return self._paths.without(self._mask(text))

    def _keeps_words(self, cell: int) -> bool:
        """Whether what the cell's tool said is copied."""
        return self._replies and cell not in self._with_secrets

    def _spec(self, spec: Spec) -> Spec:
        """The store has masked a backend's other settings."""
        backends = {
            name: replace(each, **{key: masked(getattr(each, key), self._mask) for key in _UNMASKED})
            for name, each in spec.backends.items()
        }
        scenarios = {
            name: each if self._replies else replace(each, cases=tuple(map(quotes.case, each.cases)))
            for name, each in spec.scenarios.items()
        }
        return replace(spec, backends=backends, scenarios=scenarios)

    def _cell(self, cell: Cell, row: Row) -> Cell:
        if not self._keeps_words(row["id"]):
            cell = quotes.without_tools_words(cell)
        cases = tuple(map(self._case if self._replies else quotes.case, cell.cases))
        return replace(masked(replace(cell, cases=()), self._mask), cases=cases)

    def _case(self, case: Case) -> Case:
        """A generated answer may quote lines of the repo."""
        expect, task_expects = masked((case.expect, case.task_expects), self._mask)
        return replace(case, expect=expect, task_expects=task_expects)

    def _session(self, session: Session, row: Row) -> Session:
        keeps_words, tools = self._keeps_words(row["cell"]), session.tools
        if not keeps_words:
            problem = session.tools_problem and quotes.reason(session.tools_problem)
            session = replace(session, tools_problem=problem, stderr="")
        tools = tools and self._counted(tools, [None, *self._tokenizers], is_cut=not keeps_words)
        return replace(masked(replace(session, tools=None), self._plain), tools=tools)

    def _counted(self, text: str, tokenizers: list[Any], *, is_cut: bool) -> str:
        """What stands in the text's place. Its tokens are counted first, so that no figure changes."""
        shown = quotes.digest_of(self._paths.without_cache(text)) if is_cut else self._clean(text)
        counts = [(self._paths.without(name or ""), shown, tokens.counter(name)(text)) for name in tokenizers]
        self._draft.db.executemany("INSERT OR IGNORE INTO token_counts VALUES (?, ?, ?)", counts)
        return shown

    def _sample(self, row: Row) -> Row:
        asked = (row["cell"], row["task"], not self._replies and (row["cell"], row["case"]) in self._quoted)
        keeps_words = self._keeps_words(row["cell"])
        cut = () if keeps_words else _REPLIES if self._replies else TEXT_COLUMNS.keys() - _FINDINGS
        for column in TEXT_COLUMNS:
            if row[column] is not None:
                row[column] = self._text_id(column, row[column], asked if column in cut else None)
        if row["reason"]:
            row["reason"] = self._plain(row["reason"] if keeps_words else quotes.reason(row["reason"]))
        if row["judgement"]:
            verdict = from_json(Judgement, row["judgement"])
            row["judgement"] = to_json(
                masked(verdict if keeps_words else quotes.judgement(verdict), self._plain)
            )
        return row | {"case": row["case"] and self._paths.without(row["case"])}

    def _copy_text(self, column: str, number: int, asked: tuple[int, str, bool] | None) -> int | None:
        """With `asked`, the cell and task that it belongs to, it is copied without quotes."""
        if asked and column in ("raw_reply", "stderr"):
            return None
        body = self._results.text(number)
        if column == "reply":
            return self._draft.text_id(
                self._counted(body.decode(), self._tokenizers, is_cut=bool(asked)).encode()
            )
        if column not in _FINDINGS:
            value = body.decode(errors="replace") if column == "raw_reply" else from_body(column, body)
            if asked and (value := self._unquoted(column, value, *asked)) is None:
                return None
            # Questions and answers must stay those of the cell's cases.
            is_kept = column == "question" or (column == "expect" and not self._replies)
            body = to_body(column, value if is_kept else masked(value, self._mask))
        return self._draft.text_id(self._paths.without(body.decode()).encode())

    def _unquoted(self, column: str, value: Any, cell: int, task: str, is_quoted: bool) -> object:
        backend = self._results.spec_of(self._cells[cell]).backends[self._cells[cell].backend]
        match column:
            case "command":
                return calls.own(value, backend.action(task), is_quoted)
            case "earlier_calls":
                return calls.earlier(value, backend.action(task), is_quoted)
            case "question":
                return quotes.question(value, is_quoted)
            case "expect":
                return quotes.expect(value)
            case "checks":
                return tuple(quotes.check(each, backend, is_quoted) for each in value)
        return None
