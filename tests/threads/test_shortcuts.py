"""What a process remembers of a thread, and its one-statement saves, never change what is stored."""

import itertools
import os
import uuid

import psycopg
import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import MessagesState

from cuaderno import Cuaderno, CuadernoError, DatabaseUnavailable
from cuaderno.core import faults
from cuaderno.testing import Crash, FakeEmbedder, call
from cuaderno.threads import saves, transcript
from cuaderno.upstream.serde import Serde
from tests.support import network
from tests.support.agents import chain, contents, echo, scripted


@pytest.fixture
def thread(scope):
    return scope.thread("t")


def stored(agent, thread):
    return contents(agent.get_state(thread.config).values["messages"])


def test_a_message_changed_in_place_is_saved(memory, thread):
    def shout(state):
        state["messages"][0].content += "!"
        return {"messages": [AIMessage("ok")]}

    graph = chain(memory.checkpointer, shout, state=MessagesState)
    thread.run(graph, "one")
    thread.run(graph, "two")
    assert stored(graph, thread) == contents(thread.messages()) == ["one!!", "ok", "two", "ok"]


def test_two_processes_take_turns(memory, scope, thread, url):
    with Cuaderno(url, embedder=FakeEmbedder()) as other:
        sides = [(thread, echo(memory)[0]), (other.scope(*scope.labels).thread("t"), echo(other)[0])]
        for n, (same, agent) in enumerate(sides * 3):
            same.run(agent, str(n))
    expected = [text for n in range(6) for text in (str(n), f"echo {n}")]
    assert stored(sides[0][1], thread) == contents(thread.messages()) == expected


def test_a_version_that_was_pruned_or_deleted_is_stored_again(memory, thread):
    agent, _ = echo(memory)
    for text in ("old", "new"):
        thread.run(agent, {"messages": [HumanMessage(text, id="1")]})
    for remove in (lambda: memory.checkpointer.prune([thread.id]), thread.delete):
        remove()
        thread.run(agent, {"messages": [HumanMessage("old", id="1")]})
        assert stored(agent, thread)[0] == thread.messages()[0].text == "old"


def test_the_transcript_follows_the_state_after_an_outside_record(memory, thread):
    agent, _ = echo(memory)
    thread.run(agent, {"messages": [HumanMessage("one", id="1")]})
    thread.record([HumanMessage("replaced", id="1"), HumanMessage("aside")])
    thread.run(agent, "two")
    assert contents(thread.messages()) == ["one", "echo one", "aside", "two", "echo two"]


def test_a_later_turn_takes_eleven_statements(memory, thread, monkeypatch):
    """Start and end, three checkpoints with their writes, two reads of state, the inbox and the briefing.

    That has one more, to learn that the scope has no conversation besides what the model has in sight.
    """
    made, execute = [], psycopg.Connection.execute
    monkeypatch.setattr(psycopg.Connection, "execute", lambda *a, **k: made.append(a) or execute(*a, **k))
    monkeypatch.setattr(saves, "_LINGER_SECONDS", 1)
    agent, _ = echo(memory)
    counts = []
    for n in range(8):  # The least, since a step's writes may come after its checkpoint.
        made.clear()
        thread.run(agent, str(n))
        counts.append(len(made))
    assert min(counts) == 11


def test_a_step_that_writes_the_notebook_is_saved_in_one_statement(memory, thread, monkeypatch):
    agent, _ = scripted(memory, ["hello", call("write_notes", content="## Goal\nFind the leak"), "ok"])
    thread.run(agent, "hi")
    monkeypatch.setattr(saves._Commit, "in_a_transaction", lambda *_: pytest.fail("It took a transaction."))
    thread.run(agent, "go")
    [event] = thread.timeline()
    assert (event.kind, event.after_message) == ("notebook", thread.messages()[3].id)


def test_an_edit_that_a_saved_notebook_has_not_seen_stays_on_the_timeline(memory, thread):
    def write_meanwhile(_):
        thread.add_note("facts", "region: west")
        return call("write_notes", content="## Goal\nFind the leak")

    steps = iter([lambda _: "hello", write_meanwhile, lambda _: "ok"])
    agent, _ = scripted(memory, lambda prompt: next(steps)(prompt))
    thread.run(agent, "hi")
    thread.run(agent, "go")
    assert [event.role for event in thread.timeline()] == ["person", "agent"]
    assert thread.notes() == "## Goal\nFind the leak\n## Facts\n- region: west"


