"""What only a remote call has to get right: names in URLs, messages, batches, pages, loops and forks."""

import asyncio
import dataclasses
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage, ToolMessage
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from cuaderno_client import Conflict, CuadernoError, Forbidden, InvalidInput, Message, NotFound
from tests.client.proxy import HOLD_ANSWER, LOSE_ANSWER, Reply
from tests.service.agents import working
from tests.support.agents import echo

NAMES = [
    ".",
    "..",
    "../me",
    "a/b",
    "a%2Fb",
    "%",
    "50% off?#&",
    " a ",
    "笔记本/任务",
    "a\r\nb: c",
    "\\",
    "😀" * 256,
]


def test_any_text_is_a_label_and_a_name(client, tenant, served):
    for name in NAMES:
        client.scope(*tenant.labels, name).thread(name).record([("user", name)])
        [thread] = served.scope(*tenant.labels, name).threads()
        assert (thread.name, thread.messages()[0].text) == (name, name)
    children = client.scope().scopes()
    assert {(each.labels[1], each.threads()[0].name) for each in children} == {(each, each) for each in NAMES}


def test_an_id_never_reaches_another_route(client, tenant):
    tenant.remember("region: west")
    for id in ("..", "../scope", "%2e%2e/scope", "?", "a/history"):
        with pytest.raises((NotFound, InvalidInput)):
            client.scope().forget(id)
    for id in ("", None):
        with pytest.raises(InvalidInput, match="An id is text"):
            client.scope().forget(id)
    assert len(tenant.learnings()) == 1


def test_cancelling_an_unused_thread_does_nothing_as_locally(client, tenant):
    for scope in (tenant, client.scope()):
        scope.thread("unused").cancel()
    assert tenant.threads() == []


def test_a_scope_without_labels_is_the_tokens(client, tenant):
    own = client.scope()
    assert (own.labels, own.role, own.namespace) == (tenant.labels, "person", tenant.namespace)
    assert (own.thread("unused").id, own.thread("t").scope) == (tenant.thread("unused").id, own)
    own.thread("unused").delete()
    assert (own.thread("unused").status, own.thread("unused").error, client.me().descendants) == (
        "new",
        None,
        True,
    )
    with pytest.raises(Forbidden):
        client.scope("somebody else").learnings()
    with pytest.raises(Forbidden):
        own.as_agent().annotations()


def test_other_libraries_messages_are_kept_as_they_are_locally(client, tenant):
    call = {"name": "look", "args": {"at": "it"}, "id": "c1"}
    function = {"id": "c2", "type": "function", "function": {"name": "look", "arguments": '{"at": 2}'}}
    given = [
        "Bare text",
        ("assistant", "A pair"),
        {"role": "user", "content": [{"type": "text", "text": "A"}, {"type": "image", "url": "x"}, "B"]},
        SystemMessage("Be brief"),
        HumanMessage("Hola", name="Ana"),
        AIMessage("", tool_calls=[call], response_metadata={"model": "m"}),
        ToolMessage("It failed", tool_call_id="c1", status="error", artifact={"code": 1}),
    ]
    thread = client.scope().thread("remote")
    thread.record(given)
    assert "id" not in given[2]
    tenant.thread("local").record(given)
    stored, expected = tenant.thread("remote").messages(), tenant.thread("local").messages()
    assert [each.model_dump(exclude={"id"}) for each in stored] == [
        each.model_dump(exclude={"id"}) for each in expected
    ]
    for ours, theirs in zip(thread.messages(), stored, strict=True):
        for name in ("text", *(each.name for each in dataclasses.fields(Message))):
            assert getattr(ours, name) == getattr(theirs, name, getattr(Message("", "", ""), name))

    output = [{"type": "output_text", "text": "Done", "annotations": []}]
    thread.record(
        [
            AIMessageChunk("A chunk"),
            ChatCompletionMessage(role="assistant", content=None, tool_calls=[function]),
            ResponseFunctionToolCall(type="function_call", call_id="c3", name="look", arguments='{"at": 3}'),
            ResponseOutputMessage(
                id="m1", type="message", role="assistant", status="completed", content=output
            ),
            ("user", "Half a pair: \ud83d"),
        ]
    )
    added = thread.messages(after=stored[-1].id)
    assert [(each.type, each.text, [c["args"] for c in each.tool_calls]) for each in added] == [
        ("ai", "A chunk", []),
        ("ai", "", [{"at": 2}]),
        ("ai", "", [{"at": 3}]),
        ("ai", "Done", []),
        ("human", "Half a pair: \ufffd", []),
    ]


def test_every_form_of_message_replaces_itself_when_sent_again(far, proxy, tenant):
    given = [
        dumpd(HumanMessage("Serialised")),
        {"type": "message", "role": "assistant", "content": "No id", "id": "__fake_id__"},
        {"type": "item_reference", "id": "msg_1"},
        {"type": "local_shell_call_output", "id": "call_1", "output": "ok"},
    ]
    proxy.faults[:] = [LOSE_ANSWER]
    far.thread("remote").record(given)
    tenant.thread("local").record(given)
    ours, theirs = (
        [m.model_dump(exclude={"id"}) for m in tenant.thread(t).messages()] for t in ("remote", "local")
    )
    assert (ours, len(ours)) == (theirs, 4)


