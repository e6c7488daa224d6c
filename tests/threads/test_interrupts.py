import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from cuaderno import InvalidInput
from cuaderno.testing import Crash, ScriptedModel, call, crash_at_step
from tests.support.agents import Log, assert_calls_answered, chain

GO, YES = {"log": []}, Command(resume="yes")


def ask(name):
    return name, lambda _: {"log": [f"{name}={interrupt(name)}"]}


def both(_):
    return {"log": [f"a={interrupt('a')}", f"b={interrupt('b')}"]}


@pytest.fixture(params=["two nodes", "one node", "a subgraph"])
def graph(request, memory):
    """Two interrupts in a row."""
    nodes = {
        "two nodes": [ask("a"), ask("b")],
        "one node": [both],
        "a subgraph": [("sub", chain(None, both))],
    }
    return chain(memory.checkpointer, *nodes[request.param])


@pytest.fixture
def thread(scope):
    return scope.thread("t")


def asked(state):
    return [each.value for each in state.get("__interrupt__", [])]


def test_an_answer_sent_twice_approves_only_the_first(thread, graph):
    assert asked(thread.run(graph, GO, finish=True)) == asked(thread.run(graph, GO)) == ["a"]
    assert thread.status == "waiting"
    (pending,) = thread.run(graph, YES)["__interrupt__"]
    with pytest.raises(InvalidInput, match=pending.id):
        thread.run(graph, YES)
    assert (asked(thread.run(graph)), thread.status) == (["b"], "waiting")
    answer = Command(resume={pending.id: "yes"})
    assert thread.run(graph, answer) == thread.run(graph, answer) == {"log": ["a=yes", "b=yes"]}
    assert thread.status == "finished"


def test_request_ids_tell_a_retry_from_the_same_answer(thread, graph):
    thread.run(graph, GO)
    assert (
        asked(thread.run(graph, YES, request_id="1"))
        == asked(thread.run(graph, YES, request_id="1"))
        == ["b"]
    )
    assert thread.run(graph, YES, request_id="2")["log"] == ["a=yes", "b=yes"]
    assert thread.status == "idle"


def test_an_answer_by_id_sent_twice_approves_only_the_first(thread, graph):
    answer = Command(resume={thread.run(graph, GO)["__interrupt__"][0].id: "yes"})
    assert asked(thread.run(graph, answer)) == asked(thread.run(graph, answer)) == ["b"]


@pytest.mark.parametrize("nested", [False, True])
def test_a_retry_after_a_failure_between_two_interrupts_approves_nothing(memory, thread, nested):
    failures = [RuntimeError("flaky")]

    def flaky(_):
        first = interrupt("a")
        if failures:
            raise failures.pop()
        return {"log": [first, interrupt("b")]}

    graph = chain(memory.checkpointer, ("sub", chain(None, flaky)) if nested else flaky)
    thread.run(graph, GO)
    with pytest.raises(RuntimeError):
        thread.run(graph, YES)
    assert asked(thread.run(graph, YES)) == ["b"]
    assert thread.run(graph, Command(resume="no"))["log"] == ["yes", "no"]


@pytest.mark.parametrize("nested", [False, True])
def test_an_answer_that_made_its_task_fail_can_be_corrected(memory, thread, nested):
    node = "count", lambda _: {"log": [interrupt("first"), int(interrupt("how many?"))]}
    graph = chain(memory.checkpointer, ("sub", chain(None, node)) if nested else node)
    thread.run(graph, GO)
    thread.run(graph, YES)
    with pytest.raises(ValueError, match="int"):
        thread.run(graph, Command(resume="three"))
    assert thread.run(graph, Command(resume="3"))["log"] == ["yes", 3]


def test_a_fork_is_made_first_and_answered_then(memory, thread):
    graph = chain(memory.checkpointer, ask("a"))
    thread.run(graph, GO)
    earlier = graph.get_state(thread.config).config
    thread.run(graph, YES, config=earlier)
    with pytest.raises(InvalidInput, match="first run from it"):
        thread.run(graph, Command(resume="no"), config=earlier)
    assert asked(thread.run(graph, config=earlier)) == ["a"]
    assert thread.run(graph, Command(resume="no"))["log"] == ["a=no"]


def test_a_recorded_answer_outlives_a_crash(memory, thread):
    graph = chain(memory.checkpointer, ask("a"), ("work", lambda _: {"log": ["work"]}), ask("b"))
    thread.run(graph, GO)
    with crash_at_step(1), pytest.raises(Crash):
        thread.run(graph, Command(resume="yes", update={"log": ["once"]}))
    state = thread.run(graph, GO)
    assert (state["log"], asked(state)) == (["once", "a=yes", "work"], ["b"])


