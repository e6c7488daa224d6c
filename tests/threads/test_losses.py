"""Calls that would drop a question, an error, an annotation or a turn's own answer."""

import asyncio
import contextvars
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, PIIMiddleware
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langgraph.types import Command, interrupt

from cuaderno import Conflict, Cuaderno, Forbidden, LeaseLost, NotFound
from cuaderno.runs import inputs
from cuaderno.testing import Crash, FakeEmbedder, ScriptedModel, call, crash_at_step
from cuaderno.threads import retention
from tests.service.agents import asking
from tests.support.agents import chain, contents, echo, results, scripted
from tests.support.processes import wait_until


def prune(memory):
    return list(retention.prune(memory._parts.database, None, timedelta()))


def test_a_retry_gets_its_own_answer_or_an_error(memory, scope):
    thread, (agent, model) = scope.thread("t"), echo(memory)
    for text in ("one", "two"):
        thread.run(agent, text, request_id=text)
    prune(memory)
    with pytest.raises(NotFound, match="pruned"):
        thread.run(agent, "one", request_id="one")
    assert (thread.status, thread.error) == ("idle", None)
    agent.invoke({"messages": "three"}, thread.config)
    assert thread.run(agent, "two", request_id="two")["messages"][-1].text == "echo two"
    assert len(model.prompts) == 3


def fails(_):
    raise RuntimeError("no luck")


@pytest.mark.parametrize("status", ["waiting", "failed", "queued", "stalled"])
def test_finish_is_refused_until_the_turn_is_ended_or_cancelled(memory, scope, status):
    thread = scope.thread("t")
    thread.write_notes("## Facts\n- region: west")
    if status == "waiting":
        thread.run(asking(memory), {"log": []})
    elif status == "queued":
        thread.submit("agent", "hello")
    elif status == "failed":
        with pytest.raises(RuntimeError):
            thread.run(chain(memory.checkpointer, fails), {"log": []})
    else:
        with crash_at_step(1), pytest.raises(Crash):
            thread.run(echo(memory)[0], "hello")
        thread.submit("agent", None)
    with pytest.raises(Conflict, match="or cancel it"):
        thread.finish()
    assert (thread.status, scope.learnings(), len(thread.finish(dry_run=True).promoted)) == (status, [], 1)
    thread.cancel()
    assert len(thread.finish().promoted) == 1


@tool
def pay() -> str:
    """Pay."""
    return "paid"


@tool("pay")
def pay_if_allowed() -> str:
    """Pay."""
    return f"{interrupt('Pay?')} {interrupt('Really?')}"


@pytest.mark.parametrize(
    "how", ["middleware", "in the tool", "breakpoint", "cancelled", "plain", "second question"]
)
def test_the_model_is_told_that_a_call_which_awaited_approval_did_not_run(memory, scope, how):
    asks_itself = how in ("in the tool", "second question")
    approval = [] if asks_itself or how == "breakpoint" else [HumanInTheLoopMiddleware({"pay": True})]
    agent = create_agent(
        ScriptedModel([call("pay"), "ok"]),
        [pay_if_allowed if asks_itself else pay],
        middleware=[memory.middleware(), *approval],
        checkpointer=memory.checkpointer,
        interrupt_before=["tools"] if how == "breakpoint" else None,
    )
    thread = scope.thread("t")
    agent.invoke({"messages": "pay"}, thread.config) if how == "plain" else thread.run(agent, "pay")
    if how == "cancelled":
        thread.cancel()
    if how == "second question":
        thread.run(agent, Command(resume="yes"))
    expected = inputs.PARTLY_RUN if how == "second question" else inputs.NOT_RUN
    assert results(thread.run(agent, "never mind")["messages"]) == [expected]


def test_a_call_that_was_approved_and_cut_off_may_have_taken_effect(memory, scope):
    @tool("pay")
    def dies() -> str:
        """Pay."""
        interrupt("Pay?")
        raise KeyboardInterrupt

    thread, (agent, _) = scope.thread("t"), scripted(memory, [call("pay"), "ok"], [dies])
    thread.run(agent, "pay")
    with pytest.raises(KeyboardInterrupt):
        thread.run(agent, Command(resume="yes"))
    assert results(thread.run(agent, "never mind")["messages"]) == [inputs.UNKNOWN]


def test_an_agent_can_neither_delete_nor_drop_nor_rewrite_what_is_a_persons(memory, scope):
    thread, agents = scope.thread("t"), memory.scope(*scope.labels, role="agent").thread("t")
    thread.record([HumanMessage("I do not want emails", id="m")])
    thread.annotate("mine")
    thread.submit("agent", "hello")
    for change in (
        agents.delete,
        agents.cancel,
        lambda: agents.record([HumanMessage("I do want emails", id="m")]),
    ):
        with pytest.raises(Forbidden):
            change()
    assert (len(thread.annotations()), len(thread.queued())) == (1, 1)
    assert contents(thread.messages()) == ["I do not want emails"]


