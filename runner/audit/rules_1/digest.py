"""The digest of samples that a report of release 0.1.0 prints, from stored rows alone."""

import hashlib
import json
import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from runner.spec.agent import Judge
from runner.store.reader import Results

_QUESTION = ("scenario", "repo", "backend", "task", "case")
_NUMBERS = (
    "seq", "session", "run", "round", "warmup", "first", "accepted", "capped", "precision", "recall", "hit_rank",
    "found", "reply", "expect", "paths", "digests", "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes",
    "artifact_bytes",
)  # fmt: skip
_READ = (*_QUESTION, *_NUMBERS, "batch", "status", "grade", "reason", "metrics", "agent", "judgement")
_OUTCOMES = ("ungraded", "exact", "extra", "capped", "partial", "empty", "wrong", "failed")
_CAPS = ("turn-cap", "budget-cap", "timeout")
_ENDINGS = ("answered", "turn-cap", "budget-cap", "timeout", "spend-cap", "infrastructure", "lane-failed")
_USAGE = (
    "input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens", "cost_usd", "requests", "scripted",
    "denied_calls", "retries",
)  # fmt: skip
_MISSING = -1.0

Row = Mapping[str, Any]


def report_digest(results: Results) -> str:
    columns = {name: array("d") for name in (*_NUMBERS, "question", "batch", "reason", "outcome")}
    for done, figures in enumerate(_figures(results)):
        for name in figures.keys() - columns.keys():
            columns[name] = array("d", [_MISSING]) * done
        for name, column in columns.items():
            number = figures.get(name)
            column.append(_MISSING if number is None or not math.isfinite(number) else number)
    order = np.argsort(columns["question"], kind="stable")
    digest = hashlib.sha256()
    for name, column in sorted(columns.items()):
        digest.update(name.encode() + np.array(column, "<f8")[order].tobytes())
    return digest.hexdigest()[:32]


def _figures(results: Results) -> Iterator[dict[str, Any]]:
    codes: dict[str, dict[object, int]] = defaultdict(lambda: defaultdict(count().__next__))
    for values in results.rows(_READ):
        row = dict(zip(_READ, values, strict=True))
        yield {
            **{name: row[name] for name in _NUMBERS},
            "question": codes["question"][values[: len(_QUESTION)]],
            "batch": codes["batch"][row["batch"]],
            "reason": codes["reason"][row["reason"] or row["status"]],
            "outcome": _OUTCOMES.index(_outcome(row)),
            **{f"reported:{name}": number for name, number in json.loads(row["metrics"] or "{}").items()},
            **(_agent_figures(results, row) if row["agent"] else {}),
        }


def _outcome(row: Row) -> str:
    if row["status"] != "ok" or not (row["grade"] or row["accepted"]):
        return "failed"
    if row["grade"] is None:
        return "ungraded"
    return "capped" if row["capped"] and row["grade"] not in ("exact", "extra") else str(row["grade"])


def _agent_figures(results: Results, row: Row) -> dict[str, Any]:
    facts = json.loads(row["agent"])
    stopped = facts["ending"] in _CAPS
    figures = {
        **{name: facts[name] for name in _USAGE},
        **{f"tool:{tool}": calls for tool, calls in facts["tool_calls"].items()},
        "ending": _ENDINGS.index(facts["ending"]),
        "stopped": stopped,
        "tool_calls": sum(facts["tool_calls"].values()),
        "backend_used": facts["backend_calls"] > 0,
    }
    if row["status"] != "ok":
        return figures
    cell = results.cells[row["scenario"], row["repo"], row["backend"]]
    case = next((case for case in cell.cases if case.id == row["case"]), None)
    agent = results.spec_of(cell).scenarios[cell.scenario].agent
    accepted = bool(row["accepted"]) and not stopped
    if agent and agent.judge and case and case.inputs.get("reference"):
        return figures | _judged(row, agent.judge, accepted=accepted, stopped=stopped)
    is_expected = case and case.expectation(row["task"])
    return figures | {"accepted": accepted, "solved": accepted if is_expected else None}


def _judged(row: Row, judge: Judge, *, accepted: bool, stopped: bool) -> dict[str, Any]:
    verdict = json.loads(row["judgement"] or "{}")
    if verdict and (verdict["model"], verdict["points"].keys()) != (judge.model, judge.rubric.keys()):
        verdict = {}
    figures: dict[str, Any] = {"scripted": True} if verdict.get("scripted") else {}
    score = 0.0 if stopped else verdict.get("score")
    if score is None:
        return figures | {"accepted": accepted, "solved": None if accepted else False, "unjudged": True}
    solved = accepted and not score < judge.min_score
    if row["grade"] is None:
        figures["outcome"] = _OUTCOMES.index("exact" if score == 1 else "partial" if score else "wrong")
    return figures | {"accepted": solved, "solved": solved, "judge_score": score}
