import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import psycopg
import pytest
from psycopg.types.json import Jsonb

from cuaderno import Cuaderno, LeaseLost, NotFound, ThreadBusy
from cuaderno.core import faults
from cuaderno.testing import FakeEmbedder
from tests.support.agents import chain
from tests.support.processes import die, exit_code, spawn, wait_until

GO = {"log": ["go"]}


def graph_of(memory, step):
    return chain(memory.checkpointer, ("step", lambda _: {"log": [step() or "step"]}))


def hold(url, step=None):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").run(graph_of(memory, step or threading.Event().wait), GO)


@pytest.fixture
def thread(memory):
    return memory.scope("s").thread("t")


@pytest.fixture
def holder(url, thread):
    process = spawn(hold, url)
    wait_until(lambda: thread.status == "running" and process.is_alive())
    yield process
    process.kill()


def disguise(url, changes, seconds):
    with psycopg.connect(url) as connection:
        connection.execute(
            "UPDATE cuaderno.threads SET holder = holder || %s, lease_until = now() + %s * interval '1 s'",
            [Jsonb(changes), seconds],
        )


def test_nobody_else_changes_a_running_thread(memory, thread, holder):
    graph = graph_of(memory, lambda: "second")
    for attempt in [
        lambda: thread.run(graph, GO),
        lambda: thread.run(graph, {"log": ["other"]}),
        lambda: graph.invoke(GO, {"configurable": {"thread_id": thread.id}}),
        lambda: graph.update_state(thread.config, GO, as_node="step"),
        thread.finish,
    ]:
        with pytest.raises(ThreadBusy):
            attempt()
    assert thread.status == "running"


def test_a_second_runner_in_the_same_process_is_refused(memory, thread):
    def step():
        with pytest.raises(ThreadBusy):
            ThreadPoolExecutor().submit(thread.run, graph, GO).result()

    graph = graph_of(memory, step)
    assert thread.run(graph, GO)["log"] == ["go", "step"]


def test_a_dead_holder_is_replaced_long_before_its_lease_expires(memory, thread, url):
    assert exit_code(spawn(hold, url, die)) == -signal.SIGKILL
    disguise(url, {}, 86_400)
    assert thread.status == "stalled"
    assert thread.run(graph_of(memory, lambda: "resumed"), GO)["log"] == ["go", "resumed"]


def test_a_zombie_and_a_reused_pid_are_dead(memory, thread, url):
    exit_code(spawn(hold, url, die))
    disguise(url, {"pid": psutil.Process().pid, "started": -100}, 86_400)
    assert thread.status == "stalled"
    with psutil.Popen(["true"]) as zombie:
        wait_until(lambda: zombie.status() == psutil.STATUS_ZOMBIE)
        disguise(url, {"pid": zombie.pid, "started": zombie.create_time() - psutil.boot_time()}, 86_400)
        assert thread.run(graph_of(memory, lambda: "resumed"))["log"] == ["go", "resumed"]


def test_a_holder_on_another_machine_is_waited_for(memory, thread, holder, url):
    graph = graph_of(memory, lambda: "resumed")
    disguise(url, {"machine": "elsewhere"}, 86_400)
    with pytest.raises(ThreadBusy):  # Its heartbeat is seen.
        thread.run(graph, GO)
    holder.kill()
    exit_code(holder)
    disguise(url, {}, 2)
    assert thread.status == "running"
    assert thread.run(graph, GO)["log"] == ["go", "resumed"]


def test_a_long_step_keeps_its_lease(url, monkeypatch, database):
    def outlive_the_first_lease():
        with psycopg.connect(url, autocommit=True) as connection:
            (first,) = connection.execute("SELECT lease_until FROM cuaderno.threads").fetchone()
            query = "SELECT now() > %s AND lease_until > now() FROM cuaderno.threads"
            wait_until(lambda: connection.execute(query, [first]).fetchone()[0])

    monkeypatch.setenv("CUADERNO_LEASE_SECONDS", "1")
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        assert memory.scope("s").thread("t").run(graph_of(memory, outlive_the_first_lease), GO)["log"]


@pytest.mark.parametrize("leased", [True, False])
def test_a_late_save_doesnt_bring_back_a_deleted_thread(memory, thread, url, dump, leased):
    def delete():
        wait_until(lambda: len(list(memory.checkpointer.list(thread.config))) == 2)
        thread.delete()

    graph = graph_of(memory, delete)
    thread.add_note("facts", "MARKER")
    with pytest.raises((LeaseLost, NotFound), match="deleted"):
        thread.run(graph, {"log": ["MARKER"]}) if leased else graph.invoke({"log": ["MARKER"]}, thread.config)
    assert b"MARKER" not in dump(url)
    assert thread.id.encode() not in dump(url)
    assert thread.status == "new"
    assert graph_of(memory, lambda: "anew").invoke(GO, thread.config)["log"] == ["go", "anew"]


def test_eight_threads_run_at_once_on_one_pool(memory):
    together = threading.Barrier(8, timeout=60)

    def work(n):
        def step():
            together.wait()
            memory.store.put(("shared",), str(n), {"n": n})

        return memory.scope("s").thread(str(n)).run(graph_of(memory, step), {"log": [n]})["log"]

    assert list(ThreadPoolExecutor(8).map(work, range(8))) == [[n, "step"] for n in range(8)]
    assert len(memory.store.search(("shared",))) == 8


def test_one_threads_save_doesnt_wait_for_anothers(memory):
    graph, inside, other_done = graph_of(memory, lambda: None), threading.Event(), threading.Event()

    def pause_the_first_save(point):
        if point == "checkpoint.before" and not inside.is_set():
            inside.set()
            assert other_done.wait(60)

    with faults.hooked(pause_the_first_save):
        paused = ThreadPoolExecutor().submit(memory.scope("s").thread("a").run, graph, GO)
        inside.wait()
        memory.scope("s").thread("b").run(graph, GO)
        other_done.set()
        assert paused.result()["log"] == ["go", "step"]
