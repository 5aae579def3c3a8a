"""Writes YAML from the shipped templates, which hold the comments and every name of a task or a tool."""

import re
import sys

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runner.shipped import ROOT
from runner.spec.text import Json

FOLDER = ROOT / "reports" / "templates" / "author"
_PLAIN = re.compile(
    r"(?!(?i:true|false|null|yes|no|on|off|y|n)\Z)(?:[A-Za-z_/]|--?[A-Za-z])[\w./=@-]*", re.ASCII
)


def fill(template: str, **values: object) -> str:
    """Its own delimiters are `<< >>` and `<% %>`, so that a spec's placeholders pass through."""
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
    )
    environment.filters.update(yaml=as_yaml, comment=as_comment)
    return environment.get_template(template).render(values)


def as_yaml(value: Json) -> str:
    """On one line, with every string still a string."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    style = '"' if isinstance(value, str) else None
    dumped = yaml.safe_dump(value, default_style=style, width=sys.maxsize, allow_unicode=True)
    return dumped.partition("\n")[0]


def as_comment(text: str, most: int = 110) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= most else line[: most - 3] + "..."
