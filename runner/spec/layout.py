"""A report's layout: a list of sections, and the words that their tables may use."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from runner.spec.chart import Chart
from runner.spec.text import Place

Calls = Literal["measured", "first", "repeats", "finished"]
Format = Literal["ms", "s", "bytes", "integer", "number", "percent", "times", "usd"]

ANY = "*"
INPUT_PREFIX = "case."
DIMENSIONS = ("scenario", "repo", "backend", "task", "case", "rival")

SUMMARIES = ("median", "min", "mean", "max", "p50", "p95", "p99")
COMPARISONS = ("ratio", "rank", "geomean", "difference")
PER_SOLVED = "per_solved"
TOKEN_KINDS = ("input", "cache_write", "cache_read", "output")

# Stands for every metric that a backend reads from its own replies.
SELF_REPORTED = "self_reported"
# One number a sample; less is better. Self-reported metrics are of this kind too.
COSTS = ("wall_ms", "cpu_ms", "peak_rss_bytes", "artifact_bytes", "reply_bytes", "tokens", SELF_REPORTED)
# The same, for one run of an agent.
AGENT_COSTS = ("model_tokens", "cost_usd", "requests", "tool_calls", "denied_calls", "retries")
AGENT_SCORES = ("solved", "judge_score", "backend_used")
# One number a sample, from its grading. `hit@K` is of this kind too.
SCORES = ("precision", "recall", "f1", "found", "mrr", *AGENT_SCORES)
HIT_AT = re.compile(r"hit@([1-9][0-9]{0,5})")
# What became of a case, from best to worst.
OUTCOMES = ("ungraded", "exact", "extra", "capped", "partial", "empty", "wrong", "failed")
# The rest take no statistic.
AGENT_TEXTS = ("endings", "calls_by_tool", "dominates")
TALLIES = (
    "asked",
    "answered",
    "grade",
    *OUTCOMES,
    "tokens_per_answer",
    "jaccard",
    "determinism",
    *AGENT_TEXTS,
)
FACTS = ("tool_list_tokens", "install_bytes", "repo_files", "version", "transport", "traits")
METRICS = (*COSTS, *AGENT_COSTS, *SCORES, *TALLIES, *FACTS)
AGENT_METRICS = (*AGENT_COSTS, *AGENT_SCORES, *AGENT_TEXTS)
TOKEN_METRICS = ("tokens", "tokens_per_answer", "tool_list_tokens")
TEXT_METRICS = ("grade", "determinism", "version", "transport", "traits", *AGENT_TEXTS)

MAX_FORMULA_LENGTH = 200
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.USub, ast.Name, ast.Load)


@dataclass(frozen=True)
class Value:
    """What one column, or one family of columns, shows. It has taken over its table's settings."""

    metric: str = "wall_ms"
    statistic: str | None = None
    name: str = ""
    label: str = ""
    formula: str = ""
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    calls: Calls = "measured"
    per_session: bool = False
    interval: bool = False
    baseline: str | None = None
    tokenizer: str | None = None  # A model's name, or the absolute path of a tokenizer.json.
    kinds: tuple[str, ...] = TOKEN_KINDS  # What `model_tokens` adds up in each run.
    format: Format | None = None
    optional: bool = False


@dataclass(frozen=True)
class Table:
    values: tuple[Value, ...] = (Value(),)
    rows: tuple[str, ...] = ("repo",)
    each: tuple[str, ...] = ()
    max_rows: int | None = None


@dataclass(frozen=True)
class Section:
    title: str = ""
    text: str = ""
    table: Table | None = None
    place: Place = Place()
    chart: Chart | None = None


def is_score(metric: str) -> bool:
    return metric in SCORES or HIT_AT.fullmatch(metric) is not None


def statistics_of(metric: str) -> tuple[str, ...]:
    """The statistics that a metric takes, with its default first."""
    if metric in TALLIES or metric in FACTS:
        return ()
    if metric == "found":
        return SUMMARIES
    if metric == "backend_used":
        return ("mean",)
    if is_score(metric):
        return ("mean", "min", "median", "max", "difference")
    return (*SUMMARIES, *COMPARISONS, *([PER_SOLVED] if metric in AGENT_COSTS else []))


def parse_formula(formula: str) -> ast.expr:
    """Raises ValueError, saying why, for anything but arithmetic over names and numbers."""
    if len(formula) > MAX_FORMULA_LENGTH:
        raise ValueError(f"is longer than {MAX_FORMULA_LENGTH} characters")
    try:
        tree = ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError):
        raise ValueError("cannot be read") from None
    for node in ast.walk(tree):
        is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
        if not is_number and not isinstance(node, _ARITHMETIC):
            raise ValueError("is more than arithmetic")
    return tree


def operands(formula: str) -> list[str]:
    names = (node for node in ast.walk(parse_formula(formula)) if isinstance(node, ast.Name))
    return list(dict.fromkeys(node.id for node in sorted(names, key=lambda node: node.col_offset)))
