"""The stand-ins refuse what the providers refuse. Otherwise the other tests here would prove nothing."""

import pytest
from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError, ModelNotFoundError
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool

from cuaderno.testing import call
from tests.providers.clients import ALL, client
from tests.support.providers.anthropic_messages import BETA

UNBOUND = "bound to a different conversation"


@tool
def read(page: int) -> str:
    """Read a page."""
    return f"page {page}"


def conversation(server, name, **options):
    """The model, and a system message, an input and three calls with their results."""
    server.script = lambda seen: call("read", page=len(seen.of("call")))
    model = client(server, name, **options).bind_tools([read])
    messages = [SystemMessage("Be brief."), HumanMessage("Go")]
    for _ in range(3):
        messages.append(model.invoke(messages))
        messages.append(read.invoke(messages[-1].tool_calls[0]))
    return model, messages


def bare(messages, *positions):
    return [AIMessage("", tool_calls=m.tool_calls) if n in positions else m for n, m in enumerate(messages)]


def with_content(messages, position, content):
    return [m.model_copy(update={"content": content}) if n == position else m for n, m in enumerate(messages)]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("name", ALL)
def test_the_model_sees_the_whole_conversation_and_reports_its_size(server, name, streaming):
    server.token_factor = 2
    _, messages = conversation(server, name, streaming=streaming, stream_usage=True)
    *_, before, last = server.contexts
    assert last.extends(before)
    assert [part.text for part in last.of("text") + last.of("result")] == [
        "Be brief.",
        "Go",
        "page 0",
        "page 1",
    ]
    assert len(last.of("reasoning")) == (0 if name in ("chat", "strict") else 2)
    usage = messages[-2].usage_metadata
    assert (usage["input_tokens"], usage["input_token_details"]["cache_read"]) == (last.tokens, before.tokens)


@pytest.mark.parametrize("redacted", [False, True])
def test_thinking_is_bound_to_all_before_it(server, redacted):
    server.redacts = redacted
    model, messages = conversation(server, "claude")
    for changed in (
        with_content(messages, 0, "Be kind."),
        with_content(messages, 3, "shortened"),
        [*messages[:2], HumanMessage("A briefing"), *messages[2:]],
        [*messages[:2], *messages[4:]],
        bare(messages, 4),
    ):
        with pytest.raises(ModelInvalidRequestError, match=UNBOUND):
            model.invoke(changed)
    with pytest.raises(ModelInvalidRequestError, match=UNBOUND):
        client(server, "claude").bind_tools([read.model_copy(update={"description": "Skim."})]).invoke(
            messages
        )


def test_thinking_may_go_from_either_end_but_not_come_back(server):
    model, messages = conversation(server, "claude")
    model.invoke(bare(messages, 2))
    model.invoke(bare(messages, 6))
    model.invoke(
        with_content(messages, 1, [{"type": "text", "text": "Go", "cache_control": {"type": "ephemeral"}}])
    )
    model.invoke(with_content(bare(messages, 2, 4, 6), 0, "Be kind."))
    answer = model.invoke(bare(messages, 2, 4, 6))
    with pytest.raises(ModelInvalidRequestError, match=UNBOUND):
        model.invoke([*messages, answer, read.invoke(answer.tool_calls[0])])


def test_thinking_cannot_be_edited(server):
    model, messages = conversation(server, "claude")
    for edit in ({"thinking": "Something else"}, {"signature": "signed"}):
        with pytest.raises(ModelInvalidRequestError, match=r"Invalid `signature` in `thinking` block[^.]"):
            model.invoke(with_content(messages, 2, [messages[2].content[0] | edit]))


def test_mismatched_thinking_is_dropped_on_request(server):
    _, messages = conversation(server, "claude")
    thinking = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    changed = with_content(messages, 3, "shortened")
    with pytest.raises(ModelInvalidRequestError, match="Extra inputs"):
        client(server, "claude", thinking=thinking).bind_tools([read]).invoke(changed)
    client(server, "claude", thinking=thinking, betas=[BETA]).bind_tools([read]).invoke(changed)
    assert len(server.contexts[-1].of("reasoning")) == 1


def test_a_chain_never_carries_a_changed_prefix(server):
    model, messages = conversation(server, "chained")
    model.invoke(with_content(messages, 0, "Be kind."))
    assert len(server.requests[-1]["input"]) == 1
    assert server.contexts[-1].parts[0].text == "Be brief."
    model.invoke(with_content(bare(messages, 2, 4, 6), 0, "Be kind."))
    assert server.contexts[-1].parts[0].text == "Be kind."


def test_stored_responses_expire(server):
    model, messages = conversation(server, "chained")
    server.stored.expire()
    with pytest.raises(ModelInvalidRequestError, match="Previous response with id"):
        model.invoke(messages)
    with pytest.raises(ModelNotFoundError, match="Item with id"):
        client(server, "responses").bind_tools([read]).invoke(messages)


def test_items_come_in_pairs(server):
    model, messages = conversation(server, "responses")
    reasoning, function_call = messages[2].content
    for changed, error in (
        (with_content(messages, 2, [function_call]), "without its required 'reasoning' item"),
        (with_content(messages, 2, [reasoning]), "without its required following item"),
        ([*messages, *messages[2:4]], "Duplicate item"),
        (messages[:-1], "No tool output found"),
        ([*messages[:2], *messages[3:]], "No tool call found"),
    ):
        with pytest.raises(ModelInvalidRequestError, match=error):
            model.invoke(changed)


def test_a_strict_template(server):
    model, messages = conversation(server, "strict")
    model.invoke([*messages, AIMessage("Done."), HumanMessage("More")])
    for changed, error in (
        ([*messages[:2], HumanMessage("Also")], "must alternate"),
        ([*messages, HumanMessage("Also")], "role 'user' after role 'tool'"),
        ([*messages, SystemMessage("Also")], "role 'system' after role 'tool'"),
        ([messages[0], *messages[2:]], "role 'assistant' after role 'system'"),
        ([*messages, AIMessage("Done.")], "Expected last role"),
        ([*messages, AIMessage(""), HumanMessage("More")], "either content or tool_calls"),
    ):
        with pytest.raises(ModelInvalidRequestError, match=error):
            model.invoke(changed)


def test_chat_completions_take_no_image_from_a_tool(server):
    model, messages = conversation(server, "chat")
    image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    with pytest.raises(ModelInvalidRequestError, match="role 'user'"):
        model.invoke([*messages[:-1], ToolMessage([image], tool_call_id=messages[-1].tool_call_id)])


@pytest.mark.parametrize(
    ("name", "dialect", "streaming", "error", "text"),
    [
        ("claude", "openai", False, ContextOverflowError, "tokens > 100 maximum"),
        # LangChain looks for the error's code in its text, where the `openai` client doesn't put it.
        ("chat", "openai", False, ModelInvalidRequestError, "length is 100 tokens"),
        ("responses", "openai", False, ModelInvalidRequestError, "exceeds the context window"),
        ("responses", "openai", True, ContextOverflowError, "exceeds the context window"),
        ("chat", "vllm", False, ModelInvalidRequestError, "length is 100 tokens"),
        ("chat", "llama.cpp", False, ModelInvalidRequestError, r"context size \(100 tokens"),
    ],
)
def test_an_overflow(server, name, dialect, error, text, streaming):
    server.window, server.dialect = 100, dialect
    with pytest.raises(error, match=text):
        client(server, name, streaming=streaming).invoke("word " * 100)
