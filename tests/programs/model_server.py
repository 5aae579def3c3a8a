"""A scripted model on loopback, speaking the Anthropic and the OpenAI API. Its token counts are made up.

As a program: `model_server.py SCRIPT.json [LOG.jsonl]` prints its URL and serves until it is ended. The script is
a list of objects with the fields of `Turn`.
"""

import json
import socketserver
import sys
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler


@dataclass(frozen=True)
class Turn:
    text: str = ""
    calls: tuple = ()  # Pairs of a tool and its arguments. "read" finds Read, and "greet" mcp__any__greet.
    usage: tuple | None = (100, 200, 1000, 50)  # Input, cache write, cache read, output.
    failures: tuple = ()  # What the first attempts get: an HTTP status, or "cut" for half a reply.
    error: str = "Scripted"  # The message that comes with an HTTP status.
    delay: float = 0  # Seconds between the first half of the reply and the second.


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


class ModelServer(socketserver.ThreadingTCPServer):
    """`script` is a list of turns, whose last repeats, or a function from a `Request` to a turn.

    The turn is chosen by counting the request's assistant messages, so one server can play many sessions.
    """

    daemon_threads = True

    def __init__(self, script, log=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.closing = threading.Event()
        self._script = script
        self._log = log
        self._attempts = Counter()

    def base_url(self, api):
        return self.url + ("/v1" if api == "openai" else "")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def take(self, request):
        """The turn to play, and the failure that this attempt gets, if any."""
        self.requests.append(request)
        if self._log:
            with open(self._log, "a") as log:
                print(json.dumps({"path": request.path, "body": request.body}), file=log)
        script = self._script
        turn = script(request) if callable(script) else script[min(request.turn, len(script) - 1)]
        attempt = self._attempts[request.text]
        self._attempts[request.text] = attempt + 1 if attempt < len(turn.failures) else 0
        return turn, turn.failures[attempt] if attempt < len(turn.failures) else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        play = {"/v1/messages": _anthropic, "/v1/chat/completions": _openai}.get(self.path.partition("?")[0])
        turn, failure = self.server.take(request) if play else (Turn(), 404)
        status = failure if isinstance(failure, int) else 200
        if status == 200:
            calls = [
                (f"call_{request.turn}_{index}", _offered_name(tool, request), arguments)
                for index, (tool, arguments) in enumerate(turn.calls)
            ]
            reply = play(turn, calls, request)
        else:  # Real endpoints, too, may quote the key.
            key = request.headers.get("x-api-key") or request.headers.get("authorization")
            reply = json.dumps(
                {"type": "error", "error": {"type": "api_error", "message": f"{turn.error}, for {key}"}}
            )
        data = reply.encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json" if reply[0] == "{" else "text/event-stream")
            self.send_header("x-scripted-model", "1")
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write(data[: len(data) // 2])
            if failure != "cut" and not self.server.closing.wait(turn.delay):
                self.wfile.write(data[len(data) // 2 :])

    def log_message(self, *_):
        pass


def _offered_name(tool, request):
    return next((name for name in request.tools if name.lower() == tool or name.endswith(f"__{tool}")), tool)


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _anthropic(turn, calls, request):
    names = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
    usage = dict(zip(names, turn.usage or (), strict=False))
    blocks = [{"type": "text", "text": turn.text}] if turn.text else []
    blocks += [{"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls]
    stop = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    message = {
        "id": f"msg_{request.turn}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
    }
    if not request.body.get("stream"):
        return json.dumps({**message, **stop, "content": blocks, "usage": usage})
    opening = {**message, "content": [], "usage": usage and {**usage, "output_tokens": 1}}
    events = [("message_start", {"message": opening})]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, deltas = (
                {"text": ""},
                [{"type": "text_delta", "text": half} for half in _halves(block["text"])],
            )
        else:
            halves = _halves(json.dumps(block["input"]))
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": half} for half in halves],
            )
        events.append(("content_block_start", {"index": index, "content_block": block | empty}))
        events += [("content_block_delta", {"index": index, "delta": delta}) for delta in deltas]
        events.append(("content_block_stop", {"index": index}))
    events.append(("message_delta", {"delta": stop, "usage": usage and {"output_tokens": turn.usage[3]}}))
    events.append(("message_stop", {}))
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **rest})}\n\n" for kind, rest in events)


def _openai(turn, calls, request):
    whole = {"id": f"chat_{request.turn}", "created": 1, "model": request.body["model"]}
    usage = None
    if turn.usage:
        usage = {
            "prompt_tokens": sum(turn.usage[:3]),
            "prompt_tokens_details": {"cache_write_tokens": turn.usage[1], "cached_tokens": turn.usage[2]},
            "completion_tokens": turn.usage[3],
            "total_tokens": sum(turn.usage),
        }
    message = {"role": "assistant", "content": turn.text or None}
    if calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": id,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for index, (id, name, given) in enumerate(calls)
        ]
    stop = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    if not request.body.get("stream"):
        return json.dumps(
            whole | {"object": "chat.completion", "choices": [stop | {"message": message}], "usage": usage}
        )
    chunks = [
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [stop | {"delta": {}}]},
        {"choices": [], "usage": usage},
    ]
    lines = [json.dumps(whole | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        turns = [Turn(**fields) for fields in json.load(file)]
    with ModelServer(turns, *sys.argv[2:3]) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        server.closing.wait()
