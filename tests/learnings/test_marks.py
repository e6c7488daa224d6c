"""What the marks do, on whose authority, and what their writer is told."""

import pytest

from cuaderno import Cuaderno, Forbidden, InvalidInput
from cuaderno.agent import replies
from cuaderno.core.text import tokens
from cuaderno.learnings import keys, reasons
from cuaderno.testing import FakeEmbedder, call
from tests.support.agents import echo, results, scripted, text_of

OLD, NEW = "log retention in Loki: 30 days", "Loki now keeps its logs for 60 days"


def texts(learnings):
    return [each.text for each in learnings]


def told(memory, scope, *notebooks, said="Go on.", language="en"):
    """The reply to each write of one thread."""
    tool = memory.tools(language)[1]
    calls = [call(tool.name, **dict.fromkeys(tool.args, each)) for each in notebooks]
    agent, _ = scripted(memory, [*calls, "done"], language=language)
    scope.thread("writer").run(agent, said)
    return results(scope.thread("writer").messages())


@pytest.mark.parametrize("mark", ["(replaces #{})", "（replaces #{}）", "[Replaces: {}]", "(replaces #{})."])
def test_a_named_learning_is_replaced_whatever_its_words_and_topic(scope, agent_scope, work, mark, no_nli):
    old = agent_scope.remember(OLD, topic="Logging")
    report = work("t", f"## Goal\nCut costs\n## Facts\n- {NEW} {mark.format(old.id[:7])}").finish()
    assert (texts(report.replaced), texts(scope.learnings())) == ([OLD], [NEW])
    assert texts(scope.history(old.id)) == [OLD, NEW]


@pytest.mark.parametrize("form", ["{text} {mark}", "{mark} {text}", "{text}\n\n{mark}\n"])
def test_a_long_text_may_start_or_end_with_a_mark(scope, form):
    old, long = (
        scope.remember(OLD),
        "\n\n".join(f"  Step {n} (of many): rotate, then ship." for n in range(300)),
    )
    new = scope.remember(form.format(text=long.strip(), mark=f"(replaces #{old.id})"))
    assert texts(scope.history(new.id)) == [OLD, long.strip()]
    assert scope.remember(f"Again:{long} ").text.strip() == f"Again:{long}"


def test_a_confirmation_adds_evidence_and_a_withdrawal_promotes_nothing(scope, agent_scope, work):
    kept, gone = agent_scope.remember(OLD), agent_scope.remember("staging is at stg.example.com")
    notes = (
        f"## Facts\n- still a month (confirms #{kept.id[:6]})\n- staging is gone (withdraws #{gone.id[:6]})"
    )
    report = work("t", notes).finish()
    assert (report.promoted, texts(report.merged), texts(report.withdrawn)) == ((), [OLD], [gone.text])
    assert [(each.text, each.evidence_count) for each in scope.recall("staging log")] == [(OLD, 2)]
    assert scope.restore(gone.id).status == "current"


def test_an_entry_with_another_number_confirms_nothing(scope, agent_scope, work):
    old = agent_scope.remember(OLD)
    work("t", f"## Facts\n- {NEW} (confirms #{old.id[:6]})").finish()
    assert [(each.text, each.evidence_count) for each in scope.learnings()] == [(OLD, 1), (NEW, 1)]


def test_this_task_is_never_promoted_and_a_mark_there_does_nothing(memory, scope, agent_scope):
    old = agent_scope.remember(OLD)
    [reply] = told(memory, scope, f"## This task\n- no tests this time\n- {NEW} (replaces #{old.id[:6]})")
    assert "a mark counts only under" in reply
    assert "no tests" not in reply
    scope.thread("writer").finish()
    assert texts(scope.learnings()) == [OLD]


def test_an_id_of_another_scope_names_nothing(memory, scope, work):
    theirs = memory.scope("acme", "bo", role="agent").remember(OLD)
    report = work("t", f"## Facts\n- {NEW} (replaces #{theirs.id})\n- gone (withdraws #{theirs.id})").finish()
    assert (texts(report.promoted), {each.reason for each in report.left_out}) == (
        [NEW],
        {reasons.UNKNOWN_ID},
    )
    assert memory.scope("acme", "bo").learnings() == [theirs]


def test_a_start_that_two_ids_share_is_refused_with_both(memory, scope, agent_scope, monkeypatch):
    for id, text in (("abc1230000000001", OLD), ("abc1239999999999", "the office is in Lyon")):
        with monkeypatch.context() as patch:
            patch.setattr(keys, "new_id", lambda id=id: id)
            agent_scope.remember(text)
    thread = agent_scope.thread("t")
    assert "#abc1230000000001, #abc1239999999999" in thread.write_notes("facts: in Nice (replaces #abc123)")
    thread.write_notes("facts: in Nice (replaces #abc1239)")
    assert texts(thread.finish().replaced) == ["the office is in Lyon"]


