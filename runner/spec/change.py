"""A change to the repo that is made under a tool, to see how soon its answers follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

ChangeStep = Literal["edit", "delete", "rename", "switch"]
CHANGE_STEPS: tuple[ChangeStep, ...] = get_args(ChangeStep)
CHANGE_INPUTS = ("symbol", "query")  # Each holds the name that is asked for.

FileChanges = Mapping[str, Literal["created", "changed", "deleted"]]


@dataclass(frozen=True)
class Change:
    step: ChangeStep
    file: str
    declared: str  # The name that `file` declares beforehand.
    absent: str  # A name that is nowhere beforehand. An edit declares it.
    to: str | None = None  # The file that has the declaration afterwards, if it moves.
