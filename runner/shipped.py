"""Where the shipped schemas, catalogue, specs, templates and adapters are."""

from pathlib import Path

PREFIX = "builtin:"

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent
TOOLS = ROOT / "backends"
_CATALOGUE = {ROOT / f"{name}.yaml" for name in ("backends", "lanes", "repos", "scenarios", "tasks")}


def is_catalogue(file: Path) -> bool:
    return file in _CATALOGUE


def locate(name: str, relative_to: Path) -> Path:
    """The file that a user's `name` means: a shipped one, or a path."""
    if name.startswith(PREFIX):
        return ROOT / name.removeprefix(PREFIX)
    return relative_to / Path(name).expanduser() if name.startswith("~/") else relative_to / name


def here(file: Path) -> Path:
    """What `{{ here }}` means in a file. The catalogue's files share one, so that they all reach the adapters."""
    folder = file.parent
    return ROOT if folder == TOOLS else folder
