"""Looks for the traps that spoil a benchmark without failing it."""

import os
import posixpath
import re
import secrets
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runner.author.arguments import argument_faults
from runner.author.trials import inputs_of
from runner.cases.source.touch import declaration
from runner.execute.drive.artifacts import files_of
from runner.execute.drive.steps import Exchange, StepRunner
from runner.execute.drive.tool import Tool
from runner.execute.drive.workspace import Workspace
from runner.grade.escapes import without_colour
from runner.grade.paths import PathFinder
from runner.grade.reply import means_nothing_found, read_replies
from runner.report.chapters.disturbances import CACHE_FACTOR, LEAST_GAP_MS
from runner.spec.case import Case
from runner.spec.scenario import Step
from runner.spec.text import Json
from runner.tables import formats

PLANTED_FILES = 600
_CACHE_QUESTIONS = 4
_REPEATS = 3
_DAEMON_PATIENCE_SECONDS = 1.0
_OPENING = 300
_FAILURE = re.compile(
    r"""\A\W*(?:\w*(?:error|exception)|fatal|failed|traceback|invalid|cannot|unable\ to|could\ not)\b(?![./]\w)
    | \A\s*\{[^{\[]*"(?:error"\s*:\s*["{]|status"\s*:\s*"(?:error|fail)|(?:success|ok)"\s*:\s*false)
    | \A.*\b(?:(?:not|\w+n't)\ (?:yet\ |been\ )*(?:indexed|initiali[sz]ed)
              |no\ (?:\w+\ )?(?:index|graph|project|database)\b
              |(?:index|graph|project|database|repo(?:sitory)?)\ (?:is\ )?not\ (?:found|loaded|built))""",
    re.IGNORECASE | re.VERBOSE,
)
_REPLAY = re.compile(r"(?<![\w/.])(?:cached|cache hit|from cache)\b(?![./]\w|\W{1,4}false)", re.IGNORECASE)

Files = Mapping[Path, tuple[int, int]]  # Size and time of change.


@dataclass(frozen=True)
class Finding:
    trap: str
    observation: str
    advice: str
    is_fault: bool = False  # The definition is wrong as it stands.


def unfit_arguments(step: Step, exchange: Exchange, tools: Sequence[Mapping[str, Json]]) -> Iterator[Finding]:
    for question, _ in exchange.calls:
        call = question.rubric.action.call
        if not (call and (faults := list(argument_faults(call, question.arguments, tools)))):
            continue
        # Some servers answer to tools that they do not list.
        is_hidden = not exchange.problem and all(tool.get("name") != call for tool in tools)
        yield Finding(
            "arguments",
            f"{step.name} does not fit the server's schema: {'; '.join(faults)}",
            'Check "call" and "args". "bench-run add" lists the tools and their parameters.',
            is_fault=not is_hidden,
        )


def hidden_failure(step: Step, exchange: Exchange, occasion: str) -> Iterator[Finding]:
    """For a reply that is not known to be right."""
    if exchange.status != "ok" or not exchange.question:
        return
    question, outcome = exchange.calls[-1]
    text = without_colour("\n".join(outcome.blocks))
    if _FAILURE.search(text[:_OPENING]) and not means_nothing_found(question.rubric.action, text):
        yield Finding(
            "failure reported as success",
            f"{occasion}, {step.name} succeeded and said: {_opening(text)}",
            'Give the task an "error_if" pattern for it, or "empty_if" if it only means that nothing was found.',
        )


def _opening(text: str) -> str:
    return " ".join(text[:_OPENING].split())


def nonsense(step: Step, case: Case, workspace: Workspace, word: str | None = None) -> Case | None:
    """The same question about a name that is nowhere. A file stays real unless it is all that is asked about."""
    files = set(workspace.corpus.snapshot.files)
    used = {name: case.inputs.get(name) for name in inputs_of(step, workspace.backend)}
    texts = [name for name, value in used.items() if isinstance(value, str) and not value.isdigit()]
    names = [name for name in texts if used[name] not in files] or texts
    word = word or f"Zq{secrets.token_hex(6)}"
    return Case(word, {**case.inputs, **dict.fromkeys(names, word)}) if names else None


def answers_to_nonsense(step_runner: StepRunner, step: Step, case: Case) -> Iterator[Finding]:
    if (asked := nonsense(step, case, step_runner.tool.workspace)) is None:
        return
    (exchange,) = step_runner.ask(step, [asked])
    if failures := list(hidden_failure(step, exchange, "Asked for a name that is nowhere")):
        yield from failures
    elif exchange.status == "ok" and exchange.reading and exchange.reading.paths:
        yield Finding(
            "files named for nothing",
            f"Asked for a name that is nowhere, {step.name} named {formats.listing(exchange.reading.paths)}:"
            f" {_opening(exchange.reading.text)}",
            'If that is a message or an echo of the question, add "empty_if" or "reply.ignore". If the tool offers'
            ' near matches, say so in a "caveat".',
        )


