import json

import pytest
from typer.testing import CliRunner

from cuaderno import Cuaderno
from cuaderno.cli.main import app
from cuaderno.core.errors import InvalidInput
from cuaderno.learnings import recall
from cuaderno.models import embedder
from cuaderno.testing import FakeEmbedder
from cuaderno.types import Learning


def texts(learnings):
    return [learning.text for learning in learnings]


def test_a_scope_sees_its_ancestors_and_no_sibling_or_child(memory, scope):
    for labels in [("acme",), scope.labels, ("acme", "bo"), (*scope.labels, "child"), ("acme2",)]:
        memory.scope(*labels).remember(f"The wiki of {labels[-1]}", kind="episode")
    assert sorted(texts(scope.recall("wiki"))) == ["The wiki of acme", "The wiki of ana@example.com"]


def test_the_nearer_preference_takes_the_place_of_the_ancestors(memory, scope):
    memory.scope("acme").remember("format: long tables", kind="preference")
    scope.remember("format: bullets", kind="preference")
    scope.remember("The long tables are in the canteen")
    assert sorted(texts(scope.recall("long tables"))) == [
        "The long tables are in the canteen",
        "format: bullets",
    ]
    assert texts(memory.scope("acme").recall("long tables")) == ["format: long tables"]


def test_scores_fall_and_are_the_sum_of_their_signals(scope):
    scope.remember("Refunds take five days")
    scope.remember("Ana: are refunds slow?", kind="episode", thread="chat")
    scope.remember("Bo: yes, since May", kind="episode", thread="chat")
    found = scope.recall("how long do refunds take?")
    assert found[0].text == "Refunds take five days"
    assert [hit.score for hit in found] == sorted((sum(hit.signals.values()) for hit in found), reverse=True)
    assert len(scope.recall("refunds", kind="episode")) == 2
    assert len(scope.recall("refunds", limit=1)) == 1
    assert scope.recall(" ") == scope.recall("refunds", limit=0) == []


def test_max_tokens_passes_over_what_does_not_fit(scope):
    scope.remember("quota " * 200, kind="episode")
    scope.remember("The quota is ten", kind="episode")
    assert texts(scope.recall("quota", max_tokens=20)) == ["The quota is ten"]


@pytest.mark.parametrize("options", [{"limit": -1}, {"limit": "3"}, {"max_tokens": -1}, {"kind": "rumour"}])
def test_bad_arguments_are_named(scope, options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        scope.recall("anything", **options)


def test_an_identifier_is_found_however_it_came_in(scope):
    thread = scope.thread("triage")
    thread.write_notes(
        "## Goal\nTriage\n## Facts\n- Closed ZX-4471 as a duplicate\n- Ticket ZX-4472 has status open"
    )
    thread.finish()
    scope.remember("Reopened QA-17 after lunch")
    assert scope.recall("status of ticket ZX-4471")[0].text == "Closed ZX-4471 as a duplicate"
    assert scope.recall("status of ticket qa-17")[0].text == "Reopened QA-17 after lunch"


def test_a_topics_words_find_its_learnings(scope):
    scope.remember("timeout: 5 s", topic="Payments")
    scope.remember("timeout: 30 s", topic="Search")
    scope.remember("pep-0386: discarded — superseded", kind="source", topic="Version numbers")
    assert scope.recall("payments timeout")[0].text == "timeout: 5 s"
    assert scope.recall("search timeout")[0].text == "timeout: 30 s"
    brief = "Write a long guide for newcomers on wheels, metadata, build tools, indexes and version numbers"
    assert "pep-0386: discarded" in scope.thread("t").briefing(brief).splitlines()[2]


def test_a_scope_with_only_preferences_loads_no_model_for_a_prompt(url, scope):
    scope.remember("format: bullets", kind="preference")
    with Cuaderno(url, embedder="./no-such-model") as memory:
        told = memory.scope(*scope.labels).thread("t").briefing("format the report")
    assert told.endswith("format: bullets\n</preferences>")


def hit(id, score=None, **fields):
    learning = Learning(id, "fact", id, None, ("acme",), **fields)
    return learning if score is None else recall.scored(learning, {"meaning": score})


def test_corrections_come_before_what_they_dispute_even_if_the_search_missed_them():
    hits = [
        hit("oldest", 0.9, status="disputed", successor="older"),
        hit("other", 0.8),
        hit("older", 0.5, status="disputed", successor="newest"),
    ]
    settled = recall.settled(hits, [hit("newest")])
    assert texts(settled) == ["newest", "older", "oldest", "other"]
    assert "correction" in settled[0].signals


def test_a_forgotten_correction_or_a_circle_of_disputes_loses_no_hit():
    hits = [hit(id, 0.5, status="disputed", successor=to) for id, to in ("ab", "ba", "cx")]
    assert sorted(texts(recall.settled(hits, []))) == ["a", "b", "c"]


def test_a_budget_never_keeps_the_stale_half_of_a_correction():
    long = "the correction " * 20
    kept = recall.within([hit(long), hit("stale", status="disputed", successor=long)], 10, "")
    assert [each.id for each in kept] == [long]


def test_the_commands_explain_and_reindex(url, scope, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setattr(
        embedder, "_Local", lambda name, *_: embedder._Given(FakeEmbedder(64 if name == "smaller" else 256))
    )
    scope.remember("[bold]ZX-4471\x1b[2J is closed")
    asking = ["recall", "ZX-4471", "--scope", "acme/ana@example.com"]

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    explained = run(*asking, "--explain").stdout
    assert all(part in explained for part in ("[bold]ZX-4471\\x1b", "meaning", "identifiers: an identifier"))
    assert "1 of 1" in run("reindex", "--embedder", "smaller").stderr
    monkeypatch.setenv("CUADERNO_EMBEDDER", "smaller")
    [found] = json.loads(run(*asking, "--json").stdout)
    assert found["score"] == pytest.approx(sum(found["signals"].values()))
