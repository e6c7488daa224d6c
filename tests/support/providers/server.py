"""One server for the three APIs, with the settings that tests change and the records that they read."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cuaderno.magallanes.rules import decide, look
from tests.support.providers.anthropic_messages import Messages
from tests.support.providers.chat_completions import Completions
from tests.support.providers.context import Refused, Reply, need, new_id
from tests.support.providers.openai_responses import Responses, Stored

APIS = {"/v1/messages": Messages, "/v1/chat/completions": Completions, "/v1/responses": Responses}


def magallanes(context):
    answer = decide(look(context.messages()), has_notebook=True)
    return Reply(answer.text, calls=answer.tool_calls)


def _as_reply(given):
    if isinstance(given, str):
        return Reply(given)
    if not isinstance(given, Reply):
        given = Reply(calls=given if isinstance(given, list) else [given])
    return replace(given, calls=[call | {"id": call["id"] or new_id("call")} for call in given.calls])


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = magallanes
        """Answers requests with tools: from the `Context` to a `Reply`, a text, a call or calls."""
        self.replies = []
        """For the others, in turn: a `Reply`, a text, or a function from the last text to either."""
        self.refuse_request = None
        """The number of a request that is over the quota."""
        self.window = None
        """The most tokens of input."""
        self.token_factor = 1.0
        """Tokens to four bytes of text."""
        self.reasoning_tokens = 20
        """What each reasoning block takes, in its answer and in later requests."""
        self.redacts = False
        """Anthropic gives `redacted_thinking` blocks."""
        self.strict_order = False
        self.dialect = "openai"
        """Whose overflow error chat completions give: also "vllm" or "llama.cpp"."""

        self.requests = []
        """Every body, refused or not."""
        self.contexts = []
        """What the model saw, for each request that passed."""
        self.refusals = []
        self.stored = Stored()
        self.stopped = threading.Event()

    def respond(self, path, headers, body):
        """A JSON answer or a list of events; None if the model hangs."""
        self.requests.append(body)
        need(len(self.requests) != self.refuse_request, "over the quota")
        api = APIS[path.partition("?")[0]](self, body, headers)
        context = api.context
        if self.window and context.tokens > self.window:
            raise api.overflow(context.tokens, self.window)
        cached = sum(last.tokens for last in self.contexts[-1:] if context.extends(last))
        self.contexts.append(context)
        reply = _as_reply(self.script(context) if "tools" in body else self._next_reply(context))
        if reply.hangs:
            self.stopped.wait()
            return None
        if reply.status != 200:  # Providers' errors may quote the key and the request.
            key = headers["authorization"] or headers["x-api-key"]
            raise Refused(f"{key}: {body}", reply.status, type="api_error")
        answer = api.answer(reply, cached)
        return list(api.events(answer)) if body.get("stream") else answer

    def _next_reply(self, context):
        reply = self.replies.pop(0) if self.replies else Reply(status=500)
        return reply(context.parts[-1].text) if callable(reply) else reply


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        try:
            status, answer = 200, self.server.respond(self.path, self.headers, body)
        except Refused as refusal:
            self.server.refusals.append(str(refusal))
            error = {"type": "invalid_request_error", "message": str(refusal), **refusal.fields}
            status, answer = refusal.status, {"type": "error", "error": error}
            if self.path == "/v1/responses" and body.get("stream") and error.get("param") == "input":
                status, answer = 200, [answer]  # This API finds an overflow once the stream has begun.
        if answer is None:
            return
        streams = isinstance(answer, list)
        data = ("".join(map(_event, answer)) if streams else json.dumps(answer)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "text/event-stream" if streams else "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def provider(monkeypatch):
    """Serve the APIs, and point both clients there."""
    with Provider() as server:
        address = f"http://127.0.0.1:{server.server_port}"
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, f"{address}/v1")
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"):
            monkeypatch.setenv(name, address)
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, "not-a-key")
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
