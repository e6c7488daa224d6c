"""Two servers and four workers behind PgBouncer: what a task costs Postgres, and that it ends once.

The chat model and the embedder are fakes. The processes are forks of one that has done its imports, so a
killed one is back at once. Postgres must be on this machine, for its CPU time.
"""

import logging
import multiprocessing
import os
import random
import socket
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path
from typing import Annotated

import psutil
import psycopg
import uvicorn
from langchain.agents import create_agent
from langchain_core.tools import InjectedToolCallId, tool

from benchmarks.speed.clients import Client
from benchmarks.speed.common import Figure, run_alone
from cuaderno import Cuaderno, tokens
from cuaderno.api.worker import Worker
from cuaderno.core.labels import Actor
from cuaderno.learnings import reasons
from cuaderno.server.app import create_app
from cuaderno.testing import FakeEmbedder, ScriptedModel, call
from tests.support.network import pgbouncer
from tests.support.processes import wait_until

SERVERS, WORKERS, CLIENTS, SCOPES, CONNECTIONS = 2, 4, 24, 8, 10
CALM_TASKS, TASKS = 64, 200
PARTS = 2
TASKS_BETWEEN_KILLS = 8

# Postgres's own note of each commit that ends a request, finishes a thread or saves a consolidation.
_AUDIT = """
    CREATE TABLE audit (thread_id text, what text);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO public.audit VALUES (to_jsonb(NEW) ->> TG_ARGV[0], TG_TABLE_NAME);
        RETURN NULL;
    END $$;
    CREATE TRIGGER audit AFTER UPDATE ON cuaderno.requests FOR EACH ROW
        WHEN (NEW.state = 'done' AND OLD.state <> 'done') EXECUTE FUNCTION audit('thread_id');
    CREATE TRIGGER audit AFTER UPDATE ON cuaderno.threads FOR EACH ROW
        WHEN (NEW.finished_at IS DISTINCT FROM OLD.finished_at) EXECUTE FUNCTION audit('id');
    CREATE TRIGGER audit AFTER INSERT OR UPDATE ON cuaderno.consolidations FOR EACH ROW
        EXECUTE FUNCTION audit('thread_id')"""
_NOT_ONCE = """
    SELECT name FROM cuaderno.threads t WHERE name = ANY(%s) AND NOT (
        finished_at IS NOT NULL
        AND ARRAY(SELECT what FROM audit WHERE thread_id = t.id ORDER BY 1)
            = '{consolidations,requests,threads}'
        AND (SELECT count(*) FROM cuaderno.requests WHERE thread_id = t.id) = 1
        AND (SELECT count(*) FROM cuaderno.queue WHERE thread_id = t.id) = 0
        AND (SELECT count(*) FROM cuaderno.transcript WHERE thread_id = t.id) = %s
        AND (SELECT count(*) FROM cuaderno.evidence WHERE thread_id = t.id) + (
            -- The shared verdict is no evidence from a task that was briefed with it.
            SELECT count(*) FROM cuaderno.consolidations, jsonb_array_elements(report -> 'left_out') entry
            WHERE thread_id = t.id AND entry ->> 'reason' = %s AND entry ->> 'text' ^@ 'runbook') = 2)"""


def agent(journal: Path, memory: Cuaderno) -> object:
    """It looks up each part, notes a fact of its own and a verdict that all tasks share, and answers."""

    @tool(description="Look up one part of a task.")
    def look_up(task: str, part: int, id: Annotated[str, InjectedToolCallId]) -> str:
        with journal.open("a") as record:
            record.write(f"{task} {part} {id} {os.getpid()}\n")
        time.sleep(0.02)
        return "A page of results. " * 50

    def reply(prompt: list) -> object:
        task = next(each.text for each in prompt if each.type == "human" and each.text.startswith("task-"))
        done = sum(each.type == "tool" for each in prompt)
        if done < PARTS:
            return call("look_up", task=task, part=done)
        notes = (
            f"## Goal\nCheck a queue\n## Facts\n- {task}: drained\n## Sources\n- runbook: reliable — it held"
        )
        return call("write_notes", content=notes) if done == PARTS else "Done."

    return create_agent(
        ScriptedModel(reply), [look_up], middleware=[memory.middleware()], checkpointer=memory.checkpointer
    )


