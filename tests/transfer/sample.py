"""A scope with something in every table, and a way to compare two databases."""

import psycopg
import pytest
from langgraph.types import Command, interrupt
from psycopg.rows import dict_row

from cuaderno.core.labels import namespace
from cuaderno.testing import call
from tests.support.agents import chain, scripted

ANA = ("acme", "ana@example.com")
ITEMS = (*namespace(ANA)[:-1], "files")
OLD, NEW = "The API rate limit is 100 requests a minute", "The API rate limit is 500 requests a minute"
NOTES = "## Goal\nFix callbacks\n## Facts\n- ticket: ZX-4471\n## Sources\n- runbook-7: reliable — matches"
VALUE = {
    "title": "Tides 潮汐",
    "body": "moon",
    "n": [1, 2.5, 1e-7, 10**30, None],
    "odd": "a\u2028\x1b\x9b'%s",
}

_INDEX = "made again by the importing side"
_RETRIES = "how the workers of this installation have fared with it"
_LEASE = "who runs it in this installation"

# Every column is in CARRIED or in LEFT_OUT. `*` stands for a whole table.
CARRIED = {
    "learnings": "path id kind subject topic verdict text at status successor reason "
    "scope wording about marks live periods near evidence_count stated_at said",
    "evidence": "scope learning position text at topic verdict thread thread_id origin role also said file",
    "forgotten": "scope mark path at",
    "namespaces": "path digest indexed length",
    "items": "key digest value texts length traits created_at updated_at ttl expires_at",
    "threads": "id scope name name_key created_at updated_at finished_at abandoned error agent "
    "invoked_as invoked_through searchable",
    "unsearchable": "scope path",
    "requests": "thread_id number turn request_id digest input finish graph from_checkpoint answers taken "
    "started state end_checkpoint created_at consolidate",
    "queue": "thread_id agent role request_id digest input finish is_answer created_at consolidate",
    "messages": "thread_id number digest body",
    "transcript": "thread_id position message_id number created_at hidden",
    "person_words": "thread_id digest text confirmed created_at",
    "inbox": "thread_id number role base text created_at agent checkpoint",
    "annotations": "thread_id id message_id excerpt text origin done created_at",
    "timeline": "thread_id number kind after_message role text created_at",
    "consolidations": "thread_id report marks judged",
    "bookmarks": "thread_id at notes version entries",
    "shown": "thread_id learning",
    "briefings": "thread_id id key goal message_id agent at afresh text learnings left_out",
    "terms": "term count length",
    "checkpoints": "thread_id checkpoint_ns checkpoint_id parent_checkpoint_id checkpoint metadata",
    "checkpoint_blobs": "thread_id checkpoint_ns channel version type blob",
    "checkpoint_writes": "thread_id checkpoint_ns checkpoint_id task_id task_path idx channel type blob",
}
LEFT_OUT = {
    "migrations.*": "the installation's",
    "checkpoint_migrations.*": "the installation's",
    "derived.*": "the installation's",
    "tokens.*": "credentials never leave their database",
    "remembered.*": "tells a retry of a call to this database",
    "deleted_threads.*": "bars late saves in this database only",
    "embedders.*": _INDEX,
    "vectors.*": _INDEX,
    "catalogues.*": _INDEX,
    "indexed_messages.*": _INDEX,
    "threads.index_from": _INDEX,
    "threads.backlog": _INDEX,
    "passages.*": _INDEX,
    "passage_terms.*": _INDEX,
    "namespaces.id": _INDEX,
    "namespaces.removed": _INDEX,
    "namespaces.last_removed": _INDEX,
    "items.namespace": _INDEX,
    "items.id": "the order of the lines",
    "terms.namespace": _INDEX,
    "terms.item": _INDEX,
    "learnings.position": "the order of the lines",
    "briefings.position": "the order of the lines",
    "queue.number": "the order of the lines",
    "consolidations.judge_due": _RETRIES,
    "queue.tries": _RETRIES,
    "queue.attempts": _RETRIES,
    "queue.progress": _RETRIES,
    "queue.vanished": _RETRIES,
    "queue.due_at": _RETRIES,
    "queue.error": _RETRIES,
    "queue.set_aside": _RETRIES,
    "queue.tenant": "a trigger works it out",
    "threads.revision": "it only tells a process whether its own memory of the thread is stale",
    "threads.rewrites": "it only tells a reader whether its copy of the transcript is stale",
    "threads.idle_from": "an imported thread is looked at once it has been idle here",
    "threads.resting_at": "a shortcut, which the next save restores",
    "inbox.folded": "a shortcut, which the next edit restores",
    "inbox.folded_from": "a shortcut, which the next edit restores",
    "threads.epoch": _LEASE,
    "threads.holder": _LEASE,
    "threads.lease_until": _LEASE,
    "checkpoints.type": "LangGraph never fills it",
}


