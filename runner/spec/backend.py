"""A backend: how one tool is installed, started and asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from runner.spec.agent import Lane
from runner.spec.text import JsonTemplate, Place, Template

Transport = Literal["command", "stdio", "http", "lsp", "agent"]


@dataclass(frozen=True)
class Model:
    name: str  # On the Hugging Face hub, or the absolute path of a folder.
    revision: str = "main"
    files: tuple[str, ...] = ()  # Patterns; none means all.
    default: str = ""  # The one that the tool's makers chose, if they did.
    # Only until the loader has filled in `name`.
    here: str = ""
    place: Place = Place()

    @property
    def is_local(self) -> bool:
        return self.name.startswith("/")


@dataclass(frozen=True)
class FetchedModel:
    name: str
    revision: str  # The hub's commit, or a digest of the user's folder.
    bytes: int


@dataclass(frozen=True)
class Install:
    pypi: tuple[str, ...] = ()
    npm: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    scripts: bool = False  # Whether npm packages may run their install scripts.
    optional: bool = False  # A package that the registry lacks is n/a, not a failure.
    model: Model | None = None


@dataclass(frozen=True)
class VersionProbe:
    run: tuple[Template, ...]
    match: str | None = None


@dataclass(frozen=True)
class Part:
    """Something more that a backend needs for some repos, such as a language server."""

    name: str
    when: Template | None = None
    install: Install | None = None
    version: VersionProbe | None = None
    env: Mapping[str, Template] = field(default_factory=dict)
    files: Mapping[str, Template] = field(default_factory=dict)
    engine: str = ""
    about: str = ""


@dataclass(frozen=True)
class Artifact:
    path: Template  # A file, folder or glob; a relative one is in the repo copy.
    compare: bool = True  # Whether two builds are expected to give the same bytes.


@dataclass(frozen=True)
class Ready:
    """Exactly one of `call` and `notification`."""

    call: str
    args: JsonTemplate = JsonTemplate()
    match: Template | None = None
    at: JsonTemplate | None = None
    notification: str | None = None


@dataclass(frozen=True)
class Server:
    run: tuple[Template, ...] = ()
    url: Template | None = None
    protocol: str | None = None
    ready: Ready | None = None
    speaks: Literal["mcp", "lsp"] = "mcp"
    initialize: JsonTemplate = JsonTemplate()
    settings: JsonTemplate = JsonTemplate()
    projects: tuple[str, ...] = ()

    @property
    def transport(self) -> Transport:
        return "lsp" if self.speaks == "lsp" else "http" if self.url else "stdio"


@dataclass(frozen=True)
class LocationRules:
    """How a reply gives its locations: exactly one of `pattern` and `select`, or neither for the general forms."""

    pattern: tuple[str, ...] = ()
    select: str | None = None
    first_line: int = 1


@dataclass(frozen=True)
class ReplyRules:
    """`block` and `drop` cut a reply before it is graded and counted; `ignore` hides text from the grader alone."""

    block: int | None = None
    drop: tuple[Template, ...] = ()
    ignore: tuple[Template, ...] = ()
    locations: LocationRules | None = None
    lines: bool = True  # False for a tool that names only files, which is then scored by file.


@dataclass(frozen=True)
class Pick:
    """What the next call of a chain takes from a reply: exactly one of `pattern` and `select`."""

    pattern: Template | None = None
    select: str | None = None
    when: Template | None = None
    limit: int = 5


@dataclass(frozen=True)
class Action:
    """One backend's way to do one task: exactly one of `run`, `call`, `na` and, for a lane, `prompt`."""

    run: tuple[Template, ...] = ()
    call: str | None = None
    args: JsonTemplate = JsonTemplate()
    at: JsonTemplate | None = None
    na: str | None = None
    prompt: Template | None = None
    ok_exit: tuple[int, ...] = (0,)
    error_if: str | None = None
    empty_if: str | None = None
    capped_if: str | None = None
    reply: ReplyRules = ReplyRules()
    metrics: Mapping[str, str] = field(default_factory=dict)
    first: tuple["Action", ...] = ()  # The calls that come before this one. Only they have a `pick`.
    pick: Pick | None = None
    traits: Mapping[str, str] = field(default_factory=dict)
    run_again: tuple[Template, ...] = ()
    languages: tuple[str, ...] = ()  # Those that the definition covers; none means all.
    caveat: str = ""
    place: Place = Place()

    def again(self) -> "Action":
        """As it is done in a repo copy where it was done before."""
        return replace(self, run=self.run_again) if self.run_again else self

    @property
    def chain(self) -> tuple["Action", ...]:
        return (*self.first, self)

    @property
    def needs_server(self) -> bool:
        return any(each.call for each in self.chain)


@dataclass(frozen=True)
class Backend:
    name: str
    family: str
    version: VersionProbe
    tasks: Mapping[str, Action]
    install: Install | None = None
    parts: tuple[Part, ...] = ()
    programs: Mapping[str, Template] = field(default_factory=dict)
    vars: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, Template] = field(default_factory=dict)
    files: Mapping[str, Template] = field(default_factory=dict)
    depends_on: tuple[Template, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    server: Server | None = None
    lane: Lane | None = None
    languages: tuple[str, ...] = ()  # Those that the tool can read; none means all.
    engine: str = ""  # The analyser that it is built on, where others are too.
    blind: bool = False  # A control that looks nothing up, and is no competitor.
    swept: str = ""  # The backend whose `vars` a matrix entry varied to make this one.
    baseline: bool = False  # What a reader would use anyway.
    about: str = ""
    caveat: str = ""
    place: Place = Place()

    @property
    def other_model(self) -> Model | None:
        """Its model, if that is not the tool's default."""
        model = self.install.model if self.install else None
        return model if model and model.default not in ("", model.name) else None

    @property
    def speaks_lsp(self) -> bool:
        return self.server is not None and self.server.speaks == "lsp"

    def action(self, task: str) -> Action | None:
        """How the backend does `task`; None if it leaves the task out or declares it n/a."""
        action = self.tasks.get(task)
        return action if action and action.na is None else None

    def na_reason(self, task: str) -> str | None:
        action = self.tasks.get(task)
        if action is None and self.lane:
            return f'the task "{task}" has no prompt for agents'
        return action.na if action else f'{self.name} does not declare the task "{task}"'

    def transport(self, task: str) -> Transport | None:
        action = self.action(task)
        if action is None:
            return None
        if action.prompt:
            return "agent"
        return self.server.transport if action.call and self.server else "command"
