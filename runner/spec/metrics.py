"""Every metric, declared once. Layout checks, the key reference, tables and charts look it up here."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, Protocol

from runner.spec.layout import COMPARISONS, OUTCOMES, PER_SOLVED, SUMMARIES, Format, Value
from runner.spec.ranking import TOKENS_PER_LINE, Ranking

if TYPE_CHECKING:  # Checking a spec must not wait for numpy.
    from numpy.typing import NDArray

# right: the measured replies that were accepted. replies: wrong ones too. first: each question's first reply.
# cases: every measured call, as one mean for each case.
Counts = Literal["right", "replies", "first", "cases"]
# What a case must have for a metric to score it: files or lines to name, those or text, any check, or a judge.
Needs = Literal["places", "content", "check", "judge"]


class SampleNumbers(Protocol):
    """Each method gives one number for each sample that counts, and NaN where a sample has none."""

    def column(self, name: str) -> "NDArray[Any]":
        """A field of `Sample`, or of an agent's run."""

    def score(self, name: str, otherwise: str = "") -> "NDArray[Any]":
        """An item of `Sample.scores`; where that is absent, the column `otherwise`."""

    def reported(self, name: str) -> "NDArray[Any]": ...

    def reply_tokens(self) -> "NDArray[Any]": ...

    def model_tokens(self) -> "NDArray[Any]": ...

    def of_ranking(self, name: str, read: Callable[[Ranking], float]) -> "NDArray[Any]":
        """What `read` makes of `Sample.ranking`. It is kept under `name`."""

    def recall_within(self, budget: int) -> "NDArray[Any]": ...

    def or_miss(self, numbers: "NDArray[Any]") -> "NDArray[Any]":
        """With 0 for NaN, and with no number where there was no file or line to name."""


Reader = Callable[[SampleNumbers], "NDArray[Any]"]


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    about: str
    unit: Format | None  # None if it is not one number.
    heading: str = ""  # Where the name is not fit for one.
    # A tally counts cases by their outcome, and a fact needs no sample. `tables.entries` works out the rest.
    source: Literal["samples", "tally", "fact", "derived"] = "samples"
    read: Reader | None = None  # For samples. By default, the column of its name.
    counts: Counts = "replies"
    needs: Needs | None = None  # In a case that has this, a failed call scores 0.
    better: Literal["less", "more"] = "less"
    statistics: tuple[str, ...] = ()  # The default is first.
    implied: str = ""  # The statistic that a heading leaves unsaid.
    compared_as: str = ""  # The metric that stands in for it in a comparison.
    of: Literal["all", "tools", "lanes", "lanes with a backend"] = "all"
    option: Literal["tokenizer", "kinds"] | None = None  # A key of a value that changes what is counted.
    given_by: Literal["tool", "prices", "judge"] | None = None  # A heading must say so.
    by_level: bool = False  # Its figure by line and its figure by file are different things.
    spans_decades: bool = False
    # For a name with "@K": what K counts, and how a K is read. A metric that was named with a number has `cutoff`.
    cut_by: Literal["results", "tokens"] | None = None
    read_at: "Callable[[SampleNumbers, int], NDArray[Any]] | None" = None
    cutoff: int | None = None

    @property
    def is_share(self) -> bool:
        """Whether it lies between 0 and 1."""
        return self.counts == "cases" and self.better == "more"

    @property
    def is_of_lanes(self) -> bool:
        return self.of in ("lanes", "lanes with a backend")


def _cost(name: str, about: str, unit: Format | None, heading: str = "", **fields: Any) -> Metric:
    return Metric(name, about, unit, heading, **{"statistics": (*SUMMARIES, *COMPARISONS), **fields})


def _agent_cost(name: str, about: str, unit: Format = "number", heading: str = "", **fields: Any) -> Metric:
    statistics = (*SUMMARIES, *COMPARISONS, PER_SOLVED)
    return _cost(name, about, unit, heading, of="lanes", statistics=statistics, **fields)


def _score(name: str, about: str, unit: Format = "percent", heading: str = "", **fields: Any) -> Metric:
    usual: dict[str, Any] = {"better": "more", "statistics": ("mean", "min", "median", "max", "difference")}
    return Metric(name, about, unit, heading, counts="cases", implied="mean", **(usual | fields))


def _ranked(name: str, about: str, read_at: "Callable[[SampleNumbers, int], Any]", **fields: Any) -> Metric:
    usual: dict[str, Any] = {"needs": "places", "by_level": True, "cut_by": "results"}
    return _score(name, about, read_at=read_at, **(usual | fields))


def _f1(of: SampleNumbers, precision: "NDArray[Any]", recall: "NDArray[Any]") -> "NDArray[Any]":
    return of.or_miss(2 * precision * recall / (precision + recall))


def _file_precision(of: SampleNumbers) -> "NDArray[Any]":
    return of.score("file_precision", otherwise="precision")


def _file_recall(of: SampleNumbers) -> "NDArray[Any]":
    return of.score("file_recall", otherwise="recall")


