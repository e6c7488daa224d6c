"""An agent's turns and steps, beside the same `create_agent` on stock `PostgresSaver` with no memory.

python -m benchmarks.speed.steps

The model is scripted and answers at once, so every millisecond is the framework's or the memory's.
Messages have 500 characters. A chat turn is one model call; a tool turn has three tool calls before it.
Threads reach turns 10 and 300 by taking the earlier messages as one input, which spares stock the large
tables that it would have written. The scope has a preference and 100 learnings, under the default embedder.
Its conversations aren't searched, or a turn would index the earlier messages that the other threads have just
been given. floors.py times a turn with that search, and conversations.py the indexing.
"""

import random
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import psycopg
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.postgres import PostgresSaver

from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from benchmarks.speed.relay import relayed
from cuaderno import Cuaderno
from cuaderno.testing import ScriptedModel, call

CALLS, LEARNINGS, COMPACT_AT = 3, 100, 8_000
UNSAVED = "stock with no checkpointer"
RUN, INVOKE, STOCK, STOCK_DEFAULT = "thread.run", "plain invoke", "stock, sync saves", "stock, default saves"
_draw = random.Random(0)


def text() -> str:
    return " ".join(_draw.sample(sentences(), 13))[:500]


@tool
def look_up(query: str) -> str:
    """Look something up."""
    return text()


class Model(ScriptedModel):
    """Makes as many tool calls, one a step, as the turn's input starts with."""

    def __init__(self) -> None:
        super().__init__(self._reply)

    def _reply(self, prompt: list[BaseMessage]) -> object:
        self.prompts.clear()
        made = 0
        for message in reversed(prompt):
            if isinstance(message, HumanMessage) and message.text[0].isdigit():
                return call("look_up", query=text()[:60]) if made < int(message.text[0]) else text()
            made += isinstance(message, AIMessage)
        raise AssertionError("The turn's input is missing.")


@dataclass
class Chat:
    """One thread of one side."""

    send: Callable[[dict], object]

    def turn(self, calls: int = 0) -> None:
        self.send({"messages": [HumanMessage(f"{calls} {text()}")]})

    def at_turn(self, number: int) -> "Chat":
        """Take the earlier chat turns' messages as one input, and then one real turn."""
        earlier = [kind(text()) for _ in range(number - 3) for kind in (HumanMessage, AIMessage)]
        self.send({"messages": [*earlier, HumanMessage(f"0 {text()}")]})
        self.turn()
        return self


class Sides:
    def __init__(self, memory: Cuaderno, saver: PostgresSaver, **options: object) -> None:
        self.scope = memory.scope("acme", "ana")
        self.scope.set_searchable(False)
        middleware = memory.middleware(scope=self.scope, **options)
        self.ours = create_agent(
            Model(), [look_up], middleware=[middleware], checkpointer=memory.checkpointer, store=memory.store
        )
        self.stock = create_agent(Model(), [look_up], checkpointer=saver)
        self.unsaved = create_agent(Model(), [look_up])

    def chat(self, side: str) -> Chat:
        name = uuid.uuid4().hex
        if side == RUN:
            thread = self.scope.thread(name)
            return Chat(lambda given: thread.run(self.ours, given))
        if side == UNSAVED:
            said: list[BaseMessage] = []

            def send(given: dict) -> None:
                said[:] = self.unsaved.invoke({"messages": [*said, *given["messages"]]})["messages"]

            return Chat(send)
        agent, config = self.ours if side == INVOKE else self.stock, {"configurable": {"thread_id": name}}
        durability = None if side == STOCK_DEFAULT else "sync"
        return Chat(lambda given: agent.invoke(given, config, durability=durability))


@contextmanager
def opened(url: str, **options: object) -> Iterator[Sides]:
    with Cuaderno(url) as memory, PostgresSaver.from_conn_string(url) as saver:
        yield Sides(memory, saver, **options)


def teach(sides: Sides) -> None:
    sides.scope.remember("short bullets", kind="preference", subject="format")
    for sentence in sentences()[:LEARNINGS]:
        sides.scope.remember(sentence, kind="episode")


def timed(sides: Sides, names: Iterable[str], turn: int, threads: int, each: int) -> tuple[dict, dict]:
    """Milliseconds, elapsed and of Python's CPU, by side and number of tool calls, from `turn` on."""
    spent = defaultdict(list)
    for _ in range(threads):
        chats = {name: sides.chat(name).at_turn(turn) for name in names}
        for calls in [0] * 2 * each + [CALLS] * each:
            for name in _draw.sample(list(chats), len(chats)):
                spent[name, calls].append(_milliseconds(partial(chats[name].turn, calls)))
    elapsed, cpu = ({key: float(np.median(times, axis=0)[n]) for key, times in spent.items()} for n in (0, 1))
    return elapsed, cpu


def step(costs: dict, name: str) -> float:
    """What one more model call and tool call add to a turn."""
    return (costs[name, CALLS] - costs[name, 0]) / CALLS


