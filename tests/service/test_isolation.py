"""Two tenants act at random through every way in, with each other's names and ids."""

import asyncio
import random
from contextlib import suppress
from urllib.parse import quote

import httpx
import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langgraph.errors import EmptyInputError
from langgraph.runtime import RunControl
from langgraph.types import Command, interrupt

from cuaderno import CuadernoError
from cuaderno.runs import worker
from cuaderno.testing import call
from tests.support.agents import scripted, text_of


class Tenant:
    def __init__(self, memory, labels, marker, neighbour, address, shared_token):
        """With a `shared_token`, of the scope above, it names its own scope in a header."""
        self.memory, self.scope, self.marker, self.seen = memory, memory.scope(*labels), marker, []
        self.neighbour, self.own_token = (
            neighbour,
            self.scope.create_token(role="person", descendants=True).secret,
        )
        shared = {"x-api-key": shared_token, "cuaderno-scope": "/".join(labels)} if shared_token else {}
        self.client = httpx.Client(
            base_url=address, headers=shared or {"x-api-key": self.own_token}, timeout=60
        )

    def ids(self):
        """All that the other might guess."""
        threads = [each.id for each in (*self.scope.threads(), self.scope.thread("a"))]
        return threads, [
            each.id for each in (*self.scope.learnings(), *self.scope.annotations(), *self.scope.tokens())
        ]

    def state(self, agent):
        threads = {
            each.name: (
                each.messages(),
                each.notes(),
                each.briefings(),
                each.status,
                each.queued(),
                agent.get_state(each.config),
            )
            for each in self.scope.threads()
        }
        items = self.client.post("/store/items/search", json={}).json()
        return threads, self.scope.learnings(), self.scope.annotations(), items, self.scope.tokens()


