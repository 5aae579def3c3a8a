"""Who leads on each task of each scenario. The summary and the warnings put this into words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from runner.results.samples import Samples, Series
from runner.spec.layout import INPUT_PREFIX, STRATUM, Table, Value
from runner.tables.grids import build_grids
from runner.tables.model import Entry

TIME = Value(statistic="ratio")
FIRST_CALL_TIME = Value(statistic="ratio", calls="first")

Entries = Mapping[str, Entry]  # By backend.


@dataclass(frozen=True)
class Lead:
    """The backend with the least of something, and the rest in order with their ratios to it."""

    leader: str
    own: Entry
    rivals: Sequence[tuple[str, Entry]]

    @property
    def is_clear(self) -> bool:
        return bool(self.rivals) and all(entry.verdict == "loss" for _, entry in self.rivals)

    @property
    def least_margin(self) -> float:
        """The smallest ratio that any rival's interval allows."""
        return min((entry.interval.low if entry.interval else 1.0 for _, entry in self.rivals), default=1.0)


@dataclass(frozen=True, eq=False)
class Question:
    """One task of one scenario, with its repos pooled."""

    scenario: str
    task: str
    stratum: str | None
    samples: Samples  # With its competitors' series alone.
    _entries: dict[tuple[object, ...], Entries] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.task} in {self.scenario}" + (f", {self.stratum} {STRATUM}" if self.stratum else "")

    @property
    def size(self) -> Value | None:
        """The ratio of what a model has to read, if there are questions to read answers to."""
        series = self.samples.series
        if any(each.backend.lane for each in series):
            return Value("model_tokens", "ratio")
        return Value("reply_bytes", "ratio") if series[0].scenario.has_cases else None

    def entries(self, value: Value) -> Entries:
        key = (value.metric, value.statistic, value.calls)
        if key not in self._entries:
            where = {INPUT_PREFIX + STRATUM: (self.stratum,)} if self.stratum else {}
            grids = build_grids(self.samples, Table((replace(value, where=where),), ("backend",)))
            self._entries[key] = {row.key[0]: row.entries[0] for grid in grids for row in grid.rows}
        return self._entries[key]

    def lead(self, value: Value) -> Lead | None:
        ranked = sorted(
            ((name, entry) for name, entry in self.entries(value).items() if entry.value is not None),
            key=lambda pair: (pair[1].verdict is not None, pair[1].value),
        )
        return Lead(*ranked[0], ranked[1:]) if ranked else None

    def winner(self, value: Value | None) -> Lead | None:
        lead = self.lead(value) if value else None
        return lead if lead and lead.is_clear else None


def questions(samples: Samples) -> list[Question]:
    asked: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for series in samples.series:
        if not series.backend.blind:
            asked[series.cell.scenario, series.task].append(series)
    return [
        Question(*names, stratum, replace(samples, series=tuple(every)))
        for names, every in asked.items()
        if not all(series.na_reason for series in every)
        for stratum in _strata(every)
    ]


def touched(every: Sequence[Question], series: Iterable[Series]) -> list[Question]:
    names = {(each.cell.scenario, each.task) for each in series}
    return [question for question in every if (question.scenario, question.task) in names]


def _strata(every: Sequence[Series]) -> Sequence[str | None]:
    """A lone None unless every case has one."""
    strata = [case.inputs.get(STRATUM) for series in every for case in series.cases if case]
    named = {each for each in strata if isinstance(each, str)}
    return sorted(named) if named and all(isinstance(each, str) for each in strata) else [None]
