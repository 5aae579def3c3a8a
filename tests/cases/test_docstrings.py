import pytest

from runner.cases.generators.docstrings import docstring_cases
from runner.cases.source.census import take_census
from runner.cases.source.documentation import remove_documentation
from runner.cases.source.languages import LANGUAGES, language_of
from runner.errors import UnaskableError
from runner.spec.case import Generator

SAID = "Adds up the price of an order"
# With the lines of the function.
SOURCES = {
    "a.py": (
        f'@cache\ndef total(x):\n    r"""{SAID}. Secret.\n\n    :param x: Secret.\n    """\n    return x\n',
        "1-7",
    ),
    "crlf.py": (f"class A:\r\n  def total(x):\r\n    '{SAID}.'\r\n    return x\r\n", "2-4"),
    "a.go": (
        "package a\n\n// Total Adds up the price\n// of an order.\nfunc Total() int {\n\treturn 1\n}\n",
        "5-7",
    ),
    "a.rs": (
        f"impl A {{\n    /// {SAID}\n    ///\n    /// Secret\n    #[inline]\n    fn total() {{}}\n}}\n",
        "5-6",
    ),
    "a.ts": (f"/**\n * {SAID}\n * @returns Secret\n */\nexport const total = () => 1;\n", "5"),
    "a.js": (f"class A {{\n  /** {SAID}. */\n  total() {{}}\n}}\n", "3"),
    "a.c": (f"/* {SAID}. */\nstatic int *\ntotal(void) {{ return 0; }}\n", "2-3"),
    "a.cpp": (f"/// {SAID}.\ntemplate <class T>\nT total(T x) {{ return x; }}\n", "2-3"),
    "A.java": (
        "class A {\n/** Adds up the price of an {@code order}. */\n@Override\nint total() {}\n}\n",
        "3-4",
    ),
    "A.cs": (
        f"class A {{\n/// <summary>\n/// {SAID}\n/// </summary>\nint Total() {{ return 1; }}\n}}\n",
        "5",
    ),
    "a.rb": (f"class A\n  # {SAID}.\n  def total\n    1\n  end\nend\n", "3-5"),
}


def cases(root, files, count=10, seed=0):
    for name, text in files.items():
        (root / name).write_bytes(text.encode())
    return docstring_cases(Generator("docstrings", count), "shop", root, sorted(files), "", seed)


def documented(name, text):
    return f'def {name}():\n    """{text}"""\n    return 1\n'


def test_every_language_has_a_sample():
    assert set(map(language_of, SOURCES)) == set(LANGUAGES)


@pytest.mark.parametrize("file", SOURCES)
def test_a_description_asks_for_its_function_and_leaves_the_copy(tmp_path, file):
    source, lines = SOURCES[file]
    (case,) = cases(tmp_path, {file: source})
    assert (case.inputs["query"], *map(str, case.expect.locations)) == (SAID, f"{file}:{lines}")
    assert case.quotes_repo
    remove_documentation(tmp_path, [file])
    left = (tmp_path / file).read_bytes()
    assert not any(word in left for word in (b"Adds", b"order", b"Secret"))
    assert [left.count(each) for each in (b"\n", b"\r")] == [source.count(each) for each in "\n\r"]
    before, after = take_census(file, source.encode()), take_census(file, left)
    assert after.clean
    assert [each.at for each in after.declarations] == [each.at for each in before.declarations]


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", f'def total():\n    """{SAID}."""\n'),
        ("a.py", f'def total():\n    "{SAID}"; x = 1\n    return x\n'),
        ("a.c", f"int x; // {SAID}\nint total(void) {{ return 1; }}\n"),
        ("a.go", f"package a\n//go:generate {SAID}\nfunc Total() {{}}\n"),
    ],
)
def test_what_the_code_needs_stays(tmp_path, file, source):
    with pytest.raises(UnaskableError):
        cases(tmp_path, {file: source})
    remove_documentation(tmp_path, [file])
    assert (tmp_path / file).read_text() == source


def test_only_a_description_of_its_own_is_asked(tmp_path):
    texts = {
        "total": SAID,
        "short": "Does it.",
        "one": "Said of two different functions.",
        "two": "Said of two different functions.",
        "quoted": "The manual says this too.",
        "pay_order": "Call pay_order to settle the bill.",
    }
    source = "".join(documented(*each) for each in texts.items())
    found = cases(tmp_path, {"a.py": source, "manual.md": "The manual\nsays this, too!"})
    assert [case.inputs["query"] for case in found] == [SAID]


def test_the_seed_picks_them_across_files(tmp_path):
    files = {
        f"{n}.py": "".join(documented(f"f{m}", f"Handles part {m} of file {n}.") for m in range(5))
        for n in range(3)
    }
    picked = [[case.id for case in cases(tmp_path, files, 3, seed)] for seed in (1, 1, 2)]
    assert picked[0] == picked[1] != picked[2]
    assert sorted(each.partition(":")[0] for each in picked[0]) == sorted(files)


def test_tools_get_a_copy_without_it_and_so_do_the_printed_cases(project):
    (project.repo / "shop.py").write_text(source := documented("total", SAID))
    backend = project.command_backend(tasks={"find": {"run": ["grep", "-nH", "", "shop.py"]}})
    project.write({"a": backend}, {"cases": {"generate": "docstrings"}})
    (project.folder / "cases.yaml").write_text(project.cli("cases", project.path).stdout)
    for given in ({"generate": "docstrings"}, "cases.yaml"):
        project.write({"a": backend}, {"cases": given})
        (row,) = project.run(fresh=True)
        assert row["reply"].splitlines() == ["shop.py:1:def total():", "shop.py:2:", "shop.py:3:    return 1"]
        assert row["accepted"]
    assert (project.repo / "shop.py").read_text() == source
