import pytest

from runner.spec.backend import Action
from runner.spec.scenario import Step
from runner.spec.text import Template
from runner.spec.uses import asked_of_touch, uses


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("{{ case.query | upper }} {{ case['file'] }}", {"case.query": False, "case.file": False}),
        ("{{ case.limit | default(5) }}", {"case.limit": True}),
        ("{% for picked in case.names %}{{ picked }}{% endfor %}", {"case.names": False}),
        ("{{ unclosed", {}),
    ],
)
def test_a_templates_placeholders_are_found_with_those_that_may_be_missing(source, found):
    assert {str(use): use.optional for use in uses(source)} == found


@pytest.mark.parametrize(
    ("given", "word", "asked"),
    [
        ("{{ touch.symbol }}", "{{ case.query }}", {"symbol"}),
        ("{{ touch.absent }}", "newest", {"absent"}),
        ("fixed", "{{ touch.symbol }}", {"symbol"}),
        ("fixed", "{{ touch.symbol | default('') }}", set()),
    ],
)
def test_a_step_asks_about_the_touch_through_its_inputs_or_its_action(given, word, asked):
    step = Step("find", {"query": Template(given)})
    assert asked_of_touch(step, Action(run=(Template(word),))) == asked
