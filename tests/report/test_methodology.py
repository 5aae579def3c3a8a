import pytest
from project import ALPHA, FINDER

from runner.load.loader import load_spec
from runner.report.markdown import chapters_to_markdown
from runner.report.method.in_use import as_written
from runner.report.method.methodology import methodology
from runner.spec.benchmark import Spec
from runner.spec.redaction import mask_for

PINNED = {"git": "https://example.invalid/r", "commit": "a" * 40}
INSTALL = {"pypi": ["one[x]==1.2"], "npm": ["@s/two@1.2.3"], "conda": ["three=1.2"]}
FIND = {"run": [*FINDER, "find", "{{ case.query }}"]}
P95 = [{"title": "Tail", "table": {"statistic": "p95"}}]


def write(project, *, b=None, served=False, scenario=None, source=PINNED, indexer=None, **more):
    """As it stands, a spec with no finding."""
    make = project.server_backend if served else project.command_backend
    backends = {"a": project.command_backend(install=INSTALL), "b": make(**{"install": INSTALL, **(b or {})})}
    backends |= {"unused": project.command_backend(about="Never mentioned."), **(indexer or {})}
    usual = {
        "repos": {"small": {"source": source}},
        "matrix": [{"scenarios": ["ask"], "repos": ["small"], "backends": ["a", "b"]}],
    }
    project.write(backends, {"runs": 101, **(scenario or {})}, **(usual | more))


def fired(project):
    points = methodology(as_written(load_spec(project.path)))[-1].points
    return {point.partition(":")[0] for point in points} - {"Checked, and not found"}


def written_for(covered, *, on, **backend):
    repo = {"source": PINNED, **({"language": on} if on else {})}
    return {"b": {"tasks": {"find": {**FIND, "languages": covered}}, **backend}, "repos": {"small": repo}}


def keyed_by(engine, **more):
    index = {"run": ["indexer"]}
    indexer = {"version": index, "engine": engine, "artifacts": ["index.scip"], "tasks": {"index": index}}
    cases = {"generate": "symbols", "count": 2, "indexers": ["keys"]}
    scenario = {"cases": cases, "measure": [{"task": "find", "with": {"query": "{{ case.symbol }}"}}]}
    return {"indexer": {"keys": {**indexer, "install": INSTALL}}, "scenario": scenario, **more}


def gate(when):
    return {"not_applicable": [{"when": when, "reason": "Too big."}]}


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({}, None),
        ({"scenario": {"cases": [ALPHA, {"id": "open", "query": "x"}]}}, "Ungraded timings"),
        (
            {
                "scenario": {"cases": [{"id": "o", "query": "x"}]},
                "tasks": {"find": {"scan": {"input": "query"}}},
            },
            None,
        ),
        ({"scenario": {"measure": ["index"], "cases": [{"id": "o"}]}}, "Ungraded timings"),
        (
            {
                "scenario": {
                    "measure": ["index"],
                    "setup": ["touch"],
                    "cases": [{"id": "o"}],
                    "verify": [{"task": "find", "with": {"query": "{{ touch.symbol }}"}}],
                }
            },
            None,
        ),
        ({"b": {"tasks": {"find": {**FIND, "traits": {"cap": "10 files"}}}}}, "Unequal caps in one table"),
        ({"b": {"tasks": {"find": {**FIND, "traits": {"cap": "none"}}}}}, None),
        ({"served": True}, "Unequal transports in one table"),
        ({"served": True, "reports": [{"table": {"each": ["backend"]}}]}, None),
        ({"served": True, "reports": [{"table": {"metric": "tokens"}}]}, None),
        ({"b": {"install": {"pypi": ["one>=1"]}}}, "Unpinned tools"),
        ({"b": {"install": {"pypi": ["one==1.*"]}}}, "Unpinned tools"),
        ({"b": {"install": {"npm": ["@s/two@^1.2.3"]}}}, "Unpinned tools"),
        ({"b": {"install": {"conda": ["three>=1.2"]}}}, "Unpinned tools"),
        ({"source": {"path": "repo"}}, "Unpinned repos"),
        (keyed_by("checker", b={"engine": "checker"}), "A key that shares a competitor's engine"),
        (keyed_by("checker", b={"engine": "parser"}), None),
        (written_for(["python"], on="java"), "A gap in a definition"),
        (written_for(["python"], on=None), "A gap in a definition"),
        (written_for(["python", "java"], on="java"), None),
        (written_for(["python"], on="java", languages=["python"]), None),
        (written_for(["python"], on=None, languages=["python"]), None),
        ({"b": {"blind": True, "install": {"pypi": ["one>=1"]}}, "served": True}, None),
        ({"source": {**PINNED, "commit": "abcdef"}}, "Unpinned repos"),
        (gate("backend.name == 'b' and repo.files > 8000"), "A gate that removes only some backends"),
        (gate("backend.name == 'b' and repo.language == 'go'"), "A gate that removes only some backends"),
        (gate("repo.files > 8000"), None),
        (gate("backend.name == 'unused'"), None),
        ({"scenario": {"runs": 5}}, "Too few runs for a percentile"),
        ({"scenario": {"slow": {"over": 1, "runs": 3}}}, "Too few runs for a percentile"),
        ({"scenario": {"runs": 33, "sessions": 3}, "reports": P95}, "Too few runs for a percentile"),
        ({"scenario": {"runs": 25, "sessions": 4}, "reports": P95}, None),
    ],
)
def test_each_finding_fires_alone_or_stays_silent(project, change, finding):
    write(project, **change)
    assert fired(project) == ({finding} if finding else set())


