"""The recipes of docs/datasets.md, as they stand there, on small files in each data set's shape."""

import difflib
import json
import re
import subprocess
import sys
from pathlib import Path

import pyarrow
import pytest
import yaml
from commits import commit, git
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import runner
from runner.cases.files import parquet as our_parquet
from runner.cases.patches import with_changed_functions
from runner.load.loader import load_spec
from runner.plan.case_book import CaseBook
from runner.plan.corpus import Corpus
from runner.plan.matrix import Flags, make_plan
from runner.provision.repos import fetch_repo
from runner.spec.case import Case, Expect
from runner.spec.text import SpecError
from runner.store.reader import open_results

PAGE = (Path(__file__).parents[2] / "docs/datasets.md").read_text()
CART = """\
import math


def tax(total):
    rate = 0.2
    total = max(total, 0)
    return total * rate


def ship(weight):
    return math.ceil(weight)
"""
QUERIES = '{"_id": "7", "text": "tax"}\n{"_id": "q2", "text": "ship"}\n{"_id": "train", "text": "x"}\n'
GRADED = {"7": ["cart.py:4-7 2", "notes.md 0"], "q2": ["cart.py:10-11"]}


def block(heading, language="yaml"):
    return re.search(rf"^#+ {re.escape(heading)}\n.*?```{language}\n(.*?)```", PAGE, re.S | re.M)[1]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def diff(before, after, name="cart.py", context=3):
    texts = before.splitlines(True), after.splitlines(True)
    return "".join(difflib.unified_diff(*texts, f"a/{name}", f"b/{name}", n=context))


def answers(cases):
    def shown(location):
        return f"{location} {location.relevance}".removesuffix(" 1")

    return {case.id: list(map(shown, case.expect.locations)) for case in cases}


class Shop:
    def __init__(self, project):
        self.project, self.folder = project, project.folder
        (self.folder / "shop").mkdir()
        (self.folder / "shop/cart.py").write_text(CART)

    def commit(self, **files):
        return commit(self.folder / "shop", "change", {f"{name}.py": text for name, text in files.items()})

    def write(self, recipe, files, repos=None, **more):
        for name, content in files.items():
            (path := self.folder / name).parent.mkdir(exist_ok=True)
            if isinstance(content, list):
                parquet.write_table(pyarrow.Table.from_pylist(content), path)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        spec = yaml.safe_load(block("Other benchmarks' files"))
        spec["include"] = ["builtin:backends/chunks.yaml"]  # Quicker than the whole catalogue.
        spec["scenarios"]["questions"]["cases"] = {**yaml.safe_load(block(recipe)), **more}
        spec["repos"] = repos or spec["repos"]
        spec["matrix"][0]["repos"] = list(spec["repos"])
        self.project.path.write_text(yaml.safe_dump(spec))

    def load(self, *arguments, **more):
        """The cases that a run would ask. `notes` counts what it would not."""
        self.write(*arguments, **more)
        plan, cache = make_plan(load_spec(self.project.path), Flags()), self.project.cache
        (group,) = plan.groups
        with cache.work_slot() as slot:
            corpus = Corpus(group.repo, fetch_repo(group.repo, cache, slot / "source"), cache)
            book = CaseBook(plan, lambda _: corpus, None)
            cases = book.cases(group)
        self.notes = {note.kind: note.count for note in book.notes(group)}
        return cases

    def fault(self, *arguments, **more):
        self.write(*arguments, **more)
        with pytest.raises(SpecError) as raised:
            load_spec(self.project.path)
        return str(raised.value)


@pytest.fixture
def shop(project):
    return Shop(project)


def issue(name, patch, base, repo="acme/shop"):
    return {
        "repo": repo,
        "instance_id": name,
        "base_commit": base,
        "patch": patch,
        "problem_statement": "tax",
    }


