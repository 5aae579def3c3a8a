"""JSON-RPC as lines of bytes: writing requests, and finding messages in whatever a server prints."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from runner.spec.text import Json

_NOISE_BYTES = 2048
_STARTS_TRIED = 16
_UNREADABLE_REQUEST_CODES = (-32700, -32600)

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=dict).encode
_decode_at = json.JSONDecoder(strict=False).raw_decode  # Some servers leave tabs and colour codes unescaped.
_START = re.compile(r'\{\s*"')
_KEY = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*)"\s*:\s*')
_OBJECT_END = re.compile(r"\s*\}")
_ID_FIRST = re.compile(rb'\{(?:"jsonrpc": ?"2\.0", ?)?"id": ?(\d+), ?(?:"jsonrpc": ?"2\.0", ?)?"result":')
_RESULT_FIRST = re.compile(rb'\{(?:"jsonrpc": ?"2\.0", ?)?"result":')
_ID_LAST = re.compile(rb', ?"id": ?(\d+)(?:, ?"jsonrpc": ?"2\.0")?\}\s*\Z')


@dataclass(frozen=True)
class Message:
    fields: Mapping[str, Json]
    source: str  # The whole message as sent.
    payload: str  # Its result or error as sent.

    @property
    def is_request(self) -> bool:
        return isinstance(self.fields.get("method"), str) and "id" in self.fields and not self.payload

    def answers(self, number: int) -> bool:
        if self.is_request or "id" not in self.fields:
            return False
        sent, error = self.fields["id"], self.fields.get("error")
        if sent is None:  # A server that could not read a request cannot know its id.
            return isinstance(error, dict) and error.get("code") in _UNREADABLE_REQUEST_CODES
        # A JSON log line may have an id and a result too, but it has other keys beside them.
        has_form = "jsonrpc" in self.fields or set(self.fields) in ({"id", "result"}, {"id", "error"})
        return has_form and sent is not True and sent in (number, str(number))


def encode(fields: Mapping[str, Json]) -> bytes:
    """One line of ASCII, whatever the text in it."""
    return (_encode({"jsonrpc": "2.0", **fields}) + "\n").encode()


def as_sent(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def plain_result(line: bytes | memoryview, number: int) -> slice | None:
    """Recognises the usual forms of a result by their two ends, at a cost that does not grow with size.

    Returns the part of the line that does not depend on the id.
    """
    if head := _ID_FIRST.match(line):
        return slice(head.end(), len(line)) if head[1] == b"%d" % number else None
    if (head := _RESULT_FIRST.match(line)) and (tail := _ID_LAST.search(line, max(0, len(line) - 64))):
        return slice(head.end(), tail.start()) if tail[1] == b"%d" % number else None
    return None


def parse(line: bytes) -> Iterator[Message]:
    """The messages on a line: one, several or a batch, also with noise around them."""
    text = line.decode(errors="surrogateescape")
    position = failures = 0
    while failures < _STARTS_TRIED and (start := _START.search(text, position)):
        position = start.start()
        try:
            message, position = _parse_object(text, position)
        except (ValueError, RecursionError):
            position += 1
            failures += 1
        else:
            yield message


def _parse_object(text: str, start: int) -> tuple[Message, int]:
    fields, spans, position = {}, {}, start
    while key := _KEY.match(text, position):
        fields[key[1]], position = _decode_at(text, key.end())
        spans[key[1]] = slice(key.end(), position)
    if not (end := _OBJECT_END.match(text, position)):
        raise ValueError("not an object")
    # Some servers send both members, one of them null.
    name = "error" if fields.get("error") is not None else "result"
    payload = text[spans[name]] if name in spans else ""
    return Message(fields, text[start : end.end()], payload), end.end()


class MessageBuffer(ABC):
    """Cuts a stream into messages."""

    def __init__(self) -> None:
        self.unfinished: list[bytes] = []
        self.noise = b""  # The end of what was passed over.

    @abstractmethod
    def feed(self, chunk: bytes) -> list[bytes]:
        """Of the messages that the chunk completes, those that can be a reply or a request."""

    def last_noise(self) -> str:
        unfinished = b"".join(chunk[-_NOISE_BYTES:] for chunk in self.unfinished[-8:])
        return (self.noise + unfinished)[-_NOISE_BYTES:].decode(errors="replace")

    def keep_noise(self, data: bytes, start: int, end: int) -> None:
        self.noise = (self.noise + data[max(start, end - _NOISE_BYTES) : end])[-_NOISE_BYTES:]


class LineBuffer(MessageBuffer):
    def feed(self, chunk: bytes) -> list[bytes]:
        cut = chunk.rfind(b"\n") + 1
        if not cut:
            self.unfinished.append(chunk)
            return []
        data = b"".join((*self.unfinished, chunk[:cut]))
        self.unfinished = [chunk[cut:]] if cut < len(chunk) else []
        lines = []
        position = 0
        # Jumping from id to id gets through a flood of noise without a Python step for each line.
        while (found := data.find(b'"id"', position)) >= 0:
            start = data.rfind(b"\n", 0, found) + 1
            if start > position:
                self.keep_noise(data, position, start)
            position = data.index(b"\n", found) + 1
            lines.append(data[start:position])
        if position < len(data):
            self.keep_noise(data, position, len(data))
        return lines
