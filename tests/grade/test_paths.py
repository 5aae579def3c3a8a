import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.grade.paths import PathFinder

ROOT = "/work dir/é/repo"
FILES = [
    "app.py", "src/app.py", "src/app.pyi", "src/app.py.orig", "tests/src/app.py", "build", ".env", "docs/read me.md",
    "app/(shop)/[id]/page.tsx", "[slug].tsx", "src/café.py", "src/__init__.py", "a-1-b.txt", "routes/$id.tsx",
]  # fmt: skip
FINDER = PathFinder(FILES)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("src/app.py", ["src/app.py"]),
        ("./src/app.py:12:def main", ["src/app.py"]),
        ("src/app.py-13-    pass", ["src/app.py"]),
        ("a-1-b.txt-2-x", ["a-1-b.txt"]),
        ("It is in src/app.py.", ["src/app.py"]),
        (
            "**src/app.py**, `app.py` and [x](tests/src/app.py#L3)",
            ["src/app.py", "app.py", "tests/src/app.py"],
        ),
        ("at=src/app.py:L4 src/app.py::main", ["src/app.py"]),
        ("main\tsrc/app.pyi\t/^def main/", ["src/app.pyi"]),
        (f"{ROOT}/src/app.py.orig", ["src/app.py.orig"]),
        (f"file://{quote(ROOT)}/docs/read%20me.md", ["docs/read me.md"]),
        (r'{"file": "src\/caf\u00e9.py"}', ["src/café.py"]),
        (r'"text": "found:\nsrc/app.py\napp.py"', ["src/app.py", "app.py"]),
        (json.dumps(json.dumps({"path": "src/café.py"})), ["src/café.py"]),
        (r'"src/caf\303\251.py"', ["src/café.py"]),
        ("src/cafe\u0301.py", ["src/café.py"]),
        (r"src/\_\_init\_\_.py", ["src/__init__.py"]),
        ("\x1b[35msrc/\x1b[1mapp\x1b[0m.py\x1b[0m:1", ["src/app.py"]),
        ("see app/(shop)/[id]/page.tsx and ./[slug].tsx", ["app/(shop)/[id]/page.tsx", "[slug].tsx"]),
        ("routes/$id.tsx\0.env\0", ["routes/$id.tsx", ".env"]),
        ("定义在src/app.py中。", ["src/app.py"]),
        ("build\nsrc/app.py", ["build", "src/app.py"]),
        ('{"file":"build"}', ["build"]),
    ],
)
def test_finds_a_path_in_any_dress(text, named):
    assert list(FINDER.find(text, ROOT)) == named


@pytest.mark.parametrize(
    "text",
    [
        "other/src/app.py",
        "/usr/lib/src/app.py",
        "../app.py",
        "myapp.py",
        "src/app.pyc",
        "src/app.py/inner",
        "page.tsx",
        "other/[slug].tsx",
        "docs/read me.mdx",
        "we build the index",
        "process.env",
        "https://example.org/src/app.py",
        f"{ROOT}-two/src/app.py",
    ],
)
def test_counts_only_whole_paths(text):
    assert FINDER.find(text, ROOT) == ()


def test_a_path_inside_a_longer_one_is_not_named_twice():
    finder = PathFinder(["my docs/a.md", "docs/a.md", "x (old)/b.py", "b.py"])
    assert finder.find("my docs/a.md\nx (old)/b.py", "/r") == ("my docs/a.md", "x (old)/b.py")


_NAME = st.from_regex(r"[a-zé字_(\[$@][a-z0-9é字_()\[\]+@ -]{0,5}[a-z)\]]", fullmatch=True)
_PATH = st.builds(
    lambda parts, end: "/".join(parts) + end, st.lists(_NAME, min_size=1, max_size=3), st.just(".py")
)
_DRESSES = [
    lambda paths: "\n".join(paths),
    lambda paths: "\n".join(f"./{path}:3:text" for path in paths),
    lambda paths: json.dumps([{"file": f"{ROOT}/{path}"} for path in paths]),
    lambda paths: json.dumps(paths).replace("/", "\\/"),
    lambda paths: " ".join(f"<file://{quote(f'{ROOT}/{path}')}>" for path in paths),
    lambda paths: ", ".join(f"`\x1b[1m{path}\x1b[0m`" for path in paths),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(_PATH, min_size=1, max_size=12, unique=True), st.sampled_from(_DRESSES), st.data())
def test_finds_exactly_the_listed_files_in_their_order(files, dress, data):
    listed = data.draw(st.lists(st.sampled_from(files), unique=True))
    assert list(PathFinder(files).find(dress(listed), ROOT)) == listed


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*FILES, ROOT, "\\", "\\u", "d83d", "\\377", "file:", "%", "/", "\x1b[", " "]))
)
def test_any_text_gives_only_the_repos_files(pieces):
    named = FINDER.find("".join(pieces), ROOT)
    assert set(named) <= set(FILES)
    assert len(set(named)) == len(named)
