"""What passes between a session and its worker. None of it holds the API key."""

import http.client
import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from runner.spec.agent import Api, BuiltinTool, Driver

TOKEN_VARIABLE = "BENCH_RUN_SESSION_TOKEN"


@dataclass(frozen=True)
class BackendTool:
    group: str
    name: str
    about: str
    schema: dict[str, Any]

    @property
    def full_name(self) -> str:
        """One driver names tools in this way, so the other does too."""
        return f"mcp__{self.group}__{self.name}"


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool


@dataclass(frozen=True)
class Assignment:
    driver: Driver
    api: Api
    model: str
    system: str
    prompt: str
    cwd: str
    tools: list[BuiltinTool]
    backend_tools: list[BackendTool]
    patience: float  # Seconds. Longer than the session lasts, so that no driver gives up first.


@dataclass(frozen=True)
class Line:
    """The worker's line to the gateway."""

    url: str
    token: str

    def post(self, path: str, **fields: Any) -> dict[str, Any]:
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"))) as connection:
            connection.request("POST", path, json.dumps(fields).encode(), {"x-api-key": self.token})
            return dict(json.load(connection.getresponse()))

    def call(self, tool: BackendTool, arguments: dict[str, Any]) -> ToolResult:
        return ToolResult(**self.post("/tool", name=tool.full_name, arguments=arguments))
