import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp, SearchOp

from cuaderno.core.errors import Forbidden, InvalidInput
from cuaderno.core.labels import namespace

NS = ("users", "ana")


def keys(items):
    return sorted(item.key for item in items)


def test_an_overwrite_keeps_the_creation_time_and_lists_first(store):
    store.put(NS, "a", {"n": 1})
    first = store.get(NS, "a")
    store.put(NS, "b", {"n": 2})
    store.put(NS, "a", {"n": 3})
    second = store.get(NS, "a")
    assert second.created_at == first.created_at < second.updated_at
    assert [item.value["n"] for item in store.search(NS)] == [3, 2]
    assert [item.key for item in store.search(NS, limit=1, offset=1)] == ["b"]


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"n": {"$gte": 10}}, ["10", "100"]),
        ({"n": {"$gt": 2, "$lt": 100}}, ["10", "9"]),
        ({"n": {"$in": [2, "many", None]}}, ["2", "nested", "text"]),
        ({"n": {"$in": []}}, []),
        ({"n": {"$nin": [2, 9, 10, None]}}, ["100", "text"]),
        ({"day": {"$ne": "2026-03-01"}}, ["10", "100", "2", "9", "nested"]),
        ({"day": {"$gte": "2026-02"}}, ["text"]),
        ({"owner": {"team": "ops"}}, ["nested"]),
        ({"owner": {"level": {"$lte": 3}}}, ["nested"]),
    ],
)
def test_filters(store, filter, expected):
    store.batch([PutOp(NS, str(n), {"n": n, "text": "row"}) for n in (2, 9, 10, 100)])
    store.put(NS, "text", {"n": "many", "day": "2026-03-01"})
    store.put(NS, "nested", {"owner": {"team": "ops", "level": 3}})
    assert keys(store.search(NS, filter=filter)) == expected
    assert keys(store.search(NS, filter=filter, query="row")) == expected


def test_labels_that_look_alike_are_kept_apart(store):
    long = "x" * 5000
    labels = ["1", "12", "a_b", "aXb", "a%", "a", "a/", "a-", "*", long, f"{long}y", "é" * 3000]
    for label in labels:
        store.put((label, "notes"), long, {"text": "same", "label": label})
    for label in labels:
        assert [item.value["label"] for item in store.search((label,), query="same")] == [label]
    assert store.list_namespaces(max_depth=1) == sorted((label,) for label in labels)


