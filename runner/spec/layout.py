"""A report's layout: a list of sections, and the words that their tables may use."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from runner.spec.chart import Chart
from runner.spec.text import Place

Calls = Literal["measured", "first", "repeats", "finished", "replied"]
Format = Literal["ms", "s", "bytes", "integer", "number", "percent", "times", "usd"]

ANY = "*"
INPUT_PREFIX = "case."
# Cases that differ in this input were drawn to be unlike. A summary keeps them apart, and any layout may name it.
STRATUM = "stratum"
DIMENSIONS = ("scenario", "repo", "backend", "task", "case", "rival")

SUMMARIES = ("median", "min", "mean", "max", "p50", "p95", "p99")
COMPARISONS = ("ratio", "rank", "geomean", "difference")
PER_SOLVED = "per_solved"
TOKEN_KINDS = ("input", "cache_write", "cache_read", "output")
# What became of a case, from best to worst.
OUTCOMES = ("ungraded", "exact", "extra", "capped", "partial", "empty", "wrong", "failed")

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
    # Whether `metric` names a backend's own. It is settled when a table is drawn, against the results' spec.
    self_reported: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Table:
    values: tuple[Value, ...] = (Value(),)
    rows: tuple[str, ...] = ("repo",)
    each: tuple[str, ...] = ()
    max_rows: int | None = None
    best: int | None = None


@dataclass(frozen=True)
class Section:
    title: str = ""
    text: str = ""
    table: Table | None = None
    place: Place = Place()
    chart: Chart | None = None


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
