"""GNU Global and cscope, run through the shipped definitions."""

import json
import shutil

import pytest
from project import only

C = {
    "lib/sum.c": "int add_up(int a, int b)\n{\n\treturn a + b;\n}\n",
    "main.c": "/* add_up */\nint run_all(void)\n{\n\treturn add_up(1, 2);\n}\n",
}
PYTHON = {
    "lib/my sum.py": "def add_up(a, b):\n    return a + b\n",
    "main.py": "# add_up\ndef run_all():\n    pass\n    return add_up(1, 2)\n",
}
TYPESCRIPT = {
    "lib/sum.ts": "export interface add_up {\n  total: number;\n}\n",
    "main.ts": "// add_up\n// Used only as a type.\nexport function runAll(\n  sum: add_up,\n) {}\n",
}
needs_cscope = pytest.mark.skipif(not shutil.which("cscope"), reason="needs cscope")


@pytest.mark.parametrize(
    ("backend", "files"),
    [
        pytest.param("cscope", C, marks=needs_cscope),
        pytest.param("cscope-updating", C, marks=needs_cscope),
        pytest.param("global", C | PYTHON | TYPESCRIPT, marks=pytest.mark.registry),
    ],
)
def test_it_builds_and_answers_by_line(project, backend, files):
    shutil.rmtree(project.repo)
    for name, text in files.items():
        (project.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (project.repo / name).write_text(text)
    declarations = [f"{name}:1" for name in files if name.startswith("lib/")]
    uses = [f"{name}:4" for name in files if name.startswith("main.")]
    answers = {
        "go-to-definition": {"locations": declarations},
        "find-uses": {"locations": uses, "optional": declarations},
        "find-callers": {"locations": uses},
    }
    case = {"id": "sum", "symbol": "add_up", "file": "main.c", "expect": {"tasks": answers}}
    spec = {
        "include": ["builtin:scenarios.yaml"],
        "repos": {"small": {"source": {"path": "repo"}, "language": "c"}},
        "scenarios": {"ask": {"setup": ["index"], "measure": list(answers), "cases": [case], "warmup": 0}},
        "matrix": [{"scenarios": ["cold-index", "ask"], "repos": ["small"], "backends": [backend]}],
    }
    project.path.write_text(json.dumps(spec))
    rows = only(project.run(runs=1), warmup=False)
    assert [(row["task"], row["grade"]) for row in rows] == [(task, "exact") for task in ("index", *answers)]
