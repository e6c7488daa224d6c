"""The real OpenAI and Anthropic clients, through compactions, an outside write and an abandoned step."""

import json
import subprocess
import sys

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from cuaderno import InvalidInput
from cuaderno.magallanes.agent import chat_model, magallanes
from cuaderno.magallanes.demo import BRIEF, PARTS
from cuaderno.magallanes.library import Library, python_reference
from cuaderno.testing import Crash, crash_at_step
from tests.support.providers import provider

either = pytest.mark.parametrize("name", ["openai:gpt-4o", "anthropic:claude-sonnet-4-5"])


@pytest.fixture
def server(monkeypatch):
    with provider(monkeypatch) as server:
        yield server


@either
def test_a_whole_task_is_accepted(memory, scope, server, name):
    library = Library(python_reference())
    agent = magallanes(memory, library, chat_model(name), memory.middleware(compact_at=4_000))
    thread = scope.thread("t")
    for step in (3, 19):  # Each time with a call unanswered.
        with crash_at_step(step), pytest.raises(Crash):
            thread.run(agent, BRIEF if step == 19 else "Lambda expressions")
    thread.add_note("decisions", "Quote, don't paraphrase")
    state = thread.run(agent, finish=True)
    assert tuple(state["sections"]) == PARTS
    wire = json.dumps(server.requests)
    for sent in (
        "No result: the run was stopped",
        "changed from outside",
        "<reminder>",
        "Older messages were removed",
    ):
        assert sent in wire


@either
def test_the_stand_in_refuses_a_result_without_its_call(memory, server, name):
    model = chat_model(name).bind_tools(memory.tools())
    with pytest.raises(Exception, match=r"preceding call|must pair up"):
        model.invoke([HumanMessage("go"), AIMessage("ok"), ToolMessage("orphan", tool_call_id="call_1")])


def test_a_missing_client_names_its_extra(tmp_path):
    (tmp_path / "notes.md").write_text("Deploys are rolled back by hand.")
    without = "import sys; sys.modules['langchain_openai'] = None; from cuaderno.cli.main import main; main()"
    arguments = ["research", "Deploys", "--docs", tmp_path, "--model", "openai:gpt-4o"]
    done = subprocess.run([sys.executable, "-c", without, *arguments], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'cuaderno[openai]'" in done.stderr


def test_an_unknown_provider():
    with pytest.raises(InvalidInput, match="provider:name"):
        chat_model("nobody:nothing")
