"""What each backend of a spec can do, and how it is had."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from runner.spec.backend import Backend, Install
from runner.spec.benchmark import Spec

Installs = Literal["yes", "optional", "no"]

_PIN = re.compile(r"(?:==?|(?<=.)@)(\d[\w.+-]*)")
_INSTALLS = {
    "yes": "installs by itself",
    "optional": "installs by itself where the registry has it",
    "no": "not installed by bench-run",
}


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    about: str
    blind: bool
    version: str | None  # As pinned. A program that the user supplies has none until it is run.
    installs: Installs
    packages: list[str]
    parts_to_supply: list[str]
    tasks: list[str]
    languages: list[str] | None  # None where no limit is declared.
    task_languages: Mapping[str, list[str]]  # For the tasks whose definition covers only some.


def entries(spec: Spec) -> list[Entry]:
    """Without lanes, which are agents."""
    return [_entry(backend) for backend in spec.backends.values() if not backend.lane]


def listing(found: Sequence[Entry]) -> Iterator[str]:
    """A paragraph for each tool, which names its variants."""
    for entry in (each for each in found if each.name == each.family):
        title = " ".join(filter(None, (entry.name, entry.version)))
        supplied = f"; you supply {', '.join(entry.parts_to_supply)}" if entry.parts_to_supply else ""
        limited: dict[str, list[str]] = {}
        for task, languages in entry.task_languages.items():
            limited.setdefault(", ".join(languages), []).append(task)
        limits = [f"{languages} for {', '.join(tasks)}" for languages, tasks in limited.items()]
        lines = {
            "tasks": ", ".join(entry.tasks) or "none",
            "languages": "; ".join([", ".join(entry.languages or ["no limit declared"]), *limits]),
            "variants": ", ".join(each.name for each in found if each.family == entry.name != each.name),
        }
        kind = "a blind control, not a tool" if entry.blind else _INSTALLS[entry.installs] + supplied
        yield "\n".join([f"{title}: {kind}", *(f"  {key:<10} {text}" for key, text in lines.items() if text)])


def _entry(backend: Backend) -> Entry:
    actions = {task: action for task in backend.tasks if (action := backend.action(task))}
    languages = backend.languages
    if actions and all(action.languages for action in actions.values()):
        covered = dict.fromkeys(name for action in actions.values() for name in action.languages)
        languages = tuple(name for name in covered if not languages or name in languages)
    packages = _packages(backend.install)
    pin = _PIN.search(packages[0]) if packages else None
    return Entry(
        name=backend.name,
        family=backend.family,
        about=backend.about,
        blind=backend.blind,
        version=pin[1] if pin else None,
        installs="no" if not backend.install else "optional" if backend.install.optional else "yes",
        packages=packages,
        parts_to_supply=[part.name for part in backend.parts if part.version and not part.install],
        tasks=list(actions),
        languages=list(languages) or None,
        task_languages={
            task: list(action.languages)
            for task, action in actions.items()
            if action.languages and not (languages and set(languages) <= set(action.languages))
        },
    )


def _packages(install: Install | None) -> list[str]:
    """The tool's own comes first; conda's are often only what it runs on."""
    return [*install.pypi, *install.npm, *install.conda] if install else []
