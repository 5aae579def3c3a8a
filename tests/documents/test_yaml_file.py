from pathlib import Path

import pytest

from runner.documents import yaml_file
from runner.load.loader import load_spec
from runner.spec.text import SpecError


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(content):
    Path("spec.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_spec("spec.yaml")


def fault(content):
    with pytest.raises(SpecError) as caught:
        load(content)
    (line,) = str(caught.value).splitlines()
    return line


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"---\n{text}...\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(save):
    saved = load(save("tasks:\n  find: {accept: [exact]}\nabout: |\n  Café\n  au lait\n"))
    assert (saved.about, saved.tasks["find"].accept) == ("Café\nau lait", ("exact",))


def test_another_encoding_is_named_with_its_place():
    line = fault("name: a\nabout: café".encode("cp1252"))
    assert line.startswith("spec.yaml:2:11: this is not text")
    assert line.endswith("save the file as UTF-8")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (yaml_file.MAX_FILE_BYTES + 1), "larger than the limit of 8 MiB"),
        ("about: " + "[" * 200_000, "deeper than the limit of 64"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30)),
            "aliases expand past the limit",
        ),
        ("a: &a [*a]", "names no finished anchor"),
    ],
    ids=["size", "nesting", "aliases", "self-reference"],
)
def test_refuses_input_past_a_limit(text, limit):
    line = fault(text)
    assert limit in line
