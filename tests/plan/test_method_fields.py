from dataclasses import fields

import pytest

from runner.plan.method_fields import METHOD_FIELDS
from runner.spec.backend import Action, Backend, Model, Part
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Task

PROSE = {"title", "about", "caveat", "place", "here"}
# These change no measurement either, or enter the key in another form: as n/a tasks, or as the cases that are asked.
APART = {
    Action: {"traits", "languages"},
    Backend: {"baseline", "engine", "languages", "swept"},
    Model: {"default"},
    Part: {"engine"},
    Repo: {"family"},
    Scenario: {"cases", "case_files", "generators", "case_paths", "case_notes"},
    Task: {"score", "setup_cost"},
}


@pytest.mark.parametrize("kind", METHOD_FIELDS, ids=lambda kind: kind.__name__)
def test_each_field_is_in_the_resume_key_or_is_known_to_be_prose(kind):
    assert {each.name for each in fields(kind)} - PROSE - APART.get(kind, set()) == set(METHOD_FIELDS[kind])
