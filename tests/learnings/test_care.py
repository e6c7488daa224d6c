"""A person corrects, confirms, restores, reviews, forgets and erases."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psycopg
import pytest
from langchain_core.tools import tool

from cuaderno import Forbidden, InvalidInput, LeaseLost, NotFound
from cuaderno.learnings.consolidation import Consolidator
from cuaderno.testing import call
from tests.support.agents import echo, scripted, text_of

OLD, NEW = "The API rate limit is 100 requests a minute", "The API rate limit is 500 requests a minute"


def states(learnings):
    return [(each.text, each.status) for each in learnings]


def counts(url):
    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT relid::regclass::text FROM pg_stat_user_tables").fetchall()
        return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


def test_correct_and_restore_keep_every_version(scope):
    old = scope.remember("Deploys happen on Fridays", at="2999-01-01")
    new = scope.correct(old.id, "Nobody ships before a weekend")
    assert states(scope.recall("Deploys on Fridays")) == [(new.text, "current")]
    assert [each.reason for each in scope.history(new.id)] == ["a person corrected it", None]

    restored = scope.restore(old.id)
    assert (restored.id, [each.origin for each in restored.evidence]) == (old.id, ["remember", "restore"])
    assert states(scope.history(old.id)) == [(new.text, "replaced"), (old.text, "current")]
    [hit] = scope.recall(old.text)
    assert hit.signals["meaning"] == pytest.approx(1, abs=0.01)


def test_a_correction_keeps_the_subject_and_topics_and_may_only_mend_a_letter(scope):
    for topic in ("search", "payments"):
        old = scope.remember("madrid", subject="region", topic=topic)
    new = scope.correct(old.id, "Madrid")
    assert (new.text, new.subject, new.topics) == ("Madrid", "region", ("search", "payments"))
    assert scope.learnings() == [new]


def test_restoring_a_verdict_leaves_other_topics_alone(scope):
    old = scope.remember("wiki: reliable — current", kind="source", topic="search")
    for topic in ("search", "payments"):
        scope.remember("wiki: discarded — stale", kind="source", topic=topic)
    scope.restore(old.id)
    assert [(each.verdict, each.topics) for each in scope.learnings()] == [
        ("reliable", ("search",)),
        ("discarded", ("payments",)),
    ]


def test_review_lists_disputes_and_stale_learnings_until_they_are_confirmed(scope):
    stale = scope.remember("Wheels are zip files", at="2020-01-01")
    scope.remember("Ana: hello", kind="episode", at="2020-01-01")
    old, _ = scope.remember(OLD), scope.remember(NEW)
    assert [each.id for each in scope.review()] == [old.id, stale.id]
    assert scope.review()[1].reason.startswith("unconfirmed for ")
    assert [each.id for each in scope.review(days=36_500)] == [old.id]
    for each in scope.review():
        scope.confirm(each.id)
    assert scope.review() == []
    assert len(scope.learnings("fact")) == 3


@pytest.mark.parametrize("chosen", [OLD, NEW])
def test_confirming_one_alone_replaces_the_other_side(scope, chosen):
    ids = {text: scope.remember(text).id for text in (OLD, NEW)}
    scope.confirm(ids[chosen], alone=True)
    assert states(scope.learnings()) == [(chosen, "current")]
    assert len(scope.history(ids[chosen])) == 2


def test_bad_requests_name_their_cause_and_change_nothing(memory, url, dump, scope):
    old, new = scope.remember("region: west"), scope.remember("region: east")
    before = dump(url)
    for request, cause in [
        (lambda: scope.restore(new.id), "only a replaced one"),
        (lambda: scope.confirm(old.id), f"gave way to {new.id}"),
        (lambda: scope.correct(old.id, "region: north"), "Restore it"),
        (lambda: scope.correct(new.id, " "), "is empty"),
        (lambda: scope.forget(new), "must be text"),
        (lambda: scope.review(days=float("nan")), "days is a number"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            request()
    agent, child = memory.scope(*scope.labels, role="agent"), memory.scope(*scope.labels, "child")
    for other, error in [(agent, Forbidden), (child, Forbidden), (memory.scope("acme"), NotFound)]:
        for change in (other.forget, other.confirm, other.restore, lambda id, o=other: o.correct(id, "x")):
            with pytest.raises(error):
                change(new.id)
    with pytest.raises(Forbidden):
        agent.erase()
    with pytest.raises(NotFound):
        memory.scope("acme", "bo").history(new.id)
    assert child.history(new.id) == scope.history(old.id)
    assert dump(url) == before


def test_a_running_thread_sees_a_corrected_or_forgotten_preference_at_its_next_turn(memory, scope):
    old = scope.remember("Answer in French", kind="preference")
    agent, model = echo(memory)
    thread = scope.thread("chat")
    thread.run(agent, "one")
    new = scope.correct(old.id, "Answer in German")
    thread.run(agent, "two")
    assert scope.forget(new.id).threads == ("chat",)
    thread.run(agent, "three")
    added = [text_of(prompt[len(before) :]) for before, prompt in pairwise([[], *model.prompts])]
    assert [("French" in text, "German" in text) for text in added] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert (f"[replaced, #{old.id[:6]}]" in added[1], f"[withdrawn, #{new.id[:6]}]" in added[2]) == (
        True,
        True,
    )


def test_forget_leaves_no_version_vector_or_term(url, dump, scope):
    scope.remember("Wheels are zip files")
    before = counts(url)
    for text in ("alias: zyzzyva", "alias: quokka", "alias: zyzzyva", "alias: axolotl"):
        last = scope.remember(text)
    done = scope.forget(last.id)
    assert (done.versions, "Transcripts" in done.note) == (4, True)
    assert not any(word in dump(url) for word in (b"zyzzyva", b"quokka", b"axolotl"))
    assert counts(url) | {"cuaderno.forgotten": 0} == before
    with pytest.raises(NotFound):
        scope.history(last.id)


def test_forgetting_an_old_version_or_one_side_of_a_dispute_keeps_the_other(memory, scope):
    scope.remember(OLD)
    old, _, new = map(scope.remember, ["region: west", "region: east", NEW])
    scope.forget(old.id), scope.forget(new.id)
    assert states(scope.learnings()) == [(OLD, "current"), ("region: east", "current")]
    assert {item.value["status"] for item in memory.store.search(scope.namespace)} == {"current"}


def test_forget_clears_reports_and_no_old_thread_brings_the_text_back(memory, url, scope, work):
    fact = "The alias of the witness is zyzzyva"
    notes, asked = f"## Facts\n- {fact}", "What is the alias of the witness?"
    child = memory.scope(*scope.labels, "child")
    threads = [work("wrote", notes), work("unfinished", notes)]
    [learning] = threads[0].finish().promoted
    threads += [work("copied", notes, said=asked), work("copied", notes, said=asked, scope=child)]
    assert [each.finish().left_out[0].text for each in threads[2:]] == [fact, fact]

    assert scope.forget(learning.id).threads == ("copied", "wrote")
    assert counts(url)["cuaderno.shown"] == 0
    for _ in range(2):
        assert "zyzzyva" not in repr([thread.finish() for thread in threads])
        assert scope.learnings() == child.learnings() == []
        for thread in threads:
            thread.add_note("open", "Anything else")
    assert len(work("new", notes).finish().promoted) == 1


def test_a_person_may_state_a_forgotten_preference_again(scope, work):
    notes = "## Preferences\n- format: tables"
    scope.forget(work("t", notes, said="Use tables.").finish().promoted[0].id)
    assert work("t", notes, said="Thanks.").finish().promoted == ()
    assert len(work("t", notes, said="Tables again, please.").finish().promoted) == 1


def test_a_forget_during_a_finish_wins(scope, work, monkeypatch):
    thread, prepare = work("t", "## Facts\n- alias: zyzzyva"), Consolidator.prepare
    known = scope.remember("alias: zyzzyva")

    def overtaken(*arguments, **options):
        batch = prepare(*arguments, **options)
        scope.forget(known.id)
        return batch

    monkeypatch.setattr(Consolidator, "prepare", overtaken)
    assert [each.reason for each in thread.finish().left_out] == ["a person had it forgotten"]
    assert scope.learnings() == []


def fill(memory, work, labels, marker):
    scope = memory.scope(*labels)
    notes = f"## Goal\n{marker}\n## Facts\n- {marker}: noted\n## Sources\n- {marker}: reliable"
    scope.remember(f"tone: {marker}", kind="preference")
    scope.remember(f"{marker}: first", topic=marker)
    scope.forget(scope.remember(f"Ana: {marker}", kind="episode").id)
    work(f"{marker} done", notes, said=marker, page=marker, scope=scope).finish()
    scope.thread(f"{marker} waiting").write_notes(notes)
    scope.thread(f"{marker} queued").submit("agent", marker)
    memory.store.put((*scope.namespace[:-1], "files"), marker, {"text": marker})
    agent, _ = echo(memory, scope=scope)
    config = {"configurable": {"thread_id": f"{marker} {labels[-1]}"}}
    agent.invoke({"messages": [marker]}, config)


def test_erase_removes_a_scope_and_all_under_it_and_nothing_else(memory, url, dump, work):
    for labels in [("acme",), ("acme", "zyzzyv"), ("acme", "zyzzyv_"), ("acme", "zyzzyv/a"), ("other",)]:
        fill(memory, work, labels, "quokka")
    before = counts(url)
    for labels in [("acme", "zyzzyva"), ("acme", "zyzzyva", "child", "grandchild")]:
        fill(memory, work, labels, "zyzzyva")
    assert b"zyzzyva" in dump(url)
    memory.scope("acme", "zyzzyva").erase()
    assert b"zyzzyva" not in dump(url)
    assert counts(url) | {"cuaderno.deleted_threads": 0} == before


def test_erasing_a_prefix_of_another_label_leaves_that_one(memory):
    for label in ("an", "ana", "an_", "an/a"):
        memory.scope("acme", label).remember("Wheels are zip files")
    memory.scope("acme", "an").erase()
    found = [len(memory.scope("acme", label).recall("wheels")) for label in ("an", "ana", "an_", "an/a")]
    assert found == [0, 1, 1, 1]


def test_erase_stops_a_run_which_then_saves_nothing(memory, url, dump, scope):
    @tool
    def wait() -> str:
        """Wait."""
        scope.erase()
        return "zyzzyva"

    agent, _ = scripted(memory, [call("wait"), "done"], [wait])
    with pytest.raises(LeaseLost):
        scope.thread("t").run(agent, "zyzzyva", finish=True)
    assert b"zyzzyva" not in dump(url)


def test_erase_beside_writers_leaves_learnings_and_items_in_step(memory):
    def step(n):
        scope = memory.scope("acme", f"user {n % 3}")
        return memory.scope("acme").erase() if n % 10 == 5 else scope.remember(f"Ana: {n}", kind="episode")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(step, range(80)))
    for scope in (memory.scope("acme", f"user {n}") for n in range(3)):
        items = memory.store.search(scope.namespace, limit=100)
        assert {item.key for item in items} == {each.id for each in scope.learnings()}


def test_the_commands(cuaderno, scope, work):
    old = json.loads(cuaderno("remember", OLD, "--json"))["id"]
    thread = work("t", f"## Facts\n- {NEW}\n- Maybe \x1b[31m[red]")
    preview = cuaderno("finish", "t", "--dry-run")
    assert (thread.status, "\x1b" in preview, "[red]" in preview) == ("idle", False, True)
    assert cuaderno("finish", "t") in preview
    assert [(each["text"], each["successor"]) for each in json.loads(cuaderno("review", "--json"))] == [
        (NEW, old)
    ]
    assert "disputed by" in cuaderno("review")
    assert "noted by an agent in thread t" in cuaderno("history", old)
    assert OLD in cuaderno("recall", "rate limit", "--as-of", "2999-01-01", "--json")
    assert "Nothing found for that time" in cuaderno("recall", "rate limit", "--until", "2001-01-01")
    cuaderno("confirm", old, "--alone")
    cuaderno("correct", old, "There is no limit")
    assert "There is no limit" in cuaderno("learnings")
    cuaderno("restore", old)
    assert states(scope.learnings()) == [(OLD, "current")]
    assert "may still hold the text" in cuaderno("forget", old)
    cuaderno("erase", input="n\n")
    assert len(scope.threads()) == 1
    cuaderno("erase", "--yes")
    assert scope.threads() == []


def test_commands_that_embed_nothing_import_no_torch(url, scope, monkeypatch):
    old, new = scope.remember(OLD), scope.remember(NEW)
    commands = [["learnings"], ["review"], ["history", old.id], ["confirm", old.id], ["forget", new.id]]
    script = (
        "import sys; from cuaderno.cli.main import app\n"
        f"for each in {[*commands, ['erase', '--yes']]}:\n"
        "    app([*each, '--scope', 'acme/ana@example.com'], standalone_mode=False)\n"
        "assert 'torch' not in sys.modules"
    )
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert scope.learnings() == []
