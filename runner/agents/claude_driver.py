"""A session on claude-agent-sdk, with its own file tools. Runs in the worker."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk

from runner.agents.assignment import Assignment, BackendTool, Line
from runner.agents.confinement import RefusedError, confine, confine_pattern, is_inside
from runner.agents.shell import RULES, admit

_SETTINGS = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "100000",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # The gateway retries, and counts.
    "DISABLE_AUTO_COMPACT": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_TELEMETRY": "1",
    "ENABLE_TOOL_SEARCH": "false",
}


async def converse(assignment: Assignment, line: Line) -> None:
    async with sdk.ClaudeSDKClient(_options(assignment, line)) as client:
        await client.query(assignment.prompt)
        async for message in client.receive_response():
            if isinstance(message, sdk.ResultMessage):
                if message.is_error:  # An API failure has the subtype "success".
                    line.post("/failed", problem=message.result or message.subtype)
                else:
                    line.post("/answered", answer=message.result or "")


def _options(assignment: Assignment, line: Line) -> sdk.ClaudeAgentOptions:
    async def check(event: Any, *_: object) -> Any:
        try:
            admitted = _admit(event["tool_name"], event["tool_input"], Path(assignment.cwd))
            decision = {"permissionDecision": "allow", "updatedInput": admitted}
        except RefusedError as error:
            await asyncio.to_thread(line.post, "/denied")
            decision = {"permissionDecision": "deny", "permissionDecisionReason": str(error)}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    groups: dict[str, list[sdk.SdkMcpTool[Any]]] = {}
    for tool in assignment.backend_tools:
        groups.setdefault(tool.group, []).append(_relay(tool, line))
    patience_ms = str(min(int(assignment.patience * 1000), 2**31 - 1))
    return sdk.ClaudeAgentOptions(
        cwd=assignment.cwd,
        model=assignment.model,
        cli_path=Path(sdk.__file__).with_name("_bundled") / "claude",  # Unnamed, it may be one on PATH.
        # Its own description of the shell promises more than is allowed here.
        system_prompt=f"{assignment.system}\n\nBash: {RULES}"
        if "bash" in assignment.tools
        else assignment.system,
        tools=[name.capitalize() for name in assignment.tools],
        # The file tools are not pre-approved, so that the driver's own check stands if the hook fails.
        allowed_tools=[tool.full_name for tool in assignment.backend_tools],
        permission_mode="dontAsk",
        hooks={"PreToolUse": [sdk.HookMatcher("Glob|Grep|Read|Bash", [check], assignment.patience)]},
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        mcp_servers={name: sdk.create_sdk_mcp_server(name, tools=tools) for name, tools in groups.items()},
        max_buffer_size=64 << 20,
        extra_args={"no-session-persistence": None, "disable-slash-commands": None},
        env={
            **_SETTINGS,
            "ANTHROPIC_BASE_URL": line.url,
            "ANTHROPIC_API_KEY": line.token,
            "API_TIMEOUT_MS": patience_ms,
            "MCP_TOOL_TIMEOUT": patience_ms,
            "CLAUDE_CONFIG_DIR": str(_own_folder()),
            "CLAUDE_CODE_TMPDIR": os.environ["TMPDIR"],
        },
    )


def _own_folder() -> Path:
    return Path(os.environ["HOME"], "claude")


def _is_saved_result(path: Path) -> bool:
    """The driver saves a long tool result in a file, and tells the model to read it there."""
    return is_inside(path, _own_folder()) and Path(os.path.realpath(path)).parent.name == "tool-results"


def _admit(tool: str, arguments: Mapping[str, Any], root: Path) -> dict[str, Any]:
    if tool == "Bash":
        return {"command": admit(str(arguments.get("command", "")), root)}
    name = "file_path" if tool == "Read" else "path"
    # The driver trims a path before it opens it.
    path = str(arguments.get(name) or ".").strip()
    if tool != "Glob" and _is_saved_result(root / path):
        return {**arguments, name: os.path.realpath(root / path)}
    place = confine(path, root)
    if tool == "Glob":
        confine_pattern(str(arguments.get("pattern", "")).strip(), root, place)
    return {**arguments, name: str(place)}


def _relay(tool: BackendTool, line: Line) -> sdk.SdkMcpTool[Any]:
    async def call(arguments: dict[str, Any]) -> dict[str, Any]:
        result = await asyncio.to_thread(line.call, tool, arguments)
        return {"content": [{"type": "text", "text": result.text}], "is_error": result.is_error}

    return sdk.SdkMcpTool(tool.name, tool.about, tool.schema, call)
