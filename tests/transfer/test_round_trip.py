"""Out of one database and into another."""

from typing import get_args

import psycopg
import pytest
from langchain_core.tools import tool
from langgraph.types import Command

from cuaderno import Forbidden, InvalidInput, types
from cuaderno.api import admin
from cuaderno.core.labels import Actor, Role, namespace
from cuaderno.testing import Crash, FakeEmbedder, call, crash_at_step
from cuaderno.threads import requests
from cuaderno.transfer import records, staging
from cuaderno.transfer.records import TYPES, BriefedRecord, EvidenceRecord, LearningRecord, RequestRecord
from tests.support.agents import contents, scripted
from tests.transfer.sample import ANA, CARRIED, ITEMS, LEFT_OUT, NOTES, VALUE, asking, carried, fill


def test_every_column_is_carried_or_left_out_on_purpose(memory):
    with psycopg.connect(memory.url) as connection:
        columns = connection.execute(
            """SELECT table_name, column_name FROM information_schema.columns
               WHERE table_schema IN ('cuaderno', 'public')"""
        ).fetchall()
    undecided = [
        f"{table}.{column}"
        for table, column in columns
        if column not in CARRIED.get(table, "").split()
        and not {f"{table}.*", f"{table}.{column}"} & LEFT_OUT.keys()
    ]
    assert undecided == [], "Carry these in transfer/records.py, or give the reason in sample.LEFT_OUT."


def test_the_format_has_every_word_that_the_product_stores():
    for record, field, words in (
        (LearningRecord, "kind", types.Kind),
        (LearningRecord, "status", types.Status),
        (EvidenceRecord, "origin", types.Origin),
        (EvidenceRecord, "role", Role),
        (BriefedRecord, "why", types.Why),
        (RequestRecord, "state", requests.State),
    ):
        assert set(get_args(record.model_fields[field].annotation)) >= set(get_args(words))


@pytest.mark.parametrize("batch", [200, 3])
def test_a_round_trip_loses_nothing_and_a_second_import_changes_nothing(
    memory, target, export, records, dump, monkeypatch, batch
):
    monkeypatch.setattr(staging, "BATCH_RECORDS", batch)
    fill(memory)
    file = export()
    assert {record["type"] for record in records(file)} == TYPES.keys()

    first = admin.import_file(target, file)
    assert (first.added["learning"], first.added["item"], first.added["thread"]) == (10, 2, 5)
    assert (first.kept, first.skipped, first.notes) == ({}, {}, [])
    ours, theirs = carried(memory.url), carried(target.url)
    for table, rows in ours.items():
        assert rows, table
        assert theirs[table] == rows, table
    assert records(export(source=target))[1:] == records(file)[1:]

    before = dump(target.url)
    monkeypatch.setattr(FakeEmbedder, "embed_documents", lambda *_: pytest.fail("It embedded again."))
    second = admin.import_file(target, file)
    assert (second.added, second.kept, second.notes) == ({}, first.added, [])
    assert dump(target.url) == before


def test_what_was_imported_is_found_and_goes_on(memory, target, export, records):
    fill(memory)
    file = export()
    admin.import_file(target, file)
    ana, original = target.scope(*ANA), memory.scope(*ANA)

    assert ana.learnings() == original.learnings()
    [hit] = ana.recall("ZX-4471", limit=1)
    assert (hit.text, hit.signals["words"] > 0) == ("ticket: ZX-4471", True)
    assert ana.recall(hit.text)[0].signals["meaning"] == pytest.approx(1, abs=0.01)
    [north] = ana.recall("region north", limit=1)
    assert [each.text for each in ana.history(north.id)] == ["region: east", "region: west", "region: north"]
    assert target.store.search(ITEMS, query="潮汐")[0].value == VALUE

    threads = {record["name"]: record for record in records(file) if record["type"] == "thread"}
    assert threads["done"]["notebook"].strip() == NOTES
    for name, record in threads.items():
        ours, theirs = original.thread(name), ana.thread(name)
        assert (theirs.status, theirs.messages()) == (ours.status, ours.messages())
        assert theirs.notes() == record["notebook"]
        assert theirs.briefings() == ours.briefings()
    ana.thread("done").briefing("What is the API rate limit?")  # The other embedder may add a weak match.
    told, anew = ({each.id for each in last.learnings} for last in ana.thread("done").briefings()[-2:])
    assert (len(told), told & anew) == (5, set())
    assert ana.thread("done").finish() == original.thread("done").finish()
    answer = Command(resume="no")
    assert ana.thread("waiting").run(asking(target), answer) == {"log": ["a=yes", "b=no"]}
    agent, model = scripted(target, ["ok"])
    ana.thread("queued").run(agent)
    assert contents(model.prompts[0])[-1].splitlines()[-1] == "first"


