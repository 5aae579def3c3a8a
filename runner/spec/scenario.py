"""Tasks (what is asked) and scenarios (how it is measured)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from runner.spec.agent import Agent
from runner.spec.case import Case, CaseFile, CaseNote, Generator
from runner.spec.text import Place, Template

Grade = Literal["exact", "extra", "partial", "wrong", "empty"]
RESERVED_STEPS = ("reset", "touch", "start", "stop")
MOST_BLIND_SHARE = 0.2


def gives_away(passed: int, cases: int) -> bool:
    """Whether a reply that looks nothing up passed more cases than luck explains."""
    return passed > MOST_BLIND_SHARE * cases and (passed > 1 or cases == 1)


@dataclass(frozen=True)
class Scan:
    """The right answer is every file that holds the text of one of the case's inputs."""

    input: str
    decoys: bool = False


@dataclass(frozen=True)
class Task:
    name: str
    accept: tuple[Grade, ...] = ("exact", "extra")
    min_precision: float = 0.0
    min_recall: float = 0.0
    max_rank: int | None = None
    overlap: bool = False  # Whether a named range hits any expected one that it overlaps.
    max_extra_lines: int | None = None  # How many lines a named range may have outside the one that it hits.
    score: str | None = (
        None  # The metric that a verdict on quality compares, if not the share of right answers.
    )
    scan: Scan | None = None
    asked_as: tuple[str, ...] = ()  # The tasks whose action serves a backend that does not declare this one.
    prompt: Template | None = None
    setup_cost: bool = True  # Whether its time, as a step of a setup, counts as the tool's.
    title: str = ""
    about: str = ""
    place: Place = Place()


@dataclass(frozen=True)
class Step:
    name: str  # A task, or one of RESERVED_STEPS.
    inputs: Mapping[str, Template] = field(default_factory=dict)  # They stand in for the case's.


def done_after(steps: Iterable[Step]) -> set[str]:
    """The steps that the repo copy has seen once these have run."""
    done: set[str] = set()
    for step in steps:
        done = set() if step.name == "reset" else done | {step.name}
    return done


@dataclass(frozen=True)
class SlowRule:
    """Fewer runs for a backend whose warm-up took more than `over` seconds."""

    over: float
    runs: int


@dataclass(frozen=True)
class Scenario:
    name: str
    measure: tuple[Step, ...]
    setup: tuple[Step, ...] = ()
    before_each: tuple[Step, ...] = ()
    verify: tuple[Step, ...] = ()
    cases: tuple[Case, ...] = ()
    # Cases that can be known only once a repo is on disk.
    case_files: tuple[CaseFile, ...] = ()
    generators: tuple[Generator, ...] = ()
    case_paths: tuple[str, ...] = ()  # The files that `cases` were read from.
    case_notes: tuple[CaseNote, ...] = ()
    warmup: int = 1
    runs: int = 5
    sessions: int = 1
    timeout: float = 600.0
    patience: float = 0.0
    in_flight: int | None = None  # How many callers ask at once.
    slow: tuple[SlowRule, ...] = ()
    agent: Agent | None = None
    title: str = ""
    about: str = ""
    place: Place = Place()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.setup + self.before_each + self.measure + self.verify

    @property
    def has_cases(self) -> bool:
        return bool(self.cases or self.case_files or self.generators)

    @property
    def changes_repo(self) -> bool:
        return any(generator.kind == "changes" for generator in self.generators)

    @property
    def has_cycles(self) -> bool:
        """Whether a sample is more than one question."""
        return bool(self.before_each or self.verify or self.changes_repo)

    def verifies(self, step: Step) -> bool:
        return bool(self.verify) and step in self.measure

    def asks_on(self, repo: str) -> bool:
        """Whether any case may be asked on this repo, if it has cases at all."""
        sources: tuple[Case | CaseFile | Generator, ...] = self.generators + self.case_files + self.cases
        return not sources or any(source.repo in (None, repo) for source in sources)

    def on(self, repo: str) -> "Scenario":
        """With only the cases that may be asked on this repo."""
        return replace(
            self,
            cases=tuple(case for case in self.cases if case.repo in (None, repo)),
            case_files=tuple(source for source in self.case_files if source.repo in (None, repo)),
            generators=tuple(source for source in self.generators if source.repo in (None, repo)),
        )
