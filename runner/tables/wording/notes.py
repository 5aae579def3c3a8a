"""What a reader must know to compare the backends in a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from runner.results.samples import Series
from runner.spec.backend import Action
from runner.spec.layout import Value
from runner.tables import formats
from runner.tables.wording import headings


def formula(value: Value) -> Iterator[str]:
    if (label := headings.label_of(value)) != value.formula:
        yield f'"{label}" is {value.formula}.'


def models(lanes: Sequence[Series]) -> Iterator[str]:
    users: dict[str, list[str]] = defaultdict(list)
    for series in lanes:
        users[series.cell.version or "unknown"].append(series.cell.backend)
    if len(users) > 1:
        parts = (f"{model} ({formats.listing(names)})" for model, names in users.items())
        yield f"Different models or drivers, whose figures cannot be compared: {'; '.join(parts)}."
    elif users:
        yield f"Model: {formats.sentence(next(iter(users)))}"
    for agent in (series.scenario.agent for series in lanes):
        if agent and agent.judge:
            least = formats.write(agent.judge.min_score, "percent")
            yield f"Model-judged by {agent.judge.model}: an answer needs {least} of the rubric to be right."


def transports(timed: Iterable[Series]) -> Iterator[str]:
    tasks: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for series in timed:
        if series.transport:
            tasks[series.cell.backend][series.transport].append(series.task)
    users: dict[str, list[str]] = defaultdict(list)
    for backend, by_transport in tasks.items():
        for transport, names in by_transport.items():
            users[transport].append(
                f"{backend} {'/'.join(dict.fromkeys(names))}" if len(by_transport) > 1 else backend
            )
    if users:
        parts = (
            f"{formats.TRANSPORTS[transport]} ({', '.join(names)})" for transport, names in users.items()
        )
        spawn = (
            " A command's time includes starting its process."
            if len(users) > 1 and "command" in users
            else ""
        )
        yield f"Transport: {'; '.join(parts)}.{spawn}"


def in_flight(together: Sequence[Series], cores: Sequence[int]) -> str:
    levels = formats.listing(f"{series.scenario.in_flight} in {series.cell.scenario}" for series in together)
    machines = " or ".join(formats.count(number, "core") for number in cores)
    return (
        f"Calls in flight: {levels}, on {machines} that the tool shared with bench-run. A call's time includes its"
        " wait behind the others."
    )


def caveats(touched: Sequence[Series]) -> Iterator[str]:
    """Each text once, with all that it applies to, since variants inherit theirs."""
    subjects: dict[str, list[str]] = defaultdict(list)
    for series in touched:
        if action := series.action:
            subjects[series.backend.caveat].append(series.backend.name)
            for text in (action.caveat, *_reply_rules(action)):
                subjects[text].append(f"{series.backend.name} ({series.task})")
    for text, names in subjects.items():
        if text.strip():
            yield f"{', '.join(dict.fromkeys(names))}: {formats.sentence(text)}"


def _reply_rules(action: Action) -> Iterator[str]:
    if action.reply.block is not None:
        yield f"Only text block {action.reply.block} of a reply is graded and counted."
    for patterns, fate in (
        (action.reply.drop, "dropped from a reply before it is graded and counted"),
        (action.reply.ignore, "hidden from the grader, though its tokens count"),
    ):
        if quoted := " or ".join(f'"{pattern.source}"' for pattern in patterns):
            yield f"What matches {quoted} is {fate}."


def unequal_traits(touched: Sequence[Series]) -> Iterator[str]:
    actions: dict[str, dict[str, Action]] = defaultdict(dict)
    for series in touched:
        if series.action:
            actions[series.task][series.backend.name] = series.action
    for task, by_backend in actions.items():
        for trait in dict.fromkeys(name for action in by_backend.values() for name in action.traits):
            holders: dict[str, list[str]] = defaultdict(list)
            for backend, action in by_backend.items():
                holders[action.traits.get(trait, "not declared")].append(backend)
            if len(holders) > 1:
                parts = (f"{text} ({', '.join(names)})" for text, names in holders.items())
                yield f"Unequal work in {task}, {trait}: {'; '.join(parts)}."


def best(count: int, label: str, *, is_cut: bool) -> str:
    if not is_cut:
        return 'Backends that are n/a here are left out; "Not measured" says why.'
    which = f"best by {label} is" if count == 1 else f"best {count} by {label} are"
    return f"Only the {which} shown, with any that tie."
