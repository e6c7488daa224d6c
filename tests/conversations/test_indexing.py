"""When the index is written, and that it comes out the same through kills, failures and moves."""

import logging
import random

import psycopg
import pytest
from langchain_core.messages import AIMessage, HumanMessage

from cuaderno import Cuaderno, ModelError
from cuaderno.api import admin
from cuaderno.conversations import index, messages
from cuaderno.core import faults
from cuaderno.core.labels import Actor
from cuaderno.testing import FakeEmbedder
from tests.promises import stored
from tests.support.agents import echo
from tests.support.processes import die, exit_code, spawn, wait_until
from tests.transfer.sample import ANA

LONG = " ".join(f"Check valve number {n} for rust." for n in range(200))
LEFT = "SELECT count(*) FILTER (WHERE vectors IS NULL), count(*) FROM cuaderno.indexed_messages"


def test_a_turn_alone_in_its_scope_indexes_and_embeds_nothing(memory, scope, embedder, sql):
    agent, _ = echo(memory)
    for turn in range(3):
        scope.thread("t").run(agent, f"turn {turn}")
    assert (embedder.heard, sql(LEFT)) == ([], [(0, 0)])


def test_a_long_answer_is_embedded_by_finish_and_by_no_briefing(scope, sql):
    scope.thread("t").record([("user", "the pump rattles"), ("assistant", LONG)])
    scope.thread("next").briefing("the pump")
    assert sql(LEFT) == [(1, 2)]
    scope.thread("t").finish()
    assert sql(LEFT) == [(0, 2)]


def test_the_background_indexes_a_thread_at_rest(memory, scope, sql, monkeypatch):
    monkeypatch.setattr(index, "QUIET_SECONDS", 0.05)
    scope.thread("t").run(echo(memory)[0], LONG)
    wait_until(lambda: sql(LEFT) == [(0, 2)])


def test_a_large_backlog_is_left_to_the_background(memory, scope, sql, found, caplog, monkeypatch):
    scope.thread("old").record([("user", f"old message {n}") for n in range(501)])
    sql("UPDATE cuaderno.threads SET backlog = true")
    monkeypatch.setattr(index, "QUIET_SECONDS", 0.05)
    with Cuaderno(memory.url, embedder=FakeEmbedder()) as other, caplog.at_level(logging.INFO, "cuaderno"):
        assert found("message 500", other.scope(*scope.labels)) == []
        assert "`cuaderno index`" in caplog.text
        wait_until(lambda: sql(LEFT) == [(0, 501)])
        assert found("message 500", other.scope(*scope.labels))[0] == "old message 500"
    assert "1 threads to go" in caplog.text


def index_until(url, point):
    passed = []

    def hook(name):
        passed.append(name)
        if passed.count(point) == 2:
            die()

    with Cuaderno(url, embedder=FakeEmbedder()) as memory, faults.hooked(hook):
        memory.index()


@pytest.mark.parametrize("point", ["conversations.before", "conversations.after"])
def test_indexing_goes_on_after_a_kill(memory, scope, embedder, sql, point):
    scope.thread("t").record([("user", f"message {n}") for n in range(150)])
    assert exit_code(spawn(index_until, memory.url, point)) == -9
    [(_, done)], told = sql(LEFT), []
    assert 0 < done < 150
    assert memory.index(lambda *progress: told.append(progress)) == 1
    assert told == [(0, 1), (1, 1)]
    assert sum(text.startswith("message") for text in embedder.heard) == 150 - done
    assert len({hit.message_id for hit in scope.search("message", limit=200)}) == 150


def test_a_message_that_changes_while_it_is_embedded_is_indexed_as_it_has_become(scope, embedder, found):
    thread, embed = scope.thread("t"), embedder.embed_documents
    thread.record([HumanMessage("my code word is heron", id="1")])

    def meanwhile(texts):
        if "heron" in texts[0]:
            thread.record([HumanMessage("nothing to see", id="1")])
        return embed(texts)

    embedder.embed_documents = meanwhile
    [hit] = scope.search("heron")
    assert (hit.text, hit.signals.get("words", 0)) == ("nothing to see", 0)


def test_an_embedder_that_is_down_fails_no_turn_and_no_finish(memory, scope, embedder, sql, found):
    scope.thread("t").record([("user", "the pump rattles")])
    embedder.fails = True
    scope.thread("next").run(echo(memory)[0], "hello", finish=True)
    with pytest.raises(ConnectionError):
        scope.search("pump")
    embedder.fails = False
    assert found("pump")[0] == "the pump rattles"
    assert sql(LEFT) == [(0, 3)]


