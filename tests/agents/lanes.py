"""What the agent tests share besides fixtures."""

import json
import sys
from pathlib import Path

import pytest

from runner.agents.job import LaneServer
from runner.spec.agent import Prices

KEY = "made-up-key-0123456789"
PRICES = Prices(input=3, cache_write=3.75, cache_read=0.3, output=15)
REQUEST_USD = 0.0021  # A scripted turn's usage at these prices.
ROUTES = {
    "claude": ("claude-agent-sdk", "anthropic"),
    "pydantic-anthropic": ("pydantic-ai", "anthropic"),
    "pydantic-openai": ("pydantic-ai", "openai"),
}
every_route = pytest.mark.parametrize("route", ROUTES)
both_drivers = pytest.mark.parametrize("route", ["claude", "pydantic-openai"])


def index_server(cwd, *allow):
    argv = (sys.executable, str(Path(__file__).with_name("index_server.py")))
    return LaneServer("index", argv, {"INDEX_SETTING": "own"}, cwd, allow)


def results(run):
    """The tool results, in the order of their calls."""
    parts = [part for message in json.loads(run.transcript) for part in message["parts"]]
    texts = {part["id"]: part["text"] for part in parts if part["type"] == "tool_result"}
    return [texts[part["id"]] for part in parts if part["type"] == "tool_call"]


def read(route, path):
    return "read", {"file_path" if route == "claude" else "path": str(path)}
