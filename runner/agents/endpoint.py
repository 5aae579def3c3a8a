"""The only holder of the API key: forwards a session's requests, retries them, meters them and caps them."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import astuple

import httpx2

from runner.agents.job import Job, SessionEndedError, Tokens
from runner.agents.prices import cost_of, is_priced
from runner.agents.wire import UNREPORTED, Message, ModelReply, read_reply
from runner.spec.agent import FREE, VENDOR_URLS, Ending
from runner.transport.loopback import is_loopback
from runner.transport.replies import excerpt

SCRIPTED_HEADER = "x-scripted-model"
RETRY_WAITS = (0.5, 1, 2, 4, 8, 16)
GRACE_SECONDS = 30.0  # A request under way at the timeout is paid for, so its usage is worth waiting for.
# A driver cannot take back a part of a reply, so a stream is held this long, in case it must be asked for again.
HOLD_SECONDS = 20.0
_LONGEST_WAIT = 60.0
_CONNECT_SECONDS = 15.0
_LARGEST_REPLY = 64 << 20
_SHORTEST_KEY = 12  # Anything shorter is a local server's placeholder, and may well be an ordinary word.
_CONTEXT_FULL = re.compile(
    r"prompt is too long|context_length_exceeded|exceed_context_size|maximum context length", re.I
)
_FORWARDED = ("anthropic-", "user-agent", "x-app")


class _PassingError(Exception):
    def __init__(self, problem: str, wait: float | None = None) -> None:
        super().__init__(problem)
        self.wait = wait


def hide_key(text: str, key: str | None) -> str:
    key = (key or "").strip()
    return text.replace(key, "[API key]") if len(key) >= _SHORTEST_KEY else text


def failure(problem: str) -> SessionEndedError:
    """A full context window is the agent's doing. As an infrastructure error it would flatter a wordy lane."""
    if _CONTEXT_FULL.search(problem):
        return SessionEndedError("budget-cap", f"The model's context window is full. {problem}")
    return SessionEndedError("infrastructure", problem)


class _Relay:
    """Passes one request's reply on to the driver, without the key."""

    def __init__(self, send: Callable[[bytes], None], key: str | None) -> None:
        self.sent = 0
        self._send, self._key = send, key
        self._held_until = time.monotonic() + HOLD_SECONDS

    def stream(self, received: bytearray) -> None:
        """Whole lines, so that no piece ends within a character or the key."""
        if time.monotonic() >= self._held_until:
            self.up_to(received, received.rfind(b"\n", self.sent) + 1)

    def up_to(self, received: bytearray, end: int) -> None:
        if end > self.sent:
            self._send(hide_key(received[self.sent : end].decode(errors="replace"), self._key).encode())
            self.sent = end


