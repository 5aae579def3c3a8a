"""The name of a value in a heading."""

from collections.abc import Sequence

from runner.results import tokens
from runner.spec.layout import PER_SOLVED, TOKEN_KINDS, Value
from runner.spec.metrics import metric_of, statistic_of

_CALLS = {"first": ", first call", "repeats": ", repeats", "finished": ", finished"}
_GIVERS = {"tool": "self-reported", "prices": "estimated", "judge": "model-judged"}


def label_of(value: Value, judges: Sequence[str] = (), *, with_statistic: bool = True) -> str:
    """No label can hide what a figure counts, or that a tool, a price list or a model gave it."""
    if value.formula:
        return value.label or value.name or value.formula
    metric, provisos = metric_of(value), []
    if metric.option == "tokenizer":
        provisos.append(tokens.counter_name(value.tokenizer))
    elif metric.option == "kinds" and value.kinds != TOKEN_KINDS:
        provisos.append(" + ".join(value.kinds).replace("_", " "))
    if judges and metric.needs in ("check", "judge"):
        provisos.append(f"{_GIVERS['judge']} by {', '.join(judges)}")
    elif metric.given_by:
        provisos.append(_GIVERS[metric.given_by])
    if value.calls == "replied":
        provisos.append("right or wrong")
    label = value.label or _plain(value, with_statistic)
    return f"{label} ({', '.join(provisos)})" if provisos else label


def _plain(value: Value, with_statistic: bool) -> str:
    metric, statistic = metric_of(value), statistic_of(value)
    words = [metric.heading or metric.name]
    if statistic in ("ratio", "rank", "difference", PER_SOLVED):
        words.append("per solved task" if statistic == PER_SOLVED else statistic)
    elif statistic and statistic != metric.implied and with_statistic:
        words.insert(0, statistic)
    if value.baseline and (statistic in ("ratio", "difference") or metric.name == "jaccard"):
        words.append(f"to {value.baseline}")
    return " ".join(words) + _CALLS.get(value.calls, "")