def _serve(url: str, listener: socket.socket) -> None:
    app = create_app(Cuaderno(url, embedder=FakeEmbedder()), per_minute=100_000)
    uvicorn.Server(uvicorn.Config(app, log_level=logging.ERROR, ws="none")).run([listener])


def _work(url: str, journal: Path) -> None:
    factories = {"agent": partial(agent, journal)}
    Worker(
        Cuaderno(url, embedder=FakeEmbedder()), factories, concurrency=4, max_attempts=5, finish_idle=None
    ).work()


class Fleet:
    def __init__(self, url: str, journal: Path, listeners: list[socket.socket], secrets: list[str]) -> None:
        self.url, self._secrets = url, secrets
        self.ports = [listener.getsockname()[1] for listener in listeners]
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([__spec__.name, "detect_secrets"])
        self._jobs = [(_serve, listener) for listener in listeners] + [(_work, journal)] * WORKERS
        self.processes = [self._start(place) for place in range(len(self._jobs))]
        self.killed: dict[int, str] = {}

    def _start(self, place: int) -> multiprocessing.Process:
        function, argument = self._jobs[place]
        process = self._context.Process(target=function, args=[self.url, argument], daemon=True)
        process.start()
        return process

    def kill_and_restart(self, place: int) -> None:
        process = self.processes[place]
        assert process.is_alive(), "A process died by itself."
        process.kill()
        process.join()
        self.killed[process.pid] = "server" if place < SERVERS else "worker"
        self.processes[place] = self._start(place)

    def request(self, task: str, method: str, route: str = "", body: object = None) -> dict:
        """From one server, and on any failure from the other."""
        deadline, secret = time.monotonic() + 60, self._secrets[int(task.split("-")[1]) % SCOPES]
        for port in cycle(random.sample(self.ports, SERVERS)):
            if answer := Client(port, secret).send(method, f"/threads/{task}{route}", body):
                return answer
            assert time.monotonic() < deadline, f"No server answered {method} {route}."

    def submit(self, task: str) -> None:
        self.request(
            task, "POST", "/submit", {"agent": "agent", "input": task, "finish": True, "request_id": task}
        )

    def see_through(self, task: str) -> None:
        """Submit, wait, and submit again, as a client does that never heard the first answer."""
        self.submit(task)
        wait_until(lambda: self.request(task, "GET")["status"] in ("finished", "failed"), every=1)
        self.submit(task)


@contextmanager
def _fleet(url: str, journal: Path, secrets: list[str]) -> Iterator[Fleet]:
    with pgbouncer(url, CONNECTIONS) as pooled, ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(SERVERS)]
        fleet = Fleet(pooled, journal, listeners, secrets)
        try:
            for port in fleet.ports:
                wait_until(partial(Client(port, "").send, "GET", "/readyz"))
            yield fleet
        finally:
            for process in fleet.processes:
                process.kill()


def measure(url: str) -> Iterable[Figure]:
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        secrets = [
            tokens.create(memory.checkpointer.database, Actor(("acme", str(n)))).secret for n in range(SCOPES)
        ]
    names = [f"task-{number}" for number in range(CALM_TASKS + TASKS)]
    with tempfile.TemporaryDirectory() as folder, psycopg.connect(url, autocommit=True) as direct:
        journal = Path(folder, "journal")
        with _fleet(url, journal, secrets) as fleet:
            yield from _costs(fleet, direct, names[:CALM_TASKS])
            yield from _kills(fleet, direct, names[CALM_TASKS:], journal)


