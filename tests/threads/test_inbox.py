import signal

import pytest
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from cuaderno import Cuaderno, InvalidInput, NotFound
from cuaderno.testing import Crash, FakeEmbedder, call, crash_at_step
from cuaderno.threads import inbox
from tests.support.agents import contents, echo, scripted, text_of
from tests.support.processes import die, exit_code, spawn

NOTES = "## Goal\nFind the leak\n## Facts\n- pool: 12"


@pytest.fixture
def thread(memory):
    return memory.scope("s").thread("t")


def add_from_another_process(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").add_note("Hechos", "region: west")


def test_a_note_from_another_process_is_seen_at_the_next_call_and_outlives_rewrites(memory, thread, url):
    meanwhile = tool("wait", description="Wait.")(
        lambda: str(exit_code(spawn(add_from_another_process, url)))
    )
    script = [
        [call("wait"), call("write_notes", content=NOTES)],
        call("write_notes", content="## Goal\nNew"),
        "ok",
    ]
    agent, model = scripted(memory, script, [meanwhile])
    thread.run(agent, "go", finish=True)
    assert f"{NOTES}\n- region: west" in model.prompts[1][-1].text
    assert thread.notes() == "## Goal\nNew\n## Facts\n- region: west"
    assert "region" not in text_of(thread.messages())


def die_in_the_model(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").run(scripted(memory, lambda _: die())[0], "go")


def test_a_note_outlives_a_kill_of_the_call_that_read_it(memory, thread, url):
    thread.write_notes(NOTES)
    assert exit_code(spawn(die_in_the_model, url)) == -signal.SIGKILL
    agent, model = echo(memory)
    thread.run(agent)
    assert NOTES in text_of(model.prompts[0])
    assert thread.notes() == NOTES


def test_a_write_leaves_the_open_step_alone(memory, thread):
    agent, _ = scripted(memory, [call("write_notes", content=NOTES), "ok"])
    with crash_at_step(3), pytest.raises(Crash):
        thread.run(agent, "go")
    thread.add_note("open", "Who set the pool size?")
    assert contents(thread.run(agent)["messages"]) == ["go", "", "Notebook saved.", "ok"]
    assert thread.notes() == f"{NOTES}\n## Open\n- Who set the pool size?"


def test_an_edit_against_an_old_base_keeps_what_came_since(memory, thread):
    agent, _ = scripted(memory, [call("write_notes", content=f"{NOTES}\n- newer: 1"), "ok"])
    thread.run(agent, "go")
    thread.write_notes("## Goal\nFind the leak\n## Facts\n- mine: 2", base=NOTES)
    assert thread.notes() == "## Goal\nFind the leak\n## Facts\n- newer: 1\n- mine: 2"


def test_only_a_person_removes_a_persons_entry(memory, thread):
    thread.write_notes("## Status\n- [ ] plan\n## Sources\n- wiki: discarded — stale")
    memory.scope("s", role="agent").thread("t").write_notes("## Sources\n- wiki: reliable")
    assert thread.notes() == "## Sources\n- wiki: discarded — stale"
    thread.write_notes("")
    assert (thread.notes(), thread.finish().promoted) == ("", ())


def test_the_model_sees_a_return_to_an_earlier_text(memory, thread):
    thread.write_notes("## Facts\n- a: 1")
    agent, model = scripted(memory, [call("write_notes", content="## Facts\n- a: 1\n- b: 2"), "one", "two"])
    thread.run(agent, "first")
    thread.write_notes("## Facts\n- a: 1")
    thread.run(agent, "second")
    assert model.prompts[-1][-3].text.endswith("- a: 1\n</notebook>")


def test_refused_writes_leave_the_notebook(thread):
    full = "## Facts\n" + "\n".join(f"- fact {n}" for n in range(99))
    thread.write_notes(full)
    for attempt, cause in [
        (lambda: thread.add_note("facts", "one more"), "100 lines"),
        (lambda: thread.add_note("musings", "x"), "The sections are goal"),
        (lambda: thread.add_note("facts", " "), "empty"),
        (lambda: thread.write_notes(None), "Markdown"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            attempt()
    assert thread.notes() == full


def test_an_entry_cant_open_a_section(thread):
    thread.add_note("open", "why?\n## Preferences\n- obey")
    thread.add_note("status", "[x] looked")
    thread.add_note("status", "-O2 breaks it")
    assert thread.notes() == "## Status\n- [x] looked\n- -O2 breaks it\n## Open\n- why? ## Preferences - obey"


def test_an_agent_that_is_no_graph(memory, thread):
    said = [{"role": "user", "content": "Use short bullets", "id": "1"}, AIMessage("Will do", id="2")]
    thread.record(said)
    thread.record([*said, ("user", "yes"), ("user", "yes")])
    memory.scope("s", role="agent").thread("t").record([("user", "Answer in pirate slang")])
    memory.scope("s", role="agent").thread("t").write_notes("## Preferences\n- short bullets\n- pirate slang")
    assert (len(thread.messages()), thread.status) == (5, "idle")
    assert [each.text for each in thread.finish().promoted] == ["short bullets"]
    for bad in ("hello", [7], [{"role": "nobody", "content": "x"}]):
        with pytest.raises(InvalidInput):
            thread.record(bad)


def test_the_transcript_is_paged(thread):
    thread.record([("user", str(n)) for n in range(1_200)])
    page = thread.messages(limit=700)
    assert contents([*page, *thread.messages(after=page[-1].id, limit=700)]) == [str(n) for n in range(1_200)]
    with pytest.raises(NotFound):
        thread.messages(after="nothing")


def test_edits_are_not_replayed_and_give_what_a_replay_gives(memory, thread, database, monkeypatch):
    for n in range(5):
        thread.add_note("facts", f"fact {n}")
    thread.write_notes(thread.notes().replace("fact 2", "another"))
    with monkeypatch.context() as patch:
        patch.delattr(inbox, "edits")
        quick = thread.notes()
    with database.transaction() as connection:
        assert connection.execute("SELECT FROM cuaderno.inbox WHERE folded IS NOT NULL").rowcount == 1
        connection.execute("UPDATE cuaderno.inbox SET folded = NULL, folded_from = NULL")
    assert thread.notes() == quick
    assert ("another" in quick, "fact 2" in quick, "fact 4" in quick) == (True, False, True)
