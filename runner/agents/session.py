"""Runs one agent session.

The driver runs in a worker process that holds neither the API key nor the backends. Each of its model requests
and backend calls comes back through the gateway, and is served on the calling thread.
"""

import json
import os
import queue
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from runner.agents import wire
from runner.agents.assignment import TOKEN_VARIABLE, Assignment, ToolResult
from runner.agents.confinement import RefusedError
from runner.agents.endpoint import GRACE_SECONDS, Endpoint, failure, hide_key
from runner.agents.gateway import Gateway, Visit
from runner.agents.job import AgentRun, Job, SessionEndedError
from runner.agents.lane import Lane
from runner.agents.prices import is_priced
from runner.errors import CellError, NotAvailableError
from runner.processes.link import interpreter_env
from runner.processes.tree import ProcessTree, Server, describe_exit
from runner.spec.agent import Driver, Ending
from runner.transport import replies

__all__ = ["driver_version", "is_priced", "run_agent"]

_PACKAGES = {
    "claude-agent-sdk": ("claude-agent-sdk", "genai-prices"),
    "pydantic-ai": ("pydantic-ai-slim", "anthropic", "openai", "genai-prices"),
}
_MODEL_PATHS = {"anthropic": "/v1/messages", "openai": "/chat/completions"}
_DRIVER_VARIABLES = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "OTEL_", "LOGFIRE_", "PYTHON", "XDG_", "BASH_ENV")
_START_SECONDS = 180.0


def driver_version(driver: Driver) -> str:
    try:
        versions = [metadata.version(package) for package in _PACKAGES[driver]]
    except metadata.PackageNotFoundError as error:
        raise NotAvailableError(
            f'The driver {driver} needs {error.name}; install bench-run with the extra "agents".'
        ) from None
    return versions[0]


def run_agent(job: Job, tree: ProcessTree, on_spend: Callable[[float], None]) -> AgentRun:
    """Ends every process of `tree` before it returns.

    `on_spend` gets each request's cost on the calling thread, before another request starts. The timeout and
    the wall time run from the first request, so neither holds the start of the driver or of a server.
    """
    driver_version(job.model.driver)
    session = _Session(job, tree, on_spend)
    with ExitStack() as cleanup:
        gateway = cleanup.enter_context(Gateway())
        for step in (session.endpoint.close, session.lane.close, tree.end_all):
            cleanup.callback(step)
        try:
            return session.report("answered", "", session.converse(gateway))
        except SessionEndedError as error:
            return session.report(error.ending, str(error), "")


