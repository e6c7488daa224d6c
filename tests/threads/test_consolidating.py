"""Turns that consolidate, through kills, approvals and failures, and threads that do so when idle."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from langchain_core.tools import tool
from langgraph.types import Command, interrupt
from typer.testing import CliRunner

from cuaderno import Cuaderno, InvalidInput, ThreadBusy
from cuaderno.cli.main import app
from cuaderno.core import faults
from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder, call
from tests.service.agents import working
from tests.support.agents import scripted
from tests.support.judging import texts
from tests.support.processes import die, exit_code, spawn, wait_until

NOW = timedelta()


@tool
def ask() -> str:
    """Wait for approval."""
    return interrupt("May I?")


def noting(memory):
    """It notes each input that has a colon as its one fact, and asks first if that ends in "!"."""

    def reply(prompt):
        last, said = prompt[-1], next(m for m in reversed(prompt) if m.type == "human").text.split("\n")[-1]
        if last.type == "human" and ":" in said:
            return call("write_notes", content=f"## Facts\n- {said.rstrip('!')}")
        if last.name == "write_notes" and said.endswith("!"):
            return call("ask")
        if said == "Fail":
            raise RuntimeError
        return "done"

    return scripted(memory, reply, [ask])[0]


class Flaky(FakeEmbedder):
    is_down = False

    def embed_documents(self, texts):
        if self.is_down:
            raise ConnectionError
        return super().embed_documents(texts)


async def test_every_way_to_run_consolidates_and_leaves_the_thread_open(memory, scope):
    agent, thread = noting(memory), scope.thread("chat")

    def holds(text):
        return (texts(scope.learnings()), thread.status) == ([text], "idle")

    thread.run(agent, "port: 1", consolidate=True)
    assert holds("port: 1")
    await thread.arun(agent, "port: 2", consolidate=True)
    assert holds("port: 2")
    stream = thread.stream(agent, "port: 3", consolidate=True)
    with pytest.raises(ThreadBusy):
        thread.consolidate()
    list(stream)
    assert holds("port: 3")
    [_ async for _ in thread.astream(agent, "port: 4", consolidate=True)]
    assert holds("port: 4")
    thread.submit("noting", "port: 5", consolidate=True)
    with working(memory, {"noting": noting}):
        wait_until(lambda: holds("port: 5"))
    thread.run(agent, "port: 6!", consolidate=True)
    assert (texts(scope.learnings()), thread.status) == (["port: 5"], "waiting")
    thread.run(agent, Command(resume="yes"))
    assert holds("port: 6")

    points = []
    with faults.hooked(points.append):
        thread.run(agent, "Thanks", consolidate=True)
    assert "consolidate.before" not in points
    thread.run(agent, "port: 7")
    assert holds("port: 6")
    assert texts((await thread.aconsolidate()).promoted) == ["port: 7"]


def killed_at(url, point):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory, faults.hooked(lambda at: at == point and die()):
        memory.scope("acme").thread("chat").run(noting(memory), "port: 1", consolidate=True, request_id="r")


@pytest.mark.parametrize("point", ["checkpoint.after", "consolidate.before", "consolidate.after"])
def test_a_killed_turn_is_consolidated_once(url, memory, point):
    assert exit_code(spawn(killed_at, url, point)) == -9
    scope, agent, points = memory.scope("acme"), noting(memory), []
    with faults.hooked(points.append):
        scope.thread("chat").run(agent)  # The flag was recorded with the request.
        assert texts(scope.learnings()) == ["port: 1"]
        state = scope.thread("chat").run(agent, "port: 1", consolidate=True, request_id="r")
    assert points.count("consolidate.after") == (point != "consolidate.after")
    assert (len(state["messages"]), scope.thread("chat").status) == (4, "idle")


def test_a_turn_keeps_its_answer_when_the_embedder_is_down(url, memory, caplog):
    with Cuaderno(url, embedder=(flaky := Flaky())) as memory:
        scope, flaky.is_down = memory.scope("acme"), True
        state = scope.thread("chat").run(noting(memory), "port: 1", consolidate=True)
        assert (state["messages"][-1].text, scope.thread("chat").status) == ("done", "idle")
        assert "was not consolidated" in caplog.text
        assert memory.consolidate_idle(NOW).failed == 1
        flaky.is_down = False
        wait_until(lambda: memory.consolidate_idle(NOW).consolidated)
        assert texts(scope.learnings()) == ["port: 1"]


def test_idle_threads_are_consolidated_once_a_change_and_no_others(url, memory, scope):
    agent = noting(memory)
    for n in range(6):
        scope.thread(f"idle {n}").run(agent, f"idle {n}: yes")
    scope.thread("waiting").run(agent, "waiting: yes!")
    for name in ("failed", "queued", "running"):
        scope.thread(name).run(agent, f"{name}: yes")
    with pytest.raises(RuntimeError):
        scope.thread("failed").run(agent, "Fail")
    scope.thread("queued").submit("nobody", "Hi")
    running = scope.thread("running").stream(agent, "Hi")

    assert memory.consolidate_idle(timedelta(minutes=1)).consolidated == 0
    assert memory.consolidate_idle(NOW, scope=["other"]).consolidated == 0
    with Cuaderno(url, embedder=FakeEmbedder()) as other, ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda each: each.consolidate_idle(NOW).consolidated, (memory, other))) == 6
    assert texts(scope.learnings()) == [f"idle {n}: yes" for n in range(6)]
    assert memory.consolidate_idle(NOW).consolidated == 0

    list(running)
    scope.thread("waiting").run(agent, Command(resume="yes"))
    scope.thread("idle 0").run(agent, "idle 0: no")
    with Cuaderno(url, embedder=FakeEmbedder(), consolidate_idle=NOW):
        wait_until(lambda: {"running: yes", "waiting: yes", "idle 0: no"} <= {*texts(scope.learnings())})
    with pytest.raises(InvalidInput, match="timedelta"):
        Cuaderno(url, consolidate_idle=10)


def command(url, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUADERNO_DATABASE_URL", url)
        patch.setattr("cuaderno.api.memory.Embedder", lambda *_: Embedder(FakeEmbedder()))
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_the_command(url, memory):
    for name in ("a", "b"):
        memory.scope("acme").thread(name).add_note("facts", f"{name}: 1")
        memory.scope("acme").thread(name).record([{"role": "user", "content": "Hi"}])
    assert "a: 1" in command(url, "consolidate", "a", "--scope", "acme")
    assert json.loads(command(url, "consolidate", "--idle", "0", "--all", "--json"))["consolidated"] == 1
    with pytest.raises(InvalidInput, match="either"):
        command(url, "consolidate")
    with pytest.raises(InvalidInput, match="minutes or off"):
        command(url, "worker", "--consolidate-idle", "soon")


@pytest.mark.parametrize("arguments", [["worker"], ["serve", "--port", "0"]], ids=" ".join)
def test_a_service_with_no_agents_consolidates(url, memory, scope, arguments):
    scope.thread("notes").add_note("facts", "port: 1")
    process = spawn(command, url, *arguments, "--consolidate-idle", "0")
    try:
        wait_until(lambda: scope.learnings() or not process.is_alive())
        assert process.is_alive()
    finally:
        process.kill()
