"""Admits read-only command lines, and writes them out again so that a shell has nothing left to expand."""

import glob
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from runner.agents.confinement import RefusedError, confine, confine_pattern, is_inside


@dataclass(frozen=True)
class _Options:
    """Those that neither write, run a program, follow links nor take names from a file."""

    flags: str = ""
    valued: str = ""
    long: str = ""


_SEARCH_LONG = (
    "line-number ignore-case count files-with-matches fixed-strings word-regexp invert-match only-matching "
    "no-filename with-filename color= max-count= context= after-context= before-context="
)
_PROGRAMS = {
    "cat": _Options("nbs"),
    "cut": _Options("s", "dfcb"),
    "echo": _Options("ne"),
    "find": _Options(),
    "grep": _Options(
        "rniIlLcvwxoEFPhHsqa",
        "ABCme",
        f"{_SEARCH_LONG} recursive extended-regexp include= exclude= exclude-dir=",
    ),
    "head": _Options("q0123456789", "nc"),
    "ls": _Options("laAhR1dtSrFp"),
    "nl": _Options("", "b"),
    "pwd": _Options(),
    "sed": _Options("n"),
    "sort": _Options("nrufhVbs", "kt"),
    "tail": _Options("q0123456789", "nc"),
    "tr": _Options("dsc"),
    "uniq": _Options("cdui"),
    "wc": _Options("lwcm"),
}
_FIND_FLAGS = re.compile(r"-(not|o|or|a|and|print|print0|prune|empty)|[!()]")
_FIND_VALUED = re.compile(r"-(i?name|i?path|i?regex|type|maxdepth|mindepth|size)")
_LINE_RANGES = re.compile(r"(\d+(,(\d+|\$))?p;?)+")
_TOKEN = re.compile(
    r"""[ \t]*(?:
        (?P<redirect>2>[ ]?/dev/null|2>&1)(?![^\s|;&])
      | (?P<operator>\|\||&&|[|;\n])
      | (?P<word>(?:'[^']*'|"(?:[^"\\`$]|\\.|\$(?![\w({]))*"|\\.|[^\s'"\\|&;<>()`$])+)
    )""",
    re.VERBOSE,
)
RULES = (
    f"Only these programs run, with their common read-only options: {', '.join(_PROGRAMS)} "
    "(sed only as sed -n 'FROM,TOp'). They may be joined by |, &&, || and ;, after one leading `cd DIR &&`. "
    "There are no variables, substitutions or redirections, and no paths outside the working directory."
)


def admit(command: str, root: Path) -> str:
    """The same command, fully quoted. Raises RefusedError."""
    tokens = list(_tokens(command.strip().removesuffix(";").rstrip()))
    base = confine(".", root)
    if len(tokens) > 3 and tokens[0][1] == "cd" and tokens[1][0] == "word" and tokens[2][1] == "&&":
        base = confine(shlex.split(tokens[1][1])[0], root)
        if not base.is_dir():
            raise RefusedError(f"Refused: {tokens[1][1]} is not a directory.")
        tokens = tokens[3:]
    pieces: list[str] = []
    argv: list[str] = []
    redirects: list[str] = []
    for kind, text in [*tokens, ("operator", "")]:
        if kind == "word":
            argv += _expand(text, root, base)
        elif kind == "redirect":
            redirects.append(text)
        else:
            for path in _paths(argv):
                confine(path, root, base)
            pieces += [shlex.join(argv), *redirects, text.replace("\n", ";")]
            argv, redirects = [], []
    return f"(cd {shlex.quote(str(base))} && {' '.join(pieces)})"


def _refusal(what: str) -> RefusedError:
    return RefusedError(f"Refused: {what}. {RULES}")


def _tokens(command: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(command):
        match = _TOKEN.match(command, position)
        if not match or "\0" in match[0]:
            raise _refusal(command[position:][:40].strip())
        assert match.lastgroup
        yield match.lastgroup, match[match.lastgroup]
        position = match.end()


def _expand(word: str, root: Path, base: Path) -> list[str]:
    (text,) = shlex.split(word)
    if text != word or not re.search(r"[*?\[]", word):
        return [text]
    confine_pattern(word, root, base)
    return sorted(name for name in glob.glob(word, root_dir=base) if is_inside(base / name, root)) or [word]


def _paths(argv: list[str]) -> list[str]:
    """The arguments that name files."""
    if not argv or argv[0] not in _PROGRAMS:
        raise _refusal(argv[0] if argv else "an empty command")
    program, *arguments = argv
    if program == "find":
        return _find_paths(arguments)
    operands, used = _operands(program, arguments)
    if program == "sed" and not (operands and _LINE_RANGES.fullmatch(operands[0])):
        raise _refusal("this sed script")
    if program == "uniq" and len(operands) > 1:
        raise _refusal("uniq with a file to write")
    if program in ("echo", "tr"):
        return []
    return operands[1:] if program == "sed" or (program == "grep" and "e" not in used) else operands


def _operands(program: str, arguments: list[str]) -> tuple[list[str], set[str]]:
    options = _PROGRAMS[program]
    operands: list[str] = []
    used: set[str] = set()
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            operands += rest
        elif argument == "-" or not argument.startswith("-") or program == "echo":
            operands.append(argument)
        elif argument.startswith("--"):
            if "".join(argument[2:].partition("=")[:2]) not in options.long.split():
                raise _refusal(f"{program} {argument}")
        elif tail := argument[1:].lstrip(options.flags):
            if tail[0] not in options.valued:
                raise _refusal(f"{program} -{tail[0]}")
            used.add(tail[0])
            value = tail[1:] or next(rest, "")
            if operands and "/" in value:  # After an operand, BSD programs take it for a file.
                operands.append(value)
    return operands, used


def _find_paths(arguments: list[str]) -> list[str]:
    paths = []
    rest = iter(arguments)
    for argument in rest:
        if _FIND_VALUED.fullmatch(argument):
            next(rest, None)
        elif not _FIND_FLAGS.fullmatch(argument):
            if argument.startswith("-"):
                raise _refusal(f"find {argument}")
            paths.append(argument)
    return paths
