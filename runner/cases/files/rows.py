"""Checks a case file's rows and turns them into cases."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from cerberus import Validator, errors

from runner.cases.files.fields import Row, TableText, is_null, mapped, unused_fields
from runner.documents.names import validator_of
from runner.spec.case import Case, CaseFile, Expect
from runner.spec.text import Fault, Json, unknown

_LISTS = ("files", "contains", "optional")
_TASKS = "expect.tasks."
_SEPARATOR = re.compile(r"[|\n]")
_OUTSIDE_REPO = re.compile(r"/|[A-Za-z]:/|\.\.(?:/|$)|\.$")

Report = Callable[[str, str], None]


def to_cases(rows: Sequence[Row], source: CaseFile, faults: list[Fault]) -> tuple[Case, ...]:
    """The cases that `where` keeps. Ids are counted before it, so that a filter renames no case."""
    faults.extend(unused_fields(rows, source))
    defaults = [{"id": str(number), "repo": source.repo} for number in range(1, len(rows) + 1)]
    drafts = [_with(default, mapped(row, source)) for default, row in zip(defaults, rows, strict=True)]
    _normalise(drafts)
    patterns = _patterns(source, drafts, faults)
    checker = _Checker(faults)
    cases = []
    seen: dict[tuple[str, str | None], Row] = {}
    first_by_id: dict[str, Row] = {}
    for row, draft in zip(rows, drafts, strict=True):
        if not all(_matches(pattern, draft.get(key)) for key, pattern in patterns.items()):
            continue
        if (case := checker.case(row, draft)) is None:
            continue
        # A case with no repo is asked in every repo.
        rival = seen.get((case.id, case.repo)) or seen.get((case.id, None))
        if rival := rival or (first_by_id.get(case.id) if case.repo is None else None):
            also = f"row {rival.number} ({rival.place})"
            faults.append(row.fault(f'the id "{case.id}" is also that of {also}; give each case its own'))
        seen.setdefault((case.id, case.repo), row)
        first_by_id.setdefault(case.id, row)
        cases.append(case)
    return tuple(cases)


def _with(defaults: Mapping[str, str | None], draft: dict[str, Any]) -> dict[str, Any]:
    if is_null(draft.get("repo")):
        draft["repo"] = ""
    for key, default in defaults.items():
        value = draft.get(key, "")
        draft[key] = (value.strip() or default) if isinstance(value, str) else value
    return draft


def _normalise(drafts: Sequence[dict[str, Any]]) -> None:
    """All rows go in one document, since cerberus copies its schema for each one that it normalises."""
    for names, coerce in ((("files", "optional"), _as_paths), (("contains",), _as_list)):
        values = {
            (number, key): value
            for number, draft in enumerate(drafts)
            for key, value in draft.items()
            if key.rpartition(".")[2] in names and _rules(key) in (_PATHS, _TEXTS)
        }
        normaliser = Validator({}, allow_unknown={"coerce": coerce})
        for (number, key), value in normaliser.normalized(values).items():
            drafts[number][key] = value


def _patterns(
    source: CaseFile, drafts: Sequence[Mapping[str, Any]], faults: list[Fault]
) -> dict[str, re.Pattern[str]]:
    known = {key for draft in drafts for key in draft}
    patterns = {}
    for key, pattern in source.where.items():
        if drafts and key not in known:
            faults.append(Fault(source.place, '"where" names an ' + unknown("key", key, known)))
        try:
            patterns[key] = re.compile(pattern, re.MULTILINE)
        except re.error as error:
            faults.append(Fault(source.place, f'the "where" pattern of "{key}" is not valid: {error}'))
    return patterns


def _matches(pattern: re.Pattern[str], value: object) -> bool:
    if isinstance(value, list):
        return any(_matches(pattern, item) for item in value)
    return isinstance(value, str) and pattern.search(value) is not None


def _cell_items(cell: str) -> list[str] | None:
    """A JSON list is the way to write an item that holds a separator."""
    try:
        items = json.loads(cell) if cell.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        items = None
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return items
    return [item.strip() for item in _SEPARATOR.split(cell) if item.strip()] or None


def _as_list(value: Any) -> Any:
    if isinstance(value, TableText):
        return _cell_items(value)
    if is_null(value):
        return None
    return [str(value)] if isinstance(value, str) else _plain(value)


def _as_paths(value: Any) -> Any:
    items = _as_list(value)
    if not _is_texts(items):
        return items
    paths = (item.strip().replace("\\", "/") for item in items)
    return list(dict.fromkeys(path and posixpath.normpath(path) for path in paths))


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _plain(value: Any) -> Json:
    if isinstance(value, Mapping):
        return {str(key): _plain(child) for key, child in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else str(value)


def _check_name(field: str, value: object, report: Report) -> None:
    if not isinstance(value, str | None):
        report(field, "must be one piece of text, not a list or a map")


def _check_texts(field: str, value: Any, report: Report) -> None:
    if value is not None and not _is_texts(value):
        report(field, "must be text, or a list of text")
    elif value is not None and "" in value:
        report(field, "holds empty text; remove it")


def _check_paths(field: str, value: Any, report: Report) -> None:
    for path in value if _is_texts(value) else ():
        if _OUTSIDE_REPO.match(path):
            report(field, f'holds "{path}"; write a file\'s path from the root of the repo')


def _check_group(field: str, value: object, report: Report) -> None:
    if not is_null(value) and value not in ({}, ""):
        report(field, 'must be a map; put the paths under "files" or the text under "contains"')


_NAME = {"nullable": True, "check_with": _check_name}
_GROUP = {"nullable": True, "check_with": _check_group}
_PATHS = {"nullable": True, "check_with": [_check_texts, _check_paths]}
_TEXTS = {"nullable": True, "check_with": _check_texts}
_RULES = {"files": _PATHS, "optional": _PATHS, "contains": _TEXTS}


class _Checker:
    """Keeps one flat validator for each set of keys: building one costs far more than using it."""

    def __init__(self, faults: list[Fault]) -> None:
        self._faults = faults
        self._validators: dict[tuple[str, ...], Any] = {}
        self._reported: set[str] = set()

    def case(self, row: Row, draft: Mapping[str, Any]) -> Case | None:
        own = {key: value for key, value in draft.items() if _is_own(key)}
        keys = tuple(own)
        if keys not in self._validators:
            self._validators[keys] = validator_of({key: rules for key in keys if (rules := _rules(key))})
        validator = self._validators[keys]
        if not validator.validate(own, normalize=False):
            self._faults.extend(self._explain(row, validator))
            return None
        return Case(
            id=own["id"],
            inputs={key: _plain(value) for key, value in draft.items() if key not in own},
            repo=own["repo"],
            expect=_expect(own, "expect"),
            task_expects=dict(_task_expects(own)),
            place=row.place,
        )

    def _explain(self, row: Row, validator: Any) -> Iterator[Fault]:
        for key, messages in validator.errors.items():
            if errors.UNKNOWN_FIELD not in validator.document_error_tree[key]:
                yield from (row.fault(f'"{key}" {message}') for message in messages)
            elif not row.from_table or key not in self._reported:  # A header is typed once.
                self._reported.add(key)
                group, _, name = key.rpartition(".")
                known = _LISTS if key.startswith(_TASKS) else (*_LISTS, "tasks")
                yield row.fault(f'under "{group}", {unknown("key", name, known)}')


def _is_own(key: str) -> bool:
    return key in ("id", "repo", "expect") or key.startswith("expect.")


def _rules(key: str) -> Mapping[str, Any] | None:
    group, _, name = key.rpartition(".")
    if key in ("id", "repo"):
        return _NAME
    if key in ("expect", "expect.tasks") or group == "expect.tasks":
        return _GROUP
    return _RULES.get(name) if group == "expect" or group.startswith(_TASKS) else None


def _expect(checked: Mapping[str, Any], group: str) -> Expect | None:
    files, contains, optional = (checked.get(f"{group}.{name}") for name in _LISTS)
    if files is None and not contains and not optional:
        return None
    return Expect(
        None if files is None else tuple(files), tuple(contains or ()) or None, tuple(optional or ())
    )


def _task_expects(checked: Mapping[str, Any]) -> Iterator[tuple[str, Expect]]:
    for key, value in checked.items():
        if key.startswith(_TASKS):
            group = key.rpartition(".")[0]
            if group == "expect.tasks" and value == {}:  # An empty map leaves the task ungraded.
                yield key.removeprefix(_TASKS), Expect()
            elif expect := _expect(checked, group):
                yield group.removeprefix(_TASKS), expect
