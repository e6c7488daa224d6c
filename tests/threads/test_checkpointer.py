import enum
import math
import random
import sys
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, TypedDict

import ormsgpack
import psycopg
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import MessagesState, add_messages
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from cuaderno import Forbidden, NotebookState, NotFound, UnreadableState
from cuaderno.testing import Crash, ScriptedModel, call, crash_at_step
from cuaderno.threads import retention
from tests.support.agents import chain, contents, echo, scripted, text_of


@pytest.fixture
def thread(scope):
    return scope.thread("t")


async def test_langgraphs_conformance_suite(memory):
    @checkpointer_test(name="Cuaderno")
    async def checkpointer():
        yield memory.checkpointer

    results = (await validate(checkpointer)).results
    assert [failure for result in results.values() for failure in result.failures] == []
    passed = {name for name, result in results.items() if result.passed}
    assert passed == {"put", "put_writes", "get_tuple", "list", "delete_thread", "prune"}


def test_storage_grows_in_line_with_the_transcript(memory, thread, url):
    def size():
        with psycopg.connect(url) as connection:
            query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            return int(connection.execute(query).fetchone()[0])

    draw = random.Random(0)
    agent, _ = scripted(memory, lambda _: draw.randbytes(250).hex())
    sizes = [size()]
    for _ in range(2):
        for _ in range(150):
            thread.run(agent, draw.randbytes(250).hex())
        sizes.append(size())
    assert len(thread.messages()) == 600
    assert sizes[2] - sizes[0] < 4_000_000
    assert sizes[2] - sizes[1] < 1.15 * (sizes[1] - sizes[0])


def test_the_notebook_rewinds_and_forks(memory, thread):
    script = [
        call("write_notes", content="## Facts\n- one"),
        "a",
        call("write_notes", content="## Facts\n- two"),
        "b",
    ]
    agent, model = scripted(memory, [*script, "c", "d"])
    thread.run(agent, "first")
    earlier = agent.get_state(thread.config).config
    thread.run(agent, "second")
    notebooks = [state.values["notebook"].get("text") for state in agent.get_state_history(thread.config)]
    assert list(dict.fromkeys(filter(None, notebooks))) == ["## Facts\n- two", "## Facts\n- one"]

    forked = thread.run(agent, "instead", config=earlier)
    assert contents(forked["messages"]) == ["first", "", "Notebook saved.", "a", "instead", "c"]
    assert thread.notes() == "## Facts\n- one"
    assert "two" not in str(model.prompts[-1][1:])
    assert {"second", "instead"} < set(contents(thread.messages()))

    agent.update_state(earlier, {"notebook": "## Facts\n- three"})
    thread.run(agent, "again")
    assert "- three" in text_of(model.prompts[-1])


def test_an_edited_message_keeps_its_place_and_its_history(memory, thread):
    agent, _ = echo(memory)
    first = thread.run(agent, "one")["messages"][0]
    before = agent.get_state(thread.config).config
    agent.update_state(thread.config, {"messages": [HumanMessage("edited", id=first.id)]})
    assert contents(thread.messages()) == ["edited", "echo one"]
    assert contents(agent.get_state(before).values["messages"]) == ["one", "echo one"]


def test_a_thread_that_stock_wrote_is_adopted(memory, scope, url):
    config = {"configurable": {"thread_id": "legacy"}}
    with PostgresSaver.from_conn_string(url) as stock:
        stock.setup()
        old = create_agent(ScriptedModel(["a", "b"]), checkpointer=stock)
        first = old.invoke({"messages": "Use short bullets"}, config)["messages"][0]
        old.invoke({"messages": [RemoveMessage(first.id), HumanMessage("two")]}, config)
    thread = scope.adopt("legacy", "mine")
    assert (scope.thread("mine").id, thread.status) == ("legacy", "idle")
    agent, _ = scripted(memory, [call("write_notes", content="## Preferences\n- short bullets"), "c"])
    assert contents(thread.run(agent, "three", finish=True)["messages"])[:4] == ["a", "two", "b", "three"]
    assert contents(scope.adopt("legacy", "mine").messages())[:5] == [
        "Use short bullets",
        "a",
        "two",
        "b",
        "three",
    ]
    assert [each.text for each in scope.learnings()] == ["short bullets"]
    with pytest.raises(Forbidden):
        memory.scope("other").adopt("legacy", "mine")
    with pytest.raises(NotFound):
        scope.adopt("missing", "other")


def test_an_adopted_thread_resumes_at_its_interrupt(memory, scope, url):
    node = "ask", lambda _: {"log": [interrupt("ok?")]}
    with PostgresSaver.from_conn_string(url) as stock:
        chain(stock, node).invoke({"log": []}, {"configurable": {"thread_id": "legacy"}})
    thread = scope.adopt("legacy", "mine")
    assert thread.status == "waiting"
    assert thread.run(chain(memory.checkpointer, node), Command(resume="yes")) == {"log": ["yes"]}


