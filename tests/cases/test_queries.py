from runner.cases.generators.queries import query_cases
from runner.spec.case import Generator

COMMON = "function load_all(parseTree) { // concurrent set\n}\n"


def queries(root, files, seed=1, count=1):
    cases = query_cases(Generator("queries", count), "r", root, files, seed)
    assert len({case.id for case in cases}) == len(cases)
    assert all(case.expect is None and case.repo == "r" for case in cases)
    return [(case.inputs["kind"], case.inputs["query"]) for case in cases]


def test_each_kind_is_drawn_from_the_repo(repo):
    rare = "enableTracing(flushWholeTree)"
    found = dict(queries(*repo({"a.js": COMMON, "b.js": COMMON, "c.js": COMMON + rare}), seed=3))
    assert found.pop("negative").isalpha()
    assert found == {
        "common-identifier": "load_all",
        "camelcase-identifier": "parseTree",
        "substring-identifier": "Tree",
        "rare-camelcase": "flushWholeTree",
        "rare-flag": "enableTracing",
        "lowercase-word": "concurrent",
        "lang-keyword": "function",
        "short-trigram-exact": "set",
    }


def test_kinds_that_the_repo_cannot_supply_are_skipped(repo):
    kinds = [kind for kind, _ in queries(*repo({"notes.txt": "wonderful"}), count=2)]
    assert kinds == ["lowercase-word", "negative", "negative"]


def test_the_seed_decides(repo):
    made = repo({"a.txt": " ".join(f"wording{letter}" for letter in "abcdefghijklm")})
    assert queries(*made, count=3) == queries(*made, count=3)
    assert queries(*made, count=3)[:3] != queries(*made, seed=2, count=3)[:3]


def test_a_negative_query_is_absent_in_any_letter_case(repo):
    ((_, first),) = queries(*repo({}))
    ((_, second),) = queries(*repo({"a.bin": f"\0x{first.upper()}"}))
    assert second != first
