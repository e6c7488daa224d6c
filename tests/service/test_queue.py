"""No accepted input is lost, and no tenant's runs keep out another's."""

import asyncio
import os
import random
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import timedelta

import psycopg
import pytest
from langgraph.runtime import RunControl

from cuaderno.api.worker import Worker
from cuaderno.runs import worker as slots
from cuaderno.threads import queue
from tests.service.agents import working
from tests.support.agents import chain, contents, echo
from tests.support.processes import wait_until


def noting(ran):
    def note(state):
        ran.append(state["log"][-1])
        return {"log": []}

    return note


def fails(_):
    raise RuntimeError("no luck")


def log_of(graph, thread):
    return graph.get_state(thread.config).values.get("log", [])


@contextmanager
def refusing(url, table, code):
    """Postgres refuses to write to the table, with that SQLSTATE."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            f"""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN RAISE 'could not extend file' USING ERRCODE = '{code}'; END $$;
                CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON {table}
                FOR EACH ROW EXECUTE FUNCTION refuse()"""
        )
        try:
            yield
        finally:
            connection.execute("DROP FUNCTION refuse CASCADE")


@pytest.mark.parametrize("mended_by", ["a rollback", "a person"])
def test_inputs_wait_out_a_graph_that_lacks_the_threads_node(memory, scope, mended_by):
    thread, ran = scope.thread("t"), []
    with pytest.raises(RuntimeError):
        thread.run(chain(memory.checkpointer, ("old", fails)), {"log": ["first"]})
    for text in "abc":
        thread.submit("agent", {"log": [text]})
    with working(memory, {"agent": lambda _: chain(memory.checkpointer, ("new", noting(ran)))}):
        wait_until(lambda: "different graph" in thread.error)
        assert [each.input["log"] for each in thread.queued()] == [["a"], ["b"], ["c"]]
        if mended_by == "a person":
            thread.cancel(keep_queued=True)
            wait_until(lambda: thread.status == "idle")
    with working(memory, {"agent": lambda _: chain(memory.checkpointer, ("old", noting(ran)))}):
        wait_until(lambda: thread.status == "idle")
    assert (ran, thread.queued(), thread.error) == (["a", "b", "c"], [], None)


def test_an_input_that_the_graph_refuses_is_set_aside_and_the_next_runs(memory, scope):
    thread, ran = scope.thread("t"), []
    thread.submit("agent", {"log": "no list"}, request_id="bad")
    thread.submit("agent", {"log": ["good"]})
    with working(memory, {"agent": lambda _: chain(memory.checkpointer, noting(ran))}, attempts=1):
        wait_until(lambda: ran and thread.status == "idle")
    (kept,) = thread.queued()
    assert (kept.request_id, kept.input, kept.error.split(":")[0]) == ("bad", {"log": "no list"}, "TypeError")
    thread.cancel()
    assert thread.queued() == []


def test_an_input_that_was_set_aside_runs_when_a_person_asks(memory, scope):
    thread = scope.thread("t")
    thread.submit("agent", {"messages": "hi", "notebook": "x" * 9_000})
    with working(memory, {"agent": lambda memory: echo(memory)[0]}):
        wait_until(lambda: thread.status == "failed")
    thread.submit("agent", None)
    with working(memory, {"agent": lambda memory: chain(memory.checkpointer, ("a", lambda _: {}))}):
        wait_until(lambda: thread.status == "idle")
    assert thread.queued() == []


@pytest.mark.parametrize("seed", range(3))
def test_every_accepted_input_has_run_or_is_queued_or_was_dropped_by_a_person(memory, scope, url, seed):
    """Each step is one attempt by a worker, under a fault, or an act of a person."""
    chance, accepted, dropped = random.Random(seed), {name: [] for name in "xy"}, set()
    memory._parts.database.patience = 0.05
    fault = None

    def step(_):
        if fault == "kill":
            raise KeyboardInterrupt
        if fault == "raise":
            raise RuntimeError("no luck")
        return {"log": []}

    graphs = {name: chain(memory.checkpointer, (name, step)) for name in ("usual", "renamed")}

    def attempt(thread):
        with psycopg.connect(url) as connection:
            connection.execute("UPDATE cuaderno.queue SET due_at = now()")
        if not (job := slots.claim(memory._parts, thread.id, {"agent"}, 2, idle=True)) or fault == "vanish":
            return
        agent, control = slots.WorkerAgent(graphs["renamed" if fault == "deploy" else "usual"]), RunControl()
        if fault in ("53100", "57P01", "XX000"):  # A full disk, a shutdown, and an error of no known kind.
            with refusing(
                url, chance.choice(["checkpoints", "checkpoint_writes", "cuaderno.requests"]), fault
            ):
                job.run(agent, control)
        else:
            with suppress(KeyboardInterrupt):
                job.run(agent, control)

    for number in range(90):
        thread = scope.thread(chance.choice("xy"))
        fault = chance.choice([None, "kill", "vanish", "raise", "deploy", "53100", "57P01", "XX000"])
        if (roll := chance.random()) < 0.25:
            thread.submit("agent", {"log": [number]})
            accepted[thread.name].append(number)
        elif roll < 0.27:
            dropped |= {each.input["log"][0] for each in thread.queued() if each.input}
            thread.cancel()
        else:
            for _ in range(chance.choice([1, 1, 4])):
                attempt(thread)
        waiting = {each.input["log"][0] for each in thread.queued() if each.input}
        assert set(accepted[thread.name]) <= {*log_of(graphs["usual"], thread), *waiting, *dropped}

    for thread in map(scope.thread, "xy"):
        for fault in [None, "deploy"] * 40:  # noqa: B007 - `step` and `attempt` read it.
            if thread.status in ("failed", "idle") and thread.queued():
                thread.submit("agent", None)
            if thread.queued():
                attempt(thread)
        ran = Counter(log_of(graphs["usual"], thread))
        assert (thread.queued(), max(ran.values())) == ([], 1)
        assert set(accepted[thread.name]) - dropped <= set(ran)


@pytest.fixture
def hanging(memory):
    """An agent whose input "hang" never ends by itself, and a list of the inputs that it has begun."""
    begun, release = [], threading.Event()

    def step(state):
        begun.append(state["log"][-1])
        if state["log"][-1] == "hang":
            release.wait()
        return {"log": ["done"]}

    yield {"agent": lambda _: chain(memory.checkpointer, step)}, begun, release
    release.set()


def test_hung_sync_tools_of_an_async_agent_leave_room_for_others(memory, scope, hanging):
    factories, begun, _ = hanging

    async def factory(memory):
        return factories["agent"](memory)

    with working(memory, {"agent": factory}):
        for number in range(min(32, os.cpu_count() + 4)):  # As many as an event loop has threads by default.
            scope.thread(str(number)).submit("agent", {"log": ["hang"]})
            wait_until(lambda number=number: len(begun) > number)
            scope.thread(str(number)).cancel()
        scope.thread("other").submit("agent", {"log": ["quick"]})
        wait_until(lambda: scope.thread("other").status == "idle")
        hanging[2].set()
    assert begun[-1] == "quick"


def test_cancelling_hung_runs_frees_their_slots_and_then_their_threads(memory, scope, hanging, monkeypatch):
    monkeypatch.setattr(slots, "_GRACE_SECONDS", 1)
    (factories, begun, release), threads = hanging, [scope.thread(name) for name in "abc"]
    for thread, text in zip(threads, ("hang", "hang", "quick"), strict=True):
        thread.submit("agent", {"log": [text]})
    with working(memory, factories) as worker:
        wait_until(lambda: len(begun) == 2)
        for thread in threads[:2]:
            thread.cancel()
        wait_until(lambda: {thread.status for thread in threads} == {"idle"})
    assert worker.slots.has_hung_runs
    release.set()
    wait_until(lambda: not worker.slots.has_hung_runs)
    assert [log_of(factories["agent"](memory), each) for each in threads] == [
        ["hang"],
        ["hang"],
        ["quick", "done"],
    ]


def test_a_tenant_whose_runs_hang_in_every_slot_keeps_nobody_else_out(memory, hanging):
    factories, begun, release = hanging
    for name in "abc":
        memory.scope("loud").thread(name).submit("agent", {"log": ["hang"]})
    with working(memory, factories):
        wait_until(lambda: len(begun) == 2)
        (quiet := memory.scope("quiet").thread("t")).submit("agent", {"log": ["quick"]})
        wait_until(lambda: quiet.status == "idle")
        assert begun == ["hang", "hang", "quick"]
        release.set()


def test_tenants_take_turns_however_much_one_has_queued(memory, hanging):
    factories, begun, _ = hanging
    for tenant, count in (("loud", 30), ("quiet", 2), ("calm", 2)):
        for number in range(count):
            memory.scope(tenant).thread(str(number)).submit("agent", {"log": [tenant]})
    with working(memory, factories, concurrency=1):
        wait_until(lambda: len(begun) >= 6)
    assert Counter(begun[:6]) == {"loud": 2, "quiet": 2, "calm": 2}


@pytest.mark.parametrize("is_async", [False, True])
def test_a_run_that_saves_no_step_within_the_time_limit_fails(memory, scope, hanging, is_async):
    factories, stopped = hanging[0], []

    async def hang(_):
        try:
            await asyncio.Event().wait()
        finally:
            stopped.append(True)

    async def factory(memory):
        return chain(memory.checkpointer, hang)

    limits = {"concurrency": 1, "max_attempts": 3, "finish_idle": None, "time_limit": timedelta(seconds=2)}
    worker, thread = (
        Worker(memory, {"agent": factory} if is_async else factories, **limits),
        scope.thread("t"),
    )
    thread.submit("agent", {"log": ["hang"]})
    (running := threading.Thread(target=worker.work)).start()
    wait_until(lambda: thread.status == "failed" and (stopped or not is_async))
    worker.stop()
    running.join()
    assert "time limit" in thread.error
    name = "hang" if is_async else "step"
    assert thread.run(chain(memory.checkpointer, (name, lambda _: {"log": ["resumed"]}))) == {
        "log": ["hang", "resumed"]
    }


@pytest.mark.parametrize("threads", [1, 3_000])
def test_a_poll_reads_few_rows_of_a_long_queue(memory, url, threads):
    with psycopg.connect(url) as connection:
        connection.execute(
            "INSERT INTO cuaderno.threads (id, scope) SELECT n, 'loud' FROM generate_series(0, %s) AS n",
            [threads],
        )
        connection.execute(
            """INSERT INTO cuaderno.queue (thread_id, agent, role, request_id, digest, input, finish)
               SELECT n %% %s, 'agent', 'person', n, '', '', false FROM generate_series(1, 3000) AS n""",
            [threads],
        )
    memory.scope("quiet").thread("t").submit("agent", "hi")

    def rows_read(connection):
        query = """SELECT seq_tup_read + idx_tup_fetch AS n
                   FROM pg_stat_xact_user_tables WHERE relname = 'queue'"""
        before = connection.execute(query).fetchone()["n"]
        due = queue.due(connection, ["agent", "other"], 0)
        return len({each.tenant for each in due}), connection.execute(query).fetchone()["n"] - before

    tenants, read = memory._parts.database.retrying(rows_read)
    assert (tenants, read < 50) == (2, True), read


def test_a_worker_deletes_old_threads(memory, scope):
    scope.thread("old").run(echo(memory)[0], "hi")
    scope.thread("queued").submit("nobody's", "hi")
    worker = Worker(memory, {}, concurrency=1, max_attempts=1, finish_idle=None, expire_after=timedelta())
    (running := threading.Thread(target=worker.work)).start()
    wait_until(lambda: [each.name for each in scope.threads()] == ["queued"])
    worker.stop()
    running.join()
    assert contents(scope.thread("old").messages()) == []
