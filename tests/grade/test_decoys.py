"""The bars that keep a reply which lists everything from passing."""

import pytest
from project import FINDER

from runner.cases.keys.scan import Decoys, scan_files
from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.spec.backend import Action
from runner.spec.case import Expect
from runner.spec.scenario import Task

FILES = ["a.py", "b.py", "c.py", "d.py"]


def score(reply, expect):
    return read_reply([reply], Rubric(Action(), expect), PathFinder(FILES), "/repo").score


@pytest.mark.parametrize(
    ("reply", "grade"),
    [
        ("a.py\nb.py", "extra"),
        ("a.py\nb.py\nc.py", "wrong"),
        ('a.py: return f("x")', "exact"),
        ('a.py: return f("x"); go()', "wrong"),
        (r'{"a.py": "return f(\"x\")\ngo()"}', "wrong"),
    ],
)
def test_only_all_the_decoys_of_a_kind_make_a_reply_wrong(reply, grade):
    expect = Expect(("a.py",), decoy_files=("b.py", "c.py"), decoy_lines=('return f("x")', "go()"))
    assert score(reply, expect).grade == grade


def test_max_rank_skips_optional_files():
    task, reply = Task("find", max_rank=2), "b.py\nc.py\na.py"
    assert not score(reply, Expect(("a.py",))).accepted_by(task)
    assert score(reply, Expect(("a.py",), optional=("b.py",))).accepted_by(task)


def test_a_decoy_lacks_the_string_in_any_case_and_in_its_name(tmp_path):
    texts = {"a.py": "Word", "b.py": "WORD " * 9, "word.py": "x" * 99, "big.md": "x" * 99}
    texts |= {f"{size}.py": "x" * size for size in (1, 2, 3, 4)}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (scanned,) = scan_files(tmp_path, list(texts), ["Word"])
    assert Decoys(tmp_path, list(texts)).added_to(scanned, "Word").decoy_files == ("4.py", "3.py", "2.py")


def test_an_error_for_the_absent_name_costs_a_build_nothing_and_verifies(project):
    verify = [{"task": "find", "with": {"query": f"{{{{ touch.{name} }}}}"}} for name in ("symbol", "absent")]
    find = {"run": [*FINDER, "find", "{{ case.query }}"]}
    backends = {
        "says-so": project.command_backend(tasks={"find": {**find, "error_if": "^nothing"}}),
        "exits": project.command_backend(tasks={"find": {"run": ["grep", "-rl", "{{ case.query }}", "."]}}),
    }
    scenario = {"before_each": ["touch"], "measure": ["index"], "verify": verify, "warmup": 0, "runs": 1}
    project.write(backends, scenarios={"build": scenario})
    project.cli("spec.yaml", "--out", "out")
    rows = project.rows()
    assert [(row["grade"], row["accepted"], row["checks"][1]["status"]) for row in rows] == [
        ("exact", True, "error")
    ] * 2
    assert project.cli("verify", "out").returncode == 0
