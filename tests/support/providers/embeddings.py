"""OpenAI's embeddings API, as strict as the servers that copy it: strings only, and few at a time."""

import base64
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from cuaderno.testing import FakeEmbedder

KEY = "sk-loopback-0123456789"


class Embeddings(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.most_texts, self.most_bytes = 2_048, 8_192
        self.faults = []
        """For the next requests, in turn: a status, "hang" or "html"."""
        self.retry_after = "0"
        self.inputs = []
        """Of every request, refused or not."""
        self.stopped = threading.Event()
        address = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": address, "OPENAI_API_BASE": address, "OPENAI_API_KEY": KEY}

    def status(self, key, model, texts):
        self.inputs.append(texts)
        if self.faults:
            return self.faults.pop(0)
        if key != f"Bearer {KEY}":
            return 401
        if model not in ("small", "other"):
            return 404
        if not all(isinstance(text, str) and 0 < len(text.encode()) <= self.most_bytes for text in texts):
            return 400
        return 413 if len(texts) > self.most_texts else 200


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body, key = (
            json.loads(self.rfile.read(int(self.headers["content-length"]))),
            self.headers["authorization"],
        )
        status = self.server.status(key, body["model"], body["input"])
        answer = {"error": {"message": f"{key}: {body}"}}  # Providers' errors may quote both.
        if status == "hang":
            self.server.stopped.wait()
            return
        if status == 200:
            rows = np.array(FakeEmbedder().embed_documents(body["input"]), "<f4")
            rows = rows[:, ::-1] if body["model"] == "other" else rows
            data = [
                {"index": n, "embedding": base64.b64encode(row.tobytes()).decode()}
                for n, row in enumerate(rows)
            ]
            answer = {"object": "list", "model": body["model"], "data": data}
        content = b"<html>Sign in</html>" if status == "html" else json.dumps(answer).encode()
        with suppress(ConnectionError):
            self.send_response(200 if status == "html" else status)
            self.send_header("content-type", "text/html" if status == "html" else "application/json")
            self.send_header("content-length", str(len(content)))
            self.send_header("retry-after", self.server.retry_after)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def embeddings(monkeypatch):
    """Serve the models `small` and `other`, and point OpenAI's client there."""
    with Embeddings() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
