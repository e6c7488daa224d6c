"""A turn, a write and a finish, each beside the least that it could cost.

python -m benchmarks.speed.floors

The notebooks' entries are the stories', which a model wrote. A third of them are among the scope's 5,000
learnings already, so that new entries have natural neighbours; the rest of those are from Python's reference.
"""

import itertools
import random
from collections.abc import Iterator

import numpy as np
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.base import PutOp

from benchmarks.recall.common import Float32, stock_store
from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from benchmarks.stories.stories import load
from cuaderno import Cuaderno, Scope
from cuaderno.testing import ScriptedModel

LEARNINGS, IN_A_NOTEBOOK, IN_A_WRITE, TURNS = 5_000, 20, 5, 10


def entries() -> tuple[list[str], list[str]]:
    """Those to know already, and new ones."""
    kept = [[item for item in story.items if item.keep and not item.preference] for story in load()]
    lines = list(dict.fromkeys(item.line.removeprefix("- ") for items in kept for item in items))
    return lines[::3], [line for at, line in enumerate(lines) if at % 3]


def fill(scope: Scope, known: list[str]) -> None:
    draw = random.Random(0)
    halves = (
        " ".join(" ".join(each.split()[:8]) for each in draw.sample(sentences(), 2)) for _ in range(9_999)
    )
    texts = itertools.chain(known, sentences(), halves)
    for number in itertools.count():
        if (left := LEARNINGS - len(scope.learnings())) <= 0:
            return
        items = "".join(f"- {text}\n" for text in itertools.islice(texts, min(left, 1_000)))
        scope.learn(f"## Part {number}\n{items}", name=f"findings-{number}.md", by="agent")


def notebook(lines: list[str]) -> str:
    return "## Facts\n" + "".join(f"- {line}\n" for line in lines)


def ratio(work: str, spent: dict, goal: float) -> Figure:
    (_, ours), (other, theirs) = spent.items()
    return Figure(work, float(np.median(ours)), "ms", float(np.median(theirs)), other, goal)


def writes(memory: Cuaderno, scope: Scope, new: list[str]) -> Iterator[Figure]:
    agent, embedder = scope.as_agent(), memory.store._index.embedder

    def some(n: int, size: int) -> list[str]:
        return new[n * size : (n + 1) * size]

    sides = {
        "ours": lambda n: agent.thread(f"write {n}").write_notes(notebook(some(n, IN_A_WRITE))),
        "embedding them": lambda n: embedder.documents(some(n, IN_A_WRITE)),
    }
    yield ratio(f"`write_notes` with {IN_A_WRITE} new entries", side_by_side(sides, 25), 1.5)

    rounds = len(new) // IN_A_NOTEBOOK
    for n in range(rounds):
        agent.thread(f"finish {n}").write_notes(notebook(some(n, IN_A_NOTEBOOK)))
    # Another process's, which has no vectors left from the writes.
    with Cuaderno(memory.url) as other:
        sides = {
            "ours": lambda n: other.scope(*scope.labels).thread(f"finish {n}").finish(),
            "embedding them": lambda n: embedder.documents(some(n, IN_A_NOTEBOOK)),
        }
        yield ratio(f"`finish` of {IN_A_NOTEBOOK} entries", side_by_side(sides, rounds - 2, warm=2), 4)


def turns(memory: Cuaderno, scope: Scope) -> Iterator[Figure]:
    """Each thread's tenth turn. People's messages are the stories', and stock searches the same learnings."""
    said = [text for story in load() for task in story.tasks for text in task.user]
    model = ScriptedModel(lambda _: model.prompts.clear() or " ".join(sentences()[:5]))
    with PostgresSaver.from_conn_string(memory.url) as saver, stock_store(memory.url, Float32()) as store:
        store.batch(PutOp(("stock",), each.id, {"text": each.text}) for each in scope.learnings())
        ours = create_agent(model, middleware=[memory.middleware()], checkpointer=memory.checkpointer)
        stock = create_agent(model, checkpointer=saver)

        def our_turn(n: int) -> None:
            scope.thread(f"chat {n // TURNS}").run(ours, said[n % len(said)])

        def stocks_turn(n: int) -> None:
            store.search(("stock",), query=(text := said[n % len(said)]))
            config = {"configurable": {"thread_id": f"chat {n // TURNS}"}}
            stock.invoke({"messages": [HumanMessage(text)]}, config, durability="sync")

        spent = side_by_side(
            {"ours": our_turn, "stock's saver and a search": stocks_turn}, 20 * TURNS, warm=0
        )
    tenth = {side: times[TURNS - 1 :: TURNS] for side, times in spent.items()}
    yield ratio(f"A chat turn at turn {TURNS}, with its briefing", tenth, 0.7)


def measure(url: str) -> Iterator[Figure]:
    known, new = entries()
    with Cuaderno(url) as memory:
        fill(large := memory.scope("large"), known)
        yield from writes(memory, large, new)
        memory.scope("user").learn(notebook(known), name="findings.md", by="agent")
        yield from turns(memory, memory.scope("user"))


if __name__ == "__main__":
    run_alone(measure)
