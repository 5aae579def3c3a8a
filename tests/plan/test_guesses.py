"""A user's own cases are tried blind, with no control in the matrix."""

import pytest
from project import ALPHA, BETA

import runner
from runner.load.loader import load_spec
from runner.plan.corpus import Corpus
from runner.plan.guesses import blind_passes
from runner.plan.matrix import Flags, make_plan
from runner.provision.repos import cached_repo

STRICT = {"min_precision": 0.5}


def guesses(project, task, cases):
    project.write({"tool": project.command_backend()}, {"cases": cases}, tasks={"find": task})
    plan = make_plan(load_spec(project.path), Flags())
    (group,) = plan.groups
    corpus = Corpus(group.repo, cached_repo(group.repo, project.cache))
    found = blind_passes(plan.spec, group, corpus, group.scenario.cases)
    return [(each.reply, each.passed, each.tried) for each in found]


def several(*expects):
    return [{"id": f"c{number}", "query": "word", "expect": each} for number, each in enumerate(expects)]


@pytest.mark.parametrize(
    ("task", "cases", "wanted"),
    [
        ({}, [ALPHA, BETA], [("every-file", 2, 2)]),
        (STRICT, [ALPHA, BETA], []),
        (STRICT, several(*[BETA["expect"]] * 4, ALPHA["expect"]), [("biggest", 5, 5)]),
        (STRICT, several({"files": []}, {"files": []}, ALPHA["expect"]), [("nothing", 2, 3)]),
        (STRICT, several({"files": []}, ALPHA["expect"], BETA["expect"]), []),
        (STRICT, several({"contains": ["word"]}), [("echo", 1, 1)]),
        (STRICT, [{**ALPHA, "note": "word", "expect": {"contains": ["word"]}}], []),
        ({}, several({"locations": ["src/alpha.py:1"]}), []),
        ({}, [{"id": "ungraded", "query": "word"}], []),
    ],
)
def test_the_blind_reply_that_passes_most_is_found(project, task, cases, wanted):
    assert guesses(project, task, cases) == wanted


@pytest.mark.parametrize(("names", "warned"), [(["symbol"], 1), (["symbol", "absent"], 0)])
def test_a_build_that_is_asked_only_for_the_touched_name_can_be_passed_blind(project, names, warned):
    verify = [{"task": "find", "with": {"query": f"{{{{ touch.{name} }}}}"}} for name in names]
    scenario = {"before_each": ["touch"], "measure": ["index"], "verify": verify, "warmup": 0, "runs": 1}
    project.write({"tool": project.command_backend()}, scenarios={"ask": scenario})
    project.run()
    report = runner.open_results(project.out).report()
    assert ("index in ask on small (naming the file that changed last" in report) == bool(warned)


def test_the_report_warns_of_it(project):
    project.write({"tool": project.command_backend()}, {"cases": [ALPHA, BETA]})
    ran = project.cli("spec.yaml", "--out", "out")
    warning = "find in ask on small (a list of every file would pass 2 of 2 cases)"
    assert warning in (project.out / "report.md").read_text()
    assert "passed blind" in " ".join(ran.stdout.split())
