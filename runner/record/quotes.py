"""What a record keeps of each thing that may quote a repo or a tool. Names, paths and numbers are no quotes."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace

from runner.record import calls
from runner.record.calls import LEFT_OUT, is_name
from runner.spec.backend import Backend
from runner.spec.case import Case, Expect
from runner.spec.layout import STRATUM
from runner.spec.text import Json
from runner.store.records import Asked, Cell, Check, Judgement, Remark

# bench-run's own part of a failure's reason: where it happened, then what. Anything else may be the tool's words.
_WHERE = (
    r'\w+ step "[^"]*": ',
    r"call \d+ of \d+: ",
    r"after a restart, ",
    r"the server did not become ready: ",
    r"No session could be opened\. ",
    r"\S+ could not make the answer key: ",
    r"\S+:\d+:\d+: cannot read the version: ",
    r"cannot fetch \S+ (?:from \S+ )?",
    r"(?:git fetch|installing [^:]{1,200}) failed: ",
)
_WHAT = (
    r"[Tt]he (?:command|server) (?:exited with code \d+|was killed by \w+|closed its stdout)(?: without answering\.)?",
    r"[Tt]he (?:command|server) (?:did not (?:finish the call|finish|answer)|was not ready) within [\d.]+ s\.?",
    r"The (?:command|server) wrote more than \d+ \w+, the cap on a reply\.",
    r"No answer came within [\d.]+ s\.",
    r"the reply matches error_if:",
    r"Error -?\d+:",
    r'"select" (?:needs JSON, but the reply is|does not fit the reply):',
    r"it was wrong before the change, so its answer after it proves nothing",
    r"it has no commit \w+\Z",
)
_OWN_WORDS = re.compile(f"(?:{'|'.join(_WHERE)})*(?:{'|'.join(_WHAT)})?")
_CLIENTS_WORDS = re.compile(r"(?<= cannot be had: ).+", re.DOTALL)


def digest_of(text: str) -> str:
    """What stands in the text's place."""
    return f"[left out, sha256 {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:32]}]"


def _digest(value: Json) -> str:
    return digest_of(value if isinstance(value, str) else json.dumps(value, sort_keys=True))


def reason(text: str) -> str:
    own = match[0] if (match := _OWN_WORDS.match(text)) else ""
    return text if own == text else f"{own.rstrip()} {LEFT_OUT}".lstrip()


def expect(whole: Expect) -> Expect:
    contains = whole.contains and tuple(each if is_name(each) else _digest(each) for each in whole.contains)
    return replace(whole, contains=contains, decoy_lines=tuple(map(_digest, whole.decoy_lines)))


def case(whole: Case) -> Case:
    return replace(
        whole,
        inputs=_inputs(whole.inputs, whole.quotes_repo),
        patch=whole.patch and _digest(whole.patch),
        expect=whole.expect and expect(whole.expect),
        task_expects={task: expect(each) for task, each in whole.task_expects.items()},
    )


def without_tools_words(whole: Cell) -> Cell:
    """Why it is n/a is said by the spec or by bench-run, and stays, but for what a download's client added."""
    shortened = _na_reason if whole.state == "na" else reason
    return replace(
        whole,
        reason=whole.reason and shortened(whole.reason),
        na_tasks={task: _na_reason(text) for task, text in whole.na_tasks.items()},
        remarks=tuple(map(_remark, whole.remarks)),
    )


def _na_reason(text: str) -> str:
    return _CLIENTS_WORDS.sub(LEFT_OUT, text)


def _remark(whole: Remark) -> Remark:
    facts = whole.facts
    return replace(whole, facts={**facts, "cause": reason(facts["cause"])}) if "cause" in facts else whole


def judgement(whole: Judgement) -> Judgement:
    return replace(whole, reasoning=whole.reasoning and LEFT_OUT, problem=whole.problem and LEFT_OUT)


def question(whole: Asked, is_quoted: bool) -> Asked:
    """Its reply rules may be filled with the inputs, and are of no use without the reply."""
    return replace(whole, inputs=_inputs(whole.inputs, is_quoted), drop=(), ignore=())


def _inputs(inputs: Mapping[str, Json], is_quoted: bool) -> Mapping[str, Json]:
    """A query is left out even where it looks like a name. A stratum is a label that tables group by."""
    kept = {name for name, value in inputs.items() if name == STRATUM or (name != "query" and is_name(value))}
    return {
        name: value if name in kept or not is_quoted else _digest(value) for name, value in inputs.items()
    }


def check(whole: Check, backend: Backend, is_quoted: bool) -> Check:
    action = backend.action(whole.task)
    return replace(
        whole,
        command=whole.command and calls.own(whole.command, action, is_quoted),
        reply=LEFT_OUT,
        raw_reply=None,
        expect=whole.expect and expect(whole.expect),
        question=whole.question and question(whole.question, is_quoted),
        earlier_calls=calls.earlier(whole.earlier_calls, action, is_quoted),
    )
