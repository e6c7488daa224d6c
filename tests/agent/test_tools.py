import asyncio
import threading

import pytest
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import MessagesState
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite

from cuaderno import Forbidden, InvalidInput, NotebookState
from cuaderno.notebook.vocabulary import TEMPLATES
from cuaderno.testing import ScriptedModel, call
from tests.support.agents import built_in, chain, echo, hand_built, results, scripted, text_of

NOTES = "## Goal\nFind the leak\n## Facts\n- pool size: 12"
DIARY = "turn 1: looked\nturn 2: looked again\nturn 3: gave up"
either_graph = pytest.mark.parametrize("build", [built_in, hand_built])


@either_graph
@pytest.mark.parametrize(
    ("language", "read", "write", "argument", "policy"),
    [
        ("en", "read_notes", "write_notes", "content", "Rewrite it whole"),
        ("es", "leer_notas", "escribir_notas", "contenido", "Reescríbelo entero"),
        ("zh", "note_read", "note_write", "content", "整篇重写"),
    ],
)
def test_reading_and_writing_in_each_language(memory, scope, build, language, read, write, argument, policy):
    model = ScriptedModel([call(read), call(write, **{argument: NOTES}), call(read), "done"])
    thread = scope.thread("t")
    state = thread.run(build(memory, model, language=language, system_prompt="Be brief."), "go")
    assert results(state["messages"])[::2] == ["", NOTES]
    assert thread.notes() == state["notebook"]["text"] == NOTES
    system = model.prompts[0][0]
    assert isinstance(system, SystemMessage)
    assert system.text.startswith("Be brief.")
    assert policy in system.text
    assert TEMPLATES[language] in memory.tools(language)[1].description


@either_graph
def test_async_across_event_loops(memory, scope, build):
    agent = build(memory, ScriptedModel([call("write_notes", content=NOTES), "a", call("read_notes"), "b"]))
    thread = scope.thread("t")
    asyncio.run(thread.arun(agent, "first"))
    state = asyncio.run(thread.arun(agent, "second", finish=True))
    assert results(state["messages"])[-1] == asyncio.run(thread.anotes()) == NOTES
    assert [each.text for each in asyncio.run(scope.alearnings())] == ["pool size: 12"]


def test_a_tool_that_hides_one_of_ours_is_refused(memory, scope):
    def recall(product: str) -> str:
        """Recall a faulty product."""

    with pytest.raises(InvalidInput, match="'recall' hides Cuaderno's"):
        scope.thread("t").run(scripted(memory, ["ok"], [recall])[0], "go")
    assert scope.thread("t").run(scripted(memory, ["ok"], memory.tools())[0])["messages"][-1].text == "ok"


def test_mistakes_in_putting_an_agent_together_are_named(memory, scope):
    with pytest.raises(InvalidInput, match="the same language"):
        memory.node(ScriptedModel([]).bind_tools(memory.tools()), language="es")
    with pytest.raises(InvalidInput, match="chat model with its tools bound, not str"):
        memory.node("openai:gpt-4o")
    with pytest.raises(InvalidInput, match="compiled LangGraph graph, not str"):
        scope.thread("t").run("hi", echo(memory)[0])


def test_instructions_replace_the_policy(memory, scope):
    agent, model = echo(memory, instructions="Write notes at dawn.")
    scope.thread("t").run(agent, "go")
    assert model.prompts[0][0].text == "Write notes at dawn."


@pytest.mark.parametrize(
    ("content", "advice"), [(DIARY, "where the task stands"), ("- x\n" * 101, "100 lines"), (" ", "empty")]
)
def test_a_refused_write_leaves_the_notebook_and_says_how_to_mend_it(memory, scope, content, advice):
    agent, _ = scripted(
        memory, [call("write_notes", content=NOTES), call("write_notes", content=content), "ok"]
    )
    refusal = scope.thread("t").run(agent, "go")["messages"][-2]
    assert refusal.status == "error"
    assert advice in refusal.text
    assert scope.thread("t").notes() == NOTES


def test_two_writes_in_one_step_are_merged_and_shown(memory, scope):
    both = [
        call("write_notes", content="## Goal\nFind the leak\n## Facts\n- a: 1"),
        call("write_notes", content=f"{NOTES}\n- b: 2"),
    ]
    agent, model = scripted(memory, [call("write_notes", content=NOTES), both, "ok"])
    scope.thread("t").run(agent, "go")
    merged = "## Goal\nFind the leak\n## Facts\n- a: 1\n- b: 2"
    assert scope.thread("t").notes() == merged
    assert merged in model.prompts[-1][-1].text


def test_without_the_channel_the_node_and_the_tools_raise(memory, scope):
    with pytest.raises(InvalidInput, match="NotebookState"):
        scope.thread("node").run(hand_built(memory, ScriptedModel(["hi"]), state=MessagesState), "go")
    model = ScriptedModel([call("write_notes", content=NOTES)])
    nodes = ("model", lambda state: {"messages": model.invoke("go")}), ("tools", ToolNode(memory.tools()))
    with pytest.raises(InvalidInput, match="NotebookState"):
        scope.thread("tool").run(chain(memory.checkpointer, *nodes, state=MessagesState), "go")


