"""Rewrites the key reference at the end of docs/spec.md from the schemas and the registry of metrics."""

import json
from collections.abc import Iterator
from pathlib import Path

from runner.documents import schema
from runner.spec.metrics import METRICS, Metric
from runner.spec.text import Json

PAGE = Path(__file__).with_name("spec.md")
MARK = "<!-- Generated from schemas/ by docs/key_reference.py; edit those, not what follows. -->\n"

_TITLES = {"tasks": "expect for a task", "reports": "section"}
_COUNTS = {
    "right": "Right replies",
    "replies": "All replies",
    "first": "First replies",
    "cases": "Each case once",
}
_WORDS = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "boolean",
    "object": "map",
}


def page() -> str:
    tables: dict[str, str] = {}
    _describe("file", schema.read(schema.SPEC), schema.SPEC, tables)
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(tables.values()) + _metrics()


def _metrics() -> str:
    head = (
        "\n### Metrics\n\nWhat a layout's `metric` can be. The first statistic is the default."
        " [figures.md](figures.md#which-samples-count) says more of what counts.\n\n"
        "| Metric | Meaning | Counts | Statistics |\n|---|---|---|---|\n"
    )
    return head + "".join(map(_metric, METRICS.values()))


def _metric(metric: Metric) -> str:
    about = f"Of agent lanes. {metric.about}" if metric.is_of_lanes else metric.about
    counts = _COUNTS[metric.counts] if metric.source == "samples" else ""
    return f"| `{metric.name}` | {about} | {counts} | {', '.join(metric.statistics)} |\n"


def _describe(name: str, shape: Json, file: str, tables: dict[str, str]) -> str:
    """Adds the table of a map's keys, and gives a link to it."""
    title = _TITLES.get(name, name).replace("_", " ").capitalize()
    if title not in tables:
        tables[title] = ""  # Keeps its place before the maps that it holds.
        keys = {
            **shape["properties"],
            **dict(zip(["case.INPUT"], shape.get("patternProperties", {}).values(), strict=False)),
        }
        rows = [
            _row(key, value, key in shape.get("required", ()), file, tables) for key, value in keys.items()
        ]
        head = f"\n### {title}\n\n{shape['description']}\n\n| Key | Value | Meaning |\n|---|---|---|\n"
        tables[title] = head + "".join(rows)
    return f"[{title.lower()}](#{title.lower().replace(' ', '-')})"


def _row(key: str, shape: Json, required: bool, file: str, tables: dict[str, str]) -> str:
    kinds = " or ".join(dict.fromkeys(_kinds(key, shape, file, tables)))
    default = f" Default: `{json.dumps(shape['default'])}`." if "default" in shape else ""
    meaning = f"{'Required. ' if required else ''}{shape['description']}{default}".replace("|", "\\|")
    return f"| `{key}` | {kinds} | {meaning} |\n"


def _kinds(name: str, shape: Json, file: str, tables: dict[str, str]) -> Iterator[str]:
    types = [shape["type"]] if isinstance(shape.get("type"), str) else shape.get("type", [])
    if "$ref" in shape:
        other, _, definition = shape["$ref"].partition("#/$defs/")
        target = schema.read(other or file)
        name = definition or name
        yield from _kinds(name, target["$defs"][definition] if definition else target, other or file, tables)
    elif "enum" in shape:
        yield ", ".join(f"`{choice}`" for choice in shape["enum"])
        return
    elif not types:
        for branch in ("else", "then"):
            yield from _kinds(name, shape.get(branch, {}), file, tables) if branch in shape else ()
    for kind in types:
        inner = shape.get({"array": "items", "object": "additionalProperties"}.get(kind, ""))
        if kind == "object" and "properties" in shape:
            yield _describe(name, shape, file, tables)
        elif isinstance(inner, dict):
            items = " or ".join(dict.fromkeys(_kinds(name, inner, file, tables)))
            yield f"{'list' if kind == 'array' else 'map'} of {items}"
        elif "string" not in types or kind == "string":
            yield _WORDS[kind]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
