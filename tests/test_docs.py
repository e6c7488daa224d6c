"""The manual's examples run as they stand, with the real embedder, and its links lead somewhere."""

import re
import shlex
import threading
from http.server import HTTPServer
from pathlib import Path

import pytest
import typer
from langchain.agents import create_agent
from langgraph.checkpoint.postgres import PostgresSaver
from typer.testing import CliRunner

from cuaderno.cli.main import app
from cuaderno.testing import ScriptedModel, call
from tests.integrations.test_memory_tool import Api

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each `cuaderno` command in the page's shell examples."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|/|server )cuaderno (.*?)(?: [|<>] .*|\))?$", line):
            yield shlex.split(found[1], comments=True)


@pytest.fixture
def run(url, memory, monkeypatch):
    """Call it to run a page's Python, given what the manual leaves to the reader. Returns its names."""
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)

    def run(page, script=None):
        for example in blocks(page, "python"):
            model = ScriptedModel(script or [call("write_notes", content="facts: region: west"), "ok"])
            exec(example, names := {"model": model, "tools": [], "model_name": "any"})
        return names

    return run


def test_every_page_with_python_has_a_test():
    tests = "".join(each.read_text(encoding="utf-8") for each in ROOT.glob("tests/**/test_*.py"))
    tested = set(re.findall(r'\b(?:run|blocks)\("([\w-]+\.md)"', tests))
    assert {page for page in PAGES if blocks(page, "python")} <= tested


def test_readme(run, scope, capsys):
    run("README.md")
    assert "region: west" in capsys.readouterr().out
    assert scope.thread("callbacks").status == "finished"


def test_concepts(run, capsys):
    run("concepts.md")
    assert capsys.readouterr().out == "export time: 52 minutes from export\n"
    for arguments, shown in zip(commands("concepts.md"), ("finished", "cron entry", "47 min"), strict=True):
        assert shown in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_agents(run, memory):
    run("agents.md")
    assert "region" in memory.scope("acme").thread("leak").notes()


def test_briefings(run, memory):
    run("briefings.md")
    told = memory.scope("acme", "ana").thread("chat").briefings()
    assert [bool(each.text) for each in told] == [True, False]


def test_conversations(run, capsys):
    run("conversations.md")
    hit, around, *briefing = capsys.readouterr().out.splitlines()
    assert hit == "2026-03-02 user My order ZX-4471 arrived broken"
    assert "A new lamp" in around
    assert any(line.endswith("] My order ZX-4471 arrived broken") for line in briefing)


def test_notebook(run, memory):
    run("notebook.md")
    assert "47 min" in memory.scope("acme").thread("export").notes()


def test_notes_files(run, capsys):
    run("notes-files.md")
    assert capsys.readouterr().out == "Port: 8000\n"


def test_learnings(run, memory):
    run("learnings.md", ["## Goal\nChat\n## Facts\n- region: west"])
    assert [each.text for each in memory.scope("acme", "ana").learnings()] == ["region: west"]


def test_store(run, memory):
    assert [hit.key for hit in run("store.md")["hits"]] == ["a"]
    assert memory.store.get(("counters",), "visits").value == {"n": 1}


def test_teams(run, capsys):
    run("teams.md")
    assert capsys.readouterr().out.splitlines() == [
        "The replica lags at night",
        "[('acme', 'ana'), ('acme', 'ben')]",
        "Erased(threads=0, learnings=0, items=1, tokens=0)",
    ]


def test_moving(run, url, memory):
    with PostgresSaver.from_conn_string(url) as stock:
        old = create_agent(ScriptedModel(["Hello"]), checkpointer=stock)
        old.invoke({"messages": "Hi"}, {"configurable": {"thread_id": "the old thread_id"}})
    run("moving.md")
    said = [each.text for each in memory.scope("acme").thread("support-chat").messages()]
    assert said[:3] == ["Hi", "Hello", "Where were we?"]


def test_langgraph_dev(run):
    with run("langgraph-dev.md")["memory"] as memory:  # tests/langgraph_dev runs its graph.
        assert memory.scope("acme", "ana").threads() == []


def test_deployment(run, memory, scope):
    assert scope.thread("t").run(run("deployment.md")["factory"](memory), "Go")["messages"][-1].text == "ok"


def test_integrations(run, scope, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Api) as api:
        api.commands = [
            {"command": "create", "path": "/memories/notebook.md", "file_text": "facts: port: 81"}
        ]
        threading.Thread(target=api.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{api.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        run("integrations.md")
        api.shutdown()
    assert [each.text for each in scope.learnings()] == ["port: 81"]


@pytest.mark.parametrize("arguments", [each for page in PAGES for each in commands(page)], ids=" ".join)
def test_a_command_exists_and_has_those_options(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    assert {each for each in arguments if each.startswith("--")} <= flags


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    page = PAGES[name]
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (target or page.name)).read_text(encoding="utf-8", errors="replace")
        anchors = [
            re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-")
            for each in re.findall(r"(?m)^#+ (.+)", text)
        ]
        assert not anchor or anchor in anchors
    assert name == "README.md" or f"({page.relative_to(ROOT)})" in PAGES["README.md"].read_text(
        encoding="utf-8"
    )
