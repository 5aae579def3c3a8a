"""Packs the client's local files that a group needs, since workers share no file system with it."""

import hashlib
import io
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from runner.errors import CellError
from runner.plan.corpus import Corpus
from runner.plan.local_files import Mention, mentions
from runner.plan.matrix import Group
from runner.provision.cache import Cache
from runner.provision.repos import Snapshot, fetch_repo
from runner.provision.snapshots import GitFolder
from runner.spec.benchmark import Spec
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario
from runner.spec.text import Json

MAX_UPLOAD_BYTES = 1 << 30


@dataclass(frozen=True)
class Upload:
    name: str  # A label, then a digest of the contents on a line of its own.
    archive: bytes


@dataclass(frozen=True)
class LocalFiles:
    uploads: tuple[Upload, ...]
    repos: Mapping[str, tuple[str, Snapshot]]  # By repo: its upload's name, and the client's snapshot.
    folders: Mapping[str, str]  # By a value of `here`: its upload's name.
    # By repo, where cases need its commits: its upload's name, and where the repo lies in them.
    histories: Mapping[str, tuple[str, str]]


class Packer:
    def __init__(self, spec: Spec, cache: Cache) -> None:
        self._spec = spec
        self._cache = cache
        self._repos: dict[str, tuple[Upload, Snapshot]] = {}
        self._histories: dict[str, tuple[Upload, str]] = {}

    def pack(self, group: Group) -> LocalFiles:
        scenario = group.scenario.on(group.repo.name)
        names = {group.repo.name, *(source.in_repo for source in scenario.case_files if source.in_repo)}
        repos = {name: self._repo(name) for name in names if _is_local(self._spec.repos[name].source)}
        indexers = (
            self._spec.backends[name] for generator in scenario.generators for name in generator.indexers
        )
        wanted: dict[str, set[Path]] = {}
        for mention in mentions((*group.backends, *indexers, *scenario.steps)):
            wanted.setdefault(mention.here, set()).update(self._files_at(mention))
        # Whole paths, so that `{{ here }}/../x` still leads to x.
        folders = {
            folder: _upload(folder, {str(file)[1:]: file for file in sorted(files)}, follow=True)
            for folder, files in wanted.items()
        }
        asked = group.repo.name
        has_history = asked in repos and repos[asked][1].commit is not None
        histories = {asked: self._history(asked)} if has_history and _may_name_commits(scenario) else {}
        return LocalFiles(
            uploads=(*(upload for upload, _ in (*repos.values(), *histories.values())), *folders.values()),
            histories={name: (upload.name, prefix) for name, (upload, prefix) in histories.items()},
            repos={name: (upload.name, snapshot) for name, (upload, snapshot) in repos.items()},
            folders={folder: upload.name for folder, upload in folders.items()},
        )

    def _repo(self, name: str) -> tuple[Upload, Snapshot]:
        if name not in self._repos:
            sources = (source for each in self._spec.scenarios.values() for source in each.case_files)
            case_files = {file for source in sources if source.in_repo == name for file in source.files}
            with self._cache.work_slot() as folder:
                snapshot = fetch_repo(self._spec.repos[name], self._cache, folder / "source")
                # A case file may be one that the repo's copies leave out.
                files = {file: snapshot.source / file for file in sorted(case_files)}
                files = {file: path for file, path in files.items() if path.is_file()}
                files |= {file: snapshot.root / file for file in snapshot.files}
                self._repos[name] = (_upload(name, files, follow=False), snapshot)
        return self._repos[name]

    def _history(self, name: str) -> tuple[Upload, str]:
        if name not in self._histories:
            history = Corpus(self._spec.repos[name], self._repos[name][1], self._cache).history
            if history.remote:
                history.fetch([str(self._repos[name][1].commit)])
            with self._cache.work_slot() as folder:
                history.copy_to(store := folder / "git")
                files = {str(path.relative_to(store)): path for path in sorted(store.rglob("*"))}
                self._histories[name] = (
                    _upload(f"the history of {name}", files, follow=False),
                    history.folder.prefix,
                )
        return self._histories[name]

    def _files_at(self, mention: Mention) -> Iterable[Path]:
        path = mention.path
        if not (path.is_dir() and any(path.iterdir())):
            return mention.files()
        snapshot = fetch_repo(Repo(str(path), Source("path", str(path))), self._cache)
        return [path / file for file in snapshot.files if (path / file).is_file()]


def unpack(upload: Upload, cache: Cache) -> Path:
    def extract(folder: Path) -> None:
        with tarfile.open(fileobj=io.BytesIO(upload.archive)) as archive:
            archive.extractall(folder, filter="data")

    return cache.entry("received", upload.name, extract)


def received_repos(local_files: LocalFiles, places: Mapping[str, Path]) -> dict[str, Snapshot]:
    histories = {
        name: GitFolder(places[upload], prefix) for name, (upload, prefix) in local_files.histories.items()
    }
    return {
        name: replace(snapshot, root=places[upload], frozen_from=None, history=histories.get(name))
        for name, (upload, snapshot) in local_files.repos.items()
    }


def relocated(value: Json, local_files: LocalFiles, places: Mapping[str, Path]) -> Json:
    """The JSON of a spec's part, with each `here` pointing into its upload."""
    if isinstance(value, list):
        return [relocated(item, local_files, places) for item in value]
    if not isinstance(value, dict):
        return value
    if not _is_template(value):
        return {key: relocated(item, local_files, places) for key, item in value.items()}

    def moved(folder: str) -> str:
        if folder not in local_files.folders:
            return folder
        there = places[local_files.folders[folder]] / folder.lstrip("/")
        there.mkdir(parents=True, exist_ok=True)
        return str(there)

    here = value["here"]
    return {
        **value,
        "here": moved(here) if isinstance(here, str) else [[text, moved(each)] for text, each in here],
    }


def _may_name_commits(scenario: Scenario) -> bool:
    """A case file inside a repo is read only on the worker."""
    from_history = any(generator.kind == "history" for generator in scenario.generators)
    return from_history or bool(scenario.case_files) or any(case.repo_commit for case in scenario.cases)


def _is_local(source: Source) -> bool:
    return source.kind == "path" or source.location.startswith(("/", "file:"))


def _is_template(value: Mapping[str, Json]) -> bool:
    return value.keys() in ({"source", "here"}, {"source", "here", "place"})


def _upload(label: str, files: Mapping[str, Path], *, follow: bool) -> Upload:
    if sum(file.lstat().st_size for file in files.values()) > MAX_UPLOAD_BYTES:
        advice = "give it a git, registry or url source, so that workers fetch it themselves"
        raise CellError(
            f"{label} is over the {MAX_UPLOAD_BYTES >> 30} GiB that can be sent to a worker; {advice}"
        )
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", dereference=follow) as archive:
        for name, file in files.items():
            archive.add(file, name, recursive=False)
    data = buffer.getvalue()
    return Upload(f"{Path(label).name}\n{hashlib.sha256(data).hexdigest()}", data)