def test_another_embedder_is_refused_until_a_reindex(memory, scope, sql, found):
    scope.thread("t").record([("user", "the pump rattles")])
    scope.thread("t").finish()
    with Cuaderno(memory.url, embedder=FakeEmbedder(64)) as other:
        same = other.scope(*scope.labels)
        with pytest.raises(ModelError, match="reindex"):
            same.search("pump")
        same.thread("next").run(echo(other)[0], "the pump again")
        other.store.reindex()
        assert sql(LEFT) == [(0, 3)]
        assert same.search("the pump rattles")[0].signals["meaning"] > same.search("x")[0].signals["meaning"]


def test_conversations_alone_keep_no_embedder_from_the_store(memory, scope, found):
    scope.thread("t").record([("user", "the pump rattles")])
    scope.thread("t").finish()
    with Cuaderno(memory.url, embedder=FakeEmbedder(64)) as other:
        other.scope("s").remember("region: west")
        assert found("pump", other.scope(*scope.labels)) == ["the pump rattles"]


def test_new_rules_build_it_again(memory, scope, sql, found, monkeypatch):
    scope.thread("t").record([("user", "the pump rattles")])
    scope.thread("t").finish()
    monkeypatch.setattr(messages, "VERSION", messages.VERSION + 1)
    with Cuaderno(memory.url, embedder=FakeEmbedder()) as newer:
        assert sql(LEFT) == [(0, 0)]
        assert found("pump", newer.scope(*scope.labels)) == ["the pump rattles"]


def test_a_process_that_kept_up_finds_what_a_new_one_does(memory, scope):
    draw, words = random.Random(0), ["pump", "valve", "rust", "boiler", "leak", "order", "late", "broken"]

    def ranked(scope):
        return {(hit.thread, hit.text, round(hit.score, 3)) for hit in scope.search("rust leak", limit=500)}

    for _ in range(40):
        thread, move = scope.thread(draw.choice("abcd")), draw.random()
        if move < 0.1:
            thread.delete()
        elif move < 0.2:
            thread.set_searchable(draw.random() < 0.5)
        else:
            kind, text = draw.choice([HumanMessage, AIMessage]), " ".join(draw.sample(words, 3))
            thread.record([kind(text, id=str(draw.randrange(6)))])
        said = {(t.name, m.text) for t in scope.threads() if t.searchable for m in t.messages()}
        assert {each[:2] for each in ranked(scope)} == said
    with Cuaderno(memory.url, embedder=FakeEmbedder()) as other:
        assert ranked(other.scope(*scope.labels)) == ranked(scope)


def test_an_export_carries_what_may_not_be_found(memory, scope, found, tmp_path):
    acme, bo = memory.scope("acme"), memory.scope("acme", "bo")
    scope.thread("open").record(
        [("user", "I am allergic to shellfish"), ("user", "book a table")], at="2025-01-02"
    )
    scope.forget(scope.remember("allergic to shellfish", thread="open").id)
    for thread in (scope.thread("private"), bo.thread("t")):
        thread.record([("user", "a secret table")])
    scope.thread("private").set_searchable(False)
    bo.set_searchable(False)
    before = scope.search("table")
    admin.export_scope(memory, Actor(("acme",)), file := tmp_path / "acme.jsonl")
    acme.erase()
    admin.import_file(memory, file)
    assert scope.search("table") == before
    assert ([hit.text for hit in before], found("table", bo)) == (["book a table"], [])


def test_an_upgrade_indexes_nothing_before_a_scope_can_opt_out(url):
    with psycopg.connect(url) as connection:
        connection.execute((stored.RELEASES / "0.1.0" / "database.sql").read_bytes())
    with Cuaderno(url, embedder=stored.EMBEDDER) as memory:
        memory.scope(*ANA).set_searchable(False)
        assert memory._parts.conversations.background._thread is None
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT FROM cuaderno.indexed_messages").rowcount == 0


@pytest.mark.parametrize("source", ["database.sql", "export.jsonl"])
def test_the_first_releases_threads_are_found(url, source):
    if source == "database.sql":
        with psycopg.connect(url) as connection:
            connection.execute((stored.RELEASES / "0.1.0" / source).read_bytes())
    with Cuaderno(url, embedder=stored.EMBEDDER) as memory:
        if source == "export.jsonl":
            admin.import_file(memory, stored.RELEASES / "0.1.0" / source)
        ana = memory.scope(*ANA)
        said = {
            (t.name, m.id)
            for t in ana.threads()
            for m in t.messages()
            if m.type in ("human", "ai") and m.text
        }
        assert {(hit.thread, hit.message_id) for hit in ana.search("anything", limit=100)} == said != set()
