"""A quiet tenant's p95 on one server, alone and beside each thing that a noisy tenant can do.

Name some of the loads to run only those. The server has the default models. It, its Postgres, the noisy
tenant's process and the quiet tenant's share the machine.
"""

import itertools
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psycopg

from benchmarks.recall.common import Model, print_table, throwaway_database
from benchmarks.speed.clients import Client
from benchmarks.speed.common import sentences
from cuaderno import Cuaderno, tokens
from cuaderno.api import admin
from cuaderno.cli.services import _bind, _listen
from cuaderno.core.labels import Actor
from cuaderno.learnings import queries
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.support.neighbours import HANG, Hanging, write_export

NOISY, QUIET = ("acme", "noisy"), ("acme", "quiet")
IMPORTED, SECONDS, GOAL = 20_000, 8, 3
_processes = get_context("spawn")
_numbers = itertools.count()


class Noisy:
    """Each load lasts until its method returns. Its clients' threads end with the process."""

    def __init__(self, url: str, port: int, folder: Path, ready: Callable[[], None]) -> None:
        self._url, self._port, self._folder, self._ready = url, port, folder, ready
        self._memory = Cuaderno(url, embedder=FakeEmbedder())
        self._token = tokens.create(self._memory._parts.database, Actor(NOISY)).secret

    def imports(self) -> None:
        texts = [f"{text} ({n})" for n, text in zip(range(IMPORTED), itertools.cycle(sentences()))]
        file = write_export(self._folder / "noisy.jsonl", NOISY, texts)

        command = [sys.executable, "-m", "cuaderno", "import", str(file)]
        environment = os.environ | {"CUADERNO_DATABASE_URL": self._url}
        with (
            subprocess.Popen(
                command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            ) as job,
        ):
            self._ready()
            assert any(b"Writing" in line for line in job.stderr)  # It has the scope's lock by now.
            self._writers()
            job.communicate()
        assert job.returncode == 0

    def erases(self) -> None:
        self._ready()
        self._memory._parts.learnings.erase(NOISY)

    def holds_a_lock(self) -> None:
        with psycopg.connect(self._url) as holder:
            queries.lock_tree(holder, NOISY)
            self._writers()
            self._lasts()

    def floods(self) -> None:
        def mixed(client: Client, number: int) -> None:
            text = sentences()[number % len(sentences())]
            if number % 5:
                client.send("POST", "/recall", {"query": text})
            else:
                client.send("POST", "/learnings", {"text": text, "subject": f"flood {number}"})

        self._clients(64, mixed)
        self._lasts()

    def slow_judge(self) -> None:
        def finish(client: Client, number: int) -> None:
            said = {"messages": [{"role": "user", "content": HANG}]}
            client.send("POST", f"/threads/judged-{number}/messages", said)
            client.send("POST", f"/threads/judged-{number}/finish")

        self._clients(64, finish)
        self._lasts()

    def slow_embedder(self) -> None:
        self._clients(64, lambda client, _: client.send("POST", "/recall", {"query": HANG}))
        self._lasts()

    def slow_clients(self) -> None:
        head = f"POST /recall HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {self._token}\r\n"
        with ExitStack() as stack:
            for _ in range(200):
                slow = stack.enter_context(socket.create_connection(("127.0.0.1", self._port)))
                slow.sendall(f"{head}Content-Length: 100\r\n\r\n{{".encode())
            self._lasts()

    def streams(self) -> None:
        self._memory.scope(*NOISY).thread("followed").submit("nobody", "Hello")
        self._clients(20, lambda client, _: client.send("GET", "/threads/followed/events"))
        self._lasts()

    def _writers(self) -> None:
        def remember(client: Client, number: int) -> None:
            client.send("POST", "/learnings", {"text": f"It is {number}", "subject": f"write {number}"})

        self._clients(10, remember)

    def _clients(self, count: int, send: Callable[[Client, int], object]) -> None:
        def again_and_again() -> None:
            client = Client(self._port, self._token)
            while True:
                send(client, next(_numbers))

        for _ in range(count):
            threading.Thread(target=again_and_again, daemon=True).start()

    def _lasts(self) -> None:
        self._ready()
        time.sleep(SECONDS)


