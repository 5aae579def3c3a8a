"""A call as a record gives it: whole, but for arguments that hold a quoted question or text picked from a reply."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace

from runner.spec.backend import Action
from runner.spec.placeholders import json_strings
from runner.spec.text import Json
from runner.store.records import Call

LEFT_OUT = "[left out]"
_NAME = re.compile(r"[\w./:@#$%=~*,{}\[\]-]{0,400}", re.ASCII)
# Sought in a template's source, since its filters can change a value past finding.
_PICKED, _CASE = re.compile(r"\bpicked\b"), re.compile(r"\bcase\b")


def is_name(value: Json) -> bool:
    """A symbol, a path, a glob or an option. With a space, a quote or a parenthesis, it may be code."""
    return isinstance(value, str) and bool(_NAME.fullmatch(value))


def own(made: str, action: Action | None, is_quoted: bool) -> str:
    """A sample's own call. `is_quoted` says that its question is another project's text."""
    if action and not (is_quoted or action.first):
        return made
    return _kept(made, (action, action.again()) if action else (), is_quoted)


def earlier(calls: tuple[Call, ...], action: Action | None, is_quoted: bool) -> tuple[Call, ...]:
    """Which link of the chain made a call is not stored, but for the first."""
    links = action.chain if action else ()
    return tuple(
        replace(
            call,
            command=_kept(call.command, links[1:] if place else links[:1], is_quoted),
            raw_reply=LEFT_OUT,
        )
        for place, call in enumerate(calls)
    )


def _kept(made: str, actions: tuple[Action, ...], is_quoted: bool) -> str:
    """Only what every action that could have made the call lets it keep."""
    calling = [action for action in actions if action.call and made.startswith(f"{action.call} {{")]
    fitted = False
    for action in calling or [action for action in actions if action.run]:
        with suppress(ValueError):  # It has other arguments than this action.
            made, fitted = (_tool_call if calling else _command)(made, action, is_quoted), True
    return made if fitted else LEFT_OUT


def _command(made: str, action: Action, is_quoted: bool) -> str:
    pairs = zip(shlex.split(made), action.run, strict=True)
    return shlex.join(_argument(word, template.source, is_quoted) for word, template in pairs)


def _tool_call(made: str, action: Action, is_quoted: bool) -> str:
    given = json.loads(made.removeprefix(f"{action.call} "))
    written = {"at": action.at and json.loads(action.at.source), **json.loads(action.args.source)}
    return f"{action.call} {json.dumps(_argument(given, written, is_quoted), ensure_ascii=False)}"


def _argument(value: Json, written: Json, is_quoted: bool) -> Json:
    if isinstance(value, dict) and isinstance(written, dict):
        return {key: _argument(item, written.get(key, written), is_quoted) for key, item in value.items()}
    source = "\n".join(json_strings(written))
    if is_quoted and _CASE.search(source):
        return LEFT_OUT
    return _names_only(value) if _PICKED.search(source) else value


def _names_only(value: Json) -> Json:
    if isinstance(value, dict):
        return {_names_only(key): _names_only(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_names_only, value))
    return LEFT_OUT if isinstance(value, str) and not is_name(value) else value
