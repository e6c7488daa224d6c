"""What can be checked of the manual's project without the server."""

import json
import runpy
import tomllib

from langgraph.checkpoint.base import BaseCheckpointSaver
from packaging.requirements import Requirement

from tests.langgraph_dev import project
from tests.langgraph_dev.project import FACT
from tests.support.providers import provider
from tests.support.providers.embeddings import embeddings


def wrapped(inner):
    """The server hands a graph a saver of its own class, which passes everything on."""

    class Wrapper(BaseCheckpointSaver):
        def __getattr__(self, name):
            return getattr(inner, name)

    wrapper = Wrapper(serde=inner.serde)
    for name in ("get_tuple", "put", "put_writes"):
        setattr(wrapper, name, getattr(inner, name))
    return wrapper


def test_it_loads_and_its_agent_leads_its_thread(url, database, tmp_path, monkeypatch):
    project.write(tmp_path)
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("CUADERNO_EMBEDDER", "openai:small")
    settings = json.loads((tmp_path / "langgraph.json").read_text())
    with provider(monkeypatch) as model, embeddings(monkeypatch):
        model.script = project.script
        names = runpy.run_path(str(tmp_path / "agent.py"))
        with names["memory"] as memory:
            saver, store = (
                names[settings[k]["path"].removeprefix("agent.")] for k in ("checkpointer", "store")
            )
            config = {"configurable": {"thread_id": "t", "user": "bo"}}
            graph = names[settings["graphs"]["agent"].removeprefix("agent:")](config)
            graph = graph.copy({"checkpointer": wrapped(saver), "store": store})
            graph.invoke({"messages": f"Note: {FACT}"}, config)
            thread = memory.scope("acme", "bo").thread("t")
            assert [each.agent for each in thread.briefings()] == [""]
            assert [each.text for each in thread.finish().promoted] == [FACT]


def test_our_ranges_admit_what_the_server_holds_back():
    ours = tomllib.loads((project.PAGE.parents[1] / "pyproject.toml").read_text())["project"]["dependencies"]
    held = {"opentelemetry-api": "1.45.3", "protobuf": "6.33.6", "sse-starlette": "3.8.0"}
    assert all(held[each.name] in each.specifier for each in map(Requirement, ours) if each.name in held)
