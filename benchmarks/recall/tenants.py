"""Recall@10 against exact search, for tenants of every size among 100,000 rows of synthetic vectors."""

import time
from statistics import mean, median

import numpy as np
import psycopg
from langchain_core.embeddings import Embeddings
from langgraph.store.base import PutOp

from benchmarks.recall.common import print_table, stock_store, throwaway_database
from cuaderno import Cuaderno

SIZES = (200, 1_000, 5_000, 20_000, 73_800)
QUERIES = 30
GROUPS = 20


class Clustered(Embeddings):
    """The text "7" has the seventh of many unit vectors that lie around 200 centres."""

    def __init__(self, count: int) -> None:
        rng = np.random.default_rng(0)
        centres = rng.standard_normal((200, 384), np.float32)
        self.table = centres[rng.integers(200, size=count)] + rng.standard_normal((count, 384), np.float32)
        self.table /= np.linalg.norm(self.table, axis=1, keepdims=True)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self.table[int(text) if text.isdigit() else 0].tolist()


def main() -> None:
    total = sum(SIZES)
    model = Clustered(total + QUERIES)
    tenant_of = np.random.default_rng(1).permutation(np.repeat(SIZES, SIZES))
    puts = [
        PutOp((str(size),), str(n), {"text": str(n), "group": n % GROUPS}) for n, size in enumerate(tenant_of)
    ]

    def measure(store, size, filter):
        rows = np.flatnonzero(tenant_of == size)
        rows = rows[rows % GROUPS == filter["group"]] if filter else rows
        recalls, seconds = [], []
        for asked in range(total, total + QUERIES):
            exact = rows[np.argsort(-(model.table[rows] @ model.table[asked]))[:10]]
            start = time.perf_counter()
            hits = store.search((str(size),), query=str(asked), filter=filter)
            seconds.append(time.perf_counter() - start)
            recalls.append(len({int(hit.key) for hit in hits} & set(exact.tolist())) / len(exact))
        return f"{mean(recalls):.2f}, {median(seconds) * 1000:.0f} ms"

    with (
        throwaway_database() as url,
        Cuaderno(url, embedder=model) as memory,
        stock_store(url, model) as stock,
        psycopg.connect(url, autocommit=True) as admin,
    ):
        # Stock's index is built after loading, which takes minutes less than inserting into it.
        [[definition]] = admin.execute("SELECT pg_get_indexdef('store_vectors_embedding_idx'::regclass)")
        admin.execute("DROP INDEX store_vectors_embedding_idx")
        for start in range(0, total, 1000):
            memory.store.batch(puts[start : start + 1000])
            stock.batch(puts[start : start + 1000])
        admin.execute("SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0")
        admin.execute(definition)
        admin.execute("VACUUM ANALYZE")
        print_table(
            ["Rows in the tenant", *(f"{size:,}" for size in SIZES)],
            [
                [name + (", filtered" if filter else ""), *(measure(store, size, filter) for size in SIZES)]
                for filter in (None, {"group": 3})
                for name, store in (("stock", stock), ("Cuaderno", memory.store))
            ],
        )


if __name__ == "__main__":
    main()
