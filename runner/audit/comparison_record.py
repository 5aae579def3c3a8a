"""A comparison of two folders as JSON. docs/comparing.md defines the fields."""

from runner.audit.changes import Change, Shift, state
from runner.audit.circumstances import differences
from runner.audit.comparison_text import in_words
from runner.audit.regressions import Compared, Comparison
from runner.spec.text import Json


def record(comparison: Comparison) -> dict[str, Json]:
    return {
        "passed": comparison.passed,
        "unfinished": comparison.unfinished,
        "unjudged": comparison.unjudged,
        "regressions": [
            _names(each.task.change)
            | {"kind": each.kind, "metric": each.metric, "fails": each.fails, "text": in_words(each)}
            for each in comparison.regressions
        ],
        "differences": list(differences([task.change for task in comparison.tasks])),
        "definitions": [
            {"key": each.key, "old": each.old, "new": each.new} for each in comparison.changed_keys
        ],
        "tasks": list(map(_task, comparison.tasks)),
    }


def _names(change: Change) -> dict[str, Json]:
    return dict(zip(("scenario", "repo", "backend", "task"), change.name, strict=True))


def _task(task: Compared) -> dict[str, Json]:
    change, timing = task.change, task.change.timing
    return _names(change) | {
        "old": state(change.old),
        "new": state(change.new),
        "lost": change.lost,
        "gained": change.gained,
        "new_failure": change.new_failure,
        "time": timing
        and {
            "old": timing.old_ms,
            "new": timing.new_ms,
            "cases": timing.cases,
            "interval": task.ends,
            "verdict": task.time_verdict,
        },
        "tokens": change.tokens and _shift(change.tokens),
        "scores": {metric: _shift(score) for metric, score in task.scores.items()},
    }


def _shift(shift: Shift) -> dict[str, Json]:
    return {
        "old": shift.old,
        "new": shift.new,
        "cases": len(shift.by_case),
        "risen": {case: shift.by_case[case] for case in shift.risen},
        "fallen": {case: shift.by_case[case] for case in shift.fallen},
    }
