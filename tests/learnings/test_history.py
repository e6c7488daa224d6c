"""History is only added to, and `recall` reads it."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from cuaderno import InvalidInput
from cuaderno.core.text import tokens
from cuaderno.testing import call
from tests.support.agents import scripted

LYON, NICE, METZ = (f"office: {city}" for city in ("Lyon", "Nice", "Metz"))


def texts(learnings):
    return sorted(each.text for each in learnings)


@pytest.fixture
def moves(scope):
    """They arrive out of order."""
    return [scope.remember(text, at=at) for text, at in ((LYON, "2026-01-10"), (METZ, "2026-06-01"))] + [
        scope.remember(NICE, at="2026-03-10T12:00")
    ]


@pytest.mark.parametrize(
    ("when", "held"),
    [
        ({}, [METZ]),
        ({"as_of": "2026-01-09"}, []),
        ({"as_of": "2026-01-10"}, [LYON]),
        ({"as_of": "2026-03-10T11:59"}, [LYON]),
        ({"as_of": "2026-03-10T13:30+02:00"}, [LYON]),
        ({"as_of": datetime(2026, 3, 10, 12, tzinfo=UTC)}, [NICE]),
        ({"as_of": "2026-03-10"}, [NICE]),
        ({"as_of": "2030-01-01"}, [METZ]),
        ({"since": "2026-02-01"}, [METZ, NICE]),
        ({"until": "2026-03-10"}, [LYON, NICE]),
        ({"since": "2026-03-10", "until": "2026-03-10"}, [NICE]),
        ({"since": "2026-02-01", "as_of": "2026-02-15"}, []),
    ],
)
def test_what_held_at_a_moment_and_what_was_learned_in_a_span(scope, moves, when, held):
    assert texts(scope.recall("office", **when)) == held


def test_the_past_is_found_among_many_that_hold_now(scope, moves):
    for number in range(60):
        scope.remember(f"office {number}: Lyon", at="2026-07-01")
    assert texts(scope.recall("office Lyon", as_of="2026-02-01", limit=1)) == [LYON]


@pytest.mark.parametrize(
    "when", [{"as_of": "last week"}, {"since": 5}, {"since": "2026-05-01", "until": "2026-04-01"}]
)
def test_a_bad_date_is_named(scope, when):
    with pytest.raises(InvalidInput, match=f"`{next(iter(when))}`"):
        scope.recall("office", **when)


def test_the_command_reads_the_past(cuaderno, moves):
    def recalled(*options):
        return sorted(each["text"] for each in json.loads(cuaderno("recall", "office", "--json", *options)))

    assert recalled("--as-of", "2026-02-01") == [LYON]
    assert recalled("--since", "2026-02-01", "--until", "2026-04-01") == [NICE]
    assert "replaced" in cuaderno("recall", "office", "--as-of", "2026-02-01")


def test_a_restored_version_keeps_its_dates_and_the_time_between_stays(scope, moves):
    lyon = scope.restore(moves[0].id)
    assert lyon.at == lyon.since == moves[0].at
    assert [(each.role, bool(each.until)) for each in lyon.periods] == [("person", True), ("person", False)]
    held = [scope.recall("office", as_of=at) for at in ("2026-02-01", "2026-07-01", datetime.now(UTC))]
    assert list(map(texts, held)) == [[LYON], [METZ], [LYON]]


def test_a_correction_with_the_same_text_changes_nothing(url, dump, scope, moves):
    before = dump(url)
    assert scope.correct(moves[1].id, METZ).id == moves[1].id
    assert dump(url) == before


def test_a_withdrawn_learning_held_until_then(scope):
    old = scope.remember(LYON, at="2026-01-10")
    scope.remember(f"closed (withdraws #{old.id})", at="2026-05-01")
    assert [texts(scope.recall("office", as_of=at)) for at in ("2026-04-30", "2026-05-01")] == [[LYON], []]


def test_an_entry_dates_from_when_it_was_first_written(memory, scope):
    first, second = (f"## Facts\n- {LYON}{more}" for more in ("", "\n- desks: 40"))
    script = [call("write_notes", content=first), "ok", call("write_notes", content=second), "ok"]
    agent, thread = scripted(memory, script)[0], scope.thread("t")
    thread.run(agent, "One")
    between = datetime.now(UTC)
    thread.run(agent, "Two")
    written = datetime.now(UTC)
    office, desks = thread.finish().promoted
    assert between - timedelta(minutes=5) < office.at < between < desks.at < written


def test_forgetting_a_replaced_version_says_what_still_stands(cuaderno, scope, moves):
    forgotten = scope.forget(moves[0].id)
    assert texts(forgotten.standing) == [METZ]
    assert scope.recall("office", as_of="2026-02-01") == []
    assert METZ in cuaderno("forget", moves[2].id)


def test_what_is_forgotten_is_gone_from_the_past_too(url, dump, scope, moves):
    assert texts(scope.recall("office", until="2026-12-31")) == [LYON, METZ, NICE]
    scope.forget(moves[1].id)
    assert scope.recall("office", until="2026-12-31") == []
    assert b"lyon" not in dump(url).lower()


def test_a_long_hit_is_shortened_to_fit(scope):
    scope.remember("Nothing here. " * 100 + "The boiler code is 4471. " + "Nor here. " * 100)
    [hit] = scope.recall("boiler code", max_tokens=80)
    assert ("boiler code is 4471" in hit.text, tokens(hit.text) <= 80) == (True, True)
