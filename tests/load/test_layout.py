from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from yaml import safe_load

from runner.documents import schema, yaml_file
from runner.load.layout import LayoutNames, build_section, check_section
from runner.shipped import ROOT
from runner.spec.layout import Section, Value
from runner.spec.metrics import METRICS
from runner.store.columns import from_json, to_json

SCHEMA = schema.resolved("layout.schema.json")
NAMES = LayoutNames(
    scenarios=frozenset({"lookups"}),
    repos=frozenset({"web"}),
    backends=frozenset({"tags", "graph"}),
    tasks=frozenset({"find"}),
    metrics=frozenset({"engine_ms", "found", "dead_paths"}),
    inputs=frozenset({"kind"}),
)


def parse(text, folder=Path()):
    return yaml_file.parse(text, yaml_file.origin_of(folder / "layout.yaml"), [])


def test_values_take_over_what_their_table_sets(tmp_path):
    text = """
    title: 1.10
    table:
      where: {scenario: lookups, case.kind: [007, no]}
      rows: backend
      statistic: p95
      interval: true
      tokenizer: words.json
      values:
        - {name: time, where: {scenario: other}}
        - {metric: answered, tokenizer: owner/model}
    """
    section = build_section(parse(text, tmp_path))
    time, answered = section.table.values
    assert section.title == "1.10"
    assert section.table.rows == ("backend",)
    assert time == Value(
        name="time",
        statistic="p95",
        interval=True,
        tokenizer=str(tmp_path.resolve() / "words.json"),
        where={"scenario": ("other",), "case.kind": ("007", "no")},
    )
    assert (answered.statistic, answered.interval, answered.tokenizer) == (None, False, "owner/model")
    assert from_json(Section, to_json(section)) == section


@pytest.mark.parametrize(
    ("table", "at", "message"),
    [
        ("{metric: wal_ms}", "wal_ms", 'unknown metric "wal_ms"; did you mean "wall_ms"?'),
        ("{metric: hit@0}", "hit@0", 'unknown metric "hit@0"'),
        ("{metric: found}", "found", "also a self-reported metric"),
        ("{statistic: medain}", "medain", 'did you mean "median"?'),
        ("{metric: recall, statistic: rank}", "rank", 'unknown recall statistic "rank"'),
        ("{metric: version, statistic: mean}", "mean", 'takes no "statistic"'),
        ("{where: {backend: [tags, grahp]}}", "grahp", 'did you mean "graph"?'),
        ("{values: [{where: {task: fnid}}]}", "fnid", 'unknown task "fnid"'),
        ("{where: {case.knd: x}}", "case.knd", 'did you mean "case.kind"?'),
        ("{rows: [case.knd]}", "case.knd", 'did you mean "case.kind"?'),
        ("{rows: [bakend]}", "bakend", 'did you mean "backend"?'),
        ("{each: task, columns: [task]}", "task]", "used twice"),
        ("{columns: [repo]}", "repo", "rows"),
        ("{baseline: tag}", "tag}", 'did you mean "tags"?'),
        ("{metric: jaccard}", "jaccard", "name a baseline"),
        ("{metric: solved, statistic: difference}", "difference", "name a baseline"),
        ("{metric: model_tokens, kinds: [input, cache_raed]}", "cache_raed", 'did you mean "cache_read"?'),
        ("{metric: tokens, kinds: output}", "output", '"kinds" is for'),
        ("{statistic: rank, calls: replied}", "replied", "never ranked"),
        ("{statistic: ratio, calls: replied}", "replied", "named baseline"),
        ("{statistic: per_solved}", "per_solved", "unknown wall_ms statistic"),
        ("{values: [{name: ours}, {formula: our / 2}]}", "our /", 'did you mean "ours"?'),
        ("{values: [{name: a, formula: a + 1}]}", "a + 1", 'unknown earlier value "a"'),
        ("{values: [{name: a}, {formula: a ** 9}]}", "a **", "more than arithmetic"),
        ("{values: [{name: a}, {formula: a.real}]}", "a.real", "more than arithmetic"),
        ("{values: [{name: a}, {formula: a +}]}", "a +", "cannot be read"),
        ("{values: [{name: a}, {formula: a, metric: tokens}]}", "metric", 'takes no "metric"'),
        ("{values: [{name: a, metric: grade}, {formula: a * 2}]}", "a * 2", "not one number"),
        ("{values: [{name: a-b}]}", "a-b", "use letters"),
    ],
)
def test_a_fault_says_where_and_what(table, at, message):
    text = f"table: {table}"
    (fault,) = check_section(parse(text), NAMES)
    assert message in fault.message
    assert fault.place.column == text.index(at) + 1


@pytest.mark.parametrize(
    "table",
    [
        "3",
        "{values: 3, where: [], rows: {}, metric: [], statistic: {}}",
        "{values: [3, [], {formula: [], name: {}}]}",
        "{metric: dead_paths, statistic: p95}",
        "{metric: hit@10, where: {repo: '*'}}",
        "{metric: engine_ms, statistic: ratio, baseline: tags}",
    ],
)
def test_sound_names_and_wrong_shapes_give_no_fault(table):
    assert check_section(parse(f"table: {table}"), NAMES) == []


def test_the_default_layout_is_valid_for_any_spec():
    text = (ROOT / "reports" / "default.yaml").read_text()
    nothing = LayoutNames(*[frozenset()] * 6)
    for node, plain in zip(parse(text)["reports"], safe_load(text)["reports"], strict=True):
        Draft202012Validator(SCHEMA).validate(plain)
        assert check_section(node, nothing) == []


def test_the_schema_describes_every_statistic():
    description = SCHEMA["properties"]["table"]["properties"]["statistic"]["description"]
    assert [name for each in METRICS.values() for name in each.statistics if name not in description] == []