def test_the_spec_around_the_recipes_is_valid(shop):
    (shop.folder / "questions.csv").write_text("query\ntax\n")
    shop.project.path.write_text(block("Other benchmarks' files"))
    assert len(list(load_spec(shop.project.path).cells())) == 2


JUDGED = [("7", "cart.py:4-7", 2), ("7", "notes.md", 0), ("q2", "cart.py:10-11", 1), ("gone", "a.py", 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "qrels/test.tsv",
            "query-id\tcorpus-id\tscore\n" + "".join("{}\t{}\t{}\n".format(*r) for r in JUDGED),
        ),
        (
            "q.csv",
            "\ufeffTitle\r\nQID;Doc ID;Relevance\r\n" + "".join("{};{};{}.0\r\n".format(*r) for r in JUDGED),
        ),
        ("q.tsv", "".join("{}\t{}\t{}\n".format(*row) for row in JUDGED)),
        (
            "q.qrels",
            "# query-id 0 doc-id score\n" + "".join("{}  Q0 {}\t{} \n".format(*row) for row in JUDGED),
        ),
        ("q.jsonl", lines(dict(zip(("query_id", "doc_id", "score"), row, strict=True)) for row in JUDGED)),
        ("q.parquet", [dict(zip(("query-id", "corpus-id", "score"), row, strict=True)) for row in JUDGED]),
    ],
    ids=lambda value: value if len(value) < 20 and isinstance(value, str) else "",
)
def test_beir(shop, name, content):
    other = {} if name == "qrels/test.tsv" else {"qrels": name}
    cases = shop.load("BEIR", {"queries.jsonl": QUERIES, name: content}, **other)
    assert (answers(cases), cases[0].inputs) == (GRADED, {"query": "tax"})
    assert shop.notes == {"no-judgement": 1, "unknown-queries": 1}


def test_beir_with_a_corpus(shop):
    (shop.folder / "corpus.jsonl").write_text(lines([{"_id": "d:1/é", "text": CART}]))
    subprocess.run(
        [sys.executable, "-Sc", block("BEIR with a corpus", "python")], cwd=shop.folder, check=True
    )
    (case,) = shop.load("BEIR with a corpus", {"queries.jsonl": QUERIES, "qrels/test.tsv": "7\td:1/é\t1\n"})
    assert (shop.folder / "shop" / case.expect.paths[0]).read_text() == CART


def test_trec(shop):
    qrels = (
        "1 0 cart.py:4-7 1\n1.0 0 cart.py:4-7 2.0E+00\n1 0 spam.py -2\n1\t0\tmy file.py\t1\n2 0 cart.py 0\n"
    )
    cases = shop.load("TREC", {"topics.tsv": "1\ttax, or duty\n2\tship\n", "qrels.txt": qrels})
    assert answers(cases) == {"1": ["cart.py:4-7 2", "spam.py 0", "my file.py"]}
    assert (cases[0].inputs, shop.notes) == ({"query": "tax, or duty"}, {"no-judgement": 1})


def test_judgements_in_a_repo_are_kept_from_the_tools(shop):
    files = {"shop/queries.jsonl": QUERIES, "shop/q.txt": "7 0 cart.py 1\n"}
    assert answers(shop.load("BEIR", files, in_repo="shop", qrels="q.txt")) == {"7": ["cart.py"]}
    assert shop.notes["withheld-files"] == 2
    shop.load("BEIR", {"queries.jsonl": QUERIES}, qrels="shop/q.txt")
    assert shop.notes["withheld-files"] == 1


