import json
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from runner.transport.lsp.channel import FrameBuffer

TEXTS = st.text(max_size=20) | st.just("Content-Length: 3\r\n\r\n")
NOISES = st.text("log: \r\n{}", max_size=700)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(NOISES, TEXTS), max_size=5), st.lists(st.integers(0, 2000), max_size=12))
def test_messages_do_not_depend_on_noise_or_on_where_the_stream_is_cut(messages, cuts):
    bodies = [json.dumps({"id": 1, "result": text}, ensure_ascii=False).encode() for _, text in messages]
    frames = (b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    stream = b"".join(noise.encode() + frame for (noise, _), frame in zip(messages, frames, strict=True))
    buffer = FrameBuffer(None)
    chunks = [stream[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert [body for chunk in chunks for body in buffer.feed(chunk)] == bodies
