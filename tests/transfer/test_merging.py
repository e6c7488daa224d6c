"""Import into a database that has a life of its own."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver

from cuaderno.api import admin
from cuaderno.core import faults
from cuaderno.testing import Crash, FakeEmbedder
from tests.support.agents import chain, contents
from tests.transfer.sample import ANA, ITEMS, NEW, OLD, carried, fill


def states(learnings):
    return [(each.text, each.status) for each in learnings]


def test_what_exists_is_kept_and_reported(memory, scope, target, export):
    theirs = target.scope(*ANA)
    scope.remember("region: east", at="2023-01-01")
    scope.remember("region: west", at="2023-06-01")
    west = theirs.remember("region: west")
    for side, text in ((memory, "ours"), (target, "theirs")):
        side.store.put(ITEMS, "k", {"text": text})
        side.scope(*ANA).thread("t").record([text])
    scope.thread("u").record(["only ours"])

    outcome = admin.import_file(target, export())
    assert outcome.added == {"learning": 1, "thread": 1}
    assert outcome.kept == {"learning": 1, "item": 1, "thread": 1}
    assert [note.what.split()[0] for note in outcome.notes] == ["learning", "item", "thread"]
    assert (outcome.notes[0].line, west.id in outcome.notes[0].reason) == (3, True)
    assert theirs.learnings() == [west]
    assert states(theirs.history(west.id)) == [("region: east", "replaced"), ("region: west", "current")]
    assert target.store.get(ITEMS, "k").value == {"text": "theirs"}
    assert [contents(theirs.thread(name).messages()) for name in "tu"] == [["theirs"], ["only ours"]]


@pytest.mark.parametrize("same_id", [True, False])
def test_an_old_file_does_not_bring_back_what_was_forgotten(scope, target, export, same_id):
    theirs = target.scope(*ANA)
    for month, value in enumerate(("east", "west", "north"), 1):
        last = scope.remember(f"region: {value}", at=f"2023-0{month}-01")
    file = export()
    if same_id:
        admin.import_file(target, file)
    theirs.forget(last.id if same_id else theirs.remember(last.text).id)

    outcome = admin.import_file(target, file)
    assert (outcome.added, outcome.skipped) == ({}, {"learning": 3})
    assert (carried(target.url)["learnings"], theirs.recall("region")) == ([], [])


def test_what_was_remembered_again_after_a_forget_comes_along(scope, target, export):
    scope.forget(scope.remember(OLD).id)
    again = scope.remember(OLD, at="2020-01-01")
    admin.import_file(target, export())
    assert target.scope(*ANA).learnings() == [again]


@pytest.mark.parametrize("fate", ["forgotten", "corrected"])
def test_a_dispute_ends_at_a_current_learning(scope, target, export, fate):
    theirs = target.scope(*ANA)
    new = scope.remember(NEW, at="2024-06-01")
    admin.import_file(target, export())
    old = scope.remember(OLD, at="2024-03-01")
    assert old.successor == new.id
    if fate == "forgotten":
        theirs.forget(new.id)
        expected = ("current", None)
    else:
        expected = ("disputed", theirs.correct(new.id, "Nothing is limited").id)

    admin.import_file(target, export())
    [hit] = [each for each in theirs.recall(OLD) if each.id == old.id]
    assert (hit.status, hit.successor) == expected
    assert target.store.get(theirs.namespace, old.id).value["status"] == hit.status
    assert hit.signals["meaning"] == pytest.approx(1, abs=0.01)


def test_a_thread_never_mixes_with_another_that_has_its_id(memory, scope, target, export):
    step = ("step", lambda _: {"log": ["done"]})
    config = {"configurable": {"thread_id": "shared"}}
    for side in (memory, target):
        with PostgresSaver.from_conn_string(side.url) as stock:
            chain(stock, step).invoke({"log": []}, config)
    scope.adopt("shared", "mine")
    before = carried(target.url)

    [note] = admin.import_file(target, export()).notes
    assert "has its id" in note.reason
    assert carried(target.url) == before


def test_an_item_that_expired_since_the_export_is_skipped(memory, target, export, records):
    memory.store.put(ITEMS, "k", {"text": "brief"}, ttl=5)
    file = export()
    header, item, end = records(file)
    file.write_text("\n".join(map(json.dumps, [header, item | {"expires_at": item["created_at"]}, end])))
    assert admin.import_file(target, file).skipped == {"item": 1}
    assert target.store.list_namespaces() == []


def test_changes_during_the_embedding_are_respected(memory, target, export, monkeypatch):
    for key in ("deleted", "written"):
        memory.store.put(ITEMS, key, {"text": f"{key} in the file"})
    target.store.put(ITEMS, "deleted", {"text": "about to go"})
    file, embed, open_transactions = export(), FakeEmbedder.embed_documents, []

    def watched(self, texts):
        with psycopg.connect(target.url) as connection:
            query = (
                "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'"
            )
            open_transactions.append(connection.execute(query).rowcount)
        if texts == ["written in the file"]:
            target.store.delete(ITEMS, "deleted")
            target.store.put(ITEMS, "written", {"text": "newer"})
        return embed(self, texts)

    monkeypatch.setattr(FakeEmbedder, "embed_documents", watched)
    outcome = admin.import_file(target, file)
    assert (outcome.added, outcome.kept, open_transactions) == ({"item": 1}, {"item": 1}, [0, 0, 0])
    assert target.store.get(ITEMS, "written").value == {"text": "newer"}
    with psycopg.connect(target.url) as connection:
        assert connection.execute("SELECT DISTINCT item FROM cuaderno.vectors").rowcount == 2


def test_a_crash_imports_nothing_and_two_imports_at_once_add_each_thing_once(memory, target, export):
    fill(memory)
    file = export()

    def crash(point):
        if point == "import.before":
            raise Crash

    with pytest.raises(Crash), faults.hooked(crash):
        admin.import_file(target, file)
    assert not any(carried(target.url).values())

    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(admin.import_file, [target] * 2, [file] * 2))
    assert sorted(bool(each.added) for each in outcomes) == [False, True]
    assert carried(target.url) == carried(memory.url)


@pytest.mark.parametrize("confirmed_here", [False, True])
def test_what_has_ended_at_the_source_ends_in_a_later_import(scope, target, export, confirmed_here):
    theirs, old, gone = target.scope(*ANA), scope.remember("region: east"), scope.remember("cc finance")
    admin.import_file(target, export())
    scope.remember("region: west")
    scope.remember(f"no more copies (withdraws #{gone.id})")
    if confirmed_here:
        theirs.confirm(old.id)
    admin.import_file(target, export())
    expected = {"region: west", *(["region: east"] if confirmed_here else [])}
    assert (
        {each.text for each in theirs.learnings()}
        == {each.text for each in theirs.recall("region cc")}
        == expected
    )