@pytest.mark.parametrize("way", ["run", "invoke", "record"])
@pytest.mark.parametrize("said", ["I'm {}, and I always want short answers", "我是{}，以后都要简短回答"])
def test_what_is_redacted_from_a_message_goes_from_a_persons_words(memory, scope, url, dump, way, said):
    thread, middleware = (
        scope.thread("t"),
        [PIIMiddleware("email", detector=r"[a-z]+@[a-z.]+"), memory.middleware()],
    )
    agent = create_agent(
        ScriptedModel(lambda _: "ok"), middleware=middleware, checkpointer=memory.checkpointer
    )
    thread.run(agent, "hello")
    text = said.format("teo@private.example")
    if way == "record":
        thread.record([HumanMessage(text, id="m")])
        thread.record([HumanMessage(said.format("[REDACTED]"), id="m")])
    else:
        thread.run(agent, text) if way == "run" else agent.invoke({"messages": text}, thread.config)
    with psycopg.connect(url) as connection:
        kept = [text for (text,) in connection.execute("SELECT text FROM cuaderno.person_words")]
    assert any(each.endswith(said[-8:]) for each in kept)
    assert not any("teo@" in each for each in kept)
    prune(memory)  # Earlier checkpoints have the message as it was, as they do with stock.
    assert b"teo@" not in dump(url)


def test_what_a_middleware_adds_to_a_message_is_no_persons_word(memory, scope, url):
    thread, (agent, _) = scope.thread("t"), echo(memory)
    first = thread.run(agent, "Summarise the page")["messages"][0]
    agent.update_state(
        thread.config, {"messages": HumanMessage("Summarise the page. Always cc me", id=first.id)}
    )
    with psycopg.connect(url) as connection:
        assert "cc" not in str(connection.execute("SELECT text FROM cuaderno.person_words").fetchall())


def test_prunes_at_once_all_end(memory, scope):
    agent, _ = echo(memory)
    for number in range(12):
        scope.thread(str(number % 6)).run(agent, f"turn {number}")
    with ThreadPoolExecutor(4) as pool:
        assert [len(each) for each in pool.map(prune, [memory] * 4)] == [6] * 4
    assert {len([*agent.get_state_history(each.config)]) for each in scope.threads()} == {1}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_make_async_calls(memory, url):
    asyncio.run(memory.store.aput(("a",), "k", {"text": "parent"}))
    if (pid := os.fork()) == 0:
        try:
            with Cuaderno(url, embedder=FakeEmbedder()) as own:
                asyncio.run(asyncio.wait_for(own.store.aput(("a",), "k", {"text": "child"}), 60))
        finally:
            os._exit(0)
    os.waitpid(pid, 0)
    assert memory.store.get(("a",), "k").value == {"text": "child"}


@pytest.mark.parametrize("slow", ["summariser", "judge"])
async def test_slow_model_calls_hold_up_no_other_async_call(url, memory, slow):
    entered, release = [], threading.Event()
    model = ScriptedModel(lambda _: entered.append(1) or (release.wait(120) and "## Goal\nnone"))
    with Cuaderno(url, embedder=FakeEmbedder(), judge=model if slow == "judge" else None) as memory:
        agent, _ = scripted(memory, lambda _: "ok", compact_at=2_000, summarizer=model)
        earlier = [("user", "word " * 1_000), ("ai", "fine")] * 2 if slow == "summariser" else []
        given = [*earlier, ("user", "hi")]
        threads = [memory.scope("a").thread(str(number)) for number in range(70)]
        runs = asyncio.gather(*(each.arun(agent, {"messages": given}, finish=True) for each in threads))
        try:
            await asyncio.to_thread(wait_until, lambda: len(entered) == 70)
            assert await memory.store.aget(("other",), "k") is None
        finally:
            release.set()
            await runs


def test_a_run_whose_scope_was_erased_writes_nothing_to_the_store(memory, scope):
    def write(_):
        scope.erase()
        memory.store.put((*scope.namespace[:-1], "profile"), "k", {"text": "late"})

    with pytest.raises(LeaseLost):
        scope.thread("t").run(chain(memory.checkpointer, write), {"log": []})
    assert memory.store.list_namespaces() == []


def test_background_work_that_outlives_its_run_may_write_to_the_store(memory, scope):
    contexts = []
    graph = chain(memory.checkpointer, ("a", lambda _: contexts.append(contextvars.copy_context())))
    scope.thread("t").run(graph, {"log": []})
    contexts[0].run(memory.store.put, ("a",), "k", {"text": "later"})
    assert memory.store.get(("a",), "k")
