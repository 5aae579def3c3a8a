"""What a row holds under `expect`: its forms, its rules, and the expectation that it makes."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from cerberus import Validator

from runner.cases.files import spans
from runner.cases.files.fields import LISTS, JsonNull, TableText, is_null
from runner.spec.case import Expect, Location

TASKS = "expect.tasks."
RELEVANCE = "expect.relevance"
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_URL = re.compile(r"https?://")
_SEPARATOR = re.compile(r"[|\n]")
_OUTSIDE_REPO = re.compile(r"/|[A-Za-z]:/|\.\.(?:/|$)|\.$")
_FROM_THE_ROOT = "write a file's path from the root of the repo"

Report = Callable[[str, str], None]


def normalise(drafts: Sequence[dict[str, Any]], paths: Mapping[str, str]) -> None:
    """All rows go in one document, since cerberus copies its schema for each one that it normalises."""
    coercions = {
        "files": partial(_as_paths, paths=paths, lines=False),
        "optional": partial(_as_paths, paths=paths, lines=True),
        "locations": partial(as_locations, paths=paths),
        "contains": _as_list,
    }
    for name, coerce in coercions.items():
        values = {
            (number, key): value
            for number, draft in enumerate(drafts)
            for key, value in draft.items()
            if key.rpartition(".")[2] == name and rules(key) not in (None, _GROUP)
        }
        normaliser = Validator({}, allow_unknown={"coerce": coerce})
        for (number, key), value in normaliser.normalized(values).items():
            drafts[number][key] = value


def rules(key: str) -> Mapping[str, Any] | None:
    group, _, name = key.rpartition(".")
    if key in ("expect", "expect.tasks") or group == "expect.tasks":
        return _GROUP
    return _RULES.get(name) if group == "expect" or group.startswith(TASKS) else None


def expectation(checked: Mapping[str, Any], group: str) -> Expect | None:
    files, locations, contains, optional = (checked.get(f"{group}.{name}") for name in LISTS)
    if files is None and locations is None and not contains and not optional:
        return None
    return Expect(
        files=None if files is None else tuple(files),
        locations=None if locations is None else tuple(dict.fromkeys(map(_location, locations))),
        contains=tuple(contains or ()) or None,
        optional=tuple(optional or ()),
    )


def task_expectations(checked: Mapping[str, Any]) -> Iterator[tuple[str, Expect]]:
    for key, value in checked.items():
        if key.startswith(TASKS):
            group = key.rpartition(".")[0]
            if group == "expect.tasks" and value == {}:  # An empty map leaves the task ungraded.
                yield key.removeprefix(TASKS), Expect()
            elif expect := expectation(checked, group):
                yield group.removeprefix(TASKS), expect


def _json_list(text: str) -> list[Any] | None:
    """In a cell, it is the way to write a map, or an item that holds a separator."""
    try:
        items = json.loads(text) if text.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        return None
    return items if isinstance(items, list) and all(isinstance(item, str | dict) for item in items) else None


def _as_list(value: Any) -> Any:
    if isinstance(value, TableText):
        if (listed := _json_list(value)) is not None:
            return listed
        return [item.strip() for item in _SEPARATOR.split(value) if item.strip()] or None
    if is_null(value):
        return None
    items = value if isinstance(value, list) else [value]
    return [
        None if isinstance(item, JsonNull) else str(item) if isinstance(item, str) else item for item in items
    ]


def as_locations(value: Any, paths: Mapping[str, str], *, lines: bool = True) -> list[Any] | None:
    """Each as a map with `at`, if it can be read as one. Data sets often keep such a list as JSON in a string."""
    items = _json_list(value) if isinstance(value, str) else None
    if items is None and (items := _as_list(value)) is None:
        return None
    maps = ({"at": item} if isinstance(item, str) else spans.from_map(item, lines=lines) for item in items)
    return [
        {**item, "at": spans.rewritten(str(item["at"]), paths)} if _has_at(item) else item for item in maps
    ]


def _has_at(item: object) -> bool:
    return isinstance(item, Mapping) and isinstance(item.get("at"), str)


def _as_paths(value: Any, paths: Mapping[str, str], *, lines: bool) -> Any:
    items = as_locations(value, paths, lines=lines)
    if items is None or not all(_has_at(item) and len(item) == 1 for item in items):
        return items
    texts = (_with_slashes(item["at"]) for item in items)
    return list(
        dict.fromkeys(text if not text or _URL.match(text) else posixpath.normpath(text) for text in texts)
    )


def _with_slashes(path: str) -> str:
    return path.strip().replace("\\", "/")


def _location(item: object) -> Location:
    """Raises ValueError with a message for the user."""
    given: Mapping[str, Any] = item if isinstance(item, Mapping) else {"at": item}
    if not isinstance(given.get("at"), str) or given.keys() - {"at", "relevance"}:
        raise ValueError(
            "write PATH:LINE, PATH:FIRST-LAST, or a map such as {at: PATH:LINE, relevance: 2}"
            " or {path: PATH, line: FIRST, end: LAST}"
        )
    if _URL.match(given["at"]):
        raise ValueError(
            f'"{given["at"]}" does not link to lines; write HOST/OWNER/NAME/blob/COMMIT/PATH#L1-L9'
        )
    typed = str(given.get("relevance", 1)).strip()
    relevance = float(typed) if _NUMBER.fullmatch(typed) else -1.0
    if not (relevance.is_integer() and 0 <= relevance <= 1000):
        raise ValueError(f'the relevance of "{given["at"]}" must be a whole number from 0 to 1000')
    return Location.parse(_with_slashes(given["at"]), int(relevance))


def leaves_repo(values: Mapping[str, Any]) -> bool:
    items = (item for key in ("expect.files", "expect.locations") for item in values.get(key) or ())
    paths = (item["at"] if _has_at(item) else item for item in items)
    return any(isinstance(path, str) and _OUTSIDE_REPO.match(path) for path in paths)


def checked_location(item: object) -> Location:
    """Raises ValueError with a message for the user."""
    location = _location(item)
    if _OUTSIDE_REPO.match(location.path):
        raise ValueError(f'"{location.path}" is not in the repo; {_FROM_THE_ROOT}')
    return location


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _check_texts(field: str, value: Any, report: Report) -> None:
    if value is not None and not _is_texts(value):
        report(field, "must be text, or a list of text")
    elif value is not None and "" in value:
        report(field, "holds empty text; remove it")


def _check_paths(field: str, value: Any, report: Report) -> None:
    for path in value if _is_texts(value) else ():
        if _OUTSIDE_REPO.match(path):
            report(field, f'holds "{path}"; {_FROM_THE_ROOT}')
        elif _URL.match(path):
            report(field, f'holds the link "{path}"; map links to "expect.locations"')


def _check_locations(field: str, value: Any, report: Report) -> None:
    for item in value or ():
        try:
            _check_paths(field, [_location(item).path], report)
        except ValueError as error:
            report(field, f"has a faulty item: {error}")


def _check_group(field: str, value: object, report: Report) -> None:
    if not is_null(value) and value not in ({}, ""):
        report(field, 'must be a map; put the paths under "files" or the text under "contains"')


_GROUP = {"nullable": True, "check_with": _check_group}
_PATHS = {"nullable": True, "check_with": [_check_texts, _check_paths]}
_RULES = {
    "files": _PATHS,
    "optional": _PATHS,
    "contains": {"nullable": True, "check_with": _check_texts},
    "locations": {"nullable": True, "check_with": _check_locations},
}