# In `Sample.scores`, where a scenario has `in_flight`: the sample's share of the time that its block took.
BUSY_MS = "busy_ms"

# fmt: off
TIME = _cost(
    "wall_ms", "The time until the reply. Builds and updates are compared by `ready_ms`.", "ms", "time",
    counts="right", compared_as="ready_ms",
)
READY = _cost(
    "ready_ms", "The time until the first right answer after a build, an update or a change; otherwise `wall_ms`.",
    "ms", "time to a right answer", counts="right", read=lambda of: of.score("ready_ms", otherwise="wall_ms"),
)
MEMORY = _cost(
    "peak_rss_bytes", "The peak of resident memory.", "bytes", "peak memory", implied="max",
    statistics=tuple(dict.fromkeys(("max", *SUMMARIES, *COMPARISONS))),
)
SELF_REPORTED = _cost(
    "self_reported", "Every metric that a backend reads from its own replies. Each also goes by its own name.", None,
    counts="right", given_by="tool",
)

# A backend's own metric cannot be shown under one of these names.
_RESERVED = (
    TIME,
    _cost("cpu_ms", "CPU time.", "ms", "CPU", counts="right"),
    MEMORY,
    _cost("artifact_bytes", "The size of the index.", "bytes", "index size"),
    _cost("reply_bytes", "The size of a reply.", "bytes", "reply size", counts="first"),
    _cost(
        "tokens", "The tokens of a reply.", "integer", counts="first", read=lambda of: of.reply_tokens(),
        of="tools", option="tokenizer", spans_decades=True,
    ),
    SELF_REPORTED,
    _score(
        "precision", "The share of what a reply names that was expected. One that names nothing has none.",
        needs="places", by_level=True,
    ),
    _score("recall", "The share of what was expected that a reply names.", needs="content", by_level=True),
    _score(
        "f1", "The harmonic mean of precision and recall; 0 for a reply that names nothing.", heading="F1",
        read=lambda of: _f1(of, of.column("precision"), of.column("recall")), needs="places", by_level=True,
    ),
    _score(
        "mrr", "One over the place of a reply's first hit; 0 without one.", "number", "MRR",
        read=lambda of: of.or_miss(1 / of.column("hit_rank")), needs="places", by_level=True,
    ),
    _ranked(
        "hit@K", "Whether something expected is among the first K that a reply names.",
        lambda of, most: of.or_miss(of.column("hit_rank") <= most),
    ),
    _score(
        "found", "How many of the repo's files a reply names.", "integer", "files named", better="less",
        statistics=SUMMARIES,
    ),
    Metric("asked", "How many cases there are.", "integer", source="tally"),
    Metric("answered", "The graded cases that were right in every run.", "integer", source="tally", better="more"),
    *(
        Metric(name, f"The cases whose worst run was {name}.", "integer", source="tally", better=better)
        for name in OUTCOMES
        for better in ("more" if name == "exact" else "less",)
    ),
    Metric("grade", "Those counts in words, or one case's outcome.", None, source="tally"),
    Metric(
        "tokens_per_answer", "The tokens of all cases, over the number that were right.", "integer",
        "tokens per right answer", "derived", option="tokenizer", spans_decades=True,
    ),
    Metric(
        "jaccard", "The files that two backends both name, over those that either names; the mean over cases.",
        "number", "Jaccard", "derived", better="more",
    ),
    Metric("determinism", "Whether builds gave the same bytes, and which files differ.", None, source="derived"),
    Metric(
        "tool_list_tokens", "The tokens of a server's tool list.", "integer", "tool list tokens", "fact",
        option="tokenizer", spans_decades=True,
    ),
    Metric("install_bytes", "The size of all that was installed.", "bytes", "install size", "fact"),
    Metric("own_install_bytes", "The size of the tool's own install, without its parts.", "bytes", "the tool", "fact"),
    Metric(
        "parts_install_bytes", "The size of the `parts` that the repo needs, such as a language server.", "bytes",
        "its parts", "fact",
    ),
    Metric("repo_files", "How many files the repo has.", "integer", "files", "fact", spans_decades=True),
    Metric("version", "The tool's version.", None, source="fact"),
    Metric("transport", "How the tool is asked.", None, source="fact"),
    Metric("traits", "The traits that its action declares.", None, source="fact"),
    _agent_cost(
        "model_tokens", "A run's tokens, of the `kinds` asked for.", "integer", "tokens",
        read=lambda of: of.model_tokens(), option="kinds", spans_decades=True,
    ),
    _agent_cost("cost_usd", "A run's estimated cost, without its judge's.", "usd", "cost", given_by="prices"),
    _agent_cost("requests", "A run's requests to the model."),
    _agent_cost("retries", "The requests that were sent again."),
    _agent_cost("tool_calls", "A run's calls of tools.", heading="tool calls"),
    _agent_cost("denied_calls", "The calls that were refused.", heading="refused calls"),
    _score(
        "solved", "Whether a run's answer was accepted, and reached the judge's `min_score` if there is one.",
        needs="check", of="lanes",
    ),
    _score(
        "judge_score", "The share of the rubric's points; 0 for a run that hit a cap.", heading="judge score",
        needs="judge", of="lanes", given_by="judge",
    ),
    _score(
        "backend_used", "Whether the agent called any of its lane's backends.", heading="used its backend",
        of="lanes with a backend", statistics=("mean",),
    ),
    Metric("endings", "How many runs answered, hit each cap, or met each error.", None, "runs", "derived", of="lanes"),
    Metric("calls_by_tool", "Each tool's mean calls in a run.", None, "calls per run, by tool", "derived", of="lanes"),
    Metric("dominates", "The lanes that this one dominates.", None, source="derived", of="lanes", option="kinds"),
)

