"""A scripted MCP server over HTTP on loopback, for faults that the SDK's server will not show."""

import gzip
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name = request.get("params", {}).get("name") or request["method"]
        status = {"notifications/initialized": 202, "overloaded": 503}.get(name, 200)
        self.send_response(status)
        form = request.get("params", {}).get("arguments", {}).get("form")
        self.send_header("content-type", "text/event-stream" if form == "events" else "application/json")
        if form == "gzip":
            self.send_header("content-encoding", "gzip")
        self.end_headers()
        while name == "endless":
            self.wfile.write(b" " * 65536)
        result = {
            "initialize": b'{"protocolVersion":"2025-03-26"}',
            "tools/list": b'{"tools":[{"name":"latin","inputSchema":7}]}',
            "latin": b'{"content":[{"type":"text","text":"caf\xe9.py"}]}',
        }.get(name, b"not json")
        if status == 200:
            body = b'{"jsonrpc":"2.0","id":%d,"result":%s}' % (request["id"], result)
            forms = {
                "events": b"data: %s\n\n" % body,
                "gzip": gzip.compress(body),
                "marked": b"\xef\xbb\xbf" + body,
            }
            self.wfile.write(forms.get(form, body))


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
