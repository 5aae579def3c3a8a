"""Seconds for each unit of work: those that were seen, and guesses from the nearest of them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from runner.provision.cache import Cache

# build: a setup that indexes the repo. start: any other opening of a session. cycle: a sample with steps around it,
# or an agent's run. first: a session's first plain call of a task, which may load the index. call: a later one.
# rest: what a group's session takes besides.
Kind = Literal["build", "start", "cycle", "first", "call", "rest"]

# Until anything of its kind has been seen.
_USUAL_SECONDS: dict[Kind, float] = {
    "build": 1,
    "start": 0.3,
    "cycle": 1,
    "first": 0.05,
    "call": 0.01,
    "rest": 0.3,
}
_MOST_REMEMBERED = 20_000


class Work(NamedTuple):
    """A name that does not matter to its kind is empty."""

    kind: Kind
    scenario: str
    task: str
    repo: str  # A digest of its definition, since one name may stand for many folders.
    backend: str


_RECORD = TypeAdapter(list[tuple[Work, float]])


@dataclass
class _Tally:
    seconds: float = 0.0
    units: float = 0.0

    def add(self, seconds: float, units: float) -> None:
        self.seconds += seconds
        self.units += units


class Rates:
    def __init__(self, earlier: Mapping[Work, float], files: Mapping[str, int]) -> None:
        """`earlier` holds the rates of earlier runs, and `files` the size of each repo."""
        self._earlier, self._files = earlier, files
        self._seen: dict[Work, _Tally] = defaultdict(_Tally)
        self._pools: dict[tuple[str, ...], _Tally] = defaultdict(_Tally)
        for work, seconds in earlier.items():
            if work.repo in files:
                self._pool(work, seconds, 1)

    def add(self, work: Work, seconds: float, units: int) -> None:
        self._seen[work].add(seconds, units)
        self._pool(work, seconds, units)

    def seconds(self, work: Work) -> float:
        if (seen := self._seen.get(work)) and seen.units:
            return seen.seconds / seen.units
        if work in self._earlier:
            return self._earlier[work]
        for name in _pools(work):
            if (pool := self._pools.get(name)) and pool.units:
                return pool.seconds / pool.units * self._scale(work)
        return _USUAL_SECONDS[work.kind]

    def seen(self) -> dict[Work, float]:
        return {work: self.seconds(work) for work, tally in self._seen.items() if tally.units}

    def _pool(self, work: Work, seconds: float, units: int) -> None:
        for name in _pools(work):
            self._pools[name].add(seconds / self._scale(work), units)

    def _scale(self, work: Work) -> float:
        """Some of a tool's time grows with the repo and some does not. The square root lies between."""
        return float(max(self._files.get(work.repo, 1), 1) ** 0.5)


def _pools(work: Work) -> Iterator[tuple[str, ...]]:
    """The sets of work that it belongs to, the most alike first."""
    kind, scenario, task, repo, backend = work
    like = "build" if kind == "cycle" else kind  # Most cycles are builds.
    if scenario:
        yield "task and backend", kind, scenario, task, backend
    yield "repo and backend", like, repo, backend
    yield "backend", like, backend
    yield "task", kind, scenario, task
    yield "kind", like


def record_path(cache: Cache) -> Path:
    return cache.root / "durations.json"


def recall(cache: Cache) -> dict[Work, float]:
    """A record that is missing or damaged only costs an estimate."""
    try:
        record = _RECORD.validate_json(record_path(cache).read_bytes())
    except (OSError, ValidationError):
        return {}
    return {work: seconds for work, seconds in record if 0 <= seconds < float("inf")}


def remember(cache: Cache, rates: Mapping[Work, float]) -> None:
    """The latest go last, and the oldest are dropped."""
    others = [item for item in recall(cache).items() if item[0] not in rates]
    draft = record_path(cache).with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        draft.write_text(json.dumps([*others, *rates.items()][-_MOST_REMEMBERED:]))
        draft.replace(record_path(cache))
