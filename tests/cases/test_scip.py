import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from indexes import METADATA, PACKAGE, document, field, occurrence, packed_range

from runner.cases.keys.scip import read_index
from runner.cases.keys.scip_symbols import descriptors, implemented_trait, owners
from runner.cases.source.sources import Sources
from runner.errors import CellError

SINGLE_LINE = field(8, field(1, 1) + field(2, 2) + field(3, 6))
MULTI_LINE = field(9, field(1, 1) + field(2, 2) + field(3, 5) + field(4, 0))


def read(folder, data, text="a\n  name\n"):
    (folder / "a.py").write_bytes(text.encode())
    (folder / "index").write_bytes(data)
    return read_index(folder / "index", Sources(folder, ["a.py"]))


@pytest.mark.parametrize(
    "span",
    [
        packed_range(1, 2),
        b"".join(field(1, number) for number in (1, 2, 3, 0)),
        SINGLE_LINE,
        MULTI_LINE,
        packed_range(7, 7) + SINGLE_LINE,
    ],
    ids=["packed", "unpacked", "single-line", "multi-line", "typed-first"],
)
def test_every_form_of_a_range(tmp_path, span):
    index = read(tmp_path, METADATA + document("a.py", occurrence(span, "name.")))
    assert index.references == {PACKAGE + "name.": {"a.py": {(1, 2)}}}


def test_a_typed_range_at_the_very_start_has_no_field(tmp_path):
    index = read(tmp_path, document("a.py", occurrence(field(8, b""), "name.")))
    assert index.references == {PACKAGE + "name.": {"a.py": {(0, 0)}}}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    before=st.text("a é€🚀\t"),
    encoding=st.sampled_from(
        [(0, "utf-16-le", 2), (1, "utf-8", 1), (2, "utf-16-le", 2), (3, "utf-32-le", 4)]
    ),
)
def test_a_column_becomes_bytes_from_any_encoding(tmp_path_factory, before, encoding):
    number, codec, width = encoding
    span = packed_range(0, len(before.encode(codec)) // width)
    data = document("a.py", field(6, number), occurrence(span, "name."))
    (found,) = read(tmp_path_factory.mktemp("repo"), data, before + "name").occurrences["a.py"]
    assert found.at == (0, len(before.encode()))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (METADATA, "empty"),
        (document("a.py", occurrence(SINGLE_LINE, "name."))[:-1], "cut short"),
        (b"{}", "not SCIP"),
    ],
    ids=["no-bytes", "no-documents", "truncated", "json"],
)
def test_a_broken_index_is_refused(tmp_path, data, cause):
    with pytest.raises(CellError, match=cause):
        read(tmp_path, data)


def test_descriptors():
    chain = descriptors("tool npm my  pkg 1 `a ``b``.ts`/impl#[`Box<T>`]run(+1).(arg)")
    assert [(part.name, part.suffix) for part in chain] == [
        ("a `b`.ts", "namespace"),
        ("impl", "type"),
        ("Box<T>", "type_parameter"),
        ("run", "method"),
        ("arg", "parameter"),
    ]
    assert descriptors("local 3") == ()


@pytest.mark.parametrize(
    ("symbol", "types", "trait"),
    [
        ("m/Outer#Inner#run().", ("Outer", "Inner"), None),
        ("m/impl#[`Box<T>`]run().", ("Box",), None),
        ("m/impl#[`&'a mut Box<T>`][`From<u8>`]run().", ("Box",), "From"),
    ],
)
def test_the_types_around_a_method(symbol, types, trait):
    chain = descriptors(PACKAGE + symbol)
    assert (owners(chain), implemented_trait(chain)) == (types, trait)
