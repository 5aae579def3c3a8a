"""A session on pydantic-ai, over either API. Runs in the worker."""

import functools
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_ai import Agent, Tool, UsageLimits
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models import Model

from runner.agents.assignment import Assignment, BackendTool, Line
from runner.agents.confinement import RefusedError
from runner.agents.file_tools import FileTools
from runner.agents.shell import RULES
from runner.transport.replies import encodable

_OUTPUT_TOKENS = 16_000  # The Anthropic API requires a limit.


async def converse(assignment: Assignment, line: Line) -> None:
    files = FileTools(Path(assignment.cwd))
    tools = [_file_tool(getattr(files, name), line) for name in assignment.tools]
    tools += [_relay(tool, line) for tool in assignment.backend_tools]
    # A malformed call costs a turn, and only the gateway's caps end a session.
    agent = Agent(_model(assignment, line), instructions=assignment.system, tools=tools, retries=sys.maxsize)
    result = await agent.run(assignment.prompt, usage_limits=UsageLimits(request_limit=None))
    line.post("/answered", answer=result.output)


def _model(assignment: Assignment, line: Line) -> Model:
    options: dict[str, Any] = {
        "base_url": line.url,
        "api_key": line.token,
        "max_retries": 0,
        "timeout": assignment.patience,
    }
    if assignment.api == "openai":
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIChatModel(
            assignment.model, provider=OpenAIProvider(openai_client=AsyncOpenAI(**options))
        )
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    settings = AnthropicModelSettings(
        max_tokens=_OUTPUT_TOKENS, anthropic_cache_instructions=True, anthropic_cache_messages=True
    )
    provider = AnthropicProvider(anthropic_client=AsyncAnthropic(**options))
    return AnthropicModel(assignment.model, provider=provider, settings=settings)


def _file_tool(function: Callable[..., str], line: Line) -> Tool[Any]:
    @functools.wraps(function)
    def call(**arguments: Any) -> str:
        try:
            return encodable(function(**arguments))
        except RefusedError as error:
            line.post("/denied")
            raise ToolFailed(str(error)) from None
        except (OSError, ValueError, OverflowError, re.error) as error:
            raise ToolFailed(encodable(str(error))) from None

    about = f"Runs a shell command in the working directory. {RULES}" if function.__name__ == "bash" else None
    return Tool(call, takes_ctx=False, description=about, strict=False)


def _relay(tool: BackendTool, line: Line) -> Tool[Any]:
    def call(**arguments: Any) -> str:
        result = line.call(tool, arguments)
        if result.is_error:
            raise ToolFailed(result.text)
        return result.text

    relay: Tool[Any] = Tool.from_schema(call, tool.full_name, tool.about, tool.schema)
    relay.strict = False  # Strict mode would rewrite the backend's schema.
    return relay
