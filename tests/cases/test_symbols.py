import subprocess

import pytest
from indexes import METADATA, document, occurrence, packed_range
from project import needs_npm

from runner.cases.generators.symbols import symbol_cases
from runner.errors import CellError
from runner.spec.case import Expect, Generator

ANSWERS = {"find": "declaration", "refs": "references", "list": "outline"}


def scip(documents):
    """An occurrence is (line, descriptors)."""
    return METADATA + b"".join(
        document(path, *(occurrence(packed_range(line, 4), symbol) for line, symbol in occurrences))
        for path, occurrences in documents
    )


SOURCES = {
    "core.py": "class Engine:\n    speed = 1\n    def start(self, fuel): pass\n"
    "def core(): pass\ndef go(): pass\ndef twice(): pass\ndef lonely(): pass\ndef hidden(): pass\n",
    "other.py": "def twice(): pass\n# Engine, lonely\n",
    "user.py": "from core import Engine\ndef drive(): Engine().start(twice())\n",
    "exports.py": "from core import Engine\n",
    "unresolved.py": "lib.Engine(lib.hidden)\n",
}
CORE = [
    "Engine#",
    "Engine#speed.",
    "Engine#start().",
    "Engine#start().(fuel)",
    "core().",
    "go().",
    "twice().",
]
DOCUMENTS = [
    ("core.py", [(0, f"=core/{name}") for name in [*CORE, "lonely().", "hidden()."]]),
    ("other.py", [(0, "=other/twice().")]),
    ("user.py", [(0, "core/Engine#"), (1, "=user/drive()."), (1, "core/Engine#"), (1, "other/twice().")]),
    ("./user.py", [(1, "=user/drive()."), (1, "core/Engine#start().")]),
    ("exports.py", [(0, "core/Engine#")]),
    ("excluded.py", [(0, "=excluded/Absent#"), (300, "core/Engine#")]),
]


@pytest.fixture
def ask(repo, tmp_path):
    def ask(sources=SOURCES, *, indexed=False, seed=1, count=99, answers=ANSWERS, **options):
        index = tmp_path / "index.scip"
        index.write_bytes(scip(DOCUMENTS))
        generator = Generator("symbols", count, answers=answers, **options)
        cases = symbol_cases(generator, "r", *repo(sources), "", seed, index if indexed else None)
        assert len({case.id for case in cases}) == len(cases)
        return {case.id: case for case in cases}

    return ask


def test_answers_that_neither_a_list_of_files_nor_their_text_can_give(ask):
    java = "class Till {\n  int total() {\n    return add(price, postage);\n  }\n  void clear() {}\n}\n"
    kinds = {kind: kind for kind in ("bare-outline", "listing", "lines")}
    answers = ask({"Till.java": java}, answers=kinds)["clear"].task_expects
    decoys = ("return add(price, postage);",)
    assert answers == {
        "bare-outline": Expect(contains=("total", "clear"), decoy_lines=decoys),
        "listing": Expect(("Till.java",), ("clear",), decoy_lines=decoys),
        "lines": Expect(("Till.java",), ("void clear() {}",), decoy_lines=decoys),
    }


def test_first_is_the_published_rule(ask):
    assert list(ask(indexed=True, pick="first")) == ["Engine", "drive", "hidden", "lonely", "speed", "start"]
    assert list(ask(pick="first", count=3)) == ["Engine", "drive", "hidden"]


@pytest.mark.parametrize("pick", ["spread", "most-used"])
@pytest.mark.parametrize("indexed", [True, False])
def test_only_fair_symbols_are_sampled(ask, pick, indexed):
    assert sorted(ask(indexed=indexed, pick=pick)) == ["Engine", "drive", "hidden", "lonely", "start"]


def test_the_compilers_answers(ask):
    cases = ask(indexed=True)
    engine = cases["Engine"]
    assert (engine.key, engine.inputs["qualified"]) == ("compiler: scip-x 1.2", "Engine")
    assert cases["start"].inputs == {"symbol": "start", "file": "core.py", "qualified": "Engine.start"}
    assert engine.expect == Expect(files=("core.py",))
    assert engine.task_expects == {
        "find": engine.expect,
        "refs": Expect(files=("user.py",), optional=("core.py", "exports.py", "unresolved.py")),
        "list": Expect(contains=("Engine", "core", "go", "twice", "lonely", "hidden")),
    }
    assert cases["lonely"].task_expects["refs"] == Expect(files=(), optional=("core.py",))
    assert cases["hidden"].task_expects["refs"] == Expect()


def test_a_document_that_mentions_a_symbol_is_neither_a_reference_nor_a_mistake(ask):
    documents = {"guide.md": "Start the `Engine`, or lonely.\n", "history.txt": "Engineering notes.\n"}
    cases = ask({**SOURCES, **documents}, indexed=True)
    assert cases["Engine"].task_expects["refs"] == Expect(
        files=("user.py",), optional=("core.py", "exports.py", "guide.md", "unresolved.py")
    )
    assert cases["lonely"].task_expects["refs"] == Expect(files=(), optional=("core.py", "guide.md"))
    assert cases["Engine"].expect == Expect(files=("core.py",))


