"""The patterns and rules that the catalogue holds for each language, run by the real ripgrep and ast-grep."""

import json
import os
from pathlib import Path

import pytest

from runner.cases.source.languages import LANGUAGES
from runner.load.loader import load_spec
from runner.provision.cache import Cache

# For each language: a suffix, a file that declares the method `boil`, and one that calls it on its last line.
SOURCES = {
    "python": (
        "py",
        "class Pot:\n    def boil(self):\n        pass",
        "def f(p):\n    # p.boil() makes the static boil\n    p.boil()",
    ),
    "go": ("go", "package a\nfunc (p Pot) boil() {}", "package a\n// p.boil()\nfunc f(p Pot) { p.boil() }"),
    "rust": ("rs", "impl Pot {\n    pub fn boil(&self) {}\n}", "// p.boil()\nfn f(p: Pot) { p.boil(); }"),
    "typescript": (
        "tsx",
        "class Pot {\n  boil(): void {\n  }\n}",
        "// p.boil()\nconst f = <a b={p.boil()}/>;",
    ),
    "javascript": (
        "js",
        "class Pot {\n  async boil() {\n  }\n}",
        "/* p.boil() */\nfunction f(p) { p.boil(); }",
    ),
    "java": (
        "java",
        "class Pot {\n  public List<T> boil() {}\n}",
        "// boil()\nclass F { int f() { return boil(); } }",
    ),
    "csharp": (
        "cs",
        "class Pot {\n  public Task<int> boil() {}\n}",
        "class F { int f() { return p.boil(); } }",
    ),
    "c": ("c", "static char *\nboil(void) {}", "int f() {\n  return boil(); }"),
    "cpp": ("cpp", "#include <a>\nconst Tea &Pot::boil() {}", "int f() {\n  return boil(); }"),
    "ruby": ("rb", "class Pot\n  def self.boil\n  end\nend", "def f\n  Pot.boil\nend"),
}
# A function `pour` is called on line 1, and a method of that name on line 2.
NAMESAKES = {
    "python": "pour()\nself.pour()",
    "go": "package a; func f() { pour()\npot().pour() }",
    "rust": "fn f() { pour();\np.pour(); assert!(p.pour()); }",
    "typescript": "pour();\nthis.pour();",
    "javascript": "pour();\npot().pour();",
}
BY_LINE = ("go-to-definition", "find-uses", "find-callers")


@pytest.fixture(scope="module")
def backends():
    return load_spec("builtin:backends.yaml").backends


def test_every_language_that_has_cases_has_a_pattern(backends):
    known = {language.name for language in LANGUAGES}
    for name in ("ripgrep", "ast-grep"):
        assert known <= set(backends[name].tasks["find-symbol"].languages) == SOURCES.keys()


def test_the_tools_that_are_asked_by_pattern_get_the_same_ones(backends):
    for task in ("find-symbol", "go-to-definition"):
        pattern = max((part.source for part in backends["ripgrep"].tasks[task].run), key=len)
        for name in ("lean-ctx", "code-index-mcp"):
            own = json.loads(backends[name].tasks[task].args.source)["pattern"]
            assert own.removesuffix("|{{ nonce }}") == pattern  # A word that is nowhere matches nothing.


@pytest.mark.registry
def test_each_language_tells_a_declaration_from_a_call_and_a_comment(project):
    if os.environ.get("BENCH_RUN_CACHE"):
        project.cache = Cache(Path(os.environ["BENCH_RUN_CACHE"]).absolute())
    cases = {"declared": [], "used": [], "free": []}
    for language, (suffix, declaring, using) in SOURCES.items():
        (project.folder / language).mkdir()
        pot, use = f"pot.{suffix}", f"use.{suffix}"
        (project.folder / language / pot).write_text(declaring + "\n")
        (project.folder / language / use).write_text(using + "\n")
        call = {"locations": [f"{use}:{len(using.splitlines())}"]}
        of_declaration = {
            "find-symbol": {"files": [pot]},
            "references": {"files": [use], "optional": [pot]},
            "find-uses": call,
            "find-callers": call,
        }
        case = {"id": language, "repo": language, "symbol": "boil"}
        cases["declared"].append(
            {**case, "file": pot, "qualified": "Pot.boil", "expect": {"tasks": of_declaration}}
        )
        cases["used"].append(
            {**case, "file": use, "qualified": "p.boil", "expect": {"locations": [f"{pot}:2"]}}
        )
    a_type = {"symbol": "Pot", "qualified": "Pot", "expect": {"locations": ["pot.java:1"]}}
    cases["used"].append({"id": "type", "repo": "java", "file": "use.java", **a_type})
    for language, source in NAMESAKES.items():
        file = f"pour.{SOURCES[language][0]}"
        (project.folder / language / file).write_text(source + "\n")
        function = {"symbol": "pour", "qualified": "pour", "expect": {"locations": [f"{file}:1"]}}
        cases["free"].append({"id": "pour", "repo": language, "file": file, **function})
    measured = {"declared": list(of_declaration), "used": BY_LINE[:1], "free": BY_LINE[1:]}
    spec = {
        "include": ["builtin:backends.yaml"],
        "repos": {name: {"source": {"path": name}, "language": name} for name in SOURCES},
        "scenarios": {
            name: {"measure": tasks, "cases": cases[name], "warmup": 0, "runs": 1}
            for name, tasks in measured.items()
        },
        "matrix": [
            {"scenarios": list(measured), "repos": list(SOURCES), "backends": ["ripgrep", "ast-grep"]}
        ],
    }
    project.path.write_text(json.dumps(spec))

    outcomes = {
        (row["backend"], row["repo"], row["task"], row["case"]): row["grade"] or row["status"]
        for row in project.run()
        if row["scenario"] != "free" or row["repo"] in NAMESAKES
    }

    gaps = ("csharp", "c", "cpp", "ruby")
    assert len(outcomes) == 2 * (5 * len(SOURCES) + 2 * len(NAMESAKES) + 1)
    assert outcomes == {key: "na" if key[1] in gaps and key[2] in BY_LINE else "exact" for key in outcomes}
