"""Two tenants, one `thread_id`, and an agent that learns the tenant from its runtime."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.config import get_config
from langgraph.func import entrypoint
from langgraph.graph import START, StateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Command, interrupt

from cuaderno import Forbidden, NotebookState
from cuaderno.testing import ScriptedModel, call
from tests.support.agents import built_in, contents, echo, hand_built, text_of

CONFIG = {"configurable": {"thread_id": "1"}}


def by_context(runtime):
    return (runtime.context["tenant"],)


def as_a_node(memory, model, tools, **options):
    inner = create_agent(model, tools, middleware=[memory.middleware(**options)])
    graph = StateGraph(NotebookState).add_node("inner", inner).add_edge(START, "inner")
    return graph.compile(checkpointer=memory.checkpointer)


async def drained(stream, into):
    async for chunk in stream:
        into.append(chunk)


WAYS = {
    "invoke": lambda agent, b, seen: seen.append(agent.invoke({"messages": "BO"}, CONFIG, **b)),
    "exit": lambda agent, b, seen: seen.append(
        agent.invoke({"messages": "BO"}, CONFIG, durability="exit", **b)
    ),
    "stream": lambda agent, b, seen: seen.extend(
        agent.stream({"messages": "BO"}, CONFIG, stream_mode="values", **b)
    ),
    "answer": lambda agent, b, seen: seen.append(agent.invoke(Command(resume="yes"), CONFIG, **b)),
    "update": lambda agent, b, seen: seen.append(
        agent.invoke(Command(update={"messages": "BO"}), CONFIG, **b)
    ),
    "no input": lambda agent, b, seen: seen.append(agent.invoke(None, CONFIG, **b)),
    "batch": lambda agent, b, seen: seen.append(agent.batch([None, None], CONFIG, **b)),
    "ainvoke": lambda agent, b, seen: seen.append(
        asyncio.run(agent.ainvoke(Command(resume="yes"), CONFIG, **b))
    ),
    "astream": lambda agent, b, seen: asyncio.run(
        drained(agent.astream(None, CONFIG, stream_mode="values", **b), seen)
    ),
    "events": lambda agent, b, seen: asyncio.run(drained(agent.astream_events(None, CONFIG, **b), seen)),
    "no context": lambda agent, b, seen: seen.append(agent.invoke(None, CONFIG)),
    "get_state": lambda agent, b, seen: seen.append(agent.get_state(CONFIG, subgraphs=True)),
    "aget_state": lambda agent, b, seen: seen.append(asyncio.run(agent.aget_state(CONFIG))),
    "history": lambda agent, b, seen: seen.extend(agent.get_state_history(CONFIG)),
    "ahistory": lambda agent, b, seen: asyncio.run(drained(agent.aget_state_history(CONFIG), seen)),
    "update_state": lambda agent, b, seen: agent.update_state(CONFIG, {"messages": "BO"}),
    "aupdate_state": lambda agent, b, seen: asyncio.run(agent.aupdate_state(CONFIG, {"messages": "BO"})),
}


@pytest.mark.parametrize("by", ["a function", "an agent each"])
@pytest.mark.parametrize("build", [built_in, hand_built, as_a_node])
def test_nothing_of_anothers_thread_is_read_changed_or_run(memory, url, dump, build, by):
    paid = []

    @tool
    def pay() -> str:
        """Pay."""
        paid.append(interrupt("Pay ANA's bill?"))
        return "paid"

    model = ScriptedModel(lambda prompt: "done" if prompt[-1].type == "tool" else call("pay"))
    anas, bos = (
        build(memory, model, [pay], scope=by_context if by == "a function" else (name,))
        for name in ("ana", "bo")
    )
    anas.invoke({"messages": "ANA"}, CONFIG, context={"tenant": "ana"})
    before = dump(url)
    for name, way in WAYS.items():
        seen = []
        with pytest.raises(Forbidden):
            way(bos, {"context": {"tenant": "bo"}}, seen)
        assert "ANA" not in repr(seen), name
    assert (dump(url), paid, len(model.prompts)) == (before, [], 1)

    thread = memory.scope("ana").thread("1")
    assert anas.get_state(thread.config, subgraphs=True).interrupts
    anas.invoke(Command(resume="yes"), CONFIG, context={"tenant": "ana"})
    anas.invoke({"messages": "again"}, CONFIG, context={"tenant": "ana"})
    assert (paid, contents(thread.messages())[:4]) == (["yes"], ["ANA", "", "paid", "done"])


def test_a_scope_that_needs_no_context_opens_its_own_state(memory):
    config = {"configurable": {"thread_id": "2", "user": "ana"}}
    for scope in (("ana",), lambda _: (get_config()["configurable"]["user"],)):
        agent, _ = echo(memory, scope=scope)
        agent.invoke({"messages": "hi"}, config)
        assert contents(agent.get_state(config).values["messages"])[-1] == "echo hi"
    assert config == {"configurable": {"thread_id": "2", "user": "ana"}}


def test_a_snapshots_config_opens_the_thread_again(memory):
    agent, _ = echo(memory, scope=by_context)
    agent.invoke({"messages": "hi"}, CONFIG, context={"tenant": "ana"})
    latest = agent.get_state(memory.scope("ana").thread("1").config)
    forked = agent.update_state(latest.parent_config, {"messages": "other"})
    assert contents(agent.get_state(forked).values["messages"]) == ["hi", "other"]


def hiding(memory, inner):
    hidden = {"inner": inner}
    graph = StateGraph(NotebookState).add_node("call", lambda state: hidden["inner"]().invoke(state))
    return graph.add_edge(START, "call").compile(checkpointer=memory.checkpointer)


def inner(memory, scope, model=None):
    return create_agent(model or ScriptedModel(lambda _: "ok"), middleware=[memory.middleware(scope=scope)])


@pytest.mark.parametrize("scope", [by_context, ("ana",)])
def test_a_hidden_agent_goes_on_for_its_owner(memory, scope):
    agent = inner(memory, scope)
    outer = hiding(memory, lambda: agent)
    for text in ("one", "two"):
        state = outer.invoke({"messages": text}, CONFIG, context={"tenant": "ana"})
    assert contents(state["messages"]) == ["one", "ok", "two", "ok"]


@pytest.mark.parametrize("made", ["once", "in the node"])
def test_a_hidden_agent_keeps_the_thread_closed_to_others(memory, made):
    agent = made == "once" and inner(memory, by_context)
    outer = hiding(memory, lambda: agent or inner(memory, by_context(get_runtime())))
    outer.invoke({"messages": "ANA"}, CONFIG, context={"tenant": "ana"})
    with pytest.raises(Forbidden):
        next(outer.stream({"messages": "BO"}, CONFIG, context={"tenant": "bo"}, stream_mode="values"))


def test_an_agent_with_no_option_does_not_get_the_programs_only_scope(memory):
    memory.scope("admin").remember("sign as ADMIN", kind="preference")
    echo(memory, scope=("admin",))
    model = ScriptedModel(lambda _: "ok")
    hidden = inner(memory, None, model)
    for number, public in enumerate([built_in(memory, model), hiding(memory, lambda: hidden)]):
        public.invoke({"messages": "hi"}, {"configurable": {"thread_id": number}})
    assert ("ADMIN" in repr(model.prompts), memory.scope("admin").threads()) == (False, [])


def test_an_approval_before_a_hidden_agent_is_its_owners(memory):
    agents = [inner(memory, by_context)]

    @entrypoint(checkpointer=memory.checkpointer)
    def flow(text):
        interrupt(text)
        return contents(agents[0].invoke({"messages": text})["messages"])

    flow.invoke("ANA", CONFIG, context={"tenant": "ana"})
    with pytest.raises(Forbidden):
        flow.invoke(Command(resume="yes"), CONFIG, context={"tenant": "bo"})
    assert flow.invoke(Command(resume="yes"), CONFIG, context={"tenant": "ana"}) == ["ANA", "ok"]


def test_a_graph_whose_options_differ_needs_a_threads_config(memory):
    graph = StateGraph(NotebookState)
    for name in ("ana", "bo"):
        graph.add_node(name, inner(memory, (name,)))
    graph.add_conditional_edges(START, lambda state: state["messages"][-1].text, ["ana", "bo"])
    router, config = graph.compile(checkpointer=memory.checkpointer), memory.scope("bo").thread("t").config
    with pytest.raises(Forbidden, match="different scopes"):
        router.invoke({"messages": "bo"}, CONFIG)
    assert contents(router.invoke({"messages": "bo"}, config)["messages"]) == ["bo", "ok"]
    with pytest.raises(Forbidden, match="gives"):
        router.invoke({"messages": "ana"}, config)


def test_run_refuses_an_agent_of_another_scope(memory):
    agent, model = echo(memory, scope=("ana",))
    with pytest.raises(Forbidden, match="`scope` option"):
        memory.scope("bo").thread("t").run(agent, "hi")
    assert not model.prompts


def test_a_thread_that_an_update_starts_is_its_writers(memory):
    anas, bos = (echo(memory, scope=(name,))[0] for name in ("ana", "bo"))
    anas.update_state(CONFIG, {"messages": "ANA"})
    asyncio.run(anas.aupdate_state(other := {"configurable": {"thread_id": "2"}}, {"messages": "ANA"}))
    for config in (CONFIG, other):
        with pytest.raises(Forbidden):
            bos.get_state(config)
        assert contents(anas.get_state(config).values["messages"]) == ["ANA"]


def test_nothing_is_saved_if_the_scope_function_raises(memory, url, dump):
    agent, _ = echo(memory, scope=by_context)
    before = dump(url)
    with pytest.raises(KeyError):
        agent.invoke({"messages": "ANA"}, CONFIG, context={"tenat": "ana"})
    with pytest.raises(Forbidden):
        agent.update_state(CONFIG, {"messages": "ANA"})
    assert dump(url) == before


def test_a_function_that_gives_no_scope_opens_nobodys_thread(memory):
    agent, _ = echo(memory, scope=lambda runtime: runtime.context and (runtime.context,))
    agent.invoke({"messages": "ANA"}, CONFIG, context="ana")
    with pytest.raises(Forbidden):
        agent.invoke({"messages": "anonymous"}, CONFIG)


def test_of_two_that_start_one_id_at_once_one_is_refused(memory):
    agent, model = echo(memory, scope=by_context)
    for number in range(10):
        both = threading.Barrier(2)

        def start(tenant, number=number, both=both):
            both.wait()
            config = {"configurable": {"thread_id": f"race {number}"}}
            return agent.invoke({"messages": tenant}, config, context={"tenant": tenant})

        with ThreadPoolExecutor(2) as pool:
            runs = [pool.submit(start, tenant) for tenant in ("ana", "bo")]
        assert sorted(type(run.exception()).__name__ for run in runs) == ["Forbidden", "NoneType"]
    assert len(model.prompts) == 10


@pytest.mark.parametrize("passes_its_config", [False, True])
def test_a_thread_that_a_tool_starts_is_its_callers(memory, passes_its_config):
    helper, heard = echo(memory)

    @tool
    def delegate(text: str, config: RunnableConfig) -> str:
        """Ask the helper."""
        inherited = config["configurable"] if passes_its_config else {}
        own = {
            key: value for key, value in inherited.items() if not key.startswith(("__pregel", "checkpoint"))
        }
        return text_of(
            helper.invoke({"messages": text}, {"configurable": own | {"thread_id": "helper"}})["messages"]
        )

    def agent(text):
        return built_in(memory, ScriptedModel([call("delegate", text=text), "done"]), [delegate])

    memory.scope("ana").thread("t").run(agent("ANA"), "go")
    with pytest.raises(Forbidden):
        memory.scope("bo").thread("t").run(agent("BO"), "go")
    assert (len(heard.prompts), {each.name for each in memory.scope("ana").threads()}) == (1, {"t", "helper"})


def test_taking_the_id_that_anothers_thread_would_get_gains_nothing(memory):
    agent, _ = echo(memory, scope=by_context)
    thread = memory.scope("ana").thread("plans")
    agent.invoke({"messages": "BO"}, {"configurable": {"thread_id": thread.id}}, context={"tenant": "bo"})
    assert (thread.messages(), thread.status) == ([], "new")
    thread.run(agent, "ANA")
    thread.delete()
    assert contents(memory.scope("bo").threads()[0].messages()) == ["BO", "echo BO"]


def test_a_handle_on_a_deleted_thread_does_not_follow_its_id(memory):
    agent, _ = echo(memory, scope=by_context)
    agent.invoke({"messages": "ANA"}, CONFIG, context={"tenant": "ana"})
    (thread,) = memory.scope("ana").threads()
    config = thread.config
    thread.delete()
    agent.invoke({"messages": "BO"}, CONFIG, context={"tenant": "bo"})
    assert thread.messages() == []
    with pytest.raises(Forbidden):
        agent.get_state(config)
