"""A lane's backends as tools. The runner makes their calls, so both drivers get the same tools and checks."""

import os
import re
import select
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from runner.agents.assignment import BackendTool, ToolResult
from runner.agents.confinement import (
    RESULT_CHARACTERS,
    TOOL_SECONDS,
    RefusedError,
    clip,
    confine_argument,
    confine_values,
)
from runner.agents.job import Job, LaneCommand, LaneServer, SessionEndedError
from runner.processes.link import SpawnError
from runner.processes.tree import ProcessTree, describe_exit
from runner.transport.replies import encodable
from runner.transport.session import Call, Session, SessionError, open_session

_LONGEST_NAME = 64  # What both APIs accept.
_LONGEST_GROUP = 24
_LONGEST_ARGUMENTS = 20_000
_BYTES_READ = 4 * RESULT_CHARACTERS + 4
_ARGUMENTS = {
    "type": "object",
    "properties": {
        "args": {
            "type": "array",
            "items": {"type": "string"},
            "description": "The arguments after the program's name. No shell reads them.",
        }
    },
    "required": ["args"],
}


@dataclass(frozen=True)
class _Offer:
    tool: BackendTool
    label: str  # Its name in results.
    call: Callable[[Mapping[str, Any], float], ToolResult]


class Lane:
    def __init__(self, job: Job, tree: ProcessTree) -> None:
        self.offers: dict[str, _Offer] = {}  # By the name that the model sees.
        self.instructions: dict[str, str] = {}  # By server, where it gives any.
        self._job = job
        self._tree = tree
        self._sessions: list[Session] = []

    def open(self, timeout: float) -> None:
        for server in self._job.servers:
            self._connect(server, timeout)
        for command in self._job.commands:
            if not os.path.isfile(command.program) or not os.access(command.program, os.X_OK):
                raise _failure(command.name, f"{command.program} is not a program.")
            about = f"Runs the program {command.name} in the working directory.\n\n{command.about}"
            self._offer("cli", command.name, command.name, about, _ARGUMENTS, partial(self._run, command))

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def _connect(self, server: LaneServer, timeout: float) -> None:
        try:
            session = open_session(
                self._tree,
                argv=server.argv,
                url=None,
                cwd=server.cwd,
                env=server.env,
                protocol=None,
                timeout=timeout,
            )
        except SessionError as error:
            raise _failure(server.name, str(error)) from None
        self._sessions.append(session)
        if session.instructions:
            self.instructions[server.name] = clip(session.instructions)
        listing = session.list_tools(timeout)
        listed: dict[str, Mapping[str, Any]] = {str(tool["name"]): tool for tool in listing.tools}
        if not server.allow or not listed.keys() >= set(server.allow):
            missing = ", ".join(name for name in server.allow if name not in listed)
            what = f"It does not list {missing}." if missing else "None of its tools is allowed."
            raise _failure(server.name, f"{what} {listing.problem or 'It lists: ' + ', '.join(listed)}")
        for name in dict.fromkeys(server.allow):
            about = str(listed[name].get("description") or "")
            schema = listed[name].get("inputSchema") or {}
            if not isinstance(schema, dict):
                raise _failure(server.name, f"The input schema of {name} is not an object.")
            call = partial(self._ask, server, session, name)
            whole = {"type": "object", "properties": {}, **schema}
            self._offer(server.name, name, f"{server.name}.{name}", about, whole, call)

    def _offer(
        self,
        group: str,
        name: str,
        label: str,
        about: str,
        schema: Mapping[str, Any],
        call: Callable[[Mapping[str, Any], float], ToolResult],
    ) -> None:
        group = _plain(group)[:_LONGEST_GROUP].strip("_")
        tool = BackendTool(group, _plain(name)[: _LONGEST_NAME - len(f"mcp__{group}__")], about, dict(schema))
        if other := self.offers.get(tool.full_name):
            raise _failure(
                label, f"It and {other.label} would both be called {tool.full_name}; allow only one."
            )
        self.offers[tool.full_name] = _Offer(tool, label, call)

    def _ask(
        self, server: LaneServer, session: Session, tool: str, arguments: Mapping[str, Any], seconds: float
    ) -> ToolResult:
        confine_values(arguments, self._job.cwd)
        (answer,) = session.call_block([Call(tool, arguments)], timeout=seconds, budget=seconds)
        if answer.outcome == "broken":
            raise _failure(server.name, answer.problem)
        return ToolResult(clip("\n".join(answer.blocks) or answer.problem), answer.outcome != "ok")

    def _run(self, command: LaneCommand, arguments: Mapping[str, Any], seconds: float) -> ToolResult:
        args = arguments.get("args")
        if not isinstance(args, list) or not all(isinstance(item, str) for item in args):
            return ToolResult("args must be a list of strings.", True)
        whole = " ".join(args)
        if "\0" in whole or len(whole) > _LONGEST_ARGUMENTS or encodable(whole) != whole:
            return ToolResult(f"args must be plain text of at most {_LONGEST_ARGUMENTS} characters.", True)
        if command.allow and (not args or args[0] not in command.allow):
            raise RefusedError(f"Refused: the first argument must be one of {', '.join(command.allow)}.")
        for argument in args:
            confine_argument(argument, self._job.cwd)
            if any(_gives(argument, refused) for refused in command.refuse):
                raise RefusedError(f"Refused: {argument} is not available here.")
        seconds = min(seconds, TOOL_SECONDS)
        deadline = time.monotonic() + seconds
        # `tree.run` would end the worker along with a command that is too slow or says too much.
        ours, theirs = os.pipe()
        with open(ours, "rb", buffering=0) as pipe:
            try:
                with open(os.devnull, "rb") as nothing, open(theirs, "wb"):
                    process = self._tree.start(
                        [command.program, *args],
                        cwd=self._job.cwd,
                        env=command.env,
                        pipes=(nothing.fileno(), theirs),
                    )
            except SpawnError as error:
                raise _failure(command.name, str(error)) from None
            output = self._drain(
                pipe.fileno(), lambda: self._tree.status(process).exit_code is not None, deadline
            )
            is_cut = len(output) >= _BYTES_READ
            status = self._tree.status(process, patience=0 if is_cut else max(0, deadline - time.monotonic()))
            if status.exit_code is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
        text = clip("\n".join(filter(None, [output.decode(errors="replace"), status.stderr])))
        if is_cut or status.exit_code == 0:
            return ToolResult(text, False)
        how = f"took over {seconds:.0f} s" if status.exit_code is None else describe_exit(status.exit_code)
        return ToolResult(f"{text}\n[The program {how}.]", True)

    @staticmethod
    def _drain(pipe: int, has_exited: Callable[[], bool], deadline: float) -> bytes:
        """A daemon that the program started may keep the pipe open, so its end is not the only sign."""
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        output = b""
        while len(output) < _BYTES_READ and time.monotonic() < deadline:
            if poller.poll(50):
                if not (chunk := os.read(pipe, _BYTES_READ)):
                    break
                output += chunk
            elif has_exited() and not poller.poll(0):
                break
        return output


def _gives(argument: str, refused: str) -> bool:
    if re.fullmatch(r"-\w", refused) and (flags := re.match(r"-(\w+)", argument)):
        return refused[1] in flags[1]
    return argument.partition("=")[0] == refused


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", name)


def _failure(backend: str, problem: str) -> SessionEndedError:
    return SessionEndedError("lane-failed", f"{backend}: {problem}")
