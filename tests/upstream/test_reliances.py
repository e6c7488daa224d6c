"""What we rely on that LangGraph doesn't promise. A failure here means that an upgrade has changed it."""

import operator
import re
from datetime import date
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, TypedDict
from uuid import UUID

import ormsgpack
import psycopg
import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde import jsonplus
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send, interrupt

import cuaderno
from cuaderno import NotebookState
from cuaderno.notebook import channel
from cuaderno.testing import call
from cuaderno.upstream import head, tables
from cuaderno.upstream.head import Head
from cuaderno.upstream.serde import Serde
from tests.support.agents import Log, chain


def head_of(memory, thread):
    return memory.checkpointer.database.directly(lambda connection: Head.read(connection, thread.id))


def test_a_checkpoint_names_the_next_nodes_and_the_sends(memory, scope):
    graph = StateGraph(Log).add_node("a", lambda _: None).add_node("b", lambda _: None)
    graph.add_edge(START, "a").add_conditional_edges(START, lambda state: [Send("b", state)])
    thread = scope.thread("t")
    thread.run(graph.compile(memory.checkpointer, interrupt_before=["a"]), {"log": []})
    saved = head_of(memory, thread)
    assert (saved.next_nodes(Serde()), saved.unfinished) == ({"a", "b"}, True)


def test_an_interrupts_id_and_a_commands_task(memory, scope):
    graph, thread = chain(memory.checkpointer, ("a", lambda _: interrupt("?"))), scope.thread("t")
    (asked,) = thread.run(graph, {"log": []})["__interrupt__"]
    assert head.names_interrupts({asked.id: "yes"})
    thread.run(graph, Command(update={"log": ["x"]}))
    writes = [write for saved in memory.checkpointer.list(thread.config) for write in saved.pending_writes]
    assert (tables.COMMAND_TASK, "log", ["x"]) in writes


def test_a_handled_failure_saves_nothing_that_looks_like_a_result(memory, scope):
    graph = StateGraph(Log).add_node("a", lambda _: 1 / 0, error_handler=lambda state: {"log": ["handled"]})
    thread = scope.thread("t")
    thread.run(graph.add_edge(START, "a").compile(memory.checkpointer), {"log": []})
    writes = [write for saved in memory.checkpointer.list(thread.config) for write in saved.pending_writes]
    (failed,) = {task for task, name, _ in writes if name == head.ERROR}
    written = {name for task, name, _ in writes if task == failed}
    assert len(written) == 2
    assert written <= head._NO_RESULT


def test_our_config_keys_reach_subgraphs_and_stay_out_of_metadata(memory, scope):
    thread = scope.thread("t")  # Without its lease's key, a subgraph's save would be refused.
    thread.run(chain(memory.checkpointer, ("sub", chain(None, ("a", lambda _: None)))), {"log": []})
    saved = list(memory.checkpointer.list({"configurable": {"thread_id": thread.id}}))
    assert any(each.config["configurable"]["checkpoint_ns"] for each in saved)
    assert "cuaderno" not in str([each.metadata for each in saved])


def test_a_channel_shows_its_reducer():
    assert StateGraph(NotebookState).channels["notebook"].operator is channel.reduce


def test_only_the_first_extension_codes_name_a_class():
    codes = {name: code for name, code in vars(jsonplus).items() if name.startswith("EXT_")}
    later = {name for name, code in codes.items() if code > jsonplus.EXT_PYDANTIC_V2}
    assert later == {"EXT_NUMPY_ARRAY", "EXT_DELTA_SNAPSHOT", "EXT_TRANSCRIPT_REF"}
    unpacked = ormsgpack.unpackb(Serde().pack({1}), ext_hook=lambda _, data: ormsgpack.unpackb(data))
    assert unpacked == [["builtins", "set", [1]]]


@pytest.mark.parametrize(
    "message",
    [
        HumanMessage("año \0", id="1", name="ana"),
        HumanMessage([{"type": "text", "text": "a"}, "b"], extra="field"),
        SystemMessage("half \ud800"),
        AIMessage("", tool_calls=[call("f", x=[1.5, None, (True,)]) | {"id": "c"}], response_metadata={1: 2}),
        AIMessage("a", usage_metadata={"input_tokens": 1, "output_tokens": 2, "total_tokens": 3}),
        *(
            ToolMessage("r", tool_call_id="c", artifact=artifact)
            for artifact in (b"raw", {1}, date(2030, 1, 2), UUID(int=1), HTTPStatus.OK, Document("d"))
        ),
    ],
)
def test_a_message_is_packed_and_unpacked_as_stock_does(message):
    stock = jsonplus.JsonPlusSerializer()
    saved = stock.dumps_typed([message])
    loaded = Serde().unpack(saved[1])
    assert loaded == stock.loads_typed(saved)[0]
    assert Serde().pack(loaded) == saved[1]  # So a stored message keeps its digest.
    assert Serde().unpack(Serde().pack(message)) == (loaded if "\ud800" in message.text else message)


class Mixed(TypedDict):
    log: Annotated[list, operator.add]
    deltas: Annotated[list, DeltaChannel(lambda old, new: old + sum(new, []), snapshot_frequency=2)]  # noqa: RUF017
    plain: str


def test_we_write_and_read_the_rows_that_stock_would(memory, url, monkeypatch):
    ours, made = memory.checkpointer, []
    for name in ("put", "put_writes"):
        save = getattr(ours, name)
        monkeypatch.setattr(
            ours, name, lambda *given, name=name, save=save: made.append((name, given)) or save(*given)
        )
    step = {"log": ["a"], "deltas": [1], "plain": "text"}
    graph = chain(ours, ("a", lambda _: step), ("b", lambda _: interrupt("?") and step), state=Mixed)
    config = {"configurable": {"thread_id": "ours"}, "metadata": {"who": "ana"}}
    for given in (step, Command(resume="yes"), step):
        graph.invoke(given, config, durability="sync")
    with PostgresSaver.from_conn_string(url) as stock:
        for name, (at, *rest) in made:
            getattr(stock, name)(at | {"configurable": at["configurable"] | {"thread_id": "stock"}}, *rest)
        for saved in stock.list({"configurable": {"thread_id": "stock"}}):
            assert ours.get_tuple(saved.config) == saved
    with psycopg.connect(url) as connection:
        for table in ("checkpoint_blobs", "checkpoint_writes", "checkpoints"):
            query = f"SELECT to_jsonb(t) - 'thread_id' FROM {table} AS t WHERE thread_id = %s ORDER BY 1"
            rows = [connection.execute(query, [thread]).fetchall() for thread in ("ours", "stock")]
            assert rows[0] == rows[1] != []
    assert "'deltas': True" in str(rows[0])


def test_only_upstream_names_stocks_tables_and_private_keys():
    private = re.compile(r"__pregel|branch:to|checkpoint_(blobs|writes)|(FROM|JOIN|INTO|UPDATE) checkpoints")
    package = Path(cuaderno.__file__).parent
    naming = {file for file in package.rglob("*.py") if private.search(file.read_text(encoding="utf-8"))}
    assert {file.parent.name for file in naming} == {"upstream"}
