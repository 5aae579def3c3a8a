"""The user's own code that a backend runs, which can change without a new version number."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from runner import shipped
from runner.errors import BenchRunError, CellError
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.code_search import CodeSearch
from runner.provision.digests import digest_of, first_files_under, is_code, whole_digest
from runner.provision.installs import local_packages
from runner.spec.backend import Backend, Part
from runner.spec.placeholders import render
from runner.spec.scenario import Scenario
from runner.spec.text import Template

Commands = tuple[tuple[Template, ...], ...]
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}", re.DOTALL)


class OwnCode:
    """One run's. It searches once for each backend's commands, but reads what it found for every cell."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, Commands], list[Path]] = {}

    def digests(self, workspace: Workspace, scenario: Scenario) -> dict[str, str]:
        """The name of each file and folder, by its digest. Where it lies plays no part."""
        steps = [step.name for step in scenario.steps]
        found = self._digests(workspace, _commands(workspace.backend, steps))
        offers = workspace.backend.lane.members if workspace.backend.lane else ()
        for offer, place in zip(offers, workspace.members, strict=True):
            commands = _commands(place.backend, steps if offer.command else [*steps, "start"])
            found |= self._digests(place, (*commands, offer.command))
        return found

    def _digests(self, workspace: Workspace, commands: Commands) -> dict[str, str]:
        key = (workspace.backend.name, workspace.corpus.repo.name, commands)
        if key not in self._found:
            self._found[key] = _search(workspace, commands)
        noticed = {digest: path.name for path in self._found[key] if (digest := _code_digest(path))}
        return noticed | {whole_digest(path): path.name for path in _listed(workspace)}


def is_users_own(workspace: Workspace) -> bool:
    """Whether the user supplies the tool, whatever of its code was found."""
    backend = workspace.backend
    is_shipped = Path(os.path.realpath(backend.place.file)).parent == shipped.TOOLS
    return not (backend.install or backend.lane or is_shipped)


def _commands(backend: Backend, steps: Sequence[str]) -> Commands:
    calls = [call for step in steps if (action := backend.action(step)) for call in action.chain]
    is_served = "start" in steps or any(call.call for call in calls)
    server = [backend.server.run] if backend.server and is_served else []
    return (*(command for call in calls for command in (call.run, call.run_again)), *server)


def _owners(workspace: Workspace) -> tuple[Backend | Part, ...]:
    return (workspace.backend, *workspace.toolchain.parts)


def _search(workspace: Workspace, commands: Commands) -> list[Path]:
    installed = (folder for each in workspace.toolchain.installs for folder in each.places.values())
    search = CodeSearch(workspace.env, (*installed, workspace.folder, shipped.ROOT / "adapters"))
    for command in commands:
        search.command(_filled(command, workspace))
    for owner in _owners(workspace):
        search.variables(owner.env)
        search.settings(_filled(owner.files.values(), workspace))
    return search.found()


def _filled(templates: Iterable[Template], workspace: Workspace) -> list[str]:
    """Each placeholder by itself, so that one which needs a case hides no path beside it."""
    values = workspace.values()

    def fill(template: Template) -> str:
        def value(found: re.Match[str]) -> str:
            try:
                return render(Template(found[0], template.here), values)
            except BenchRunError:
                return "?"

        return _PLACEHOLDER.sub(value, template.source)

    return list(map(fill, templates))


def _code_digest(path: Path) -> str | None:
    if not path.is_dir():
        return whole_digest(path)
    files = list(filter(is_code, first_files_under(path)))
    return digest_of(files, path) if files else None


def _listed(workspace: Workspace) -> Iterator[Path]:
    for owner in _owners(workspace):
        yield from local_packages(owner.install) if owner.install else ()
    for listed in workspace.backend.depends_on:
        path = Path(
            os.path.normpath(Path(listed.here, os.path.expanduser(render(listed, workspace.values()))))
        )
        if not (os.path.isdir(path) or os.path.isfile(path)):
            raise CellError(
                f'{listed.place}: "depends_on" lists {path}, which is no file or folder; check the path'
            )
        yield path