def _costs(fleet: Fleet, direct: psycopg.Connection, tasks: list[str]) -> Iterator[Figure]:
    """With no kills. The first tasks warm each worker up, and don't count."""
    postmaster = psutil.Process(direct.info.backend_pid).parent()

    def run(tasks: list[str]) -> None:
        with ThreadPoolExecutor(CLIENTS) as threads:
            list(threads.map(fleet.submit, tasks))
        wait_until(lambda: not direct.execute("SELECT FROM cuaderno.queue LIMIT 1").rowcount, every=0.1)

    def counters() -> list[float]:
        [row] = direct.execute(
            """SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint, pg_current_wal_lsn() - '0/0',
                      (SELECT count(*) FROM checkpoints)"""
        )
        ours = [psutil.Process(each.pid) for each in fleet.processes]
        cpu = [
            sum(sum(each.cpu_times()[:4]) for each in group)
            for group in ([postmaster, *postmaster.children()], ours)
        ]
        return [*map(float, row), *cpu, _transactions(fleet.url), time.monotonic()]

    run(tasks[: 4 * WORKERS])
    before = counters()
    run(tasks := tasks[4 * WORKERS :])
    commits, wal, steps, postgres, ours, transactions, seconds = (
        (after - start) / len(tasks) for start, after in zip(before, counters(), strict=True)
    )
    yield Figure("Fleet, no kills: tasks", 1 / seconds, "a second")
    yield Figure(f"A task of {PARTS + 2} model calls, from submit to consolidation: saved steps", steps, "")
    yield Figure("A task: transactions", transactions, "")
    yield Figure("A task: commits that write", commits, "")
    yield Figure("A task: WAL", wal / 1000, "kB")
    yield Figure("A task: Postgres's CPU time", postgres * 1000)
    yield Figure("A task: servers' and workers' CPU time", ours * 1000)
    pids = [row["remote_pid"] for row in _console(fleet.url, "SHOW CLIENTS")]
    counts = [pids.count(each.pid) for each in fleet.processes]
    yield Figure("A server's connections to PgBouncer, at most", max(counts[:SERVERS]), "")
    yield Figure(
        "A worker's connections to PgBouncer, at most, with 4 runs at once", max(counts[SERVERS:]), ""
    )
    yield Figure("PgBouncer's connections to Postgres", len(_console(fleet.url, "SHOW SERVERS")), "")


def _console(url: str, command: str) -> list[dict]:
    with psycopg.connect(
        url, dbname="pgbouncer", autocommit=True, row_factory=psycopg.rows.dict_row
    ) as console:
        return console.execute(command).fetchall()


def _transactions(url: str) -> int:
    return sum(int(row["total_xact_count"]) for row in _console(url, "SHOW STATS"))


def _kills(fleet: Fleet, direct: psycopg.Connection, tasks: list[str], journal: Path) -> Iterator[Figure]:
    direct.execute(_AUDIT)
    draw, began = random.Random(0), time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as threads:
        futures = [threads.submit(fleet.see_through, task) for task in tasks]
        victims = cycle(draw.sample(range(SERVERS + WORKERS), SERVERS + WORKERS))
        for ended, _ in enumerate(as_completed(futures)):
            if ended % TASKS_BETWEEN_KILLS == 0:
                time.sleep(draw.uniform(0, 0.1))
                fleet.kill_and_restart(next(victims))
    seconds = time.monotonic() - began
    wait_until(lambda: not direct.execute("SELECT FROM cuaderno.queue LIMIT 1").rowcount, every=0.1)

    calls = defaultdict(list)
    for task, part, id, pid in map(str.split, journal.read_text().splitlines()):
        calls[task].append((int(part), id, int(pid)))
    violations = {task for task, future in zip(tasks, futures, strict=True) if future.exception()}
    violations |= {name for (name,) in direct.execute(_NOT_ONCE, [tasks, 2 * PARTS + 4, reasons.COPIED])}
    violations |= {task for task in tasks if not _is_in_order(calls[task], fleet.killed)}
    [(resumed,)] = direct.execute(
        "SELECT count(DISTINCT thread_id) FROM cuaderno.timeline WHERE kind = 'resume'"
    )
    yield Figure(f"Fleet, with kills: {len(tasks)} tasks", len(tasks) / seconds, "a second")
    for kind in ("server", "worker"):
        yield Figure(f"Fleet: {kind}s killed", [*fleet.killed.values()].count(kind), "")
    yield Figure("Fleet: tasks resumed after a kill", resumed, "", goal=1, at_least=True)
    yield Figure(
        "Fleet: tool calls cut short, and run again with the same id",
        sum(len(calls[task]) - PARTS for task in tasks),
        "",
    )
    yield Figure("Fleet: tasks that didn't end and consolidate exactly once", len(violations), "", goal=0)


def _is_in_order(calls: list[tuple[int, str, int]], killed: dict[int, str]) -> bool:
    """Each part ran, in order, and a second time only under the same id, after its worker was killed."""
    return {part for part, _, _ in calls} == set(range(PARTS)) and all(
        later[0] == part + 1 or (later[:2] == (part, id) and pid in killed and later[2] != pid)
        for (part, id, pid), later in pairwise(calls)
    )


if __name__ == "__main__":
    run_alone(measure)
