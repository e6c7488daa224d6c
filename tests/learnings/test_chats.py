"""A thread that is consolidated and left open: what is new, and what its notebook has corrected since."""

import io

import pytest

from benchmarks.consolidation import chats
from cuaderno import Consolidation, Cuaderno, InvalidInput, NotFound
from cuaderno.api import admin
from cuaderno.models import cross_encoders
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.support.judging import judged_scope, texts


@pytest.fixture
def turn(scope, agent_scope, monkeypatch):
    """The person speaks, the agent writes, and the chat is consolidated. The NLI model has no opinion."""
    monkeypatch.setattr(cross_encoders.shared_nli, "infer", lambda *_: cross_encoders.Inference(0, 0))

    def turn(notes, said="Go on."):
        scope.thread("chat").record([{"role": "user", "content": said}])
        turn.reply = agent_scope.thread("chat").write_notes(notes)
        return agent_scope.thread("chat").consolidate()

    return turn


def listed(section, *entries, goal="Run the service"):
    return "\n- ".join([f"## Goal\n{goal}\n## {section}", *entries])


def facts(*entries, **options):
    return listed("Facts", *entries, **options)


def test_only_what_is_new_is_promoted_and_finish_adds_the_rest(scope, turn):
    thread = scope.thread("chat")
    with pytest.raises(NotFound, match="chat"):
        thread.consolidate()
    assert texts(turn(facts("region: west")).promoted) == ["region: west"]
    assert (thread.status, thread.consolidate()) == ("idle", Consolidation())
    [first] = scope.learnings()

    report = turn(facts("region: west", "port: 81", goal="Plan the launch"))
    assert (texts(report.promoted), report.merged) == (["port: 81"], ())
    turn(facts("port: 81"))
    turn(facts("port: 81", f"region: west (confirms #{first.id[:6]})", goal="Write the report"))
    assert scope.learnings()[0] == first

    thread.add_note("facts", "owner: Bo")
    assert texts(thread.consolidate(dry_run=True).promoted) == ["owner: Bo"]
    report = thread.finish()
    assert (texts(report.promoted), report.merged) == (["owner: Bo"], ())
    assert [each.evidence_count for each in scope.learnings()] == [1, 1, 1]
    assert (thread.consolidate(), thread.status, thread.finish()) == (Consolidation(), "finished", report)


@pytest.mark.parametrize("form", ["region: {}", "The gateway runs in the {} region"])
def test_a_rewritten_entry_replaces_its_learning_and_may_go_back(scope, turn, form):
    for number, value in enumerate(("West", "East", "West")):
        turn(facts("owner: Bo", form.format(value), goal=f"Task {number}"))
        assert texts(scope.learnings()) == sorted(["owner: Bo", form.format(value)])
        assert turn.reply == "Notebook saved."
    assert len(scope.history(scope.learnings()[-1].id)) == 3


def test_a_mark_that_is_left_standing_names_the_chats_own_version(scope, agent_scope, turn):
    old = agent_scope.remember("Logs stay for a month")
    for text in ("retention: 60 days", "Loki drops everything after a quarter"):
        turn(facts(f"{text} (replaces #{old.id[:6]})"))
        assert texts(scope.learnings()) == [text]


def test_pruning_withdraws_nothing_and_one_notebooks_entries_stand_together(scope, turn):
    entries = [f"Service {n} listens on port {8000 + n}" for n in range(4)]
    turn(facts("pet: dog", *entries[:2]))
    turn(facts("pet: dog", "pet: cat", *entries[1:3]))
    turn(facts(entries[3]))
    assert texts(scope.learnings()) == [*entries, "pet: cat", "pet: dog"]
    assert {each.status for each in scope.learnings()} == {"current"}


def test_the_same_subject_in_a_wholly_new_task_is_another_thing(scope, turn):
    turn(facts("root cause: an expired certificate", goal="Fix the login"))
    turn(facts("root cause: a full disk", goal="Speed up exports"))
    assert len(scope.learnings()) == 2


@pytest.mark.parametrize("change", ["correct", "forget", "another thread"])
def test_what_others_have_ended_stays_ended(scope, agent_scope, turn, change):
    [old] = turn(facts("The gateway allows 100 requests a minute")).promoted
    if change == "correct":
        scope.correct(old.id, "rate limit: 900 a minute")
    elif change == "forget":
        scope.forget(old.id)
    else:
        agent_scope.thread("other").write_notes(facts(f"rate limit: 900 a minute (replaces #{old.id})"))
        agent_scope.thread("other").finish()
    before = scope.learnings()
    for text in (
        old.text,
        "The gateway allows up to 100 requests a minute",
        "Gateway limit is 100 requests a minute",
    ):
        turn(facts(text, goal=text))
        assert scope.learnings() == before
    scope.thread("chat").finish()
    assert scope.learnings() == before


