"""Copies a backend's `each_task` into its tasks, so that no later stage knows of it."""

from copy import copy

from runner.documents.nodes import Map, Node, scalars

# An action is of one of these kinds, each with the keys that go with it.
ACTION_KINDS: dict[str, tuple[str, ...]] = {
    "run": ("ok_exit", "run_again", "first"),
    "call": ("args", "at", "first"),
    "na": (),
}


def spread(backend: Map, parent: Map | None = None) -> Map:
    """A variant's reaches the tasks that it inherits too. Parts of the wrong shape are left for the schema."""
    shared = backend.get("each_task")
    holder = backend if "tasks" in backend else parent
    if not isinstance(shared, Map) or holder is None or "tasks" not in holder:
        return backend
    own, inherited = (node.get("tasks", Map(shared.place)) for node in (backend, parent or Map(shared.place)))
    if not isinstance(own, Map) or not isinstance(inherited, Map):
        return backend
    left_out = set(scalars(shared.get("except")))
    changed, tasks = copy(backend), copy(own)
    changed[holder.key("tasks")] = tasks
    for name in (name for name in {**own, **inherited} if name not in left_out):
        task = own.get(name, Map(name.place))
        if isinstance(task, Map) and (kind := _kind(task, shared, inherited.get(name))) != "na":
            tasks[name] = _overlaid(_fitting(shared, kind), task)
    return changed


def _kind(*actions: Node | None) -> str | None:
    keys = (key for action in actions if isinstance(action, Map) for key in action)
    return next((key for key in keys if key in ACTION_KINDS), None)


def _fitting(shared: Map, kind: str | None) -> Map:
    foreign = {key for other, keys in ACTION_KINDS.items() for key in (other, *keys)}
    foreign -= {kind, *ACTION_KINDS.get(kind or "", ())}
    fitting = Map(shared.place)
    fitting.update((key, value) for key, value in shared.items() if key not in {"except", *foreign})
    return fitting


def _overlaid(shared: Map, own: Map) -> Map:
    merged = Map(own.place)
    merged.update(shared)
    for key, value in own.items():
        below = shared.get(key)
        merged[key] = _overlaid(below, value) if isinstance(below, Map) and isinstance(value, Map) else value
    return merged
