"""Whatever one tenant does or waits for, another's calls are answered before it ends."""

import asyncio
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psycopg
import pytest

from cuaderno import Cuaderno, DatabaseBusy
from cuaderno.api import admin
from cuaderno.core import faults
from cuaderno.database.pool import PATIENCE_SECONDS, POOL_SIZE, Patience
from cuaderno.learnings import queries
from cuaderno.models import cross_encoders
from cuaderno.server import app, fairness, gate
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.support.neighbours import HANG, Hanging, write_export
from tests.support.network import PGBOUNCER, pgbouncer, proxied
from tests.support.processes import wait_until

NOISY, QUIET = ("acme", "noisy"), ("acme", "quiet")
CROWD = 70
"""More than the pool's connections, the server's usual threads, and the async calls at work."""
ROWS = "SELECT FROM cuaderno.threads FOR UPDATE; SELECT FROM cuaderno.namespaces FOR UPDATE"


@pytest.fixture(autouse=True)
def _no_nli(monkeypatch):
    monkeypatch.setattr(cross_encoders.shared_nli, "infer", lambda *_: None)


@pytest.fixture
def embedder():
    yield (embedder := Hanging(FakeEmbedder()))
    embedder.released.set()


@pytest.fixture
def memory(url, embedder):
    judge = ScriptedModel(lambda prompt: embedder.hold(prompt[-1].text) or "## Facts")
    with Cuaderno(url, embedder=embedder, judge=judge) as memory:
        memory.scope(*NOISY).remember("Invoices go out on Mondays")
        yield memory


@pytest.fixture
def clients(address, token):
    def client(labels):
        headers, limits = {"authorization": f"Bearer {token(*labels)}"}, httpx.Limits(max_connections=None)
        return httpx.Client(base_url=address, headers=headers, timeout=120, limits=limits)

    with client(NOISY) as noisy, client(QUIET) as quiet:
        yield noisy, quiet


@pytest.fixture
def crowd(embedder):
    with ThreadPoolExecutor(CROWD + 1) as threads:
        yield threads
        embedder.released.set()


def is_served(quiet):
    for number in range(3):
        answers = [
            quiet.post("/learnings", json={"text": f"port{number}: 80{number}"}),
            quiet.post("/recall", json={"query": "port"}),
            quiet.put("/threads/t/notes", json={"content": f"## Goal\nStep {number}"}),
            quiet.put("/store/items", json={"namespace": ["a"], "key": "k", "value": {"n": "text"}}),
            quiet.post("/threads/t/finish"),
            quiet.get("/readyz"),
        ]
        assert [each.text for each in answers if not each.is_success] == []


@contextmanager
def holding(url, statement):
    with psycopg.connect(url) as holder:
        queries.lock_tree(holder, NOISY)
        holder.execute(statement)
        yield


def writes(scope, store):
    """A call of each kind that takes a lock, with what it needs in place."""
    facts = [scope.remember(f"key{n}: value{n}").id for n in range(4)]
    scope.correct(facts[3], "key3: other")
    for name in "abcd":
        scope.thread(name).write_notes(f"## Facts\n- thread{name}: done")
        scope.thread(name).record([{"role": "user", "content": "Hello"}])
    note, home = scope.thread("a").annotate("Look"), (*scope.namespace[:-1], "items")
    store.put(home, "k", {})
    return [
        lambda: scope.remember("colour: blue"),
        lambda: scope.confirm(facts[0]),
        lambda: scope.correct(facts[1], "key1: changed"),
        lambda: scope.forget(facts[2]),
        lambda: scope.restore(facts[3]),
        lambda: scope.edit_annotation(note.id, done=True),
        lambda: scope.thread("a").annotate("Again"),
        lambda: scope.thread("b").add_note("Facts", "size: large"),
        scope.thread("c").finish,
        scope.thread("d").delete,
        lambda: store.put(home, "k", {"a": 1}),
        lambda: store.compare_and_set(home, "new", {}, expected=None),
    ]


