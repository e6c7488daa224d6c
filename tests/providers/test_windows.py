"""The limit follows the model: its profile, the usage that it reports, and its overflow errors."""

import base64

import pytest
from langchain_core.exceptions import ModelError
from langchain_core.messages import HumanMessage

from cuaderno import CompactionError
from tests.providers.clients import client
from tests.providers.reading import (
    BUILDERS,
    LIMIT,
    assert_each_page_read_once,
    compactions,
    page_text,
    read_to,
    reading_agent,
)

DOCUMENT = ("The tide came in, and went out. " * 12_500)[:400_000]
AS_BLOCKS = {
    "text-plain": {"type": "text-plain", "text": DOCUMENT, "mime_type": "text/plain"},
    "document": {
        "type": "document",
        "source": {"type": "text", "media_type": "text/plain", "data": DOCUMENT},
    },
    "file": {
        "type": "file",
        "base64": base64.b64encode(DOCUMENT.encode()).decode(),
        "mime_type": "text/plain",
        "extras": {"filename": "tides.txt"},
    },
}
documents = pytest.mark.parametrize(
    ("name", "form"), [("claude", "text-plain"), ("claude", "document"), ("responses", "file")]
)


@pytest.mark.parametrize(
    ("name", "dialect", "builder", "streaming"),
    [
        ("claude", "openai", "middleware", False),
        ("claude", "openai", "node", True),
        ("chat", "openai", "middleware", False),
        ("strict", "vllm", "node", False),
        ("strict", "llama.cpp", "middleware", True),
        ("chained", "openai", "middleware", False),
        ("responses", "openai", "node", True),
    ],
)
def test_an_overflow_compacts_and_the_limit_is_remembered(
    memory, thread, server, name, dialect, builder, streaming
):
    server.window, server.dialect = LIMIT, dialect
    for page in (9, 16):  # Each with a new agent, as after a restart.
        read_to(thread, reading_agent(memory, client(server, name, streaming=streaming), builder), page)
    assert len(server.refusals) == 1
    assert 2 <= len(compactions(server.contexts)) <= 6
    assert_each_page_read_once(thread, 16)


@pytest.mark.parametrize("builder", BUILDERS)
async def test_an_overflow_in_an_async_run(memory, thread, server, builder):
    server.window = LIMIT
    await thread.arun(reading_agent(memory, client(server, "claude"), builder), "Read up to page 9")
    assert len(server.refusals) == 1
    assert_each_page_read_once(thread, 9)


def test_one_result_overflows_a_window_that_the_error_does_not_state(memory, thread, server):
    server.window = 8_000
    agent = reading_agent(memory, client(server, "chained"), content=lambda page: page_text(page) * 60)
    read_to(thread, agent, 2)
    assert_each_page_read_once(thread, 2)


@pytest.mark.parametrize("name", ["claude", "chained"])
def test_a_window_that_nothing_fits_is_given_up(memory, thread, server, name):
    server.window = 200
    agent = reading_agent(memory, client(server, name))
    with pytest.raises((CompactionError, ModelError)):
        read_to(thread, agent, 1)
    assert len(server.requests) <= 6
    server.window = None
    read_to(thread, agent, 1)


def test_another_refusal_is_not_taken_for_an_overflow(memory, thread, server):
    server.refuse_request = 3
    agent = reading_agent(memory, client(server, "claude"))
    with pytest.raises(ModelError, match="over the quota"):
        read_to(thread, agent, 4)
    assert len(server.requests) == 3
    read_to(thread, agent, 4)
    assert compactions(server.contexts) == []


@pytest.mark.parametrize(("name", "builder"), [("claude", "middleware"), ("strict", "node")])
def test_the_limit_comes_from_the_profile(memory, thread, server, name, builder):
    server.window = 8_192
    model = client(server, name, profile={"max_input_tokens": 8_192})
    read_to(thread, reading_agent(memory, model, builder), 15)
    assert server.refusals == []
    assert 1 <= len(compactions(server.contexts)) <= 3


@pytest.mark.parametrize(
    ("name", "builder", "factor", "reasoning"),
    [("chat", "middleware", 1.7, 0), ("chained", "node", 1.7, 20), ("claude", "middleware", 1, 700)],
)
def test_reported_usage_corrects_the_estimate(memory, thread, server, name, builder, factor, reasoning):
    server.window, server.token_factor, server.reasoning_tokens = 8_192, factor, reasoning
    model = client(server, name, profile={"max_input_tokens": 8_192})
    read_to(thread, reading_agent(memory, model, builder), 12)
    assert server.refusals == []
    assert 1 <= len(compactions(server.contexts)) <= 6
    assert_each_page_read_once(thread, 12)


@pytest.mark.parametrize("name", ["claude", "chained"])
def test_a_shortened_result_keeps_its_screenshot(memory, thread, server, name):
    def content(page):
        image = {"type": "image", "base64": "AAAA" * 50_000, "mime_type": "image/png"}
        return [{"type": "text", "text": page_text(page) * 20}, image]

    server.window = 7_000
    read_to(thread, reading_agent(memory, client(server, name), content=content, compact_at=6_500), 1)
    assert server.refusals == []
    assert len(server.contexts[-1].of("media")) == 1


@documents
def test_a_long_document_from_a_tool_is_shortened(memory, thread, server, name, form):
    def content(page):
        return [{"type": "text", "text": f"Text of page {page}."}, AS_BLOCKS[form]]

    server.window = 22_000
    read_to(thread, reading_agent(memory, client(server, name), content=content, compact_at=20_000), 1)
    assert server.refusals == []
    assert "The tide came in" in server.contexts[-1].text


@documents
def test_a_long_document_in_the_input_counts_by_its_size(memory, thread, server, name, form):
    agent = reading_agent(memory, client(server, name), compact_at=20_000)
    asked = HumanMessage([{"type": "text", "text": "Sum this up."}, AS_BLOCKS[form]])
    with pytest.raises(CompactionError):
        thread.run(agent, {"messages": [asked]})
    assert server.requests == []
    server.window = 22_000
    read_to(thread, agent, 1)
    assert server.refusals == []
