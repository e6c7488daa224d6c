"""Marks and history over HTTP and MCP."""

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.service.test_access import said

OLD, NEW = "log retention in Loki: 30 days", "log retention in Loki is 60 days"


def test_an_agent_replaces_over_http_and_the_past_stays(address, token, client, scope):
    with httpx.Client(base_url=address, headers={"authorization": f"Bearer {token(role='agent')}"}) as agent:
        old = agent.post("/learnings", json={"text": OLD, "at": "2026-01-10"}).json()
        mark = f"#{old['id'][:6]}"
        assert (
            f"{mark}] {OLD}"
            in agent.put("/threads/t/notes", json={"content": f"facts: {NEW}"}).json()["reply"]
        )
        agent.put("/threads/t/notes", json={"content": f"facts: {NEW} (replaces {mark})"})
        [replaced] = agent.post("/threads/t/finish", json={}).json()["replaced"]
        assert (replaced["id"], replaced["periods"][0]["ended_by"]) == (old["id"], "agent")

    def recalled(**when):
        return [
            each["text"] for each in client.post("/recall", json={"query": "Loki", **when}).json()["items"]
        ]

    assert recalled() == recalled(since="2026-01-11") == [NEW]
    assert recalled(as_of="2026-01-10") == recalled(until="2026-02-01T00:00:00Z") == [OLD]
    refused = client.post("/recall", json={"query": "Loki", "as_of": "last week"})
    assert (refused.is_client_error, "as_of" in refused.text) == (True, True)


async def test_marks_and_replies_over_mcp(address, token, memory, scope):
    old = memory.scope(*scope.labels, role="agent").remember(OLD)
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token()}"})
    async with http, Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client:
        assert "(replaces #id)" in client.instructions
        mark = f"#{old.id[:6]}"
        assert mark in (await said(client, "recall", query="Loki"))[1]
        assert mark in (await said(client, "write_notes", thread="t", content=f"facts: {NEW}"))[1]
        await said(client, "write_notes", thread="t", content=f"facts: {NEW} (replaces {mark})")
        assert "replaced 1" in (await said(client, "finish", thread="t"))[1]
        [new] = scope.learnings()
        _, reply = await said(client, "remember", text=f"Loki is gone (withdraws #{new.id[:6]})")
        assert (reply.startswith("No longer held"), NEW in reply, scope.learnings()) == (True, True, [])


async def test_two_mcp_clients_with_one_token_each_add_an_entry(address, token, scope):
    headers, start = {"authorization": f"Bearer {token()}"}, "## Facts\n- region: west"
    scope.thread("default").write_notes(start)
    async with httpx2.AsyncClient(headers=headers) as first, httpx2.AsyncClient(headers=headers) as second:
        one, two = (Client(streamable_http_client(f"{address}/mcp", http_client=e)) for e in (first, second))
        async with one, two:
            for each in (one, two):
                await said(each, "read_notes")
            await said(one, "write_notes", content=f"{start}\n- port: 81")
            await said(two, "write_notes", content=f"{start}\n- cache: Redis")
    assert scope.thread("default").notes() == f"{start}\n- port: 81\n- cache: Redis"


def test_an_answer_does_not_grow_with_a_facts_evidence(client, scope):
    def size_after(tasks):
        for number in tasks:
            scope.remember(OLD, thread=f"task {number}", topic=f"goal {number}")
        answers = client.post("/recall", json={"query": "Loki"}), client.get("/learnings")
        for answer in answers:
            [hit] = answer.json()["items"]
            assert (hit["evidence_count"], hit["evidence"][-1]["thread"]) == (number - 99, f"task {number}")
        return sum(len(answer.content) for answer in answers)

    assert size_after(range(100, 120)) > size_after(range(120, 300)) * 0.95
