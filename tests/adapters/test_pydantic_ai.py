"""What is particular to Pydantic AI."""

from dataclasses import replace

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext, Tool, ToolReturn
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import BinaryContent, ModelMessagesTypeAdapter, ModelRequest, UserPromptPart

from cuaderno.testing import call
from cuaderno_client import Client
from cuaderno_client.adapters.pydantic_ai import Memory
from tests.adapters.apps import NOTES, WISH, WRITE, PydanticApp, fetch, learned, said
from tests.service.conftest import _serving


@pytest.fixture
def llm(model, local):
    local.remember("language: Catalan", kind="preference")
    return PydanticApp(local).model


async def test_a_conversation_is_a_thread(llm, model, local):
    agent = Agent(llm, capabilities=[Memory(local)])
    model.says("One.", "Two.", "Three.")
    first = await agent.run("First")
    await agent.run(
        "Second", message_history=ModelMessagesTypeAdapter.validate_json(first.all_messages_json())
    )
    assert model.only_grew()
    await agent.run("Other")
    assert sorted(map(said, local.threads())) == [["First", "One.", "Second", "Two."], ["Other", "Three."]]


@pytest.mark.parametrize("approved", [True, False])
async def test_an_approval_in_another_process(llm, model, local, remote, approved):
    agent = Agent(llm, tools=[Tool(fetch, requires_approval=True)], output_type=[str, DeferredToolRequests])
    model.says(call("fetch"), WRITE(content=NOTES), "Done.")
    paused = await agent.run(WISH, capabilities=[Memory(local.thread("chat"))])
    await agent.run(
        message_history=paused.all_messages(),
        deferred_tool_results=DeferredToolResults(
            approvals={paused.output.approvals[0].tool_call_id: approved}
        ),
        capabilities=[Memory(remote.thread("chat"))],
    )
    assert said(local.thread("chat")) == [WISH, "fetch", "tool", "write_notes", "tool", "Done."]
    assert model.only_grew()
    assert "format: short bullets" in learned(local)


async def test_a_hand_off_with_the_history(llm, model, local):
    triage, billing = (Agent(llm, capabilities=[Memory(local.thread("chat"))]) for _ in range(2))
    model.says("Over to billing.", WRITE(content=NOTES), "Paid.")
    await billing.run("Pay it", message_history=(await triage.run(WISH)).all_messages())
    assert said(local.thread("chat")) == [WISH, "Over to billing.", "Pay it", "write_notes", "tool", "Paid."]
    assert "format: short bullets" in learned(local)


async def test_what_a_model_asks_of_a_delegate_is_no_persons_word(llm, model, local):
    clerk = Agent(llm, capabilities=[Memory(local)])

    async def delegate(task: str) -> str:
        return (await clerk.run(task)).output

    model.says(call("delegate", task=WISH), WRITE(content=NOTES), "Filed.", "Done.")
    await Agent(llm, tools=[delegate], capabilities=[Memory(local)]).run("File it")
    assert learned(local) == ["language: Catalan", "log retention in Loki: 60 days"]


def with_content() -> ToolReturn:
    return ToolReturn("See below.", content=[WISH])


def enqueuing(ctx: RunContext) -> str:
    ctx.enqueue(WISH)
    return "Queued."


@pytest.mark.parametrize("tool", [with_content, enqueuing])
async def test_what_a_tool_says_in_the_users_role_is_no_persons_word(llm, model, local, tool):
    agent = Agent(llm, tools=[tool], capabilities=[Memory(local.thread("chat"))])
    model.says(call(tool.__name__), WRITE(content=NOTES), "Done.", WRITE(content=NOTES + "."), "Done.")
    await agent.run("Again", message_history=(await agent.run("Read it")).all_messages())
    assert WISH in model.told
    assert learned(local) == ["language: Catalan", "log retention in Loki: 60 days"]
    assert sum(WISH in each.text for each in local.thread("chat").messages() if each.type != "system") >= 1
    assert model.only_grew()


@pytest.mark.parametrize("order", [1, -1])
async def test_a_history_processor_may_redact_and_summarise(llm, model, local, order):
    def process(messages):
        if len(messages) > 1:
            return messages
        summary = ModelRequest([UserPromptPart("Summary: they like blue.")])
        return [summary, replace(messages[0], parts=[UserPromptPart("I am [name]")])]

    model.says(call("fetch"), "Hi.")
    capabilities = [Memory(local.thread("chat")), ProcessHistory(process)][::order]
    await Agent(llm, tools=[fetch], capabilities=capabilities).run("I am Ana")
    assert said(local.thread("chat")) == ["I am [name]", "fetch", "tool", "Hi."]
    assert "Catalan" in model.told
    assert model.only_grew()


async def test_a_structured_answer_to_an_image_through_iter(llm, model, local):
    class Animal(BaseModel):
        kind: str

    async def thread_of(ctx):
        return local.thread(ctx.deps)

    model.says(call("final_result", kind="cat"))
    agent = Agent(llm, output_type=Animal, capabilities=[Memory(thread_of)])
    async with agent.iter(["What is it?", BinaryContent(b"png", media_type="image/png")], deps="chat") as run:
        assert [node async for node in run]
    assert run.result.output == Animal(kind="cat")
    assert model.last.of("media")
    assert "Catalan" in model.told
    assert said(local.thread("chat")) == ["What is it?", "final_result", "tool"]


async def test_turns_that_end_in_an_output_tool(llm, model, local):
    agent, history = Agent(llm, output_type=bool, capabilities=[Memory(local.thread("chat"))]), []
    done = call("final_result", response=True)
    model.says(done, done, WRITE(content=NOTES), done)
    for text in ("Ready?", WISH, "Ready?"):
        history = (await agent.run(text, message_history=history)).all_messages()
    assert [each.text for each in local.thread("chat").messages() if each.type == "human"] == [
        "Ready?",
        WISH,
        "Ready?",
    ]
    assert "format: short bullets" in learned(local)
    assert model.only_grew()


async def test_a_program_that_starts_while_memory_is_down_still_answers(llm, model, service, local):
    with _serving(service) as address:
        client = Client(address, local.create_token(role="person").secret, retries=0)
    model.says("Hello.")
    async with client:
        assert (await Agent(llm, capabilities=[Memory(client.scope())]).run("Hi")).output == "Hello."
    assert model.last.tools == []
