"""What this client tells a server about itself, and how it answers the server's requests."""

import os
from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types

from runner import __version__
from runner.spec.text import Json
from runner.transport.lsp.results import CONVERTER

# Best first: in UTF-32 the columns of a reply are characters too.
ENCODINGS = ("utf-32", "utf-16", "utf-8")

_CAPABILITIES = types.ClientCapabilities(
    general=types.GeneralClientCapabilities(position_encodings=list(ENCODINGS)),
    window=types.WindowClientCapabilities(work_done_progress=True),
    workspace=types.WorkspaceClientCapabilities(
        configuration=True,
        workspace_folders=True,
        symbol=types.WorkspaceSymbolClientCapabilities(
            symbol_kind=types.ClientSymbolKindOptions(list(types.SymbolKind))
        ),
    ),
    text_document=types.TextDocumentClientCapabilities(
        declaration=types.DeclarationClientCapabilities(link_support=True),
        definition=types.DefinitionClientCapabilities(link_support=True),
        type_definition=types.TypeDefinitionClientCapabilities(link_support=True),
        implementation=types.ImplementationClientCapabilities(link_support=True),
        references=types.ReferenceClientCapabilities(),
        call_hierarchy=types.CallHierarchyClientCapabilities(),
        type_hierarchy=types.TypeHierarchyClientCapabilities(),
        document_symbol=types.DocumentSymbolClientCapabilities(
            symbol_kind=types.ClientSymbolKindOptions(list(types.SymbolKind)),
            hierarchical_document_symbol_support=True,
        ),
        # A server that can leave diagnostics until they are asked for then never works them out.
        diagnostic=types.DiagnosticClientCapabilities(dynamic_registration=True),
    ),
)
_WATCHING = {
    "capabilities": {
        "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True}}
    }
}
_ACKNOWLEDGED = (
    types.CLIENT_REGISTER_CAPABILITY,
    types.CLIENT_UNREGISTER_CAPABILITY,
    types.WINDOW_WORK_DONE_PROGRESS_CREATE,
    types.WINDOW_SHOW_MESSAGE_REQUEST,
)


def initialize_params(root: Path, own: Mapping[str, Json], *, watches: bool = False) -> Json:
    """`own` is the backend's, and is laid over ours."""
    params = types.InitializeParams(
        capabilities=_CAPABILITIES,
        process_id=os.getpid(),
        client_info=types.ClientInfo("bench-run", __version__),
        root_path=str(root),
        root_uri=root.as_uri(),
        workspace_folders=_folders(root),
    )
    return _merged(_merged(CONVERTER.unstructure(params), _WATCHING if watches else {}), own)


def respond(root: Path, settings: Mapping[str, Json], method: str, params: Json) -> Mapping[str, Json]:
    """No person stands behind a benchmark, and nothing may change the repo."""
    if method in _ACKNOWLEDGED or (method.startswith("workspace/") and method.endswith("/refresh")):
        return {"result": None}
    match method, params:
        case types.WORKSPACE_CONFIGURATION, {"items": list(items)}:
            return {"result": [_section(settings, item) for item in items]}
        case types.WORKSPACE_WORKSPACE_FOLDERS, _:
            return {"result": CONVERTER.unstructure(_folders(root))}
        case types.WORKSPACE_APPLY_EDIT, _:
            return {"result": CONVERTER.unstructure(types.ApplyWorkspaceEditResult(applied=False))}
        case types.WINDOW_SHOW_DOCUMENT, _:
            return {"result": CONVERTER.unstructure(types.ShowDocumentResult(success=False))}
    return {
        "error": {
            "code": types.ErrorCodes.MethodNotFound.value,
            "message": "This client does not offer that.",
        }
    }


def _folders(root: Path) -> list[types.WorkspaceFolder]:
    return [types.WorkspaceFolder(root.as_uri(), root.name)]


def _section(settings: Json, item: Json) -> Json:
    section = item.get("section") if isinstance(item, dict) else None
    for name in str(section).split(".") if section else ():
        settings = settings.get(name) if isinstance(settings, dict) else None
    return settings


def _merged(base: Json, over: Json) -> Json:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {name: _merged(base.get(name), value) for name, value in over.items()}
