"""What a page's script shows behind each figure, as one compressed JSON value."""

import base64
import json
import shlex
import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from runner.report.document import Report
from runner.report.exports.table_files import to_csv, to_json
from runner.report.method.as_measured import other_commits
from runner.report.page.drawing import describe
from runner.report.page.evidence import FIELDS, Evidence
from runner.results.samples import Samples, Series
from runner.results.selection import Slice
from runner.spec.text import Json
from runner.tables import formats
from runner.tables.model import Column, Entry
from runner.tables.sources import Sources

_Placed = tuple[str, Column, Mapping[str, str], Entry]  # With its chapter's title.


class PageData:
    def __init__(self, report: Report, samples: Samples, evidence: Evidence) -> None:
        self._report, self._samples, self._evidence = report, samples, evidence
        self._sources = Sources(samples)
        self._places = {series: place for place, series in enumerate(samples.series)}
        self._placed = list(_with_evidence(report))
        # By identity, since entries in different places can be equal.
        self._numbers = {id(placed[-1]): number for number, placed in enumerate(self._placed)}

    def number(self, entry: Entry) -> int | None:
        return self._numbers.get(id(entry))

    def encoded(self) -> str:
        data = {
            "fields": FIELDS,
            "series": [self._series(series) for series in self._samples.series],
            "texts": {number: (each.text, each.cut_bytes) for number, each in self._evidence.texts.items()},
            "entries": [self._entry(*placed) for placed in self._placed],
            "files": {"csv": to_csv(self._report), "json": to_json(self._report)},
        }
        return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()

    def _series(self, series: Series) -> Json:
        cell, declared = series.cell, series.backend.tasks.get(series.task)
        repo, run = cell.repo_facts, self._samples.results.runs.get(cell.run)
        facts = {
            "n/a": series.na_reason,
            "Failed": cell.reason if cell.state == "failed" else None,
            "Version": ", ".join(cell.versions),
            "Measured by": run and f"{shlex.join(run.command)} ({run.started})",
            "Defined at": str((declared or series.backend).place),
            "Scenario at": str(series.scenario.place),
            "Transport": formats.TRANSPORTS.get(series.transport or "", series.transport),
            "Repo": repo and " at ".join(filter(None, (repo.source, repo.commit))) + other_commits(cell),
        }
        records = sorted(
            self._evidence.records[series],
            key=lambda record: (record["accepted"], record["warmup"], record["seq"]),
        )
        return {
            "title": f"{series.cell.label}: {series.task}",
            "facts": [pair for pair in facts.items() if pair[1]],
            "samples": [list(record.values()) for record in records],
        }

    def _entry(self, title: str, column: Column, names: Mapping[str, str], entry: Entry) -> Json:
        slices = self._sources.slices(entry, column.value, names)
        slices.sort(key=lambda part: part.series.cell.backend != names.get("backend"))
        return {
            "title": ", ".join(names.values()),
            "what": ": ".join(filter(None, (title, column.heading))),
            "text": describe(entry),
            "meanings": [*dict.fromkeys(mark.meaning for mark in entry.marks if mark.meaning)],
            "counted": len(entry.samples),
            "parts": [self._part(part, entry) for part in slices],
        }

    def _part(self, part: Slice, entry: Entry) -> Json:
        series = part.series
        cases = None if len(part.picks) == len(series.cases) else set(part.ids)
        records = self._evidence.records[series]
        shown = np.array(
            [record["seq"] for record in records if cases is None or record["case"] in cases], int
        )
        return {
            "series": self._places[series],
            "cases": cases and sorted(cases),
            "total": int((series.ends - series.starts)[part.picks].sum()),
            "uncounted": shown[~np.isin(shown, entry.samples, kind="table")].tolist()
            if len(entry.samples)
            else [],
        }


def _with_evidence(report: Report) -> Iterator[_Placed]:
    titled = [
        (chapter.title, grid) for chapter in (*report.overview, *report.chapters) for grid in chapter.grids
    ]
    if report.decision:
        titled += [*report.decision.titled, (report.decision.BY_JOB, report.decision.by_job)]
    for title, grid in titled:
        yield from ((title, *placed) for placed in grid.placed() if placed[-1].cells)