def beside_stock(sides: Sides, turn: int, threads: int, each: int, goal: float) -> Iterator[Figure]:
    ms, cpu = timed(sides, (RUN, INVOKE, STOCK, STOCK_DEFAULT, UNSAVED), turn, threads, each)
    for name, other, bound in ((RUN, STOCK, goal), (INVOKE, STOCK, goal), (RUN, STOCK_DEFAULT, None)):
        for work, ours, theirs in (
            ("one more step", step(ms, name), step(ms, other)),
            ("a tool turn", ms[name, CALLS], ms[other, CALLS]),
            ("a chat turn", ms[name, 0], ms[other, 0]),
        ):
            yield Figure(f"Turn {turn}, {name}: {work}", ours, "ms", theirs, other, bound)
    for work, cost in (("one more step", partial(step, cpu)), ("a chat turn", lambda name: cpu[name, 0])):
        yield Figure(f"Turn {turn}, {RUN}: Python's CPU in {work}", cost(RUN), "ms", cost(STOCK), STOCK)
    yield Figure(f"Turn {turn}, {UNSAVED}: one more step", step(ms, UNSAVED))
    yield Figure(f"Turn {turn}, {UNSAVED}: a chat turn", ms[UNSAVED, 0])


def first_turns(sides: Sides) -> Iterator[Figure]:
    """Every turn embeds its input for its briefing. The first also makes the thread."""
    ms = side_by_side(
        {name: lambda _, name=name: sides.chat(name).turn() for name in (RUN, STOCK)}, 10, warm=1
    )
    ours, theirs = float(np.median(ms[RUN])), float(np.median(ms[STOCK]))
    yield Figure(f"Turn 1, {RUN}: a chat turn", ours, "ms", theirs, STOCK)


def traffic(url: str) -> Iterator[Figure]:
    def commits() -> int:
        """Only a transaction that writes or locks takes an id."""
        return int(admin.execute("SELECT pg_snapshot_xmax(pg_current_snapshot())::text").fetchall()[0][0])

    counts = {"round trips": defaultdict(list), "commits": defaultdict(list)}
    with relayed(url) as relay, opened(relay.url) as sides, psycopg.connect(url, autocommit=True) as admin:
        for name in (RUN, INVOKE, STOCK):
            chat = sides.chat(name).at_turn(10)
            for calls in (0, CALLS) * 5:
                trips, written = relay.round_trips, commits()
                chat.turn(calls)
                counts["round trips"][name, calls].append(relay.round_trips - trips)
                counts["commits"][name, calls].append(commits() - written)
    for unit, counted in counts.items():
        usual = {key: float(np.median(values)) for key, values in counted.items()}
        for name in (RUN, INVOKE):
            yield Figure(f"{name}: a chat turn", usual[name, 0], unit, usual[STOCK, 0], STOCK)
        yield Figure("One more step", step(usual, RUN), unit, step(usual, STOCK), STOCK)


def long_thread(url: str) -> Iterator[Figure]:
    """Every turn is really run. The timed ones span several compactions, and their mean includes those."""
    with opened(url, compact_at=COMPACT_AT) as sides:
        chats = {turns: sides.chat(RUN) for turns in (3_000, 300)}
        for turns, chat in chats.items():
            for _ in range(turns):
                chat.turn()
        ms = side_by_side(
            {turns: lambda n, chat=chat: chat.turn(CALLS * (n % 2)) for turns, chat in chats.items()},
            60,
            warm=2,
        )
    chat, tools = ({turns: float(np.median(ms[turns][odd::2])) for turns in ms} for odd in (0, 1))
    for work, cost in (
        ("one more step", {turns: (tools[turns] - chat[turns]) / CALLS for turns in ms}),
        ("a chat turn", chat),
        ("the mean turn, compactions included", {turns: float(ms[turns].mean()) for turns in ms}),
    ):
        yield Figure(
            f"Turn 3,000, compacting at {COMPACT_AT:,}: {work}", cost[3_000], "ms", cost[300], "turn 300", 1.2
        )


def _milliseconds(work: Callable[[], object]) -> tuple[float, float]:
    start, cpu = time.perf_counter(), time.process_time()
    work()
    return (time.perf_counter() - start) * 1000, (time.process_time() - cpu) * 1000


def measure(url: str) -> Iterable[Figure]:
    yield from long_thread(url)  # While the scope is empty, or embedding would hide all else.
    with opened(url, compact_at=200_000) as sides:  # So that both sides carry all 300 turns.
        timed(sides, (RUN, INVOKE, STOCK), 10, threads=2, each=1)
        ms, _ = timed(sides, (RUN, STOCK), 10, threads=20, each=1)
        yield Figure(f"Turn 10, {RUN}: a chat turn in an empty scope", ms[RUN, 0], "ms", ms[STOCK, 0], STOCK)
        teach(sides)
        yield from first_turns(sides)
        yield from beside_stock(sides, 10, threads=20, each=1, goal=1.1)
        yield from beside_stock(sides, 300, threads=1, each=6, goal=1.0)
    yield from traffic(url)


if __name__ == "__main__":
    run_alone(measure)
