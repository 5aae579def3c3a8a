"""The process in which a driver runs: `python -m runner.agents.worker GATEWAY_URL`."""

import asyncio
import os
import sys

from runner.agents.task import TOKEN_VARIABLE, BackendTool, Line, Task


def main() -> None:
    line = Line(sys.argv[1], os.environ.pop(TOKEN_VARIABLE))
    fields = line.post("/task")
    fields["backend_tools"] = [BackendTool(**tool) for tool in fields["backend_tools"]]
    task = Task(**fields)
    try:
        if task.driver == "claude-agent-sdk":
            from runner.agents.claude_driver import converse
        else:
            from runner.agents.pydantic_driver import converse
        asyncio.run(converse(task, line))
    except Exception as error:
        line.post("/failed", problem=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
