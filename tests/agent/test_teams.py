"""Sub-agents, however they are called."""

import asyncio
from functools import reduce
from itertools import pairwise, permutations

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.types import Command, Overwrite, Send

from cuaderno import Cuaderno, InvalidInput, NotebookState
from cuaderno.notebook import channel
from cuaderno.notebook.edits import Edit
from cuaderno.testing import Crash, FakeEmbedder, ScriptedModel, call, crash_at_step
from tests.support.agents import built_in, results, text_of
from tests.support.processes import die, exit_code, spawn

PLAN = "## Goal\nShip the release\n## Status\n- [ ] Ask about the pool\n## Facts\n- region: west"
LATER = "## Goal\nShip the release\n## Status\n- [x] Ask about the pool\n## Facts\n- region: west"
FOUND = "## Goal\nMeasure the pool\n## Status\n- [x] Count\n## Facts\n- pool size: 12"


def write(content):
    return call("write_notes", content=content)


def sub_agent(memory, script, tools=(), **options):
    model = ScriptedModel(script)
    return create_agent(model, list(tools), middleware=[memory.middleware()], **options), model


def team(memory, state=NotebookState, **nodes):
    """Each starts at once, but for those that only a hand-off reaches."""
    graph = StateGraph(state)
    for name, node in nodes.items():
        graph.add_node(name, node)
        if name != "handed":
            graph.add_edge(START, name)
    return graph.compile(memory.checkpointer)


def learned(thread):
    return sorted(each.text for each in thread.finish().promoted)


def extends(model):
    return all(later[: len(earlier)] == earlier for earlier, later in pairwise(model.prompts))


@pytest.mark.parametrize(
    "how", ["plainly", "with no checkpoints", "with its own saver", "on its own thread", "with the state"]
)
def test_a_sub_agent_as_a_tool(memory, scope, how):
    savers = {"with no checkpoints": False, "with its own saver": InMemorySaver()}
    saver = memory.checkpointer if how == "on its own thread" else savers.get(how)
    helper, heard = sub_agent(memory, [write(FOUND), call("read_notes"), "twelve"], checkpointer=saver)

    @tool
    def ask(runtime: ToolRuntime) -> Command:
        """Ask the helper."""
        given = {"notebook": runtime.state["notebook"]} if how == "with the state" else {}
        config = {"configurable": {"thread_id": "helper"}} if saver else None
        state = helper.invoke({"messages": "How large is the pool?", **given}, config)
        answer = ToolMessage(state["messages"][-1].text, tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [answer], **({"notebook": state["notebook"]} if given else {})})

    scope.remember("format: tables", kind="preference")
    model, thread = ScriptedModel([write(PLAN), call("ask"), write(LATER), "done"]), scope.thread("t")
    thread.run(built_in(memory, model, [ask]), "go")
    first = text_of(heard.prompts[0])
    assert all(part in first for part in ("Ship the release", "region: west", "format: tables"))
    assert "Ask about the pool" not in first
    assert heard.prompts[-1][-1].text.startswith(FOUND)
    assert f"{PLAN}\n- pool size: 12\n</notebook>" in text_of(model.prompts[2])
    assert (thread.notes(), extends(model), extends(heard)) == (LATER, True, True)
    assert learned(thread) == ["pool size: 12", "region: west"]


async def test_a_sub_agent_with_no_checkpoints_in_an_async_run(memory, scope):
    helper, _ = sub_agent(memory, [write(FOUND), "twelve"], checkpointer=False)
    await scope.thread("t").arun(team(memory, helper=helper), "go")
    assert learned(scope.thread("t")) == ["pool size: 12"]


def asking(memory, helper, script):
    @tool
    def ask() -> str:
        """Ask the helper."""
        return helper.invoke({"messages": "Look"})["messages"][-1].text

    return built_in(memory, ScriptedModel(script), [ask])


