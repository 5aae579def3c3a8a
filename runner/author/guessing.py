"""Guesses from names which of a server's tools does which task. The hints are shipped data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import yaml

from runner.author.templates import FOLDER
from runner.spec.text import Json

_OPEN = "TODO"


@dataclass(frozen=True)
class ServerTool:
    name: str
    description: str
    parameters: Mapping[str, Mapping[str, Json]]
    required: tuple[str, ...]

    @classmethod
    def of(cls, listed: Mapping[str, Json]) -> "ServerTool":
        schema = listed.get("inputSchema", {})
        properties, required = schema.get("properties"), schema.get("required")
        given = properties.items() if isinstance(properties, dict) else ()
        parameters = {name: each if isinstance(each, dict) else {} for name, each in given}
        needed = tuple(map(str, required)) if isinstance(required, list) else ()
        return cls(
            listed["name"], listed.get("description", ""), {n: {} for n in needed} | parameters, needed
        )

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(map(self.describe, self.parameters))})"

    def manual(self, full: bool) -> list[str]:
        """Its description on one line or, in full, with those of its parameters."""
        told = (
            f"{name}: {each['description']}"
            for name, each in self.parameters.items()
            if "description" in each
        )
        lines = [*self.description.splitlines(), *told] if full else [self.description]
        return [line for line in lines if line.strip()]

    def describe(self, parameter: str) -> str:
        schema = self.parameters[parameter]
        choices = f": {'|'.join(map(str, schema['enum']))}" if isinstance(schema.get("enum"), list) else ""
        default = f"={schema['default']}" if schema.get("default") not in (None, "") else ""
        return f"{parameter}{'*' if parameter in self.required else ''}{choices}{default}"


@dataclass(frozen=True)
class Guess:
    name: str  # The task.
    call: str | None = None
    description: str = ""
    args: Mapping[str, Json] = field(default_factory=dict)
    open: tuple[str, ...] = ()  # Required parameters that no hint fills.
    unused: tuple[str, ...] = ()


def guesses(tools: Sequence[ServerTool]) -> Iterator[Guess]:
    """No tool is proposed twice."""
    hints = yaml.safe_load((FOLDER / "hints.yaml").read_text(encoding="utf-8"))
    harmless = [tool for tool in tools if not re.search(hints["never"], _snake(tool.name))]
    for task, hint in hints["tasks"].items():
        allowed = [tool for tool in harmless if not re.search(hint.get("unless", "(?!)"), _snake(tool.name))]
        *telling, last = hint["tools"]
        described = [
            tool for tool in allowed if re.search(hint.get("vague_unless", ""), tool.description.lower())
        ]
        named = (
            tool
            for pattern, choices in (*((each, allowed) for each in telling), (last, described))
            for tool in choices
            if re.search(pattern, _snake(tool.name))
        )
        inputs = [*hint["inputs"], *({**each, "optional": True} for each in hints["always"])]
        guess = next(filter(None, (_mapped(task, tool, inputs) for tool in named)), Guess(task))
        harmless = [tool for tool in harmless if tool.name != guess.call]
        yield guess


def _mapped(task: str, tool: ServerTool, inputs: Sequence[Mapping[str, Json]]) -> Guess | None:
    args: dict[str, Json] = {}
    for wanted in inputs:
        free = [name for name in tool.parameters if name not in args]
        fitting = [
            name for pattern in wanted["parameters"] for name in free if re.search(pattern, _snake(name))
        ]
        if fitting:
            name = next((name for name in fitting if name in tool.required), fitting[0])
            args[name] = (
                [wanted["value"]] if tool.parameters[name].get("type") == "array" else wanted["value"]
            )
        elif not wanted.get("optional"):
            return None
    missing = [name for name in tool.required if name not in args]
    unused = tuple(tool.describe(name) for name in tool.parameters if name not in (*args, *missing))
    args |= dict.fromkeys(missing, _OPEN)
    return Guess(task, tool.name, tool.description, args, tuple(map(tool.describe, missing)), unused)


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "_", name).lower()