def test_of_two_tasks_that_replace_one_learning_the_later_comes_first(scope, agent_scope, work):
    old = agent_scope.remember(OLD)
    first, second = (work(str(n), f"facts: Loki keeps {n} days (replaces #{old.id[:6]})") for n in (60, 90))
    second.finish()
    first.finish()
    assert [(each.text, each.status) for each in scope.recall("Loki keeps 60 days")] == [
        ("Loki keeps 90 days", "current"),
        ("Loki keeps 60 days", "disputed"),
    ]


@pytest.mark.parametrize("verb", ["replaces", "withdraws"])
def test_an_ancestors_learning_is_only_hidden_for_this_scope(memory, scope, work, verb):
    team, sibling = memory.scope("acme", role="agent"), memory.scope("acme", "bo")
    old = team.remember(OLD)
    work("t", f"## Facts\n- {NEW} ({verb} #{old.id[:6]})").finish()
    for each in (scope, memory.scope(*scope.labels, "project")):
        assert texts(each.recall("Loki")) == [NEW] * (verb == "replaces")
    assert texts(sibling.recall("Loki")) == texts(team.learnings()) == [OLD]
    scope.restore(old.id)
    assert texts(scope.recall("Loki")) == [OLD]


@pytest.mark.parametrize("how", ["remember", "correct", "confirm"])
def test_an_agent_only_disputes_what_a_person_stands_behind(memory, scope, agent_scope, how):
    theirs = {
        "remember": lambda: scope.remember(OLD),
        "correct": lambda: scope.correct(agent_scope.remember("log retention in Loki: 3 days").id, OLD),
        "confirm": lambda: scope.confirm(agent_scope.remember(OLD).id),
    }[how]()
    withdrawing, replacing = told(
        memory, scope, *(f"facts: {NEW} ({verb} #{theirs.id[:6]})" for verb in ("withdraws", "replaces"))
    )
    assert "quote the user's words that take it back" in withdrawing
    assert "so it stays in force" in replacing
    scope.thread("writer").finish()
    assert [(each.text, each.status) for each in scope.recall(NEW)] == [(OLD, "current"), (NEW, "disputed")]
    assert texts(scope.review()) == [NEW]


def test_a_person_may_use_marks_in_a_notebook_and_in_remember(scope):
    first = scope.remember("paging: for everything", kind="preference")
    thread = scope.thread("t")
    thread.add_note("Preferences", f"wake me only for SEV1 (replaces #{first.id[:6]})")
    [second] = thread.finish().promoted
    assert (second.text, scope.learnings()) == ("wake me only for SEV1", [second])
    assert scope.remember(f"no more paging (withdraws #{second.id[:6]})").status == "withdrawn"
    assert scope.learnings() == []


def test_a_briefing_and_recall_show_the_id_the_date_and_the_quote(memory, scope, work):
    said = "keep your answers short"
    [wish] = (
        work("a", f'preferences: answers: short (said: "{said}")', said=f"Hi. Do {said}!").finish().promoted
    )
    fact = scope.remember(OLD, at="2026-03-02")
    agent, model = scripted(memory, [call("recall", query="Loki"), "done"])
    scope.thread("b").run(agent, "Hello")
    assert f'#{wish.id[:6]}] answers: short (said: "{said}")' in text_of(model.prompts[0])
    assert f"- [fact, 2026-03-02, #{fact.id[:6]}] {OLD}" in model.prompts[1][-1].text


def test_the_reply_shows_each_near_learning_once_and_none_that_was_briefed(memory, scope, agent_scope):
    briefed, later = agent_scope.remember("the Tempo trace store holds 7 days"), []
    notes = "## Facts\n- log retention in Loki is 60 days\n- the Tempo trace store holds 14 days"

    def replies():  # It starts at the first model call, after the briefing.
        later.extend(agent_scope.remember(each) for each in (OLD, "Ana plays oboe"))
        yield call("write_notes", content=notes)
        yield call("write_notes", content=f"{notes}\n- log retention in Loki is costly")
        yield "done"

    script = replies()
    state = scope.thread("writer").run(scripted(memory, lambda _: next(script))[0], briefed.text)
    (first, second), (near, far) = results(state["messages"]), later
    assert [f"#{each.id[:6]}]" in first for each in (briefed, near, far)] == [False, True, False]
    assert second == "Notebook saved."


@pytest.mark.parametrize(
    ("language", "quote", "id"),
    [
        ("en", "never said those words", "no learning has this id"),
        ("es", "no dijo esas palabras", "nada recordado tiene ese id"),
        ("zh", "用户没说过这句话", "没有这个 id"),
    ],
)
def test_the_reply_says_what_will_not_last_and_why(memory, scope, language, quote, id):
    notes = "## Facts\n- a: b (replaces #abc123)\n- DB_PASS=plumtree7\n"
    notes += '## Preferences\n- puns (said: "I love puns")'
    [reply] = told(memory, scope, notes, language=language)
    assert (quote in reply, id in reply, "plumtree7" in reply) == (True, True, False)