def acts(me, agent, name, id, chance):
    memory, scope, thread, http = me.memory, me.scope, me.scope.thread(name), me.client
    text = f"{chance.choice(['note', 'pay', 'recall', 'hello'])} {me.marker}"
    plain, mine = {"configurable": {"thread_id": name}}, {"context": scope.labels}
    notes, route = f"## Facts\n- plan: {me.marker} (replaces #{id})", f"/threads/{quote(name, safe='')}"
    item = {"namespace": ["docs"], "key": name}

    def work():
        if job := worker.claim(memory._parts, thread.id, {"agent"}, 1, idle=True):
            job.run(worker.WorkerAgent(agent), RunControl())

    def mcp(name, **arguments):
        request = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        answer = http.post("/mcp", json=request, headers={"accept": "application/json, text/event-stream"})
        assert "result" in answer.json()
        return answer

    return [
        lambda: agent.invoke({"messages": text}, plain, **mine),
        lambda: asyncio.run(agent.ainvoke({"messages": text}, plain, **mine)),
        lambda: me.seen.extend(agent.stream({"messages": text}, plain, stream_mode="values", **mine)),
        lambda: agent.invoke(Command(resume=me.marker), plain, **mine),
        lambda: agent.invoke(None, plain, **mine),
        lambda: (agent.get_state(thread.config), [*agent.get_state_history(thread.config)]),
        lambda: (agent.get_state(plain), [*agent.get_state_history(plain)]),
        lambda: agent.update_state(thread.config, {"messages": text}),
        lambda: thread.run(agent, text, request_id=chance.choice([None, "1"])),
        lambda: thread.run(agent, Command(resume=me.marker)),
        lambda: (thread.submit("agent", text), work()),
        lambda: scope.adopt(name, "b"),
        lambda: thread.record([HumanMessage(text, id="m")]),
        lambda: thread.write_notes(notes),
        lambda: thread.annotate(text),
        lambda: (thread.briefing("plan", request_id=chance.choice([None, "1"])), thread.briefings()),
        lambda: (
            http.post(f"{route}/briefings", json={"text": "plan"}).text,
            http.get(f"{route}/briefings").text,
        ),
        lambda: mcp("briefing", text="plan", thread=name),
        lambda: (thread.messages(), thread.notes(), thread.error, thread.queued(), thread.annotations()),
        lambda: (thread.cancel(), thread.finish()),
        lambda: thread.delete(),
        lambda: scope.remember(f"plan: {me.marker}", thread=name),
        lambda: (scope.recall("plan", thread=name), scope.review(days=0), scope.annotations()),
        lambda: scope.history(id),
        lambda: chance.choice([scope.forget, scope.confirm, scope.restore, scope.delete_annotation])(id),
        lambda: scope.correct(id, text),
        lambda: scope.edit_annotation(id, text=text),
        lambda: http.get(route + chance.choice(["", "/messages", "/notes", "/timeline", "/annotations"])),
        lambda: http.post(route + chance.choice(["/cancel", "/finish"])),
        lambda: http.post(f"{route}/answer", json={"value": me.marker, "agent": "agent"}),
        lambda: http.put(f"{route}/notes", json={"content": notes}),
        lambda: http.request(chance.choice(["GET", "DELETE"]), chance.choice([route, f"/learnings/{id}"])),
        lambda: http.get(
            chance.choice(["/threads", "/learnings", "/annotations", f"/learnings/{id}/history"])
        ),
        lambda: http.put("/store/items", json=item | {"value": {"text": text}}),
        lambda: http.post("/store/items/search", json={"query": "hello"}),
        lambda: http.request("DELETE", "/store/items", json=item),
        lambda: mcp("write_notes", content=notes, thread=name),
        lambda: mcp(chance.choice(["read_notes", "finish"]), thread=name),
        lambda: mcp("recall", query="plan", thread=name),
        lambda: (thread.recall("plan"), thread.mark_shown([id]), thread.timeline(), scope.summaries()),
        lambda: chance.choice([thread.retry, lambda: thread.answer(me.marker)])(),
        lambda: (scope.store.put((name,), name, {"text": text}), scope.store.search(())),
        lambda: (scope.store.list_namespaces(prefix=("*",)), scope.store.search(("learnings",))),
        lambda: http.post(f"{route}/recall", json={"query": "plan"}),
        lambda: http.get(chance.choice(["/export", "/scopes", "/tokens", f"{route}/queued"])),
        lambda: http.post("/tokens", json={"name": me.marker}),
        lambda: http.delete(f"/tokens/{id}", headers={"x-api-key": me.own_token}),
        lambda: http.post(f"/learnings/{id}/restore"),
        lambda: http.request(
            *chance.choice([("GET", "/export"), ("DELETE", "/scope"), ("GET", f"{route}/notes")]),
            headers={"cuaderno-scope": chance.choice(["acme", me.neighbour]), "x-api-key": me.own_token},
        ),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_neither_sees_or_changes_what_is_the_others(memory, address, token, seed):
    @tool
    def pay() -> str:
        """Pay."""
        return interrupt("Pay?")

    def answer(prompt):
        last = prompt[-1].text
        calls = {
            "note": call("write_notes", content=f"## Facts\n- plan: {last}"),
            "pay": call("pay"),
            "recall": call("recall", query="plan"),
        }
        return (prompt[-1].type == "human" and calls.get(last.split()[0])) or "ok"

    agent, model = scripted(memory, answer, [pay], scope=lambda runtime: runtime.context)
    chance = random.Random(seed)
    tenants = [
        Tenant(
            memory, ("acme", own), marker, f"acme/{other}", address, seed and token("acme", descendants=True)
        )
        for own, marker, other in (("an", "ALPHA", "ana"), ("ana", "OMEGA", "an"))
    ]
    for _ in range(30):
        me, other = chance.sample(tenants, 2)
        before, (threads, ids), asked = other.state(agent), other.ids(), len(model.prompts)
        for _ in range(10):
            name, id = chance.choice(["a", "b", chance.choice(threads)]), chance.choice([*ids, "abcdef"])
            with suppress(CuadernoError, EmptyInputError):
                result = chance.choice(acts(me, agent, name, id, chance))()
                assert getattr(result, "status_code", 0) < 500
                me.seen.append(getattr(result, "content", result))
        assert other.marker not in repr(me.seen) + "".join(map(text_of, model.prompts[asked:]))
        assert other.state(agent) == before
    for each in tenants:
        assert each.marker in repr(each.seen)

    before = tenants[1].state(agent)
    tenants[0].scope.erase()
    assert tenants[1].state(agent) == before
