"""What a result folder holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from runner.spec.backend import FetchedModel
from runner.spec.case import Case, Expect
from runner.spec.ranking import Ranking
from runner.spec.scenario import Grade
from runner.spec.text import Json

CellName = tuple[str, str, str]  # Scenario, repo, backend.
Status = Literal["ok", "error", "timeout", "na"]
# A cell is `running` until its last session is saved, so an interrupted one stays so.
CellState = Literal["running", "done", "failed", "na"]


@dataclass(frozen=True)
class Machine:
    id: str  # A digest of the rest, `node` apart, and of the host's name.
    system: str
    cpu: str
    cores: int
    memory_bytes: int
    python: str
    node: str | None = None  # The version of Node.js on the PATH.


@dataclass(frozen=True)
class Floor:
    """What bench-run reads for a tool that does nothing, over one transport."""

    median_ms: float
    # The machine's noise: how far the medians of blocks of such calls lie apart, as a share of the median.
    noise: float
    # Eight blocks in ten had a median between these. Format 1 lacks them.
    low_ms: float | None = None
    high_ms: float | None = None

    @property
    def margin_ms(self) -> float:
        """A smaller gap between two tools may be the floor's, as when they landed on different cores."""
        return self.high_ms or self.median_ms


@dataclass(frozen=True)
class Run:
    """One invocation of bench-run on a result folder."""

    id: int
    started: str  # ISO 8601, UTC.
    command: tuple[str, ...]
    runner_version: str
    machine: Machine
    floors: Mapping[str, Floor] = field(default_factory=dict)  # By transport.
    seconds: Mapping[str, float] = field(default_factory=dict)  # Where its time went, by activity.
    spent_usd: float = 0.0  # On models, judges included.
    fresh: bool = False
    runner_commit: str | None = None
    # The options that were given, by their names in `runner.run`. None in format 1, where only `command` has them.
    flags: Mapping[str, Json] | None = None


@dataclass(frozen=True)
class RepoFacts:
    source: str
    digest: str  # Of the names and contents of its files.
    files: int
    bytes: int
    language: str
    commit: str | None = None
    dirty: bool = False  # A local folder that differs from its commit.


RemarkKind = Literal[
    "absent-files",
    "case-note",  # Its facts are those of a `spec.case.CaseNote`.
    "kept",
    "leaked-files",
    "no-artifacts",
    "overran",  # Its facts are those of a `plan.matrix.Overrun`.
    "passable-blind",  # Its facts are those of a `plan.guesses.Guess`.
    "retried",
    "surplus-runs",
    "unchecked",
    "unfinished",
    "sentence",  # As format 1 worded it.
]


@dataclass(frozen=True)
class Remark:
    """Something that a reader should know of a cell. `report.remarks` words it."""

    kind: RemarkKind
    facts: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Cell:
    scenario: str
    repo: str
    backend: str
    state: CellState
    run: int  # The Run that last worked on it.
    definition: str = ""  # A digest of what the spec says about it, prose apart.
    key: str = ""  # The resume key: the definition, flags, cases, tool version and repo content.
    machine: str = ""  # With `key`, it decides whether the cell is measured again.
    # Digests of the user's files that it names with `here`, less those that changed as it ran, which are its output.
    inputs: Mapping[str, str] = field(default_factory=dict)
    code: Mapping[str, str] = field(default_factory=dict)  # Digests of the user's own code that it runs.
    reason: str | None = None  # Why it failed or is n/a.
    na_tasks: Mapping[str, str] = field(default_factory=dict)  # Measured tasks that are n/a, and why.
    version: str | None = None
    part_versions: Mapping[str, str] = field(default_factory=dict)
    install_bytes: int | None = None
    parts_install_bytes: int | None = None  # Of those, what its parts take.
    packages: tuple[str, ...] = ()  # What its installs resolved to, each as name==version.
    model: FetchedModel | None = None
    repo_facts: RepoFacts | None = None
    repo_dir: str | None = None  # Where the backend's copy was, which absolute paths in replies start with.
    cases: tuple[Case, ...] = ()
    runs: int = 0
    sessions: int = 0
    in_looks: bool = (
        False  # A budget chose its sessions by the results so far; `runs` is then the most in any.
    )
    remarks: tuple[Remark, ...] = ()
    # For a lane, by case: a digest of all that one run depends on, so that a paid run outlives a change of `key`.
    case_keys: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> CellName:
        return (self.scenario, self.repo, self.backend)

    @property
    def label(self) -> str:
        return f"{self.backend} on {self.repo}, {self.scenario}"

    def remarks_but(self, *kinds: RemarkKind) -> tuple[Remark, ...]:
        return tuple(remark for remark in self.remarks if remark.kind not in kinds)

    @property
    def versions(self) -> list[str]:
        """The tool's, then each part's with its name."""
        return [*filter(None, [self.version]), *map(" ".join, self.part_versions.items())]


