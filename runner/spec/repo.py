"""A repo: one pinned corpus."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from runner.spec.text import Place

SourceKind = Literal["path", "git", "pypi", "npm", "url"]


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    location: str  # An absolute folder, a URL, `name==version` or `name@version`.
    commit: str | None = None
    sha256: str | None = None

    @property
    def shown(self) -> str:
        """A report is read on other machines, where a folder's parents mean nothing."""
        return f".../{PurePath(self.location).name}" if self.kind == "path" else self.location


@dataclass(frozen=True)
class Repo:
    name: str
    source: Source
    language: str = ""
    # Both in .gitignore syntax. A file stays if it matches `only` (when given) and not `exclude`.
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    about: str = ""
    place: Place = Place()
    family: str = ""  # Repos that share one, or that have it as their name, count as one.
