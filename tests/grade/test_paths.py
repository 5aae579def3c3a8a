import html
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
    "src/new.py", "src/deep/tools.py", "docs/q&a.md", "docs/100%25.md", "docs/a b.md", "docs/a%20b.md",
    "@types/x.d.ts", "types/x.d.ts",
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


# Each names src/app.py and no other file, though the repo has app.py and tests/src/app.py too.
WAYS = [
    ".//src/app.py:1", "././src/app.py", "src//app.py", "src/./app.py", "src/deep/../app.py", "./tests/../src/app.py",
    "../repo/src/app.py", "repo/src/app.py", "/src/app.py", f"{ROOT}//src/app.py", f"{ROOT}/./src/app.py",
    f"{ROOT}/../repo/src/app.py", f"/private{ROOT}/src/app.py", f"file:{ROOT}/src/app.py", "file://src/app.py",
    "file:src/app.py", f"file://localhost{quote(ROOT)}/src/app.py", f"vscode://file{quote(ROOT)}/src/app.py:3",
    "src%2Fapp.py", "src%2fapp%2Epy", "src&#x2F;app.py", "src&#47;app.py", r"src\x2fapp.py", r"src\u002fapp.py",
    r"src\app.py", r".\src\app.py:3", r'"src\\app.py"', r"src/app\.py", "@src/app.py", "@./src/app.py", "#src/app.py",
    "+src/app.py", "-src/app.py", "--file=src/app.py", "--- a/src/app.py", "+++ b/src/app.py", "HEAD:src/app.py",
    "diff --git a/src/app.py b/src/app.py", "src/app.py@HEAD", "_src/app.py_", "__src/app.py__.", "~~src/app.py~~",
    "1.src/app.py", "src/app.py(3,1)", "<path>src/app.py</path>", "\ufeffsrc/app.py\r\n", "|src/app.py|3|",
    "src/\n  app.py", "src\n\tapp.py:3", "./src/\r\n  - app.py\r\n", "src:\napp.py", "## src/\n\n- `app.py`",
    "src/ (2 files)\n  app.py", "📁 src/\n  📄 app.py", ".\n└── src\n    └── app.py", ".\n`-- src\n    `-- app.py",
    "repo/\n├─ src/\n│  ├─ deep/\n│  └─ app.py", f"{ROOT}\n└── src\n    └── app.py", f"{ROOT}/src:\napp.py",
    "- src/\n  - app.py", "src/: app.py", "src/\n  src/app.py", "**src/**\n  1. app.py",
]  # fmt: skip


@pytest.mark.parametrize("text", WAYS)
def test_finds_a_path_that_is_escaped_prefixed_not_normalised_or_under_its_folder(text):
    assert FINDER.find(text, ROOT) == ("src/app.py",)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("docs/read%20me.md", ["docs/read me.md"]),
        (r"docs/read\ me.md", ["docs/read me.md"]),
        (r"@docs/read me.md .//docs//q&amp;a.md", ["docs/read me.md", "docs/q&a.md"]),
        (
            r"src\new.py src\deep\tools.py docs\read me.md",
            ["src/new.py", "src/deep/tools.py", "docs/read me.md"],
        ),
        (r"found\nsrc\\new.py", ["src/new.py"]),
        ("docs/100%25.md", ["docs/100%25.md"]),
        ("docs/100%2525.md", ["docs/100%25.md"]),
        ("docs/a%20b.md", ["docs/a%20b.md"]),
        ("@types/x.d.ts", ["@types/x.d.ts"]),
        ("@[slug].tsx ./app/(shop)//[id]/page.tsx", ["[slug].tsx", "app/(shop)/[id]/page.tsx"]),
        ("src/\n  app.py, new.py\napp.py", ["src/app.py", "src/new.py", "app.py"]),
        ("src/\napp.py\nsrc/new.py", ["app.py", "src/new.py"]),
        (
            ".:\napp.py\nsrc\n\n./src:\ndeep\nnew.py\n\n./src/deep:\ntools.py",
            ["app.py", "src/new.py", "src/deep/tools.py"],
        ),
        ("## src\n### app.py\nnew.py\n## Others\napp.py", ["src/app.py", "src/new.py", "app.py"]),
        ("tests/\n  src/\n    app.py", ["tests/src/app.py"]),
        ("app/\n  (shop)/\n    [id]/\n      page.tsx", ["app/(shop)/[id]/page.tsx"]),
    ],
)
def test_tells_apart_what_only_looks_alike(text, named):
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
        f"{ROOT}/../other/src/app.py",
        "src/../../app.py",
        "a/src/app.py",
        "@scope/src/app.py",
        "me@src/app.py",
        "~/src/app.py",
        "${OTHER}/src/app.py",
        "**/src/app.py",
        ".../src/app.py",
        "https://app.py",
        "file:///src/app.py",
        "other%2Fsrc%2Fapp.py",
        r"other\src\app.py",
        "vendor/\n  app.py",
        "vendor/\n  src/\n    app.py",
        "/usr/lib/\n  src/app.py",
        "src/\n  tools.py",
    ],
)
def test_counts_only_whole_paths(text):
    assert FINDER.find(text, ROOT) == ()


