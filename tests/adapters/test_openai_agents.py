"""What is particular to the OpenAI Agents SDK."""

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    RunHooks,
    Runner,
    RunState,
    SQLiteSession,
    UserError,
    function_tool,
    handoff,
    output_guardrail,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.run_config import ModelInputData

from cuaderno.testing import call
from cuaderno_client import InvalidInput
from cuaderno_client.adapters.openai_agents import Memory
from tests.adapters.apps import NOTES, WISH, WRITE, AgentsApp, fetch, learned, said


@pytest.fixture
def app(model, local):
    local.remember("language: Catalan", kind="preference")
    return AgentsApp(local)


async def test_a_session_names_the_thread_and_holds_no_briefing(app, model, local):
    model.says(call("fetch"), "One.", "Two.")
    session = SQLiteSession("ticket-7")
    for text in ("First", "Second"):
        await Runner.run(app.agent, text, **app.memory.on(session=session))
    assert said(local.thread("ticket-7")) == ["First", "fetch", "tool", "One.", "Second", "Two."]
    assert model.only_grew()
    assert model.told.count("Catalan") == 1
    assert "Catalan" not in str(await session.get_items())
    session.close()


async def test_a_history_that_openai_keeps(app, model, local):
    model.says(WRITE(content=NOTES), "ok", call("fetch"), "ok", "ok")
    last = await Runner.run(app.agent, WISH, **app.memory.on("chat", auto_previous_response_id=True))
    for _ in range(2):
        options = app.memory.on("chat", previous_response_id=last.last_response_id)
        last = await Runner.run(app.agent, "yes", **options)
    assert model.only_grew()
    assert [model.told.count(each) for each in ("Catalan", "<notebook>", "\nyes")] == [1, 0, 2]
    assert said(local.thread("chat"))[3:] == ["ok", "yes", "fetch", "tool", "ok", "yes", "ok"]


@pytest.mark.parametrize("how", ["plain", "filtered", "nested"])
async def test_a_hand_off(app, model, local, how):
    billing = app.agent.clone(name="Billing")
    triage = app.agent.clone(
        handoffs=[handoff(billing, input_filter=remove_all_tools if how == "filtered" else None)]
    )
    config = RunConfig(nest_handoff_history=how == "nested")
    model.says(WRITE(content=NOTES), call("transfer_to_billing"), call("fetch"), "Paid.", "Bye.")
    result = await Runner.run(triage, WISH, **app.memory.on("chat", run_config=config))
    assert model.told.count("Catalan") == 1
    assert "60 days" in model.last.text
    history = [*result.to_input_list(), {"role": "user", "content": "Thanks"}]
    await Runner.run(billing, history, **app.memory.on("chat", run_config=config))
    spoken = [each for each in said(local.thread("chat")) if each != "tool"]
    assert spoken == [WISH, "write_notes", "transfer_to_billing", "fetch", "Paid.", "Thanks", "Bye."]
    assert "format: short bullets" in learned(local)


async def test_what_a_model_asks_of_an_agent_as_a_tool_is_no_persons_word(app, model, local):
    clerk = Agent("Clerk", model=app.agent.model, tools=app.memory.tools)
    agent = app.agent.clone(tools=[clerk.as_tool("clerk", "Ask the clerk.")])
    model.says(call("clerk", input=WISH), WRITE(content=NOTES), "Filed.", "Done.")
    await Runner.run(agent, "File it", **app.memory.on("chat"))
    assert said(local.thread("chat")) == ["File it", "clerk", "tool", "Done."]
    assert learned(local) == ["language: Catalan", "log retention in Loki: 60 days"]
    assert "You keep a notebook" not in model.last.text
    assert "Catalan" in model.told


@pytest.mark.parametrize("verdict", ["approve", "reject"])
async def test_an_approval_in_another_process(app, model, local, remote, verdict):
    agent = app.agent.clone(tools=[function_tool(fetch, needs_approval=True), *app.memory.tools])
    model.says(call("fetch"), WRITE(content=NOTES), "Done.")
    paused = await Runner.run(agent, WISH, **app.memory.on("chat"))
    assert said(local.thread("chat")) == [WISH, "fetch"]
    state = await RunState.from_string(agent, paused.to_state().to_string())
    getattr(state, verdict)(state.get_interruptions()[0])
    await Runner.run(agent, state, **Memory(remote.thread("chat")).on())
    assert said(local.thread("chat")) == [WISH, "fetch", "tool", "write_notes", "tool", "Done."]
    assert model.only_grew()
    assert "format: short bullets" in learned(local)


async def test_the_programs_own_hooks_and_filter_still_run(app, model, local):
    class Hooks(RunHooks):
        async def on_tool_end(self, context, agent, tool, result):
            ended.append(tool.name)

    def redact(data):
        first, *rest = data.model_data.input
        summary = {"role": "user", "content": "Summary: they like blue."}
        return ModelInputData([summary, first | {"content": "I am [name]"}, *rest], "Mine.")

    ended = []
    model.says(call("fetch"), "Hi.")
    options = app.memory.on("chat", hooks=Hooks(), run_config={"call_model_input_filter": redact})
    await Runner.run(app.agent, "I am Ana", **options)
    assert ended == ["fetch"]
    assert said(local.thread("chat")) == ["I am [name]", "fetch", "tool", "Hi."]
    assert model.last.parts[0].text.startswith("Mine.")
    assert "Catalan" in model.told
    assert model.only_grew()


async def test_an_answer_that_a_guardrail_blocks_is_not_remembered(app, model, local):
    @output_guardrail
    def polite(context, agent, output):
        return GuardrailFunctionOutput(None, tripwire_triggered=output == "Go away.")

    agent = app.agent.clone(output_guardrails=[polite])
    model.says("Hello.", "Go away.")
    first = await Runner.run(agent, "Hi", **app.memory.on("chat"))
    with pytest.raises(OutputGuardrailTripwireTriggered):
        await Runner.run(
            agent, [*first.to_input_list(), {"role": "user", "content": "Help"}], **app.memory.on("chat")
        )
    assert said(local.thread("chat")) == ["Hi", "Hello.", "Help"]


async def test_an_image_reaches_the_model_and_not_the_transcript(model, local):
    local.remember("language: Catalan", kind="preference")
    app, image = AgentsApp(local, "chat"), {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    model.says("A cat.")
    given = [{"role": "user", "content": [{"type": "input_text", "text": "What is it?"}, image]}]
    await Runner.run(app.agent, given, **app.memory.on("chat"))
    assert model.last.of("media")
    assert "Catalan" in model.told
    assert said(local.thread("chat")) == ["What is it?", "A cat."]


async def test_mistakes_are_named(app, model):
    model.says(call("read_notes"))
    with pytest.raises(UserError, match=r"memory\.on\(thread\)"):
        await Runner.run(app.agent, "Hi")
    with pytest.raises(InvalidInput, match="Name the thread"):
        app.memory.on()
    with pytest.raises(InvalidInput, match="a scope or a thread, not str"):
        Memory("acme/ana")
