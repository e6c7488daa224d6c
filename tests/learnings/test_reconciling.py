"""Repeats, replacements and disputes that need no NLI model."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuaderno import Cuaderno, Forbidden, InvalidInput
from cuaderno.core import faults
from cuaderno.core.labels import Actor
from cuaderno.learnings import care, keys, stating
from cuaderno.learnings.ledger import Ledger
from cuaderno.learnings.reconciling import reconcile
from cuaderno.models import nli
from cuaderno.testing import FakeEmbedder, ScriptedModel

pytestmark = pytest.mark.usefixtures("no_nli")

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


def test_episodes_and_look_alikes_all_stay(scope):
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


def test_the_later_date_is_current(memory, scope):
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


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('{"verdict": "replace"}', {NEW: "current"}),
        ('```json\n{"verdict": "both"}\n```', {OLD: "current", NEW: "current"}),
        *(
            (nonsense, {OLD: "disputed", NEW: "current"})
            for nonsense in (
                '{"verdict": "unsure"}',
                "replace!",
                "",
                "[1]",
                '{"verdict": "repl',
                TimeoutError,
            )
        ),
    ],
)
def test_a_judge_settles_a_dispute_and_a_bad_one_loses_nothing(url, answer, expected):
    def answering(prompt):
        if answer is TimeoutError:
            raise TimeoutError
        return answer

    judge = ScriptedModel(answering)
    with Cuaderno(url, embedder=FakeEmbedder(), judge=judge) as memory:
        scope = memory.scope("acme")
        *_, new = map(scope.remember, ["Wheels are zip files", OLD, OLD, NEW])
        assert states(scope) == {"Wheels are zip files": "current", **expected}
        assert len(scope.history(new.id)) == (1 if "both" in str(answer) else 2)
    assert len(judge.prompts) == 1


def test_a_judge_must_be_a_model(url):
    with pytest.raises(InvalidInput, match="judge is a chat model"):
        Cuaderno(url, embedder=FakeEmbedder(), judge="gpt")


def test_without_the_nli_model_both_stay(scope, work, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(nli, "shared", nli.Nli(str(tmp_path / "missing")))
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
    st.sampled_from(["conflicts", "excludes", "repeats", "compatible"]),
    st.sampled_from([None, None, "confirm", "alone", "restore", "correct"]),
    st.integers(0, 20),
)


@given(st.lists(STATEMENTS, max_size=14))
def test_no_sequence_of_changes_loses_evidence_or_leaves_a_learning_without_an_heir(steps):
    known, start = {}, datetime(2026, 1, 1, tzinfo=UTC)
    for number, (text, topic, day, relation, move, pick) in enumerate(steps):
        at = start + timedelta(days=day)
        new = stating.candidate(Actor(("a",)), text, "fact", None, topic, None, f"t{number}", at)
        other = list(known.values())[pick % len(known)] if known else None
        related = {new.id: {other.id: relation}} if other and not (other.subject and new.subject) else {}
        ledger = reconcile([new], list(known.values()), related).ledger
        if other and move:
            ledger = Ledger(ledger.all())
            if ledger[other.id].status == "replaced":
                assert care.restore(ledger, other.id, at).status == "current"
            elif move == "correct":
                fix = stating.correction(ledger[other.id], f"{text}0")
                assert care.correct(ledger, other.id, replace(fix, at=at)).status == "current"
            else:
                assert care.confirm(ledger, other.id, at, alone=move == "alone").status == "current"
        known = {each.id: each for each in ledger.all()}

        threads = [piece.thread for each in known.values() for piece in each.evidence if piece.thread]
        assert sorted(threads) == sorted(f"t{n}" for n in range(number + 1))
        assert len({keys.wording(each) for each in ledger.live()}) == len(ledger.live())
        for learning in known.values():
            assert learning.status != "disputed" or known[learning.successor].status == "current"
            for _ in known:
                learning = known.get(learning.successor, learning)
            assert (learning.status, learning.successor) == ("current", None)
