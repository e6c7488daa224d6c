"""`pg_restore --clean` under a process that stays open."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.store.base import PutOp

from cuaderno import Cuaderno, LeaseLost
from cuaderno.database import servers
from cuaderno.store import sketches
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.database.test_opening import execute
from tests.support.agents import built_in, chain, contents

NS = ("docs",)


@pytest.fixture
def back_up(url, tmp_path):
    """Call it for a function that restores the database as it is now."""
    folder = servers._find_programs(int(execute(url, "SHOW server_version_num")[0][0]) // 10_000)

    def back_up():
        subprocess.run([folder / "pg_dump", "-Fc", "-f", tmp_path / "dump", url], check=True)
        restore = [folder / "pg_restore", "--clean", "-d", url, tmp_path / "dump"]
        return lambda *options: subprocess.check_output([*restore, *options], text=True)

    return back_up


def fill(memory, word, keys):
    memory.store.batch([PutOp(NS, f"{word} {key}", {"text": f"{word} number {key}"}) for key in keys])


def found(memory, query):
    return [(hit.key, hit.score) for hit in memory.store.search(NS, query=query, limit=100)]


@pytest.mark.parametrize("large", [10, 1500])
def test_searches_follow_a_restore_to_an_older_state(memory, url, back_up, monkeypatch, large):
    monkeypatch.setattr(sketches, "LARGE", large)
    fill(memory, "apple", range(20))
    restore = back_up()
    fill(memory, "pear", range(5))
    assert found(memory, "pear")[0][0].startswith("pear")
    restore()
    fill(memory, "plum", range(5))  # The same ids and counts as the pears had.
    with Cuaderno(url, embedder=FakeEmbedder()) as fresh:
        assert [found(memory, word) for word in ("pear", "plum")] == [
            found(fresh, "pear"),
            found(fresh, "plum"),
        ]


def test_a_restore_to_before_the_first_vector(memory, scope, back_up):
    restore = back_up()
    scope.remember("The region is west")
    restore()
    assert scope.recall("region") == []
    with ThreadPoolExecutor(6) as writers:
        list(writers.map(lambda key: fill(memory, "plum", [key]), range(6)))
    assert len(found(memory, "plum")) == 6


def test_a_thread_goes_on_from_the_restored_turn(memory, scope, back_up):
    agent, thread = built_in(memory, ScriptedModel(lambda _: "ok")), scope.thread("t")
    thread.run(agent, "one")
    restore = back_up()
    thread.run(agent, "two")
    restore()
    assert contents(thread.run(agent, "three")["messages"]) == ["one", "ok", "three", "ok"]
    assert contents(thread.messages()) == ["one", "ok", "three", "ok"]


def test_a_run_saves_nothing_on_top_of_steps_that_the_restore_took_away(memory, scope, back_up):
    restores = []

    def first(_):
        restores.append(restores or back_up())
        return {"log": ["first"]}

    def last(_):
        if len(restores) == 1:
            restores[0]()
        return {"log": ["last"]}

    graph, thread = chain(memory.checkpointer, first, last), scope.thread("t")
    with pytest.raises(LeaseLost):
        thread.run(graph, {"log": []})
    assert thread.run(graph, {"log": []})["log"] == ["first", "last"]


def test_an_epoch_is_never_given_twice(memory, scope, url, back_up):
    graph = chain(
        memory.checkpointer,
        ("a", lambda _: {"log": [*execute(url, "SELECT epoch FROM cuaderno.threads")[0]]}),
    )
    restore = back_up()
    before = scope.thread("t").run(graph, {"log": []})
    restore()
    assert scope.thread("t").run(graph, {"log": []}) != before


def test_the_key_that_writes_wait_for_is_the_last_to_be_restored(memory, back_up):
    listed = back_up()("--list", "--verbose")
    assert "vectors_namespace_item_fkey" in [line for line in listed.splitlines() if line[:1].isdigit()][-1]


@pytest.mark.parametrize("options", [[], ["--single-transaction"]])
def test_calls_during_a_restore_wait_for_it(memory, scope, back_up, options):
    fill(memory, "apple", range(20))
    scope.thread("t").add_note("facts", "here")
    restore, done = back_up(), threading.Event()

    def keep(call):
        while not done.wait(0.005):
            call()

    calls = [
        lambda: found(memory, "apple"),
        lambda: fill(memory, "plum", [1]),
        lambda: scope.thread("t").add_note("facts", "there"),
        lambda: scope.remember("The region is west"),
    ]
    with ThreadPoolExecutor(len(calls)) as executor:
        running = [executor.submit(keep, call) for call in calls]
        try:
            restore(*options)
        finally:
            done.set()
    assert [each.result() for each in running] == [None] * len(calls)
    assert "here" in scope.thread("t").notes()
    assert sum(key.startswith("apple") for key, _ in found(memory, "apple")) == 20
