import asyncio

import pytest
from mcp import Client, StdioServerParameters

from runner.transport.floor import ECHO_SERVER, idle_tool


@pytest.mark.parametrize("transport", ["command", "stdio", "http", "lsp"])
def test_a_floor_is_measured_and_leaves_no_process(tree, tmp_path, transport):
    with idle_tool(tree, transport, tmp_path) as block:
        assert min(block()) > 0
    assert tree.usage().processes == 0


def test_the_echo_server_replies_with_the_size_asked_for(connect, call):
    session = connect(argv=ECHO_SERVER)
    sizes = [100, 200_000, 100, 0]
    assert [len(call(session, "echo", size=size).blocks[0]) for size in sizes] == sizes
    assert call(session, "other").outcome == "error"


def test_the_sdks_client_can_use_the_echo_server():
    async def ask():
        async with Client(
            StdioServerParameters(command=ECHO_SERVER[0], args=list(ECHO_SERVER[1:]))
        ) as client:
            return [(await client.call_tool("echo", {"size": 3})).content[0].text for _ in range(2)]

    assert asyncio.run(ask()) == ["xxx", "xxx"]
