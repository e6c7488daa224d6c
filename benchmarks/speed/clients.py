"""Thirty-two HTTP clients against one `cuaderno serve` with the default models: recalls, then a mix.

Each sends its next request as soon as it has an answer. Clients, server and Postgres share the machine.
Resident memory is read from /proc, so this needs Linux.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.common import Figure, run_alone, sentences
from cuaderno import tokens
from cuaderno.core.labels import Actor
from cuaderno.core.settings import read_settings
from cuaderno.database.servers import open_database
from cuaderno.models.embedder import Embedder
from tests.support.processes import wait_until

CLIENTS, SCOPES, SECONDS = 32, 4, 60
FACTS_AT_FIRST = 1_024
ROUNDS, RECALLS_IN_A_ROUND = 5, 256
MIX = {"recall": 70, "remember a fact": 10, "Store put": 10, "notebook write": 10}


class Client:
    def __init__(self, port: int, token: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

    def send(self, method: str, path: str, body: object = None) -> dict | None:
        """The answer, or None for any failure."""
        try:
            self.connection.request(method, path, body and json.dumps(body).encode(), self._headers)
            response = self.connection.getresponse()
            answer = response.read()
        except (OSError, HTTPException):
            self.connection.close()
            return None
        return json.loads(answer or "{}") if response.status < 300 else None


def measure(url: str) -> Iterable[Figure]:
    with closing(open_database(url, read_settings())) as database:
        secrets = [
            tokens.create(database, Actor(("acme", f"user {n % SCOPES}"))).secret for n in range(CLIENTS)
        ]
    with _server(url) as (pid, port), ThreadPoolExecutor(CLIENTS) as threads:
        clients = [Client(port, secret) for secret in secrets]
        list(threads.map(_fill, range(CLIENTS), clients))
        recall, forward = _recall_cpu(pid, clients, threads)
        embedder_only = _peak_megabytes(pid)
        _load_nli(clients[0])
        began, cpu = time.monotonic(), _cpu_seconds(pid)
        done = [
            row
            for rows in threads.map(_work, range(CLIENTS), clients, [began + SECONDS] * CLIENTS)
            for row in rows
        ]
        seconds, cpu, peak = time.monotonic() - began, _cpu_seconds(pid) - cpu, _peak_megabytes(pid)

    work = f"{CLIENTS} HTTP clients"
    yield Figure(f"{work}: requests", len(done) / seconds, "a second")
    yield Figure(f"{work}: errors", sum(not ok for _, _, ok in done), "", goal=0)
    for rank in (50, 99):
        yield Figure(f"{work}: p{rank}", np.percentile([spent for _, spent, _ in done], rank))
    for kind, share in MIX.items():
        times = [spent for each, spent, _ in done if each == kind]
        yield Figure(f"{work}: p99 of {kind} ({share}% of requests)", np.percentile(times, 99))
    yield Figure("The server's CPU time for a request", cpu / len(done) * 1000)
    yield Figure(f"{work}: the server's CPU time for a recall", recall, "ms", forward, "forward pass", 1.6)
    yield Figure("The server's peak resident memory, with the embedder", embedder_only, "MB")
    yield Figure("The server's peak resident memory, with the NLI model too", peak, "MB", goal=1_000)


@contextmanager
def _server(url: str) -> Iterator[tuple[int, int]]:
    command = [sys.executable, "-m", "cuaderno", "serve", "--port", "0"]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, env=os.environ | {"CUADERNO_DATABASE_URL": url}, stderr=log) as process,
    ):

        def port() -> int | None:
            text = Path(log.name).read_text()
            assert process.poll() is None, text
            return (found := re.search(r'"port": (\d+)', text)) and int(found[1])

        try:
            wait_until(port)
            probe = Client(port(), "")
            while not probe.send("GET", "/readyz"):  # The first start downloads and exports the embedder.
                assert "can't be loaded" not in Path(log.name).read_text()
                assert process.poll() is None
                time.sleep(0.2)
            yield process.pid, port()
        finally:
            process.kill()


def _fill(number: int, client: Client) -> None:
    """Facts on different subjects, which the NLI model has no need to compare."""
    for place in range(number, FACTS_AT_FIRST, CLIENTS):
        assert client.send("POST", "/learnings", {"text": sentences()[place], "subject": f"item {place}"})


def _recall_cpu(pid: int, clients: list[Client], threads: ThreadPoolExecutor) -> tuple[float, float]:
    """Milliseconds of CPU for one recall in the server, and for embedding its query here. No query repeats.

    The two take turns, so that they share the noise. The first round only warms both up.
    """
    embedder = Embedder(read_settings().embedder)
    queries = list(dict.fromkeys(" ".join(text.split()[:10]) for text in reversed(sentences())))

    def recall_each(client: Client, own: list[str]) -> None:
        client.connection.close()  # The server may have dropped it as idle.
        for query in own:
            assert len(client.send("POST", "/recall", {"query": query})["items"]) == 10

    rounds = []
    for number in range(1 + ROUNDS):
        some = queries[number * RECALLS_IN_A_ROUND :][:RECALLS_IN_A_ROUND]
        server, own = _cpu_seconds(pid), time.process_time()
        for query in some:
            embedder.query(query)
        own = time.process_time() - own
        list(threads.map(recall_each, clients, (some[each::CLIENTS] for each in range(CLIENTS))))
        rounds.append((_cpu_seconds(pid) - server, own))
    recall, forward = np.median(rounds[1:], axis=0) * 1000 / RECALLS_IN_A_ROUND
    return float(recall), float(forward)


def _load_nli(client: Client) -> None:
    """It takes that model to tell that these two say the same."""
    client.connection.close()
    client.connection.timeout = 600
    texts = ["The nightly backup is stored in Frankfurt", "The backup that runs nightly is kept in Frankfurt"]
    first, second = (client.send("POST", "/learnings", {"text": text}) for text in texts)
    assert first["id"] == second["id"], "The NLI model didn't load."


def _work(number: int, client: Client, until: float) -> list[tuple[str, float, bool]]:
    draw, done = random.Random(number), []
    client.connection.close()  # The server has dropped it as idle.
    while time.monotonic() < until:
        [kind], text = draw.choices(list(MIX), MIX.values()), draw.choice(sentences()[FACTS_AT_FIRST:])
        request = {
            "recall": ("POST", "/recall", {"query": " ".join(text.split()[:10])}),
            "remember a fact": ("POST", "/learnings", {"text": text}),
            "Store put": (
                "PUT",
                "/store/items",
                {"namespace": ["docs"], "key": f"{number} {len(done)}", "value": {"text": text}},
            ),
            "notebook write": (
                "PUT",
                f"/threads/task-{number}/notes",
                {"content": f"## Goal\nLearn Python\n## Open\n- {text}"},
            ),
        }[kind]
        began = time.perf_counter()
        answer = client.send(*request)
        ok = answer is not None and (kind != "recall" or len(answer["items"]) == 10)
        done.append((kind, (time.perf_counter() - began) * 1000, ok))
    return done


def _cpu_seconds(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def _peak_megabytes(pid: int) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


if __name__ == "__main__":
    run_alone(measure)