def test_each_call_has_a_new_notebook_and_the_parent_or_a_person_has_the_last_word(memory, scope):
    notes = ["## Facts\n- pool size: 12\n- disk: full", "## Facts\n- owner: Ana\n- it runs on Tuesdays"]
    helper, heard = sub_agent(memory, [write(notes[0]), "ok", write(notes[1]), "ok"])
    script = [call("ask"), call("ask"), write("## Facts\n- pool size: 14\n- it runs on Tuesdays"), "done"]
    thread = scope.thread("t")
    thread.run(asking(memory, helper, script), "go")
    assert "<notebook>" not in text_of(heard.prompts[2])
    thread.write_notes("## Facts\n- pool size: 14")
    assert learned(thread) == ["disk: full", "owner: Ana", "pool size: 14"]


def test_helpers_do_not_overfill_the_parents_notebook(memory, scope):
    def facts(prompt):
        lines = [f"- port of host{len(heard.prompts)}x{n}: {'8' * 60}" for n in range(40)]
        return "ok" if prompt[-1].type == "tool" else write("\n".join(["## Facts", *lines]))

    helper, heard = sub_agent(memory, facts)
    thread = scope.thread("t")
    thread.run(asking(memory, helper, [write(PLAN), *[call("ask")] * 4, "done"]), "go")
    assert thread.notes().startswith(PLAN)
    assert len(thread.notes()) <= 8_000
    assert len(learned(thread)) == 161


def test_parallel_nodes_add_to_the_notebook_and_remove_nothing_of_others(memory, scope):
    left, _ = sub_agent(
        memory, [write("## Goal\nOther\n## Facts\n- keep\n- left"), write("## Facts\n- left"), "ok"]
    )
    right, heard = sub_agent(memory, [write("## Facts\n- wrong"), write("## Facts\n- right"), "ok"])
    thread = scope.thread("t")
    given = {"messages": "go", "notebook": "## Goal\nShip\n## Facts\n- keep\n- also"}
    state = thread.run(team(memory, left=left, right=right), given)
    assert "- also" in text_of(heard.prompts[0])
    assert thread.notes() == state["notebook"]["text"]
    assert thread.notes().startswith(given["notebook"])
    assert learned(thread) == ["also", "keep", "left", "right"]


@pytest.mark.parametrize("state", [NotebookState, MessagesState])
def test_a_node_has_its_notebook_again_at_the_next_turn(memory, scope, state):
    script = [write(f"{PLAN}\n- disk: full"), "one", call("read_notes"), write(LATER), "two"]
    agent, model = sub_agent(memory, script)
    graph, thread = team(memory, state, agent=agent), scope.thread("t")
    thread.run(graph, "first")
    assert thread.notes() == f"{PLAN}\n- disk: full"
    thread.add_note("facts", "owner: Ana")
    read = results(thread.run(graph, "second")["messages"])[1]
    assert read.startswith(f"{PLAN}\n- disk: full")
    assert "owner: Ana" in text_of(model.prompts[2])
    assert extends(model)
    assert thread.notes() == f"{LATER}\n- owner: Ana"
    assert learned(thread) == ["owner: Ana", "region: west"]


@pytest.mark.parametrize("state", [NotebookState, MessagesState])
def test_a_hand_off(memory, scope, state):
    @tool
    def hand_over(runtime: ToolRuntime) -> Command:
        """Hand over."""
        messages = [*runtime.state["messages"], ToolMessage("Over.", tool_call_id=runtime.tool_call_id)]
        return Command(goto="handed", graph=Command.PARENT, update={"messages": messages})

    first, _ = sub_agent(memory, [write(PLAN), call("hand_over")], [hand_over])
    second, heard = sub_agent(memory, [write(FOUND), "done"])
    thread = scope.thread("t")
    thread.run(team(memory, state, first=first, handed=second), "go")
    assert f"<parent-notebook>\n{PLAN}" in text_of(heard.prompts[0])
    assert thread.notes().startswith("## Goal\nShip the release\n## Status\n- [ ] Ask about the pool")
    assert learned(thread) == ["pool size: 12", "region: west"]


def test_nodes_that_return_having_seen_more_or_less_agree_on_the_latest():
    texts = ["", "## Status\n- [ ] count\n## Facts\n- wrong", "## Status\n- [x] count\n## Facts\n- right"]
    edits = [Edit(number=n, role="agent", base=texts[n - 1], text=texts[n], agent="b") for n in (1, 2)]
    handed = channel.reduce({}, "## Goal\nShip")
    returned = [
        channel.reduce(channel.reduce({}, handed), {"edits": edits[:n], "view": {}}) for n in range(3)
    ]
    for order in permutations(returned):
        assert reduce(channel.reduce, order, handed)["text"] == f"## Goal\nShip\n{texts[2]}"


