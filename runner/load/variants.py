"""Joins named definitions across files, and resolves `extends`."""

from collections.abc import Sequence

from runner.documents.names import check_names
from runner.documents.nodes import Map, Node, Text, descend
from runner.load.each_task import ACTION_KINDS, spread
from runner.spec.text import Fault

MAX_EXTENDS_DEPTH = 64

# At these paths, a variant that sets one key drops the others, with the keys that go with them.
_ACTION = ("tasks", "*")
_ALTERNATIVES: dict[tuple[str, ...], dict[str, tuple[str, ...]]] = {
    _ACTION: ACTION_KINDS,
    ("source",): {
        "path": (),
        "git": ("commit",),
        "pypi": ("sha256",),
        "npm": ("sha256",),
        "url": ("sha256",),
    },
}
# These describe one command or call, so they do not hold for a variant that brings its own.
_OF_ONE_CALL = ("run_again", "languages")

Holders = dict[Text, Map]  # For each name, the map that defines it.


def definitions(documents: Sequence[Map], section: str, faults: list[Fault]) -> Holders:
    holders: Holders = {}
    for holder in (node for document in documents for node in descend(document, section)):
        for name in holder if isinstance(holder, Map) else ():
            if name in holders:
                other = holders[name].key(name).place
                advice = "rename one" + (' and use "extends"' if section in ("repos", "backends") else "")
                faults.append(
                    Fault(
                        name.place, f'duplicate {section[:-1]} "{name}"; it is also at {other}, so {advice}'
                    )
                )
            else:
                holders[name] = holder
    return holders


def resolve_variants(holders: Holders, kind: str, unread: set[str], faults: list[Fault]) -> dict[str, str]:
    """Replaces each variant by its merged form, in place. Gives each name's family."""
    families: dict[str, str] = {}

    def resolve(name: Text, chain: tuple[str, ...]) -> bool:
        node = holders[name][name]
        if name in families:
            return isinstance(node, Map)
        if not isinstance(node, Map) or "extends" not in node:
            holders[name][name] = spread(node) if isinstance(node, Map) else node
            families[name] = str(name)
            return isinstance(node, Map)
        parent = node["extends"]
        if not isinstance(parent, Text):
            faults.append(Fault(parent.place, f'"extends" must be the name of one {kind}'))
        elif parent not in holders:
            faults.extend(check_names(kind, [parent], holders.keys() | unread))
        elif parent in chain:
            cycle = " -> ".join((*chain[chain.index(parent) :], parent))
            faults.append(Fault(parent.place, f'"extends" cycle: {cycle}; remove one of them'))
        elif len(chain) > MAX_EXTENDS_DEPTH:
            faults.append(
                Fault(parent.place, f'"extends" nests deeper than the limit of {MAX_EXTENDS_DEPTH}')
            )
        elif resolve(parent, (*chain, parent)):
            base = holders[parent][parent]
            merged = _merge(base, spread(node, base), ())
            _drop_unserved(merged, node)
            del merged["extends"]
            holders[name][name] = merged
            families[name] = families[parent]
            return True
        return False

    for name in holders:
        resolve(name, (name,))
    return families


def _drop_unserved(merged: Map, variant: Map) -> None:
    """Without its parent's server, a variant has none of the calls to it, however many the parent gains."""
    tasks, own = merged.get("tasks"), variant.get("tasks", ())
    if "server" in variant and "server" not in merged and isinstance(tasks, Map):
        merged["tasks"] = Map(tasks.place)
        merged["tasks"].update(
            (name, task) for name, task in tasks.items() if name in own or not any(descend(task, "call"))
        )


def _merge(base: Node | None, variant: Map, path: tuple[str, ...]) -> Map:
    merged = Map(variant.place)
    inherited = base if isinstance(base, Map) else Map(variant.place)
    displaced = _displaced(inherited, variant, path)
    keys = {key: key for key in (*inherited, *variant)}  # In the parent's order, but at the variant's place.
    for key in keys.values():
        value = variant.get(key)
        if value is None and key not in displaced:
            merged[key] = inherited[key]
        elif isinstance(value, Map):
            merged[key] = _merge(inherited.get(key), value, (*path, "*" if path == ("tasks",) else key))
        elif value is not None and not (isinstance(value, Text) and value.is_null):
            merged[key] = value
    return merged


def _displaced(base: Map, variant: Map, path: tuple[str, ...]) -> set[str]:
    choices = _ALTERNATIVES.get(path, {})
    chosen = {key for key in choices.keys() & variant.keys() if not getattr(variant[key], "is_null", False)}
    others = (choices.keys() & base.keys()) - chosen if chosen else set()
    stale = _OF_ONE_CALL if chosen and path == _ACTION else ()
    return {*stale, *(key for other in others for key in (other, *choices[other]))}