def test_the_reply_stays_short(agent_scope):
    for number in range(40):
        agent_scope.remember(f"shelf {number} of the north warehouse holds " + "crates and drums, " * 12)
    lines = [
        f"- shelf {n} of the north warehouse holds crates now\n- maybe shelf {n} leans" for n in range(40)
    ]
    reply = agent_scope.thread("t").write_notes("\n".join(["## Facts", *lines]))
    assert "<learnings>" in reply
    assert "(+34)" in reply
    assert tokens(reply) < replies.TOKENS + 300


class Watched(FakeEmbedder):
    def __init__(self):
        super().__init__()
        self.asked, self.is_down = [], False

    def embed_documents(self, texts):
        if self.is_down:
            raise ConnectionError("down")
        self.asked += texts
        return super().embed_documents(texts)


def test_a_write_embeds_only_new_entries_and_is_saved_though_the_embedder_is_down(url):
    with Cuaderno(url, embedder=(embedder := Watched())) as memory:
        scope = memory.scope("acme", role="agent")
        old, thread = scope.remember(OLD), scope.thread("t")
        thread.write_notes(notes := "## Facts\n- the office is in Lyon")
        embedder.asked.clear()
        thread.write_notes(
            notes := f"## Status\n- [x] moved\n## This task\n- no tests\n{notes}\n- it has 40 desks"
        )
        assert embedder.asked == ["it has 40 desks"]

        embedder.is_down = True
        write = call("write_notes", content=f"{notes}\n- {NEW} (replaces #{old.id[:6]})")

        def answer(prompt):
            embedder.is_down = prompt[-1].type == "human"
            return write if embedder.is_down else prompt[-1].text

        embedder.is_down = False
        reply = thread.run(scripted(memory, answer)[0], "Go")["messages"][-1].text
        assert reply == "Notebook saved.\nIt could not be held against what is remembered."
        assert texts(thread.finish().replaced) == [OLD]


def test_an_agents_remember_has_the_same_powers_and_the_same_reply(memory, scope, agent_scope):
    old = agent_scope.remember(OLD)
    assert f"#{old.id[:6]}] {OLD}" in agent_scope.remember("log retention in Loki is 60 days").reply
    new = agent_scope.remember(f"{NEW} (replaces #{old.id[:6]})")
    assert (new.text, "No longer held:\n- [fact, replaced" in new.reply) == (NEW, True)
    with pytest.raises(InvalidInput, match=r"no learning has this id\. Nothing was stored"):
        agent_scope.remember("anything (replaces #abc123)")

    wish = scope.remember("answers: long", kind="preference")
    change = f'answers: short (said: "keep answers short") (replaces #{wish.id[:6]})'
    scope.thread("chat").run(echo(memory)[0], "From now on keep answers short.")
    for thread in (None, "another"):
        with pytest.raises(Forbidden, match="Give the thread"):
            agent_scope.remember(change, kind="preference", thread=thread)
    with pytest.raises(Forbidden, match="a person stated"):
        agent_scope.remember(f"(withdraws #{wish.id[:6]})")
    assert agent_scope.remember(change, kind="preference", thread="chat").said == "keep answers short"
    assert texts(scope.learnings("preference")) == ["answers: short"]


def test_custom_instructions_with_no_word_of_marks_still_teach(memory, scope):
    script = [call("write_notes", content=f"## Facts\n- {OLD}\n## Preferences\n- short answers"), "done"]
    agent, model = scripted(memory, script, instructions="Keep notes.")
    scope.thread("t").run(agent, "I prefer short answers", finish=True)
    assert "replaces" not in model.prompts[0][0].text
    assert texts(scope.learnings()) == [OLD, "short answers"]


def test_marks_in_a_file_and_on_the_command_line(cuaderno, scope, tmp_path):
    old, gone = scope.remember(OLD), scope.remember("the office is in Lyon")
    file = tmp_path / "notes.md"
    file.write_text(f"\ufeff# Hechos\r\n* {NEW} (replaces #{old.id[:6]})\r\n", newline="")
    cuaderno("notes", "t", "--from", str(file))
    assert OLD in cuaderno("finish", "t")
    cuaderno("remember", f"it has closed (withdraws #{gone.id[:6]})")
    assert texts(scope.learnings()) == [NEW]
    assert "withdrawn" in cuaderno("history", f"#{gone.id[:6]}")


def test_a_notebook_does_not_replace_what_it_confirms(scope, work):
    [old] = work("a", "## Goal\nBackups\n## Facts\n- backups: kept 30 days").finish().promoted
    notes = (
        f"## Goal\nBackups\n## Facts\n- backups: kept 30 days (confirms #{old.id[:6]})\n- backups: encrypted"
    )
    assert work("b", notes).finish().replaced == ()
    assert len(scope.learnings()) == 2