def test_a_path_inside_a_longer_one_is_not_named_twice():
    finder = PathFinder(["my docs/a.md", "docs/a.md", "x (old)/b.py", "b.py"])
    assert finder.find("my docs/a.md\nx (old)/b.py", "/r") == ("my docs/a.md", "x (old)/b.py")


_NAME = st.tuples(
    st.sampled_from("abé字_([$@"), st.text("ab01é字_()[]+@ -", max_size=5), st.sampled_from("ab)]")
).map("".join)
_PATH = st.builds(
    lambda parts, end: "/".join(parts) + end, st.lists(_NAME, min_size=1, max_size=3), st.just(".py")
)
_DRESSES = [
    lambda paths: "\n".join(paths),
    lambda paths: "\n".join(f"./{path}:3:text" for path in paths),
    lambda paths: json.dumps([{"file": f"{ROOT}/{path}"} for path in paths]),
    lambda paths: json.dumps(paths).replace("/", "\\/"),
    lambda paths: " ".join(f"<file://{quote(f'{ROOT}/{path}')}>" for path in paths),
    lambda paths: "\n".join(f"@.//{path}".replace("/", "/./") for path in paths),
    lambda paths: " ".join(quote(path, safe="") for path in paths),
    lambda paths: "".join(f"<li>{html.escape(path).replace('/', '&#47;')}</li>" for path in paths),
    lambda paths: "\n".join(
        f"{'│   ' * depth}├── {name}" for path in paths for depth, name in enumerate(path.split("/"))
    ),
    lambda paths: "\n".join("{0}/\n  {2}".format(*f"./{path}".rpartition("/")) for path in paths),
    lambda paths: ", ".join(f"`\x1b[1m{path}\x1b[0m`" for path in paths),
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(_PATH, min_size=1, max_size=12, unique=True), st.sampled_from(_DRESSES), st.data())
def test_finds_exactly_the_listed_files_in_their_order(files, dress, data):
    listed = data.draw(st.lists(st.sampled_from(files), unique=True))
    assert list(PathFinder(files).find(dress(listed), ROOT)) == listed


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from(FILES),
    st.sampled_from(["vendor", "/usr/lib", "..", "x/y"]),
    st.sampled_from(_DRESSES[:2] + _DRESSES[6:8] + _DRESSES[9:]),
)
def test_no_dress_makes_a_longer_path_count(file, folder, dress):
    assert FINDER.find(dress([f"{folder}/{file}"]), ROOT) == ()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*FILES, ROOT, "\\", "\\u", "d83d", "\\377", "file:", "%", "/", "\x1b[", " ", "\n", "&#", "src"]
        )
    )
)
def test_any_text_gives_only_the_repos_files(pieces):
    named = FINDER.find("".join(pieces), ROOT)
    assert set(named) <= set(FILES)
    assert len(set(named)) == len(named)
