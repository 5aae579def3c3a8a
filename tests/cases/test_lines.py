"""In these sources, `name«symbol»` is what the index says of a name."""

import re
from collections import Counter

import pytest
from indexes import METADATA, PACKAGE, document, field, occurrence, packed_range

from runner.cases.generators.lines import MOST_LOCATIONS, line_cases
from runner.errors import UnaskableError
from runner.spec.case import Generator

MARK = re.compile(r"(\w+)«(.*?)»")
SHOP = {
    "doors.py": """\
class Door«=Door#»:
    @logged
    def open«=Door#open().»(self): pass
class Gate«=Gate#»(Door«Door#»):
    def open«=Gate#open().»(self): pass
class Hatch«=Hatch#»(Door«Door#»):
    def open«=Hatch#open().»(self): pass
class Box«=Box#»:
    def open«=Box#open().»(self): pass
def knock«=knock().»(): knock«knock().»()
""",
    "walk.py": """\
from doors import knock«knock().»
@timed
def walk«=walk().»(house, box):
    é = "🚀"; house.door.open«Door#open().»()
    def inner():
        make().open«Door#open().»()
    box.open«Box#open().»()  # open it
def climb«=climb().»(gate, hatch):
    gate.open«Gate#open().»()
    hatch.open«Hatch#open().»()
def guess«=guess().»(thing):
    thing.open()
    open«scip-x pip std 1 open().»("a")
def later«=later().»():
    return Door«Door#».open«Door#open().», rap«knock().»
knock«knock().»()
__all__ = ["knock"]
def build«=build().»(): Box«Box#»()
""",
    "guide.md": "Just knock.\n",
}
OVERRIDES = {"Gate#open().": "Door#open().", "Hatch#open().": "Door#open()."}


def marks(text):
    for row, line in enumerate(text.split("\n")):
        for mark in MARK.finditer(line):
            before = MARK.sub(r"\1", line[: mark.start()])
            for symbol in mark[2].split("|"):
                yield occurrence(packed_range(row, len(before.encode("utf-16-le")) // 2), symbol)


@pytest.fixture
def ask(repo, tmp_path):
    def ask(kind, sources=SHOP, *, count=999, seed=1):
        overrides = (
            field(3, field(1, PACKAGE + one) + field(4, field(1, PACKAGE + other)))
            for one, other in OVERRIDES.items()
        )
        documents = (document(file, *marks(text)) for file, text in sources.items())
        index = tmp_path / "index.scip"
        index.write_bytes(METADATA + b"".join(documents) + document("elsewhere", *overrides))
        written = repo({file: MARK.sub(r"\1", text) for file, text in sources.items()})
        return {case.id: case for case in line_cases(Generator(kind, count), "r", *written, "", seed, index)}

    return ask


def answer(case):
    return " ".join(map(str, case.expect.locations)), " ".join(case.expect.optional)


def test_a_definition_is_asked_by_the_use_and_answered_with_its_decorators(ask):
    case = ask("definitions")["open@walk.py:4"]
    assert case.inputs == {
        "file": "walk.py",
        "line": "4",
        "column": "25",
        "symbol": "open",
        "qualified": "house.door.open",
        "stratum": "shared",
    }
    assert answer(case) == ("doors.py:2-3", "doors.py:5 doors.py:7")


def test_a_member_of_an_expression_keeps_its_separator(ask):
    assert ask("definitions")["open@walk.py:6"].inputs["qualified"] == ".open"


def test_a_sibling_is_no_definition_though_its_uses_are_disputed(ask):
    assert answer(ask("definitions")["open@walk.py:9"]) == ("doors.py:5", "doors.py:2-3")
    assert "walk.py:10" in ask("uses")["open@doors.py:5"].expect.optional


def test_no_definition_is_asked_from_an_import_an_alias_a_constructor_or_its_own_line(ask):
    assert [name for name in ask("definitions") if name.startswith(("knock", "Box"))] == ["knock@walk.py:16"]


def test_uses_leave_out_namesakes_libraries_and_comments(ask):
    case = ask("uses")["open@doors.py:9"]
    assert (case.inputs["qualified"], case.inputs["column"]) == ("Box.open", "9")
    assert answer(case) == ("walk.py:7", "doors.py:9 walk.py:12")


def test_imports_aliases_exports_and_documents_are_optional_uses(ask):
    case = ask("uses")["knock@doors.py:10"]
    assert case.inputs["stratum"] == "unique"
    assert answer(case) == ("walk.py:16", "doors.py:10 walk.py:1 walk.py:15 walk.py:17 guide.md")


def test_a_caller_is_the_whole_outermost_function(ask):
    cases = ask("callers")
    optional = "doors.py:2-3 doors.py:5 doors.py:7 walk.py:8-10 walk.py:11-13 walk.py:14-15"
    assert answer(cases["open@doors.py:3"]) == ("walk.py:2-7", optional)
    assert {case.inputs["symbol"] for case in cases.values()} == {"open"}


def test_a_symbol_that_the_indexer_made_up_is_not_a_namesake(ask):
    sources = {
        "a.py": "def work«=work().»(): pass\nwork«work().»()\nwork«work().»()\nwork«work().»()\n",
        "b.py": "x.work«local 1»()\ny.work«nowhere/work.»()\ndef run(work«=local 2»): pass\nwork«local 2»\n",
        "c.py": "def work«=c/work().»(): pass\n",
    }
    assert answer(ask("uses", sources)["work@a.py:1"])[1] == "a.py:1 b.py:1 b.py:2"


def test_a_source_that_is_too_large_to_parse_is_optional(ask):
    sources = {"a.py": "def work«=work().»(): pass\nwork«work().»()\n", "big.py": "work()" + "\n" * 2**20}
    assert answer(ask("uses", sources)["work@a.py:1"]) == ("a.py:2", "a.py:1 big.py")


def test_overloads_are_optional_and_a_link_in_a_comment_too(ask):
    source = """\
class A«=A#» {
  void put«=A#put(+0).»(int a) {}
  void put«=A#put(+1).»(char a) {}
  /** See {@link
   * #put}.
   * Never {@code put} it. */
  void one() { put«A#put(+0).»(1); }
  void two() { put«A#put(+1).»('c'); }
  class B { void put«=A#B#put(+0).»() {} }
}
"""
    assert answer(ask("uses", {"A.java": source})["put@A.java:2"]) == (
        "A.java:7",
        "A.java:2 A.java:3 A.java:5 A.java:8",
    )


def test_a_constructor_may_be_named_beside_its_type(ask):
    sources = {
        "A.java": "class Box«=Box#» {\n  Box() {}\n}\nclass User {\n  Box«Box#» box;\n  x.Box other;\n}\n"
    }
    assert answer(ask("definitions", sources)["Box@A.java:5"]) == ("A.java:1", "A.java:2")


def test_a_use_that_the_index_gives_to_a_type_and_a_value_is_expected_of_neither(ask):
    source = """\
interface Fault«=Fault#» {}
const Fault«=Fault.» = make();
let seen: Fault«Fault#|Fault.»;
throw new Fault«Fault#|Fault.»();
let only: Fault«Fault#»;
"""
    cases = ask("uses", {"a.ts": source})
    assert {name: answer(case) for name, case in cases.items()} == {
        "Fault@a.ts:1": ("a.ts:5", "a.ts:1 a.ts:3 a.ts:4")
    }


def test_an_object_literal_may_implement_a_method(ask):
    source = """\
class Tap«=Tap#» {
  next«=Tap#next().»() {}
}
const spy = {next«=next0:»: log};
tap.next«Tap#next().»();
function next«=next().»() {}
"""
    assert answer(ask("uses", {"a.ts": source})["next@a.ts:2"]) == ("a.ts:5", "a.ts:2 a.ts:4")


def test_a_constant_has_no_callers_though_it_is_called(ask):
    sources = {"a.ts": "const made«=made.» = make();\nfunction run() { made«made.»(); }\n"}
    assert (list(ask("uses", sources)), ask("callers", sources)) == (["made@a.ts:1"], {})


def test_a_trait_method_is_disputed_with_its_implementations(ask):
    source = """\
trait Run { fn run«=Run#run().»(&self) {} }
impl Run for A { // Not about it.
    /// About it.
    #[inline]
    fn run«=impl#[A][Run]run().»(&self) {} }
impl B { fn run«=impl#[B]run().»(&self) {} }
fn go() { a.run«impl#[A][Run]run().»(); }
"""
    assert answer(ask("definitions", {"a.rs": source})["run@a.rs:7"]) == ("a.rs:3-5", "a.rs:1")


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        ("a.rs", "fn other() {}\n// Plain.\n// More.\nfn work«=work().»() {}\nfn go() { work«work().»(); }\n", "2-4"),
        (
            "A.java",
            "class A {\n/** Doc. */\n// A note.\nvoid work«=A#work().»() {}\nvoid go() { work«A#work().»(); } }\n",
            "2-4",
        ),
        ("a.go", "package a\nvar x int // x\n// A.\nfunc work«=work().»() {}\nfunc g() { work«work().»() }\n", "3-4"),
        ("a.rs", "//! The module.\n\n/// Doc.\nfn work«=work().»() {}\nfn go() { work«work().»(); }\n", "3-4"),
        ("a.ts", "// A licence.\n\n// Doc.\nfunction work«=work().»() {}\nwork«work().»();\n", "3-4"),
    ],
)  # fmt: skip
def test_a_definition_starts_at_any_comments_directly_above_it(ask, file, source, expected):
    assert answer(ask("definitions", {file: source})[f"work@{file}:5"])[0] == f"{file}:{expected}"


