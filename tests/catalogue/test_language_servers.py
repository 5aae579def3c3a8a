"""The shipped language servers' definitions, and the lightest of them for real."""

import json

import pytest
from project import only

from runner.load.loader import load_spec

SHAPES = """\
class Circle:
    def area(self):
        return 3


class Square:
    def area(self):
        return 4
"""
USER = """\
from shop.shapes import Circle, Square


def first():
    return "é😀", Square().area()


def second():
    return Circle().area()
"""
DECLARED = {"file": "src/shop/shapes.py", "line": 7, "column": 9, "symbol": "area"}
CASES = {
    "go-to-definition": {
        "file": "tests/use.py",
        "line": 5,
        "column": 27,
        "expect": {"locations": ["src/shop/shapes.py:7"]},
    },
    "find-uses": {**DECLARED, "expect": {"locations": ["tests/use.py:5"]}},
    "find-callers": {**DECLARED, "expect": {"locations": ["tests/use.py:4-5"]}},
    "find-symbol": {"symbol": "Square", "expect": {"files": ["src/shop/shapes.py"]}},
    "references": {**DECLARED, "symbol": "Square", "expect": {"files": ["tests/use.py"]}},
    "file-overview": {**DECLARED, "expect": {"contains": ["Circle", "Square", "area"]}},
}


def test_each_declares_its_languages_and_readiness_and_does_every_task():
    servers = [each for each in load_spec("builtin:spec/quick.yaml").backends.values() if each.speaks_lsp]
    assert len({each.family for each in servers}) == 9
    assert [each.name for each in servers if not (each.languages and each.server.ready)] == []
    assert [each.name for each in servers if not all(map(each.action, CASES))] == []


@pytest.mark.registry
def test_a_real_server_tells_two_methods_of_one_name_apart(project):
    for name, text in {
        "src/shop/__init__.py": "",
        "src/shop/shapes.py": SHAPES,
        "tests/use.py": USER,
    }.items():
        (project.repo / name).parent.mkdir(exist_ok=True)
        (project.repo / name).write_text(text, encoding="utf-8")
    scenarios = {
        task: {
            "setup": ["start"],
            "measure": [task],
            "cases": [{"id": "one", **case}],
            "warmup": 0,
            "runs": 1,
        }
        for task, case in CASES.items()
    }
    spec = {
        "include": ["builtin:backends.yaml"],
        "repos": {"shop": {"source": {"path": "repo"}}},
        "scenarios": scenarios,
        "matrix": [{"scenarios": list(scenarios), "repos": ["shop"], "backends": ["ty", "gopls"]}],
    }
    project.path.write_text(json.dumps(spec, ensure_ascii=False), encoding="utf-8")
    rows = project.run()
    assert {row["task"]: row["grade"] for row in only(rows, backend="ty")} == dict.fromkeys(CASES, "exact")
    assert {row["status"] for row in only(rows, backend="gopls")} == {"na"}