def test_a_message_that_was_read_can_be_redacted(client):
    thread = client.scope().thread("t")
    thread.record([("user", "My card is 4111")])
    redacted = dataclasses.replace(thread.messages()[0], content="My card is gone")
    thread.record([redacted])
    assert thread.messages() == [redacted]


def test_a_long_record_goes_in_batches_and_comes_back_in_pages(far, proxy):
    thread = far.thread("t")
    thread.set_searchable(False)
    said = [*map(str, range(1_003)), *["界" * 150_000] * 3]
    thread.record([("user", each) for each in said])
    assert [method for method, *_ in proxy.seen].count("POST") == 3
    found = thread.messages()
    assert [each.text for each in found] == said
    assert thread.messages(after=found[0].id, limit=1_001) == found[1:1_002]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ("text", "a list of messages, not str"),
        (["fine", 3], "not int"),
        (["fine", ("user", "x" * 1_000_000)], "Message 2 has 1,000,0"),
        (["fine", {"role": "user", "content": b"x"}], "it holds a bytes"),
    ],
    ids=["no list", "no message", "too long", "no JSON"],
)
def test_bad_messages_are_refused_before_any_is_sent(far, proxy, messages, cause):
    with pytest.raises(InvalidInput, match=cause):
        far.thread("t").record(messages)
    assert proxy.seen == []


def test_lists_page_by_themselves(client, tenant, monkeypatch):
    for module in ("remote", "store"):
        monkeypatch.setattr(f"cuaderno_client.{module}.PAGE", 2)
    for number in range(5):
        tenant.remember(f"note {number}", kind="episode")
        tenant.thread("t").add_note("facts", f"key {number}: value")
        tenant.store.put((f"n{number}",), "key", {"n": number})
    scope = client.scope()
    for span in ({}, {"limit": 3}, {"limit": 4, "offset": 1}, {"limit": 9, "offset": 4}, {"offset": 9}):
        assert [each.id for each in scope.learnings(**span)] == [each.id for each in tenant.learnings(**span)]
        assert scope.store.list_namespaces(**span) == tenant.store.list_namespaces(**span)
    assert [each.number for each in scope.thread("t").timeline(after=1)] == [2, 3, 4, 5]
    assert len(scope.store.search((), limit=5)) == 5
    with pytest.raises(InvalidInput, match="full stop"):
        scope.store.get(("a.b",), "key")


def test_a_newer_servers_fields_and_errors(far, proxy, tenant):
    tenant.remember("region: west")
    [known] = far.learnings()
    item = json.loads(json.dumps(dataclasses.asdict(known), default=str))
    item["colour"] = item["evidence"][0]["colour"] = "red"
    proxy.faults[:] = [
        Reply(200, json.dumps({"items": [item], "next_offset": None, "total": 1}).encode()),
        Reply(409, b'{"error": "Frozen", "detail": "It is frozen.", "until": 3}'),
        Reply(500, b'{"error": "Internal", "detail": "See the log."}'),
    ]
    assert far.learnings() == [known]
    with pytest.raises(Conflict, match="It is frozen"):
        far.learnings()
    with pytest.raises(CuadernoError, match="See the log"):
        far.learnings()


def test_events_follow_a_worker(client, served):
    thread = client.scope().thread("t")
    with pytest.raises(NotFound):
        next(thread.events())
    thread.submit("echo", {"messages": HumanMessage("Hello")})
    events = thread.events()
    assert next(each for each in events if each.kind == "summary").summary.status == "queued"
    with working(served, {"echo": lambda memory: echo(memory)[0]}):
        updates = list(events)
    first, second = [each.message for each in updates if each.message]
    assert (first.text, second.text, updates[-1].summary.status) == ("Hello", "echo Hello", "idle")
    assert next(thread.events(after=first.id)).message == second


def test_async_calls_use_no_threads_and_belong_to_no_loop(client, tenant):
    scope, id = client.scope(), tenant.remember("region: west").id

    async def many():
        asyncio.get_running_loop().run_in_executor = None
        found = await asyncio.gather(*(scope.alearnings() for _ in range(5)))
        return {each.id for [each] in found}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: asyncio.run(many()), range(4))) == [{id}] * 4
    assert client._remote.connections._by_loop == {}


async def test_a_call_that_waits_holds_up_no_other_and_can_be_cancelled(far, proxy):
    proxy.faults[:] = [HOLD_ANSWER]
    held = asyncio.create_task(far.alearnings())
    while not proxy.seen:
        await asyncio.sleep(0.005)
    assert await far.athreads() == []
    held.cancel()
    with pytest.raises(asyncio.CancelledError):
        await held
    assert len(proxy.seen) == 2


FORKING = """
import os, sys
from cuaderno_client import Client

scope = Client(*sys.argv[1:], retries=0, timeout=20).scope()
scope.thread("parent").notes()
name = "parent" if (child := os.fork()) else "child"
assert all(name in scope.thread(name).notes() for _ in range(10))
assert not child or os.waitpid(child, 0)[1] == 0
"""


def test_a_forked_child_never_reads_its_parents_answers(address, token, tenant):
    for name in ("parent", "child"):
        tenant.thread(name).add_note("facts", f"who: {name}")
    assert subprocess.run([sys.executable, "-c", FORKING, address, token]).returncode == 0
