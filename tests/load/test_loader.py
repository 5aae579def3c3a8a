import json
from textwrap import dedent

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.errors import UsageError
from runner.load.loader import load_spec
from runner.spec.case import Expect
from runner.spec.placeholders import Fields, render_json
from runner.spec.text import SpecError

VALID = """\
repos:
  small: {source: {path: .}}
tasks:
  find: {}
backends:
  tool:
    version: {run: [tool, --version]}
    env: {LEVEL: 1}
    tasks:
      find:
        run: [tool, "{{ case.query }}"]
scenarios:
  ask:
    measure: [find]
    runs: 2
    cases:
      - {id: one, query: hello, expect: {files: [a.py]}}
matrix:
  - {scenarios: [ask], repos: [small], backends: [tool]}
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, **others):
    for name, content in {"spec": text, **others}.items():
        with open(f"{name}.yaml", "wb") as file:
            file.write(content if isinstance(content, bytes) else dedent(content).encode())
    return load_spec("spec.yaml")


def faults(text, **others):
    with pytest.raises(SpecError) as caught:
        load(text, **others)
    return str(caught.value).splitlines()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("runs: 2", "rnus: 2", '15:5: unknown key "rnus"; did you mean "runs"?'),
        ("measure:", "mesure:", '14:5: unknown key "mesure"; did you mean "measure"?'),
        ("expect:", "expcet:", '17:33: unknown key "expcet"; did you mean "expect"?'),
        ("runs: 2", "runs: many", '15:11: "runs" must be a whole number, not "many"'),
        ("runs: 2", 'runs: "2"', '15:11: "runs" must be a whole number, not "2"; write it without quotes'),
        ("runs: 2", "runs: 0", '15:11: "runs" must be at least 1, not 0'),
        ("runs: 2", "runs: 2\n    runs: 3", '16:5: duplicate key "runs"; it is also at spec.yaml:15:5'),
        ("[tool, --version]", "tool --version", '7:20: "run" must be a list, not "tool --version"'),
        ("    version: {run: [tool, --version]}\n", "", '6:3: "tool" lacks the key "version"'),
        ("backends: [tool]", "backends: [tol]", '19:51: unknown backend "tol"; did you mean "tool"?'),
        ("repos: [small]", "repos: [large]", '19:32: unknown repo "large"; choose from small'),
        ("scenarios: [ask]", "scenarios: [asks]", '19:18: unknown scenario "asks"'),
        ("measure: [find]", "measure: [fnd]", '14:15: unknown task "fnd"'),
        ("measure: [find]", "measure: [find, reset]", '14:21: "measure" takes only tasks'),
        ("id: one,", "id: one, repo: smal,", '17:25: unknown repo "smal"'),
        ("case.query", "repo.dri", '11:21: unknown placeholder "repo.dri"; did you mean "repo.dir"?'),
        ("case.query", "vars.size", '11:21: unknown placeholder "vars.size"'),
        ("case.query", "home.__class__", '11:21: unsafe placeholder: "__class__" is private'),
        ("case.query", "home | attr('x')", '11:21: unsafe placeholder: the filter "attr"'),
        ("case.query", "9 ** 9 ** 9", "11:21: unsafe placeholder"),
        ("case.query", "case.query | uper", '11:21: unknown filter "uper"; did you mean "upper"?'),
        ("case.query }}", "case.query", "11:21: bad placeholder"),
        ("case.query", "touch.file", '13:3: task "find" of backend "tool" uses "touch.file"'),
        ("LEVEL: 1", 'LEVEL: "{{ case.query }}"', '8:18: the placeholder "case.query" has no value here'),
        ("query: hello", "qeury: hello", '17:9: case "one" lacks the input "query", which task "find"'),
        ('"{{ case.query }}"', "{{ case.query }}", "11:21: a key must be text; put a placeholder in quotes"),
        ("      find:\n", "      find:\n        error_if: (\n", '11:19: bad pattern "("'),
        ("      find:\n", "      find:\n        na: no\n", '10:7: "find" has "run" and "na"; keep only one'),
        ('run: [tool, "{{ case.query }}"]', "call: find", '11:15: "call" needs an MCP server'),
        ("{path: .}", "{git: x}", '2:11: "source" has "git", which needs "commit"'),
        ("{path: .}", "{git: x, commit: main}", '2:36: "commit" must be a commit\'s hexadecimal id'),
        ("{path: .}", "{pypi: a==1}", '2:11: "source" has "pypi", which needs "sha256"'),
        (
            "  find: {}",
            "  find: {accept: [exakt]}",
            '4:19: an item of "accept" has the unknown value "exakt"',
        ),
        (
            "    env:",
            "    install: {npm: [x], scripts: yes}\n    env:",
            '8:34: "scripts" must be true or false',
        ),
        (
            "    env:",
            "    files: {../out: x}\n    env:",
            "8:13: the name must be a file's path inside the home",
        ),
        ("    env:", "\tenv:", "8:1: not valid YAML"),
        ("repos:\n", "```yaml\nrepos:\n", "remove the Markdown fence"),
        ("repos:\n", "format:\u00a01\nrepos:\n", "holds a no-break space"),
        ("repos:\n", "format: 2\nrepos:\n", '1:9: "format" must be 1'),
        ("repos:\n", "include: [gone.yaml]\nrepos:\n", '1:11: cannot include "gone.yaml": no such file'),
        ("repos:\n", "include: [builtin:repo.yaml]\nrepos:\n", 'did you mean "builtin:repos.yaml"?'),
        ("repos:\n", "reports: [{table: {metric: wall}}]\nrepos:\n", '1:28: unknown metric "wall"'),
        (
            "repos:\n",
            "not_applicable: [{when: repo.size > 1, reason: x}]\nrepos:\n",
            "1:25: unknown placeholder",
        ),
        ("      - {id: one", "      - {id: one, query: x}\n      - {id: one", '18:9: duplicate case "one"'),
    ],
)
def test_one_mistake_gives_one_message_at_its_place(old, new, fault):
    assert old in VALID
    (line,) = faults(VALID.replace(old, new, 1))
    assert line.startswith("spec.yaml:")
    assert fault in line


def test_reports_every_fault_at_once_across_includes():
    other = "include: [spec.yaml]\ntasks:\n  find: {abuot: x}\n"
    broken = (
        VALID.replace("runs: 2", "runs: x").replace("[tool]", "[tool, ghost]").replace("query: h", "q: h")
    )
    found = faults("include: [other.yaml]\n" + broken, other=other)
    assert [line.split(": ")[0] for line in found] == [
        "other.yaml:1:11", "other.yaml:3:10", "spec.yaml:5:3", "spec.yaml:16:11", "spec.yaml:18:9", "spec.yaml:20:57",
    ]  # fmt: skip
    assert "include cycle: spec.yaml -> other.yaml -> spec.yaml" in found[0]
    assert 'duplicate task "find"; it is also at other.yaml:3:3' in found[2]


def test_names_in_a_file_that_cannot_be_parsed_are_not_called_unknown():
    (line,) = faults(
        "include: [other.yaml]\n" + VALID.replace("[tool]", "[rival]"), other="backends:\n  rival: ["
    )
    assert line.startswith("other.yaml:")


def test_each_file_loads_once_and_only_the_root_names_the_spec():
    rule = "not_applicable: [{when: 'false', reason: %s}]\n"
    spec = load(
        "include: [a.yaml, b.yaml]\nseed: 3\n" + rule % "root",
        a="include: [base.yaml]\ntitle: Other\nseed: 9\n" + rule % "a",
        b="include: [./base.yaml]\n",
        base=VALID,
    )
    assert (spec.name, spec.title, spec.seed, len(spec.matrix)) == ("spec", "", 3, 1)
    assert [each.reason.source for each in spec.not_applicable] == ["a", "root"]


@pytest.mark.parametrize(
    "typed",
    ["no", "on", "null", "~", "true", "1.10", "007", "0x1F", "1e3", "1_000", "12:30", "2024-01-02", ".inf"],
)
def test_text_stays_as_typed(typed):
    spec = load(
        VALID.replace("hello", typed).replace("LEVEL: 1", f"LEVEL: {typed}").replace("--version", typed)
    )
    backend = spec.backends["tool"]
    assert spec.scenarios["ask"].cases[0].inputs["query"] == typed
    assert (backend.env["LEVEL"].source, backend.version.run[1].source) == (typed, typed)


def test_a_commit_of_digits_stays_a_commit():
    spec = load(VALID.replace("{path: .}", "{git: 'https://example.org/r', commit: 0012345e67}"))
    assert spec.repos["small"].source.commit == "0012345e67"


def test_args_keep_their_json_types():
    args = '{a: 5, b: "5", c: no, d: true, e: null, f: 007, g: ["{{ case.query | int }}", "{{ case.query }}"], h: 1.5}'
    text = VALID.replace('run: [tool, "{{ case.query }}"]', f"call: find\n        args: {args}")
    action = (
        load(text.replace("    env:", "    server: {run: [tool]}\n    env:")).backends["tool"].tasks["find"]
    )
    filled = render_json(action.args, {"case": Fields.of({"query": "10"})})
    wanted = {"a": 5, "b": "5", "c": "no", "d": True, "e": None, "f": "007", "g": [10, "10"], "h": 1.5}
    assert json.dumps(filled) == json.dumps(wanted)


def test_a_variant_merges_maps_replaces_lists_deletes_nulls_and_displaces(tmp_path):
    (tmp_path / "sub").mkdir()
    variants = """\
        backends:
          served:
            extends: tool
            env: {LEVEL: null, MODE: "{{ here }}"}
            version: {run: [other]}
            server: {run: [tool]}
            tasks: {find: {call: find, args: {q: "{{ case.query }}", limit: 5}}}
          brief: {extends: served, tasks: {find: {args: {limit: null, brief: true}}}}
          absent: {extends: brief, tasks: {find: {na: Not this.}}}
        repos:
          release: {extends: small, source: {git: 'https://example.org/r', commit: abcdef0}}
        """
    spec = load("include: [sub/v.yaml]\n" + VALID, **{"sub/v": variants})
    served, brief, absent = (spec.backends[name] for name in ("served", "brief", "absent"))
    assert (list(served.env), served.env["MODE"].here) == (["MODE"], str(tmp_path / "sub"))
    assert [part.source for part in served.version.run] == ["other"]
    assert (served.tasks["find"].run, served.tasks["find"].call) == ((), "find")
    assert json.loads(brief.tasks["find"].args.source) == {"q": "{{ case.query }}", "brief": True}
    assert (absent.family, absent.tasks["find"].call, absent.na_reason("find")) == ("tool", None, "Not this.")
    assert spec.backends["tool"].env["LEVEL"].source == "1"
    assert spec.repos["release"].source.kind == "git"


def test_faults_of_variants():
    variants = "backends:\n  a: {extends: b}\n  b: {extends: a}\n  c: {extends: tol}\n  d: {extends: tool, evn: {}}\n"
    found = "\n".join(faults("include: [v.yaml]\n" + VALID, v=variants))
    assert '"extends" cycle: a -> b -> a' in found
    assert 'v.yaml:4:16: unknown backend "tol"' in found
    assert 'v.yaml:5:22: unknown key "evn"' in found


def test_cases_come_from_a_file_beside_the_spec(tmp_path):
    (tmp_path / "cases.csv").write_text("id,q,expect.files\ntwo,1.10,b.py\n")
    spec = load(
        VALID.replace("      - {id: one", "      - {file: cases.csv, fields: {query: q}}\n      - {id: one")
    )
    assert [(case.inputs["query"], case.expect) for case in spec.scenarios["ask"].cases] == [
        ("hello", Expect(files=("a.py",))),
        ("1.10", Expect(files=("b.py",))),
    ]


def test_a_missing_spec_points_to_the_shipped_one():
    with pytest.raises(UsageError, match=r'write "builtin:spec/quick\.yaml"'):
        load_spec("spec/quick.yaml")


_SCALAR = st.one_of(
    st.none(), st.booleans(), st.integers(), st.sampled_from(["tool", "{{", "{{ x }}", "(", "", "\0"])
)
_KEY = st.sampled_from(
    ["run", "call", "na", "extends", "tasks", "id", "file", "generate", "task", "table", "x"]
)
_VALUE = st.recursive(
    _SCALAR, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEY, inner, max_size=3)
)


def _holders(node):
    if isinstance(node, dict | list):
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from _holders(child)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(data=st.data())
def test_any_damage_gives_a_spec_or_placed_faults(tmp_path_factory, data):
    document = yaml.safe_load(VALID + "include: []\nreports: [{table: {rows: [repo]}}]\nnot_applicable: []")
    for _ in range(data.draw(st.integers(1, 3))):
        holder = data.draw(st.sampled_from(list(_holders(document))))
        if isinstance(holder, list):
            holder.append(data.draw(_VALUE))
        else:
            holder[data.draw(st.sampled_from([*holder, "x"]) | _KEY)] = data.draw(_VALUE)
    path, text = tmp_path_factory.getbasetemp() / "damaged.yaml", yaml.safe_dump(document)
    path.write_text(text)
    try:
        outcome = list(load_spec(path).cells())
    except SpecError as error:
        outcome = [fault for fault in error.faults if not 1 <= fault.place.line <= text.count("\n") + 1]
    assert outcome in ([], [("ask", "small", "tool")])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(query=st.text())
def test_any_query_survives_loading(tmp_path_factory, query):
    document = yaml.safe_load(VALID)
    document["scenarios"]["ask"]["cases"][0]["query"] = query
    path = tmp_path_factory.getbasetemp() / "query.yaml"
    path.write_text(yaml.safe_dump(document))
    assert load_spec(path).scenarios["ask"].cases[0].inputs["query"] == query
