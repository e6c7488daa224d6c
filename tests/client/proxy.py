"""A real HTTP proxy that loses requests and answers, cuts them short, or answers in the server's place."""

import http.client
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASS, LOSE_REQUEST, LOSE_ANSWER, HOLD_ANSWER = (
    "pass",
    "lose the request",
    "lose the answer",
    "hold the answer",
)


@dataclass
class Cut:
    """The answer ends after the first `marker` in its body."""

    marker: bytes


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    forwarded: bool = False
    """The server carries the request out all the same."""


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        fault = proxy.faults.pop(0) if proxy.faults else PASS
        proxy.seen.append((self.command, self.path, len(body)))
        if fault == LOSE_REQUEST:
            return
        if isinstance(fault, Reply) and not fault.forwarded:
            return self.reply(fault)
        with closing(http.client.HTTPConnection(proxy.target)) as server, suppress(ConnectionError):
            server.request(self.command, self.path, body, dict(self.headers))
            answer = server.getresponse()
            if isinstance(fault, Reply):
                self.reply(fault)
            elif fault == HOLD_ANSWER:
                self.rfile.read(1)  # Until the client gives up.
            elif fault != LOSE_ANSWER:
                self.relay(answer, fault.marker if isinstance(fault, Cut) else None)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def start(self, status, headers):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()

    def reply(self, reply):
        self.start(reply.status, reply.headers.items())
        self.wfile.write(reply.body)

    def relay(self, answer, marker):
        self.start(answer.status, answer.getheaders())
        while line := answer.readline():
            if marker and marker in line:
                self.wfile.write(line[: line.index(marker) + len(marker)])
                return
            self.wfile.write(line)


@contextmanager
def proxied(address):
    """Each request meets the next of `faults`, and is listed in `seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.target, proxy.url = address.removeprefix("http://"), f"http://127.0.0.1:{proxy.server_port}"
        proxy.faults, proxy.seen = [], []
        threading.Thread(target=proxy.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
