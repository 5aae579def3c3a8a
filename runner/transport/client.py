"""The MCP client: negotiation, calls and the tool list, over any channel."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from time import monotonic

from runner import __version__
from runner.spec.text import Json
from runner.transport.base_client import BaseClient, Content
from runner.transport.calls import Call, ToolList
from runner.transport.channel import McpChannel, NoReplyError, Request
from runner.transport.content import text_blocks
from runner.transport.replies import Reply, encodable, excerpt, read_reply, respond, storable
from runner.transport.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS

_CLIENT_INFO = {"name": "bench-run", "version": __version__}
_META = "io.modelcontextprotocol/"
_LIST_SECONDS = 3.0
_MOST_PAGES = 1000


class Client(BaseClient[Request]):
    _channel: McpChannel[Request]

    def __init__(self, channel: McpChannel[Request], *, root: Path, identity: Hashable) -> None:
        super().__init__(channel, identity)
        self.instructions = ""
        self._root = root
        self._envelope: dict[str, Json] = {}  # What the stateless revision adds to every request.

    def negotiate(self, forced: str | None, timeout: float) -> None:
        deadline = monotonic() + timeout
        try:
            if forced in STATELESS_REVISIONS:
                refusal = self._discover(forced, timeout)
            else:
                refusal = self._initialize(forced, timeout)
                if refusal and not forced:
                    refusal = self._fall_back(refusal, deadline - monotonic())
        except NoReplyError as error:
            raise self._not_opened(error) from None
        if refusal:
            raise self._refused(refusal)

    def _initialize(self, forced: str | None, timeout: float) -> str:
        offer = forced or HANDSHAKE_REVISIONS[-1]
        params = {"protocolVersion": offer, "capabilities": {}, "clientInfo": _CLIENT_INFO}
        reply = self._ask("initialize", params, timeout)
        if reply.problem:
            return reply.problem
        chosen = excerpt(str(reply.result.get("protocolVersion") or offer))
        if forced and chosen != forced:
            return f"It speaks revision {chosen}, not {forced}; change or remove the server's protocol."
        self.protocol, self.instructions = chosen, _instructions(reply)
        self._channel.use_revision(chosen)
        self._channel.notify("notifications/initialized")
        return ""

    def _fall_back(self, refusal: str, timeout: float) -> str:
        """The first refusal is the one to show. The server that gave it is up, so the wait is short."""
        try:
            return self._discover(STATELESS_REVISIONS[-1], min(timeout, _LIST_SECONDS)) and refusal
        except NoReplyError:
            return refusal

    def _discover(self, revision: str, timeout: float) -> str:
        self._envelope = {
            "_meta": {
                f"{_META}protocolVersion": revision,
                f"{_META}clientInfo": _CLIENT_INFO,
                f"{_META}clientCapabilities": {},
            }
        }
        self._channel.use_revision(revision)
        reply = self._ask("server/discover", {}, timeout)
        offered = reply.result.get("supportedVersions")
        if not isinstance(offered, list) or revision not in offered:
            said = reply.problem or excerpt(f"It offers {offered}.")
            return f"It does not speak revision {revision}; change or remove the server's protocol. {said}"
        self.protocol, self.instructions = revision, _instructions(reply)
        return ""

    def _request(self, call: Call, **extra: Json) -> Request:
        return self._prepare("tools/call", {"name": call.tool, "arguments": call.arguments, **extra})

    def _ping(self) -> Request:
        return self._prepare(
            "server/discover" if self._envelope else "ping", {}
        )  # The stateless revision has no ping.

    def _read(self, call: Call, message: bytes) -> Content:
        return _read_content(message)

    def _follow_up(self, call: Call, message: bytes) -> Request | None:
        """A stateless server puts its requests in a result, and is called again."""
        if not (self._envelope and b"input_required" in message):
            return None
        result = read_reply(message).result
        wanted = result.get("inputRequests") or {}
        if result.get("resultType") != "input_required" or not (
            isinstance(wanted, dict) and all(isinstance(item, dict) for item in wanted.values())
        ):
            return None
        given = {key: respond(item.get("method"), self._root).get("result") for key, item in wanted.items()}
        if None in given.values():
            return None
        extra = {"inputResponses": given or None, "requestState": result.get("requestState")}
        return self._request(call, **{key: value for key, value in extra.items() if value is not None})

    def list_tools(self, timeout: float) -> ToolList:
        tools: dict[str, Mapping[str, Json]] = {}
        try:
            problem = self._failure or self._read_pages(tools, min(timeout, _LIST_SECONDS))
        except NoReplyError as error:
            problem = self._with_last_words(str(error))
            if error.outcome == "broken":
                self._failure = problem
        listed = tuple(map(storable, tools.values()))
        self._channel.use_tools(listed)
        return ToolList(listed, problem or None)

    def _read_pages(self, tools: dict[str, Mapping[str, Json]], timeout: float) -> str:
        deadline = monotonic() + timeout
        cursors: list[str] = []
        problem = ""
        while len(cursors) < _MOST_PAGES and monotonic() < deadline:
            reply = self._ask("tools/list", {"cursor": cursors[-1]} if cursors else {}, timeout)
            page, cursor = reply.result.get("tools"), reply.result.get("nextCursor")
            if not isinstance(page, list):
                return reply.problem or "The reply holds no list of tools."
            for tool in page:
                if isinstance(tool, dict) and isinstance(tool.get("name"), str):
                    tools.setdefault(tool["name"], tool)
                else:
                    problem = "Some entries of the tool list have no name."
            if not isinstance(cursor, str):  # An empty string is a cursor like any other.
                return problem
            if cursor in cursors:
                return "The tool list never ends: it repeats a cursor."
            cursors.append(cursor)
        return f"The tool list had not ended after {len(cursors)} pages."

    def _prepare(self, method: str, params: Mapping[str, Json]) -> Request:
        return self._channel.prepare(next(self._numbers), method, {**params, **self._envelope})

    def _ask(self, method: str, params: Mapping[str, Json], timeout: float) -> Reply:
        return read_reply(self._channel.round_trip(self._prepare(method, params), timeout)[2])


def _instructions(reply: Reply) -> str:
    text = reply.result.get("instructions")
    return encodable(text.strip()) if isinstance(text, str) else ""


def _read_content(line: bytes) -> Content:
    reply = read_reply(line)
    blocks, problem = text_blocks(reply.result), reply.problem
    if reply.result.get("isError"):
        problem = excerpt("\n".join(blocks)) or "The tool reported an error, with no text."
    elif reply.result.get("resultType") == "input_required":
        problem = "The tool asks for input that a benchmark cannot give, such as a model's reply."
    return "error" if problem else "ok", problem, blocks, reply.raw
