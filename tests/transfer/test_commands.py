"""`cuaderno export` and `cuaderno import`."""

import json
import os
import subprocess
import sys

import pytest
from langgraph.store.postgres import PostgresStore
from typer.testing import CliRunner

from cuaderno import InvalidInput, NotFound
from cuaderno.cli import admin
from cuaderno.cli.main import app
from cuaderno.database.connections import describe
from cuaderno.models import embedder
from cuaderno.testing import FakeEmbedder
from tests.transfer.sample import ITEMS


@pytest.fixture
def cuaderno(monkeypatch, tmp_path):
    monkeypatch.setattr(embedder, "_Local", lambda *_: embedder._Given(FakeEmbedder()))
    monkeypatch.chdir(tmp_path)

    def run(memory, *arguments, input=None):
        env = {"CUADERNO_DATABASE_URL": memory.url}
        return CliRunner().invoke(app, arguments, input=input, env=env, catch_exceptions=False)

    return run


def test_a_real_export_loads_no_torch_and_pipes_into_an_import(memory, scope, target, cuaderno):
    learning = scope.remember("Los faros avisan \x1b[2J\x9b a los navíos")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cuaderno", "export", "--scope", "acme"],
        env=os.environ | {"CUADERNO_DATABASE_URL": memory.url, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    modules = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert ("cuaderno.transfer.exports" in modules, "torch" in modules) == (True, False)
    assert "navíos" in done.stdout.decode()
    assert not {"\x1b", "\x9b"} & set(done.stdout.decode())

    assert cuaderno(target, "import", "-", input=done.stdout).stdout == "Added 1 learning.\n"
    assert target.scope(*scope.labels).learnings() == [learning]


def test_reports_and_progress(memory, target, cuaderno, monkeypatch):
    monkeypatch.setattr(admin, "_PROGRESS_SECONDS", 0)
    for side in (memory, target):
        side.store.put(ITEMS, "\x1b[red]", {"url": side.url}, index=False)
    exported = cuaderno(memory, "export", "--scope", "acme", "acme.jsonl", "--json")
    assert json.loads(exported.stdout) == {"exported": {"item": 1}}
    with pytest.raises(NotFound, match=r"holds nothing.*The scope is acne"):
        cuaderno(memory, "export", "--scope", "acne", "acme.jsonl")

    told = cuaderno(target, "import", "acme.jsonl")
    assert f"Importing into {describe(target.url)}" in told.stderr
    assert "Writing: 1 of 1 records" in told.stderr
    assert "Already here, and kept: 1 Store item." in told.stdout
    assert r"'\x1b[red]'" in told.stdout
    report = json.loads(cuaderno(target, "import", "acme.jsonl", "--json").stdout)
    assert (report["kept"], report["notes"][0]["line"]) == ({"item": 1}, 2)


def test_a_refused_stock_item_shows_in_the_exit_status(memory, cuaderno):
    with PostgresStore.from_conn_string(memory.url) as stock:
        stock.setup()
        stock.put(("docs",), "k", {"text": "in the same database"})
        assert cuaderno(memory, "import", "--from-langgraph", memory.url).exit_code == 0
        stock.put(("cuaderno", "sacme", "learnings"), "k", {})
    result = cuaderno(memory, "import", "--from-langgraph", memory.url)
    assert (result.exit_code, "Refused: 1 Store item." in result.stdout) == (1, True)


def test_mistakes_get_an_error_that_names_them(memory, cuaderno):
    mistakes = {
        ("import",): "either a file",
        ("import", "a", "--from-langgraph", "b"): "either a file",
        ("import", "a", "--index-field", "b"): "goes with --from-langgraph",
        ("import", "postgresql://ana:hunter2@/db"): "^That is a database's URL, not a file",
        ("import", "missing.jsonl"): "Can't read missing.jsonl: No such file",
        ("export", "."): "Can't write .: Is a directory",
        ("export", "missing/out.jsonl"): "Can't write missing/out.jsonl",
    }
    for arguments, cause in mistakes.items():
        with pytest.raises(InvalidInput, match=cause):
            cuaderno(memory, *arguments)
