"""The marks that the rules write, and what becomes of the learnings that they name."""

from datetime import UTC, datetime

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from cuaderno import Cuaderno
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.magallanes.agent import magallanes
from cuaderno.magallanes.library import Library, document
from cuaderno.magallanes.rules import RuleBasedModel, decide, look
from cuaderno.notebook.entries import Marks
from cuaderno.notebook.markdown import parse

OLD, NEW = (f"Backups are kept for {days} days." for days in (30, 90))


@pytest.fixture
def memory(url):
    """With the real embedder, since a person's words overrule a preference by their meaning."""
    with Cuaderno(url) as memory:
        yield memory


@pytest.fixture
def task(memory, scope):
    """Call it with a brief and the documents, for the notebook and the sections. Give each its own goal."""

    def run(brief, **pages):
        library = Library([document(name, text) for name, text in pages.items()])
        thread = scope.thread(brief[:40])
        agent = magallanes(memory, library, RuleBasedModel(), memory.middleware())
        sections = thread.run(agent, brief, finish=True)["sections"]
        return parse(thread.notes()), sections

    return run


def marks(notebook, section):
    return [entry.marks for entry in notebook.section(section)]


def short(learning):
    return (learning.id[:6],)


def facts(scope):
    return {each.text for each in scope.learnings("fact")}


def test_a_changed_document_replaces_the_fact_and_keeps_its_history(task, scope):
    task("Onboarding: backups", runbook=OLD)
    [old], before = scope.learnings("fact"), datetime.now(UTC)
    notebook, _ = task("Audit: backups", runbook=NEW)
    assert marks(notebook, "facts") == [Marks(replaces=short(old))]
    [new] = scope.recall("backups", kind="fact")
    assert new.text == f"Backups: {NEW} [runbook]"
    assert [each.text for each in scope.recall("backups", kind="fact", as_of=before)] == [old.text]
    history = [(each.id, each.status) for each in scope.history(new.id)]
    assert history == [(old.id, "replaced"), (new.id, "current")]


def test_an_unchanged_document_confirms_the_fact_and_the_verdict(task, scope):
    task("Onboarding: backups", runbook=OLD)
    [fact], [source] = scope.learnings("fact"), scope.learnings("source")
    notebook, _ = task("Audit: backups", runbook=OLD)
    assert marks(notebook, "facts") == [Marks(confirms=short(fact))]
    assert marks(notebook, "sources") == [Marks(confirms=short(source))]
    assert {each.id: len(each.evidence) for each in scope.learnings()} == {fact.id: 2, source.id: 2}


def test_a_superseded_document_loses_its_verdict_and_its_fact(task, scope):
    task("Onboarding: backups", runbook=OLD)
    [fact], [source] = scope.learnings("fact"), scope.learnings("source")
    notebook, _ = task("Audit: backups", runbook=f"Status: Superseded\n\n{OLD}", a=NEW, b=NEW)
    assert marks(notebook, "facts") == [Marks(replaces=short(fact))]
    assert Marks(replaces=short(source)) in marks(notebook, "sources")
    assert facts(scope) == {f"Backups: {NEW} [a]"}
    verdicts = {(each.subject, each.verdict) for each in scope.learnings("source")}
    assert verdicts == {("runbook", "discarded"), ("a", "reliable"), ("b", "reliable")}


def test_a_fact_with_nothing_in_its_place_is_withdrawn(task, scope):
    task("Onboarding: backups", runbook=OLD)
    [fact] = scope.learnings("fact")
    notebook, _ = task("Audit: backups", runbook=f"Status: Withdrawn\n\n{OLD}")
    assert marks(notebook, "facts") == [Marks(withdraws=short(fact))]
    assert [entry.text for entry in notebook.section("task")] == ["Backups: nothing found to cite"]
    assert (facts(scope), scope.history(fact.id)[0].status) == (set(), "withdrawn")


