"""Reads a spec file and all that it includes."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from runner import shipped
from runner.documents.nodes import Map, Origin, Text, descend
from runner.documents.yaml_file import origin_of, parse, read_bytes
from runner.errors import UsageError
from runner.spec.text import Fault, SpecError, unknown

MAX_INCLUDE_DEPTH = 64


@dataclass
class Files:
    """Each file once, an included one before the file that includes it; so the root is last."""

    by_path: dict[Path, Map] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    # Keys seen in files that could not be parsed. Calling these names unknown would only mislead.
    unread_names: set[str] = field(default_factory=set)
    seen: set[Path] = field(default_factory=set)
    # The catalogue, and what `builtin:` leads to. Other files in a checkout may be the user's.
    shipped: set[Path] = field(default_factory=set)

    @property
    def documents(self) -> list[Map]:
        return list(self.by_path.values())


def read_files(name: str) -> Files:
    files = Files()
    origin = origin_of(shipped.locate(name, Path()))
    try:
        _note_if_shipped(name, origin, files, ())
        _read(origin, files, ())
    except OSError as error:
        raise UsageError(f"{name}: {_why_unreadable(name, origin, error)}") from None
    return files


def _read(origin: Origin, files: Files, chain: tuple[Origin, ...]) -> None:
    data = b""
    try:
        data = read_bytes(origin)
        document = parse(data, origin, files.faults)
    except SpecError as error:
        document = None
        files.faults += error.faults
        files.unread_names.update(re.findall(r"([\w.+-]{1,200}):", data.decode(errors="replace")))
    files.seen.add(origin.path)
    if isinstance(document, Map):
        for name in descend(document, "include", "*"):
            if isinstance(name, Text) and name:
                _include(name, files, (*chain, origin))
        files.by_path[origin.path] = document
    elif document is not None:
        message = "a spec file must be a map with keys such as repos, backends and scenarios"
        files.faults.append(Fault(document.place, message))


def _include(name: Text, files: Files, chain: tuple[Origin, ...]) -> None:
    if "\0" in name:
        files.faults.append(Fault(name.place, "a file's name cannot hold a NUL character"))
        return
    origin = origin_of(shipped.locate(name, name.origin.path.parent))
    _note_if_shipped(name, origin, files, chain)
    if origin in chain:
        cycle = " -> ".join(link.shown for link in (*chain[chain.index(origin) :], origin))
        files.faults.append(Fault(name.place, f"include cycle: {cycle}; remove one of these includes"))
    elif len(chain) >= MAX_INCLUDE_DEPTH:
        message = f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}; list the files in one place"
        files.faults.append(Fault(name.place, message))
    elif origin.path not in files.seen:
        try:
            _read(origin, files, chain)
        except OSError as error:
            files.faults.append(
                Fault(name.place, f'cannot include "{name}": {_why_unreadable(name, origin, error)}')
            )


def _note_if_shipped(name: str, origin: Origin, files: Files, chain: tuple[Origin, ...]) -> None:
    from_shipped = bool(chain) and chain[-1].path in files.shipped
    if name.startswith(shipped.PREFIX) or from_shipped or shipped.is_catalogue(origin.path):
        files.shipped.add(origin.path)


def _why_unreadable(name: str, origin: Origin, error: OSError) -> str:
    if name.startswith(shipped.PREFIX):
        found = [
            *shipped.ROOT.glob("*.yaml"),
            *shipped.ROOT.glob("backends/*.yaml"),
            *shipped.ROOT.glob("spec/*.yaml"),
            *shipped.ROOT.glob("reports/*.yaml"),
        ]
        return unknown(
            "shipped file", name, (f"{shipped.PREFIX}{path.relative_to(shipped.ROOT)}" for path in found)
        )
    if isinstance(error, FileNotFoundError) and (shipped.ROOT / name).is_file():
        return f'no such file; for the shipped one, write "{shipped.PREFIX}{name}"'
    if isinstance(error, FileNotFoundError):
        return f"no such file ({origin.path}); check the path"
    return f"{error.strerror}; name a YAML file that you can read"