def test_a_name_that_its_file_declares_twice_is_not_asked_though_the_compiler_sees_one(ask):
    assert "lonely" in ask(indexed=True)
    assert "lonely" not in ask(
        {**SOURCES, "core.py": SOURCES["core.py"] + "def lonely(): pass\n"}, indexed=True
    )


def test_symbols_with_references_come_first_when_those_are_asked(ask):
    for seed in range(5):
        assert set(ask(indexed=True, count=2, seed=seed)) == {"Engine", "start"}


def test_the_census_has_no_references(ask):
    case = ask()["Engine"]
    assert case.key.startswith("syntactic")
    assert case.task_expects["refs"] == Expect()


@pytest.mark.parametrize(
    "rival",
    [
        {"b.py": "class K:\n    shared = 1\n"},
        {"b.py": "from x import y as shared\n"},
        {"b.js": "const o = { shared: 1 };"},
        {"b.js": "/* big */ function shared() {}" + "\n" * 2**20},
    ],
    ids=["field", "alias", "other-language", "too-large-to-parse"],
)
def test_the_census_skips_a_name_that_is_declared_twice(ask, rival):
    sources = {"a.py": "def shared(): pass\ndef single(): pass\n", "c.py": "", **rival}
    for pick in ("first", "spread", "most-used"):
        assert list(ask(sources, pick=pick)) == ["single"]


def test_spread_takes_each_file_in_turn_and_follows_the_seed(ask):
    sources = {f"m{m}.py": "".join(f"def name_{m}_{n}(): pass\n" for n in range(12)) for m in range(6)}
    sources["tests/test_m.py"] = "def test_it(): pass\n"
    cases = ask(sources, count=12)
    assert sorted(case.inputs["file"] for case in cases.values()) == sorted(list(sources)[:6] * 2)
    assert list(cases) == list(ask(sources, count=12)) != list(ask(sources, count=12, seed=2))
    outline = next(iter(cases.values())).task_expects["list"].contains
    assert (len(outline), outline[0][-2:], outline[-1][-2:]) == (10, "_0", "11")


def test_most_used_counts_code_and_not_comments(ask):
    sources = {"a.py": "def aired(): pass\ndef used(): pass\n", "b.py": "used() # aired", "c.py": "# aired"}
    assert list(ask(sources, pick="most-used")) == ["used", "aired"]
    assert list(ask(indexed=True, pick="most-used", count=2, answers={})) == ["Engine", "start"]


def test_pinned_names_are_exempt_from_the_rules(ask):
    cases = ask(indexed=True, names={"r": ("twice", "go")})
    assert cases["twice"].expect == Expect(files=("other.py",), optional=("core.py",))
    assert cases["go"].expect == Expect(files=("core.py",))
    assert ask(names={"r": ("twice",)})["twice"].expect == Expect(files=("core.py",), optional=("other.py",))
    with pytest.raises(CellError, match='did you mean "Engine"'):
        ask(names={"r": ("Engin",)})


def test_a_repo_with_nothing_to_ask_says_why(ask):
    with pytest.raises(CellError, match="in no language that is known"):
        ask({"a.txt": "words"})
    with pytest.raises(CellError, match="covers none"):
        ask({"a.py": "def work(): pass"}, indexed=True)


@needs_npm
@pytest.mark.registry
def test_a_real_typescript_index(repo, tmp_path):
    root, files = repo(
        {
            "package.json": '{"name": "demo", "version": "1.0.0"}',
            "tsconfig.json": "{}",
            "shapes.ts": "export function areaOf(side: number) { return { total: side }; }\n",
            "index.ts": 'export { areaOf } from "./shapes";\n',
            "app.ts": 'import { areaOf } from "./shapes";\nareaOf(2);\n',
        }
    )
    tools, index = tmp_path / "tools", tmp_path / "index.scip"
    package = "@sourcegraph/scip-typescript@0.4.0"
    install = ["npm", "install", "--prefix", tools, "--ignore-scripts", "--no-audit", "--no-fund", package]
    subprocess.run([*install, "--no-update-notifier"], check=True)
    subprocess.run(
        [tools / "node_modules/.bin/scip-typescript", "index", "--output", index], cwd=root, check=True
    )
    (case,) = symbol_cases(Generator("symbols", answers=ANSWERS), "r", root, files, "typescript", 1, index)
    assert (case.id, case.key) == ("areaOf", "compiler: scip-typescript 0.4.0")
    assert case.task_expects["refs"] == Expect(files=("app.ts",), optional=("index.ts", "shapes.ts"))
