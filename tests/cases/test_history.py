from unittest import mock

import pytest
from commits import commit, git

from runner.cases.generators.history import history_cases, says_something
from runner.errors import UnaskableError
from runner.plan.corpus import Corpus
from runner.plan.history_cache import cached_history_cases
from runner.provision.cache import Cache
from runner.provision.history import History
from runner.provision.repos import fetch_repo
from runner.provision.snapshots import GitFolder
from runner.spec.case import Generator
from runner.spec.repo import Repo, Source


def function(name, value=0):
    return (
        f"def {name}(order):\n    total = sum(line.price for line in order)\n    return total + {value}\n\n\n"
    )


def cases(folder, count=100, exclude=()):
    history = History(Repo("shop", Source("path", str(folder)), exclude=exclude), GitFolder(folder / ".git"))
    return history_cases(Generator("history", count), "shop", history, git(folder, "rev-parse", "HEAD"))


def asked(folder, **options):
    return [
        (case.inputs["query"], case.repo_commit, *map(str, case.expect.locations))
        for case in cases(folder, **options)
    ]


def test_cases_share_an_earlier_commit_that_has_their_functions(tmp_path):
    first = commit(tmp_path, "Open the shop", {"shop.py": function("tax") + function("ship")})
    commit(tmp_path, "Round the tax upwards (#12)", {"shop.py": function("tax", 1) + function("ship")})
    added = commit(
        tmp_path, "Offer gift wrapping", {"shop.py": function("wrap") + function("tax", 1) + function("ship")}
    )
    commit(
        tmp_path,
        "Charge for shipping",
        {"shop.py": function("wrap") + function("tax", 1) + function("ship", 5)},
    )
    before = commit(tmp_path, "Write a manual page", {"manual.md": "text"})
    commit(
        tmp_path,
        "Wrapping costs two",
        {"shop.py": function("wrap", 2) + function("tax", 1) + function("ship", 5)},
    )
    assert asked(tmp_path) == [
        ("Round the tax upwards", first, "shop.py:1-3"),
        ("Charge for shipping", first, "shop.py:6-8"),
        ("Wrapping costs two", before, "shop.py:1-3"),
    ]
    assert [each[1:] for each in asked(tmp_path, count=2)] == [
        (added, "shop.py:11-13"),
        (added, "shop.py:1-3"),
    ]
    assert all(case.quotes_repo for case in cases(tmp_path))


def test_a_function_that_was_rewritten_since_is_asked_on_a_commit_of_its_own(tmp_path):
    first = commit(tmp_path, "Open the shop", {"shop.py": "def tax(order):\n    raise NotImplementedError\n"})
    second = commit(tmp_path, "Compute the tax", {"shop.py": function("tax")})
    commit(tmp_path, "Round the tax upwards", {"shop.py": function("tax", 1)})
    assert [each[1] for each in asked(tmp_path)] == [first, second]


def test_no_case_is_asked_on_another_branch(tmp_path):
    commit(tmp_path, "Open the shop", {"a.py": function("tax"), "b.py": function("ship")})
    git(tmp_path, "branch", "side")
    on_main = commit(tmp_path, "notes", {"main.md": "text"})
    commit(tmp_path, "Round the tax upwards", {"a.py": function("tax", 1)})
    git(tmp_path, "checkout", "-q", "side")
    on_side = commit(tmp_path, "notes", {"side.md": "text"})
    commit(tmp_path, "Charge for shipping", {"b.py": function("ship", 1)})
    git(tmp_path, "merge", "-q", "main", "-m", "Bring the tax rounding across")
    assert {each[:2] for each in asked(tmp_path)} == {
        ("Round the tax upwards", on_main),
        ("Charge for shipping", on_side),
    }


def test_methods_of_one_name_are_told_apart_and_changed_tests_are_optional(tmp_path):
    def classes(value):
        return f"class A:\n    def run(self):\n        return 0\nclass B:\n    def run(self):\n        return {value}\n"

    commit(tmp_path, "start", {"a.py": classes(0), "tests/test_a.py": function("test_run")})
    commit(tmp_path, "Count runs from one", {"a.py": classes(1), "tests/test_a.py": function("test_run", 1)})
    (case,) = cases(tmp_path)
    assert ([*map(str, case.expect.locations)], case.expect.optional) == (
        ["a.py:5-6"],
        ("tests/test_a.py:1-3",),
    )


def test_what_asks_for_nothing_in_particular_is_left_out(tmp_path):
    def many(value):
        return "".join(function(f"f{n}", value) for n in range(6))

    files = ("many.py", "a.py", "old.py", "left_out.py")
    commit(tmp_path, "Open the shop", dict(zip(files, (many(0), *[function("tax")] * 3), strict=True)))
    commit(tmp_path, "Raise every single price", {"many.py": many(1)})
    commit(
        tmp_path,
        "Translate the whole shop",
        {"a.py": function("tax", 1), **{f"{n}.md": "" for n in range(10)}},
    )
    commit(tmp_path, "Fix some bugs", {"a.py": function("tax", 2)})
    explained = function("tax", 2).replace(":\n", ':\n    """Why."""\n    # How.\n').replace(" + ", "+")
    commit(tmp_path, "Explain the tax rule", {"a.py": explained})
    commit(tmp_path, "Move the tax module", {"old.py": None, "new.py": function("tax")})
    commit(tmp_path, "Round the tax upwards", {"left_out.py": function("tax", 1)})
    assert len(cases(tmp_path)) == 1
    with pytest.raises(UnaskableError, match="no commit of shop"):
        cases(tmp_path, exclude=("left_out.py",))


@pytest.mark.parametrize(
    "subject", ["wip", "Fix typo in the cart", "Update code", "v1.2.3", "Revert the tax rule", ""]
)
def test_a_subject_that_says_nothing(subject):
    assert not says_something(subject)


def test_cases_are_found_once_for_each_commit_and_depth(tmp_path):
    origin, clone, cache = tmp_path / "origin", tmp_path / "clone", Cache(tmp_path / "cache")
    for value, subject in enumerate(["Open the shop", "Round the tax upwards", "Tax gifts double"]):
        commit(origin, subject, {"shop.py": function("tax", value)})
    git(tmp_path, "clone", "-q", "--depth=2", origin.as_uri(), "clone")

    def cached(count=100):
        repo = Repo("shop", Source("path", str(clone)))
        with cache.work_slot() as slot:
            corpus = Corpus(repo, fetch_repo(repo, cache, slot / "source"), cache)
            return cached_history_cases(Generator("history", count), corpus)

    assert len(cached()) == 1
    git(clone, "fetch", "-q", "--unshallow")
    found = cached()
    assert (len(found), len(cached(1))) == (2, 1)
    with mock.patch.object(History, "commits", side_effect=AssertionError):
        assert cached() == found
