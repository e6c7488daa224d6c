import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from cuaderno import Cuaderno, tokens
from cuaderno.core.labels import Actor
from cuaderno.testing import FakeEmbedder, ScriptedModel, call
from tests.support.agents import built_in


class Listening(FakeEmbedder):
    def __init__(self):
        super().__init__()
        self.heard = []

    def _vector(self, text):
        self.heard.append(text)
        return super()._vector(text)


async def test_an_annotation_reaches_no_model_and_no_agent(url, serving):
    embedder, summarizer, judge = Listening(), ScriptedModel(lambda _: "gist"), ScriptedModel(lambda _: "?")
    script = [
        call("recall", query="private thought"),
        call("read_notes"),
        call("write_notes", content="facts: a is b"),
    ]
    model = ScriptedModel(["one", "two", "three", "four", *script, "done", "next"])
    with Cuaderno(url, embedder=embedder, judge=judge) as memory, serving(memory) as address:
        scope = memory.scope("s")
        thread, agent = scope.thread("t"), built_in(memory, model, compact_at=1_800, summarizer=summarizer)
        for turn in range(5):
            thread.run(agent, f"{turn} " + "word " * 250)
            thread.annotate("a private thought: MARKER")
        for limit in (100, 500):
            scope.remember(f"The API rate limit is {limit} requests a minute")
        seen = [thread.finish(), scope.thread("next").run(agent, "a private thought")]
        seen += [scope.recall("private thought"), scope.learnings(), memory.store.search((), limit=100)]

        headers = {
            "x-api-key": tokens.create(
                memory.checkpointer.database, Actor(("s",), "agent"), descendants=True
            ).secret
        }
        for path, methods in httpx.get(f"{address}/openapi.json").json()["paths"].items():
            if "get" in methods:
                seen.append(
                    httpx.get(address + path.format(name="t", id="0", ref="@0"), headers=headers).text
                )
        headers = {"x-api-key": tokens.create(memory.checkpointer.database, Actor(("s",), "person")).secret}
        assert "MARKER" in httpx.get(f"{address}/annotations", headers=headers).text
        http = httpx2.AsyncClient(headers=headers)
        async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:
            for tool, arguments in [
                ("recall", {"query": "private thought"}),
                ("read_notes", {"thread": "t"}),
                ("finish", {"thread": "t"}),
            ]:
                seen.append(await client.call_tool(tool, arguments))

        heard = [embedder.heard, summarizer.prompts, judge.prompts, model.prompts, thread.messages(), seen]
    assert all(heard)
    assert "MARKER" not in repr(heard)
