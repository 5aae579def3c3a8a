"""A script that prints an MCP server's tools as JSON. Its arguments: an import path as JSON, then the command.

It runs under the launcher, in the server's own environment, so that whatever the server starts is ended with it.
"""

import asyncio
import json
import os
import sys
from typing import Any

_MOST_PAGES = 100


async def _read(command: list[str]) -> dict[str, Any]:
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(server) as client:
        tools, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in page.tools]
            if (cursor := page.next_cursor) is None:
                break
        return {"version": client.server_info.version if client.server_info else "", "tools": tools}


def _cause(error: BaseException) -> str:
    return _cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or repr(error)


if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[1])
    try:
        print(json.dumps(asyncio.run(_read(sys.argv[2:]))))
    except Exception as error:
        print(json.dumps({"problem": _cause(error)}))