@pytest.mark.parametrize("point", ["start.after", "checkpoint.after", "end.after"])
def test_a_lost_answer_doubles_nothing(memory, thread, point):
    def lose(passed):
        if passed == point and next(visits) % 2:
            raise DatabaseUnavailable("The answer was lost.")

    agent, model = echo(memory)
    visits = itertools.count(1)
    thread.run(agent, "one")
    with faults.hooked(lose):
        thread.run(agent, "two")
    assert next(visits) > 1
    assert (len(model.prompts), thread.status) == (2, "idle")
    assert stored(agent, thread) == contents(thread.messages()) == ["one", "echo one", "two", "echo two"]


def test_a_turn_that_stops_before_its_end_is_recorded_is_not_run_again(memory, thread):
    def crash(point):
        if point == "end.before":
            raise Crash

    agent, model = echo(memory)
    thread.run(agent, "one")
    with faults.hooked(crash), pytest.raises(Crash):
        thread.run(agent, "two")
    assert thread.status == "stalled"
    assert contents(thread.run(agent, "two")["messages"]) == ["one", "echo one", "two", "echo two"]
    assert (len(model.prompts), thread.status) == (2, "idle")


@pytest.mark.parametrize("at", ["acquire.after", "start.after"])
def test_ctrl_c_just_as_the_lease_is_taken_leaves_the_thread_free(memory, thread, at):
    def interrupt(point):
        if point == at:
            raise KeyboardInterrupt

    agent, _ = echo(memory)
    if at == "start.after":
        thread.run(agent, "one")
    with faults.hooked(interrupt), pytest.raises(KeyboardInterrupt):
        thread.run(agent, "two")
    assert contents(thread.run(agent, "two")["messages"])[-2:] == ["two", "echo two"]


def test_a_connection_cut_after_any_commit_doubles_nothing(memory, scope, url):
    with network.proxied(url) as proxy, Cuaderno(proxy.url, embedder=FakeEmbedder()) as other:
        (agent, model), thread = echo(other), other.scope(*scope.labels).thread("t")
        thread.run(agent, "0")
        for n in range(1, 6):  # A later turn has no COMMIT, and at least five one-statement saves.
            proxy.lose_answer_to_commit(n)
            thread.run(agent, str(n))
            assert (proxy.cuts, len(model.prompts), thread.status) == (n, n + 1, "idle")
        expected = [text for n in range(6) for text in (str(n), f"echo {n}")]
        assert stored(agent, thread) == contents(thread.messages()) == expected


def test_what_is_remembered_is_bounded_without_a_messages_channel(monkeypatch):
    monkeypatch.setattr(transcript, "_MOST_UNLISTED", 10)
    known = transcript.KnownMessages(uuid.uuid4(), 0)
    for n in range(50):
        _, known = known.storing("t", [transcript.PackedMessages(Serde(), [AIMessage(str(n))], listed=False)])
    assert known.last == 50
    assert len(known.numbers) <= 11


def test_a_large_write_shares_no_statement():
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": "", "checkpoint_id": "c"}}
    values = ["x", "x" * 1_000_000, [AIMessage("x" * 1_000_000)]]
    made = [saves.of_writes(Serde(), config, [("a", value)], "task", "") for value in values]
    assert [save.lingers for save in made] == [True, False, False]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_connections_alone(memory, thread, database):
    with database.connection() as connection:
        backend = connection.info.backend_pid
    if (child := os.fork()) == 0:
        refused = False
        try:
            database.close()
            memory.checkpointer.get_tuple(thread.config)
        except CuadernoError as error:
            refused = "forked" in str(error)
        finally:
            os._exit(0 if refused else 1)
    assert os.waitpid(child, 0)[1] == 0
    alive = "SELECT FROM pg_stat_activity WHERE pid = %s"
    assert database.directly(lambda connection: connection.execute(alive, [backend]).rowcount) == 1


def test_odd_text_is_saved_as_it_is(memory, scope):
    odd, thread = "100% %s %(a)s \\ ' \" {a,b} NULL $1 \0", scope.thread("%s \\ '")
    agent, _ = echo(memory)
    for n in range(2):
        thread.run(agent, {"messages": [HumanMessage(odd, id=odd[: n - 1 or None])]}, request_id=f"%s\\{n}")
    assert stored(agent, thread) == contents(thread.messages()) == [odd, f"echo {odd}"] * 2