def noting(memory):
    """It notes its input as a fact."""
    return sub_agent(memory, lambda p: "ok" if p[-1].type == "tool" else write(f"## Facts\n- {p[-1].text}"))[
        0
    ]


@pytest.mark.parametrize("at_once", [1, 8])
def test_workers_that_are_sent_keep_a_notebook_each(memory, scope, at_once):
    facts = [f"port of host{n}: {n}" for n in range(6)]
    graph = StateGraph(NotebookState).add_node("worker", noting(memory))
    graph.add_conditional_edges(START, lambda _: [Send("worker", {"messages": fact}) for fact in facts])
    scope.thread("t").run(graph.compile(memory.checkpointer), "go", config={"max_concurrency": at_once})
    assert learned(scope.thread("t")) == facts


def test_calls_under_a_tool_node_of_any_name_keep_a_notebook_each(memory, scope):
    helper = noting(memory)

    def ask(text: str) -> str:
        """Ask the helper."""
        return helper.invoke({"messages": text})["messages"][-1].text

    model = ScriptedModel(
        [call("ask", text="a: 1"), [call("ask", text="b: 2"), call("ask", text="c: 3")], "done"]
    )
    graph = (
        StateGraph(NotebookState).add_node("model", memory.node(model)).add_node("action", ToolNode([ask]))
    )
    graph.add_edge(START, "model").add_edge("action", "model")
    graph.add_conditional_edges("model", tools_condition, {"tools": "action", "__end__": "__end__"})
    scope.thread("t").run(graph.compile(memory.checkpointer), "go")
    assert learned(scope.thread("t")) == ["a: 1", "b: 2", "c: 3"]


@pytest.mark.parametrize(
    "correction",
    ["## Facts\n- pool size: 14", "## This task\n- pool size: 12", "## Decisions\n- pool size: 14"],
)
def test_what_the_parent_has_corrected_does_not_come_back(memory, scope, correction):
    helper, _ = sub_agent(memory, [write(f"{FOUND}\n- host: db-1"), "ok"])
    script = [call("ask"), write(correction), write("## Goal\nSomething else"), "done"]
    scope.thread("t").run(asking(memory, helper, script), "go")
    assert learned(scope.thread("t")) == ["host: db-1"]


def test_a_helpers_write_raises_where_it_would_reach_nobody(memory):
    helper, _ = sub_agent(memory, [write(FOUND), "ok"])
    with pytest.raises(InvalidInput, match="would be lost"):
        asking(memory, helper, [call("ask"), "done"]).copy({"checkpointer": None}).invoke({"messages": "go"})


@pytest.mark.parametrize("as_a_node", [True, False])
def test_an_agent_behind_a_router_that_speaks_is_briefed_at_each_turn(memory, scope, as_a_node):
    agent, model = sub_agent(memory, lambda _: "ok")
    graph = StateGraph(NotebookState).add_node("router", lambda _: {"messages": AIMessage("Routing.")})
    graph.add_node("agent", agent if as_a_node else memory.node(model)).add_edge(START, "router")
    routed, thread = graph.add_edge("router", "agent").compile(memory.checkpointer), scope.thread("t")
    scope.remember("the pool size is 12")
    for text in ("hello", "what is the pool size?", "thanks"):
        thread.run(routed, text)
    assert [text_of(prompt).count("pool size is 12") for prompt in model.prompts] == [0, 1, 1]
    assert (len(thread.briefings()), extends(model)) == (3, True)


@pytest.mark.parametrize("state", [NotebookState, MessagesState])
def test_a_nodes_compaction_holds_though_its_parent_keeps_every_message(memory, scope, state):
    model = ScriptedModel(lambda _: "word " * 200)
    graph = team(memory, state, agent=create_agent(model, middleware=[memory.middleware(compact_at=4_000)]))
    for number in range(24):
        final = scope.thread("t").run(graph, f"question {number}")
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(model.prompts)) == 2
    assert len(final["messages"]) == 48


