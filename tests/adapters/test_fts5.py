"""The FTS5 adapter, as the processes that its backends start."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ADAPTER = Path(__file__).parents[2] / "adapters" / "fts5.py"
FILES = {
    "kettle.py": b"def boilWater():\n    return 'hot' OR 1\n",
    "docs/tea.md": b'Water, water and more water. She said "pour (slowly)".\n',
    "docs/latin.txt": b"A caf\xe9 that is known all over the town serves a glass of water.\n",
    "logo.bin": b"\0water",
}


@pytest.fixture
def repo(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "repo" / name).write_bytes(content)
    return tmp_path / "repo"


def adapter(repo, *arguments):
    command = [sys.executable, "-I", "-S", ADAPTER, repo.parent / "index #1.db", *arguments]
    return subprocess.run(command, cwd=repo, capture_output=True, text=True, timeout=120)


def index(repo, tokenizer="trigram"):
    done = adapter(repo, "index", "--tokenizer", tokenizer)
    assert done.returncode == 0, done.stderr


def paths(reply):
    *found, timing = reply.splitlines()
    assert re.fullmatch(r"engine_ms: \d+\.\d+", timing)
    return found


def search(repo, query):
    return set(paths(adapter(repo, "search", "--", query).stdout))


@pytest.mark.parametrize(
    ("tokenizer", "query", "expected"),
    [
        ("trigram", "water", {"kettle.py", "docs/tea.md", "docs/latin.txt"}),
        ("unicode61", "water", {"docs/tea.md", "docs/latin.txt"}),
        ("trigram", "kettle", set()),
        ("trigram", "OR", set()),
        ("trigram", "'hot' OR 1", {"kettle.py"}),
        ("trigram", '"pour (slowly)"', {"docs/tea.md"}),
        ("unicode61", "hot OR tea", set()),
        ("unicode61", "--help", set()),
    ],
)
def test_it_searches_contents_for_the_query_as_plain_text(repo, tokenizer, query, expected):
    index(repo, tokenizer)
    assert search(repo, query) == expected


def test_a_second_build_forgets_deleted_files_and_passes_over_links_and_pipes(repo):
    index(repo)
    (repo / "kettle.py").unlink()
    (repo / "link.md").symlink_to("docs/tea.md")
    os.mkfifo(repo / "pipe")
    index(repo)
    assert search(repo, "water") == {"docs/tea.md", "docs/latin.txt"}


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS refuses such a name")
def test_a_name_that_is_not_utf8_does_not_stop_the_build(repo):
    (repo / os.fsdecode(b"caf\xe9.md")).write_text("espresso")
    index(repo)
    assert search(repo, "espresso") == {"caf\ufffd.md"}


@pytest.mark.parametrize("arguments", [("search", "water"), ("index", "--tokenizer", "no'such")])
def test_a_missing_index_or_tokenizer_is_an_error_and_no_empty_answer(repo, arguments):
    done = adapter(repo, *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert "index #1.db: " in done.stderr
    assert "Traceback" not in done.stderr


def test_the_server_lists_every_match_or_the_best_in_order(repo):
    index(repo)
    arguments = ["-I", str(ADAPTER), str(repo.parent / "index #1.db"), "serve"]

    async def ask(*questions):
        server = StdioServerParameters(command=sys.executable, args=arguments)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return [paths((await session.call_tool("search", each)).content[0].text) for each in questions]

    every, best = asyncio.run(ask({"query": "water"}, {"query": "water", "best": 1}))
    assert every[0] == "kettle.py"
    assert len(every) == 3
    assert best == ["docs/tea.md"]
