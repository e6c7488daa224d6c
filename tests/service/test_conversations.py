"""Conversations over HTTP, MCP and the command line."""

import json
import re

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from typer.testing import CliRunner

from cuaderno.cli.main import app

BROKEN = "my order ZX-4471 arrived broken"
SAID = [{"role": "user", "content": BROKEN, "name": "Ana"}, {"role": "assistant", "content": "Sorry."}]


def test_routes(client):
    assert client.post("/threads/a%2Fb/messages", json={"messages": SAID, "at": "2026-03-02"}).is_success
    [hit] = client.post("/search", json={"query": "ZX-4471", "limit": 1}).json()["items"]
    assert [hit[name] for name in ("thread", "role", "speaker", "text")] == ["a/b", "user", "Ana", BROKEN]
    assert hit["at"] == "2026-03-02T00:00:00Z"
    assert [each["text"] for each in client.get(f"/search/{hit['ref']}").json()["items"]] == [
        BROKEN,
        "Sorry.",
    ]
    assert client.post("/search", json={"query": "order", "since": "2026-03-03"}).json()["items"] == []
    for path in ("/threads/a%2Fb/searchable", "/searchable"):
        for searchable in (False, True):
            assert client.put(path, json={"searchable": searchable}).status_code == 204
            assert client.get(path).json() == {"searchable": searchable}
            assert bool(client.post("/search", json={"query": "order"}).json()["items"]) == searchable


async def test_mcp_recall(address, token, scope):
    scope.thread("monday").record(SAID, at="2026-03-02")
    http = httpx2.AsyncClient(headers={"x-api-key": token()})
    async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:

        async def recall(query, **options):
            return (await client.call_tool("recall", {"query": query, **options})).content[0].text

        ref = re.search(rf"- \[2026-03-02, user \(Ana\), (@\S+)\] {BROKEN}", await recall("ZX-4471"))[1]
        assert re.findall(r"\] (.*)", await recall(ref)) == [BROKEN, "Sorry."]
        assert await recall("ZX-4471", as_of="2026-03-01") == "Nothing found."


def test_commands_with_the_real_embedder(memory, url, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("COLUMNS", "200")
    said = ["la lámpara que pedí llegó rota \x1b[31m", "我下个月要搬到成都", "what is a good name for a cat?"]
    for n, text in enumerate(said):
        memory.scope("default").thread(str(n)).record([("user", text)])
    memory.close()

    def cuaderno(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    assert "Indexed 3 of 3 threads" in cuaderno("index")
    for query, text in zip(("a damaged delivery", "¿adónde me mudo?", "宠物的名字"), said, strict=True):
        hit = json.loads(cuaderno("search", query, "--json"))[0]
        assert hit["text"] == text
    assert "name for a cat" in cuaderno("search", hit["ref"], "--around")
    explained = cuaderno("search", "lámpara", "--explain")
    assert ("\\x1b[31m" in explained, "\x1b" in explained, "words" in explained) == (True, False, True)
    assert "is not searchable" in cuaderno("searchable", "off")
    assert "has opted out" in cuaderno("search", "lámpara")
