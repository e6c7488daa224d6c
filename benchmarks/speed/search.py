"""Loading and searching a few thousand real sentences, embedding included, beside stock `PostgresStore`.

python -m benchmarks.speed.search
"""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import psycopg
from langgraph.store.base import PutOp

from benchmarks.recall.common import Float32, stock_store
from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from benchmarks.speed.stock import Int8, tuned_store
from cuaderno import Cuaderno

BATCH, QUERIES, SMALL = 100, 200, 1000


def measure(url: str) -> Iterator[Figure]:
    texts, model = sentences(), Float32()
    puts = [PutOp(("docs",), str(n), {"text": text}) for n, text in enumerate(texts)]
    queries = [" ".join(text.split()[1:9]) for text in reversed(texts)]
    with ExitStack() as stack:
        memory = stack.enter_context(Cuaderno(url))
        admin = stack.enter_context(psycopg.connect(url, autocommit=True))
        index = memory.store._index
        stores = {"Cuaderno": memory.store, "stock": stack.enter_context(stock_store(url, model))}

        def loading(store):
            return lambda n: store.batch(puts[n * BATCH : (n + 1) * BATCH])

        batches = -(-len(puts) // BATCH)
        spent = side_by_side({name: loading(store) for name, store in stores.items()}, batches - 1, warm=1)
        ours, stock = ((len(puts) - BATCH) / spent[name].sum() * 1000 for name in stores)
        work = f"Loading {len(puts):,} texts in batches of {BATCH}"
        yield Figure(work, ours, "texts/s", stock, "stock", 1.5, at_least=True)

        memory.store.batch([put._replace(namespace=("small",)) for put in puts[:SMALL]])
        scope = memory.scope("talk")
        for n, text in enumerate(texts[:SMALL]):
            scope.remember(text, kind="episode", thread=str(n // 20))
        admin.execute("VACUUM ANALYZE")
        stores["stock, tuned"] = stack.enter_context(tuned_store(url, model))
        stores["stock, tuned, with our int8 model"] = stack.enter_context(
            tuned_store(url, Int8(index.embedder))
        )

        def searching(store, namespace="docs"):
            return lambda n: store.search((namespace,), query=queries[n])

        sides = {name: searching(store) for name, store in stores.items()}
        sides["small"] = searching(memory.store, "small")
        sides["recall"] = lambda n: scope.recall(queries[n])
        sides["model"] = lambda n: index.embedder.query(queries[n])
        sides["trip"] = lambda _: admin.execute("SELECT 1").fetchall()
        spent = side_by_side(sides, QUERIES, pause=0.01)

    for name, share in (("median", 50), ("p95", 95)):
        at = {side: float(np.percentile(times, share)) for side, times in spent.items()}
        for other in list(stores)[1:]:
            goal = None if "int8" in other else 0.5
            yield Figure(
                f"Search in {len(puts):,} rows, {name}", at["Cuaderno"], "ms", at[other], other, goal
            )
    at = {side: float(np.median(times)) for side, times in spent.items()}
    floor = at["model"] + at["trip"], "forward pass and one round trip"
    yield Figure(f"Search in {len(puts):,} rows, median", at["Cuaderno"], "ms", *floor, 1.35)
    yield Figure(f"Search in {SMALL:,} rows, all in Postgres, median", at["small"], "ms", *floor)
    yield Figure(f"`recall` among {SMALL:,} episodes, median", at["recall"], "ms", *floor)


if __name__ == "__main__":
    run_alone(measure)
