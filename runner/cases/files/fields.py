"""A case file's rows, and the mapping from its columns to the keys of a case."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from runner.documents.nodes import Text
from runner.spec.case import CaseFile, LeftOut
from runner.spec.text import Fault, Place, SpecError, unknown

MAX_ROWS = 100_000
LISTS = ("files", "locations", "contains", "optional")  # What an expectation holds.
_EXPECT = re.compile(r"expect(?:ed|s|ations?)?[ _.-]*(file|path|location|contain|optional)?s?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    values: Mapping[str, Any]
    place: Place
    number: int  # As the user counts it: a spreadsheet's row, or the position in a list.
    from_table: bool = False

    def fault(self, message: str) -> Fault:
        return Fault(self.place, f"row {self.number}: {message}")


@dataclass
class Draft:
    """A row on its way to a case."""

    row: Row
    values: dict[str, Any]  # Under our keys.
    is_judgement: bool = False  # Other rows may hold more of its case's answer.
    is_judged: bool = False  # Its answer comes from another file.
    patch: str = ""
    commit: str | None = None  # That of its links.
    left_out: LeftOut | None = None
    fault: str = ""

    @property
    def has_id(self) -> bool:
        given = self.values.get("id", "")
        return not isinstance(given, JsonNull) and bool(str(given).strip())


class TableText(str):
    """A table's cell, which can also stand for a list."""


def check_row_count(count: int, place: Place) -> None:
    if count > MAX_ROWS:
        message = f"there are more rows than the limit of {MAX_ROWS:,}; split the file"
        raise SpecError([Fault(place, message)])


def column_name(typed: str) -> str:
    """A table's header without the letter case and the stray spaces that people give it."""
    return ".".join(" ".join(part.split()) for part in typed.lower().strip("\ufeff\u200b").split("."))


def letters(name: str) -> str:
    """What `start_line`, `startLine` and `Start Line` have in common."""
    return re.sub("[^a-z]", "", name.lower())


class JsonNull(Text):
    """No value. In YAML, `null` may be a word to search for."""


def is_null(value: object) -> bool:
    return value is None or (isinstance(value, Text) and value.is_null)


def follow(node: Any, path: str) -> list[Any]:
    """What lies at a dotted path. `*` is every item, a number is one, and a key may itself hold dots."""
    if isinstance(node, Mapping) and path in node:
        return [node[path]]
    step, _, rest = path.partition(".")
    children: list[Any] = []
    if isinstance(node, Mapping):
        children = list(node.values()) if step == "*" else [node[step]] if step in node else []
    elif isinstance(node, list):
        children = [item for index, item in enumerate(node) if step in ("*", str(index))]
    return [found for child in children for found in follow(child, rest)] if rest else children


def mapped(row: Row, source: CaseFile, used: Set[str]) -> dict[str, Any]:
    """The row under our keys. What lies under `expect` has flat, dotted keys such as `expect.files`."""
    paths = {key: own_path(row, path) for key, path in source.fields.items()}
    taken = {*paths, *paths.values(), *(own_path(row, path) for path in source.relevance)}
    values: dict[str, Any] = {}
    for key, value in row.values.items():
        if key not in taken:
            values.update(_flat(str(key), value))
    for key, path in paths.items():
        if found := follow(row.values, path):
            values.update(_flat(key, _joined(found) if "*" in path.split(".") else found[0]))
    for key in [key for key in values if expectation_key(key) and key not in used]:
        if not any(path.startswith(f"{key}.") for path in paths.values()):
            values = {**dict(_respelt(key, values[key])), **values}
    return values


@lru_cache(1024)
def expectation_key(name: str) -> str | None:
    """The key that a name such as `expect_files` or `Expected Paths` stands for."""
    if not (found := _EXPECT.fullmatch(name)):
        return None
    stem = (found[1] or "").lower().replace("path", "file")
    return "expect" + next((f".{each}" for each in LISTS if stem and each.startswith(stem)), "")


def _respelt(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A bare `expected` may hold files or text, so it counts only as a map of our own keys."""
    meant = expectation_key(key)
    if meant == "expect" and not (isinstance(value, Mapping) and value.keys() <= {*LISTS, "tasks"}):
        return
    if meant and not key.startswith("expect."):
        yield from _flat(meant, value)


def unused_fields(rows: Sequence[Row], source: CaseFile) -> Iterator[Fault]:
    """A row may lack a mapped field, but one that every row lacks is a slip in the mapping."""
    for key, path in (*source.fields.items(), *(("relevance", path) for path in source.relevance)):
        if rows and not any(follow(row.values, own_path(row, path)) for row in rows):
            known = {known for row in rows[:100] for known in _paths(row.values)}
            problem = unknown("column" if rows[0].from_table else "field", path, known)
            yield Fault(source.place, f'"{key}" is in no row of {rows[0].place.file}: {problem}')


def own_path(row: Row, path: str) -> str:
    return column_name(path) if row.from_table else path


def _joined(found: list[Any]) -> list[Any]:
    present = (value for value in found if not is_null(value))
    return [item for value in present for item in (value if isinstance(value, list) else [value])]


def _flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    parts = key.split(".")
    is_group = parts == ["expect"] or (parts[:2] == ["expect", "tasks"] and not _ends_in_list(parts))
    if is_group and isinstance(value, Mapping) and value:
        for name, child in value.items():
            yield from _flat(f"{key}.{name}", child)
    else:
        yield key, value


def _ends_in_list(parts: list[str]) -> bool:
    return len(parts) > 3 and parts[-1] in LISTS


def _paths(node: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield prefix + key
            yield from _paths(value, f"{prefix}{key}.")
    elif isinstance(node, list):
        for item in node:
            yield from _paths(item, f"{prefix}*.")
