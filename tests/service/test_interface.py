"""What the front ends share: they hold no logic, ignore no option, and repeat nothing on a retry."""

import ast
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseReasoningItem

import cuaderno
from cuaderno import Conflict, InvalidInput, NotFound
from cuaderno.core.text import tokens
from cuaderno.integrations.mcp import mcp_server
from cuaderno.models import cross_encoders

SAID = {"type": "output_text", "text": "It is sunny", "annotations": []}
ITEMS = [
    {"role": "developer", "content": "Be brief", "id": "d"},
    {
        "type": "message",
        "role": "user",
        "id": "u",
        "content": [
            {"type": "input_text", "text": "Always answer in haiku"},
            {"type": "input_image", "file_id": "f"},
        ],
    },
    {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "Ponder"}]},
    {
        "type": "function_call",
        "id": "fc",
        "call_id": "c1",
        "name": "weather",
        "arguments": '{"city": "Lima"}',
    },
    {
        "type": "function_call_output",
        "id": "out",
        "call_id": "c1",
        "output": [{"type": "input_text", "text": "21 C"}],
    },
    {"type": "function_call", "id": "cut", "call_id": "c2", "name": "weather", "arguments": '{"ci'},
    {"type": "custom_tool_call", "id": "ct", "call_id": "c3", "name": "sql", "input": "SELECT 1"},
    {"type": "computer_call", "id": "cc", "call_id": "c4", "action": {"type": "screenshot"}},
    {
        "type": "computer_call_output",
        "id": "shot",
        "call_id": "c4",
        "output": {"type": "computer_screenshot"},
    },
    {"type": "web_search_call", "id": "ws", "status": "completed", "action": {"query": "Lima"}},
    {"type": "mcp_approval_request", "id": "ask", "name": "pay", "arguments": "{}", "server_label": "bank"},
    {"type": "message", "role": "assistant", "id": "a", "status": "completed", "content": [SAID]},
    {
        "type": "message",
        "role": "assistant",
        "id": "no",
        "content": [{"type": "refusal", "refusal": "I can't"}],
    },
]


@pytest.fixture(autouse=True)
def _no_nli(monkeypatch):
    monkeypatch.setattr(cross_encoders.shared_nli, "infer", lambda *_: None)


