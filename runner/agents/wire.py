"""Reads requests and replies of both APIs into one shape.

A message is `{"role", "parts"}`. A part's `type` is `text` or `thinking` (with `text`), `tool_call` (`id`, `tool`,
`arguments`), `tool_result` (`id`, `text`) or `other` (`text` names its kind).
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from runner.agents.job import Tokens
from runner.spec.agent import Api

Message = dict[str, Any]
UNREPORTED = Tokens(None, None, None, None)


@dataclass(frozen=True)
class ModelReply:
    message: Message
    tokens: Tokens
    problem: str  # Why it is not a whole reply. Its tokens count all the same.


def offered_tools(request: Mapping[str, Any]) -> list[str]:
    return [tool.get("function", tool)["name"] for tool in request.get("tools") or ()]


def new_messages(request: Mapping[str, Any]) -> list[Message]:
    """What the driver has added since the model last spoke."""
    messages = request["messages"]
    spoken = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    if spoken:
        messages = messages[spoken[-1] + 1 :]
    elif request.get("system"):
        messages = [{"role": "system", "content": request["system"]}, *messages]
    return [converted for message in messages for converted in _convert(message)]


def _convert(message: Mapping[str, Any]) -> Iterator[Message]:
    parts = _parts(message.get("content"))
    if message["role"] == "tool":
        parts = [{"type": "tool_result", "id": message["tool_call_id"], "text": _text(parts)}]
    yield from ({"role": "tool", "parts": [part]} for part in parts if part["type"] == "tool_result")
    if rest := [part for part in parts if part["type"] != "tool_result"]:
        yield {"role": "system" if message["role"] == "developer" else message["role"], "parts": rest}


def _parts(content: Any) -> list[dict[str, Any]]:
    if not content:
        return []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(map(_part, content))


def _part(block: Mapping[str, Any]) -> dict[str, Any]:
    match kind := block["type"]:
        case "text" | "thinking":
            return {"type": kind, "text": block.get(kind, "")}
        case "tool_use":
            return _call(block["id"], block["name"], block.get("partial_json") or block.get("input"))
        case "tool_result":
            return {"type": kind, "id": block["tool_use_id"], "text": _text(_parts(block.get("content")))}
    return {"type": "other", "text": str(kind)}


def _call(identifier: str, tool: str, arguments: Any) -> dict[str, Any]:
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        arguments = str(arguments)  # A model may be cut off in the middle of them.
    return {"type": "tool_call", "id": identifier, "tool": str(tool), "arguments": arguments}


def _text(parts: list[dict[str, Any]]) -> str:
    return "\n".join(part.get("text", "") for part in parts)


def read_reply(api: Api, body: bytes) -> ModelReply:
    try:
        if body.lstrip().startswith(b"{"):
            whole, problem = json.loads(body), ""
        else:
            whole, problem = (_join_anthropic if api == "anthropic" else _join_openai)(_events(body))
        tokens = _tokens(api, whole.get("usage") or {})
        if whole.get("error"):
            return ModelReply({}, tokens, json.dumps(whole["error"]))
        parts = _parts(whole["content"]) if api == "anthropic" else _choice(whole["choices"][0]["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return ModelReply({}, UNREPORTED, f"The reply is not in the form of the {api} API.")
    return ModelReply({"role": "assistant", "parts": parts}, tokens, problem)


def _choice(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    calls = [
        _call(call.get("id", ""), call["function"]["name"], call["function"].get("arguments"))
        for call in message.get("tool_calls") or ()
    ]
    return [*_parts(message.get("content")), *calls]


def _tokens(api: Api, usage: Mapping[str, Any]) -> Tokens:
    if api == "anthropic":
        names = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        return Tokens(*(_count(usage, name) for name in names))
    details = usage.get("prompt_tokens_details") or {}
    written, read = _count(details, "cache_write_tokens"), _count(details, "cached_tokens")
    prompt = _count(usage, "prompt_tokens")
    fresh = None if prompt is None else max(0, prompt - (written or 0) - (read or 0))
    return Tokens(fresh, written, read, _count(usage, "completion_tokens"))


def _count(usage: Mapping[str, Any], name: str) -> int | None:
    value = usage.get(name)
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None


def _events(body: bytes) -> Iterator[dict[str, Any]]:
    for line in body.splitlines():
        if line.startswith(b"data:"):
            try:
                yield json.loads(line[5:])
            except ValueError:
                continue  # The closing [DONE], or a line that was cut off.


def _join_anthropic(events: Iterator[dict[str, Any]]) -> tuple[dict[str, Any], str]:
    blocks: dict[int, dict[str, Any]] = {}
    whole: dict[str, Any] = {"usage": {}}
    problem = "The reply broke off."
    for event in events:
        usage = event.get("message", event).get("usage") or {}  # Running totals, never to be summed.
        whole["usage"] |= {name: value for name, value in usage.items() if value is not None}
        match event.get("type"):
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block = blocks[event["index"]]
                for name in {"text", "thinking", "partial_json"} & event["delta"].keys():
                    block[name] = block.get(name, "") + event["delta"][name]
            case "message_stop":
                problem = ""
            case "error":
                whole["error"] = event.get("error")
    return {**whole, "content": list(blocks.values())}, problem


def _join_openai(events: Iterator[dict[str, Any]]) -> tuple[dict[str, Any], str]:
    calls: dict[int, dict[str, Any]] = {}
    whole: dict[str, Any] = {}
    text, problem = "", "The reply broke off."
    for event in events:
        whole |= {name: event[name] for name in ("usage", "error") if event.get(name)}
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            text += delta.get("content") or ""
            problem = "" if choice.get("finish_reason") else problem
            for piece in delta.get("tool_calls") or ():
                fresh = {"id": piece.get("id", ""), "function": {"name": "", "arguments": ""}}
                function = calls.setdefault(piece.get("index", 0), fresh)["function"]
                for name in function:
                    function[name] += (piece.get("function") or {}).get(name) or ""
    return {**whole, "choices": [{"message": {"content": text, "tool_calls": list(calls.values())}}]}, problem