LOADS = {
    "imports": f"Imports {IMPORTED:,} learnings; ten clients write while it has the lock",
    "floods": "64 clients recall and remember without a pause",
    "erases": "Erases its learnings",
    "holds_a_lock": "Ten clients write behind a lock that is never released",
    "slow_clients": "200 clients stop in the middle of a body",
    "streams": "20 event streams stay open",
    "slow_judge": "64 finishes wait for the judge",
    "slow_embedder": "64 recalls wait for a hosted embedder",
}


def _make_noise(load: str, url: str, port: int, folder: Path, ready, done) -> None:
    getattr(Noisy(url, port, folder, ready.set), load)()
    done.set()


def _serve(url: str, listener: socket.socket, hosted: bool) -> None:
    slow = Hanging(Model())
    judge = ScriptedModel(lambda prompt: time.sleep(60) or "## Facts")
    _listen(Cuaderno(url, embedder=slow if hosted else None, judge=judge), listener, 10**9, only_mcp=False)


@contextmanager
def _server(url: str, hosted: bool) -> Iterator[int]:
    with _bind("127.0.0.1", 0) as listener:
        process = _processes.Process(target=_serve, args=[url, listener, hosted])
        process.start()
        try:
            while not Client(port := listener.getsockname()[1], "").send("GET", "/readyz"):
                time.sleep(0.2)
            yield port
        finally:
            process.kill()


def _quiet_tenant(client: Client, goes_on: Callable[[], bool]) -> tuple[list[float], int]:
    """Its milliseconds, and how many of its requests and of the probes of `/readyz` failed."""
    spent, failed = [], 0
    client.connection.close()  # The server has dropped it as idle.
    while goes_on():
        text = f"{sentences()[(number := next(_numbers)) % 500][:60]} {number}"
        request = [
            ("POST", "/recall", {"query": text}),
            ("GET", "/learnings?limit=10"),
            ("POST", "/recall", {"query": text}),
            ("PUT", "/threads/task/notes", {"content": f"## Open\n- {text}"}),
            ("POST", "/learnings", {"text": text, "subject": f"item {number}"}),
        ][number % 5]
        began = time.perf_counter()
        failed += client.send(*request) is None
        spent.append((time.perf_counter() - began) * 1000)
        failed += number % 10 == 0 and client.send("GET", "/readyz") is None
        time.sleep(0.02)
    return spent, failed


def _for(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def _row(load: str, url: str, token: str, folder: Path) -> list[str]:
    with _server(url, hosted=load == "slow_embedder") as port:
        client, ready, done = Client(port, token), _processes.Event(), _processes.Event()
        _quiet_tenant(client, _for(2))
        alone, _ = _quiet_tenant(client, _for(SECONDS))
        noise = _processes.Process(target=_make_noise, args=[load, url, port, folder, ready, done])
        noise.start()
        while not ready.wait(0.1):
            assert noise.is_alive()
        beside, failed = _quiet_tenant(client, lambda: noise.is_alive() and not done.is_set())
        assert done.is_set()
        noise.kill()
    before, during = np.percentile(alone, 95), np.percentile(beside or [np.nan], 95)
    ratio = f"{during / before:.1f}" + ("" if during <= GOAL * before else ", **missed**")
    return [LOADS[load], f"{before:.0f} ms", f"{during:.0f} ms", ratio, f"{failed} of {len(beside):,}"]


def main() -> None:
    with throwaway_database() as url, tempfile.TemporaryDirectory() as folder:
        with Cuaderno(url) as memory:
            for labels in (QUIET, NOISY):
                admin.import_file(memory, write_export(Path(folder, "first"), labels, sentences()[:500]))
            token = tokens.create(memory._parts.database, Actor(QUIET)).secret
        rows = [_row(load, url, token, Path(folder)) for load in sys.argv[1:] or LOADS]
    print_table(["The noisy tenant", "p95 alone", "p95 beside it", "Ratio", "Failed"], rows)
    print(f"\nLoad average at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