def test_no_front_end_reaches_into_what_is_private():
    found = [
        f"{file.name}:{node.lineno} {ast.unparse(node)}"
        for folder in ("cli", "server", "integrations", "magallanes")
        for file in (Path(cuaderno.__file__).parent / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.endswith("__")
        if ast.unparse(node.value) not in ("self", "cls", "os")
    ]
    assert found == []


def test_responses_items_are_recorded_and_a_retry_adds_nothing(scope, client):
    thread = scope.thread("t")
    assert client.post("/threads/t/messages", json={"messages": ITEMS}).status_code == 204
    found = {each.id: each for each in thread.messages()}
    assert list(found) == [each["id"] for each in ITEMS]
    assert [each.type for each in found.values()] == [
        "system",
        "human",
        "ai",
        "ai",
        "tool",
        "ai",
        "ai",
        "ai",
        "tool",
        "ai",
        "ai",
        "ai",
        "ai",
    ]
    assert [found[id].text for id in ("u", "rs", "out", "ws", "a", "no")] == [
        "Always answer in haiku",
        "",
        "21 C",
        "",
        "It is sunny",
        "I can't",
    ]
    assert [
        (call["name"], call["args"], call["id"])
        for each in found.values()
        for call in getattr(each, "tool_calls", ())
    ] == [
        ("weather", {"city": "Lima"}, "c1"),
        ("sql", {"input": "SELECT 1"}, "c3"),
        ("computer", {"action": {"type": "screenshot"}}, "c4"),
    ]
    assert (found["out"].tool_call_id, found["cut"].invalid_tool_calls[0]["args"]) == ("c1", '{"ci')
    assert (found["u"].content[1], found["rs"].content) == (ITEMS[1]["content"][1], [ITEMS[2]])

    notes = '## Preferences\n- answer in haiku (said: "Always answer in haiku")'
    scope.as_agent().thread("t").write_notes(notes)
    [wish] = thread.finish().promoted
    scope.forget(wish.id)
    thread.record(ITEMS)
    assert (thread.messages(), thread.status) == (list(found.values()), "finished")
    assert scope.thread("t").recorded(["a", "new", "u"]) == ["a", "u"]
    # Had the person said it again after the forget, it would be kept again.
    scope.as_agent().thread("t").write_notes(notes.replace("answer in haiku (", "Answer in haiku. ("))
    assert thread.finish().promoted == ()


def test_openais_objects_and_items_without_an_id_of_their_own(scope):
    thread, call = (
        scope.thread("t"),
        {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}},
    )
    thread.record(
        [
            ResponseReasoningItem(id="rs", type="reasoning", summary=[]),
            ResponseFunctionToolCall(
                id="__fake_id__", type="function_call", call_id="c", name="f", arguments=""
            ),
            ResponseOutputMessage(
                id="__fake_id__", type="message", role="assistant", status="completed", content=[SAID]
            ),
            {"type": "item_reference", "id": "rs"},
            {"type": "local_shell_call_output", "id": "rs", "output": "done"},
            ChatCompletionMessage(role="assistant", content=None, tool_calls=[call]),
            {"type": "human", "content": "As LangChain writes it"},
        ]
    )
    assert [each.text for each in thread.messages()] == [
        "",
        "",
        "It is sunny",
        "",
        "done",
        "",
        "As LangChain writes it",
    ]
    for wrong, cause in (
        ({"type": "function_call", "name": "f"}, "call_id"),
        ({"type": "function_call", "call_id": "c", "name": 1, "arguments": "{}"}, "name"),
        ({"type": "function_call_output", "output": "x"}, "call_id"),
        ({"role": "user", "content": [{"type": "input_text"}]}, "text"),
        ({"type": "banana", "content": "x"}, "banana"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            thread.record([("user", "Not kept"), wrong])
    assert len(thread.messages()) == 7


def test_a_retry_of_remember_or_annotate_adds_nothing(memory, scope):
    with ThreadPoolExecutor(4) as threads:
        kept = set(
            threads.map(lambda _: scope.remember("We sailed", kind="episode", request_id="1").id, range(4))
        )
    assert [each.id for each in scope.learnings()] == list(kept)
    agent = scope.as_agent()
    first, again = (agent.remember("region: west", request_id="2") for _ in range(2))
    assert (again.evidence_count, again.reply) == (1, first.reply)
    assert memory.scope("other").remember("region: east", request_id="2").live
    with pytest.raises(InvalidInput, match="something else"):
        agent.remember("region: east", request_id="2")
    scope.forget(first.id)
    with pytest.raises(NotFound, match="forgotten since"):
        agent.remember("region: west", request_id="2")

    for name in "tu":
        scope.thread(name).record([("user", "Hello")])
    note = scope.thread("t").annotate("Private", id="n1")
    assert [scope.thread("t").annotate("Private", id="n1")] == scope.annotations() == [note]
    for thread, text in (
        (scope.thread("t"), "Other"),
        (scope.thread("u"), "Private"),
        (agent.thread("t"), "Private"),
    ):
        with pytest.raises(Conflict):
            thread.annotate(text, id="n1")
    with pytest.raises(InvalidInput):
        scope.thread("t").annotate("Private", id="../x")


def test_recall_filters_before_it_takes_the_best(scope, client):
    for number in range(30):
        scope.remember(f"export{number}: the nightly export is slow", topic="Jobs")
    rare = scope.remember("The replica lags at night", topic="jobs", at="2025-01-01")
    assert scope.recall("nightly export", topic="ＤＡＴＡ ") == []
    scope.remember(rare.text, topic="Data", at="2025-01-01")
    assert [each.id for each in scope.recall("nightly export", topic="ＤＡＴＡ ", limit=1)] == [rare.id]
    assert scope.recall("nightly export", topic="data", kind="decision") == []
    assert scope.recall("nightly export", topic="data", since="2025-06-01") == []
    best = scope.recall("replica lags", limit=5)
    assert scope.recall("replica lags", min_score=best[0].score) == best[:1]
    body = {"query": "export", "topic": "data", "min_score": -9, "until": "2025-01-01"}
    assert [each["id"] for each in client.post("/recall", json=body).json()["items"]] == [rare.id]
    for wrong in ({"min_score": float("nan")}, {"min_score": "1"}, {"topic": 1}):
        with pytest.raises(InvalidInput):
            scope.recall("export", **wrong)


def test_http_honours_or_refuses_every_option(scope, client):
    own, rival = scope.remember("desks: 40"), scope.as_agent().remember("desks: 65")
    scope.thread("t").write_notes("facts: port: 80")
    for method, path, body in (
        ("POST", f"/learnings/{own.id}/confirm", {"lone": True}),
        ("POST", f"/learnings/{own.id}/confirm?alone=true", None),
        ("POST", "/threads/t/finish", {"dry_run": True}),
        ("POST", "/threads/t/finish?dryrun=true", None),
        ("DELETE", "/threads/t?dry_run=true", None),
        ("GET", "/learnings?topic=x", None),
        ("PUT", "/store/items", {"namespace": ["a"], "key": "k", "value": {}, "tll": 1}),
    ):
        answer = client.request(method, path, json=body)
        assert (answer.status_code, answer.json()["error"]) == (422, "InvalidInput"), path
    assert (scope.thread("t").status, len(scope.learnings())) == ("new", 2)
    assert client.post(f"/learnings/{own.id}/confirm", json={"alone": True}).is_success
    assert [each.id for each in scope.learnings()] == [own.id]
    assert client.post(f"/learnings/{rival.id}/restore", json={}).json()["status"] == "current"
    assert client.get("/nowhere").json()["error"] == "NotFound"


async def test_mcp_honours_or_refuses_every_argument(memory, scope):
    async def said(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        return result.is_error, result.content[0].text

    async with Client(mcp_server(memory, lambda _: scope.labels)) as client:
        for tool in (await client.list_tools()).tools:
            for name, schema in tool.input_schema["properties"].items():
                assert (type(schema["type"]), schema.get("default", "")) != (str, None), name
                assert "anyOf" not in schema, name

        await said("write_notes", content="goal: ship")
        for empty in ("## Facts", " ", "## Goal\n## Facts\n"):
            assert (await said("write_notes", content=empty))[0]
        assert scope.thread("default").notes() == "## Goal\nship"

        blank = {"subject": "", "topic": "", "verdict": "", "kind": None}
        assert not (await said("remember", text="The pool holds twelve", at="2025-03-01", **blank))[0]
        [kept] = scope.learnings()
        assert (kept.at.isoformat()[:10], kept.subject, kept.topic) == ("2025-03-01", None, None)
        refused, why = await said("remember", text="The pool is blue", when="2025-03-01")
        assert (refused, "no argument 'when'" in why, len(scope.learnings())) == (True, True, 1)

        scope.remember("The pool opens at six", topic="hours")
        for filters, words in (
            ({"topic": "hours"}, ["six"]),
            ({"until": "2025-12-31", "since": ""}, ["twelve"]),
            ({"kind": "decision"}, []),
            ({"min_score": 99}, []),
        ):
            _, text = await said("recall", query="pool", **filters)
            assert [each for each in ("six", "twelve") if each in text] == words


@pytest.mark.parametrize("budget", [100, 400])
def test_only_what_a_models_recall_shows_counts_as_shown(memory, scope, budget):
    facts = [f"pool{n}: {'the water is warm and ' * 6}{n}" for n in range(10)]
    for each in facts:
        scope.remember(each)
    scope.thread("chat").record([("user", f"Is the water warm in pool {n}?") for n in range(8)])
    memory.index()
    agent = scope.as_agent().thread("t")
    text = agent.recall("warm water", max_tokens=budget)
    shown = [each for each in facts if each in text]
    assert (0 < len(shown) < 10, tokens(text) <= budget, "<conversations>" in text) == (
        True,
        True,
        budget > 100,
    )
    counted = memory._parts.learnings.shown(agent.id)
    assert [each.text for each in scope.learnings() if each.id in counted] == shown


def test_pages_and_bad_arguments(scope):
    for name in "abc":
        scope.thread(name).write_notes(f"goal: {name}")
    assert [each.goal for each in scope.summaries(limit=2, offset=1)] == ["b", "a"]
    assert [each.name for each in scope.threads(offset=2)] == ["a"]
    thread = scope.thread("a")
    for call in (
        scope.threads,
        scope.learnings,
        scope.review,
        scope.annotations,
        scope.scopes,
        scope.tokens,
        thread.queued,
    ):
        for wrong in ({"limit": 0}, {"limit": True}, {"offset": -1}, {"limit": 2**63}):
            with pytest.raises(InvalidInput):
                call(**wrong)
    for call, cause in (
        (thread.retry, "which agent"),
        (lambda: thread.answer(None, agent="a"), "but None"),
        (lambda: thread.answer("yes", agent="a", interrupt_id="first"), "hexadecimal"),
        (lambda: thread.mark_shown("abcdef"), "list of texts"),
        (lambda: thread.timeline(after=-1), "after"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            call()
