"""The user's own files that a spec points to with `here`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

from runner.provision.digests import digest_of, file_digest, first_files_under, is_code
from runner.spec.backend import Backend
from runner.spec.text import JsonTemplate, Template

_HERE = re.compile(r"\{\{\s*here\s*\}\}([^{\n\"']*)")
_IMPORT = re.compile(rb"^.{0,200}?\b(?:import|require|source|use)\b.*|^\s*\. .*", re.MULTILINE)
_SCRIPT_BYTES = 1 << 20


@dataclass(frozen=True)
class Mention:
    here: str
    path: Path

    def files(self) -> list[Path]:
        """The file, and those beside it that it imports, directly or not. Nothing for a folder."""
        found = [self.path] if self.path.is_file() else []
        for script in found:
            with script.open("rb") as file:
                lines = b"\n".join(_IMPORT.findall(file.read(_SCRIPT_BYTES))).decode(errors="replace")
            words = set(re.findall(r"[\w-]+", lines))
            beside = sorted(script.parent.iterdir()) if words else ()
            found += [each for each in beside if each.stem in words and each.is_file() and each not in found]
        return found


def mentions(value: object) -> Iterator[Mention]:
    """In any part of a spec."""
    if isinstance(value, Backend):
        for program in (*value.programs.values(), *value.depends_on):
            if not program.source.startswith(("/", "~", "{")):
                yield Mention(program.here, Path(os.path.normpath(Path(program.here, program.source))))
    if isinstance(value, Template | JsonTemplate):
        for text, here in [(value.source, value.here)] if isinstance(value, Template) else value.here:
            for rest in _HERE.findall(text):
                # In a line of a script or a config file, the path ends at a space.
                whole, word = (Path(os.path.normpath(here + tail)) for tail in (rest, rest.partition(" ")[0]))
                yield Mention(here, whole if os.path.exists(whole) else word)
    elif is_dataclass(value):
        yield from mentions([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from mentions(item)


def digests(mentioned: Iterable[Mention]) -> dict[str, str]:
    """By path from its `here`, so that moving the spec with its files changes nothing."""
    found = {}
    for mention in mentioned:
        for path in mention.files() if os.access(mention.path, os.R_OK) else ():
            if digest := file_digest(str(path)):
                found[os.path.relpath(path, mention.here)] = digest
        # Code has digests of its own, and the spec's whole folder holds prose too.
        if os.path.isdir(folder := mention.path) and not Path(mention.here).is_relative_to(folder):
            data = [file for file in first_files_under(folder) if not is_code(file)]
            found[os.path.relpath(folder, mention.here) + "/"] = digest_of(data, folder)
    return found
