import json
import sys
from pathlib import Path

import pytest
import yaml

from runner.author.guessing import ServerTool, guesses
from runner.load.loader import load_spec
from runner.spec.placeholders import render

PROGRAMS = Path(__file__).parents[1] / "programs"
SERVE = [sys.executable, "-S", PROGRAMS / "trapper.py", "serve"]


def test_what_add_prints_passes_check_as_it_is(project):
    added = project.cli("add", "new", "--", *SERVE)
    (project.folder / "new.yaml").write_text(added.stdout)
    tasks = yaml.safe_load(added.stdout)["backends"]["new"]["tasks"]
    assert {name: task["call"] for name, task in tasks.items() if "call" in task} == {
        "index": "index_folder",
        "search-text": "searchText",
    }
    assert added.stdout.count("# GUESS") == len(tasks)
    checked = project.cli("check", "new.yaml", "--backend", "new", "--repo", "mine=repo")
    assert (checked.returncode, "version: 3.1.4" in checked.stdout) == (0, True), checked.stdout
    assert "recall 100%: accepted" in checked.stdout
    assert "It wrote {{ home }}/index.json" in checked.stdout


def test_the_server_sees_no_secret_and_odd_words_stay_text(project, monkeypatch):
    monkeypatch.setenv("MY_SECRET", "hunter2")
    words, name = ["a b", "{{ 7 * 7 }}", "#: [x", "no", "1.10", "", "$(id)", "é😀"], "odd: #name"
    flags = ["--env", f"ENV_FILE={project.folder / 'env'}", "--env", "TRAPS=versionless", "--full"]
    added = project.cli("add", name, *flags, "--", *SERVE, *words, "{{ home }}/x")
    seen = json.loads((project.folder / "env").read_text())
    assert "MY_SECRET" not in seen
    assert seen["argv"] == [*words, f"{seen['HOME']}/x"]
    assert not Path(seen["HOME"]).exists()
    project.path.write_text(added.stdout)
    backend = load_spec(project.path).backends[name]
    assert [render(word, {"home": "H"}) for word in backend.server.run[4:]] == [*words, "H/x"]
    assert "did not answer --version" in added.stdout
    assert "#       Finds text.\n#       key: {{ 1 }}\n" in added.stdout


def test_a_server_built_on_the_sdk_is_read(project):
    added = project.cli("add", "sdk", "--", sys.executable, PROGRAMS / "sdk_server.py")
    assert "#   greet(name*)" in added.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--", "no-such-program-here"], 2, "is not on this machine"),
        (["--", *SERVE[:-1], "oops"], 1, "unknown arguments"),
        (["--timeout", "1", "--", "sleep", "600"], 1, "did not finish within 1 s"),
        (["--env", "X", "--", *SERVE], 2, "write NAME=VALUE"),
    ],
)
def test_a_command_that_does_not_serve_prints_no_yaml(project, arguments, code, message):
    done = project.cli("add", "new", *arguments)
    assert (done.returncode, done.stdout, message in done.stderr) == (code, "", True), done.stderr


def test_guesses_fill_inputs_and_leave_open_what_they_cannot():
    def tool(name, *parameters):
        schema = {"properties": {each: {} for each in parameters}, "required": list(parameters)}
        return ServerTool.of({"name": name, "inputSchema": schema})

    tools = [
        tool("index_status"),
        tool("replace_symbol_definition", "name"),
        tool("findReferences", "symbolName", "filePath", "projectRoot", "depth"),
    ]
    (guess,) = (guess for guess in guesses(tools) if guess.call)
    assert (guess.name, guess.open) == ("references", ("depth*",))
    assert guess.args == {
        "symbolName": "{{ case.symbol }}",
        "filePath": "{{ case.file }}",
        "projectRoot": "{{ repo.dir }}",
        "depth": "TODO",
    }
