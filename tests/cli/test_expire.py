"""Deleting old threads, and cancelling one, by command."""

import json

import psycopg
import pytest
from typer.testing import CliRunner

from cuaderno.cli.main import app
from tests.service.agents import asking
from tests.support.agents import echo


@pytest.fixture
def cuaderno(url, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def names(scope):
    return {each.name for each in scope.threads()}


def test_old_threads_go_and_what_they_taught_stays(memory, scope, url, dump, cuaderno):
    agent, other = echo(memory)[0], memory.scope("globex")
    scope.thread("done").run(
        agent, {"messages": "MARKER", "notebook": "## Facts\n- region: west"}, finish=True
    )
    for thread in (scope.thread("chat"), scope.thread("annotated"), other.thread("chat")):
        thread.run(agent, "hello")
    scope.thread("queued").submit("agent", "hello")
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE cuaderno.threads SET updated_at = now() - interval '31 days'")
    scope.thread("annotated").annotate("keep an eye on this")
    scope.thread("recent").run(agent, "hello")

    before, command = dump(url), ["expire", "--older-than", "30", "--scope", "acme"]
    listed = {each["name"]: each["kept"] for each in json.loads(cuaderno(*command, "--dry-run", "--json"))}
    assert listed == {"done": None, "chat": None, "queued": "it has inputs that haven't run"}
    assert "Would delete 2 of 3" in cuaderno(*command, "--dry-run")
    assert "No thread is that old" in cuaderno("expire", "--older-than", "30")
    assert dump(url) == before

    assert "Deleted 2 of 3 old threads. 1 of them" in cuaderno(*command)
    assert (names(scope), names(other)) == ({"annotated", "queued", "recent"}, {"chat"})
    assert [(each.text, each.evidence[0].thread) for each in scope.learnings()] == [("region: west", "done")]
    assert b"MARKER" not in dump(url)
    cuaderno("expire", "--older-than", "30", "--all")
    assert names(other) == set()


def test_cancel_lets_a_waiting_thread_be_finished(memory, cuaderno):
    thread = memory.scope("default").thread("t")
    thread.run(asking(memory), {"log": []})
    assert "The thread is idle" in cuaderno("cancel", "t")
    thread.finish()
    assert thread.status == "finished"


def test_listing_threads_passes_over_one_that_is_deleted_meanwhile(memory, cuaderno, monkeypatch):
    scope = memory.scope("default")
    for name in "ab":
        scope.thread(name).write_notes("## Goal\nx")
    listed = scope.threads()
    scope.thread("a").delete()
    monkeypatch.setattr(type(scope), "threads", lambda _: listed)
    assert [each["name"] for each in json.loads(cuaderno("threads", "--json"))] == ["b"]
