"""What a site's files hold, and what they never do."""

import gzip
import json
import lzma
import shutil
import socket
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from runner.errors import UsageError
from runner.publish.site import publish
from runner.store.reader import open_results

ROOT = Path(__file__).parents[2]


def contents(site):
    """Every byte of every file, unpacked."""
    unpack = {".gz": gzip.decompress, ".xz": lzma.decompress}
    files = (path for path in site.rglob("*") if path.is_file())
    return {
        path.relative_to(site).as_posix(): unpack.get(path.suffix, bytes)(path.read_bytes()).decode()
        for path in files
    }


def holding(files, *words):
    return sorted((word, name) for name, text in files.items() for word in words if word in name + text)


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.targets = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.ids += (value for name, value in attributes if name == "id")
        self.targets += (value for name, value in attributes if name in ("href", "src"))


def test_no_file_holds_a_local_path_or_a_secret(planted):
    words, files = planted.words, contents(planted.site)
    local = (words.folder, str(planted.project.folder.parents[1]), str(ROOT), sys.prefix, f"{Path.home()}/")
    host = [name for name in [socket.gethostname()] if len(name) > 9]  # A short one may be any word.
    assert holding(files, *local, *host, *words.secrets) == []
    # The scan can see into replies, wherever they are.
    assert {Path(name).suffix for _, name in holding(files, words.quote)} >= {".js", ".gz"}
    assert words.folder.encode() in (planted.new / "results.sqlite").read_bytes()


def test_without_replies_it_quotes_no_code_and_has_the_same_figures(planted, tmp_path):
    done = planted.project.cli("publish", planted.old, planted.new, "--out", tmp_path, "--no-replies")
    assert (done.returncode, f"{tmp_path / 'index.html'} (2 runs" in done.stderr) == (0, True)
    words, files = planted.words, contents(tmp_path)
    assert holding(files, words.quote, words.folder, *words.secrets) == []

    def figures(site):
        lines = gzip.decompress(max(site.glob("runs/*/data/samples.jsonl.gz")).read_bytes()).splitlines()
        return [
            [row[name] for name in ("backend", "grade", "wall_ms", "tokens")]
            for row in map(json.loads, lines)
        ]

    assert figures(tmp_path) == figures(planted.site) != []
    assert "Lost 1 right answer" in files["history.html"]


def test_every_link_stays_in_the_site_and_leads_somewhere(planted):
    pages = {path: Markup(path.read_text()) for path in planted.site.rglob("*.html")}
    outside = set()
    for path, page in pages.items():
        assert len(set(page.ids)) == len(page.ids), path
        assert "in" not in page.ids
        for url in map(urlsplit, page.targets):
            if url.scheme or url.netloc:
                outside.add(url.geturl())
                continue
            linked = (path.parent / url.path).resolve() if url.path else path
            assert linked.is_file(), (path, url)
            assert linked.is_relative_to(planted.site)
            # A run's page reads its fragments with a script.
            if url.fragment and linked.name != "index.html":
                assert url.fragment in pages[linked].ids
    assert outside == {"data:,", "https://example.invalid/disputes"}


def test_a_run_of_the_site_verifies_and_carries_its_history_on(planted, tmp_path):
    site = shutil.copytree(planted.site, tmp_path / "site")
    older = min(site.glob("runs/*"))
    assert planted.project.cli("verify", older).returncode == 0
    publish([older, planted.new], site)
    files = contents(site)
    assert "Lost 1 right answer" in files["history.html"]
    assert "Some cases differ" not in files["tools/aging.html"]
    assert {name.split("/")[1] for _, name in holding(files, planted.words.quote) if "runs/" in name} == {
        max(site.glob("runs/*")).name
    }


def test_folders_of_the_first_release_are_published_side_by_side(tmp_path):
    released = ROOT / "tests/released"
    folders = [
        shutil.copytree(released / name, tmp_path / name) for name in ("format-1", "five-commands/out")
    ]
    before = [(folder / "results.sqlite").read_bytes() for folder in folders]
    publish([*folders, folders[0]], tmp_path / "site")
    assert [(folder / "results.sqlite").read_bytes() for folder in folders] == before
    files = contents(tmp_path / "site")
    assert len(list(tmp_path.glob("site/runs/*"))) == 2
    for folder in folders:
        with open_results(folder) as results:
            assert (results.spec.title or results.spec.name) in files["index.html"]
            copies = {cell.repo_dir for cell in results.cells.values() if cell.repo_dir}
        assert copies
        assert holding(files, *copies) == []


def test_a_folder_without_results_leaves_the_site_as_it_was(planted, tmp_path):
    before = contents(planted.site)
    with pytest.raises(UsageError, match=str(tmp_path)):
        publish([planted.new, tmp_path], planted.site)
    assert contents(planted.site) == before
