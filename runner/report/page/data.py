"""What a page's script shows behind each figure: the figure's own account, and the samples of each series."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from runner.report.method.as_measured import other_commits
from runner.report.page import evidence, links
from runner.report.page.drawing import describe, shortened
from runner.report.page.ignored import ignored, may_ignore
from runner.results.samples import Samples, Series
from runner.results.selection import Slice
from runner.spec.agent import REFERENCE
from runner.spec.case import Case
from runner.spec.layout import STRATUM
from runner.spec.text import Json
from runner.tables import formats
from runner.tables.model import Column, Entry, Grid
from runner.tables.sources import Sources

FIGURES_IN_A_PART = 200
_LONGEST_QUESTION = 120
_NO_QUESTION = (STRATUM, REFERENCE)

Part = tuple[str, Json]  # Its name and its content.


class PageData:
    def __init__(self, samples: Samples, titled: Iterable[tuple[str, Grid]]) -> None:
        self._samples, self._sources = samples, Sources(samples)
        self._places = {series: place for place, series in enumerate(samples.series)}
        self._placed = [(title, *each) for title, grid in titled for each in grid.placed() if each[-1].cells]
        # By identity, since entries in different places can be equal.
        self._numbers = {id(placed[-1]): number for number, placed in enumerate(self._placed)}

    def __len__(self) -> int:
        return len(self._placed)

    def number(self, entry: Entry) -> int | None:
        return self._numbers.get(id(entry))

    def parts(self, gathered: evidence.Evidence | None) -> Iterator[Part]:
        """Without `gathered`, each series is a part of its own, and has the limits of a page to itself."""
        groups: dict[object, list[Series]] = {}
        for series in self._samples.series:
            groups.setdefault(series.cell.name[:2] if gathered else series, []).append(series)
        homes: dict[Series, str] = {}
        held: dict[Series, list[tuple[int, str | None]]] = {}
        for number, own in enumerate(groups.values()):
            found = gathered or evidence.gather(replace(self._samples, series=tuple(own)))
            homes |= dict.fromkeys(own, f"samples-{number}")
            held |= {
                each: [(record["seq"], record["case"]) for record in found.records[each]] for each in own
            }
            yield f"samples-{number}", self._evidence(own, found)
        yield (
            "series",
            [(links.series_key(*each.cell.name, each.task), homes[each]) for each in self._samples.series],
        )
        for start in range(0, len(self._placed), FIGURES_IN_A_PART):
            figures = [
                self._figure(*placed, held) for placed in self._placed[start : start + FIGURES_IN_A_PART]
            ]
            yield f"figures-{start // FIGURES_IN_A_PART}", figures

    def _evidence(self, own: Sequence[Series], found: evidence.Evidence) -> Json:
        records = (record for series in own for record in found.records[series])
        wanted = {record[name] for record in records for name in evidence.TEXT_FIELDS} & found.texts.keys()
        return {
            "fields": (*evidence.FIELDS, "ignored"),
            "series": {self._places[series]: self._series(series, found) for series in own},
            "texts": {
                number: (found.texts[number].text, found.texts[number].cut_bytes) for number in sorted(wanted)
            },
        }

    def _series(self, series: Series, found: evidence.Evidence) -> Json:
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
            found.records[series], key=lambda each: (each["accepted"], each["warmup"], each["seq"])
        )
        cases, rules = {record["case"] for record in records}, declared and declared.reply.locations
        return {
            "title": f"{cell.label}: {series.task}",
            "names": (cell.backend, cell.repo, cell.scenario, series.task),
            "facts": [pair for pair in facts.items() if pair[1]],
            "firstLine": rules.first_line if rules else 1,
            "questions": [(case.id, question(case)) for case in series.cases if case and case.id in cases],
            "total": int((series.ends - series.starts).sum()),
            "samples": [[*record.values(), self._ignored(series, record, found)] for record in records],
        }

    def _ignored(self, series: Series, record: evidence.Record, found: evidence.Evidence) -> Json:
        results, action = self._samples.results, series.action
        if not (action and may_ignore(action) and record["question"] and record["reply"] in found.texts):
            return None
        earlier = results.value("earlier_calls", record["earlier_calls"]) if record["earlier_calls"] else ()
        reply = results.text(record["reply"]).decode(errors="backslashreplace")
        spans = ignored(reply, action, results.value("question", record["question"]), earlier)
        return [span for span in spans if span[0] < evidence.LONGEST_TEXT]

    def _figure(
        self,
        title: str,
        column: Column,
        names: Mapping[str, str],
        entry: Entry,
        held: Mapping[Series, Sequence[tuple[int, str | None]]],
    ) -> Json:
        slices = self._sources.slices(entry, column.value, names)
        slices.sort(key=lambda part: part.series.cell.backend != names.get("backend"))
        shown = (
            name for dimension, name in names.items() if dimension in ("backend", "repo", "case", "rival")
        )
        return {
            "title": ", ".join(shown),
            "what": ": ".join(filter(None, (title, column.heading))),
            "text": describe(entry),
            "meanings": [*dict.fromkeys(mark.meaning for mark in entry.marks if mark.meaning)],
            "counted": len(entry.samples),
            "parts": [self._slice(part, entry, held[part.series]) for part in slices],
        }

    def _slice(self, part: Slice, entry: Entry, held: Sequence[tuple[int, str | None]]) -> Json:
        series = part.series
        cases = None if len(part.picks) == len(series.cases) else set(part.ids)
        shown = np.array([seq for seq, case in held if cases is None or case in cases], int)
        return {
            "series": self._places[series],
            "picks": cases and _places(series, cases, {case for _, case in held}),
            "total": int((series.ends - series.starts)[part.picks].sum()),
            "uncounted": shown[~np.isin(shown, entry.samples, kind="table")].tolist()
            if len(entry.samples)
            else [],
        }


def _places(series: Series, cases: set[str], held: set[str | None]) -> list[int]:
    """In the series' `questions`, which is far shorter than their ids."""
    listed = (case.id for case in series.cases if case and case.id in held)
    return [place for place, case in enumerate(listed) if case in cases]


def question(case: Case) -> str:
    """Its longest input that is neither a number nor already in its id."""
    texts = (
        value for name, value in case.inputs.items() if name not in _NO_QUESTION and isinstance(value, str)
    )
    telling = (text for text in texts if text not in case.id and not text.isdigit())
    return shortened(max(telling, key=len, default=""), _LONGEST_QUESTION)
