"""Search as a namespace grows to 100,000 rows, and as the table around a tenant grows to 1,000,000.

The rows hold real sentences and synthetic, clustered vectors. A query goes through the real model, for
its time, and then searches with a synthetic vector.

python -m benchmarks.speed.growth
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from unittest import mock

import numpy as np
import psycopg
from langchain_core.embeddings import Embeddings
from langgraph.store.base import PutOp
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from benchmarks.recall.common import stock_store
from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from benchmarks.speed.stock import tuned_store
from cuaderno import Cuaderno
from cuaderno.core.settings import read_settings
from cuaderno.language.analyser import words
from cuaderno.models.embedder import Embedder

SMALL, LARGE, TABLE = 1_000, 100_000, 1_000_000
QUERIES, GROUPS, EVERYWHERE = 100, 20, "manual"
ROWS = SMALL + LARGE


class Clustered(Embeddings):
    """A text that ends in 7 has the seventh of many unit vectors that lie around 200 centres."""

    def __init__(self) -> None:
        draw, count = np.random.default_rng(0), ROWS + 2 * QUERIES
        centres = draw.standard_normal((200, 384), np.float32)
        self.table = centres[draw.integers(200, size=count)] + draw.standard_normal((count, 384), np.float32)
        self.table /= np.linalg.norm(self.table, axis=1, keepdims=True)
        self.model: Embedder | None = None

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self._row(text).tolist() for text in texts]

    def embed_query(self, text: str) -> list[float]:
        if self.model:
            self.model.query(text)
        return self._row(text).tolist()

    def _row(self, text: str) -> np.ndarray:
        last = text.split()[-1]
        return self.table[int(last) if last.isdigit() else 0]


def measure(url: str) -> Iterator[Figure]:
    model, texts = Clustered(), [text for text in sentences() if len(text) < 200]
    tenant_of = np.random.default_rng(1).permutation(np.repeat(["small", "large"], [SMALL, LARGE]))
    puts = [
        PutOp(
            (str(tenant),),
            str(n),
            {"text": f"{EVERYWHERE}: {texts[n % len(texts)]} {n}", "group": n % GROUPS},
        )
        for n, tenant in enumerate(tenant_of)
    ]
    with Cuaderno(url, embedder=model) as memory:
        for start in range(0, ROWS, 2000):
            memory.store.batch(puts[start : start + 2000])
    grown = _grown(url)
    _load_stock(url, model, puts)

    counts = Counter(word for text in texts for word in set(text.lower().split()) if words(word))
    common = " ".join([EVERYWHERE, *(word for word, _ in counts.most_common(3))])
    phrases = [" ".join(text.split()[1:9]) for text in texts]

    def search(store, tenant, query=lambda n: phrases[n], **options):
        return lambda n: store.search((tenant,), query=f"{query(n)} {ROWS + n}", **options)

    def recall(store, tenant, group=None):
        rows = np.flatnonzero(tenant_of == tenant)
        rows = rows if group is None else rows[rows % GROUPS == group]
        found, vectors = 0, model.table[rows]
        for n in range(QUERIES):
            exact = rows[np.argsort(-(vectors @ model.table[ROWS + n]))[:10]]
            hits = search(store, tenant, lambda _: "", filter=None if group is None else {"group": group})(n)
            found += len({int(hit.key) for hit in hits} & set(exact.tolist()))
        return found / QUERIES / 10

    with ExitStack() as stack:
        ours, among = (stack.enter_context(Cuaderno(each, embedder=model)).store for each in (url, grown))
        others = {"stock": stock_store(url, model), "stock, tuned": tuned_store(url, model)}
        others = {name: stack.enter_context(store) for name, store in others.items()}
        with mock.patch.dict(os.environ, CUADERNO_SEARCH_MB="0"):
            unsketched = stack.enter_context(Cuaderno(url, embedder=model)).store
        for how, store in (("with no sketch", unsketched), ("that reads the sketch", ours)):
            start = time.perf_counter()
            search(store, "large")(0)
            yield Figure(f"A first search in {LARGE:,} rows, {how}", (time.perf_counter() - start) * 1000)

        sizes = {"small": f"a tenant of {SMALL:,} rows", "large": f"{LARGE:,} rows"}
        for tenant, size in sizes.items():
            yield Figure(f"Vector recall@10 in {size}", recall(ours, tenant), "", goal=0.95, at_least=True)
            for name, store in others.items():
                yield Figure(f"The same for {name}", recall(store, tenant), "")
        work = f"Vector recall@10 in {LARGE:,} rows, with a filter that passes 1 in {GROUPS}"
        yield Figure(work, recall(ours, "large", 3), "", goal=0.95, at_least=True)

        kinds = {
            "": {},
            ", common words": {"query": lambda n: f"{common} {phrases[n]}"},
            ", filtered": {"filter": {"group": 3}},
        }
        sides = {(tenant, kind): search(ours, tenant, **kinds[kind]) for tenant in sizes for kind in kinds}
        # Each group by itself. Otherwise one side's pages push another's out of Postgres's buffers.
        tables = {"before": search(ours, "small"), "after": search(among, "small")}
        bare = _medians(sides) | _medians(tables)
        beside = {
            (tenant, name): _medians({"ours": search(ours, tenant), "theirs": search(store, tenant)})
            for tenant in sizes
            for name, store in others.items()
        }
        model.model = Embedder(read_settings().embedder)
        whole = _medians(sides) | _medians(tables)
        written = _after_writes(ours, puts, search(ours, "large"))

    for at, model_note, goals in ((whole, "", (1.5, 3)), (bare, ", no model", (None, None))):
        work = f"Search in {sizes['small']} among {TABLE:,}{model_note}"
        yield Figure(work, at["after"], "ms", at["before"], f"among {LARGE:,}", goals[0])
        for kind in kinds:
            work = f"Search in {LARGE:,} rows{kind}{model_note}"
            yield Figure(work, at["large", kind], "ms", at["small", kind], f"in {SMALL:,}", goals[1])
    for change, spent in written.items():
        work = f"Search in {LARGE:,} rows just after {change}"
        yield Figure(work, spent, "ms", whole["small", ""], f"in {SMALL:,}")
    for (tenant, name), at in beside.items():
        yield Figure(f"Search in {sizes[tenant]}, no model", at["ours"], "ms", at["theirs"], name)


def _medians(sides: dict) -> dict:
    return {side: float(np.median(spent)) for side, spent in side_by_side(sides, QUERIES).items()}


def _after_writes(store, puts: list[PutOp], search) -> dict[str, float]:
    spent: dict[str, list[float]] = {"a new item": [], "a deletion": []}
    for n in range(QUERIES // 4):
        for change, value in zip(spent, (puts[n].value, None), strict=True):
            store.batch([PutOp(("large",), "extra", value)])
            start = time.perf_counter()
            search(n)
            spent[change].append((time.perf_counter() - start) * 1000)
    return {change: float(np.median(times)) for change, times in spent.items()}


def _grown(url: str) -> str:
    """A copy of the database, in which more tenants like the small one fill the tables."""
    name = conninfo_to_dict(url)["dbname"]
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute("VACUUM ANALYZE")
    with psycopg.connect(url, dbname="template1", autocommit=True) as admin:
        admin.execute(f'CREATE DATABASE "{name}_grown" TEMPLATE "{name}" STRATEGY file_copy')
    grown = make_conninfo(url, dbname=f"{name}_grown")
    with psycopg.connect(grown, autocommit=True) as admin:
        admin.execute("SET session_replication_role = replica")  # Copies need no check of their foreign keys.
        [[small]] = admin.execute("SELECT id FROM cuaderno.namespaces WHERE path = 'small.'")
        admin.execute(
            f"""INSERT INTO cuaderno.namespaces (path, digest, indexed, length)
                SELECT 'copy' || n || '.', gen_random_uuid(), indexed, length
                FROM cuaderno.namespaces, generate_series(1, {(TABLE - ROWS) // SMALL}) n
                WHERE id = {small}"""
        )
        for table in ("items", "vectors", "terms"):
            columns = [each.name for each in admin.execute(f"TABLE cuaderno.{table} LIMIT 0").description]
            admin.execute(
                f"""INSERT INTO cuaderno.{table} OVERRIDING SYSTEM VALUE
                    SELECT copy.id, {", ".join(f"t.{column}" for column in columns[1:])}
                    FROM cuaderno.namespaces copy, LATERAL (
                        SELECT * FROM cuaderno.{table} WHERE namespace = {small} AND copy.id > 0 OFFSET 0) t
                    WHERE copy.path LIKE 'copy%'"""
            )
        admin.execute("VACUUM ANALYZE")
    return grown


def _load_stock(url: str, model: Clustered, puts: list[PutOp]) -> None:
    """By COPY, with the index built afterwards, which takes minutes less than `put`."""
    with stock_store(url, model), psycopg.connect(url, autocommit=True) as admin:
        register_vector(admin)
        [[definition]] = admin.execute("SELECT pg_get_indexdef('store_vectors_embedding_idx'::regclass)")
        admin.execute("DROP INDEX store_vectors_embedding_idx")
        with admin.cursor().copy("COPY store (prefix, key, value) FROM STDIN") as copy:
            for put in puts:
                copy.write_row((put.namespace[0], put.key, json.dumps(put.value)))
        vectors = "COPY store_vectors (prefix, key, field_name, embedding) FROM STDIN (FORMAT binary)"
        with admin.cursor().copy(vectors) as copy:
            copy.set_types(["text", "text", "text", "vector"])
            for put in puts:
                copy.write_row((put.namespace[0], put.key, "text", model.table[int(put.key)]))
        admin.execute("SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0")
        admin.execute(definition)
        admin.execute("VACUUM ANALYZE")
        admin.execute("CHECKPOINT")


if __name__ == "__main__":
    run_alone(measure)
