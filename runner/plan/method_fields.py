"""The fields that resume keys are made of: those that can change what is measured.

Stored keys hold these names, so none may be renamed. A test fails for a field that is neither here nor prose.
"""

from runner.spec.agent import Agent, Judge, Lane, Member, Prices
from runner.spec.backend import (
    Action,
    Artifact,
    Backend,
    Install,
    LocationRules,
    Model,
    Part,
    Pick,
    Ready,
    ReplyRules,
    Server,
    VersionProbe,
)
from runner.spec.case import CaseFile, Expect, Generator, Location
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scan, Scenario, SlowRule, Step, Task
from runner.spec.text import JsonTemplate, Template

# fmt: off
METHOD_FIELDS: dict[type, tuple[str, ...]] = {
    Action: (
        "run", "run_again", "call", "args", "at", "na", "prompt", "first", "pick",
        "ok_exit", "error_if", "empty_if", "capped_if", "reply", "metrics",
    ),
    Agent: ("model", "driver", "api", "base_url", "prices", "system", "max_turns", "budget_usd", "judge"),
    Artifact: ("path", "compare"),
    Backend: (
        "name", "family", "version", "tasks", "install", "parts", "programs", "vars", "env", "files",
        "depends_on", "artifacts", "server", "lane", "blind",
    ),
    CaseFile: ("file", "in_repo", "at", "fields", "repo", "where", "qrels", "columns", "relevance", "paths"),
    Expect: ("files", "contains", "optional", "locations", "decoy_files", "decoy_lines"),
    Generator: ("kind", "count", "pick", "indexers", "answers", "names", "steps", "repo"),
    Install: ("pypi", "npm", "conda", "scripts", "optional", "model"),
    JsonTemplate: ("source",),
    Judge: ("model", "rubric", "min_score"),
    Lane: ("tools", "members"),
    Location: ("path", "first", "last", "relevance"),
    LocationRules: ("pattern", "select", "first_line"),
    Member: ("backend", "allow", "command", "usage", "refuse"),
    Model: ("name", "revision", "files"),
    Part: ("name", "when", "install", "version", "env", "files"),
    Pick: ("pattern", "select", "when", "limit"),
    Prices: ("input", "cache_write", "cache_read", "output"),
    Ready: ("call", "args", "match", "at", "notification"),
    ReplyRules: ("block", "drop", "ignore", "locations", "lines"),
    Repo: ("name", "source", "language", "only", "exclude"),
    Scan: ("input", "decoys"),
    Scenario: (
        "name", "setup", "before_each", "measure", "verify",
        "warmup", "runs", "sessions", "timeout", "patience", "slow", "agent", "in_flight",
    ),
    Server: ("run", "url", "protocol", "ready", "speaks", "initialize", "settings", "projects"),
    SlowRule: ("over", "runs"),
    Source: ("kind", "location", "commit", "sha256"),
    Step: ("name", "inputs"),
    Task: (
        "name", "accept", "min_precision", "min_recall", "max_rank", "overlap", "max_extra_lines", "scan", "prompt",
        "asked_as",
    ),
    Template: ("source",),
    VersionProbe: ("run", "match"),
}
# fmt: on