def test_another_documents_fact_on_the_same_part_is_left_alone(task, scope):
    task("Onboarding: backups", runbook=OLD)
    notebook, _ = task("Audit: backups", contract=NEW)
    assert marks(notebook, "facts") == [Marks()]
    assert facts(scope) == {f"Backups: {OLD} [runbook]", f"Backups: {NEW} [contract]"}


def test_a_preference_quotes_the_user_who_may_confirm_or_change_it(task, scope):
    task("Onboarding: backups. I prefer short bullets.", runbook=OLD)
    [old] = scope.learnings("preference")
    assert old.said == "I prefer short bullets"
    notebook, _ = task("Audit: backups. I prefer short bullets.", runbook=OLD)
    assert marks(notebook, "preferences") == [Marks(said=(old.said,), confirms=short(old))]
    notebook, _ = task("Leaflet: backups. From now on, write in paragraphs.", runbook=OLD)
    said = "From now on, write in paragraphs"
    assert marks(notebook, "preferences") == [Marks(said=(said,), replaces=short(old))]
    assert [each.said for each in scope.learnings("preference")] == [said]
    assert task("Poster: backups", runbook=OLD)[1] == {"Backups": f"{OLD} [runbook]"}


@pytest.mark.parametrize("wish", ["Use short bullets", "I prefer bullets this time", "请用要点"])
def test_a_wish_for_this_once_is_followed_and_not_remembered(task, scope, wish):
    notebook, sections = task(f"Onboarding: backups. {wish}.", runbook=OLD)
    assert [entry.text for entry in notebook.section("task")] == [wish]
    assert sections == {"Backups": f"- {OLD} [runbook]"}
    assert scope.learnings("preference") == []


def test_a_learning_first_seen_in_the_reply_to_its_notes_gets_its_mark():
    line = f"- [fact, 2026-01-05, #3fa9c1] Backups: {OLD} [runbook] (topic: Onboarding)"
    listed = f"Notebook saved.\n<learnings>\n{line}\n</learnings>"
    results = {"search": "- runbook | Runbook", "read": f"> {NEW}"}
    messages, written = [HumanMessage("Audit: backups")], []
    while (answer := decide(look(messages), has_notebook=True)).tool_calls and len(written) < 5:
        [call] = answer.tool_calls
        result = results.get(call["name"], "")
        if call["name"] == "write_notes":
            written.append(marks(parse(call["args"]["content"]), "facts"))
            result = listed if written[-1] else "Notebook saved."
        messages += [AIMessage("", tool_calls=[call]), ToolMessage(result, tool_call_id=call["id"])]
    assert written == [[], [Marks()], [Marks(replaces=("3fa9c1",))]]


def test_inserts_are_found_anywhere_in_a_message_and_changes_are_followed():
    texts = texts_for("en")
    facts = tagged(
        "learnings", texts.learnings, "- [fact, 2026-01-05, #3fa9c1] old\n- [fact, 2026-01-05, #4fa9c1] b"
    )
    wishes = tagged("preferences", texts.preferences, "- [preference, 2026-01-05, #5fa9c1] bullets")
    changes = tagged("changes", texts.changes, "- [withdrawn, #3fa9c1]\n- [disputed, #4fa9c1] → #6fa9c1")
    notebook = tagged("notebook", texts.changed, "## Goal\nAudit")
    read = {"name": "read", "args": {"document": "runbook", "about": "backups"}, "id": "1"}
    sight = look(
        [
            HumanMessage(
                [{"type": "text", "text": text} for text in (f"{facts}\n\n{wishes}", "Audit: backups")]
            ),
            AIMessage("", tool_calls=[read]),
            ToolMessage(
                f"> {NEW}\n\n{changes}\n\n{notebook}\n\n<reminder>Write.</reminder>", tool_call_id="1"
            ),
        ]
    )
    assert (sight.brief, sight.notebook.goal) == ("Audit: backups", "Audit")
    assert sight.readings == {"backups": {"runbook": f"> {NEW}"}}
    assert [(each.text, each.disputed) for each in sight.learnings] == [("bullets", False), ("b", True)]
