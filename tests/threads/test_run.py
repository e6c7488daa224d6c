"""What `run` makes of an input, given where the thread stands."""

import asyncio
import inspect
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from cuaderno import Cancelled, Cuaderno, InvalidInput, Scope, Thread
from cuaderno.runs.run import AsyncStream, Run
from cuaderno.testing import Crash, call, crash_at_step
from tests.support.agents import assert_calls_answered, chain, contents, echo, results, scripted

NOTES = "## Facts\n- region: west"


def crash(thread, agent, given, step, **options):
    with crash_at_step(step), pytest.raises(Crash):
        thread.run(agent, given, **options)


@pytest.fixture
def thread(scope):
    return scope.thread("t")


@pytest.mark.parametrize("step", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("again", [lambda: "go", lambda: {"messages": [HumanMessage("go")]}, lambda: None])
def test_the_same_input_or_none_resumes(memory, thread, step, again):
    agent, model = scripted(memory, [call("write_notes", content=NOTES), "done"])
    crash(thread, agent, "go", step, finish=True)
    assert thread.status == "stalled"
    state = thread.run(agent, again())
    assert contents(state["messages"]) == ["go", "", "Notebook saved.", "done"]
    assert (len(model.prompts), thread.status) == (2, "finished")


def test_the_same_input_after_a_whole_turn_is_a_new_turn(memory, thread):
    agent, _ = echo(memory)
    given = {"messages": [("user", "yes")]}
    thread.run(agent, given)
    assert contents(thread.run(agent, given)["messages"]) == ["yes", "echo yes"] * 2


def test_the_same_input_after_a_finish_returns_the_stored_result(memory, thread):
    agent, model = echo(memory)
    first = thread.run(agent, "go", finish=True)
    assert thread.run(agent, "go", finish=True) == thread.run(agent, "go") == thread.run(agent) == first
    assert list(thread.stream(agent, "go", stream_mode="values")) == [first]
    assert len(model.prompts) == 1


def test_a_request_id_marks_a_retry(memory, thread):
    agent, model = echo(memory)
    first = thread.run(agent, "yes", request_id="a")
    second = thread.run(agent, "yes", request_id="b")
    assert (thread.run(agent, "yes", request_id="a"), thread.run(agent, "yes", request_id="b")) == (
        first,
        second,
    )
    assert len(model.prompts) == 2
    with pytest.raises(InvalidInput, match="another input"):
        thread.run(agent, "no", request_id="a")
    assert thread.status == "idle"


def test_new_input_settles_the_open_step_first(memory, thread):
    ran = Counter()

    @tool
    def work(name: str) -> str:
        """Work."""
        ran[name] += 1
        while name == "slow" and not memory.checkpointer.get_tuple(thread.config).pending_writes:
            pass
        if name == "slow":
            raise Crash
        return "quick result"

    agent, model = scripted(memory, [[call("work", name="quick"), call("work", name="slow")], "ok"], [work])
    with pytest.raises(Crash):
        thread.run(agent, "go")
    thread.run(agent, "never mind")
    assert_calls_answered(model.prompts[-1])
    assert [text[:12] for text in results(model.prompts[-1])] == ["quick result", "No result: t"]
    assert (model.prompts[-1][-1].text, ran) == ("never mind", {"quick": 1, "slow": 1})


@pytest.mark.parametrize("step", [1, 2])
def test_an_input_that_no_step_has_read_is_not_lost_to_the_next(memory, thread, step):
    agent, _ = echo(memory)
    crash(thread, agent, "first", step)
    assert contents(thread.run(agent, "second")["messages"]) == ["first", "second", "echo second"]


def test_a_failure_shows_and_the_same_input_retries(memory, thread):
    answers = iter([None, "ok"])
    agent, _ = scripted(memory, lambda _: next(answers) or str(1 / 0))
    with pytest.raises(ZeroDivisionError):
        thread.run(agent, "go", finish=True)
    assert thread.status == "failed"
    assert contents(thread.run(agent, "go")["messages"]) == ["go", "ok"]
    assert thread.status == "finished"


def test_a_resume_has_its_scope_and_its_new_context_and_none_is_stored(memory, scope, thread, url, dump):
    @dataclass
    class Context:
        key: str

    @tool
    def use(runtime: ToolRuntime[Context]) -> str:
        """Use the key."""
        return str(len(runtime.context.key))

    scope.remember("the key is in the vault")
    agent, _ = scripted(memory, [call("use"), call("recall", query="vault"), "ok"], [use])
    crash(thread, agent, "go", 3, context=Context("s3cret-one"))
    used, recalled = results(thread.run(agent, context=Context("s3cret-second"))["messages"])
    assert (used, "in the vault" in recalled) == ("13", True)
    assert b"s3cret" not in dump(url)


def test_a_different_graph_is_refused_until_the_step_is_given_up(memory, thread):
    def graph(*names, **options):
        nodes = [(name, lambda _, name=name: {"log": [name]}) for name in names]
        return chain(memory.checkpointer, *nodes, **options)

    crash(thread, graph("a", "b"), {"log": []}, 3, finish=True)
    for other, difference in [(graph("x", "y"), "nodes a, b"), (graph("a", "b", name="v2"), "named")]:
        for given in (None, {"log": []}, {"log": ["new"]}):
            with pytest.raises(InvalidInput, match=difference):
                thread.run(other, given)
    assert thread.status == "stalled"
    assert thread.run(graph("a", "b", "added"))["log"] == ["a", "b", "added"]
    crash(thread, graph("a", "b"), {"log": ["again"]}, 3)
    thread.cancel()
    assert thread.run(graph("x"), {"log": []})["log"][-3:] == ["again", "a", "x"]


def test_new_input_reopens_a_finished_thread_with_its_notebook(memory, scope, thread):
    more = f"{NOTES}\n- zone: b"
    agent, _ = scripted(
        memory,
        [call("write_notes", content=NOTES), "a", call("read_notes"), call("write_notes", content=more), "b"],
    )
    thread.run(agent, "first", finish=True)
    assert NOTES in results(thread.run(agent, "second")["messages"])
    assert thread.status == "idle"
    assert [each.text for each in thread.finish().promoted] == ["zone: b"]
    assert [len(each.evidence) for each in scope.learnings()] == [1, 1]


def test_submitted_inputs_wait_in_order(memory, scope, thread):
    agent, _ = echo(memory)
    assert (thread.status, scope.threads()) == ("new", [])
    for _ in range(2):
        thread.submit("echo", "one", request_id="1")
    thread.submit("echo", "two", finish=True)
    thread.run(agent)
    assert thread.status == "queued"
    assert contents(thread.run(agent)["messages"]) == ["one", "echo one", "two", "echo two"]
    assert thread.status == "finished"
    thread.submit("echo", "three")
    thread.cancel()
    assert thread.status == "finished"


def test_cancel_stops_a_run_at_its_next_saved_step(memory, thread):
    @tool
    def stop() -> str:
        """Somebody cancels while this runs."""
        assert thread.status == "running"
        thread.cancel()
        return "saved all the same"

    agent, model = scripted(memory, [call("stop"), "fresh"], [stop])
    with pytest.raises(Cancelled):
        thread.run(agent, "go", request_id="r", finish=True)
    assert (thread.status, len(model.prompts)) == ("idle", 1)
    with pytest.raises(Cancelled):
        thread.run(agent, "go", request_id="r")
    assert contents(thread.run(agent, "next")["messages"]) == [
        "go",
        "",
        "saved all the same",
        "next",
        "fresh",
    ]
    assert thread.status == "idle"


def test_a_cancelled_step_is_never_run(memory, thread):
    agent, model = scripted(memory, [call("write_notes", content=NOTES)])
    crash(thread, agent, "go", 3)
    thread.cancel()
    thread.run(agent, finish=True)
    assert (thread.notes(), thread.status, len(model.prompts)) == ("", "finished", 1)


def test_a_write_that_a_reducer_refuses_doesnt_block_the_thread(memory, thread):
    graph = chain(memory.checkpointer, ("a", lambda state: {"log": state["log"][-1]}))
    with pytest.raises(TypeError):
        thread.run(graph, {"log": ["no list"]})
    assert thread.error.startswith("TypeError")
    assert thread.run(graph, {"log": [["fine"]]})["log"][-1] == "fine"
    assert thread.error is None


def test_a_stream_closed_early_is_resumable(memory, thread):
    agent, model = scripted(memory, [call("read_notes"), "done"])
    stream = thread.stream(agent, "go", finish=True)
    assert list(next(stream)) == ["model"]
    assert thread.status == "running"
    stream.close()
    assert thread.status == "stalled"
    assert list(thread.stream(agent, "go"))[-1]["model"]["messages"][-1].text == "done"
    assert (thread.status, len(model.prompts)) == ("finished", 2)


async def test_a_cancelled_coroutine_gives_the_thread_back(memory, thread):
    started = asyncio.Event()

    async def wait(_):
        if not started.is_set():
            started.set()
            await asyncio.Event().wait()
        return {"log": ["done"]}

    graph = chain(memory.checkpointer, wait)
    running = asyncio.create_task(thread.arun(graph, {"log": []}))
    await started.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert await thread.astatus() == "stalled"
    assert [chunk async for chunk in thread.astream(graph)] == [{"wait": {"log": ["done"]}}]


def test_bad_calls_change_nothing(memory, scope, thread):
    agent, _ = echo(memory)
    foreign = chain(InMemorySaver(), ("a", lambda _: {}), state=MessagesState)
    for arguments, options, cause in [
        ((foreign, "go"), {}, "memory.checkpointer"),
        ((lambda: None, "go"), {}, "compiled"),
        ((agent, " "), {}, "empty"),
        ((agent, {"messages": [{"role": "usr", "content": "x"}]}), {}, "Not a list of messages"),
        ((agent, Command()), {}, "empty"),
        ((agent, ["go"]), {}, "not list"),
        ((agent, {"messages": "go", "client": object()}), {}, "can't be saved"),
        ((agent, "go"), {"config": {"configurable": {"thread_id": "x"}}}, "thread_id"),
        ((agent,), {}, "nothing to resume"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            thread.run(*arguments, **options)
    assert thread.status == "new"
    for name in ("", "x" * 257, "a\0b", 7):
        with pytest.raises(InvalidInput, match="name"):
            scope.thread(name)


def test_awkward_scopes_and_names_stay_apart(memory):
    scopes = [
        ("1",),
        ("12",),
        ("1", "2"),
        ("a_b",),
        ("aXb",),
        ("a/b",),
        ("a", "b"),
        ("a\0\ud800",),
        ("😀" * 256,) * 8,
    ]
    for labels in scopes:
        memory.scope(*labels).thread("é" * 256).add_note("facts", ascii(labels)[:80])
    for labels in scopes:
        assert [thread.notes() for thread in memory.scope(*labels).threads()] == [
            f"## Facts\n- {ascii(labels)[:80]}"
        ]


@pytest.mark.parametrize("cls", [Cuaderno, Scope, Thread])
def test_each_call_with_io_has_an_async_twin_with_the_same_arguments(cls):
    methods = {name: method for name, method in inspect.getmembers(cls, inspect.isfunction) if name[0] != "_"}
    returned = {name: method.__annotations__["return"] for name, method in methods.items()}
    waiting = {n for n, m in methods.items() if inspect.iscoroutinefunction(m) or returned[n] is AsyncStream}
    for name in methods.keys() - waiting - {"scope", "as_agent", "thread", "middleware", "tools", "node"}:
        assert f"a{name}" in waiting
        assert (
            inspect.signature(methods[name]).parameters == inspect.signature(methods[f"a{name}"]).parameters
        )


def test_the_states_that_a_run_passes(memory, scope, monkeypatch):
    passed, move = [], Run._move
    monkeypatch.setattr(Run, "_move", lambda run, to: (move(run, to), passed.append(type(to).__name__[1:])))

    def states(*given, **options):
        passed.clear()
        with suppress(ZeroDivisionError, InvalidInput):
            thread.run(graph, *given, **options)
        return " ".join(passed)

    thread = scope.thread("t")
    graph = chain(memory.checkpointer, ("a", lambda state: {"log": [1 / state["log"][-1]]}))
    assert states() == "Leased Ended Closed"
    assert states({"log": [1]}, request_id="1") == "Running Ended Closed"
    assert states({"log": [1]}, request_id="1") == "Leased Replaying Ended Closed"
    assert states() == "Leased Resting Ended Closed"
    assert states({"log": [0]}) == "Running Failed Ended Closed"
    assert states({"log": [2]}) == "Leased Open Running Ended Closed"


def test_an_error_that_cannot_be_printed_still_gives_the_thread_back(memory, scope):
    class Unprintable(Exception):
        def __str__(self):
            return self.detail

    def fail(_):
        raise Unprintable

    with pytest.raises(AttributeError, match="detail"):
        scope.thread("t").run(chain(memory.checkpointer, fail), {"log": []})
    assert scope.thread("t").status == "stalled"
