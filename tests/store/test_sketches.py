"""A sketched namespace gives what Postgres gives, whoever writes to it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psycopg
import pytest
from langgraph.store.base import PutOp
from psycopg.conninfo import conninfo_to_dict

from cuaderno.store import queries, ranking, sketches, values
from cuaderno.store.sketches import Sketches
from cuaderno.testing import FakeEmbedder

NS = ("docs", "large")
WORDS = ["running", "runs", "backups", "canciones", "ZX-4471", "备份", *(f"w{n}" for n in range(14))]


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    monkeypatch.setattr(sketches, "LARGE", 12)
    monkeypatch.setattr(sketches, "BLOCK_ROWS", 8)
    monkeypatch.setattr(sketches, "LONG", 2)
    monkeypatch.setattr(queries, "REMOVALS_KEPT", 4)


@pytest.fixture
def exact(open_store):
    store = open_store()
    store._index.sketches = Sketches(budget=0)
    return store


def fill(store, count, namespace=NS, word="note"):
    store.batch([PutOp(namespace, str(n), {"text": f"{word} {n}"}) for n in range(count)])


def scores(store, query, namespace=NS, **options):
    hits = store.search(namespace, query=query, limit=1000, **options)
    return {(hit.namespace, hit.key): hit.score for hit in hits}


@pytest.mark.parametrize("seed", range(3))
def test_a_sketch_follows_the_writes_of_another_process(store, exact, pass_minutes, seed):
    draw = random.Random(seed)

    def text():
        sentences = draw.choice([1, 1, 1, 40])
        return ". ".join(" ".join(draw.sample(WORDS, 4)) for _ in range(sentences))

    def put():
        namespace = ("docs", draw.choice(["large", "large", "other", "other", "small"]))
        key = str(draw.randrange(4 if "small" in namespace else 60))
        value = None if draw.random() < 0.2 else {"text": text(), "group": draw.randrange(3)}
        return PutOp(namespace, key, value, draw.choice([None] * 9 + [False]), draw.choice([None] * 9 + [3]))

    for _ in range(40):
        exact.batch([put() for _ in range(draw.choice([0, 1, 1, 20]))])
        if draw.random() < 0.3:
            pass_minutes(2)
        if draw.random() < 0.1:
            exact.sweep_ttl()
        options = {
            "filter": draw.choice([None, {"group": 1}, {"text": {"$ne": "100%s"}}]),
            "refresh_ttl": False,
        }
        asked = text(), draw.choice([NS, NS[:1]])
        assert scores(store, *asked, **options) == pytest.approx(scores(exact, *asked, **options), abs=0.004)
    assert len(store._index.sketches.held) == 2
    assert any(each.cache.lists for each in store._index.sketches.held.values())


@pytest.mark.parametrize(("count", "reads_all_ids"), [(1, False), (4, False), (5, True)])
def test_a_few_removals_are_caught_up_without_reading_all_ids(
    store, exact, monkeypatch, count, reads_all_ids
):
    fill(store, 40)
    store.delete(NS, "39")
    store.search(NS, query="note")
    for n in range(count):
        exact.batch([PutOp(NS, str(n), {"text": "another note"} if n % 2 else None)])
    read, rows = [], queries.vector_owners
    monkeypatch.setattr(queries, "vector_owners", lambda *args: read.append(found := rows(*args)) or found)
    assert scores(store, "note") == pytest.approx(scores(exact, "note"), abs=0.004)
    assert (sum(map(len, read)) > count) == reads_all_ids


def test_the_closest_get_their_exact_scores(store, exact):
    fill(store, 300)
    found, wanted = (each.search(NS, query="nothing like it") for each in (store, exact))
    assert [(hit.key, hit.score) for hit in found] == [(hit.key, hit.score) for hit in wanted]


def test_searches_beside_a_writer_see_each_item_once(store, exact):
    fill(store, 30)
    done = threading.Event()

    def search(_):
        sizes = set()
        while not done.is_set():
            sizes.add(len({hit.key for hit in store.search(NS, query="note", limit=100)}))
        return sizes

    with ThreadPoolExecutor(4) as executor:
        sizes = executor.map(search, range(4))
        for n in range(40):
            exact.put(NS, str(n % 30), {"text": f"note again {n}"})
        done.set()
    assert set.union(*sizes) == {30}


def test_what_does_not_fit_is_searched_in_postgres_until_another_is_idle(store, exact, monkeypatch):
    store._index.sketches = Sketches(budget=sketches.bytes_for(30, 256))
    for name in ("first", "second"):
        fill(store, 20, (name,))
        assert scores(store, "note 3", (name,)) == scores(exact, "note 3", (name,))
    [first] = store._index.sketches.held
    monkeypatch.setattr(sketches, "_IDLE_SECONDS", 0)
    store.search(("second",), query="note 3")
    [second] = store._index.sketches.held
    assert first != second


def test_what_can_never_fit_is_not_read_for_a_sketch(store, monkeypatch):
    store._index.sketches = Sketches(budget=sketches.bytes_for(19, 256))
    fill(store, 20)
    monkeypatch.setattr(queries, "vector_owners", lambda *_: pytest.fail("The namespace was read."))
    assert len(scores(store, "note")) == 20


def test_a_namespace_that_shrinks_or_is_made_again_keeps_no_old_sketch(store, exact):
    for word in ("before", "after"):
        fill(exact, 20, word=word)
        assert scores(store, word) == scores(exact, word)
        exact.batch([PutOp(NS, str(n), None) for n in range(1, 20)])
        assert len(scores(store, word)) == 1
        assert not store._index.sketches.held
        exact.delete(NS, "0")
        assert not scores(store, word)


def test_a_restored_database_that_reuses_ids_is_read_again(store, query):
    fill(store, 20, word="before")
    store.search(NS, query="before")
    query("TRUNCATE cuaderno.namespaces RESTART IDENTITY CASCADE")
    fill(store, 40, word="after")
    assert [hit.key for hit in store.search(NS, query="after 7", limit=1)] == ["7"]
    assert min(scores(store, "after").values()) > 0.4


def test_vectors_that_a_reindex_writes_late_are_found(store, query):
    fill(store, 20)
    query("CREATE TABLE late AS SELECT * FROM cuaderno.vectors WHERE item = 5")
    query("DELETE FROM cuaderno.vectors WHERE item = 5")
    assert len(scores(store, "note")) == 19
    query("INSERT INTO cuaderno.vectors TABLE late")
    assert len(scores(store, "note")) == 20


def test_a_vector_of_zeros_is_close_to_nothing(open_store):
    class Silent(FakeEmbedder):
        def _vector(self, text):
            return [0.0] * 256 if text.endswith("3") else super()._vector(text)

    fill(store := open_store(Silent()), 50)
    assert scores(store, "other")[NS, "3"] == 0
    assert set(scores(store, "other3").values()) == {0}


def test_recall_ranks_episodes_and_ancestors_as_postgres_does(memory):
    acme, ana = memory.scope("acme"), memory.scope("acme", "ana")
    draw = random.Random(0)
    acme.remember("backups are running")
    for n in range(40):
        ana.remember(f"Ana: {' '.join(draw.sample(WORDS, 4))}", kind="episode", thread=str(n % 3))
        if n % 10 == 9:
            found = {each.id: each.score for each in ana.recall("Ana runs backups", limit=100)}
            held, memory.store._index.sketches = memory.store._index.sketches, Sketches(budget=0)
            wanted = {each.id: each.score for each in ana.recall("Ana runs backups", limit=100)}
            memory.store._index.sketches = held
            assert found == pytest.approx(wanted, abs=0.01)
    assert len(held.held) == 1


@pytest.mark.parametrize("size", [0, 1, 50, 5000])
def test_the_best_are_those_of_a_full_sort(size):
    values = np.random.default_rng(size).integers(300, size=size).astype(float)
    for count in (0, 1, 10, 100, 6000):
        assert (
            ranking.best(values, count).tolist() == np.argsort(values, kind="stable")[::-1][:count].tolist()
        )


def test_a_database_made_again_from_its_template_is_read_again(store, exact, url, server_url, migrated):
    fill(store, 50, word="before")
    store.search(NS, query="before")
    name = conninfo_to_dict(url)["dbname"]
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {migrated} STRATEGY file_copy")
    fill(exact, 50, word="after")
    assert scores(store, "after") == pytest.approx(scores(exact, "after"), abs=0.004)


def test_a_search_from_before_a_late_vector_may_use_a_sketch_that_has_it(store, query, monkeypatch):
    fill(store, 20)
    query("CREATE TABLE late AS SELECT * FROM cuaderno.vectors WHERE item = 5")
    query("DELETE FROM cuaderno.vectors WHERE item = 5")
    assert len(scores(store, "note")) == 19

    def overtaken(connection, where, find=queries.find_namespaces):
        monkeypatch.setattr(queries, "find_namespaces", find)
        searched = find(connection, where)
        query("INSERT INTO cuaderno.vectors TABLE late")
        assert len(scores(store, "note")) == 20
        return searched

    monkeypatch.setattr(queries, "find_namespaces", overtaken)
    found = store._index.search(queries.Where(NS), store._index.ask("note"), None, lambda _, found: found)
    assert len(found.matches.ids) == 20


def test_a_later_item_is_not_taken_for_one_whose_vector_is_late(store, query, monkeypatch):
    fill(store, 20)
    query("DELETE FROM cuaderno.vectors WHERE item = 5")

    def overtaken(connection, where, find=queries.find_namespaces):
        monkeypatch.setattr(queries, "find_namespaces", find)
        searched = find(connection, where)
        store.put(NS, "later", {"text": "note"})
        assert len(scores(store, "note")) == 20
        return searched

    monkeypatch.setattr(queries, "find_namespaces", overtaken)
    assert len(scores(store, "note")) == 19


@pytest.mark.parametrize("dimensions", [1, 33, 16_000])
def test_cosines_hold_at_any_width(dimensions):
    vectors = np.random.default_rng(0).choice([-1, 1], (3, dimensions)).astype(np.float32) / dimensions**0.5
    blocks = (
        sketches.VectorBlock.of(np.array([1]), vectors[:1]),
        sketches.VectorBlock.of(np.array([2, 3]), vectors[1:]),
    )
    [found] = sketches.Sketch("", blocks=blocks).cosines([[vectors[0]]])
    assert found == pytest.approx(vectors @ vectors[0], abs=0.001)


@pytest.mark.parametrize("least", [-1, 0.5])
def test_neighbours_found_together_are_the_closest_of_each(store, exact, least):
    draw, where = random.Random(0), queries.Where(NS[:1])
    texts = {str(n): " ".join(draw.sample(WORDS, 4)) for n in range(90)}
    homes = {key: NS if int(key) > 5 else ("docs", "small") for key in texts}
    store.batch([PutOp(homes[key], key, {"text": text, "odd": int(key) % 2}) for key, text in texts.items()])
    vectors = store._index.embedder.documents([*texts.values()])
    asked = [[*vectors[n : n + 1 + n % 3]] for n in range(30)]
    for index in (store._index, store._index, exact._index):
        found = index.neighbours(where, asked, values.filter_condition({"odd": 1}), 5, least)
        for own, cosines in zip(asked, found, strict=True):
            true = (vectors @ np.transpose(own)).max(axis=1)
            wanted = [each for each in sorted(true[1::2], reverse=True)[:5] if each >= least]
            assert [*cosines.values()] == pytest.approx(wanted, abs=1e-5)
            assert [*cosines.values()] == pytest.approx([true[int(key)] for key in cosines], abs=1e-5)
            assert all(int(key) % 2 for key in cosines)
    assert len(store._index.sketches.held) == 1


@pytest.mark.parametrize("count", [5, 40])
def test_a_repeated_search_takes_two_statements_and_misses_no_change(store, exact, monkeypatch, count):
    def settled():
        return [scores(store, "note", NS[:1]) for _ in range(3)][-1]

    fill(exact, count)
    changes = [
        PutOp(NS, "new", {"text": "note"}),
        PutOp(NS, "0", None),
        PutOp(NS, "1", {"text": "nothing of the kind"}),
        PutOp(("docs", "another"), "k", {"text": "note"}),
        PutOp(("docs", "another"), "k", None),
    ]
    for change in changes:
        settled()
        exact.batch([change])
        assert scores(store, "note", NS[:1]) == pytest.approx(scores(exact, "note", NS[:1]), abs=0.004)
    settled()
    statements, execute = [], psycopg.Cursor.execute
    monkeypatch.setattr(
        psycopg.Cursor, "execute", lambda *a, **k: statements.append(a[1]) or execute(*a, **k)
    )
    assert store.search(NS[:1], query="another note")
    assert len(statements) == 2


def test_a_hit_that_is_overwritten_before_it_is_read_is_found_again(store, exact, monkeypatch):
    def overtaken(*given, read=queries.items_by_id, **options):
        monkeypatch.setattr(queries, "items_by_id", read)
        exact.put(NS, "3", {"text": "note 3", "new": True})
        return read(*given, **options)

    fill(store, 5)
    store.search(NS, query="note")
    monkeypatch.setattr(queries, "items_by_id", overtaken)
    hits = store.search(NS, query="note 3")
    assert (len(hits), hits[0].value) == (5, {"text": "note 3", "new": True})
