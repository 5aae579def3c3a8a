"""Tools that do nothing, whose time is the least that a transport can report on this machine."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Literal

from runner.errors import CellError
from runner.processes.link import interpreter_env
from runner.processes.tree import ProcessTree
from runner.transport.loopback import free_port
from runner.transport.session import Call, Session, open_session

ECHO_SERVER = (sys.executable, "-S", "-I", str(Path(__file__).with_name("echo.py")))
_BLOCK_SECONDS = 0.005
_CALLS = [Call("echo", {"size": 100})] * 100
_TIMEOUT = 30

Floored = Literal["command", "stdio", "http", "lsp"]
Block = Callable[[], list[float]]  # Takes one short block of calls, and gives their times in ms.


@contextmanager
def idle_tool(tree: ProcessTree, transport: Floored, cwd: Path) -> Iterator[Block]:
    """Give it a tree of its own: it ends the tree's processes."""
    try:
        if transport == "command":
            yield partial(_command_block, tree, cwd)
        else:
            with closing(_open(tree, transport, cwd)) as session:
                yield partial(_call_block, session)
    finally:
        tree.end_all()


def _command_block(tree: ProcessTree, cwd: Path) -> list[float]:
    program = shutil.which("true", path=os.defpath) or shutil.which("true")
    if program is None:
        raise CellError("Cannot measure the floor of commands: the program `true` is not on PATH.")
    deadline = time.monotonic() + _BLOCK_SECONDS
    times: list[float] = []
    while not times or time.monotonic() < deadline:
        finished = tree.run([program], cwd=cwd, env={}, timeout=_TIMEOUT)
        if finished.ending != "exit":
            raise CellError(f"Cannot measure the floor of commands. {finished.problem}")
        times.append(finished.wall_ms)
    return times


def _open(tree: ProcessTree, transport: str, cwd: Path) -> Session:
    if transport == "lsp":
        from runner.transport.lsp.client import LanguageClient

        return LanguageClient(
            tree, argv=(*ECHO_SERVER, "lsp"), cwd=cwd, env=interpreter_env(), timeout=_TIMEOUT
        )
    port = free_port() if transport == "http" else None
    return open_session(
        tree,
        argv=(*ECHO_SERVER, str(port)) if port else ECHO_SERVER,
        url=f"http://127.0.0.1:{port}/mcp" if port else None,
        cwd=cwd,
        env=interpreter_env(),
        protocol=None,
        timeout=_TIMEOUT,
    )


def _call_block(session: Session) -> list[float]:
    session.wake()
    answers = session.call_block(_CALLS, timeout=_TIMEOUT, budget=_BLOCK_SECONDS)
    if problem := next((answer.problem for answer in answers if answer.outcome != "ok"), None):
        raise CellError(f"Cannot measure the floor of calls. {problem}")
    return [answer.wall_ms for answer in answers]