@pytest.mark.parametrize("way", ["direct", "pgbouncer"])
def test_every_write_gives_up_on_a_held_lock_with_a_clear_error_and_works_after_it(memory, crowd, way):
    if way == "pgbouncer" and not PGBOUNCER:
        pytest.skip("needs pgbouncer")
    with ExitStack() as stack:
        url = stack.enter_context(pgbouncer(memory.url)) if way == "pgbouncer" else memory.url
        memory = stack.enter_context(Cuaderno(url, embedder=FakeEmbedder()))
        calls, database = writes(memory.scope(*NOISY), memory.store), memory._parts.database
        database.lock_patience = 0.3
        with holding(url, f"{ROWS}; SELECT FROM cuaderno.annotations FOR UPDATE"):
            for call in [crowd.submit(call) for call in calls]:
                with pytest.raises(DatabaseBusy, match="kept a lock"):
                    call.result()
        database.lock_patience = 60
        for call in [crowd.submit(call) for call in calls]:
            call.result()


def test_a_read_gives_up_on_a_locked_table(memory):
    memory._parts.database.lock_patience = 0.1
    with holding(memory.url, "LOCK TABLE cuaderno.items"), pytest.raises(DatabaseBusy):
        memory.store.get(("a",), "k")


async def test_waiting_calls_leave_the_library_its_connections_and_threads(memory, embedder):
    noisy, quiet, draw = memory.scope(*NOISY), memory.scope(*QUIET), random.Random(0)
    for number in range(CROWD):
        noisy.thread(f"t{number}").write_notes(f"## Facts\n- task{number}: done")
    kinds = [
        lambda n: noisy.aremember(f"key{n}: value{n}"),
        lambda n: noisy.thread(f"t{n}").afinish(),
        lambda n: noisy.thread(f"t{n}").aadd_note("Facts", "more: yes"),
    ]
    with holding(memory.url, ROWS):
        waiting = [asyncio.create_task(draw.choice(kinds)(n)) for n in range(CROWD)]
        waiting += [asyncio.create_task(noisy.arecall(f"{HANG} {n}")) for n in range(CROWD)]
        await asyncio.to_thread(wait_until, lambda: len(embedder.held) == CROWD)
        await quiet.aremember("port: 8080")
        assert len(await quiet.arecall("port")) == 1
        assert not any(each.done() for each in waiting)
    embedder.released.set()
    await asyncio.gather(*waiting)


def test_a_finish_that_waits_for_its_scope_leaves_its_thread_free(memory, crowd):
    thread = memory.scope(*NOISY).thread("t")
    thread.write_notes("## Facts\n- port: 8080")
    with holding(memory.url, "SELECT"):
        finish = crowd.submit(thread.finish)
        wait_until(lambda: memory._parts.database._waiters._waiting)
        thread.add_note("Facts", "host: north")
    assert len(finish.result().promoted) == 2


@pytest.mark.parametrize("work", ["import", "erase"])
def test_writes_behind_an_import_or_an_erasure_stop_nobody_else(
    memory, clients, crowd, tmp_path, monkeypatch, work
):
    def stall(point):
        if point == f"{work}.before":
            reached.set()
            resume.wait(120)

    monkeypatch.setattr(gate, "PATIENCE", Patience(outage=3, lock=120))
    (noisy, quiet), reached, resume = clients, threading.Event(), threading.Event()
    file = write_export(tmp_path / "export", NOISY, [f"item{n}: kept" for n in range(50)])
    job = {
        "import": lambda: admin.import_file(memory, file),
        "erase": lambda: memory._parts.learnings.erase(NOISY),
    }
    with faults.hooked(stall), ExitStack() as stack:
        stack.callback(resume.set)
        long = crowd.submit(job[work])
        assert reached.wait(120)
        sent = [crowd.submit(noisy.post, "/learnings", json={"text": f"a{n}: b{n}"}) for n in range(45)]
        wait_until(lambda: len(memory._parts.database._waiters._waiting) == len(sent))
        is_served(quiet)
        assert noisy.get("/learnings").status_code == 200
    long.result()
    assert {each.result().status_code for each in sent} == {200}