def test_pruning_keeps_threads_resumable_and_transcripts_whole(memory, scope, database):
    chat, stalled, waiting = (scope.thread(name) for name in ("chat", "stalled", "waiting"))
    agent, _ = echo(memory, compact_at=1_500)
    for n in range(12):
        chat.run(agent, f"{n} " + "word " * 100)
    chat.add_note("facts", "kept")
    worker, _ = scripted(memory, [call("read_notes"), "done"])
    with crash_at_step(3), pytest.raises(Crash):
        stalled.run(worker, "go")
    inner = chain(None, ("a", lambda _: {"log": ["a"]}), ("b", lambda _: {"log": [interrupt("?")]}))
    nested = chain(memory.checkpointer, ("sub", inner))
    waiting.run(nested, {"log": []})
    transcript = chat.messages()

    assert list(retention.prune(database, scope.labels, timedelta(days=1))) == []
    assert all(each.removed for each in retention.prune(database, ("acme",), timedelta()))
    assert len(list(agent.get_state_history(chat.config))) == 1
    assert (chat.messages(), chat.notes()) == (transcript, "## Facts\n- kept")
    assert chat.run(agent, "more")["messages"][-1].text == "echo more"
    assert contents(stalled.run(worker)["messages"]) == ["go", "", "", "done"]
    assert waiting.run(nested, Command(resume="b"))["log"] == ["a", "b"]


def all_messages(current, writes):
    return add_messages(current, [message for write in writes for message in write])


@pytest.mark.parametrize("frequency", [1, 4, 1_000])
def test_a_delta_channel_works_and_is_never_pruned(memory, thread, database, frequency):
    class DeltaState(TypedDict):
        messages: Annotated[list, DeltaChannel(all_messages, snapshot_frequency=frequency)]

    graph = chain(memory.checkpointer, ("reply", lambda _: {"messages": [AIMessage("ok")]}), state=DeltaState)
    for n in range(3):
        thread.run(graph, str(n))
    (pruned,) = retention.prune(database, None, timedelta())
    assert (pruned.removed, "DeltaChannel" in pruned.skipped) == (0, True)
    expected = ["0", "ok", "1", "ok", "2", "ok"]
    assert (
        contents(graph.get_state(thread.config).values["messages"]) == contents(thread.messages()) == expected
    )


def test_a_steps_notebook_comes_before_its_messages_in_a_delta_channel(memory, thread):
    class DeltaState(NotebookState):
        messages: Annotated[list, DeltaChannel(all_messages)]

    step = {"messages": [AIMessage("ok", id="reply")], "notebook": "## Goal\nFind the leak"}
    graph = chain(memory.checkpointer, ("reply", lambda _: step), state=DeltaState)
    thread.run(graph, {"messages": [HumanMessage("go", id="asked")]})
    assert [(event.kind, event.after_message) for event in thread.timeline()] == [("notebook", "asked")]


class Box(MessagesState):
    value: Any


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Point:
    colour: Colour


class Shape(BaseModel):
    sides: int


def holding(checkpointer, value):
    return chain(checkpointer, ("keep", lambda _: {"value": value}), state=Box)


@pytest.mark.parametrize(
    ("value", "back"),
    [
        ("a\0b", "a\0b"),
        ("a\ud800b", "a\ud800b"),
        (math.inf, math.inf),
        (bytearray(b"\0"), bytearray(b"\0")),
        (None, None),
        ([{Colour.RED}, Point(Colour.RED), Shape(sides=3), timedelta(1)],) * 2,
    ],
)
def test_awkward_values_are_stored(memory, thread, value, back):
    graph = holding(memory.checkpointer, value)
    thread.run(graph, "nul \0 and \udc00")
    graph.update_state(thread.config, {"messages": "later"})
    assert graph.get_state(thread.config).values["value"] == back
    assert thread.messages()[0].text == "nul \0 and ?"


def test_a_renamed_or_changed_class_is_named_and_the_notes_stay_readable(memory, thread, monkeypatch):
    graph = holding(memory.checkpointer, Point(Colour.RED))
    thread.run(graph, "go")
    thread.add_note("facts", "kept")
    module = sys.modules[Point.__module__]
    monkeypatch.setattr(module, "Point", dataclass(type("Point", (), {"__annotations__": {"hue": str}})))
    with pytest.raises(UnreadableState, match=r"Point, which no longer fits"):
        thread.run(graph, "again")
    monkeypatch.delattr(module, "Point")
    with pytest.raises(UnreadableState, match=r"Point, and this process has no such class"):
        graph.get_state(thread.config)
    assert thread.notes() == "## Facts\n- kept"


def test_a_checkpoint_calls_no_function_and_imports_nothing(memory, thread, url, tmp_path):
    graph = holding(memory.checkpointer, ["harmless"])
    thread.run(graph, "go")
    for module, name in [
        ("os", "mkdir"),
        ("this", "s"),
        ("langchain_core.messages.utils", "get_buffer_string"),
    ]:
        planted = ormsgpack.packb(ormsgpack.Ext(0, ormsgpack.packb([module, name, str(tmp_path / "made")])))
        with psycopg.connect(url) as connection:
            connection.execute("UPDATE checkpoint_blobs SET blob = %s WHERE channel = 'value'", [planted])
        with pytest.raises(UnreadableState, match=f"{module}.{name}"):
            graph.get_state(thread.config)
    assert not (tmp_path / "made").exists()
    assert "this" not in sys.modules


def test_an_allow_list_narrows_what_is_rebuilt(memory, scope):
    strict = memory.checkpointer.with_allowlist([(Shape.__module__, "Shape")])
    for value in (Shape(sides=3), Colour.RED):
        scope.thread(type(value).__name__).run(holding(strict, value), "go")
    assert strict.get(scope.thread("Shape").config)["channel_values"]["value"] == Shape(sides=3)
    with pytest.raises(UnreadableState, match="allow-list"):
        strict.get(scope.thread("Colour").config)
