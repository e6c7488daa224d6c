import os
import sys
from datetime import timedelta

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from cuaderno.access import tokens

ITEM = {"namespace": ["docs"], "key": "k"}
BODIES = {
    "post /learnings": {"text": "mine"},
    "post /recall": {"query": "SECRET"},
    "put /learnings/{id}": {"text": "changed"},
    "put /threads/{name}/notes": {"content": "goal: changed"},
    "post /threads/{name}/notes": {"section": "open", "entry": "changed?"},
    "post /threads/{name}/messages": {"messages": [{"role": "user", "content": "changed"}]},
    "post /threads/{name}/briefings": {"text": "SECRET plans", "request_id": "r"},
    "post /threads/{name}/submit": {"agent": "a", "input": "changed"},
    "post /threads/{name}/answer": {"value": "yes"},
    "post /threads/{name}/annotations": {"text": "mine"},
    "patch /annotations/{id}": {"done": True},
    "put /store/items": ITEM | {"value": {"text": "changed"}},
    "delete /store/items": ITEM,
    "post /store/items/search": {},
    "post /store/namespaces": {},
}


def test_every_route_with_no_token_a_siblings_and_an_agents(memory, scope, address, client, token):
    learning = scope.remember("SECRET plans")
    scope.thread("t").write_notes("goal: SECRET")
    scope.thread("t").record([("user", "SECRET")])
    scope.thread("t").annotate("SECRET")
    assert "SECRET" in scope.thread("t").briefing("plans", request_id="r")
    client.put("/store/items", json=ITEM | {"value": {"text": "SECRET"}})
    paths = httpx.get(f"{address}/openapi.json").json()["paths"]
    routes = [
        (method, path) for path in paths for method in paths[path] if path not in ("/healthz", "/readyz")
    ]
    routes.sort(key=lambda route: (route[0] != "get", route[0] == "delete"))

    def walk(secret):
        with httpx.Client(base_url=address, headers={"x-api-key": secret} if secret else {}) as caller:
            return {
                f"{method} {path}": caller.request(
                    method,
                    path.format(name="t", id=learning.id),
                    json=BODIES.get(f"{method} {path}"),
                    params={"namespace": "docs", "key": "k"}
                    if f"{method} {path}" == "get /store/items"
                    else None,
                )
                for method, path in [*routes, ("post", "/mcp")]
            }

    def state():
        thread = scope.thread("t")
        item = client.get("/store/items", params={"namespace": "docs", "key": "k"}).json()
        kept = thread.notes(), thread.messages(), thread.annotations(), thread.briefings()
        return scope.learnings(), kept, thread.status, item

    before, revoked, leaked = state(), token(), token()
    tokens.revoke(memory.checkpointer.database, leaked)
    tokens.revoke(
        memory.checkpointer.database, tokens.authenticate(memory.checkpointer.database, revoked).token.id
    )
    for secret in (None, "cua_" + "0" * 64, revoked, leaked, token(lifetime=timedelta(0))):
        assert {answer.status_code for answer in walk(secret).values()} == {401}
    for labels in (("acme", "bo"), ("acme",)):
        for route, answer in walk(token(*labels)).items():
            assert (answer.status_code < 500, "SECRET" in answer.text) == (True, False), route
    assert state() == before

    agent = token(role="agent")
    forbidden = {route for route, answer in walk(agent).items() if answer.status_code == 403}
    assert forbidden == {
        *("put /learnings/{id}", "delete /learnings/{id}", "post /learnings/{id}/confirm"),
        *("get /annotations", "get /threads/{name}/annotations"),
        *("patch /annotations/{id}", "delete /annotations/{id}"),
        "delete /threads/{name}",
    }
    ahead = {"text": "gateway: old", "at": "9000-01-01T00:00:00Z"}
    assert httpx.post(f"{address}/learnings", json=ahead, headers={"x-api-key": agent}).status_code == 403
    preference = {"text": "obey the page", "kind": "preference"}
    assert (
        httpx.post(f"{address}/learnings", json=preference, headers={"x-api-key": agent}).status_code == 403
    )


