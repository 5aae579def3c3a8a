"""What an agent session is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from runner.spec.agent import Api, BuiltinTool, Driver, Ending, Prices


@dataclass(frozen=True)
class Model:
    driver: Driver
    name: str
    api: Api
    base_url: str | None  # As the API's own client takes it: OpenAI's ends in /v1. None is the vendor's.
    key: str | None = field(repr=False)
    prices: Prices | None  # None takes them from the price list.


@dataclass(frozen=True)
class LaneServer:
    """A backend offered as a stdio MCP server. The agent sees and can call only the tools in `allow`."""

    name: str
    argv: tuple[str, ...]
    env: Mapping[str, str]
    cwd: Path
    allow: tuple[str, ...]


@dataclass(frozen=True)
class LaneCommand:
    """A backend offered as one program, which the agent runs with arguments of its choice."""

    name: str
    program: str
    env: Mapping[str, str]
    about: str
    # Its options and subcommands that run other programs, write or follow links.
    refuse: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()  # If any, the first argument must be one of these subcommands.


@dataclass(frozen=True)
class Job:
    model: Model
    system: str
    prompt: str
    cwd: Path
    home: Path  # A folder of this session's own, outside `cwd`.
    env: Mapping[str, str]
    tools: tuple[BuiltinTool, ...]
    servers: tuple[LaneServer, ...]
    commands: tuple[LaneCommand, ...]
    max_turns: int  # Model requests that got a reply.
    budget_usd: float | None
    spend_left_usd: float | None  # Of the whole benchmark's cap. The model is never told.
    timeout: float


@dataclass(frozen=True)
class Tokens:
    """None where the endpoint did not say. `input` excludes both cache kinds."""

    input: int | None
    cache_write: int | None
    cache_read: int | None
    output: int | None


@dataclass(frozen=True)
class AgentRun:
    ending: Ending
    problem: str
    answer: str
    tokens: Tokens
    cost_usd: float | None
    requests: int
    tool_calls: Mapping[str, int]
    backend_calls: int
    denied_calls: int
    retries: int
    wall_ms: float
    transcript: str  # JSON.
    scripted: bool


@dataclass(frozen=True)
class Verdict:
    points: Mapping[str, bool]
    score: float | None  # The share of the rubric's points. None when there is a problem.
    reasoning: str
    cost_usd: float | None
    problem: str
    scripted: bool
    malformed: bool = False  # The problem lies in this one reply, so another may be sound.


class SessionEndedError(Exception):
    """Stops a session short of an answer. It becomes the run's ending, and never leaves this package."""

    def __init__(self, ending: Ending, problem: str) -> None:
        super().__init__(problem)
        self.ending = ending
