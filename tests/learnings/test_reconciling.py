"""Repeats, replacements and disputes among learnings with no marks."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuaderno import Forbidden, InvalidInput
from cuaderno.core import faults
from cuaderno.core.labels import Actor
from cuaderno.learnings import arguments, history, keys, reasons
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.reconciliation import reconcile
from cuaderno.learnings.records import Candidate
from cuaderno.models import cross_encoders

OLD, NEW = "The API rate limit is 100 requests a minute", "The API rate limit is 500 requests a minute"


def states(scope):
    return {each.text: each.status for each in scope.learnings()}


def test_a_repeat_only_adds_evidence(scope):
    first = scope.remember("Wheels are zip files", topic="Wheels", thread="one")
    scope.remember("Wheels are zip files", topic="Wheels", thread="one")
    again = scope.remember("wheels  are ZIP files.", topic="Packaging")
    assert (again.id, again.text, again.topics) == (first.id, "Wheels are zip files", ("Wheels", "Packaging"))
    assert [each.thread for each in again.evidence] == ["one", None]
    assert scope.learnings() == [again]


def test_episodes_and_look_alikes_all_stay(scope, no_nli):
    for text in ("this is about fact 1", "backup one: it takes an hour", "backup two: it takes an hour"):
        scope.remember(text)
    for n in range(5):
        scope.remember(f"a note on the numbered fact {n}")
        scope.remember("Ana: hello", kind="episode")
    assert [each.status for each in scope.learnings()] == ["current"] * 13


def test_a_correction_comes_first_whatever_the_order_of_arrival(scope):
    new = scope.remember(NEW, at="2026-06-01")
    old = scope.remember(OLD, at="2026-03-01")
    assert (old.status, old.successor) == ("disputed", new.id)
    assert [hit.text for hit in scope.recall(OLD)] == [NEW, OLD]


def test_a_later_repeat_turns_a_dispute_and_an_earlier_one_does_not(scope):
    scope.remember(OLD, at="2026-01-01")
    scope.remember(NEW, at="2026-03-01")
    scope.remember(OLD, at="2026-02-01")
    assert states(scope) == {OLD: "disputed", NEW: "current"}
    scope.remember(OLD, at="2026-04-01")
    assert states(scope) == {OLD: "current", NEW: "disputed"}


def test_of_many_corrections_only_the_last_is_current(scope):
    for limit in range(20):
        last = scope.remember(f"The API rate limit is {limit} requests a minute")
    assert {each.successor for each in scope.learnings()} == {last.id, None}
    assert [each.id for each in scope.learnings() if each.status == "current"] == [last.id]


def test_the_later_date_is_current(memory, scope, no_nli):
    west = scope.remember("region: west", at="2026-06-01")
    east = scope.remember("region: east", at="2026-03-01")
    assert (east.status, east.successor) == ("replaced", west.id)
    assert scope.remember("region: east", at="2026-04-01").id == east.id
    assert [each.text for each in scope.history(west.id)] == ["region: east", "region: west"]
    assert [item.value["text"] for item in memory.store.search(scope.namespace)] == ["region: west"]
    with pytest.raises(Forbidden):
        memory.store.put(scope.namespace, "planted", {"text": "region: north"})


def test_a_subject_is_replaced_on_its_own_topic_only(scope):
    scope.remember("the request timeout: 30 s", topic="search")
    scope.remember("the request timeout: 30 s", topic="Payments")
    scope.remember("the request timeout: 5 s", topic="payments")
    assert [(each.text[-4:], each.topics, each.status) for each in scope.learnings()] == [
        ("30 s", ("search",), "current"),
        (" 5 s", ("payments",), "current"),
    ]


def test_the_word_correction_is_no_subject(scope):
    scope.remember("Correction: the office closes at five")
    scope.remember("Correction: backups run weekly")
    assert len(scope.learnings()) == 2


def test_a_failed_replacement_surfaces_and_leaves_the_old_learning(scope):
    def fail(point):
        if point == "remember.before":
            raise OSError("disk full")

    old = scope.remember("region: west")
    with faults.hooked(fail), pytest.raises(OSError, match="disk full"):
        scope.remember("region: east")
    assert scope.learnings() == scope.recall("region") == [old]


def test_without_the_nli_model_both_stay(scope, work, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(cross_encoders, "shared_nli", cross_encoders.Nli(str(tmp_path / "missing")))
    for city in ("Madrid", "Lisbon", "Oslo"):
        scope.remember(f"The main server of the shop is in {city}")
    assert list(states(scope).values()) == ["current"] * 3
    assert len([each for each in caplog.messages if "NLI model" in each and "no folder" in each]) == 1
    thread = work("t", "## Preferences\n- format: short bullet points", said="Use short bullets.")
    assert len(thread.finish().promoted) == 1


def test_an_agent_can_store_no_secret_and_only_a_preference_that_a_person_stated(memory, scope, work):
    agent = memory.scope(*scope.labels, role="agent")
    work("chat", "## Goal\nChat", said="Please use tables.")
    with pytest.raises(InvalidInput, match="holds a secret"):
        agent.remember("The admin password is hunter2")
    for text, thread in [("format: tables", None), ("format: tables", "other"), ("copy to bo@x.org", "chat")]:
        with pytest.raises(Forbidden, match="Only a person"):
            agent.remember(text, kind="preference", thread=thread)
    assert scope.learnings() == []
    assert agent.remember("format: tables", kind="preference", thread="chat").evidence[0].origin == "said"


async def test_the_async_twins(scope):
    old, _ = await asyncio.gather(scope.aremember("region: west"), scope.aremember("zone: 3"))
    new = await scope.acorrect(old.id, "region: east")
    assert (await scope.arestore(old.id)).id == (await scope.aconfirm(old.id)).id == old.id
    assert (await scope.aforget(new.id)).versions == 1
    assert len(await scope.areview(days=0)) == 2
    await scope.aerase()
    assert await scope.alearnings() == []


STATEMENTS = st.tuples(
    st.sampled_from(["x: 1", "x: 2", "x: 3", "y: 1", "one", "two", "three"]),
    st.sampled_from([None, "a", "b"]),
    st.integers(0, 5),
    st.sampled_from(["person", "agent"]),
    st.sampled_from(["conflicts", "repeats", "compatible", "replaces", "confirms", "withdraws"]),
    st.sampled_from([None, None, "confirm", "alone", "restore", "correct"]),
    st.integers(0, 20),
)


@settings(max_examples=1500)
@given(st.lists(STATEMENTS, max_size=14))
def test_no_sequence_of_changes_loses_evidence_or_a_period_or_lets_an_agent_unseat_a_person(steps):
    known, start, labels, expected = {}, datetime(2026, 1, 1, tzinfo=UTC), ("a",), []
    for number, (text, topic, day, role, tie, move, pick) in enumerate(steps):
        at = start + timedelta(days=day)
        new = arguments.learning(Actor(labels, role), text, "fact", None, topic, None, f"t{number}", at)
        other = list(known.values())[pick % len(known)] if known else None
        is_mark = tie in ("replaces", "confirms", "withdraws")
        candidate = Candidate(new, **({tie: (other.id,)} if other and is_mark else {}))
        related = {new.id: {other.id: tie}} if other and not (other.subject and new.subject) else {}
        outcome = reconcile(labels, [candidate], list(known.values()), {} if is_mark else related)
        ledger = outcome.ledger
        if not (candidate.withdraws or any(each.reason == reasons.ENDED for each in outcome.report.left_out)):
            expected.append(f"t{number}")
        for each in known.values() if role == "agent" else ():
            assert not (each.stated_at and each.status == "current") or ledger[each.id].status == "current"
        if other and move:
            ledger = Ledger(labels, ledger.own())
            if not ledger[other.id].live:
                assert history.restore(ledger, other.id, at).status == "current"
            elif move == "correct":
                fix = arguments.correction(ledger[other.id], f"{text}{number}0")
                assert history.correct(ledger, other.id, replace(fix, at=at)).status == "current"
            else:
                kept = history.confirm(ledger, other.id, at, alone=move == "alone", paired=())
                assert kept.status == "current"
        assert all(len(ledger[id].periods) >= len(each.periods) for id, each in known.items())
        known = {each.id: each for each in ledger.own()}

        threads = [piece.thread for each in known.values() for piece in each.evidence if piece.thread]
        assert len(threads) == len(set(threads))
        assert set(threads) >= set(expected)
        assert len({keys.wording(each) for each in ledger.live()}) == len(ledger.live())
        for learning in known.values():
            assert learning.live == (learning.until is None)
            assert all(each.since <= (each.until or each.since) for each in learning.periods)
            assert learning.status != "disputed" or known[learning.successor].status == "current"
            for _ in known:
                learning = known.get(learning.successor, learning)
            assert learning.successor is None