@pytest.mark.parametrize(
    ("qrels", "keys", "said"),
    [
        (
            "7 0 a.py 1\n7 Q0 a.py 1 9.5 run\n",
            {},
            "test.tsv:2:1: row 2: write a judgement as QUERY 0 LOCATION",
        ),
        ("7 0 a.py 0.5\n", {}, 'test.tsv:1:1: row 1: the relevance of "a.py" must be a whole number'),
        ("7 0 ../a.py 1\n", {}, 'test.tsv:1:1: row 1: "../a.py" is not in the repo'),
        ("qid,docid,rel\n7,,1\n", {}, "row 2: a judgement needs query-id, corpus-id, score"),
        ("Q7 0 a.py 1\n", {}, '"qrels" has other ids, such as "Q7"'),
        ("1 0 a.py 1\n", {"fields": {"query": "text"}}, '"qrels" are joined by id, but no row of'),
        ("", {"qrels": "nowhere"}, "cannot read the case file"),
        ("", {"paths": {"(": ""}}, 'the "paths" pattern "(" is not valid'),
        ("", {"columns": ["id"]}, '"columns" is for a table without a header'),
    ],
)
def test_faulty_judgements(shop, qrels, keys, said):
    assert said in shop.fault("BEIR", {"queries.jsonl": QUERIES, "qrels/test.tsv": qrels}, **keys)


@pytest.fixture
def issues(shop):
    base = shop.commit(old="def gone():\n    pass\n", café="A = 1\n")
    changed = CART.replace("0.2", "0.3").replace("* rate", "* rate + 1").replace("math\n", "math, os\n")
    fixed = shop.commit(cart=changed + "\n\ndef wrap():\n    pass\n", fresh="B = 1\n")
    added = shop.commit(later="C = 1\n")
    removed = shop.commit(old=None, café="A = 2\n")
    shop.commit(cart="# Nothing is where it was.\n")

    def patch(to):
        return git(shop.folder / "shop", "diff", f"{to}^", to) + "\n"

    shifted = diff("#\n" * 9 + CART, "#\n" * 9 + CART.replace("ceil", "floor"))
    return [
        issue("functions", patch(fixed), base),
        issue("no-function", patch(removed), added),
        issue("shifted", shifted, base, "Acme/Shop"),
        issue("adds", patch(added), fixed),
        issue("empty", "", base),
        issue("cut", shifted[:-40], base),
        issue("misfit", patch(fixed), fixed),
        issue("no-commit", patch(fixed), "f" * 40),
        issue("elsewhere", patch(fixed), base, "acme/depot"),
    ]


LEFT_OUT = {"only-new-files": 1, "no-patch": 2, "no-commit": 1, "other-repos": 1}


def test_swe_bench(shop, issues):
    cases = shop.load("SWE-bench and Loc-Bench", {"test.parquet": issues})
    assert answers(cases) == {
        "functions": ["cart.py:4-7"],
        "no-function": ["café.py:1", "old.py"],
        "shifted": ["cart.py:10-11"],
    }
    assert cases[0].expect.optional[0] == "cart.py:1"
    assert (cases[0].repo, cases[0].repo_commit) == ("shop", issues[0]["base_commit"])
    assert cases[0].inputs.keys() == {"query", "repo_commit"}
    assert shop.notes == {**LEFT_OUT, "patch-misfit": 1}

    fields = {"id": "instance_id", "query": "problem_statement", "repo_commit": "base_commit"}
    fields |= {"expect.files": "patch", "expect.optional": "test_patch"}
    rows = [{**issues[0], "test_patch": diff("a\n", "b\n", "test.py")}, *issues[1:]]
    cases = shop.load("SWE-bench and Loc-Bench", {"a.jsonl": lines(rows)}, file="a.jsonl", fields=fields)
    assert [case.expect for case in cases[:2]] == [
        Expect(files=("cart.py",), optional=("test.py",)),
        Expect(files=("café.py", "old.py")),
    ]
    assert shop.notes == LEFT_OUT


