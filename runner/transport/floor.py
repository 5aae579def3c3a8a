"""The least time that a transport can report on this machine, and how much that varies."""

import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from runner.errors import CellError
from runner.processes.link import interpreter_env
from runner.processes.tree import ProcessTree
from runner.transport.loopback import free_port
from runner.transport.session import Call, Session, open_session

ECHO_SERVER = (sys.executable, "-S", "-I", str(Path(__file__).with_name("echo.py")))
_BLOCKS = 8
_BLOCK_SECONDS = 0.015
_CALLS = [Call("echo", {"size": 100})] * 250
_TIMEOUT = 30


def measure_floor(
    tree: ProcessTree, transport: Literal["command", "stdio", "http", "lsp"], cwd: Path
) -> tuple[float, float]:
    """The median ms of a tool that does nothing, and the noise.

    The noise is the interquartile range of the blocks' medians, as a share of that median.
    Give it a tree of its own: it ends the tree's processes.
    """
    try:
        if transport == "command":
            return _summarise(lambda: _command_block(tree, cwd))
        return _measure_calls(_open(tree, transport, cwd))
    finally:
        tree.end_all()


def _summarise(block: Callable[[], list[float]]) -> tuple[float, float]:
    block()  # A warm-up.
    blocks = [block() for _ in range(_BLOCKS)]
    median = statistics.median(time_ms for times in blocks for time_ms in times)
    low, _, high = statistics.quantiles(map(statistics.median, blocks), n=4, method="inclusive")
    return median, (high - low) / median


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


def _measure_calls(session: Session) -> tuple[float, float]:
    def block() -> list[float]:
        session.wake()
        answers = session.call_block(_CALLS, timeout=_TIMEOUT, budget=_BLOCK_SECONDS)
        if problem := next((answer.problem for answer in answers if answer.outcome != "ok"), None):
            raise CellError(f"Cannot measure the floor of calls. {problem}")
        return [answer.wall_ms for answer in answers]

    try:
        return _summarise(block)
    finally:
        session.close()
