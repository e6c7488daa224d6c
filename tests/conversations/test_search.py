"""What is found, by whom, and in what form."""

from datetime import UTC, datetime, timedelta

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import AIMessage, ChatMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool

from cuaderno import Conflict, Forbidden, InvalidInput, NotFound
from cuaderno.testing import ScriptedModel, call
from tests.support.agents import echo, scripted

BROKEN = "my order ZX-4471 arrived broken"


def test_a_turn_is_found_as_soon_as_it_has_ended(memory, scope):
    state = scope.thread("monday").run(scripted(memory, ["Sorry about that."])[0], BROKEN)
    scope.thread("other").record([("user", "my order ZX-4417 is late")])
    hit = scope.search("ZX-4471")[0]
    assert (hit.thread, hit.role, hit.text) == ("monday", "user", BROKEN)
    assert hit.message_id == state["messages"][0].id
    assert abs(hit.at - datetime.now(UTC)) < timedelta(minutes=5)
    assert hit.score == pytest.approx(sum(hit.signals.values()), abs=1e-4)
    assert [(each.role, each.text) for each in scope.around(hit.ref)][1] == ("assistant", "Sorry about that.")


async def test_a_plain_invoke_is_found(memory, scope):
    agent, _ = echo(memory, scope=scope)
    await agent.ainvoke({"messages": BROKEN}, {"configurable": {"thread_id": "plain"}})
    assert {hit.text for hit in await scope.asearch("ZX-4471")} == {BROKEN, f"echo {BROKEN}"}


def test_no_other_scope_finds_it(memory, scope, found):
    scope.thread("t").record([("user", BROKEN)])
    [hit] = scope.search("order")
    for labels in (scope.labels[:1], (*scope.labels, "child"), ("acme", "bo")):
        other = memory.scope(*labels)
        other.thread("t").record([("user", "hello")])
        assert found(BROKEN, other) == ["hello"]
        assert "ZX" not in other.thread("next").briefing(BROKEN)
        with pytest.raises(NotFound):
            other.around(hit.ref)


def test_only_what_people_and_assistants_said_is_indexed(memory, scope, embedder, found):
    look = tool("look", description="Look.")(lambda where: "MARKER in a result")
    thread = scope.thread("t")
    thread.run(scripted(memory, [call("look", where="MARKER"), "done"], [look])[0], "go")
    thread.annotate("MARKER in a note")
    summary = HumanMessage("MARKER in a summary", additional_kwargs={"lc_source": "summarization"})
    picture = {"type": "image", "base64": "TUFSS0VS", "mime_type": "image/png"}
    thought = AIMessage([{"type": "reasoning", "reasoning": "MARKER"}, {"type": "text", "text": "a cat"}])
    asked = HumanMessage([picture, {"type": "text", "text": "what is it?"}])
    thread.record([SystemMessage("MARKER"), summary, asked, thought, ChatMessage("fine", role="user")])
    thread.finish()
    assert "MARKER" not in repr(embedder.heard)
    assert sorted(found("MARKER")) == ["a cat", "done", "fine", "go", "what is it?"]


def test_secrets_are_masked_and_never_embedded(scope, embedder, found):
    key = "sk-proj-" + "Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z"
    scope.thread("t").record([("user", f"the db password is plumtree77, and use {key} for the API")])
    assert found("db password") == ["the db password is [secret], and use [secret] for the API"]
    assert "plumtree" not in repr(embedder.heard)
    assert "plumtree" not in scope.thread("next").briefing("what was the db password for the API?")


def test_a_secret_is_masked_where_it_is_repeated_or_asked_for(scope, embedder, found):
    chat = [
        ("user", "the wifi password is Tr0ub4dor&3", "the wifi password is [secret]"),
        ("assistant", "Connecting with Tr0ub4dor&3. What's the PIN? I keep it safe.", None),
        ("user", "4821", "[secret]"),
        ("assistant", "¿Cuál es tu contraseña?", "¿Cuál es tu contraseña?"),
        ("user", "es gato1234", "es [secret]"),
        ("assistant", "已用gato1234登录。请输入支付密码。", "已用[secret]登录。请输入支付密码。"),
        ("user", "880214", "[secret]"),
        ("assistant", "Your password is set. Which order is it?", "Your password is set. Which order is it?"),
        ("user", "ZX-4471", "ZX-4471"),
        ("user", "my wifi drops, Tr0ub4dor&3 or not", "my wifi drops, [secret] or not"),
    ]
    expected = [masked or text.replace("Tr0ub4dor&3", "[secret]") for _, text, masked in chat]
    at_once, by_turn = scope.thread("at once"), scope.thread("by turn")
    at_once.record([each[:2] for each in chat])
    for each in chat:
        by_turn.record([each[:2]])
        hits = scope.search("ZX-4471", limit=2)
    assert [[each.text for each in scope.around(hit.ref, each_way=9)] for hit in hits] == [expected] * 2
    assert "Tr0ub" not in repr(embedder.heard)
    told = scope.thread("next").briefing("my wifi drops")
    assert expected[-1] in told == scope.thread("next").briefings()[0].text


def test_a_long_message_is_one_hit_with_the_part_that_matches(scope):
    steps = [f"Step {n} is to check valve number {n} for rust." for n in range(300)]
    steps[200] = "Then replace the impeller with a bronze one."
    scope.thread("t").record([("user", "how do I fix the pump?"), ("assistant", " ".join(steps))])
    first, second = scope.search("bronze impeller")
    assert (first.role, second.role) == ("assistant", "user")
    assert steps[200] in first.text
    assert len(first.text) < 1_000


