import re
from dataclasses import astuple

import pytest
import yaml

from runner import shipped
from runner.load import loader
from runner.load.loader import load_spec
from runner.load.shadowing import COMPARISON, notes, rename
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview
from runner.spec.text import SpecError

KINDS = ("repo", "task", "backend", "scenario")
SPECS = ["builtin:spec/full.yaml", "builtin:spec/published.yaml"]


@pytest.mark.parametrize("name", SPECS)
def test_shipped_files_mean_the_same_with_every_name_taken(project, monkeypatch, name):
    """Nothing is left under the old names, so a reference that was missed is a fault."""

    def outcomes(spec):
        cells = preview(make_plan(spec, Flags()), project.cache)
        return [repr(astuple(cell)[:4]).replace(shipped.PREFIX, "") for cell in cells]

    def take_all(files):
        for document in files.documents:
            for kind in KINDS:
                rename(document, kind, set(getattr(before, f"{kind}s")) - kept[kind])

    before = load_spec(name)
    # Case files are data, and are not renamed.
    read = (c for each in before.scenarios.values() for c in each.cases if c.place.file != each.place.file)
    kept = {**dict.fromkeys(KINDS, frozenset()), "repo": {case.repo for case in read}}
    monkeypatch.setattr(loader, "make_way", take_all)
    after = load_spec(name)
    for kind in KINDS:
        assert getattr(after, f"{kind}s").keys() & getattr(before, f"{kind}s").keys() <= kept[kind]
    assert outcomes(after) == outcomes(before)


@pytest.mark.parametrize("name", SPECS)
def test_shipped_rules_ask_for_names_only_in_the_form_that_is_renamed(name):
    rests = (COMPARISON.sub("", rule.when.source) for rule in load_spec(name).not_applicable)
    assert [rest for rest in rests if re.search(r"\b(repo\.name|backend|task|scenario)\b", rest)] == []


def test_a_shipped_rule_spares_the_users_backend_and_still_reaches_the_shipped_one(project):
    project.write({"serena": project.command_backend()}, include=["builtin:spec/symbols.yaml"])
    spec = load_spec(project.path)
    (rule,) = (rule.when.source for rule in spec.not_applicable if "repo.files" in rule.when.source)
    assert '["builtin:serena", "graphify"]' in rule
    assert spec.backends["serena-body"].family == "builtin:serena"
    said = 'note: "serena" means this backend in your files, and the shipped one is "builtin:serena"'
    assert said in [note.message for note in notes(spec)]


def test_the_catalogue_makes_way_when_it_is_included_by_its_path(project):
    project.write({"ctags": project.command_backend()}, include=[str(shipped.ROOT / "backends.yaml")])
    assert list(load_spec(project.path).backends["ctags"].tasks) == ["index", "find"]


def test_a_name_twice_in_the_users_files_is_an_error_even_if_it_is_shipped_too(project):
    (project.folder / "other.yaml").write_text(yaml.safe_dump({"tasks": {"references": {}}}))
    more = {"tasks": {"references": {}}, "include": ["builtin:backends.yaml", "other.yaml"]}
    project.write({"mine": project.command_backend()}, **more)
    with pytest.raises(SpecError, match=r'spec.yaml:\d+:\d+: duplicate task "references"; .*other.yaml'):
        load_spec(project.path)
