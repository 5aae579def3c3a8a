"""A first spec, for the user's own repo."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from runner.author.templates import fill
from runner.cases.generators.queries import query_cases
from runner.cases.generators.symbols import symbol_cases
from runner.errors import CellError, UsageError
from runner.plan.corpus import Corpus
from runner.provision.cache import Cache
from runner.provision.folders import snapshot_folder
from runner.shipped import ROOT
from runner.spec.case import Generator
from runner.spec.repo import Repo, Source

_SEED = 1


def write_starter(folder: Path, out: Path, cache: Cache) -> str:
    """With only the scenarios that the repo has cases for. Gives the reason if it has none about symbols."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder; name the folder of a checkout")
    if os.path.lexists(out):
        raise _exists(out)
    root, place = folder.resolve(), out.parent.resolve()
    name = re.sub(r"[^\w.-]+", "-", root.name).strip(".-")[:60] or "repo"
    repo = Repo(name, Source("path", str(root)))
    try:
        corpus = Corpus(repo, snapshot_folder(repo, cache.root))
    except CellError as error:
        raise UsageError(f"{folder}: {error}; name the folder of a checkout") from None
    files = corpus.snapshot.files
    symbols, queries = Generator("symbols", 1), Generator("queries", 1)
    no_symbols = _obstacle(lambda: symbol_cases(symbols, name, root, files, corpus.language, _SEED, None))
    text = fill(
        "starter.yaml.jinja",
        name=name,
        path=re.sub("^~", "./~", os.path.relpath(root, place)),
        # Otherwise every edit of the spec would count as a change of the repo.
        own_file=_as_pattern((place / out.name).relative_to(root)) if place.is_relative_to(root) else None,
        schema=(ROOT / "schemas" / "spec.schema.json").as_uri(),
        seed=_SEED,
        can_touch=not _obstacle(lambda: corpus.touch_file),
        has_symbols=not no_symbols,
    )
    if _obstacle(lambda: query_cases(queries, name, root, files, _SEED)):
        raise UsageError(f"{folder}: it has no text to search; name the folder of a checkout")
    if "\\uDC" in text:
        raise UsageError(
            f"{folder}: the path is not valid UTF-8, so a spec cannot name it; rename the folder"
        )
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _exists(out) from None
    except OSError as error:
        raise UsageError(f"{out}: cannot be written ({error.strerror}); choose another --out") from None
    return no_symbols


def _exists(out: Path) -> UsageError:
    return UsageError(f"{out}: it exists already, and is left as it is; choose another name with --out")


def _obstacle(attempt: Callable[[], object]) -> str:
    try:
        return "" if attempt() else "there is nothing to ask"
    except CellError as error:
        return str(error)


def _as_pattern(path: Path) -> str:
    return "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", path.as_posix())
