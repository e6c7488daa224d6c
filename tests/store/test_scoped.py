"""`scope.store`, and what `scopes` and `erase` make of its items."""

import random

import pytest
from langchain.agents import create_agent
from langgraph.store.base import (
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    MatchCondition,
    PutOp,
    SearchOp,
)
from langgraph.store.memory import InMemoryStore
from langmem import create_manage_memory_tool, create_search_memory_tool

from cuaderno import Erased, Forbidden, InvalidInput
from cuaderno.testing import ScriptedModel, call


async def test_langmem_keeps_its_items_in_the_scope_and_erase_takes_them(memory):
    ana, bo = memory.scope("acme", "ana"), memory.scope("acme", "bo")
    tools = [create_manage_memory_tool(("memories", "me")), create_search_memory_tool(("memories", "me"))]

    def agent(store, first):
        return create_agent(
            ScriptedModel([first, "ok"]), tools, store=store, checkpointer=memory.checkpointer
        )

    ana.thread("a").run(agent(ana.store, call("manage_memory", content="likes tea")), "Go")
    await bo.thread("a").arun(agent(bo.store, call("manage_memory", content="likes coffee")), "Go")
    found = (await ana.thread("b").arun(agent(ana.store, call("search_memory", query="likes")), "Go"))[
        "messages"
    ][-2]
    assert ("tea" in found.text, "coffee" in found.text, "cuaderno" in found.text) == (True, False, False)

    for user in ("ana", "anabel"):
        memory.store.put(("memories", user, "food"), "k", {"text": "kept outside any scope"})
    ana.remember("region: west")
    for wrong in ("memories", (), ("cuaderno",), ("memories", ""), ("memories.ana",)):
        with pytest.raises(InvalidInput):
            ana.erase(("memories", "ana"), wrong)
    assert await ana.aerase(("memories", "ana")) == Erased(threads=2, learnings=1, items=2)
    assert (ana.store.search(()), len(bo.store.search(()))) == ([], 1)
    assert memory.store.list_namespaces(prefix=("memories",)) == [("memories", "anabel", "food")]
    assert ana.erase() == Erased()


def test_it_answers_as_a_store_of_its_own_would_whatever_the_labels(memory):
    chance, alone, store = random.Random(0), InMemoryStore(), memory.scope("acme").store
    odd = ["*", "items", "sacme", "sana", "cuaderno", "%", "a/b", "a\nb", "(|*)", "past"]
    for scope in (memory.scope("acme", "ana"), memory.scope("acme", "items"), memory.scope("acme2")):
        scope.store.batch([PutOp((label,), "k", {"other": True}) for label in odd])
        scope.remember("region: west")
    memory.store.put(("cuaderno", "sacme", "memories"), "k", {"other": True})

    def labels(least=0):
        return tuple(chance.choices(odd, k=chance.randint(least, 3)))

    for number in range(200):
        kinds = chance.choices(["prefix", "suffix"], k=chance.randint(0, 2))
        conditions = tuple(MatchCondition(kind, labels(1)[:2]) for kind in kinds)
        op = chance.choice(
            [
                PutOp(labels(1), "k", {"n": number}, False),
                GetOp(labels(), "k"),
                SearchOp(labels()[:1], limit=1_000),
                ListNamespacesOp(conditions, chance.choice([None, 1, 2]), 1_000),
            ]
        )
        [ours], [theirs] = store.batch([op]), alone.batch([op])
        if isinstance(op, ListNamespacesOp):  # Stock lists a namespace that was only read.
            theirs = [
                each
                for each in theirs
                if any(matches(op, item.namespace, each) for item in alone.search((), limit=1_000))
            ]
        assert plain(ours) == plain(theirs), op


def matches(op, namespace, listed):
    one = InMemoryStore()
    one.batch([PutOp(namespace, "k", {})])
    return one.batch([op]) == [[listed]]


def plain(found):
    if isinstance(found, list):
        return sorted(map(plain, found))
    return found if found is None or isinstance(found, tuple) else (found.namespace, found.value["n"])


def test_it_reads_learnings_and_refuses_what_could_name_another_place(memory):
    scope = memory.scope("acme")
    scope.correct(scope.remember("region: west").id, "region: east")
    assert [(each.namespace, each.value["text"]) for each in scope.store.search(("learnings",))] == [
        (("learnings",), "region: east")
    ]
    assert scope.store.search(("learnings", "past")) == scope.store.list_namespaces() == []
    with pytest.raises(Forbidden):
        scope.store.put(("learnings",), "k", {})
    for namespace in (("a.b",), ("",), ("..", "sbo"), "docs", (1,), ()):
        with pytest.raises(InvalidNamespaceError):
            scope.store.batch([PutOp(namespace, "k", {})])
        with pytest.raises(InvalidNamespaceError):
            scope.store.compare_and_set(namespace, "k", {}, expected=None)
    assert scope.store.compare_and_set(("n",), "k", {"n": 1}, expected=None)
    assert scope.store.compare_and_set(("n",), "k", {"n": 2}, expected=(read := scope.store.get(("n",), "k")))
    assert not scope.store.compare_and_set(("n",), "k", {"n": 3}, expected=read)


def test_scopes_lists_the_children_that_hold_anything(memory):
    top, long = "é" * 256, "é" * 255
    memory.scope(top, "b").remember("region: west")
    memory.scope(top, "a/1", "deep", "down").thread("t").write_notes("goal: ship")
    memory.scope(top, "items").store.put(("docs",), "k", {})
    memory.scope(top, "expired").store.put(("docs",), "k", {}, ttl=0)
    memory.scope(top, "empty").create_token()
    past = memory.scope(top, "past")
    past.remember(f"It is over (withdraws #{past.remember('port: 80').id})")
    for own in (memory.scope(top), memory.scope(long, "other")):
        own.thread("t").write_notes("goal: ship")
        own.store.put(("docs",), "k", {})
    found = memory.scope(top, role="agent").scopes()
    assert [(each.labels[1:], each.role) for each in found] == [
        ((each,), "agent") for each in ("a/1", "b", "items", "past")
    ]
    assert [each.labels[1] for each in memory.scope(top).scopes(limit=2, offset=1)] == ["b", "items"]
    assert [each.labels[2:] for each in found[0].scopes()] == [("deep",)]
