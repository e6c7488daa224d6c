"""The real clients through compactions, outside edits and changed preferences."""

import itertools
from pathlib import Path

import pytest

from cuaderno.api.admin import import_file
from cuaderno.testing import Crash, crash_at_step
from tests.providers.clients import ALL, client
from tests.providers.reading import (
    BUILDERS,
    DECISION,
    LIMIT,
    assert_each_page_read_once,
    compactions,
    page_text,
    read_to,
    reading_agent,
)

# An export from the first release, which can't be written again. Claude read up to page 4, a preference
# changed, and from then on "Read up to page 6" was refused.
STUCK = Path(__file__).with_name("stuck.jsonl")


@pytest.mark.parametrize(
    ("name", "builder"),
    [*((name, "middleware") for name in ALL), ("claude", "node"), ("strict", "node"), ("chained", "node")],
)
def test_a_request_only_grows_between_compactions(memory, scope, thread, server, name, builder):
    def content(page):
        if page == 4:
            thread.add_note("decisions", DECISION)
        return page_text(page)

    server.window = LIMIT * 1.1
    wish = scope.remember("answers: in French", kind="preference")
    agent = reading_agent(memory, client(server, name), builder, content, compact_at=LIMIT)
    read_to(thread, agent, 1)
    scope.correct(wish.id, "answers: in Basque")
    second = len(server.contexts)
    read_to(thread, agent, 10)
    scope.remember("dates: day first", kind="preference")
    thread.add_note("facts", "the captain is called Ahab")
    third = len(server.contexts)
    read_to(thread, agent, 15)

    seen = server.contexts
    assert server.refusals == []
    assert_each_page_read_once(thread, 15)
    assert 2 <= len(compactions(seen)) <= 5
    assert "in French" in seen[0].text
    assert seen[second].extends(seen[second - 1])
    assert all("in Basque" in each.text for each in seen[second:])
    assert all("day first" in each.text for each in seen[third:])
    assert "called Ahab" in seen[third].text
    assert DECISION in next(each for each in seen if "Text of page 4." in each.text).text
    assert DECISION in thread.notes()
    assert "in French" not in seen[-1].text
    assert "Text of page 1." not in seen[-1].text
    for (before, after), body in zip(itertools.pairwise(seen), server.requests[1:], strict=True):
        if after.extends(before):
            assert ("previous_response_id" in body) == (name == "chained")
            assert len(after.of("reasoning")) - len(before.of("reasoning")) == (
                name not in ("chat", "strict")
            )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("claude", {"streaming": True}),
        ("claude", {"output_version": "v1"}),
        ("chained", {"streaming": True}),
        ("chained", {"output_version": "v1"}),
        ("chained", {"output_version": "v0"}),
        ("strict", {"streaming": True}),
    ],
    ids=str,
)
async def test_other_forms_of_a_message(memory, thread, server, name, options):
    server.window = LIMIT * 1.1
    agent = reading_agent(memory, client(server, name, **options), compact_at=LIMIT)
    for page in (4, 9):
        await thread.arun(agent, f"Read up to page {page}")
    assert server.refusals == []
    assert compactions(server.contexts)
    assert_each_page_read_once(thread, 9)


@pytest.mark.parametrize("output_version", ["v0", "v1"])
def test_redacted_thinking_goes_at_a_compaction_too(memory, thread, server, output_version):
    server.redacts = True
    agent = reading_agent(memory, client(server, "claude", output_version=output_version), compact_at=LIMIT)
    read_to(thread, agent, 9)
    assert server.refusals == []
    assert compactions(server.contexts)


@pytest.mark.parametrize("name", ["claude", "strict", "chained"])
def test_a_turn_is_given_up_for_another(memory, thread, server, name):
    agent = reading_agent(memory, client(server, name), compact_at=LIMIT)
    # Before the model was called, with a call unanswered, and with a result unread.
    for page, step in ((1, 2), (2, 3), (3, 4)):
        with crash_at_step(step), pytest.raises(Crash):
            read_to(thread, agent, page)
    read_to(thread, agent, 9)
    assert server.refusals == []
    assert compactions(server.contexts)


@pytest.mark.parametrize("builder", BUILDERS)
def test_a_thread_that_the_first_release_left_stuck_goes_on(memory, scope, server, builder):
    import_file(memory, STUCK)
    thread = scope.thread("book")
    agent = reading_agent(memory, client(server, "claude"), builder, compact_at=LIMIT)
    read_to(thread, agent, 6)
    assert "in Basque" in server.contexts[0].text
    read_to(thread, agent, 10)
    assert len(server.refusals) <= 1
    assert compactions(server.contexts)
    assert_each_page_read_once(thread, 10)


@pytest.mark.parametrize("builder", BUILDERS)
def test_claude_goes_on_after_the_agent_has_changed(memory, thread, server, builder):
    model = client(server, "claude")
    read_to(thread, reading_agent(memory, model, builder), 2)
    changed = len(server.contexts)
    agent = reading_agent(memory, model, builder, instructions="Write notes often.")
    for page in (4, 5):
        read_to(thread, agent, page)
    assert len(server.refusals) <= 1
    assert compactions(server.contexts[changed:]) == []
    assert server.contexts[-1].of("reasoning")


@pytest.mark.parametrize("name", ["chained", "responses"])
def test_a_thread_outlives_the_stored_responses(memory, thread, server, name):
    agent = reading_agent(memory, client(server, name))
    read_to(thread, agent, 2)
    server.stored.expire()
    read_to(thread, agent, 5)
    assert len(server.refusals) == 1
    assert "Text of page 1." in server.contexts[-1].text
