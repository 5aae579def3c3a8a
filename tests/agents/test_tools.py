"""The file tools and a lane's backends, without a driver."""

import os
import sys
from pathlib import Path

import pytest
from programs.model_server import ModelServer

from runner.agents.confinement import RESULT_CHARACTERS, RefusedError, confine_argument
from runner.agents.file_tools import FileTools
from runner.agents.job import LaneCommand, LaneServer, SessionEndedError
from runner.agents.lane import Lane


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("sed -n '2,3p' notes.txt", "two\nthree\n"),
        ("cd src && grep -n '/api/users' *.py 2>/dev/null | cut -d: -f1", "3\n"),
        ('grep -rl --include="*.py" -e "needle():$" .', "./src/app.py\n"),
        ("find . -type f \\( -name '*.txt' -o -name '*.md' \\)", "./notes.txt\n"),
        ("head -1 notes.txt; tail -n 1 src/../notes.txt;", "one\nthree\n"),
        ("echo '$(touch new)' {a,b}", "$(touch new) {a,b}\n"),
        ("grep absent notes.txt", "(no output)\n[Exit code 1.]"),
    ],
)
def test_bash_runs_read_only_commands(repo, command, output):
    assert FileTools(repo).bash(command) == output


@pytest.mark.parametrize(
    "command",
    [
        "",
        "cat ../answers/gold.py",
        "cat folder-link/../answers/gold.py",
        "cat ../a*/gold.py",
        "cat < file-link.py",
        "cat 'notes.txt",
        "cat notes.txt\ntouch new",
        "cat notes.txt & touch new",
        "cd .. && ls",
        "cd src && cat ../file-link.py",
        "ls; cd src",
        "ls ~",
        "ls -L",
        "echo a > new",
        'echo "$(touch new)"',
        "echo `touch new`",
        "X=1 ls",
        "./ls",
        "grep -R needle .",
        "grep -f file-link.py notes.txt",
        "grep file-link.py -e needle",
        "grep -- needle file-link.py",
        "find -L .",
        "find . -delete",
        "find . -exec touch new ;",
        "sed -i 1p notes.txt",
        "sed -n 'w new' notes.txt",
        "sort -ro new notes.txt",
        "sort --output=new notes.txt",
        "uniq notes.txt new",
        "wc --files0-from=notes.txt",
    ],
)
def test_bash_refuses_the_rest(repo, command):
    with pytest.raises(RefusedError):
        FileTools(repo).bash(command)


def test_file_tools_find_and_read(repo):
    (repo / "src/windows.c").write_bytes(b"\xef\xbb\xbfNeedle\r\ncaf\xe9\r\n")
    (repo / "src/binary.c").write_bytes(b"needle\0")
    files = FileTools(repo)
    assert files.glob("*.{py,txt}") == "notes.txt\nsrc/app.py"
    assert files.glob(f"{repo}/src/*.py") == files.glob("./*.py", "src") == "src/app.py"
    assert files.grep("^needle$", ignore_case=True) == "src/windows.c:1:Needle"
    assert files.grep("needle", files_only=True) == "src/app.py"
    assert files.read("src/windows.c", offset=2, limit=1) == "2\tcaf\ufffd\n"


def test_long_results_are_cut_and_say_so(repo):
    (repo / "long.txt").write_text("a line of some length\n" * 50_000)
    files = FileTools(repo)
    assert files.grep("line").endswith("[Only the first 250 are shown.]")
    for result in (files.read("long.txt"), files.bash("cat long.txt")):
        assert result[RESULT_CHARACTERS:] == "\n[Cut off after 30000 characters.]"


@pytest.mark.parametrize(
    "argument",
    [
        "..",
        "--root=../answers",
        "-f../answers",
        "-ffile-link.py",
        '{"path": "folder-link"}',
        "src,..",
        "~/x",
        "/",
        "@",
    ],
)
def test_a_path_is_found_inside_an_argument(repo, argument):
    with pytest.raises(RefusedError):
        confine_argument(f"file://{repo.parent}" if argument == "@" else argument, repo)


@pytest.mark.parametrize(
    "argument", ["/api/users", "a::b", "// TODO", "fn .*\\(", "--limit=5", "-n", "x" * 5000]
)
def test_a_query_is_not_taken_for_a_path(repo, argument):
    assert confine_argument(argument, repo) is None


@pytest.fixture
def open_lane(make_job, tree):
    lanes = []

    def open_one(**backends):
        with ModelServer([]) as server:
            lanes.append(Lane(make_job(server, **backends), tree))
        lanes[-1].open(60)
        return {offer.label: offer.call for offer in lanes[-1].offers.values()}

    yield open_one
    for lane in lanes:
        lane.close()


def test_a_command_is_not_a_shell(open_lane, repo):
    say = open_lane(commands=(LaneCommand("say", "/bin/echo", {}, "", refuse=("--pre", "-L", "exec")),))[
        "say"
    ]
    assert say({"args": ["$(touch new);", "*", f"{repo}/src"]}, 60).text == f"$(touch new); * {repo}/src\n"
    for args in ("one string", [1], ["/api\0"], ["\ud800"], ["x" * 200_000]):
        assert say({"args": args}, 60).is_error
    for argument in ("--pre", "--pre=sh", "-nL", "exec"):
        with pytest.raises(RefusedError):
            say({"args": [argument]}, 60)


def test_a_command_may_fail_flood_or_leave_a_daemon(open_lane):
    python = open_lane(commands=(LaneCommand("python", sys.executable, {}, ""),))["python"]

    def run(code):
        result = python({"args": ["-c", code]}, 60)
        return result.text, result.is_error

    assert run("exit('no index')") == ("no index\n\n[The program exited with code 1.]", True)
    assert run("while True: print('x' * 999)")[0].endswith("[Cut off after 30000 characters.]")
    assert run("import os, time; print('up') if os.fork() else time.sleep(600)") == ("up\n", False)


@pytest.mark.parametrize(
    ("commands", "problem"),
    [
        ([("gone", os.devnull)], "is not a program"),
        ([("a.b", "/bin/echo"), ("a b", "/bin/echo")], "would both be called mcp__cli__a_b"),
    ],
)
def test_a_lane_that_cannot_be_offered_fails(open_lane, commands, problem):
    with pytest.raises(SessionEndedError, match=problem):
        open_lane(commands=tuple(LaneCommand(name, program, {}, "") for name, program in commands))


def test_a_tool_error_is_a_result_but_a_crash_fails_the_lane(open_lane, repo):
    argv = (sys.executable, str(Path(__file__).parents[1] / "programs/sdk_server.py"))
    tools = open_lane(servers=(LaneServer("index", argv, {}, repo, ("fail", "crash")),))
    assert tools["index.fail"]({}, 60).is_error
    with pytest.raises(SessionEndedError, match="index is corrupt") as caught:
        tools["index.crash"]({}, 60)
    assert caught.value.ending == "lane-failed"


@pytest.mark.parametrize("pattern", ["../answers/*", "{src,..}/*", "folder-link/*"])
def test_a_glob_stays_in_the_repo(repo, pattern):
    with pytest.raises(RefusedError):
        FileTools(repo).glob(pattern)
