"""Random operations give what LangGraph's own `InMemoryStore` gives."""

import random

import pytest
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

LABELS = ["1", "12", "a_b", "aXb", "a%", "a b", "a", "é", "笔记", "(x+", "\\"]
KEYS = ["k", "K", "k ", "", "'; --", "%s", "键"]
# No 0 or 1, which Python alone takes for False and True.
SCALARS = [2, 9, 10, 10.0, -3.5, 100, "10", "red", "it's 100%", "{0}", "", True, False, None]
FIELDS = ["a", "b", "it's", "%(x)s", "0"]


def some_json(rng, depth=2):
    shape = rng.random() if depth else 1
    if shape < 0.2:
        return {name: some_json(rng, depth - 1) for name in rng.sample(FIELDS, rng.randint(0, 2))}
    if shape < 0.35:
        return [some_json(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    return rng.choice(SCALARS)


def some_filter(rng, values):
    field = rng.choice(FIELDS)
    operand = rng.choice(values).get(field) if values and rng.random() < 0.7 else some_json(rng)
    ranges = {name: rng.choice([2, 9.5, 10, "10"]) for name in rng.sample(["$gt", "$gte", "$lt", "$lte"], 2)}
    return rng.choice(
        [None, {field: operand}, {field: {"$eq": operand}}, {field: {"$ne": operand}}, {"n": ranges}]
    )


def some_op(rng, namespaces, values):
    namespace, key, choice = rng.choice(namespaces), rng.choice(KEYS), rng.random()
    if choice < 0.35:
        value = {name: some_json(rng) for name in rng.sample(FIELDS, 3)} | {"n": rng.choice([2, 9, 10, 100])}
        values.append(value)
        return PutOp(namespace, key, value, index=rng.choice([None, False, ["a"], ["b.[*]", "*"]]))
    if choice < 0.45:
        return PutOp(namespace, key, None)
    if choice < 0.55:
        return GetOp(namespace, key)
    if choice < 0.85:
        return SearchOp(namespace[: rng.randint(0, 2)], some_filter(rng, values), limit=1000)
    starred = tuple(rng.choice([label, label, "*"]) for label in namespace)
    conditions = [
        MatchCondition("prefix", starred[: rng.randint(1, 2)]),
        MatchCondition("suffix", starred[-1:]),
    ]
    return ListNamespacesOp(
        tuple(rng.sample(conditions, rng.randint(0, 2))),
        rng.choice([None, 1, 2]),
        rng.choice([2, 100]),
        rng.choice([0, 0, 1]),
    )


def without_empty_namespaces(model):
    """`InMemoryStore` goes on listing a namespace that was emptied or only read from."""
    fresh = InMemoryStore()
    fresh.batch([PutOp(item.namespace, item.key, item.value) for item in model.search((), limit=10_000)])
    return fresh


def comparable(op, result):
    if isinstance(op, SearchOp):
        return {(item.namespace, item.key): item.value for item in result}
    return (result.namespace, result.key, result.value) if isinstance(op, GetOp) and result else result


@pytest.mark.parametrize("seed", range(4))
async def test_random_batches(store, query, seed):
    rng, model, values = random.Random(seed), InMemoryStore(), []
    namespaces = [tuple(rng.choices(LABELS[seed : seed + 8], k=rng.randint(1, 3))) for _ in range(12)]
    for _ in range(120):
        ops = [some_op(rng, namespaces, values) for _ in range(rng.randint(1, 5))]
        ours = await store.abatch(ops) if seed % 2 else store.batch(ops)
        listing = without_empty_namespaces(model)
        for op, got, expected in zip(ops, ours, model.batch(ops), strict=True):
            expected = listing.batch([op])[0] if isinstance(op, ListNamespacesOp) else expected
            assert comparable(op, got) == comparable(op, expected), op

    assert query("SELECT id, indexed, length FROM cuaderno.namespaces ORDER BY id") == query(
        """SELECT namespace, count(*) FILTER (WHERE texts <> '{}'), sum(length) AS length
           FROM cuaderno.items GROUP BY namespace ORDER BY namespace"""
    )