def test_each_command_counts_what_cannot_run(shop, issues):
    project = shop.project
    (shop.folder / "a.jsonl").write_text(lines(issues))
    source = {**yaml.safe_load(block("SWE-bench and Loc-Bench")), "file": "a.jsonl"}
    matrix = [{"scenarios": ["ask"], "repos": ["shop"], "backends": ["a"]}]
    repos = {"shop": {"source": {"path": "shop"}}}
    scenario = {"cases": source, "setup": ["index"]}
    project.write({"a": project.command_backend()}, scenario, repos=repos, matrix=matrix)
    assert {row["case"] for row in project.run()} == {"functions", "no-function", "shifted"}
    report = runner.open_results(project.out).report()
    assert project.cli("record", "out", "--out", "kept").returncode == 0
    with open_results(shop.folder / "kept") as kept:
        stored = repr((kept.spec.scenarios["ask"].cases, kept.cells))
    assert "functions" in stored
    assert "'tax'" not in stored
    assert "rate = " not in stored
    planned = project.cli("plan", "spec.yaml", "--json")
    for text in (planned.stdout, planned.stderr, project.cli("cases", "spec.yaml").stderr, report):
        for words in (
            "1 row is left out for a patch that only adds files, which no search can find (line 4)",
            "2 rows are left out for lack of a whole patch (lines 5, 6)",
            "1 case is left out, as the patch does not apply to shop (misfit)",
            f"1 case is left out, as shop has no commit {'f' * 40}",
            "1 case is left out, as the matrix does not give the scenario the repo acme/depot",
        ):
            assert words in " ".join(text.replace("\\", "").split())


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["same", "edit", "append", "delete", "note"]), min_size=1, max_size=6),
    st.integers(0, 3),
)
def test_a_patch_gives_just_the_functions_that_it_changes(fates, context):
    def function(number, fate):
        body = {"edit": "    y = 2\n", "append": "    y = 1\n    z = 2\n", "note": "    y = 1  # Why.\n"}
        return "" if fate == "delete" else f"def f{number}():\n" + body.get(fate, "    y = 1\n") + "\n"

    before, after = (
        "import os\n" + "".join(function(*each) for each in enumerate(chosen))
        for chosen in (["same"] * (len(fates) + 1), ["edit", *fates])
    )
    case = Case("x", expect=Expect(), patch=diff(before, after, context=context))
    assert answers([with_changed_functions(case, lambda _: before.encode())])["x"] == [
        f"cart.py:{3 * number + 2}-{3 * number + 3}"
        for number, fate in enumerate(["edit", *fates])
        if fate not in ("same", "note")
    ]


def test_whose_repo_it_is(shop):
    def hosted(url):
        return {"source": {"git": url, "commit": "a" * 40}}

    repos = {
        "store": hosted("https://example.org/acme/shop.git"),
        "copy": hosted("git@example.org:Acme/Shop"),
        "depot": hosted("https://example.org/rival/depot"),
        **{name: {"source": {"path": "shop"}} for name in ("utils", "b__utils", "till")},
    }
    names = ["acme/shop", "acme/depot", "a/utils", "b/utils", "acme/till"]
    rows = [issue(name, diff("a\n", "b\n"), "a" * 40, name) for name in names]
    shop.write("SWE-bench and Loc-Bench", {"test.parquet": rows}, repos)
    cases = load_spec(shop.project.path).scenarios["questions"].cases
    assert [case.repo for case in cases] == ["store", "copy", "acme/depot", "a/utils", "b__utils", "till"]


def test_context_bench(shop):
    def row(name, file):
        span = {"file": file, "start_line": 4, "end_line": 7, "content": "a|b"}
        return {**issue(name, "", base, "shop"), "gold_context": json.dumps([span])}

    base = shop.commit()
    rows = [row("a", "/workspace/acme__shop/cart.py"), row("b", "cart.py"), row("c", "/workspace/try.py")]
    cases = shop.load("ContextBench", {"contextbench.parquet": rows})
    assert (answers(cases), shop.notes) == ({"a": ["cart.py:4-7"], "b": ["cart.py:4-7"]}, {"outside-repo": 1})


