"""The documents that a server has open, and places in them as that server counts."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from runner.errors import CellError
from runner.spec.text import Json
from runner.transport.calls import At
from runner.transport.lsp.results import CONVERTER

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines knows more than LSP does.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_SUFFIXES = {
    types.LanguageKind.C: "h",
    types.LanguageKind.Cpp: "cc cxx hh hpp hxx",
    types.LanguageKind.CSharp: "cs",
    types.LanguageKind.JavaScript: "js mjs cjs",
    types.LanguageKind.JavaScriptReact: "jsx",
    types.LanguageKind.Python: "py pyi",
    types.LanguageKind.Ruby: "rb",
    types.LanguageKind.Rust: "rs",
    types.LanguageKind.ShellScript: "sh",
    types.LanguageKind.TypeScript: "ts mts cts",
    types.LanguageKind.TypeScriptReact: "tsx",
}
# Any other suffix is its language's id, as `go` and `java` are.
_LANGUAGES = {suffix: kind.value for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


@dataclass(frozen=True)
class _Document:
    uri: str
    version: int
    content: bytes
    lines: list[str]


class Documents:
    """A document stays open, as in an editor, and is sent anew when its file has changed."""

    def __init__(self, root: Path, encoding: str, notify: Callable[[str, Mapping[str, Json]], None]) -> None:
        self._root = root
        self._codec, self._unit_bytes = _UNITS[encoding]
        self._notify = notify
        self._open: dict[str, _Document] = {}

    def open(self, file: str) -> bool:
        """Whether the server was told anything."""
        path = self._path(file)
        try:
            content = path.read_bytes()
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", error)
            raise CellError(
                f'cannot open "{file}" in the repo copy: {why}; check "at" and the case'
            ) from None
        known, uri = self._open.get(str(path)), path.as_uri()
        if known and known.content == content:
            return False
        if known:  # Unlike a change, this suits every kind of synchronisation.
            self._close(path)
        text, suffix = content.decode("utf-8-sig", "replace"), path.suffix[1:]
        version = known.version + 1 if known else 1
        item = types.TextDocumentItem(uri, _LANGUAGES.get(suffix, suffix), version, text)
        self._send(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        self._open[str(path)] = _Document(uri, version, content, _LINE_END.split(text))
        return True

    def follow(self, file: str) -> None:
        """If it is open, it is sent anew, or closed if its file has gone."""
        path = self._path(file)
        if str(path) in self._open:
            self.open(file) if path.exists() else self._close(path)

    def _close(self, path: Path) -> None:
        identifier = types.TextDocumentIdentifier(self._open.pop(str(path)).uri)
        self._send(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(identifier))

    def params(self, at: At) -> Json:
        """For a place in a document that is open."""
        document = self._open[str(self._path(at.file))]
        identifier = types.TextDocumentIdentifier(document.uri)
        if at.line is None:
            return CONVERTER.unstructure(types.DocumentSymbolParams(identifier))
        if at.line > len(document.lines) or at.column > len(line := document.lines[at.line - 1]) + 1:
            raise CellError(
                f"{at.file} has no line {at.line}, column {at.column}; both count from 1, and a column is a character"
            )
        position = types.Position(
            at.line - 1, len(line[: at.column - 1].encode(self._codec)) // self._unit_bytes
        )
        return CONVERTER.unstructure(types.TextDocumentPositionParams(identifier, position))

    def _path(self, file: str) -> Path:
        path = Path(posixpath.normpath(self._root / file))
        if not path.is_relative_to(self._root):
            raise CellError(f'"{file}" is outside the repo copy; give "at" a path from the repo\'s root')
        return path

    def _send(self, method: str, params: object) -> None:
        self._notify(method, CONVERTER.unstructure(params))