class Endpoint:
    def __init__(self, job: Job, on_spend: Callable[[float], None]) -> None:
        self.requests = 0
        self.retries = 0
        self.scripted = False
        self._job = job
        self._on_spend = on_spend
        self._usages: list[Tokens] = []
        self._costs: list[float | None] = [0.0 if is_priced(job.model) else None]
        self._base = (job.model.base_url or VENDOR_URLS[job.model.api]).rstrip("/")
        self._client: httpx2.Client | None = None

    def close(self) -> None:
        if self._client:
            self._client.close()

    @property
    def cost_usd(self) -> float | None:
        return None if None in self._costs else self._known_cost

    @property
    def _known_cost(self) -> float:
        return sum(cost or 0.0 for cost in self._costs)

    @property
    def tokens(self) -> Tokens:
        if not self._usages:
            return Tokens(0, 0, 0, 0)
        fresh, written, read, output = zip(*map(astuple, self._usages), strict=True)
        # Some servers leave out a cache count when it is zero.
        cached = [None if set(kind) == {None} else sum(filter(None, kind)) for kind in (written, read)]
        return Tokens(
            None if None in fresh else sum(fresh),
            cached[0],
            cached[1],
            None if None in output else sum(output),
        )

    def check_caps(self) -> None:
        """Raises if no further request may start."""
        job = self._job
        if self.requests >= job.max_turns:
            raise SessionEndedError("turn-cap", f"No answer came within the cap of {job.max_turns} turns.")
        if job.model.prices == FREE:
            return
        caps: tuple[tuple[Ending, float | None, str], ...] = (
            ("budget-cap", job.budget_usd, "The run's budget"),
            ("spend-cap", job.spend_left_usd, "What was left of the spending cap"),
        )
        for ending, cap, name in caps:
            if cap is not None and round(self._known_cost, 12) >= cap:
                raise SessionEndedError(ending, f"{name}, ${cap:g}, is used up.")
        if job.spend_left_usd is not None and self.cost_usd is None:
            raise SessionEndedError(
                "infrastructure",
                f"The spending cap cannot be kept: {job.model.name} has no known price, or its endpoint "
                "reports no usage. Give the model's prices (all zero for a local model).",
            )

    def forward(
        self,
        path: str,
        headers: Mapping[str, str],
        body: bytes,
        deadline: float,
        send: Callable[[bytes], None],
    ) -> Message:
        """Gives `send` the model's reply, a long stream as it comes. `deadline` is on the monotonic clock."""
        waits, relay = iter(RETRY_WAITS), _Relay(send, self._job.model.key)
        while True:
            self.check_caps()
            try:
                return self._attempt(path, headers, body, deadline, relay)
            except _PassingError as error:
                usual = next(waits, None)
                wait = error.wait if error.wait is not None else usual or 0
                if usual is None or relay.sent or time.monotonic() + wait >= deadline:
                    raise SessionEndedError("infrastructure", f"{error} (retries: {self.retries})") from None
                time.sleep(wait)
                self.retries += 1

    def _attempt(
        self, path: str, headers: Mapping[str, str], body: bytes, deadline: float, relay: _Relay
    ) -> Message:
        received = bytearray()
        response = None
        try:
            response = self._send(path, headers, body, deadline + GRACE_SECONDS - time.monotonic())
            self.scripted |= SCRIPTED_HEADER in response.headers
            _receive(response, received, deadline + GRACE_SECONDS, relay)
        except httpx2.ReadTimeout:
            raise SessionEndedError(
                "timeout",
                f"No answer came within {self._job.timeout:g} s. "
                "The last request never finished, so it may cost more than was counted.",
            ) from None
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.LocalProtocolError, ValueError):
            raise SessionEndedError(
                "infrastructure", "No request can be made; check the model's base URL and API key for typos."
            ) from None
        except httpx2.HTTPError as error:
            raise _PassingError(f"The connection to the model failed: {error!r}.") from None
        finally:  # Ctrl-C included: what has been reported so far is owed.
            if response is not None:
                response.close()
                if response.is_success:
                    reply = self._meter(bytes(received))
        if not response.is_success:
            text = hide_key(received.decode(errors="replace"), self._job.model.key)
            problem = f"The model's endpoint answered HTTP {response.status_code}: {excerpt(text)}"
            if response.status_code in (408, 409, 429) or response.status_code >= 500:
                raise _PassingError(problem, _asked_wait(response.headers.get("retry-after", "")))
            raise failure(problem)
        if reply.problem:
            raise _PassingError(f"The model's endpoint sent no whole reply. {reply.problem}")
        self.requests += 1
        relay.up_to(received, len(received))
        return reply.message

    def _send(self, path: str, headers: Mapping[str, str], body: bytes, seconds: float) -> httpx2.Response:
        model = self._job.model
        if self._client is None:
            # A proxy cannot reach a local model.
            self._client = httpx2.Client(trust_env=not is_loopback(self._base))
        sent = {name: value for name, value in headers.items() if name.startswith(_FORWARDED)}
        sent["content-type"] = "application/json"
        if key := (model.key or "").strip():
            sent |= {"x-api-key": key} if model.api == "anthropic" else {"authorization": f"Bearer {key}"}
        timeout = httpx2.Timeout(seconds, connect=_CONNECT_SECONDS)
        request = self._client.build_request(
            "POST", self._base + path, headers=sent, content=body, timeout=timeout
        )
        return self._client.send(request, stream=True)

    def _meter(self, body: bytes) -> ModelReply:
        reply = read_reply(self._job.model.api, body)
        if reply.problem and reply.tokens == UNREPORTED:
            return reply
        cost = cost_of(reply.tokens, self._job.model)
        self._usages.append(reply.tokens)
        self._costs.append(cost)
        if cost is not None:
            self._on_spend(cost)
        return reply


def _receive(response: httpx2.Response, received: bytearray, deadline: float, relay: _Relay) -> None:
    streams = response.is_success and "event-stream" in response.headers.get("content-type", "")
    for chunk in response.iter_bytes():
        received += chunk
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("")
        if len(received) > _LARGEST_REPLY:
            raise SessionEndedError("infrastructure", "The model's reply does not end.")
        if streams:
            relay.stream(received)


def _asked_wait(header: str) -> float | None:
    try:
        return min(_LONGEST_WAIT, max(0.0, float(header)))
    except ValueError:
        return None