def test_a_changed_verdict_follows_whatever_the_goal_is_by_then(scope, turn):
    turn(listed("Sources", "wiki: reliable — current", "blog: reliable — good"))
    turn(listed("Sources", "wiki: reliable — still current", goal="Plan the launch"))
    assert [each.evidence_count for each in scope.learnings()] == [1, 1]
    turn(listed("Sources", "wiki: discarded — stale", "blog: discarded — wrong", goal="Write it up"))
    assert [each.verdict for each in scope.learnings()] == ["discarded"] * 2


def test_an_entry_that_is_moved_or_struck_is_withdrawn_unless_others_back_it(scope, agent_scope, turn):
    turn(facts("region: west", "port: 81", "owner: Bo"))
    agent_scope.remember("port: 81")
    report = turn(facts("owner: Bo") + "\n## This task\n- region: west\n- port: 81")
    assert texts(report.withdrawn) == ["region: west"]
    assert texts(turn(facts("owner: Bo", "region: west")).promoted) == ["region: west"]

    scope.thread("chat").write_notes(facts("region: west", "team: core"))
    assert texts(scope.thread("chat").consolidate().withdrawn) == ["owner: Bo"]
    scope.thread("chat").write_notes(facts("region: west"))  # Its own writer is only making room.
    assert scope.thread("chat").consolidate().withdrawn == ()


def test_a_person_outranks_the_chats_agent(scope, turn):
    tables = listed("Preferences", 'format: tables (said: "Always use tables")')
    [wish] = turn(tables, "Always use tables.").promoted
    for notes in (listed("Preferences", "format: prose"), listed("This task", "format: tables"), tables):
        turn(notes)
        assert scope.learnings() == [wish]
    turn(listed("Preferences", 'format: prose (said: "Always use prose")'), "Always use prose.")
    assert texts(scope.learnings()) == ["format: prose"]
    turn(tables, "Go back to how it was.")
    assert texts(scope.learnings()) == ["format: tables"]
    turn(listed("This task", "format: tables"), "That was only for this time.")
    assert scope.learnings() == []


def test_a_persons_correction_is_only_disputed(scope, turn):
    [old] = turn(facts("region: west")).promoted
    scope.confirm(old.id)
    turn(facts("region: east"))
    assert {each.text: each.status for each in scope.learnings()} == {
        "region: west": "current",
        "region: east": "disputed",
    }


def test_the_writer_is_shown_a_dropped_entry_only_if_the_person_may_have_taken_it_back(scope, turn):
    _, owner, _ = turn(facts("region: west", "owner: Bo", "port: 81")).promoted
    turn(facts("owner: Bo", "port: 81"))
    assert turn.reply == "Notebook saved."
    turn(facts("port: 81"), "No, scratch that.")
    assert f"#{owner.id[:6]}] owner: Bo" in turn.reply
    turn(facts("port: 81", f"no owner (withdraws #{owner.id[:6]})"))
    assert texts(scope.learnings()) == ["port: 81", "region: west"]


def test_a_judge_reads_only_new_messages_and_is_asked_again_after_a_failure(url, memory):
    answers = [facts("region: west"), "Sorry.", facts("region: west", "port: 81", goal="Another")]
    judge = ScriptedModel(answers)
    with judged_scope(url, judge) as scope:
        thread = scope.thread("chat")
        thread.record([{"role": "user", "content": "We run out west."}])
        [first] = thread.consolidate().promoted
        assert thread.consolidate() == Consolidation()
        thread.record([{"role": "user", "content": "It listens on 81, in the west region."}])
        assert thread.consolidate().unjudged
        report = thread.consolidate()
        assert (texts(report.promoted), report.merged, report.unjudged) == (["port: 81"], (), None)
        assert "We run out west" not in judge.prompts[-1][-1].text
        assert thread.finish() == Consolidation()
        assert len(judge.prompts) == 3
        assert (scope.learnings()[0].at, scope.learnings()[0].evidence_count) == (first.at, 1)


def test_an_imported_chat_goes_on_where_it_was(scope, turn, new_database, migrated, tmp_path):
    turn(facts("owner: Bo", "The gateway runs in Oslo"))
    scope.thread("later").submit("agent", "Hi", consolidate=True)
    scope.export(file := tmp_path / "ana.jsonl")
    assert b'"consolidate": true' in file.read_bytes()
    with pytest.raises(InvalidInput, match="bytes"):
        scope.export(io.StringIO())
    with Cuaderno(new_database(migrated), embedder=FakeEmbedder()) as other:
        admin.import_file(other, file)
        thread = other.scope(*scope.labels, role="agent").thread("chat")
        assert thread.consolidate() == Consolidation()
        thread.write_notes(facts("owner: Bo", "The gateway runs in Rome"))
        report = thread.consolidate()
        assert (texts(report.replaced), report.merged) == (["The gateway runs in Oslo"], ())
        other.scope(*scope.labels).export(again := io.BytesIO())
        assert b'"consolidate": true' in again.getvalue()


def test_a_natural_chat(with_real_models):
    turns = chats.json.loads(chats.CHATS.read_text(encoding="utf-8"))["es"]
    assert [each for each in chats.play(with_real_models, turns) if not each[2]] == []
