"""Fetching a backend's model into the cache, or taking it from a folder of the user's."""

import fnmatch
import json
import os
from pathlib import Path

from runner.errors import CellError, NotAvailableError
from runner.provision.cache import Cache
from runner.provision.clients import run_client, script
from runner.provision.copies import tree_bytes
from runner.provision.digests import whole_digest
from runner.spec.backend import FetchedModel, Model

_NOT_OFFERED = 3  # The script's exit code.


def fetch_model(model: Model, cache: Cache, *, optional: bool) -> tuple[Path, FetchedModel]:
    """Its folder, which for one from the hub ends in the model's name, and what it holds."""
    if model.is_local:
        folder = Path(model.name)
        if not folder.is_dir():
            raise CellError(f"the model's folder {folder} does not exist; check `install.model`")
        return folder, FetchedModel(model.name, whole_digest(folder), tree_bytes(folder))
    entry = cache.entry("model", _key(model), lambda to: _download(model, to, optional))
    try:
        revision = (entry / "revision").read_text()
    except OSError as error:
        raise CellError(f"a cached model is damaged; delete {entry} to fetch it again") from error
    folder = entry / "files" / model.name
    return folder, FetchedModel(model.name, revision, tree_bytes(folder))


def is_fetched(model: Model, cache: Cache) -> bool:
    return os.path.isdir(model.name) if model.is_local else cache.finished("model", _key(model)) is not None


def _key(model: Model) -> str:
    return f"{model.name}\n{json.dumps([model.revision, sorted(model.files)])}"


def _download(model: Model, entry: Path, optional: bool) -> None:
    folder = entry / "files" / model.name
    env = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    outcome = run_client([*script("fetch_model"), folder, model.name, model.revision, *model.files], env=env)
    if outcome.code == _NOT_OFFERED and optional:
        raise NotAvailableError(f"the model {model.name} cannot be had: {outcome.last_words()}")
    revision = outcome.output(f"fetching the model {model.name}").strip()
    fetched = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
    if unmatched := [pattern for pattern in model.files if not fnmatch.filter(fetched, pattern)]:
        raise CellError(f'the model {model.name} has no file "{unmatched[0]}"; check `install.model.files`')
    (entry / "revision").write_text(revision)