class _Session:
    def __init__(self, job: Job, tree: ProcessTree, on_spend: Callable[[float], None]) -> None:
        self.endpoint = Endpoint(job, on_spend)
        self.lane = Lane(job, tree)
        self._job = job
        self._tree = tree
        self._messages: list[wire.Message] = []
        self._unanswered: list[wire.Message] = []
        self._started: float | None = None
        self._deadline = 0.0
        self._backend_calls = 0
        self._refusals = 0

    def converse(self, gateway: Gateway) -> str:
        model = self._job.model
        if model.driver == "claude-agent-sdk" and model.api != "anthropic":
            raise SessionEndedError("infrastructure", "claude-agent-sdk speaks only the anthropic API.")
        self.endpoint.check_caps()
        self.lane.open(_START_SECONDS)
        worker = self._start_worker(gateway)
        self._deadline = time.monotonic() + _START_SECONDS
        while True:
            self._check_time()
            try:
                visit = gateway.visits.get(timeout=0.1)
            except queue.Empty:
                status = self._tree.status(worker)
                if status.exit_code is not None:
                    problem = f"The driver {describe_exit(status.exit_code)}. {replies.ending(status.stderr)}"
                    raise SessionEndedError("infrastructure", problem.strip()) from None
                continue
            if visit.path == "/answered":
                return str(json.loads(visit.body)["answer"])
            self._serve(visit)
            visit.reply.put(None)

    def _check_time(self) -> None:
        if time.monotonic() < self._deadline:
            return
        if self._started is None:
            raise SessionEndedError(
                "infrastructure", f"The driver did not start within {_START_SECONDS:g} s."
            )
        raise SessionEndedError("timeout", f"No answer came within {self._job.timeout:g} s.")

    def _start_worker(self, gateway: Gateway) -> Server:
        job = self._job
        env = {
            name: value
            for name, value in job.env.items()
            if not name.startswith(_DRIVER_VARIABLES)
            and not name.lower().endswith("_proxy")
            and hide_key(value, job.model.key) == value
        }
        try:
            job.home.mkdir(parents=True, exist_ok=True)
            home = Path(tempfile.mkdtemp(prefix="driver-", dir=job.home.absolute()))
            env = {"PATH": os.defpath, **interpreter_env(), **env} | {
                "HOME": str(home),
                "TMPDIR": str(home),
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                "PYTHONUTF8": "1",
                TOKEN_VARIABLE: gateway.token,
            }
            argv = [sys.executable, "-P", "-m", "runner.agents.worker", gateway.url]
            return self._tree.start(argv, cwd=home, env=env)
        except (OSError, CellError) as error:
            raise SessionEndedError("infrastructure", f"The driver could not be started: {error}") from None

    def _serve(self, visit: Visit) -> None:
        fields: dict[str, Any] = {}
        match visit.path.partition("?")[0]:
            case path if path == _MODEL_PATHS[self._job.model.api]:
                self._ask_model(visit)
                return
            case "/assignment":
                fields = asdict(self._assignment())
            case "/tool":
                fields = asdict(self._call_backend(**json.loads(visit.body)))
            case "/denied":
                self._refusals += 1
            case "/failed":
                problem = replies.excerpt(json.loads(visit.body)["problem"])
                raise failure(f"The driver failed. {problem}")
            case _:
                return
        visit.reply.put(json.dumps(fields).encode())

    def _assignment(self) -> Assignment:
        job, model = self._job, self._job.model
        advice = (
            f"# Instructions of the MCP server {name}\n\n{text}"
            for name, text in self.lane.instructions.items()
        )
        return Assignment(
            driver=model.driver,
            api=model.api,
            model=model.name,
            system="\n\n".join([job.system, *advice]),
            prompt=job.prompt,
            cwd=os.path.realpath(job.cwd),
            tools=list(dict.fromkeys(job.tools)),
            backend_tools=[offer.tool for offer in self.lane.offers.values()],
            patience=job.timeout + 2 * GRACE_SECONDS,
        )

    def _labels(self) -> dict[str, str]:
        """The lane's tools: from the name that the model sees to the name in results."""
        capitals = self._job.model.driver == "claude-agent-sdk"
        labels: dict[str, str] = {name.capitalize() if capitals else name: name for name in self._job.tools}
        return labels | {name: offer.label for name, offer in self.lane.offers.items()}

    def _ask_model(self, visit: Visit) -> None:
        request = json.loads(visit.body)
        if self._started is None:
            # A driver drops a tool that it cannot use without a word, which would make the lane another.
            if odd := set(wire.offered_tools(request)) ^ self._labels().keys():
                problem = f"The driver's tools differ from the lane's in {', '.join(sorted(odd))}."
                raise SessionEndedError("lane-failed", problem)
            self._started = time.monotonic()
            self._deadline = self._started + self._job.timeout
        self._unanswered = wire.new_messages(request)
        message = self.endpoint.forward(
            visit.path, visit.headers, visit.body, self._deadline, visit.reply.put
        )
        self._messages += [*self._unanswered, message]
        self._unanswered = []
        self._check_time()

    def _call_backend(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            result = self.lane.offers[name].call(arguments, max(0.001, self._deadline - time.monotonic()))
        except RefusedError as error:
            self._refusals += 1
            return ToolResult(replies.encodable(str(error)), True)
        except CellError as error:
            return ToolResult(str(error), True)
        self._backend_calls += 1
        self._check_time()
        return ToolResult(hide_key(result.text, self._job.model.key), result.is_error)

    def report(self, ending: Ending, problem: str, answer: str) -> AgentRun:
        wall_ms = 0.0 if self._started is None else (time.monotonic() - self._started) * 1000
        labels, messages = self._labels(), self._messages + self._unanswered
        calls = [part for message in messages for part in message["parts"] if part["type"] == "tool_call"]
        known = Counter(labels[call["tool"]] for call in calls if call["tool"] in labels)
        for call in calls:
            call["tool"] = labels.get(call["tool"], call["tool"])

        def storable(text: str) -> str:
            return replies.encodable(hide_key(text, self._job.model.key))

        return AgentRun(
            ending=ending,
            problem=storable(problem),
            answer=storable(answer),
            tokens=self.endpoint.tokens,
            cost_usd=self.endpoint.cost_usd,
            requests=self.endpoint.requests,
            tool_calls=dict(known),
            backend_calls=self._backend_calls,
            denied_calls=self._refusals + len(calls) - known.total(),
            retries=self.endpoint.retries,
            wall_ms=wall_ms,
            transcript=storable(json.dumps(messages, ensure_ascii=False)),
            scripted=self.endpoint.scripted,
        )
