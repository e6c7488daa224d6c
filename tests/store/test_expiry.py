import threading

import pytest
from langgraph.store.base import PutOp

from cuaderno.core.errors import InvalidInput
from cuaderno.store import store as store_store

NS = ("cache",)


def test_an_expired_item_is_gone_and_reading_does_not_renew_it(store, pass_minutes):
    store.put(NS, "k", {"text": "stale"}, ttl=10)
    created = store.get(NS, "k").created_at
    pass_minutes(11)
    for _ in range(2):
        assert store.get(NS, "k") is None
        assert store.search(NS) == store.search(NS, query="stale") == store.list_namespaces() == []
        assert store.search(NS, query="stale", filter={"text": "stale"}) == []
    assert store.compare_and_set(NS, "k", {"text": "fresh"}, expected=None)
    assert store.get(NS, "k").created_at > created


@pytest.mark.parametrize(
    ("read", "renewed"),
    [
        (lambda store: store.get(NS, "k"), True),
        (lambda store: store.search(NS), True),
        (lambda store: store.search(NS, query="word"), True),
        (lambda store: store.get(NS, "k", refresh_ttl=False), False),
        (lambda store: store.search(NS, query="word", refresh_ttl=False), False),
    ],
)
def test_a_read_renews_unless_told_not_to(store, pass_minutes, read, renewed):
    store.put(NS, "k", {"text": "word"}, ttl=10)
    pass_minutes(6)
    assert read(store)
    pass_minutes(6)
    assert (store.get(NS, "k") is not None) == renewed


def test_the_defaults_apply_and_none_overrides_them(open_store, pass_minutes):
    store = open_store(ttl={"default_ttl": 10, "refresh_on_read": False})
    store.put(NS, "default", {})
    store.compare_and_set(NS, "compared", {}, expected=None)
    store.put(NS, "lasting", {}, ttl=None)
    pass_minutes(6)
    assert len(store.search(NS)) == 3
    pass_minutes(6)
    assert [item.key for item in store.search(NS)] == ["lasting"]
    with pytest.raises(InvalidInput, match="default_ttl"):
        open_store(ttl=60)


def test_a_sweep_leaves_nothing_of_the_expired(store, pass_minutes, query):
    store.batch([PutOp((f"user{n % 3}",), str(n), {"text": "old"}, ttl=1) for n in range(1100)])
    store.put(("user0",), "kept", {"text": "new"}, ttl=60)
    pass_minutes(2)
    assert store.sweep_ttl() == 1100
    assert query("SELECT path, indexed, length FROM cuaderno.namespaces") == [("user0.", 1, 1)]
    for table in ("items", "vectors", "terms"):
        assert query(f"SELECT count(*) FROM cuaderno.{table}") == [(1,)]


def test_the_sweeper_outlasts_a_refusal_and_ends_with_its_database(store, database, query, monkeypatch):
    tried, sweep = threading.Semaphore(0), store_store.sweep
    monkeypatch.setattr(store_store, "sweep", lambda database: (tried.release(), sweep(database)))
    query("ALTER TABLE cuaderno.items RENAME expires_at TO away")
    ended = store.start_ttl_sweeper(0.0001)
    assert all(tried.acquire(timeout=10) for _ in range(2))
    database.close()
    assert ended.result(60) is None


def test_the_sweeper_runs_until_stopped(store, query, monkeypatch):
    swept, sweep = threading.Event(), store_store.sweep
    monkeypatch.setattr(store_store, "sweep", lambda database: (sweep(database), swept.set()))
    store.put(NS, "k", {}, ttl=0)
    ended = store.start_ttl_sweeper(0.001)
    assert swept.wait(60)
    assert store.stop_ttl_sweeper()
    assert ended.done()
    assert query("SELECT key FROM cuaderno.items") == []