@dataclass(frozen=True)
class Session:
    """One finished session of one cell."""

    number: int
    batch: str  # Sessions that share it were interleaved with each other.
    protocol: str | None = None  # The MCP revision that was negotiated.
    tools: str | None = None  # The server's tool list, as compact JSON.
    tools_problem: str | None = None
    idle_cpu_ms: float | None = None  # What the backend's processes used while rivals were measured.
    idle_ms: float | None = None  # How long that was.
    foreign_load: float | None = None  # The mean number of cores that other programs kept busy.
    stderr: str = ""
    # How long each step of the setup took when it was first done, perhaps for another scenario that shares the build.
    setup_ms: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Asked:
    """A question as it was put, so that its reply can be read again with nothing worked out anew."""

    inputs: Mapping[str, Json] = field(default_factory=dict)  # The case's, and those that the step put in.
    drop: tuple[str, ...] = ()  # The action's patterns, filled in.
    ignore: tuple[str, ...] = ()
    root: str = ""  # Where the backend's copy of the repo lay.
    # Of the files that the reply names: those that the copy then lacked, and those that had been added to it.
    dead: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


@dataclass(frozen=True)
class Call:
    """A call of a chain, made before the sample's own."""

    command: str
    raw_reply: str
    is_answer: bool = False  # It is the chain's last call too, made with another picked value, and is graded.
    capped: bool = False  # A pick found more values than its limit.


@dataclass(frozen=True)
class NamedLocation:
    """A place that a reply names."""

    path: str
    first: int | None = None
    last: int | None = None
    hit: bool = False
    free: bool = False  # Neither a hit nor a miss: it is optional, or lies in what another has hit.


@dataclass(frozen=True)
class Check:
    """A `verify` step behind a sample's grade."""

    task: str
    command: str
    reply: str
    expect: Expect | None
    status: Status
    grade: Grade | None
    accepted: bool
    repo_paths: tuple[str, ...] = ()
    question: Asked | None = None
    earlier_calls: tuple[Call, ...] = ()
    raw_reply: str | None = None  # Of a call. A command's is its `reply`.
    wall_ms: float | None = None  # Of the attempt that is kept, which is the last.
    waited_ms: float = 0.0  # What earlier attempts and the pauses between them took.


@dataclass(frozen=True)
class AgentFacts:
    """What one agent run used. A count that the endpoint did not report is None, and so is an unknown cost."""

    ending: str  # One of `spec.agent.ENDINGS`.
    input_tokens: int | None  # Without the two cache kinds.
    cache_write_tokens: int | None
    cache_read_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    requests: int
    tool_calls: Mapping[str, int]
    backend_calls: int
    denied_calls: int
    retries: int
    scripted: bool


@dataclass(frozen=True)
class Judgement:
    """A model's verdict on a prose answer."""

    judge: str  # A digest of the judge's settings and the reference answer.
    model: str
    score: float | None  # The share of the rubric's points; None if there is a problem.
    points: Mapping[str, bool]
    reasoning: str
    problem: str
    cost_usd: float | None
    scripted: bool


@dataclass(frozen=True, slots=True)
class Sample:
    task: str
    case: str | None
    session: int  # From 1.
    run: int  # From 1; warm-ups are numbered apart.
    warmup: bool
    status: Status
    seq: int = 0
    run_id: int = 1  # The Run that took it.
    rules: int = 1  # The version of the grading rules that graded it.
    round: int = 0
    batch: str = ""
    first: bool = False  # The first time in its session that this question was asked.
    reason: str | None = None
    grade: Grade | None = None
    accepted: bool = False  # Status `ok`, and a grade that the task accepts or no expectation.
    capped: bool = False
    precision: float | None = None
    recall: float | None = None
    hit_rank: int | None = None  # The place, from 1, of the first expected file among those named.
    found: int | None = None  # How many of the repo's files the reply names.
    wall_ms: float | None = None
    cpu_ms: float | None = None
    peak_rss_bytes: int | None = None
    reply_bytes: int | None = None
    artifact_bytes: int | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)  # Self-reported by the tool.
    agent: AgentFacts | None = None
    judgement: Judgement | None = None
    # The store keeps each distinct one of these once.
    command: str | None = None  # A shell-quoted argument list, `TOOL {json arguments}`, or a prompt.
    raw_reply: bytes | None = None  # As sent: stdout, the JSON of the MCP result, or an agent's transcript.
    reply: str | None = None  # The text that was graded and counted.
    stderr: str | None = None
    expect: Expect | None = None
    paths: tuple[str, ...] | None = None  # The repo's files that the reply names, in its order.
    digests: Mapping[str, str] | None = None  # Of each artifact file that builds should agree on.
    checks: tuple[Check, ...] = ()
    question: Asked | None = None  # None in format 1.
    commit: str | None = None  # What it was asked on. None in format 1, where it is the cell's.
    locations: tuple[NamedLocation, ...] | None = None
    # `command` and `raw_reply` are those of the last call. A chain that ended before that has no `command`.
    earlier_calls: tuple[Call, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)  # Further numbers, by the metric's name.
    ranking: Ranking | None = None  # None in format 1, and where nothing was expected.


def with_ready_time(build: Sample) -> Sample:
    """Only the slowest check's answer is added, so that a tool which can be asked more checks pays no more."""
    asked = (check for check in build.checks if not (check.expect and check.expect.is_only_decoys))
    answers = [check.wall_ms for check in asked if check.wall_ms is not None]
    if not (build.accepted and build.grade and answers and build.wall_ms is not None):
        return build
    ready_ms = build.wall_ms + sum(check.waited_ms for check in build.checks) + max(answers)
    return replace(build, scores={**build.scores, "ready_ms": ready_ms})
