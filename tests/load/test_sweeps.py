import pytest

from runner.load.loader import load_spec
from runner.plan.fingerprint import definition
from runner.plan.matrix import Flags, make_plan
from runner.spec.text import SpecError


def swept(project, values, **more):
    backends = {
        "a": project.command_backend(vars={"limit": 10, "size": 1}),
        "b": project.command_backend(vars={"limit": 10}),
        "c": project.command_backend(),
    }
    entry = {"scenarios": ["ask"], "repos": ["small"], "backends": list(backends), "vars": values}
    project.write(backends | more.pop("backends", {}), matrix=[entry], **more)
    return load_spec(project.path)


def test_each_backend_is_varied_by_the_vars_that_it_declares(project):
    spec = swept(project, {"size": [2, 3], "limit": [1, 5, 1]})
    assert [cell[2] for cell in spec.cells()] == [
        *(f"a@limit={limit},size={size}" for limit in (1, 5) for size in (2, 3)),
        *("b@limit=1", "b@limit=5", "c"),
    ]
    variant = spec.backends["a@limit=5,size=2"]
    assert (variant.vars, variant.family, variant.swept) == ({"limit": "5", "size": "2"}, "a", "a")


def test_a_name_selects_one_setting_or_all(project):
    spec = swept(project, {"limit": [1, 5]})
    for name, meant in (("b", ["b@limit=1", "b@limit=5"]), ("a@limit=5", ["a@limit=5"])):
        (group,) = make_plan(spec, Flags(backends=(name,))).groups
        assert [backend.name for backend in group.backends] == meant


def test_more_values_leave_the_cells_of_the_others_as_they_were(project):
    specs = [swept(project, {"limit": limits}) for limits in ([5], [1, 5])]
    assert len({definition(spec, "ask", "small", "a@limit=5") for spec in specs}) == 1


def test_a_layout_can_name_a_setting(project):
    table = {"statistic": "ratio", "baseline": "a@limit=1", "rows": ["backend"]}
    assert swept(project, {"limit": [1, 5]}, reports=[{"table": table}]).reports


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"limt": [1]}, 'unknown var "limt"; did you mean "limit"'),
        ({"limit": 5}, "list"),
        ({"limit": []}, "limit"),
        ({"limit": ["a\nb"]}, "one line"),
        ({"limit": list(range(11)), "size": list(range(11))}, "121 variants of a, and the limit is 100"),
    ],
)
def test_a_bad_sweep_is_refused(project, values, message):
    with pytest.raises(SpecError, match=message):
        swept(project, values)


def test_a_sweep_replaces_no_backend(project):
    with pytest.raises(SpecError, match="already a backend"):
        swept(project, {"limit": [1]}, backends={"b@limit=1": project.command_backend()})
