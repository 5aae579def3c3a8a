import json

from runner.load.loader import load_spec
from runner.report.catalogue import entries, listing


def test_the_command_lists_the_shipped_tools_and_installs_nothing(project):
    listed = {each["name"]: each for each in json.loads(project.cli("backends", "--json").stdout)}
    facts = {name: (each["version"], each["installs"]) for name, each in listed.items()}
    assert facts["ctags"] == ("6.2", "yes")
    assert facts["graphify-0.9.26"] == ("0.9.26", "yes")
    assert facts["codegraph-colby"] == ("1.6.1", "yes")
    assert facts["codeindex"] == ("2.15.0", "optional")
    assert facts["git-grep"] == (None, "no")
    assert "find-symbol" in listed["ctags"]["tasks"]
    assert "search-text" not in listed["ctags"]["tasks"]
    assert not project.cache.root.exists()


def test_a_paragraph_says_what_a_tool_does_and_how_it_is_had(project):
    find = {"run": ["tool"], "languages": ["go"]}
    parts = {"server": {"version": {"run": ["server"]}}}
    backends = {
        "wide": project.command_backend(install={"npm": ["@a/b@1.2.3"]}, parts=parts, tasks={"find": find}),
        "wider": {"extends": "wide"},
        "narrow": project.command_backend(languages=["go", "c"], each_task={"languages": ["go", "rust"]}),
        "agent": {"lane": {"tools": ["read"]}},
    }
    project.write(backends, matrix=[])
    assert "\n".join(listing(entries(load_spec(project.path)))).splitlines() == [
        "wide 1.2.3: installs by itself; you supply server",
        "  tasks      index, find",
        "  languages  no limit declared; go for find",
        "  variants   wider",
        "narrow: not installed by bench-run",
        "  tasks      index, find",
        "  languages  go",
    ]