# New metrics go here. A spec may already use the name for a backend's own metric, which then keeps it.
_YIELDING = (
    READY,
    Metric(
        "throughput", "With `in_flight`: the right answers in a second, of the time spent on right and wrong ones.",
        "number", "right answers a second", "derived", better="more", spans_decades=True,
    ),
    Metric(
        "in_flight", "With `in_flight`: the mean number of calls that were under way.", "number",
        "mean in flight", "derived",
    ),
    Metric("cores", "How many cores the run could use.", "integer", source="fact"),
    _score(
        "file_precision", "Precision by file, whatever the case expects.", heading="precision by file",
        read=_file_precision, needs="places",
    ),
    _score(
        "file_recall", "Recall by file, whatever the case expects.", heading="recall by file",
        read=lambda of: of.or_miss(_file_recall(of)), needs="places",
    ),
    _score(
        "file_f1", "F1 by file, whatever the case expects.", heading="F1 by file",
        read=lambda of: _f1(of, _file_precision(of), _file_recall(of)), needs="places",
    ),
    _score(
        "dead_paths",
        "How many files a reply names that the backend's copy does not hold. After a change, every reply counts.",
        "number", "dead paths", read=lambda of: of.score("dead_paths"), better="less",
    ),
    _score(
        "stale", "Whether the first answer after a change, asked for at once, had not followed it.",
        heading="stale at first", read=lambda of: of.score("stale"), better="less",
    ),
    _score(
        "never", "Whether no answer followed a change within the scenario's `patience`.",
        heading="never right", read=lambda of: of.score("never"), better="less",
    ),
    _ranked(
        "ndcg@K", "The relevance of the hits among the first K, each discounted by its place, over the best possible.",
        lambda of, most: of.of_ranking(f"ndcg@{most}", lambda ranking: ranking.ndcg(most)),
        unit="number", heading="nDCG@K",
    ),
    _ranked(
        "recall@K", "The share of what was expected that is among the first K that a reply names.",
        lambda of, most: of.of_ranking(f"recall@{most}", lambda ranking: ranking.recall(most)),
    ),
    _ranked(
        "recall@Ktokens",
        "The share of what was expected that is reached by reading results in order, for at most K tokens. "
        f"Each line that is named costs its share of the reply, and at least {TOKENS_PER_LINE} tokens.",
        lambda of, budget: of.recall_within(budget), heading="recall in K tokens", cut_by="tokens", option="tokenizer",
    ),
)
# fmt: on

METRICS = {metric.name: metric for metric in (*_RESERVED, *_YIELDING)}
_CUTOFF = re.compile(r"(?<=@)[1-9][0-9]{0,5}")


def general_name(name: str) -> str:
    """The name under which METRICS has it, such as `hit@K` for `hit@5`."""
    return _CUTOFF.sub("K", name, count=1)


@cache
def built_in(name: str) -> Metric | None:
    metric = METRICS.get(general_name(name))
    if metric is None or (read_at := metric.read_at) is None:
        return metric
    if not (found := _CUTOFF.search(name)):
        return None
    cutoff = int(found[0])
    heading = metric.heading.replace("K", f"{cutoff:,}")
    return replace(metric, name=name, heading=heading, cutoff=cutoff, read=lambda of: read_at(of, cutoff))


def is_reserved(name: str) -> bool:
    return built_in(name) is not None and METRICS[general_name(name)] in _RESERVED


@cache
def _self_reported(name: str) -> Metric:
    unit: Format = "ms" if name.endswith("_ms") else "bytes" if name.endswith("_bytes") else "number"
    return replace(SELF_REPORTED, name=name, unit=unit, read=lambda of: of.reported(name))


def named(name: str, self_reported: Collection[str] = ()) -> Metric:
    """What a layout means by `name`, in a spec whose backends report these metrics."""
    is_own = name in self_reported and not is_reserved(name)
    return (None if is_own else built_in(name)) or _self_reported(name)


def metric_of(value: Value) -> Metric:
    return _self_reported(value.metric) if value.self_reported else named(value.metric)


def statistic_of(value: Value) -> str | None:
    return None if value.formula else value.statistic or next(iter(metric_of(value).statistics), None)


def format_of(value: Value) -> Format:
    if value.format or value.formula:
        return value.format or "number"
    return "times" if value.statistic == "ratio" else metric_of(value).unit or "number"