def asking(memory):
    """A graph with two interrupts, in a subgraph."""

    def both(_):
        return {"log": [f"a={interrupt('a')}", f"b={interrupt('b')}"]}

    return chain(memory.checkpointer, ("sub", chain(None, both)))


def fill(memory):
    ana = memory.scope(*ANA)
    memory.scope("acme").remember("format: short bullets", kind="preference")
    ana.remember(OLD, at="2024-03-01T09:30:00.123456")
    ana.remember(NEW, at="2024-06-01")
    for value, at in (("east", "2023-01-01"), ("west", "2023-06-01"), ("north", "2023-09-01")):
        ana.remember(f"region: {value}", topic="payments", at=at)
    for text in ("Ana: Where did you go?", "Bo: To Lisbon, last week."):
        ana.remember(text, kind="episode", thread="chat", at="2022-05-05")
    ana.thread("failed").record([("user", "The door key is hidden under the mat")])
    assert ana.forget(ana.remember("The door key is hidden under the mat", thread="failed").id).messages
    memory.scope(*ANA, "private").set_searchable(False)

    memory.store.put(ITEMS, "tides", VALUE, index=["title"], ttl=600)
    memory.store.put(ITEMS, "plain", {"text": "never indexed"}, index=False)
    memory.store.put(ITEMS, "plain", {"text": "still not indexed"}, index=False)

    agent, _ = scripted(memory, [call("write_notes", content=NOTES), "done"])
    ana.thread("done").run(agent, "Which region has the API rate limit?", finish=True, request_id="r1")
    ana.thread("done").annotate("Check this with Bo")
    ana.thread("done").briefing("What is the API rate limit?", afresh=True, message_id="m1")
    waiting = ana.thread("waiting")
    waiting.run(asking(memory), {"log": []})
    waiting.run(asking(memory), Command(resume="yes"))
    waiting.add_note("Facts", "owner: Bo")
    waiting.set_searchable(False)
    for text in ("first", "second"):
        ana.thread("queued").submit("helper", text, finish=True)
    with pytest.raises(ZeroDivisionError):
        ana.thread("failed").run(chain(memory.checkpointer, ("divide", lambda _: 1 / 0)), {"log": []})
    plain, _ = scripted(memory, ["hello"], scope=ana)
    plain.invoke({"messages": ["Hi"]}, {"configurable": {"thread_id": "my own id"}})


def carried(url):
    """The carried columns of every row. The dates of a learning's Store item are those of its import."""
    found = {}
    with psycopg.connect(url, row_factory=dict_row, options="-csearch_path=cuaderno,public") as connection:
        for table, columns in CARRIED.items():
            rows = connection.execute(f"SELECT {', '.join(columns.split())} FROM {table}").fetchall()
            for row in rows:
                if "marks" in row:
                    row["marks"].sort()
                if table == "items" and "verdict" in row["value"]:
                    del row["created_at"], row["updated_at"]
            found[table] = sorted(rows, key=repr)
    return found