def test_a_thread_exported_while_it_runs_resumes_elsewhere_without_redoing_a_step(memory, target, export):
    fetched, files = [], []

    @tool
    def fetch(page: int) -> str:
        """Fetch a page."""
        fetched.append(page)
        if page == 2 and not files:
            files.append(export())
        return f"page {page}"

    script = [call("write_notes", content=NOTES), call("fetch", page=1), call("fetch", page=2), "done"]
    with pytest.raises(Crash), crash_at_step(8):
        memory.scope(*ANA).thread("t").run(scripted(memory, script, [fetch])[0], "Go.", finish=True)
    admin.import_file(target, files[0])

    thread = target.scope(*ANA).thread("t")
    assert thread.status == "stalled"
    fetched.clear()
    state = thread.run(scripted(target, ["done"], [fetch])[0], "Go.", finish=True)
    assert (fetched, state["messages"][-1].text, thread.status) == ([2], "done", "finished")
    assert len(target.scope(*ANA).learnings()) == 2


def test_only_the_scope_and_those_under_it_leave(memory, target, export):
    inside = [("a%",), ("a%", "x/y"), ("a%", "\x00\ud800 灯塔."), ("a%", "learnings")]
    for labels in [*inside, ("a",), ("a%b",), ("b", "a%")]:
        scope = memory.scope(*labels)
        scope.remember("Deploys happen on Fridays")
        scope.thread("t").add_note("Facts", "owner: Bo")
        memory.store.put((*namespace(labels)[:-1], "files"), "k", {"text": "kept"})
    memory.store.put(("a%",), "k", {"text": "in no scope"})
    memory.store.put((*namespace(("a%",))[:-1], "files"), "expired", {"text": "gone"}, ttl=0)

    assert admin.import_file(target, export("a%")).added == {"learning": 4, "item": 4, "thread": 4}
    for labels in inside:
        assert target.scope(*labels).learnings() == memory.scope(*labels).learnings()
        assert "owner: Bo" in target.scope(*labels).thread("t").notes()


def test_an_export_is_one_snapshot(memory, scope, tmp_path, records):
    scope.remember("Deploys happen on Fridays")
    scope.thread("early").add_note("Facts", "owner: Bo")

    def meanwhile(stage, done, total):
        if done == 1:
            scope.thread("early").delete()
            scope.thread("late").add_note("Facts", "owner: Al")

    admin.export_scope(memory, Actor(ANA), tmp_path / "out", meanwhile)
    _, _, thread, edit, _, _ = records(tmp_path / "out")
    assert (thread["name"], "Bo" in thread["notebook"], "Bo" in edit["text"]) == ("early", True, True)


def test_a_failed_export_leaves_the_earlier_file(memory, scope, export, tmp_path, monkeypatch):
    scope.thread("large").record(["word " * 1000])
    file = export()
    before = file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(Forbidden, match="export"):
        admin.export_scope(memory, Actor(ANA, "agent"), file)
    monkeypatch.setattr(records, "LINE_BYTES", 2000)
    with pytest.raises(InvalidInput, match=r"thread 'large'.*2,000"):
        admin.export_scope(memory, Actor(ANA), file)
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], before)


def test_an_erased_scope_comes_back(memory, export):
    fill(memory)
    file, before = export(), carried(memory.url)
    memory.scope("acme").erase()
    admin.import_file(memory, file)
    assert carried(memory.url) == before
    with psycopg.connect(memory.url) as connection:
        assert connection.execute("SELECT FROM cuaderno.deleted_threads").rowcount == 0