def test_semble(shop):
    rows = [
        {
            "query": "tax",
            "relevant": [{"path": "cart.py", "start_line": 4, "end_line": 7}],
            "secondary": ["a.py"],
        },
        {"query": "ship", "relevant": ["cart.py"], "secondary": [], "category": "symbol"},
    ]
    files = {"annotations/shop.json": json.dumps(rows)}
    assert answers(shop.load("semble", files)) == {"1": ["cart.py:4-7", "a.py"], "2": ["cart.py"]}
    assert answers(shop.load("semble", files, relevance={"relevant": 2, "secondary": 1}))["1"] == [
        "cart.py:4-7 2",
        "a.py",
    ]
    assert 'did you mean "relevant"?' in shop.fault("semble", files, relevance={"relevent": 1})
    rows[0]["relevant"] = [{"path": "cart.py", "lines": [4, 7]}]
    assert "{path: PATH, line: FIRST, end: LAST}" in shop.fault(
        "semble", {**files, "a.json": json.dumps(rows)}, file="a.json"
    )


def test_sverklo(shop):
    place = {"kind": "locations", "locations": [{"file": "cart.py", "line": 4}]}
    rows = [
        {"id": "p1", "category": "P1", "query": "tax", "expected": place},
        {"id": "p5", "category": "P5", "query": "", "expected": {"kind": "names", "names": ["ship"]}},
    ]
    assert answers(shop.load("sverklo", {"sverklo.jsonl": lines(rows)})) == {"p1": ["cart.py:4"]}
    row = {"id": "why", "question": "tax", "required_evidence": [{"file": "cart.py", "symbol": "tax"}]}
    fields = yaml.safe_load(re.search(r"`(fields: {query: question.*?)`", PAGE)[1])
    assert answers(shop.load("sverklo", {"sverklo.jsonl": lines([row])}, where={}, **fields)) == {
        "why": ["cart.py"]
    }


def test_code_search_net(shop):
    base = shop.commit()
    link = f"https://example.org/acme/shop/blob/{base}"
    text = f"""Language,Query,GitHubUrl,Relevance,Notes
Python,tax,{link}/cart.py#L4-L7,3,good
Python,ship,{link}/cart.py#L4-L7,0,
Python,tax,{link}/my%20cart.py#L10,1,
Python,tax,{link}/cart.py#L4-L7,0,"no, bad"
Python,tax,{link.replace("shop", "depot")}/cart.py#L4-L7,3,
"""
    (case,) = shop.load("CodeSearchNet", {"annotationStore.csv": text})
    assert (answers([case]), case.repo_commit) == ({"1": ["cart.py:4-7 2", "my cart.py:10"]}, base)
    assert shop.notes == {"no-judgement": 1, "other-repos": 1}
    fields = {"query": "Query", "expect.locations": "Url", "expect.relevance": "Relevance"}
    assert "\n" not in shop.fault("CodeSearchNet", {}, fields=fields)
    fields = {"query": "Query", "expect.files": "GitHubUrl"}
    assert 'map links to "expect.locations"' in shop.fault("CodeSearchNet", {}, fields=fields)
    assert "does not link to lines" in shop.fault(
        "CodeSearchNet", {"annotationStore.csv": text.replace("blob", "tree")}
    )


def test_faulty_parquet(shop, monkeypatch):
    recipe = "SWE-bench and Loc-Bench"
    assert "not a whole Parquet file" in shop.fault(recipe, {"test.parquet": "PAR1 and no more"})
    assert "run git lfs pull" in shop.fault(
        recipe, {"test.parquet": "version https://git-lfs.example/spec/v1\n"}
    )
    monkeypatch.setattr(our_parquet, "MAX_PARQUET_BYTES", 1 << 20)
    assert "larger than the limit of 1 MiB" in shop.fault(recipe, {"test.parquet": [{"a": "x" * 9000}] * 200})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install "bench-run[parquet]"' in shop.fault(recipe, {})
