import json
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from runner.transport import framing
from runner.transport.content import text_blocks
from runner.transport.replies import encodable, read_reply

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
TRAPS = ['"id":7}', '{"jsonrpc":"2.0","id":7,"result":{}}\n', "\u2028", "\\", "\r\n"]
texts = st.text(max_size=12) | st.sampled_from(TRAPS)
keys = st.sampled_from(["id", "result", "error", "method"]) | texts
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(keys, values, max_size=3)
styles = st.fixed_dictionaries(
    {
        "ensure_ascii": st.booleans(),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" ,\t", " : ")]),
    }
)
noise = st.binary(max_size=30).map(lambda data: data.replace(b"\n", b""))


@st.composite
def written(draw, style, **fields):
    order = draw(st.permutations(list({"jsonrpc": "2.0", **fields}.items())))
    return json.dumps(dict(order), **style).encode()


@seeded
@given(st.data(), objects, styles)
def test_the_reply_is_found_wherever_the_stream_is_cut(data, result, style):
    others = st.lists(
        noise
        | written(style, method="notifications/message", params=result)
        | written(style, id=7, method="ping", params=result)
        | written(style, id=77, result=result),
        max_size=3,
    )
    dress = data.draw(st.sampled_from([b"%s", b"%s\r", b"\xef\xbb\xbf%s", b"Loading... %s", b"[%s]"]))
    lines = [*data.draw(others), dress % data.draw(written(style, id=7, result=result)), *data.draw(others)]
    stream = b"\n".join(lines) + b"\n"
    cuts = sorted({0, len(stream), *data.draw(st.lists(st.integers(0, len(stream)), max_size=8))})
    buffer = framing.LineBuffer()
    passed = [line for start, end in pairwise(cuts) for line in buffer.feed(stream[start:end])]
    (found,) = [message for line in passed for message in framing.parse(line) if message.answers(7)]
    reply = read_reply(framing.as_sent(found.source))
    assert (reply.result, reply.raw) == (result, json.dumps(result, **style).encode())
    assert not buffer.unfinished


@seeded
@given(st.data(), objects, styles, st.sampled_from([7, 77, 17, "7x"]), st.sampled_from(["result", "params"]))
def test_the_shortcut_accepts_only_what_the_parser_accepts(data, value, style, number, member):
    line = data.draw(written(style, id=number, **{member: value})) + b"\n"
    span = framing.plain_result(line, 7)
    if (number, member) != (7, "result"):
        assert span is None
    elif span:
        assert line[span].strip().startswith(read_reply(line).raw)


def test_the_shortcut_knows_the_orders_that_common_sdks_write():
    assert framing.plain_result(b'{"jsonrpc":"2.0","id":7,"result":{}}\n', 7)
    assert framing.plain_result(b'{"result":{},"jsonrpc":"2.0","id":7}\n', 7)
    assert framing.plain_result(b'{"id":7,"jsonrpc":"2.0","result":{}}\n', 7)


@seeded
@given(objects)
def test_a_request_is_one_line_that_keeps_its_arguments(arguments):
    line = framing.encode({"id": 1, "method": "tools/call", "params": arguments})
    assert line.index(b"\n") == len(line) - 1
    assert json.loads(line)["params"] == arguments


@seeded
@given(st.data(), values, st.binary(max_size=4))
def test_a_damaged_reply_gives_a_problem_or_text_that_can_be_stored(data, content, junk):
    whole = json.dumps({"id": 7, "result": {"content": [content, {"type": "text", "text": "abc"}]}}).encode()
    cut = data.draw(st.integers(0, len(whole)))
    reply = read_reply(whole[:cut] + junk + whole[cut:])
    assert not (reply.problem and reply.result)
    for text in (reply.problem, *text_blocks(reply.result)):
        assert text.encode().decode() == text


@seeded
@given(st.text(), st.integers(0xD800, 0xDFFF), st.text())
def test_half_a_surrogate_pair_costs_no_other_character(before, half, after):
    assert encodable(before + chr(half) + after) == f"{before}\ufffd{after}"


def test_nesting_too_deep_to_parse_is_a_problem():
    assert "not valid JSON" in read_reply(b'{"id":7,"result":' + b"[" * 100_000 + b"}").problem
