"""A server built on the mcp SDK: stdio, or with `PORT json|sse` Streamable HTTP on loopback."""

import os
import sys
from typing import Annotated

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import InputRequiredResult
from pydantic import Field

server = MCPServer("sdk-server", version="1.2", instructions="Greet first.", log_level="WARNING")


@server.tool()
async def greet(name: str, ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    return f"hello {name}"


@server.tool()
def revision(ctx: Context) -> str:
    return ctx.protocol_version


@server.tool()
def route(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return region


@server.tool(structured_output=False)
def big(size: int) -> str:
    return "x" * size


@server.tool()
def fail() -> str:
    raise ToolError("no index")


@server.tool()
async def ping_back(ctx: Context) -> str:
    await ctx.session.send_ping()
    return "answered"


@server.tool()
def two_rounds(ctx: Context) -> str | InputRequiredResult:
    return ctx.request_state or InputRequiredResult(request_state="second round")


come = set()


@server.tool(structured_output=False)
async def meet(place: int, of: int) -> str:
    """Waits until `of` calls have come. Of those, the later are answered first."""
    come.add(place)
    while len(come) < of:
        await anyio.sleep(0.005)
    await anyio.sleep(0.05 * max(of - 1 - place, 0))
    return str(place)


@server.tool()
async def hang() -> str:
    await anyio.sleep_forever()


@server.tool()
def crash() -> str:
    print("index is corrupt", file=sys.stderr, flush=True)
    os._exit(3)


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]), json_response=sys.argv[2] == "json")
else:
    server.run()
