"""Runs a Pyright-based indexer so that it resolves the repo's own packages without an install.

Usage, in a copy of the repo: python_key.py COMMAND...
"""

import json
import os
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
SOURCE_FOLDERS = ("src", "lib", ".")
EMPTY_ENVIRONMENT = ".no-packages"


def import_roots(repo: Path) -> list[str]:
    """The folders that an install of each of the repo's projects would put on the path, outer ones first."""
    projects = {repo, *(file.parent for name in PROJECT_FILES for file in repo.rglob(name))}
    ordered = sorted(projects, key=lambda folder: (len(folder.parts), folder))
    roots = (project / name for project in ordered for name in SOURCE_FOLDERS)
    return [str(root) for root in roots if root.is_dir() and not (root / "__init__.py").exists()]


def stated_roots(repo: Path) -> list[str]:
    """Those that the repo's own settings for Pyright name."""
    roots = []
    with suppress(OSError, ValueError, KeyError):
        roots += json.loads((repo / "pyrightconfig.json").read_bytes())["extraPaths"]
    with suppress(OSError, ValueError, KeyError), (repo / "pyproject.toml").open("rb") as file:
        roots += tomllib.load(file)["tool"]["pyright"]["extraPaths"]
    return roots


if __name__ == "__main__":
    # It takes the place of the repo's own settings, whose `include` may leave the tests out.
    settings = Path("scip-pyrightconfig.json")
    settings.unlink(missing_ok=True)
    roots = [*stated_roots(Path()), *import_roots(Path())]
    # Without an environment of its own, it would resolve imports in the packages of the machine's Python.
    Path(EMPTY_ENVIRONMENT, "lib", "site-packages").mkdir(parents=True, exist_ok=True)
    values = {"extraPaths": roots, "venvPath": ".", "venv": EMPTY_ENVIRONMENT}
    settings.write_text(json.dumps(values), encoding="utf-8")
    os.execv(sys.argv[1], sys.argv[1:])