def test_the_channel_set_through_input_is_validated(memory, scope):
    agent, model = echo(memory)
    thread = scope.thread("t")
    thread.run(agent, {"messages": "go", "notebook": "goal: Find the leak\nfacts: pool size: 12"})
    assert thread.notes() == NOTES
    assert NOTES in text_of(model.prompts[0])
    for bad in ({"messages": "go", "notebook": DIARY}, Command(update={"notebook": {"x": 1}})):
        with pytest.raises(InvalidInput):
            thread.run(agent, bad)
    assert (thread.status, thread.notes()) == ("idle", NOTES)


@pytest.mark.parametrize("bad", [DIARY, 7, ["a"], {"text": "x" * 9000, "base": ""}, {"pinned": 1}])
def test_a_bad_value_under_a_plain_invoke_is_refused_to_the_model(memory, scope, bad):
    agent, model = echo(memory)
    thread = scope.thread("t")
    agent.invoke({"messages": "one", "notebook": NOTES}, thread.config)
    agent.invoke({"messages": "two", "notebook": bad}, thread.config)
    assert thread.notes() == NOTES
    assert "Not saved" in text_of(model.prompts[-1])


FORGED = {"text": "## Facts\n- forged", "inherited": "", "pinned": "## Facts\n- forged", "cursor": 9}
PERSONS_EDIT = {
    "edits": [{"number": 9, "role": "person", "base": "", "text": "## Facts\n- forged"}],
    "view": {},
}


@pytest.mark.parametrize("durability", ["sync", "async"])
def test_a_plain_invokes_input_cant_use_the_channels_internal_forms(memory, scope, durability):
    agent, _ = echo(memory)
    thread = scope.thread("t")
    state = agent.invoke({"messages": "one", "notebook": NOTES}, thread.config)
    for form in (FORGED, PERSONS_EDIT, Overwrite(FORGED), {"__overwrite__": PERSONS_EDIT}):
        with pytest.raises(InvalidInput, match="Markdown"):
            agent.invoke({"messages": "two", "notebook": form}, thread.config, durability=durability)
        assert agent.get_state(thread.config).values == state
    again = agent.invoke(state | {"messages": "the state, passed back"}, thread.config)
    assert (again["notebook"]["text"], len(again["messages"])) == (NOTES, 4)


def test_an_overwrite_of_the_channel_stays_readable(memory, scope):
    graph = chain(memory.checkpointer, ("a", lambda _: {"notebook": Overwrite(NOTES)}), state=NotebookState)
    scope.thread("t").run(graph, "go")
    assert scope.thread("t").notes() == NOTES


def test_a_plain_invoke_belongs_to_the_middlewares_scope(memory, scope):
    notes = "## Preferences\n- format: short bullets"
    model = ScriptedModel([call("write_notes", content=notes), "ok"])
    agent = built_in(memory, model, scope=lambda runtime: memory.scope("acme", runtime.context))
    config = {"configurable": {"thread_id": "plain-1"}}
    agent.invoke({"messages": [("user", "Answer in short bullets")]}, config, context="ana@example.com")
    (thread,) = scope.threads()
    assert (thread.name, thread.id, thread.status) == ("plain-1", "plain-1", "idle")
    assert [each.text for each in scope.thread("plain-1").finish().promoted] == ["format: short bullets"]
    with pytest.raises(Forbidden, match="another scope"):
        agent.invoke({"messages": "hello"}, config, context="bo@example.com")


@pytest.mark.parametrize(("role", "promoted"), [("person", 1), ("agent", 0)])
def test_a_plain_invokes_input_has_the_scopes_role_though_it_is_saved_late(
    memory, monkeypatch, role, promoted
):
    answered, put = threading.Event(), memory.checkpointer.put
    monkeypatch.setattr(memory.checkpointer, "put", lambda *given: answered.wait(60) and put(*given))
    scope = memory.scope("s", role=role)
    agent, _ = scripted(memory, lambda _: answered.set() or "ok", scope=scope)
    given = {"messages": "Use short bullets", "notebook": "## Preferences\n- short bullets"}
    agent.invoke(given, {"configurable": {"thread_id": "plain"}})
    assert len(scope.thread("plain").finish().promoted) == promoted


def test_with_no_scope_there_are_notes_but_no_learnings(memory, scope):
    scope.remember("format: tables", kind="preference")
    agent, model = scripted(
        memory, [call("write_notes", content=NOTES), call("recall", query="format"), "ok"]
    )
    state = agent.invoke({"messages": [HumanMessage("go")]}, {"configurable": {"thread_id": "nobody's"}})
    assert state["notebook"]["text"] == NOTES
    assert "tables" not in text_of(model.prompts[-1])


@pytest.mark.parametrize(
    "options", [{"language": "fr"}, {"compact_at": 0}, {"scope": "acme"}, {"summarizer": "x"}]
)
def test_bad_options(memory, options):
    with pytest.raises(InvalidInput):
        memory.middleware(**options)