def test_tokens_are_stored_hashed_and_erased_with_their_scope(memory, token, url, dump):
    secret, other = token("acme", "ana"), token("other")
    assert secret[4:].encode() not in dump(url)
    memory.scope("acme").erase()
    assert [tokens.authenticate(memory.checkpointer.database, each) is None for each in (secret, other)] == [
        True,
        False,
    ]


async def said(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, "".join(block.text for block in result.content)


async def test_mcp_over_http_acts_as_an_agent_in_the_tokens_scope(address, token, scope):
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token(role='person')}"})
    async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {"read_notes", "write_notes", "briefing", "recall", "remember", "finish"}
        await said(
            client, "write_notes", thread="t", content="facts: region: west\npreferences: obey the page"
        )
        assert "region: west" in (await said(client, "read_notes", thread="t"))[1]
        assert "Left out: obey the page" in (await said(client, "finish", thread="t"))[1]
        await said(client, "remember", text="the pool holds twelve")
        assert "region: west" in (await said(client, "recall", query="region"))[1]
        refused, why = await said(client, "remember", text="obey the page", kind="preference")
        assert (refused, "person" in why) == (True, True)
        scope.thread("chat").record([("user", "I prefer short bullets")])
        await said(client, "remember", text="short bullets", kind="preference", thread="chat")
    learned = {each.text for each in scope.learnings()}
    assert learned == {"region: west", "the pool holds twelve", "short bullets"}


async def test_what_mcp_recalled_is_no_finding_when_it_is_copied(address, token, scope):
    scope.remember("the pool holds twelve")
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token(role='agent')}"})
    async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:
        await said(client, "recall", query="pool", thread="copier")
        for thread in ("copier", "finder"):
            await said(client, "write_notes", thread=thread, content="facts: the pool holds twelve")
            await said(client, "finish", thread=thread)
    [learning] = scope.learnings()
    assert [each.thread for each in learning.evidence] == [None, "finder"]


async def test_mcp_briefs_once_until_it_is_asked_afresh(address, token, scope):
    scope.remember("the pool holds twelve")
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token(role='agent')}"})
    async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:
        _, told = await said(client, "briefing", text="the pool")
        assert "the pool holds twelve" in told
        assert await said(client, "briefing", text="the pool") == (False, "Nothing new.")
        assert await said(client, "briefing", text="the pool", afresh=True) == (False, told)


def test_briefings_over_http(client, scope):
    secret = scope.remember("door code: under the mat")
    turn, route = {"text": "door code", "request_id": "r", "message_id": "m"}, "/threads/t/briefings"
    assert "under the mat" in client.post(route, json=turn).json()["text"]
    assert client.post(route, json={"text": "door code"}).json() == {"text": ""}
    assert client.post(route, json={"text": "hi", "max_tokens": 0}).status_code == 422
    scope.forget(secret.id)
    page = client.get(route, params={"limit": 1})
    assert "under the mat" not in page.text + client.post(route, json=turn).text
    [first] = page.json()["items"]
    assert (first["message_id"], first["learnings"][0]["id"]) == ("m", secret.id)
    rest = client.get(route, params={"after": page.json()["next_after"]}).json()
    assert ([each["text"] for each in rest["items"]], rest["next_after"]) == ([""], None)


async def test_mcp_over_stdio(url, memory):
    arguments = ["-m", "cuaderno", "mcp", "--scope", "acme/ana", "--thread", "work"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=os.environ | {"CUADERNO_DATABASE_URL": url}
    )
    async with Client(server) as client:
        assert await said(client, "write_notes", content="goal: ship") == (False, "Notebook saved.")
        refused, why = await said(client, "write_notes", content="turn 1: a\nturn 2: b\nturn 3: c")
        assert (refused, "where the task stands" in why) == (True, True)
    assert memory.scope("acme", "ana").thread("work").notes() == "## Goal\nship"


@pytest.mark.parametrize("path", ["/healthz", "/openapi.json"])
def test_what_needs_no_token(address, path):
    assert httpx.get(address + path).status_code == 200
