import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from cuaderno import tokens
from cuaderno.core.labels import Actor
from cuaderno.server.app import create_app
from tests.support.processes import wait_until


@contextmanager
def served(app, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # As `cuaderno serve` does.
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
        )
        running = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        running.start()
        wait_until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            running.join()


def _serving(memory, per_minute=100_000, port=0):
    return served(create_app(memory, per_minute=per_minute), port)


@pytest.fixture
def serving():
    """Call it with a memory for a real server's address."""
    return _serving


@pytest.fixture
def address(memory):
    with _serving(memory) as address:
        yield address


@pytest.fixture
def token(memory):
    def create(*labels, role="person", lifetime=None, descendants=False):
        actor = Actor(labels or ("acme", "ana@example.com"), role)
        return tokens.create(
            memory.checkpointer.database, actor, lifetime=lifetime, descendants=descendants
        ).secret

    return create


@pytest.fixture
def client(address, token):
    with httpx.Client(base_url=address, headers={"authorization": f"Bearer {token()}"}, timeout=60) as client:
        yield client