def test_a_node_takes_over_the_notebook_that_it_kept_under_the_first_release(memory, scope):
    agent, model = sub_agent(memory, ["one", write(FOUND), "two"])
    graph, thread = team(memory, agent=agent), scope.thread("t")
    stored = {"text": PLAN, "inherited": "", "view": {"first": "m", "notebook": "", "preferences": "d"}}
    graph.update_state(thread.config, {"notebook": Overwrite(stored)}, as_node="agent")
    thread.run(graph, "go")
    thread.run(graph, "go on")
    assert f"<notebook>\n{PLAN}" in text_of(model.prompts[0])
    assert (thread.notes(), learned(thread)) == (FOUND, ["pool size: 12"])


def test_a_rewind_undoes_a_sub_agents_notes(memory, scope):
    script = [write("## Facts\n- first"), "one", write("## Facts\n- undone"), "two", "other"]
    graph, thread = team(memory, agent=sub_agent(memory, script)[0]), scope.thread("t")
    thread.run(graph, "one")
    earlier = graph.get_state(thread.config).config
    thread.run(graph, "two")
    thread.run(graph, "instead", config=earlier)
    assert thread.notes() == "## Facts\n- first"
    memory.checkpointer.prune([thread.id])
    assert thread.notes() == "## Facts\n- first"
    assert learned(thread) == ["first"]


@pytest.mark.parametrize("saver", [None, InMemorySaver()])
def test_notes_reach_a_scopes_thread_without_our_checkpointer(memory, scope, saver):
    agent, _ = sub_agent(memory, [write(FOUND), "ok"], checkpointer=saver)
    agent.invoke({"messages": "go"}, scope.thread("t").config)
    assert scope.thread("t").notes() == FOUND
    assert learned(scope.thread("t")) == ["pool size: 12"]


def deep(memory, before_the_count=lambda: None):
    def count() -> str:
        """Count."""
        before_the_count()
        return "12"

    def steps(*replies):
        """By the results in sight, so that it goes on in another process."""
        return ScriptedModel(lambda prompt: replies[sum(m.type == "tool" for m in prompt)])

    helper = steps(write("## Facts\n- host: db-1"), call("count"), write(f"{FOUND}\n- host: db-1"), "twelve")
    lead = steps(
        write(PLAN), call("task", description="Measure it", subagent_type="pool"), write(LATER), "done"
    )
    pool = {"name": "pool", "description": "Measures.", "system_prompt": "You measure.", "model": helper}
    pool |= {"tools": [count], "middleware": [memory.middleware()]}
    agent = create_deep_agent(
        lead, middleware=[memory.middleware()], subagents=[pool], checkpointer=memory.checkpointer
    )
    return agent, lead, helper


ALL = ["host: db-1", "pool size: 12", "region: west"]


@pytest.mark.parametrize("way", ["run", "arun"])
def test_deepagents(memory, scope, way):
    (agent, lead, helper), thread = deep(memory), scope.thread("t")
    thread.run(agent, "go") if way == "run" else asyncio.run(thread.arun(agent, "go"))
    assert "region: west" in text_of(helper.prompts[0])
    assert f"{PLAN}\n- host: db-1\n- pool size: 12\n</notebook>" in text_of(lead.prompts[2])
    assert (extends(lead), extends(helper), thread.notes()) == (True, True, LATER)
    assert learned(thread) == ALL
    assert [each.agent for each in thread.briefings()] == ["", "pool"]


def run_deep(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").run(deep(memory, die)[0], "go")


def test_deepagents_killed_inside_a_sub_agent(memory, url):
    assert exit_code(spawn(run_deep, url)) == -9
    thread = memory.scope("s").thread("t")
    assert thread.notes() == f"{PLAN}\n- host: db-1"
    agent, lead, helper = deep(memory)
    thread.run(agent)
    assert (len(lead.prompts), len(helper.prompts)) == (2, 2)
    assert learned(thread) == ALL


def test_deepagents_stopped_at_every_step(memory):
    for step in range(1, 60):
        (agent, *_), thread = deep(memory), memory.scope(str(step)).thread("t")
        try:
            with crash_at_step(step):
                thread.run(agent, "go")
            break
        except Crash:
            thread.run(agent, "go")
        assert (thread.notes(), learned(thread)) == (LATER, ALL), step
    assert 15 < step < 59
