"""Reads a function's description from its documentation, and removes documentation from a copy."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile
from pathlib import Path

from runner.cases.source.contents import read_source
from runner.cases.source.functions import Function, functions_in
from runner.cases.source.languages import language_of

_DOCSTRING = re.compile(r"""\s*[rRuU]?("{3}|'{3}|"|')(.*)\1\s*""", re.DOTALL)
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//+|#+|\*+(?!/))|\*+/|</?summary>", re.MULTILINE)
_SECTION = re.compile(r"[@\\]\w|:\w[\w ]*:(?!`)|\w+:$|\.\. |>>>|```|<(?:p|param|returns|remarks)\b|[-=~]{3}")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)[.!?](?=\s|$)")
_MARKUP = (
    (re.compile(r"\{@\w+\s+#?([^{}]*)\}"), r"\1"),
    (re.compile(r"""<\w+ (?:cref|name|langword)="([^"]*)" ?/>"""), r"\1"),
    (re.compile(r"</?(?:code|c|b|i|em|tt)>|(?::\w+)+:(?=`)|`~?\.?"), ""),
)


def first_sentence(function: Function, lines: Sequence[bytes]) -> str:
    """As it is written, but without the function's name where it opens the sentence, as is usual in Go."""
    whole = b"\n".join(lines[line - 1] for line in function.doc_lines).decode(errors="replace")
    inner = found[2] if (found := _DOCSTRING.fullmatch(whole)) else _COMMENT_MARKS.sub("", whole)
    texts = map(str.strip, inner.splitlines())
    paragraph = takewhile(
        lambda text: text and not _SECTION.match(text), dropwhile(lambda text: not text, texts)
    )
    sentence = _SENTENCE_END.split(" ".join(" ".join(paragraph).split()), maxsplit=1)[0]
    return sentence.removeprefix(f"{function.name} ")


def without_markup(sentence: str) -> str:
    for pattern, kept in _MARKUP:
        sentence = pattern.sub(kept, sentence)
    return sentence


def remove_documentation(root: Path, files: Iterable[str]) -> None:
    """That of every function, so that those which are asked for do not stand out. Its lines stay, empty."""
    for file in filter(language_of, files):
        source = read_source(root, file)
        if gone := {line for function in functions_in(file, source) for line in function.doc_lines}:
            lines = source.split(b"\n")
            for line in gone:
                lines[line - 1] = b"\r" if lines[line - 1].endswith(b"\r") else b""
            before = (root / file).stat()
            (root / file).write_bytes(b"\n".join(lines))
            os.utime(root / file, ns=(before.st_atime_ns, before.st_mtime_ns))