def test_a_request_that_never_gets_its_lock_is_told_to_try_again(memory, clients, monkeypatch):
    monkeypatch.setattr(gate, "PATIENCE", Patience(outage=3, lock=0.1))
    with holding(memory.url, "SELECT"):
        answer = clients[0].post("/learnings", json={"text": "port: 8080"})
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
    assert "lock" in answer.json()["detail"]


@pytest.mark.parametrize("slow", ["embedder", "judge", "embedder over MCP"])
def test_a_model_that_hangs_for_one_tenant_stops_nobody_else(memory, clients, crowd, embedder, slow):
    def send(number):
        if slow == "embedder":
            return noisy.post("/recall", json={"query": f"{HANG} {number}"})
        if slow == "judge":
            memory.scope(*NOISY).thread(f"{number}").record([{"role": "user", "content": HANG}])
            return noisy.post(f"/threads/{number}/finish")
        call = {"name": "recall", "arguments": {"query": HANG}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return noisy.post("/mcp", json=message, headers={"accept": "application/json, text/event-stream"})

    if slow == "judge":
        embedder.embed_documents = FakeEmbedder().embed_documents
        embedder.embed_query = FakeEmbedder().embed_query
    noisy, quiet = clients
    sent = [crowd.submit(send, number) for number in range(45)]
    wait_until(lambda: len(embedder.held) == len(sent))
    is_served(quiet)
    assert noisy.get("/learnings").status_code == 200
    assert not any(each.done() for each in sent)
    embedder.released.set()
    assert {each.result().status_code for each in sent} == {200}


def test_slow_clients_and_open_streams_keep_no_place(memory, clients):
    noisy, quiet = clients
    memory.scope(*NOISY).thread("t").submit("nobody", "Hello")
    head = f"POST /recall HTTP/1.1\r\nHost: x\r\nAuthorization: {noisy.headers['authorization']}\r\n"
    with ExitStack() as stack:
        for _ in range(2 * POOL_SIZE):
            assert stack.enter_context(noisy.stream("GET", "/threads/t/events")).status_code == 200
            slow = stack.enter_context(socket.create_connection(("127.0.0.1", noisy.base_url.port)))
            slow.sendall(f"{head}Content-Length: 100\r\n\r\n{{".encode())
        is_served(quiet)
        assert noisy.get("/learnings").status_code == 200


def test_a_flood_has_few_requests_at_work_and_is_refused_beyond_a_limit(memory, clients, crowd, monkeypatch):
    def recall(*_, **__):
        at_work.append(None)
        resume.wait(120)
        return []

    (noisy, quiet), resume, at_work = clients, threading.Event(), []
    monkeypatch.setattr(fairness, "IN_FLIGHT", 20)
    monkeypatch.setattr(memory._parts.learnings, "recall", recall)
    sent = [crowd.submit(noisy.post, "/recall", json={"query": "a"}) for _ in range(30)]
    try:
        wait_until(lambda: sum(each.done() for each in sent) == 10 and len(at_work) >= fairness.AT_WORK)
        assert quiet.get("/learnings").status_code == 200
        assert len(at_work) == fairness.AT_WORK
    finally:
        resume.set()
    assert sorted(each.result().status_code for each in sent) == [200] * 20 + [429] * 10


def test_a_server_leaves_the_patience_of_other_code_alone(memory, clients):
    assert clients[0].get("/learnings").status_code == 200
    assert memory._parts.database._patience().outage == PATIENCE_SECONDS


def test_readiness_is_answered_while_postgres_says_nothing(memory, serving, monkeypatch):
    monkeypatch.setattr(app, "_READY_SECONDS", 0.2)
    with proxied(memory.url) as proxy, Cuaderno(proxy.url, embedder=FakeEmbedder()) as behind:
        with serving(behind) as address:
            wait_until(lambda: httpx.get(f"{address}/readyz").is_success)
            silent = threading.Event()
            monkeypatch.setattr(proxy, "_connect", lambda: silent.wait(120) and socket.socket(socket.AF_UNIX))
            proxy.cut()
            answer = httpx.get(f"{address}/readyz")
            silent.set()
        assert (answer.status_code, answer.json()["detail"]) == (503, "The database doesn't answer.")
