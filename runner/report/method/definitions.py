"""The parts of a backend's definition, in words."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from runner.spec.agent import Member
from runner.spec.backend import Action, Backend, Install, Part, Pick, ReplyRules
from runner.spec.redaction import HIDDEN, looks_secret
from runner.spec.text import Template

_PLACEHOLDER = re.compile(r"\{\{.*?\}\}")


def _command(words: Sequence[Template]) -> str:
    """Quoted as for a shell, except where only a placeholder would need it."""
    bare = ((word.source, _PLACEHOLDER.sub("x", word.source)) for word in words)
    return " ".join(text if shlex.quote(rest) == rest else shlex.quote(text) for text, rest in bare)


def asked_as(action: Action) -> str:
    return ", then ".join(
        _call(each) + (f" ({_picking(each.pick)})" if each.pick else "") for each in action.chain
    )


def _picking(pick: Pick) -> str:
    how = f'the pattern "{pick.pattern.source}"' if pick.pattern else f'the JMESPath "{pick.select}"'
    return f"picking up to {pick.limit} by {how}" + (f" where {pick.when.source}" if pick.when else "")


def _call(action: Action) -> str:
    if action.prompt:
        return action.prompt.source.strip()
    if action.call:
        at = {"at": json.loads(action.at.source)} if action.at else {}
        return f"{action.call} {json.dumps(at | json.loads(action.args.source), ensure_ascii=False)}"
    later = f"; when done again, {_command(action.run_again)}" if action.run_again else ""
    return _command(action.run) + later


def reply_rules(action: Action) -> Iterator[str]:
    for number, call in enumerate(action.first, 1):
        yield from (f"for call {number}, {rule}" for rule in reply_rules(call))
    if action.ok_exit != (0,):
        yield f"good exit codes are {', '.join(map(str, action.ok_exit))}"
    fates = {"an error": action.error_if, "empty": action.empty_if, "capped": action.capped_if}
    yield from (f'{fate} if it matches "{pattern}"' for fate, pattern in fates.items() if pattern)
    if action.reply.block is not None:
        yield f"only text block {action.reply.block} counts"
    yield from (f'"{pattern.source}" is dropped' for pattern in action.reply.drop)
    yield from (f'"{pattern.source}" is hidden from the grader' for pattern in action.reply.ignore)
    yield from _location_rules(action.reply)
    yield from (f'{name} is read by "{pattern}"' for name, pattern in action.metrics.items())


def _location_rules(reply: ReplyRules) -> Iterator[str]:
    if not reply.lines:
        yield "it gives no lines, so it is scored by file"
    if rules := reply.locations:
        if how := " or ".join(f'"{each}"' for each in (*rules.pattern, rules.select) if each):
            yield f"locations are read by {how}"
        if rules.first_line != 1:
            yield f"its first line is line {rules.first_line}"


def installs(backend: Backend) -> str:
    return "; ".join([_packages(backend.install), *map(_part, backend.parts)])


def _packages(install: Install | None) -> str:
    if install is None:
        return "supplied by the user"
    registries = {"pypi": install.pypi, "npm": install.npm, "conda": install.conda}
    registries["model"] = (install.model.name,) if install.model else ()
    named = (f"{name}: {' '.join(packages)}" for name, packages in registries.items() if packages)
    return ", ".join(named) or "installed from packages that were not recorded"


def _part(part: Part) -> str:
    return f"{part.name} ({_packages(part.install)}){f' when {part.when.source}' if part.when else ''}"


def server_start(backend: Backend) -> str:
    if (server := backend.server) is None:
        return ""
    parts = [_command(server.run), server.url.source if server.url else ""]
    given = {"initialized with": server.initialize, "settings": server.settings}
    parts += [f"({name} {value.source})" for name, value in given.items() if json.loads(value.source)]
    parts += [f"(a file is opened for each {' or '.join(server.projects)})"] if server.projects else []
    if ready := server.ready:
        sign = f"it sends {ready.notification}" if ready.notification else f"{ready.call} answers"
        parts += [f"(ready once {sign}" + (f' with "{ready.match.source}")' if ready.match else ")")]
    return " ".join(filter(None, parts))


def settings(backend: Backend) -> Iterator[str]:
    def assigned(values: Mapping[str, str], prefix: str = "") -> Iterator[str]:
        for name, value in values.items():
            yield f"{prefix}{name}={HIDDEN if looks_secret(name, value) else value}"

    yield from assigned(backend.vars, "vars.")
    yield from (
        f"{name} is the program .../{PurePath(path.source).name}" for name, path in backend.programs.items()
    )
    owners: tuple[Backend | Part, ...] = (backend, *backend.parts)
    for owner in owners:
        yield from assigned({name: value.source for name, value in owner.env.items()})
        yield from (f"the file ~/{name}" for name in owner.files)


def offer(member: Member) -> str:
    if not member.command:
        return f"It has the MCP tools {', '.join(member.allow)} of {member.backend}"
    refused = f", refusing {', '.join(member.refuse)}" if member.refuse else ""
    command = f"the command {_command(member.command)}{refused}"
    return f'It has {member.backend} as {command}, described as "{member.usage.strip()}"'
