"""A language server's result as text: one place a line, as a client shows it to a person or a model.

This text is what is graded and counted. It follows from the raw reply alone, so it can be made again offline.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

from cattrs import BaseValidationError
from lsprotocol import converters, types

from runner.spec.text import Json
from runner.transport.calls import At
from runner.transport.replies import encodable

_FILE_URI = re.compile(r"file:(?://(?:localhost)?)?(/(?!/).*)", re.IGNORECASE)
CONVERTER = converters.get_converter()
_KINDS = {kind.value: re.sub(r"\B(?=[A-Z])", "-", kind.name).lower() for kind in types.SymbolKind}
# The specification lets a server use kinds that a client does not know.
CONVERTER.register_structure_hook(types.SymbolKind, lambda value, _: value)


@dataclass(frozen=True)
class _Place:
    uri: str | None  # None is the document that was asked about.
    range: types.Range | None
    label: str = ""


def lsp_blocks(raw: bytes, root: str, document: At | None) -> tuple[str, ...]:
    """Raises ValueError if `raw` is not JSON. Anything that names no place stays JSON."""
    result = json.loads(raw.decode(errors="replace"), strict=False)
    lines = []
    for item in result if isinstance(result, list) else [] if result is None else [result]:
        try:
            lines += [_line(place, root, document.file if document else "") for place in _places(item)]
        except (BaseValidationError, LookupError, TypeError, ValueError):
            lines.append(json.dumps(item, ensure_ascii=False))
    return (encodable("\n".join(lines)),)


def stored_blocks(raw: bytes, root: str, command: str) -> tuple[str, ...]:
    """The same for a call as results show it."""
    arguments = json.loads(command.partition(" ")[2])
    return lsp_blocks(raw, root, At(**arguments["at"]) if "at" in arguments else document_in(arguments, root))


def document_in(arguments: Mapping[str, Json], root: str) -> At | None:
    """The file of the repo copy that a request names in its own arguments."""
    match arguments:
        case {"textDocument": {"uri": str(uri)}} if (file := _path_of(uri, root)) != uri and file[:1] != "/":
            return At(file)
    return None


def _path_of(uri: str, root: str) -> str:
    """From the root of the repo copy, if it lies there. What is not a file of this machine stays a URI."""
    path = _FILE_URI.fullmatch(uri)
    return posixpath.normpath(unquote(path[1])).removeprefix(root + "/") if path else uri


def _places(item: Json) -> Iterator[_Place]:
    """A name's own range is taken over its declaration's, which may begin with comments."""
    read = partial(CONVERTER.structure, item)
    match item:
        case {"targetUri": _}:
            link = read(types.LocationLink)
            yield _Place(link.target_uri, link.target_selection_range)
        case {"from": _}:
            call = read(types.CallHierarchyIncomingCall)
            sites = call.from_ranges or [call.from_.selection_range]
            yield from (_Place(call.from_.uri, site, _label(call.from_)) for site in sites)
        case {"to": callee}:
            yield from _places(callee)
        case {"location": {"range": _}}:
            symbol = read(types.SymbolInformation)
            yield _Place(symbol.location.uri, symbol.location.range, _label(symbol, symbol.container_name))
        case {"location": _}:
            unresolved = read(types.WorkspaceSymbol)
            yield _Place(unresolved.location.uri, None, _label(unresolved, unresolved.container_name))
        case {"uri": _, "selectionRange": _}:  # An item of a type hierarchy has the same shape.
            member = read(types.CallHierarchyItem)
            yield _Place(member.uri, member.selection_range, _label(member))
        case {"selectionRange": _}:
            yield from _outline(read(types.DocumentSymbol), None)
        case _:
            location = read(types.Location)
            yield _Place(location.uri, location.range)


def _outline(symbol: types.DocumentSymbol, container: str | None) -> Iterator[_Place]:
    yield _Place(None, symbol.selection_range, _label(symbol, container))
    for child in symbol.children or ():
        yield from _outline(child, symbol.name)


def _label(
    symbol: types.SymbolInformation | types.WorkspaceSymbol | types.DocumentSymbol | types.CallHierarchyItem,
    container: str | None = None,
) -> str:
    words = f"{_KINDS.get(symbol.kind, 'symbol')} {symbol.name}" + (f" in {container}" if container else "")
    return " " + " ".join(words.split())


def _line(place: _Place, root: str, document: str) -> str:
    start = f":{place.range.start.line + 1}:{place.range.start.character + 1}" if place.range else ""
    return (document if place.uri is None else _path_of(place.uri, root)) + start + place.label
