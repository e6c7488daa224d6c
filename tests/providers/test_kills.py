"""A resumed thread sends the request that it would have sent, or that it did send before it died."""

import signal
from contextlib import nullcontext, suppress

import pytest
from langchain_core.callbacks import BaseCallbackHandler

from cuaderno import Cuaderno
from cuaderno.testing import Crash, FakeEmbedder, crash_at_step
from tests.providers.clients import client
from tests.providers.reading import (
    BUILDERS,
    LIMIT,
    assert_each_page_read_once,
    compactions,
    read_to,
    reader,
    reading_agent,
)
from tests.support.processes import exit_code, spawn, wait_until
from tests.support.providers import Reply

cases = pytest.mark.parametrize(
    ("name", "builder"), [("claude", "middleware"), ("strict", "node"), ("chained", "middleware")]
)


class DiesAtEveryOtherAnswer(BaseCallbackHandler):
    """The provider has answered, and nothing is saved."""

    raise_error = True
    answers = 0

    def on_llm_end(self, *_, **__):
        self.answers += 1
        if self.answers % 2:
            raise Crash


def read_through_crashes(thread, agent, page, crashing=nullcontext):
    for _ in range(30):
        with suppress(Crash), crashing():
            return read_to(thread, agent, page)
    pytest.fail("The task made no progress.")


def without_ids(contexts):
    return [[(part.role, part.kind, part.text) for part in context.parts] for context in contexts]


@cases
def test_crashes_between_steps_change_no_request(memory, server, name, builder):
    memory.scope("acme").remember("answers: in French", kind="preference")
    agent = reading_agent(memory, client(server, name), builder, compact_at=LIMIT)
    for page in (2, 9):
        read_to(memory.scope("acme", "calm").thread("book"), agent, page)
    expected, server.contexts = server.contexts, []
    thread = memory.scope("acme", "crashing").thread("book")
    for page in (2, 9):
        read_through_crashes(thread, agent, page, lambda: crash_at_step(3))
    assert server.refusals == []
    assert compactions(expected)
    assert without_ids(server.contexts) == without_ids(expected)


@cases
def test_a_death_during_each_call_repeats_its_request(memory, scope, thread, server, name, builder):
    scope.remember("answers: in French", kind="preference")
    model = client(server, name, callbacks=[DiesAtEveryOtherAnswer()])
    agent = reading_agent(memory, model, builder, compact_at=LIMIT)
    read_through_crashes(thread, agent, 2)
    scope.remember("dates: day first", kind="preference")
    thread.add_note("facts", "the captain is called Ahab")
    read_through_crashes(thread, agent, 9)
    assert server.refusals == []
    assert server.requests[::2] == server.requests[1::2]
    assert compactions(server.contexts)
    assert_each_page_read_once(thread, 9)


@pytest.mark.parametrize("builder", BUILDERS)
def test_what_is_learnt_before_the_resume_waits_for_the_next_turn(memory, scope, thread, server, builder):
    scope.remember("answers: in French", kind="preference")
    dying = client(server, "claude", callbacks=[DiesAtEveryOtherAnswer()])
    with pytest.raises(Crash):
        read_to(thread, reading_agent(memory, dying, builder), 1)
    scope.remember("dates: day first", kind="preference")
    agent = reading_agent(memory, client(server, "claude"), builder)
    read_to(thread, agent, 1)
    assert server.requests[1] == server.requests[0]
    read_to(thread, agent, 2)
    assert "day first" in server.contexts[-1].text
    assert server.refusals == []


def read_elsewhere(url, labels, port):
    model = client(None, "claude", base_url=f"http://127.0.0.1:{port}", api_key="not-a-key")
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        read_to(memory.scope(*labels).thread("book"), reading_agent(memory, model, compact_at=LIMIT), 9)


def test_a_process_is_killed_during_the_call_after_a_compaction(url, memory, scope, thread, server):
    for text in ("answers: in French", "dates: day first", "units: metric"):
        scope.remember(text, kind="preference")
    server.script = lambda seen: Reply(hangs=True) if compactions(server.contexts) else reader(seen)
    process = spawn(read_elsewhere, url, scope.labels, server.server_port)
    wait_until(lambda: compactions(server.contexts) or not process.is_alive())
    process.kill()
    assert exit_code(process) == -signal.SIGKILL
    server.script, sent = reader, len(server.requests)
    read_to(thread, reading_agent(memory, client(server, "claude"), compact_at=LIMIT), 9)
    assert server.requests[sent] == server.requests[sent - 1]
    assert server.refusals == []
    assert_each_page_read_once(thread, 9)