@pytest.mark.parametrize(
    ("program", "found"), [([*FINDER, "version"], {"A key made by a competitor"}), (["cc"], set())]
)
def test_a_key_is_a_competitors_if_they_run_the_same_program(project, program, found):
    indexer = {
        "install": INSTALL,
        "version": {"run": program},
        "artifacts": ["i"],
        "tasks": {"index": {"run": ["cc"]}},
    }
    cases = {"generate": "symbols", "indexers": ["keyer"]}
    write(project, indexer={"keyer": indexer}, scenario={"measure": ["index"], "cases": cases})
    assert fired(project) == found


def test_explain_states_what_the_matrix_uses_and_runs_nothing(project):
    find = {
        "call": "find",
        "args": {"query": "{{ case.query }}"},
        "error_if": "^Oops",
        "caveat": "Ignores case.",
    }
    write(
        project,
        served=True,
        b={"tasks": {"find": find}},
        author="Us",
        interest="We make a",
        **gate("repo.files > 9"),
    )
    done = project.cli("explain", "spec.yaml")
    for text in (
        "Author: Us. Interest in the result: We make a.",
        '| b | MCP over stdio | find {"query": "{{ case.query }}"} | an error if it matches "^Oops" |',
        "0 warm-ups, 101 runs, 1 session",
        "When repo.files > 9: Too big.",
        "b (find): Ignores case.",
        "1 with a stated answer",
    ):
        assert text in done.stdout
    assert ("unused" in done.stdout, project.log(), project.cache.root.exists()) == (False, [], False)


def test_an_undeclared_author_is_said_plainly(project):
    write(project)
    (text,) = methodology(as_written(load_spec(project.path)))[0].paragraphs
    assert text.startswith("The spec does not say who wrote it. It does not say what interest")


def test_lanes_and_agent_settings_are_stated(project):
    backends = {"tool": project.server_backend(), "lane": {"lane": {"tools": ["read"], "backends": ["tool"]}}}
    project.write(
        backends,
        {"measure": ["locate"], "agent": {"model": "some-model", "max_turns": 7, "system": "Be brief."}},
        tasks={"locate": {"prompt": "Find {{ case.query }}"}},
        matrix=[{"scenarios": ["ask"], "repos": ["small"], "backends": ["lane"]}],
    )
    text = chapters_to_markdown("", methodology(as_written(load_spec(project.path))))
    for part in ("some-model", "7 turns", "Be brief.", "MCP tools find of tool", "Find {{ case.query }}"):
        assert part in text


def test_no_secret_is_shown(project):
    env = {
        "API_KEY": "hush1",
        "DB_PASSWORD": "hush2hush2",
        "ODD": "hush3" + "a1" * 12,
        "TOKENIZERS": "plain-model-name-4-5-20250929",
    }
    run = [
        *FINDER,
        "hush2hush2",
        "--api-key",
        "hush4",
        "--token=hush5",
        "--tokenizer",
        "visible",
        "Bearer hush6",
    ]
    tasks = {
        "index": {"run": run},
        "find": {"call": "find", "args": {"api_key": "hush7", "token_budget": 500}},
    }
    source = {**PINNED, "git": "https://me:hush8@example.invalid/r?token=hush9"}
    write(project, served=True, b={"env": env, "tasks": tasks}, source=source, scenario={"setup": ["index"]})
    text = chapters_to_markdown("", methodology(as_written(load_spec(project.path))))
    assert "hush" not in text
    assert all(part in text for part in ("TOKENIZERS=plain", "--tokenizer visible", '"token_budget": 500'))


@pytest.mark.parametrize(
    "text", ['{"query": "token:"}', '{"a": "secret=", "b": ["--token "]}', "{{ case.token }}"]
)
def test_a_label_without_a_value_is_left_whole(text):
    assert mask_for(Spec("s"))(text) == text
