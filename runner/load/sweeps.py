"""Makes a variant of a backend for each combination of the values that a matrix entry gives its `vars`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from runner.documents.nodes import Map, Text, scalars
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.text import Fault, unknown

MOST_VARIANTS = 100  # Of one backend, in one entry.


def with_sweeps(spec: Spec, entries: Sequence[Map], faults: list[Fault]) -> Spec:
    """`entries` are the nodes of the spec's matrix."""
    backends, matrix = dict(spec.backends), []
    for entry, node in zip(spec.matrix, entries, strict=True):
        swept = {key: tuple(dict.fromkeys(scalars(values))) for key, values in node.get("vars", {}).items()}
        parents = [spec.backends[name] for name in entry.backends if name in spec.backends]
        # With a backend unknown or cut short, a name that seems unused proves nothing.
        if not swept or node.faulty or len(parents) < len(entry.backends):
            matrix.append(entry)
            continue
        declared = {name for parent in parents for name in parent.vars}
        faults += (_unused(key, declared) for key in swept if key not in declared)
        variants = [variant for parent in parents for variant in _variants(parent, swept, faults)]
        for variant in variants:
            if backends.setdefault(variant.name, variant) != variant:
                message = f'this sweep makes "{variant.name}", which is already a backend; rename that one'
                faults.append(Fault(node.key("vars").place, message))
        matrix.append(replace(entry, backends=tuple(variant.name for variant in variants)))
    return replace(spec, backends=backends, matrix=tuple(matrix))


def _unused(key: Text, declared: set[str]) -> Fault:
    advice = "" if declared else '; declare it under "vars" in one of this entry\'s backends'
    return Fault(key.place, unknown("var", key, declared) + advice)


def _variants(parent: Backend, swept: Mapping[Text, Sequence[str]], faults: list[Fault]) -> list[Backend]:
    """A backend is varied only by the vars that it declares."""
    own = {key: swept[key] for key in sorted(swept) if key in parent.vars}
    if (count := prod(map(len, own.values()))) > MOST_VARIANTS:
        message = f"this sweep makes {count:,} variants of {parent.name}, and the limit is {MOST_VARIANTS}"
        faults.append(Fault(next(iter(own)).place, f"{message}; list fewer values"))
        return []
    chosen = (dict(zip(map(str, own), map(str, values), strict=True)) for values in product(*own.values()))
    return [_variant(parent, settings) for settings in chosen] if own else [parent]


def _variant(parent: Backend, settings: Mapping[str, str]) -> Backend:
    suffix = ",".join(f"{name}={value}" for name, value in settings.items())
    return replace(
        parent, name=f"{parent.name}@{suffix}", vars={**parent.vars, **settings}, swept=parent.name
    )