def test_nul_and_half_a_surrogate_pair_become_replacement_characters(store):
    store.put(NS, "k", {"a\x00": ["b\x00c", {"d": "\ud83d"}], "whole": "😀"})
    assert store.get(NS, "k").value == {"a\ufffd": ["b\ufffdc", {"d": "\ufffd"}], "whole": "😀"}
    assert keys(store.search(NS, query="b\x00c \ud83d", filter={"a\x00": ["b\x00c", {"d": "\ud83d"}]})) == [
        "k"
    ]


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (PutOp(NS, "k", ["list"]), "A value is a dict"),
        (PutOp(NS, "k", {"x": {1, 2}}), "must be JSON"),
        (PutOp(NS, "k", {"x": float("nan")}), "must be JSON"),
        (PutOp(NS, "k", reduce(lambda inner, _: {"x": inner}, range(5000), {})), "100 levels"),
        (PutOp(NS, "k", {"x": "y" * 10_000_000}), "the limit is 10,000,000"),
        (PutOp(NS, "k\x00", {}), "NUL"),
        (PutOp(NS, "k", {}, index="text"), "list of paths"),
        (PutOp(NS, "k", {}, ttl=-1), "minutes"),
        (PutOp((), "k", {}), "at least one label"),
        (GetOp("users", "k"), "tuple of labels"),
        (GetOp(("\ud83d",), "k"), "surrogate"),
        (SearchOp(NS, limit=-1), "limit"),
        (SearchOp(NS, query=7), "must be text"),
        (SearchOp(NS, query="x" * 2_000_001), "the limit is 2,000,000"),
        (SearchOp(NS, {"n": {"$regex": "x"}}), "no operator"),
        (SearchOp(NS, {"n": {"$in": 2}}), "takes a list"),
        (SearchOp(NS, {"n": {"$gt": None}}), "number or text"),
        ("get", "not an operation"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_operation_is_named_and_its_batch_writes_nothing(shared_store, op, message):
    with pytest.raises(InvalidInput, match=message):
        shared_store.batch([PutOp(NS, "good", {"text": "fine"}), op])
    assert shared_store.search(()) == []


def test_a_bad_label_raises_langgraphs_error_too(shared_store):
    with pytest.raises(InvalidNamespaceError):
        shared_store.batch([PutOp(("ana@example.com",), "k", {})])


async def test_one_bad_put_among_ten_fails_alone_and_quotes_no_value(store):
    values = [{"text": f"secret {n}", "extra": object() if n == 4 else n} for n in range(10)]
    puts = (store.aput(NS, str(n), value) for n, value in enumerate(values))
    [error] = filter(None, await asyncio.gather(*puts, return_exceptions=True))
    assert isinstance(error, InvalidInput)
    assert "secret" not in str(error)
    assert len(await store.asearch(NS, limit=20)) == 9


def test_any_label_works_in_a_scope_and_its_learnings_are_read_only(memory, scope):
    learning = scope.remember("Deploys stop on Fridays")
    assert scope.namespace == namespace(("acme", "ana@example.com"))
    assert memory.store.get(scope.namespace, learning.id).value["text"] == learning.text
    for write in (
        lambda: memory.store.put(scope.namespace, "planted", {"text": "x"}),
        lambda: memory.store.put((*scope.namespace, "below"), "planted", {"text": "x"}),
        lambda: memory.store.delete(scope.namespace, learning.id),
        lambda: memory.store.compare_and_set(scope.namespace, "planted", {"text": "x"}, expected=None),
    ):
        with pytest.raises(Forbidden):
            write()
    assert keys(memory.store.search(scope.namespace, query="deploys")) == [learning.id]


def test_compare_and_set_loses_none_of_200_increments(store):
    def increment(_):
        while True:
            item = store.get(NS, "counter")
            if store.compare_and_set(
                NS, "counter", {"n": item.value["n"] + 1 if item else 1}, expected=item, index=False
            ):
                return

    with ThreadPoolExecutor(4) as executor:
        list(executor.map(increment, range(200)))
    assert store.get(NS, "counter").value == {"n": 200}


async def test_compare_and_set_sees_a_rewrite_of_the_same_value(store):
    await store.aput(NS, "k", {"n": 1})
    stale = await store.aget(NS, "k")
    await store.aput(NS, "k", {"n": 1})
    assert not await store.acompare_and_set(NS, "k", None, expected=stale)
    assert not await store.acompare_and_set(NS, "k", {"n": 2}, expected=None)
    assert await store.acompare_and_set(NS, "k", None, expected=await store.aget(NS, "k"))
    assert await store.alist_namespaces() == []


def test_batches_that_cross_namespaces_in_opposite_orders_all_succeed(store, query):
    def write(worker):
        ops = [PutOp((name,), "k", {"text": "shared"} if worker % 3 else None) for name in "abcd"]
        for _ in range(8):
            store.batch(ops[:: 1 if worker % 2 else -1])

    with ThreadPoolExecutor(6) as executor:
        list(executor.map(write, range(6)))
    assert query("SELECT indexed FROM cuaderno.namespaces") in ([], [(1,)] * 4)


def test_one_store_serves_successive_event_loops(store):
    asyncio.run(store.aput(NS, "k", {"text": "kept"}))
    assert keys(asyncio.run(store.asearch(NS, query="kept"))) == ["k"]