@pytest.mark.parametrize(
    "rest", ["work«work().»()\n" * (MOST_LOCATIONS + 1), "work«work().»()\nx.work()\ny.work()\n", ""]
)
def test_uses_are_not_asked_if_too_many_mostly_unknown_or_none(ask, rest):
    assert ask("uses", {"a.py": "def work«=work().»(): pass\n" + rest}) == {}


@pytest.mark.parametrize("kind", ["definitions", "uses", "callers"])
def test_cases_are_seeded_and_spread_over_strata_files_and_names(ask, kind):
    def module(number):
        names = [*(f"common{n}" for n in range(8)), *(f"own{number}_{n}" for n in range(8))]
        return "".join(
            f"def {name}«=m{number}/{name}().»(): pass\ndef f():\n    {name}«m{number}/{name}().»()\n"
            for name in names
        )

    sources = {f"m{number}.py": module(number) for number in range(6)}
    cases = ask(kind, sources, count=12)
    inputs = [case.inputs for case in cases.values()]
    assert [each["stratum"] for each in inputs] == ["shared", "unique"] * 6
    assert len({each["symbol"] for each in inputs}) == 12
    assert max(Counter(each["file"] for each in inputs).values()) <= 3
    assert (
        list(cases) == list(ask(kind, sources, count=20))[:12] != list(ask(kind, sources, count=12, seed=2))
    )


@pytest.mark.parametrize(
    ("file", "reason"), [("a.rb", "no indexer for ruby"), ("a.php", "the repo is in php")]
)
def test_without_a_compiler_nothing_is_asked(repo, file, reason):
    with pytest.raises(UnaskableError, match=reason):
        line_cases(Generator("uses"), "r", *repo({file: "x"}), {"a.rb": "ruby"}.get(file, "php"), 1, None)
