from datetime import timedelta

import pytest
from langchain_core.tools import tool

from cuaderno import Forbidden, InvalidInput, NotFound
from cuaderno.testing import call
from cuaderno.threads import retention
from tests.support.agents import echo, scripted


def test_they_keep_their_anchors_through_compaction_forks_and_pruning(memory, scope, database):
    thread = scope.thread("t")
    look = tool("look", description="Look.")(lambda: "a result")
    script = [call("look"), call("write_notes", content="facts: looked"), "ok"]
    _, asked, result, *_ = thread.run(scripted(memory, script, [look])[0], "go")["messages"]
    agent, _ = echo(memory, compact_at=1_500)
    earlier = agent.get_state(thread.config).config
    thread.run(agent, "a branch")
    thread.annotate("on the last")
    thread.annotate("on the result", message_id=result.id)
    thread.annotate("on the call", message_id=asked.id)
    before = thread.annotations()
    assert [(each.text, each.excerpt, each.origin) for each in before] == [
        ("on the call", "look({})", "api"),
        ("on the result", "a result", "api"),
        ("on the last", "echo a branch", "api"),
    ]
    thread.run(agent, "a fork", config=earlier)
    for _ in range(5):
        state = thread.run(agent, "word " * 150)
    list(retention.prune(database, None, timedelta()))
    assert result not in state["messages"]
    assert thread.annotations() == before
    assert {each.message_id for each in before} < {message.id for message in thread.messages()}


def test_editing_searching_and_deleting(memory, scope):
    thread = scope.thread("t")
    thread.record([("user", "hello")])
    first, second = thread.annotate("Revisar la señal"), thread.annotate("other")
    assert scope.annotations("SENAL revisar") == [first]
    changed = scope.edit_annotation(second.id, done=True)
    assert (changed.text, changed.done, scope.edit_annotation(second.id, text="new").done) == (
        "other",
        True,
        True,
    )
    with pytest.raises(NotFound):
        memory.scope("acme", "bo").delete_annotation(first.id)
    scope.delete_annotation(first.id)
    assert [each.text for each in scope.annotations()] == ["new"]


def test_an_agent_may_add_one_and_read_none(memory, scope):
    scope.thread("t").record([("user", "hello")])
    agent = memory.scope(*scope.labels, role="agent")
    added = agent.thread("t").annotate("look here", origin="web")
    assert [each.origin for each in scope.annotations()] == ["agent"]
    for attempt in (
        agent.annotations,
        agent.thread("t").annotations,
        lambda: agent.edit_annotation(added.id),
        lambda: agent.delete_annotation(added.id),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_bad_annotations(scope):
    thread = scope.thread("t")
    with pytest.raises(NotFound, match="no message yet"):
        thread.annotate("too early")
    thread.record([("user", "hello")])
    with pytest.raises(NotFound, match="no message with the id"):
        thread.annotate("lost", message_id="nothing")
    with pytest.raises(InvalidInput, match="10,000"):
        thread.annotate("x" * 10_001)
