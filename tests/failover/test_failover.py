"""The promises, through failovers of a real primary to its synchronous standby."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from cuaderno import Cuaderno
from cuaderno.api import admin
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.crashes import harness
from tests.failover.cluster import ask, cluster
from tests.support.agents import built_in
from tests.support.processes import wait_until


@pytest.fixture(scope="module")
def rig():
    with harness.rig(7, cluster()) as rig:
        yield rig


def diagnosis(monkeypatch, url):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    [check] = [check for check in admin.doctor() if check.name == "failover"]
    return check.ok, check.detail


def test_a_task_goes_on_through_failovers(rig):
    task = rig.task(save_seconds=0.05)
    for way in harness.FAILOVERS[3], harness.FAILOVERS[1]:
        task.fail_over(way)
    task.complete()
    assert harness.failovers(rig) == 2


@pytest.mark.parametrize("ending", ["cancel", "terminate"])
def test_a_commit_that_only_the_primary_has_is_not_reported_done(rig, ending):
    """A repeat of this call finds nothing left to write."""
    servers, thread = rig.server, rig.memory.scope("s").thread(ending)
    thread.add_note("facts", "here")
    servers.stall_replication()
    with ThreadPoolExecutor() as executor:
        deleting = executor.submit(thread.delete)
        wait_until(servers.unconfirmed)
        first = servers.unconfirmed()
        ask(servers.primary, f"SELECT pg_{ending}_backend({first[0][0]})")
        wait_until(lambda: deleting.done() or servers.unconfirmed() not in ([], first))
        done_too_soon = deleting.done()
        servers.fail_over()
        deleting.result()
    assert not done_too_soon
    assert ending not in [each.name for each in rig.memory.scope("s").threads()]


def test_an_old_primary_that_comes_back_confirms_nothing_and_is_reported(rig, monkeypatch):
    servers = rig.server
    assert diagnosis(monkeypatch, servers.url) == (True, "commits wait for a standby; 1 connected")
    assert "this is a standby" in diagnosis(monkeypatch, servers.standby.url)[1]
    servers.promote()
    assert "no synchronous standby is connected" in diagnosis(monkeypatch, servers.url)[1]
    old = servers.standby
    old.start()
    assert "each act as the primary" in diagnosis(monkeypatch, servers.url)[1]
    url = f"host={old.data},{servers.primary.data} user=postgres"
    with Cuaderno(url, embedder=FakeEmbedder()) as memory, ThreadPoolExecutor() as executor:
        writing = executor.submit(memory.scope("s").thread("late").add_note, "facts", "here")
        wait_until(lambda: writing.done() or servers.unconfirmed(old))
        assert not writing.done()
        servers.rejoin()
        writing.result()
    assert "here" in rig.memory.scope("s").thread("late").notes()


def test_the_harness_and_the_doctor_notice_an_asynchronous_standby(monkeypatch):
    with harness.rig(7, cluster(synchronous=False)) as rig:
        assert "can lose saved steps" in diagnosis(monkeypatch, rig.server.url)[1]
        task = rig.task()
        rig.server.wait_for_standby()
        rig.server.stall_replication()
        assert task.kill_at("tool", 3)
        rig.server.promote()
        with pytest.raises(harness.Broken, match=r"same call id|is lost"):
            task.complete()


def gated(memory):
    """An agent that notes that it has started, and answers once its input is the path of a file."""

    def answer(prompt):
        gate = Path(prompt[-1].text)
        gate.with_suffix(".started").touch()
        wait_until(gate.exists)
        return "done"

    return built_in(memory, ScriptedModel(answer))


def test_a_server_and_a_worker_go_on_unasked(rig, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    environment = os.environ | {"CUADERNO_DATABASE_URL": rig.server.url}

    def status(name):
        return client.get(f"/threads/{name}").json().get("status")

    def listening():
        with suppress(httpx.TransportError):
            return client.get("/healthz")

    def submit(name):
        body = {"agent": "gated", "input": str(tmp_path / name), "request_id": name}
        wait_until(lambda: client.post(f"/threads/{name}/submit", json=body).is_success)

    with ExitStack() as stack:
        processes = []
        for command in (
            ["serve", "--port", str(port)],
            ["worker", "--agent", "gated=tests.failover.test_failover:gated"],
        ):
            command = [sys.executable, "-m", "cuaderno", *command]
            processes.append(stack.enter_context(subprocess.Popen(command, env=environment)))
            stack.callback(processes[-1].kill)
        create = [sys.executable, "-m", "cuaderno", "token", "create", "--scope", "acme", "--role", "person"]
        token = subprocess.check_output(create, env=environment, text=True).strip()
        client = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"x-api-key": token}, timeout=60)
        )
        wait_until(listening, every=0.2)
        submit("during")
        wait_until((tmp_path / "during.started").exists)
        rig.server.promote(frozen=True)
        (tmp_path / "during").touch()
        rig.server.rejoin()
        (tmp_path / "after").touch()
        submit("after")
        for name in ("during", "after"):
            wait_until(lambda name=name: status(name) == "idle", every=0.2)
            assert len(client.get(f"/threads/{name}/messages").json()["items"]) == 2
        assert [process.poll() for process in processes] == [None, None]
