"""Small answers beside large things: long queries, a large field, a long transcript, and saving values.

python -m benchmarks.speed.sizes
"""

import random
import statistics
import time
import tracemalloc
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, StateGraph

from benchmarks.storage import megabytes
from cuaderno import Cuaderno, NotebookState
from cuaderno.testing import ScriptedModel, call, throwaway_memory

_draw = random.Random(0)
_WORDS = ["".join(_draw.choices("abcdefghilmnoprstu", k=_draw.randint(2, 9))) for _ in range(20_000)]
_ODDS = [1 / rank for rank in range(1, len(_WORDS) + 1)]


class Holding(NotebookState):
    field: Any


def prose(size: int) -> str:
    words = _draw.choices(_WORDS, _ODDS, k=size // 5)
    return " ".join(word + "." * (n % 15 == 0) for n, word in enumerate(words))[:size]


def chinese(size: int) -> str:
    return "".join(chr(_draw.randint(0x4E00, 0x9FFF)) for _ in range(size))


def show(name: str, work: Callable[[], object], times: int = 3, *, traced: bool = False) -> None:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    held = ""
    if traced:
        tracemalloc.start()
        work()
        held = f"{tracemalloc.get_traced_memory()[1] / 1e6:8.0f} MB"
        tracemalloc.stop()
    print(f"{name:58}{statistics.median(seconds) * 1e3:10.2f} ms{held}", flush=True)


def queries(memory: Cuaderno) -> None:
    scope = memory.scope("queries")
    for _ in range(20):
        scope.remember(f"{prose(100)} {chinese(30)}", kind="episode")
    for make in (prose, chinese):
        query = make(330_000)
        show(
            f"recall, 330,000 characters of {make.__name__}", lambda q=query: scope.recall(q), 1, traced=True
        )
        own = memory.scope(make.__name__)
        show(f"remember, 330,000 characters of {make.__name__}", lambda o=own, q=query: o.remember(q), 1)


def status(memory: Cuaderno) -> None:
    graph = StateGraph(Holding).add_node("a", lambda _: None).add_edge(START, "a")
    scope, large = memory.scope("status"), prose(20_000_000)
    for name, field in (("small", "x"), ("20 MB", large)):
        scope.thread(name).run(graph.compile(memory.checkpointer), {"field": field})
    with PostgresSaver.from_conn_string(memory.url) as stock:
        graph.compile(stock).invoke({"field": large}, {"configurable": {"thread_id": "stock"}})
    scope.adopt("stock", "20 MB, inline")
    for thread in scope.threads():
        show(f"status with a field: {thread.name}", lambda thread=thread: thread.status, 5)


def transcript(memory: Cuaderno) -> None:
    def turn(name: str, reply: object) -> Callable[[], object]:
        model = ScriptedModel(lambda prompt: "ok" if isinstance(prompt[-1], ToolMessage) else reply())
        agent = create_agent(model, middleware=[memory.middleware()], checkpointer=memory.checkpointer)
        return lambda: memory.scope("transcript").thread(name).run(agent, "Please always use tables.")

    def notes() -> str:
        return f'## Preferences\n- tables, {prose(20)} ("use tables")'

    for name, pages in (("0.1 MB", 10), ("20 MB", 2_000)):
        messages = [ToolMessage(prose(10_000), tool_call_id=str(n)) for n in range(pages)]
        memory.scope("transcript").thread(name).record(messages)
        recall, before = turn(name, lambda: call("recall", query=prose(40))), megabytes(memory.url)
        show(f"a turn with the first recall, {name}", recall, 1)
        print(f"  the database grew by {megabytes(memory.url) - before:.1f} MB")
        show(f"a turn with a later recall, {name}", recall)
        show(f"a turn with write_notes, {name}", turn(name, lambda: call("write_notes", content=notes())))


def values(memory: Cuaderno) -> None:
    rows = [{"id": n, "name": f"row {n}", "score": n / 7, "tags": ["a", "b"]} for n in range(1_000)]
    for name, value in (
        ("plain rows", rows),
        ("rows with a datetime", [row | {"at": datetime.now(UTC)} for row in rows]),
        ("Documents", [Document("text", metadata=row) for row in rows]),
    ):
        for whose, serde in (("Cuaderno", memory.checkpointer.serde), ("stock", JsonPlusSerializer())):
            show(f"pack 1,000 {name}, {whose}", lambda s=serde, v=value: s.dumps_typed(v), 21)
    messages = [AIMessage(row["name"] * 50) for row in rows]
    show("pack 1,000 messages, Cuaderno", lambda: [*map(memory.checkpointer.serde.pack, messages)], 21)


if __name__ == "__main__":
    with throwaway_memory() as opened:
        for part in (values, queries, status, transcript):
            part(opened)
