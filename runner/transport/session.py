"""Opens a session with an MCP server."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from runner.errors import CellError
from runner.processes.tree import Pace, ProcessTree
from runner.transport.calls import Answer, Call, SessionError, ToolList
from runner.transport.channel import McpChannel
from runner.transport.client import Client
from runner.transport.revisions import REVISIONS, STATELESS_REVISIONS
from runner.transport.stdio import StdioChannel

__all__ = ["REVISIONS", "Answer", "Call", "McpSession", "Session", "SessionError", "ToolList", "open_session"]


class Session(Protocol):
    """With an MCP server or a language server."""

    started_ns: int  # time.perf_counter_ns() just before the server was spawned, or first contacted.
    protocol: str  # MCP's revision, or LSP's position encoding.

    @property
    def alive(self) -> bool:
        """False once the session cannot be used."""

    @property
    def lead_in_ms(self) -> float:
        """What the untimed pings took that went right before the last block's first call."""

    def call_block(self, calls: Sequence[Call], *, timeout: float, budget: float) -> list[Answer]:
        """Makes calls back to back, until `budget` seconds are spent or one ends the session."""

    def call_together(self, calls: Sequence[Call], pace: Pace) -> list[Answer]:
        """Keeps several in flight, until all are answered or one ends the session. Answers are in their order."""

    def wake(self) -> None:
        """Rouses an idle server without asking it anything that it could cache.

        If the server dies of it, `alive` turns false, and its later sessions are not woken.
        """

    def stderr_tail(self) -> str: ...

    def close(self) -> None:
        """Gives the server a moment to exit. Ending its processes is the tree's job."""


class McpSession(Session, Protocol):
    instructions: str  # What the server wants a model to be told.

    def list_tools(self, timeout: float) -> ToolList:
        """Never raises, and waits a few seconds at most. A server that dies of it is no longer `alive`."""


def open_session(
    tree: ProcessTree,
    *,
    argv: Sequence[str],
    url: str | None,
    cwd: Path,
    env: Mapping[str, str],
    protocol: str | None,
    timeout: float,
) -> McpSession:
    """Speaks Streamable HTTP if there is a `url`, and stdio otherwise. A `protocol` forces that revision."""
    if protocol is not None and protocol not in REVISIONS:
        raise SessionError(f'Unknown MCP revision "{protocol}"; use one of {", ".join(REVISIONS)}.')
    channel: McpChannel[Any]
    try:
        if url is None:
            channel = StdioChannel(tree, argv, cwd, env)
        else:
            from runner.transport.http import HttpChannel

            channel = HttpChannel(tree, argv, url, cwd, env, timeout)
    except SessionError:
        raise
    except CellError as error:
        raise SessionError(str(error)) from None
    client = Client[Any](channel, root=cwd, identity=(tuple(argv), url))
    try:
        client.negotiate(protocol, timeout)
        if url and client.protocol in STATELESS_REVISIONS:
            client.list_tools(timeout)  # Only a tool's schema says which arguments must be headers too.
    except BaseException:
        client.close()
        raise
    return client
