"""The manual's project under the real server. `make langgraph-dev` installs that and runs these."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from cuaderno import Cuaderno
from tests.langgraph_dev import project
from tests.langgraph_dev.project import FACT
from tests.support.processes import wait_until
from tests.support.providers import provider
from tests.support.providers.embeddings import embeddings

BIN = Path(os.environ["SERVER_VENV"]).absolute() / "bin"
OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}


@contextmanager
def served(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    # With a key of LangSmith's, the server would report its use.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LANG") or k == "LANG"} | OFFLINE

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/ok").is_success

    command = [BIN / "langgraph", "dev", "--no-browser", "--no-reload", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            wait_until(is_up, every=0.2)
            yield get_sync_client(url=address, api_key=None)
        finally:
            server.terminate()


@pytest.fixture
def model(url, tmp_path, monkeypatch):
    project.write(tmp_path)
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("CUADERNO_EMBEDDER", "openai:small")
    with provider(monkeypatch) as model, embeddings(monkeypatch):
        model.script = project.script
        yield model


def cuaderno(*arguments):
    return subprocess.check_output([BIN / "cuaderno", *arguments, "--scope", "acme/bo"], text=True)


def test_notes_outlast_the_server_and_brief_the_next_thread(model, tmp_path):
    def say(thread, text, user="bo"):
        assistant = client.assistants.create("agent", context={"user": user})["assistant_id"]
        client.runs.wait(thread, assistant, input={"messages": text})
        return str(model.requests[-1])

    def new():
        return client.threads.create()["thread_id"]

    with Cuaderno() as memory:
        scope = memory.scope("acme", "bo")
        with served(tmp_path) as client:
            say(first := new(), "Note: a guess: east")
            say(first, f"Note: {FACT}")
            assert scope.thread(first).notes() == f"## Facts\n- {FACT}"
            assert [each.agent for each in scope.thread(first).briefings()] == ["", ""]
            client.store.put_item(["pets"], "cat", {"text": "The cat sleeps"})
            assert memory.store.get(("pets",), "cat")

        with served(tmp_path) as client:
            assert FACT in client.threads.get_state(first)["values"]["notebook"]["text"]
            assert client.threads.get_history(first)
            assert client.store.search_items(["pets"], query="cat")["items"][0]["key"] == "cat"
            assert FACT in cuaderno("consolidate", first)
            second = new()
            assert FACT in say(second, "Which region is the shop in?")
            assert FACT not in say(new(), "Which region is the shop in?", user="ana")

            client.threads.update_state(second, {"notebook": "## Facts\n- opening time: nine"})
            cuaderno("finish", second)
            assert scope.thread(second).status == "finished"
            assert {each.text for each in scope.learnings()} == {FACT, "opening time: nine"}
            with pytest.raises(Exception, match="Forbidden"):
                client.runs.wait(first, "agent", input={"messages": "Hello"}, context={"user": "ana"})
            client.threads.delete(second)
            assert [each.name for each in scope.threads()] == [first]
