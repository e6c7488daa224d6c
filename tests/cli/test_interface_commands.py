"""The commands for queues, transcripts and teams as a person reads them. tests/parity compares their JSON."""

import json
import re

import pytest
from typer.testing import CliRunner

from cuaderno import Forbidden, InvalidInput, NotFound
from cuaderno.cli.main import app
from cuaderno.testing import FakeEmbedder


@pytest.fixture
def run(memory, url, monkeypatch):
    from cuaderno.models.embedder import Embedder

    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    for module in ("memory", "learnings"):
        monkeypatch.setattr(f"cuaderno.api.{module}.Embedder", lambda *_, **__: Embedder(FakeEmbedder()))

    def run(*arguments, input=None):
        result = CliRunner().invoke(
            app, arguments, input=input, catch_exceptions=False, env={"COLUMNS": "200"}
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_a_thread_from_a_shell(run, memory):
    lines = '{"role": "user", "content": "Red \\u001b[31m"}\n\n{"role": "assistant", "content": "Noted"}\n'
    assert run("record", "t", input=lines) == "Recorded 2 messages.\n"
    assert "Red \\x1b[31m" in run("messages", "t")
    run("notes", "t", "--add", "facts", "region: west")
    assert "+- region: west" in run("timeline", "t")
    run("remember", "port: 8080", "--topic", "network")
    assert "port: 8080" in run("briefing", "t", "Which port?")
    assert "port: 8080" in run("briefings", "t")
    assert "<learnings>" in run("recall", "port", "--thread", "u", "--for-model", "--topic", "network")
    assert "those filters" in run("recall", "port", "--min-score", "99")
    assert "write_notes(content)" in run("toolkit")

    assert run("submit", "t", "Go on", "--agent", "helper") == "Submitted. The thread is queued.\n"
    assert "Go on" in run("queued", "t")
    assert "Agent: helper" in run("status", "t")
    assert json.loads(run("cancel", "t", "--json"))["status"] == "idle"
    for error, arguments, input in (
        ("line 2", ["record", "t"], '{"role": "user", "content": "a"}\n{'),
        ("JSON object", ["submit", "t", "[]", "--state", "--agent", "a"], None),
        ("not JSON", ["answer", "t", "yes", "--parse"], None),
        ("nothing to resume", ["retry", "t"], None),
        ("no entries", ["notes", "t", "--from", "-"], "## Facts"),
        ("doesn't act in a role", ["--role", "agent", "prune"], None),
    ):
        with pytest.raises(InvalidInput, match=error):
            run(*arguments, input=input)
    with pytest.raises(Forbidden):
        run("--role", "agent", "delete", "t", "--yes")
    run("delete", "t", input="y\n")
    with pytest.raises(NotFound, match="lists them"):
        run("status", "t")


def test_a_team_from_a_shell(run, memory):
    ana = ("--scope", "acme/ana%2F1")
    secret = run("token", "create", "--scope", "acme", "--descendants")
    assert re.fullmatch("cua_[0-9a-f]{64}\n", secret)
    assert "acme and under" in run("token", "list")
    id = run("remember", "region: west", *ana).split()[-1]
    assert run("scopes", "--scope", "acme") == "acme/ana%2F1\n"
    assert run("share", id, "acme", *ana).split()[-1] == f"{memory.scope('acme').learnings()[0].id}."
    run("store", "put", "docs.a", "k", '{"text": "lamps"}', *ana)
    assert json.loads(run("store", "get", "docs.a", "k", *ana)) == {"text": "lamps"}
    assert "lamps" in run("store", "search", "--query", "lamps", *ana)
    assert run("store", "namespaces", *ana) == "docs.a\n"
    memory.store.put(("memories", "ana"), "k", {})
    erased = run("erase", *ana, "--namespace", "memories.ana", "--yes")
    assert erased == "Erased acme/ana%2F1: 0 threads, 1 learning, 2 items, 0 tokens.\n"
