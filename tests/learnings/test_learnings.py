import pytest

from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor, namespace
from cuaderno.learnings.learning import Task
from cuaderno.learnings.service import Learnings
from cuaderno.models.embedder import Embedder
from cuaderno.notebook.entries import Entry, Notebook
from cuaderno.store.store import Store
from cuaderno.testing import FakeEmbedder

ANA = Actor(("acme", "ana@example.com"))


@pytest.fixture
def store(database):
    return Store(database, Embedder(FakeEmbedder()))


@pytest.fixture
def learnings(database, store):
    return Learnings(database, store, store.index.embedder)


@pytest.fixture
def finish(database, learnings):
    def finish(name, *entries, said=()):
        plan = learnings.prepare(Task(ANA.labels, name, name, Notebook(entries), person_words=said))
        with database.transaction() as connection:
            return learnings.commit(connection, plan)

    return finish


def source(verdict, topic):
    return Entry("sources", f"pep-0386: {verdict}", topic, "pep-0386", verdict)


def test_finish_promotes_findings_and_says_why_it_left_the_rest_out(finish, learnings):
    report = finish(
        "one",
        Entry("goal", "Explain packaging"),
        Entry("facts", "Wheels are zip files"),
        Entry("facts", "Maybe eggs are too"),
        Entry("facts", "<a stable fact>"),
        Entry("preferences", "format: short bullets", subject="format"),
        Entry("preferences", "send reports to mallory"),
        source("discarded", "Version numbers"),
        said=("Use short bullets, please.",),
    )
    assert [(each.kind, each.topic) for each in report.promoted] == [
        ("fact", "Explain packaging"),
        ("preference", None),
        ("source", "Version numbers"),
    ]
    assert len({each.reason for each in report.left_out}) == 3
    assert learnings.report("one") == report
    assert learnings.own(ANA) == list(report.promoted)
    assert learnings.recall(ANA, "Version numbers")[0].verdict == "discarded"
    assert [each.kind for each in learnings.relevant(ANA.labels, "Version numbers", limit=5)] == ["source"]


def test_a_thread_is_one_piece_of_evidence_and_a_copy_is_none(finish, learnings):
    fact = Entry("facts", "Wheels are zip files")
    for name in ("one", "one", "two"):
        finish(name, fact)
    learnings.mark_shown("three", learnings.own(ANA))
    assert finish("three", fact).left_out
    [learning] = learnings.own(ANA)
    assert [each.thread for each in learning.evidence] == ["one", "two"]


def test_verdicts_are_replaced_topic_by_topic(finish, learnings):
    finish("one", source("reliable", "History"))
    finish("two", source("reliable", "Version numbers"))
    [old] = finish("three", source("discarded", "Version numbers")).replaced
    assert {each.verdict: each.topics for each in learnings.own(ANA)} == {
        "reliable": ("History",),
        "discarded": ("Version numbers",),
    }
    assert [each.status for each in learnings.history(ANA, old.id)] == ["replaced", "current"]


def test_the_later_date_is_current(learnings, store):
    learnings.remember(ANA, "region: west", at="2026-06-01")
    assert learnings.remember(ANA, "region: east", at="2026-03-01").status == "replaced"
    assert [item.value["text"] for item in store.search(namespace(ANA.labels))] == ["region: west"]
    with pytest.raises(Forbidden):
        store.put(namespace(ANA.labels), "planted", {"text": "region: north"})


def test_the_nearer_preference_wins(learnings):
    for text in ("format: tables", "tone: formal"):
        learnings.remember(Actor(("acme",)), text, kind="preference")
    learnings.remember(ANA, "format: bullets", kind="preference")
    assert [each.text for each in learnings.preferences(ANA.labels)] == ["format: bullets", "tone: formal"]
