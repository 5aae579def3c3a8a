"""The process in which a driver runs: `python -m runner.agents.worker GATEWAY_URL`."""

import asyncio
import os
import sys

from runner.agents.assignment import TOKEN_VARIABLE, Assignment, BackendTool, Line


def main() -> None:
    line = Line(sys.argv[1], os.environ.pop(TOKEN_VARIABLE))
    fields = line.post("/assignment")
    fields["backend_tools"] = [BackendTool(**tool) for tool in fields["backend_tools"]]
    assignment = Assignment(**fields)
    try:
        if assignment.driver == "claude-agent-sdk":
            from runner.agents.claude_driver import converse
        else:
            from runner.agents.pydantic_driver import converse
        asyncio.run(converse(assignment, line))
    except Exception as error:
        line.post("/failed", problem=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
