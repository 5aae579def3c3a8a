"""The chapters that state the method, worked out from definitions alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from runner.load.layout_file import default_layout
from runner.report import cell_lists
from runner.report.document import Chapter, text_grid
from runner.report.method.definitions import (
    asked_as,
    installs,
    offer,
    reply_rules,
    server_start,
    settings,
)
from runner.report.method.fairness import findings
from runner.report.method.gates import removals
from runner.report.method.in_use import InUse, Setting
from runner.report.method.key_sources import key_sources
from runner.spec.agent import REFERENCE, Agent
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.redaction import mask_for, masked
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Step, Task
from runner.tables import formats
from runner.tables.model import Grid

_STEPS = {
    "reset": "ends the backend's processes, and gives it a fresh copy of the repo and a fresh home",
    "touch": "appends a uniquely named declaration to one source file",
    "start": "starts the backend's server, if it has one, and waits until it is ready",
    "stop": "ends the server, so that the next call includes starting it",
}
_CHANGES = (
    "Where a case changes the repo, its time runs from the change to the end of the first right answer. The steps"
    " before each sample then follow the change, and count in that time. The change is undone off the clock."
)


def methodology(in_use: InUse) -> tuple[Chapter, ...]:
    spec = in_use.spec
    chapters = (
        Chapter("Who wrote the spec", _authorship(spec)),
        Chapter(
            "What each task asks",
            grids=tuple(_task(task, in_use) for task in in_use.tasks if in_use.doing(task)),
        ),
        Chapter("How each backend is set up", grids=_setups(in_use)),
        Chapter("Where the repos come from", points=tuple(_repos(in_use))),
        _steps_and_repeats(in_use),
        Chapter("Where the answer keys come from", points=tuple(key_sources(in_use))),
        Chapter("When a task is n/a", points=tuple(_na_rules(in_use))),
        Chapter("What the blind controls do", points=tuple(_controls(in_use))),
        Chapter("Caveats", points=tuple(_caveats(in_use))),
        Chapter("Agents", points=(*_agents(in_use), *in_use.doubts)),
        _fairness(in_use),
    )
    return masked(tuple(c for c in chapters if c.paragraphs or c.points or c.grids), mask_for(spec))


def _authorship(spec: Spec) -> tuple[str, ...]:
    author = f"Author: {spec.author}" if spec.author else "The spec does not say who wrote it"
    silent = "It does not say what interest its author has in the result"
    return (
        formats.sentences(author, f"Interest in the result: {spec.interest}" if spec.interest else silent),
    )


def _task(task: Task, in_use: InUse) -> Grid:
    lines = []
    for backend in in_use.doing(task):
        if action := backend.action(task.name):
            transport = backend.transport(task.name) or ""
            how = (formats.TRANSPORTS.get(transport, transport), asked_as(action))
            # A table's cell would fold a pattern's run of spaces into one.
            rules = re.sub(r"(?<= ) ", r"\\x20", "; ".join(reply_rules(action)))
            lines.append((backend.name, *how, rules, formats.traits(action)))
        else:
            lines.append((backend.name, "n/a", backend.na_reason(task.name) or "", "", ""))
    least = {"precision": task.min_precision, "recall": task.min_recall}
    limits = "".join(f", with {name} of at least {share:g}" for name, share in least.items() if share)
    limits += f", with a hit among the first {task.max_rank} named" if task.max_rank else ""
    accepted = f"A graded reply counts as answered if it is {' or '.join(task.accept)}{limits}"
    overlap = "A named range hits any expected one that it overlaps" if task.overlap else ""
    too_wide = (
        f"A named range misses if over {task.max_extra_lines} of its lines lie outside the expected one"
    )
    notes = (task.about, accepted, overlap, "" if task.max_extra_lines is None else too_wide)
    headings = ("backend", "transport", "asked as", "reply rules", "traits")
    return text_grid(task.name, headings, lines, [formats.sentences(*notes)])


def _setups(in_use: InUse) -> tuple[Grid, ...]:
    offered = ((each.cell, backend) for each in in_use.settings for backend in (each.backend, *each.members))
    lines = [(cell, _setup(backend)) for cell, backend in offered if not backend.lane]
    about = {backend.name: backend.about for backend in in_use.backends if backend.about and not backend.lane}
    notes = (f"{name}: {formats.sentence(text)}" for name, text in about.items())
    headings = ("backend", "install", "server", "settings", "index files", "defined at")
    return cell_lists.grid(headings, lines, notes)


def _setup(backend: Backend) -> tuple[str, ...]:
    return (
        backend.name,
        installs(backend),
        server_start(backend),
        "; ".join(settings(backend)),
        ", ".join(artifact.path.source for artifact in backend.artifacts),
        f"{backend.place.file}:{backend.place.line}",
    )


def _repos(in_use: InUse) -> Iterator[str]:
    for name in dict.fromkeys(repo.name for repo in in_use.repos):
        own = (
            (each.cell, _repo(each.repo, each.other_commits))
            for each in in_use.settings
            if each.repo.name == name
        )
        yield from (f"{name}: {text}" for text in cell_lists.variants(own))


def _repo(repo: Repo, other_commits: str) -> str:
    source = repo.source
    pin = f" at {source.commit}" if source.commit else f", sha256 {source.sha256}" if source.sha256 else ""
    only = f"Only {', '.join(repo.only)}" if repo.only else ""
    without = f"Without {', '.join(repo.exclude)}" if repo.exclude else ""
    return formats.sentences(f"{source.kind} {source.shown}{pin}{other_commits}", repo.about, only, without)


def _steps(steps: Sequence[Step]) -> str:
    def written(step: Step) -> str:
        inputs = ", ".join(f"{name} = {value.source}" for name, value in step.inputs.items())
        return f"{step.name} ({inputs})" if inputs else step.name

    return ", ".join(map(written, steps))


def _repeats(scenario: Scenario) -> str:
    numbers = {"warm-up": scenario.warmup, "run": scenario.runs, "session": scenario.sessions}
    slow = "".join(
        f"; {formats.count(rule.runs, 'run')} if a warm-up takes over {rule.over:g} s"
        for rule in scenario.slow
    )
    callers = f", {scenario.in_flight} in flight" if scenario.in_flight else ""
    return ", ".join(formats.count(number, noun) for noun, number in numbers.items()) + callers + slow


def _scenario_line(setting: Setting) -> tuple[str, ...]:
    scenario = setting.scenario
    repeats = "chosen by the budget, as listed under Scenarios" if setting.in_looks else _repeats(scenario)
    steps = (scenario.setup, scenario.before_each, scenario.measure, scenario.verify)
    *before, checks = map(_steps, steps)
    checks = "the answers before and after each change" if scenario.changes_repo else checks
    patience = f", asked again for up to {scenario.patience:g} s" if checks and scenario.patience else ""
    return scenario.name, *before, checks + patience, repeats, f"{scenario.timeout:g} s"


def _steps_and_repeats(in_use: InUse) -> Chapter:
    lines = [(each.cell, _scenario_line(each)) for each in in_use.settings]
    if not lines:
        return Chapter("Steps and repeats", ("There is no cell, so nothing is measured.",))
    taken = {step.name for scenario in in_use.scenarios for step in scenario.steps}
    notes = [f"The step {word} {meaning}." for word, meaning in _STEPS.items() if word in taken]
    notes += [_CHANGES] if any(scenario.changes_repo for scenario in in_use.scenarios) else []
    points = []
    for scenario in in_use.scenarios:
        where = (
            f"It is put to {cell_lists.within_scenario(each.cell for each in in_use.settings_of(scenario))}"
        )
        points.append(f"{scenario.name}: {formats.sentences(scenario.about, where)}")
    headings = ("scenario", "setup", "before each sample", "timed", "checked by", "repeats", "timeout")
    text = (
        "The backends of one scenario and repo take turns in rounds, in an order drawn from the seed"
        f" ({in_use.spec.seed}). Each session has new processes. The time of a wrong answer does not count."
        " A reply with no expected answer is timed, but not ranked."
    )
    return Chapter("Steps and repeats", (text,), tuple(points), cell_lists.grid(headings, lines, notes))


def _na_rules(in_use: InUse) -> Iterator[str]:
    for rule in in_use.spec.not_applicable:
        if removed := [name for removal in removals(in_use, rule) for name in removal.removed]:
            reach = f"It can apply to {formats.listing(removed, 20)} ({rule.place})"
            yield formats.sentences(f"When {rule.when.source.strip()}: {rule.reason.source}", reach)
    if in_use.backends:
        yield (
            "A task is also n/a where a backend declares so or leaves it out, and where a program or key is"
            " missing on the machine. A failure is never n/a."
        )


def _controls(in_use: InUse) -> Iterator[str]:
    return (
        f"{backend.name}: {formats.sentence(backend.about or 'Not described')}" for backend in in_use.controls
    )


def _caveats(in_use: InUse) -> Iterator[str]:
    subjects: dict[str, list[str]] = defaultdict(list)
    for backend in in_use.backends:
        subjects[backend.caveat].append(backend.name)
    for task in in_use.tasks:
        for backend in in_use.doing(task):
            if action := backend.action(task.name):
                subjects[action.caveat].append(f"{backend.name} ({task.name})")
    return (
        f"{', '.join(dict.fromkeys(names))}: {formats.sentence(text)}"
        for text, names in subjects.items()
        if text.strip()
    )


def _agents(in_use: InUse) -> Iterator[str]:
    for scenario in in_use.scenarios:
        lanes = ((each, each.scenario.agent) for each in in_use.settings_of(scenario) if each.backend.lane)
        texts = ((each.cell, formats.sentences(*_agent_settings(agent))) for each, agent in lanes if agent)
        yield from (f"{scenario.name}: {text}" for text in cell_lists.variants(texts))
    for backend in in_use.backends:
        if lane := backend.lane:
            tools = (
                f"Its built-in tools are {', '.join(lane.tools)}" if lane.tools else "It has no built-in tool"
            )
            yield f"The lane {backend.name}: {formats.sentences(backend.about, tools, *map(offer, lane.members))}"


def _agent_settings(agent: Agent) -> Iterator[str]:
    endpoint = f" at {agent.base_url}" if agent.base_url else ""
    yield f"Every lane uses {agent.model}, through {agent.driver} and the {agent.api} API{endpoint}"
    yield f"A run ends after {formats.count(agent.max_turns, 'turn')} or ${agent.budget_usd:g}"
    yield (
        f'The system prompt is "{agent.system.strip()}"'
        if agent.system.strip()
        else "There is no system prompt"
    )
    if agent.prices:
        prices = (f"{kind.replace('_', ' ')} ${usd:g}" for kind, usd in vars(agent.prices).items())
        yield f"A million tokens cost: {', '.join(prices)}"
    if judge := agent.judge:
        yield f"{judge.model} judges answers against each case's {REFERENCE}, and {judge.min_score:g} passes"
        yield from (f"Rubric point {name}: {text}" for name, text in judge.rubric.items())


def _fairness(in_use: InUse) -> Chapter:
    found = findings(in_use, in_use.spec.reports or default_layout())
    points = [f"{check}: {text}" for check, texts in found.items() for text in texts]
    if silent := [check.lower() for check, texts in found.items() if not texts]:
        points.append(f"Checked, and not found: {'; '.join(silent)}.")
    text = "These are checked by machine, from definitions alone. A finding is something to weigh, not proof of bias."
    return Chapter("Fairness findings", (text,), tuple(points))
