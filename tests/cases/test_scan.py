import pytest

from runner.cases.keys.scan import scan_files
from runner.spec.case import Expect

FILES = {"a": "a.b set", "b": "reset settle éset", "c": "SET École", "d": b"\xff set_ (set)", "e": "axb"}


@pytest.mark.parametrize(
    ("literal", "options", "expected"),
    [
        ("set", {}, "abd"),
        ("set", {"ignore_case": True}, "abcd"),
        ("École", {}, "c"),
        ("école", {}, ""),
        ("a.b", {}, "a"),
    ],
)
def test_files_that_hold_a_literal(repo, literal, options, expected):
    assert scan_files(*repo(FILES), [literal, literal], **options) == [Expect(files=tuple(expected))] * 2


def test_binary_files_and_links_are_optional(repo):
    root, files = repo({"a": "word", "binary": b"word\0", "wide": "word".encode("utf-16"), "x": b"\0"})
    for name, target in {"link": "a", "broken": "gone", "folder": ".", "loop": "loop"}.items():
        (root / name).symlink_to(target)
        files.append(name)
    found = scan_files(root, sorted(files), ["word"])
    assert found == [Expect(files=("a",), optional=("binary", "link", "wide"))]
