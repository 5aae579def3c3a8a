"""A report as Markdown."""

import re
from collections.abc import Iterable

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from runner.report.document import Chapter, Report
from runner.report.wording import one_line, with_mark, word
from runner.shipped import ROOT

# Only what could start markup, so that ordinary names read the same in the raw file.
_MARKUP = re.compile(
    r"""
      [`*|~$]
    | \\(?=[!-/:-@\[-`{-~]|$)           # A backslash that would escape something.
    | (?<![^\W_])_ | _(?![^\W_])        # An underscore at the edge of a word.
    | <(?=\S)
    | &(?=\#?\w+;)
    | (?<=\])[(:] | \[(?=[\^!]|[ xX]\]) # A link, a link's definition, a footnote, an alert or a tick box.
    | :(?=//) | (?<=\bwww)\.            # An address that would become a link.
    | (?<!\S)\#(?=\#*$)                 # What would close a heading.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>+=-]))")


def to_markdown(report: Report) -> str:
    return _template("report.md.jinja").render(report=report)


def chapters_to_markdown(title: str, chapters: Iterable[Chapter]) -> str:
    """A document of these chapters alone."""
    return to_markdown(Report(title, (), (), tuple(chapters), ()))


def _template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(ROOT / "reports" / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(inline=inline, block=block, word=word, marked=with_mark)
    return environment.get_template(name)


def inline(text: str) -> str:
    """Text that stays text in a heading or a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def block(text: str) -> str:
    """Text that stays text at the start of a line."""
    return _BLOCK_START.sub(r"\g<0>\\", inline(text))
