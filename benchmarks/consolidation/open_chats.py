"""What `consolidate=True` adds to a turn, and what finding the idle threads costs among many open ones.

    python -m benchmarks.consolidation.open_chats [--turns 200] [--chats 100000]

The embedder is a fake, so add what yours takes for a new entry.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from langchain.agents import create_agent
from langchain_core.messages import BaseMessage

from cuaderno import Cuaderno
from cuaderno.testing import Reply, ScriptedModel, call, throwaway_memory


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1_000 * (time.perf_counter() - began)


def turns(memory: Cuaderno, count: int) -> None:
    """Every other turn rewrites one of twenty entries."""
    values = dict.fromkeys(range(20), 0)

    def reply(prompt: list[BaseMessage]) -> Reply:
        if prompt[-1].type != "human" or not (number := prompt[-1].text.rpartition(" ")[2]).isdigit():
            return "Done."
        values[int(number) % 20] = int(number)
        return call(
            "write_notes", content="## Facts\n" + "\n".join(f"- limit{k}: {v}" for k, v in values.items())
        )

    model, times = ScriptedModel(reply), defaultdict(list)
    agent = create_agent(model, middleware=[memory.middleware()], checkpointer=memory.checkpointer)
    thread = memory.scope("turns").thread("chat")
    for number in range(count // 2):
        thread.run(agent, f"Raise it to {number + 1}")
        times["one entry rewritten"].append(milliseconds(thread.consolidate))
        thread.run(agent, "Thanks")
        times["nothing new"].append(milliseconds(thread.consolidate))
        model.prompts.clear()
    for name, each in times.items():
        early, late = statistics.median(each[1:11]), statistics.median(each[-10:])
        print(f"{name}: {early:.1f} ms in the first 20 turns, {late:.1f} ms in the last 20 of {count}")


def idle(memory: Cuaderno, count: int) -> None:
    """Half changed a moment ago, and half were consolidated long ago. Then 200 fall idle."""
    with memory.checkpointer.database.transaction() as connection:
        connection.execute(
            """INSERT INTO cuaderno.threads (id, scope, name, idle_from)
               SELECT n, (SELECT scope FROM cuaderno.threads LIMIT 1), n, CASE WHEN n %% 2 = 0 THEN now() END
               FROM generate_series(1, %s) n""",
            [count],
        )
    sweep = partial(memory.consolidate_idle, timedelta(minutes=10))
    print(f"none due of {count:,}: {statistics.median(milliseconds(sweep) for _ in range(20)):.1f} ms")
    with memory.checkpointer.database.transaction() as connection:
        connection.execute(
            """UPDATE cuaderno.threads SET updated_at = now() - interval '1 hour'
               WHERE id IN (SELECT generate_series(1, 200)::text)"""
        )
    print(f"due with nothing new: {milliseconds(sweep) / 200:.1f} ms each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--chats", type=int, default=100_000)
    options = parser.parse_args()
    with throwaway_memory() as memory:
        turns(memory, options.turns)
        idle(memory, options.chats)


if __name__ == "__main__":
    main()
