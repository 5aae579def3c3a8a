import socket
import sys
from pathlib import Path

import pytest

from runner.processes.tree import ProcessTree
from runner.transport.session import Call, open_session

PROGRAMS = Path(__file__).parents[1] / "programs"


@pytest.fixture
def tree(tmp_path):
    with ProcessTree(tmp_path / "ledger") as tree:
        yield tree


@pytest.fixture
def connect(tree, tmp_path):
    """Opens a session with a program of tests/programs, with a whole argv, or with only a URL."""
    sessions = []

    def open_one(program=None, *arguments, argv=(), url=None, protocol=None, timeout=60):
        if program:
            argv = [sys.executable, str(PROGRAMS / program), *map(str, arguments)]
        options = {"url": url, "cwd": tmp_path, "env": {}, "protocol": protocol, "timeout": timeout}
        sessions.append(open_session(tree, argv=argv, **options))
        return sessions[-1]

    yield open_one
    for session in sessions:
        session.close()


@pytest.fixture
def call():
    def call_once(session, tool, timeout=60, **arguments):
        (answer,) = session.call_block([Call(tool, arguments)], timeout=timeout, budget=1)
        return answer

    return call_once


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def url(port):
    return f"http://127.0.0.1:{port}/mcp"