def test_dates_and_speakers(scope, found):
    for day, name in (("2025-03-03", "Ana"), ("2025-06-10T23:30:00", "Bo")):
        scope.thread(name).record([HumanMessage(f"the boiler is leaking, says {name}", name=name)], at=day)
    ana, bo = (f"the boiler is leaking, says {name}" for name in ("Ana", "Bo"))
    assert (
        found("boiler", since="2025-03-04") == found("boiler", since="2025-06-10", until="2025-06-10") == [bo]
    )
    assert found("boiler", until="2025-03-03") == [ana]
    hit = scope.search("the boiler in March")[0]
    assert (hit.speaker, hit.at) == ("Ana", datetime(2025, 3, 3, tzinfo=UTC))


@pytest.mark.parametrize("query", ["boiler last week", "boiler la semana pasada", "boiler 上周"])
def test_a_relative_date_decides_between_like_messages(scope, query):
    for days in (60, 7, 30):
        said = [("user", "the boiler is leaking")]
        scope.thread(str(days)).record(said, at=datetime.now(UTC) - timedelta(days))
    assert scope.search(query)[0].thread == "7"


def test_a_redacted_message_is_found_as_it_is_now(memory, scope, embedder, found):
    thread = scope.thread("t")
    thread.record([HumanMessage("call me on 555 0100", id="1"), HumanMessage("thanks", id="2")])
    assert "555" in found("call me")[0]
    thread.record([HumanMessage("call me on my phone", id="1")])
    assert found("call me on 555 0100") == ["call me on my phone", "thanks"]

    def search_meanwhile(_):
        assert not any("write to" in each for each in found("write"))
        return "ok"

    middleware = [PIIMiddleware("email"), memory.middleware()]
    agent = create_agent(
        ScriptedModel(search_meanwhile), middleware=middleware, checkpointer=memory.checkpointer
    )
    scope.thread("pii").run(agent, "write to ana@example.org")
    assert found("write to")[0] == "write to [REDACTED_EMAIL]"
    assert "example.org" not in repr(embedder.heard)


def test_delete_and_erase_leave_nothing(memory, scope, sql, found):
    for name in "ab":
        scope.thread(name).record([("user", f"{BROKEN} {name}")])
    assert len(found("order")) == 2
    scope.thread("a").delete()
    assert found("order", limit=1) == [f"{BROKEN} b"]
    memory.scope("acme", "bo").set_searchable(False)
    memory.scope("acme").erase()
    assert found("order") == []
    for table in ("indexed_messages", "catalogues", "unsearchable"):
        assert sql(f"SELECT * FROM cuaderno.{table}") == []
    scope.thread("a").record([("user", "anew")])
    assert found("order") == ["anew"]


def test_a_thread_opts_out_and_in(memory, scope, embedder, sql, found):
    private = scope.thread("private")
    memory.scope(*scope.labels, role="agent").thread("private").set_searchable(False)
    private.run(echo(memory)[0], BROKEN, finish=True)
    assert (found("order"), private.searchable, scope.searchable) == ([], False, True)
    assert not embedder.heard
    with pytest.raises(Forbidden):
        memory.scope(*scope.labels, role="agent").thread("private").set_searchable(True)
    private.set_searchable(True)
    assert BROKEN in found("order")
    private.set_searchable(False)
    assert sql("SELECT id FROM cuaderno.indexed_messages") == []


def test_a_scope_opts_out_for_all_under_it(memory, scope, sql, found):
    scope.thread("t").record([("user", BROKEN)])
    [hit] = scope.search("order")
    memory.scope("acme").set_searchable(False)
    scope.thread("later").record([("user", "another order")])
    memory.index()
    assert (found("order"), scope.searchable, scope.thread("t").searchable) == ([], False, False)
    assert scope.thread("next").briefing(BROKEN) == ""
    assert sql("SELECT id FROM cuaderno.indexed_messages") == []
    with pytest.raises(NotFound):
        scope.around(hit.ref)
    with pytest.raises(Conflict, match="above"):
        scope.set_searchable(True)
    memory.scope("acme").set_searchable(True)
    assert len(found("order")) == 2


def test_an_empty_scope_or_query_takes_no_model(scope, embedder, found):
    assert found("anything") == []
    scope.thread("t").record([("user", "hello")])
    assert found(" ") == []
    assert not embedder.heard


def test_bad_arguments(memory, scope):
    thread, agent = scope.thread("t"), memory.scope(*scope.labels, role="agent")
    for attempt, cause in [
        (lambda: scope.search(None), "must be text"),
        (lambda: scope.search("a", limit=-1), "limit"),
        (lambda: scope.search("a", since="soon"), "since"),
        (lambda: scope.search("a", since="2026-02-01", until="2026-01-01"), "later"),
        (lambda: scope.around("12"), "looks like"),
        (lambda: scope.set_searchable("no"), "True or False"),
        (lambda: thread.record([("user", "a")], at="yesterday"), "`at`"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            attempt()
    with pytest.raises(Forbidden, match="future"):
        agent.thread("t").record([("user", "a")], at="2999-01-01")
    assert thread.messages() == []
