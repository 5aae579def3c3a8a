"""The files of whose changes a server has asked to be told."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cattrs import BaseValidationError
from lsprotocol import types
from wcmatch import glob

from runner.spec.change import FileChanges
from runner.spec.text import Json
from runner.transport.lsp.results import CONVERTER

_KINDS = {
    "created": (types.WatchKind.Create, types.FileChangeType.Created),
    "changed": (types.WatchKind.Change, types.FileChangeType.Changed),
    "deleted": (types.WatchKind.Delete, types.FileChangeType.Deleted),
}
_GLOB = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB


class Watchers:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._registered: dict[str, list[types.FileSystemWatcher]] = {}

    def note(self, method: str, params: Json) -> None:
        """Of any request from the server. One that is malformed registers nothing."""
        with suppress(BaseValidationError, TypeError, KeyError, ValueError):
            if method == types.CLIENT_REGISTER_CAPABILITY:
                for each in CONVERTER.structure(params, types.RegistrationParams).registrations:
                    if each.method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES:
                        kind = types.DidChangeWatchedFilesRegistrationOptions
                        self._registered[each.id] = list(
                            CONVERTER.structure(each.register_options, kind).watchers
                        )
            elif method == types.CLIENT_UNREGISTER_CAPABILITY:
                for gone in CONVERTER.structure(params, types.UnregistrationParams).unregisterations:
                    self._registered.pop(gone.id, None)

    def events(self, changes: FileChanges) -> Json:
        """The params of `workspace/didChangeWatchedFiles`, or None if it watches none of these."""
        watchers = [watcher for own in self._registered.values() for watcher in own]
        events = [
            types.FileEvent((self._root / file).as_uri(), _KINDS[change][1])
            for file, change in changes.items()
            if any(self._watches(watcher, self._root / file, _KINDS[change][0]) for watcher in watchers)
        ]
        return CONVERTER.unstructure(types.DidChangeWatchedFilesParams(events)) if events else None

    def _watches(self, watcher: types.FileSystemWatcher, path: Path, kind: types.WatchKind) -> bool:
        pattern, base = watcher.glob_pattern, self._root
        if isinstance(pattern, types.RelativePattern):
            uri = pattern.base_uri if isinstance(pattern.base_uri, str) else pattern.base_uri.uri
            pattern, base = pattern.pattern, Path(unquote(urlsplit(uri).path))
        if not (path.is_relative_to(base) and (watcher.kind is None or watcher.kind & kind)):
            return False
        # A plain pattern may be of the whole path, or of the part inside the workspace.
        return any(glob.globmatch(str(each), pattern, flags=_GLOB) for each in (path, path.relative_to(base)))
