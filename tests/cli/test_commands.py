"""The installed command, in real processes, with the real embedder."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.agents import echo
from tests.support.folder import write_folder
from tests.support.providers import provider


@pytest.fixture
def cuaderno(url, tmp_path, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments, status=0, python=()):
        command = [sys.executable, *python, "-m", "cuaderno", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    return run


def test_research_resumes_after_a_kill_and_later_commands_see_its_work(cuaderno, tmp_path):
    arguments = ["research", "The sea: tides; knots; faros", "--docs", str(write_folder(tmp_path / "sea"))]
    command = [sys.executable, "-m", "cuaderno", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if "+ Knots" in line)
        first.kill()
    assert first.returncode == -signal.SIGKILL
    (thread,) = json.loads(cuaderno("threads", "--json").stdout)
    assert (thread["status"], thread["goal"], thread["steps"]) == ("stalled", "The sea", 3)

    resumed = cuaderno(*arguments)
    assert "Resuming" in resumed.stderr
    assert "+ Tides" not in resumed.stderr
    report = tmp_path / f"{thread['name']}.md"
    assert report.read_text().count("\n## ") == 4
    assert "[sea/tides.md]" in resumed.stdout
    assert "sea/old/tides.rst: discarded" in cuaderno("finish", thread["name"]).stdout

    report.write_text("my edits")
    assert json.loads(cuaderno(*arguments, "--json").stdout)["file"] == f"{thread['name']}-2.md"
    assert report.read_text() == "my edits"


def test_research_stops_at_its_limit_of_steps_and_goes_on(cuaderno, tmp_path):
    arguments = ["research", "The sea: tides; knots", "--docs", str(write_folder(tmp_path / "sea"))]
    short = "from cuaderno.cli import main, research; research._STEPS = 5; main.main()"
    stopped = subprocess.run([sys.executable, "-c", short, *arguments], capture_output=True, text=True)
    assert stopped.returncode == 1
    assert "limit of 5 steps" in stopped.stderr
    resumed = cuaderno(*arguments)
    assert "Resuming" in resumed.stderr
    assert "[sea/knots.rst]" in resumed.stdout


def test_a_providers_error_is_no_traceback(cuaderno, tmp_path, monkeypatch):
    with provider(monkeypatch) as server:
        server.refuse_request = 4
        docs = str(write_folder(tmp_path / "sea"))
        failed = cuaderno("research", "tides", "--docs", docs, "--model", "openai:gpt-4o", status=1)
    assert "over the quota" in failed.stderr
    assert "resumes" in failed.stderr


def test_remember_then_recall_in_another_language(cuaderno):
    for text in ("The staging database is rebuilt every night", "Invoices are sent on Mondays"):
        cuaderno("remember", text, "--scope", "acme")
    question = "¿cuándo se reconstruye la base de datos?"
    done = cuaderno("recall", question, "--scope", "acme/ana", "--json", python=["-X", "importtime"])
    assert json.loads(done.stdout)[0]["text"] == "The staging database is rebuilt every night"
    modules = {line.split()[-1] for line in done.stderr.splitlines()}
    assert modules & {"onnxruntime", "torch", "transformers", "langchain.agents", "langgraph.types"} == {
        "onnxruntime"
    }


def test_commands_that_embed_nothing_dont_import_torch_and_print_text_as_text(cuaderno, memory):
    thread = memory.scope("a/b", "c").thread("[bold]t")
    thread.run(echo(memory)[0], "hi")
    thread.write_notes("## Goal\n[red]alarm\x1b[2J\x07")
    scope = ["--scope", "a%2Fb/c"]
    for arguments, expected in [
        (["threads", *scope], "[bold]t   idle"),
        (["notes", "[bold]t", *scope], "[red]alarm\\x1b[2J\\x07"),
        (["prune"], "from 0 of 0 threads.\nThe scope is default"),
        (["prune", "--all"], "Removed 2 checkpoints from 1 of 1 threads"),
        (["migrate"], "up to date"),
        (["--version"], version("cuaderno")),
        (["threads"], "no threads. The scope is default; --scope chooses another, such as a%2Fb/c."),
    ]:
        done = cuaderno(*arguments, python=["-X", "importtime"])
        assert expected in done.stdout
        assert " torch\n" not in done.stderr


def test_mistakes_get_a_message_and_an_exit_code(cuaderno, monkeypatch, tmp_path):
    assert (
        "named 'typo'. `cuaderno threads` lists them. The scope is default."
        in cuaderno("notes", "typo", status=2).stderr
    )
    assert "empty label" in cuaderno("threads", "--scope", "a//b", status=2).stderr
    assert "not a folder" in cuaderno("research", "tides", "--docs", "nowhere", status=2).stderr
    monkeypatch.setenv("CUADERNO_DATABASE_URL", f"postgresql://ana:hunter2@/db?host={tmp_path}")
    monkeypatch.setenv("CUADERNO_EMBEDDER", str(tmp_path / "no model"))
    checks = cuaderno("doctor", "--json", status=3).stdout
    assert [(check["name"], check["ok"]) for check in json.loads(checks)] == [
        ("database", False),
        ("embedder", False),
    ]
    assert "hunter2" not in checks + cuaderno("threads", status=3).stderr


def test_the_private_postgres_starts_by_itself_and_stops_on_command(cuaderno, monkeypatch, tmp_path):
    monkeypatch.delenv("CUADERNO_DATABASE_URL")
    monkeypatch.setenv("CUADERNO_HOME", str(tmp_path / "home"))
    assert "Applied 0001" in cuaderno("migrate").stdout
    doctor = cuaderno("doctor", python=["-X", "importtime"])
    assert ("fsync on" in doctor.stdout, " torch\n" in doctor.stderr) == (True, False)
    assert "Stopped" in cuaderno("stop").stdout
    assert not os.path.lexists(tmp_path / "home/postgres/postmaster.pid")
    assert "not running" in cuaderno("stop").stdout


def test_a_terminal_that_lacks_a_character_gets_its_escape(cuaderno, memory, monkeypatch):
    memory.scope("default").thread("t").write_notes("## Goal\nUn año")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Un a\\xf1o" in cuaderno("notes", "t").stdout
