"""What 300 turns of 500-character messages take in Postgres, beside stock `PostgresSaver`.

python -m benchmarks.storage
"""

import random

import psycopg
from langchain.agents import create_agent
from langgraph.checkpoint.postgres import PostgresSaver

from cuaderno.testing import ScriptedModel, throwaway_memory

TURNS, EVERY = 300, 100
_draw = random.Random(0)


def text() -> str:
    """Random, so that compression gains little."""
    return _draw.randbytes(250).hex()


def megabytes(url: str) -> float:
    with psycopg.connect(url) as connection:
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return float(connection.execute(query).fetchall()[0][0]) / 1e6


def measure(name: str, url: str, turn) -> None:
    empty = megabytes(url)
    for number in range(1, TURNS + 1):
        turn()
        if number % EVERY == 0:
            print(f"{name:9}{number:4} turns {megabytes(url) - empty:7.1f} MB")


if __name__ == "__main__":
    model = ScriptedModel(lambda _: text())
    with throwaway_memory() as memory, PostgresSaver.from_conn_string(memory.url) as saver:
        ours = create_agent(model, middleware=[memory.middleware()], checkpointer=memory.checkpointer)
        measure("Cuaderno", memory.url, lambda: memory.scope("bench").thread("chat").run(ours, text()))
        stock = create_agent(model, checkpointer=saver)
        config = {"configurable": {"thread_id": "stock"}}
        measure("stock", memory.url, lambda: stock.invoke({"messages": text()}, config))
