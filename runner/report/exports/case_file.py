"""Cases as a YAML case file, to read or to check in."""

from collections.abc import Sequence

import yaml

from runner.spec.case import Case, Expect, Location
from runner.spec.text import Json


def to_case_file(repo: str, cases: Sequence[Case]) -> str:
    keys = "; ".join(dict.fromkeys(case.key or "the spec" for case in cases))
    rows = [_row(repo, case) for case in cases]
    comment = " ".join(f"# {repo}. The answers come from: {keys}.".split())
    return (
        f"{comment}\n{yaml.safe_dump(rows, sort_keys=False, allow_unicode=True, width=120)}" if rows else ""
    )


def _row(repo: str, case: Case) -> Json:
    tasks = {task: _expect(expect) for task, expect in case.task_expects.items() if expect != case.expect}
    expect = {**_expect(case.expect or Expect()), **({"tasks": tasks} if tasks else {})}
    return {"id": case.id, "repo": repo, **case.inputs, **({"expect": expect} if expect else {})}


def _expect(expect: Expect) -> Json:
    locations = expect.locations and [_location(each) for each in expect.locations]
    fields = {
        "files": expect.files,
        "locations": locations,
        "contains": expect.contains,
        "optional": expect.optional or None,
    }
    return {name: list(values) for name, values in fields.items() if values is not None}


def _location(location: Location) -> Json:
    return (
        str(location) if location.relevance == 1 else {"at": str(location), "relevance": location.relevance}
    )