def test_the_functional_api(memory, thread):
    ran = []

    @task
    def work():
        ran.append(1)
        return "worked"

    @entrypoint(checkpointer=memory.checkpointer)
    def flow(given):
        return [work().result(), interrupt("ok?")]

    assert (asked(thread.run(flow, GO)), thread.status) == (["ok?"], "waiting")
    assert thread.run(flow, YES) == thread.run(flow, YES) == ["worked", "yes"]
    assert (ran, thread.status) == ([1], "idle")


def test_parallel_interrupts_are_answered_by_id(memory, thread):
    builder = StateGraph(Log).add_node(*ask("a")).add_node(*ask("b"))
    graph = builder.add_edge(START, "a").add_edge(START, "b").compile(memory.checkpointer)
    ids = {each.value: each.id for each in thread.run(graph, GO)["__interrupt__"]}
    with pytest.raises(InvalidInput, match=ids["b"]):
        thread.run(graph, YES)
    with pytest.raises(InvalidInput, match="No interrupt"):
        thread.run(graph, Command(resume={"0" * 32: "yes"}))
    assert asked(thread.run(graph, Command(resume={ids["a"]: False}))) == ["b"]
    assert thread.run(graph, YES)["log"] == ["a=False", "b=yes"]
    with pytest.raises(InvalidInput, match="no interrupt"):
        thread.run(graph, Command(resume="late"))


@pytest.mark.parametrize("stop", [{"interrupt_before": ["b"]}, {"interrupt_after": ["a"]}])
def test_a_crash_doesnt_walk_past_a_breakpoint(memory, thread, stop):
    graph = chain(
        memory.checkpointer, ("a", lambda _: {"log": ["a"]}), ("b", lambda _: {"log": ["b"]}), **stop
    )
    with crash_at_step(3), pytest.raises(Crash):
        thread.run(graph, GO, finish=True)
    assert (thread.run(graph, GO)["log"], thread.status) == (["a"], "waiting")
    assert (thread.run(graph)["log"], thread.status) == (["a", "b"], "finished")


@pytest.mark.parametrize("reply", [Command(resume={"decisions": [{"type": "approve"}]}), "Don't."])
def test_langchains_approval_middleware(memory, thread, reply):
    sent = []
    send = tool("send", description="Send it.")(lambda: sent.append(1) or "sent")
    model = ScriptedModel([call("send"), "ok"])
    middleware = [memory.middleware(), HumanInTheLoopMiddleware({"send": True})]
    agent = create_agent(model, [send], middleware=middleware, checkpointer=memory.checkpointer)
    assert asked(thread.run(agent, "Send it"))
    thread.run(agent, reply)
    assert (len(sent), thread.status) == (isinstance(reply, Command), "idle")
    assert_calls_answered(model.prompts[-1])


@pytest.mark.parametrize("defer", [False, True])
def test_a_node_that_joins_branches_is_an_open_step(memory, thread, defer):
    graph = StateGraph(Log).add_node("last", lambda _: {"log": ["last"]}, defer=defer)
    for name in ("a", "b+c"):
        graph.add_node(name, lambda _: {"log": ["branch"]}).add_edge(START, name)
    graph = graph.add_edge(["b+c", "a"], "last").compile(memory.checkpointer, interrupt_before=["last"])
    assert (thread.run(graph, GO, finish=True)["log"], thread.status) == (["branch"] * 2, "waiting")
    assert (thread.run(graph)["log"][-1], thread.status) == ("last", "finished")


def test_a_join_that_one_branch_never_reaches_leaves_nothing_open(memory, thread):
    graph = StateGraph(Log).add_node("a", lambda _: None).add_node("b", lambda _: None)
    graph.add_node("last", lambda _: None).add_edge(START, "a").add_edge(["a", "b"], "last")
    thread.run(graph.compile(memory.checkpointer), GO)
    assert thread.status == "idle"


@pytest.mark.parametrize("how", ["run", "a plain invoke"])
def test_new_input_drops_a_queued_answer(thread, graph, how):
    thread.run(graph, GO)
    thread.submit("agent", YES)
    given = {"log": ["never mind"]}
    state = thread.run(graph, given) if how == "run" else graph.invoke(given, thread.config)
    assert (asked(state), thread.queued(), thread.status) == (["a"], [], "waiting")
