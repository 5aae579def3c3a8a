"""Agent lanes, and the settings that all the lanes of a scenario share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from runner.spec.text import Template

Driver = Literal["claude-agent-sdk", "pydantic-ai"]
Api = Literal["anthropic", "openai"]
BuiltinTool = Literal["glob", "grep", "read", "bash"]
Ending = Literal[
    "answered", "turn-cap", "budget-cap", "timeout", "spend-cap", "infrastructure", "lane-failed"
]
ENDINGS: tuple[str, ...] = get_args(Ending)
# The agent's own doing: the task is unsolved, and its cost counts. Any other ending but an answer is an error.
CAPS = ("turn-cap", "budget-cap", "timeout")
VENDOR_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
REFERENCE = "reference"  # The case input that a judge takes as the right answer.


@dataclass(frozen=True)
class Prices:
    """USD per million tokens."""

    input: float
    cache_write: float
    cache_read: float
    output: float


FREE = Prices(0, 0, 0, 0)


@dataclass(frozen=True)
class Member:
    """A backend that a lane offers: as its command line if there is a `command`, else as its MCP server."""

    backend: str
    allow: tuple[str, ...] = ()
    command: tuple[Template, ...] = ()
    usage: str = ""
    refuse: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lane:
    tools: tuple[BuiltinTool, ...] = ()
    members: tuple[Member, ...] = ()


@dataclass(frozen=True)
class Judge:
    model: str
    rubric: Mapping[str, str] = field(default_factory=dict)
    min_score: float = 0.6


@dataclass(frozen=True)
class Agent:
    model: str
    driver: Driver = "claude-agent-sdk"
    api: Api = "anthropic"
    base_url: str | None = None
    prices: Prices | None = None
    system: str = ""
    max_turns: int = 50
    budget_usd: float = 2.0
    judge: Judge | None = None