def answer_cache(
    step_runner: StepRunner, step: Step, case: Case, unasked: Sequence[Case]
) -> Iterator[Finding]:
    """Call it once the tool has answered, so that lazy loading is not taken for a cache."""
    workspace = step_runner.tool.workspace
    if nonsense(step, case, workspace) is None:
        return
    made_up = (nonsense(step, case, workspace) for _ in range(_CACHE_QUESTIONS))
    gaps, admits = [], False
    for question in [*unasked, *made_up][:_CACHE_QUESTIONS]:
        first, *repeats = (step_runner.ask(step, [question])[0] for _ in range(1 + _REPEATS))
        if any(each.status != "ok" for each in (first, *repeats)):
            continue
        gaps.append(
            (first.outcome.wall_ms or 0, statistics.median(each.outcome.wall_ms or 0 for each in repeats))
        )
        before, after = (
            len(_REPLAY.findall("\n".join(each.outcome.blocks))) for each in (first, repeats[-1])
        )
        admits |= after > before
    faster = [first for first, later in gaps if first > max(CACHE_FACTOR * later, later + LEAST_GAP_MS)]
    if admits or len(faster) == len(gaps) > 1:
        first_ms, later_ms = (
            formats.write(statistics.median(times), "ms") for times in zip(*gaps, strict=True)
        )
        yield Finding(
            "answer cache",
            f"{step.name} took {first_ms} for a new question and {later_ms} for a repeat"
            f"{', and says that the repeat was cached' if admits else ''}.",
            'Turn the cache off in "env" or "files", or pass {{ nonce }} where it does not change the answer.',
        )


def plant(workspace: Workspace, symbol: str) -> PathFinder:
    """Adds files that all declare `symbol`, so that a cap shows whatever the size of the repo."""
    folder, suffix = (
        posixpath.dirname(workspace.corpus.touch_file),
        posixpath.splitext(workspace.corpus.touch_file)[1],
    )
    names = [posixpath.join(folder, f"planted{number}{suffix}") for number in range(PLANTED_FILES)]
    for number, name in enumerate(names):
        # Each differs, since some tools keep one of several equal files.
        text = declaration(name, symbol) + declaration(name, f"Planted{number}")
        (workspace.repo_dir / name).write_text(text, encoding="utf-8")
    return PathFinder(names)


def result_cap(step_runner: StepRunner, step: Step, asked: Case, planted: PathFinder) -> Iterator[Finding]:
    (exchange,) = step_runner.ask(step, [asked])
    if exchange.status != "ok" or not exchange.question:
        return
    rubric = replace(exchange.question.rubric, expect=None)
    root = str(step_runner.tool.workspace.repo_dir)
    reading = read_replies(exchange.answers, rubric, planted, root)
    is_cut = 0 < len(reading.paths) < PLANTED_FILES or reading.capped
    if is_cut and rubric.action.traits.get("cap", "none") == "none":
        mark = "" if reading.capped else ' Add "capped_if" too, if the reply says when it is cut.'
        yield Finding(
            "result cap",
            f"{PLANTED_FILES} added files declare one name, and {step.name} named {len(reading.paths)} of them.",
            f'Raise its limit in the arguments, or declare the cap, as in "traits: {{cap: 10 files}}".{mark}',
        )


def leftover_daemon(tool: Tool, step: Step, processes_before: int) -> Iterator[Finding]:
    """After a command, with the server as it was."""
    deadline = time.monotonic() + _DAEMON_PATIENCE_SECONDS
    while (left := tool.tree.usage().processes - processes_before) > 0 and time.monotonic() < deadline:
        time.sleep(0.05)
    if left > 0:
        yield Finding(
            "leftover daemon",
            f"The command of {step.name} ended, and left {left} more of its processes running.",
            "A daemon can finish a build off the clock, or replay answers. Turn it off, or make the command wait"
            ' for it and say so in a "caveat". A run ends it after each session.',
        )


def files_in(workspace: Workspace) -> Files:
    found = {}
    for parent, folders, names in os.walk(workspace.folder):
        folders[:] = (name for name in folders if name != ".git")
        for path in (Path(parent, name) for name in names):
            try:
                facts = path.lstat()
            except OSError:
                continue  # A running server may replace its files at any moment.
            found[path] = (facts.st_size, facts.st_mtime_ns)
    return found


def stray_files(workspace: Workspace, before: Files) -> Iterator[Finding]:
    declared = {path for artifact in workspace.backend.artifacts for path in files_of(artifact, workspace)}
    touched = {workspace.repo_dir / workspace.touched.file} if workspace.touched else set()
    written = {path: facts[0] for path, facts in files_in(workspace).items() if before.get(path) != facts}
    # A folder of its own stands for the files in it.
    mixed = {workspace.home, *(folder for path in (*before, *declared) for folder in path.parents)}
    groups: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(written.keys() - declared - touched):
        groups[next((folder for folder in reversed(path.parents) if folder not in mixed), path)].append(path)
    stray = +Counter(
        {Path(os.path.commonpath(paths)): sum(map(written.__getitem__, paths)) for paths in groups.values()}
    )
    if stray:
        largest = (
            f"{_as_artifact(path, workspace)} ({formats.write(n, 'bytes')})"
            for path, n in stray.most_common()
        )
        yield Finding(
            "files outside artifacts",
            f"It wrote {formats.listing(largest, 8)}.",
            'List those that are part of the index under "artifacts", so that its size is right.'
            " Logs and settings can stay out.",
        )


def _as_artifact(path: Path, workspace: Workspace) -> str:
    if path.is_relative_to(workspace.home):
        return f"{{{{ home }}}}/{path.relative_to(workspace.home)}"
    return os.path.relpath(path, workspace.repo_dir)
