"""Which pairs of statements a model is asked about."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuaderno.learnings.phrasing import Hint, hint


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("Ana lives in Madrid.", "Ana moved to Lisbon."),
        ("Ana works at Acme.", "Ana no longer works at Acme."),
        ("The meeting is on Tuesday.", "Update: the meeting has moved to Thursday."),
        ("The cache is enabled in production.", "The cache is disabled in production."),
        ("Marta is the team lead.", "Pablo is the team lead."),
        ("We use MySQL for orders.", "We use Postgres for orders."),
        ("El servicio de pagos usa Go.", "El servicio de pagos usa Rust."),
        ("服务器位于上海。", "服务器位于北京。"),
    ],
)
def test_another_value_for_the_same_thing_may_conflict(known, new):
    assert hint(known, new).may_conflict


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("Ana lives in Madrid.", "Bo lives in Madrid."),
        ("The database is in Madrid.", "The staging database is in Paris."),
        ("Ana was born in Madrid.", "Ana is married to Bo."),
        ("Revenue in Q1 was 4 million.", "Revenue in Q2 was 5 million."),
        ("We use Postgres for orders.", "We use Redis for sessions."),
        ("The API supports JSON.", "The API supports XML."),
        ("Ana speaks Spanish.", "Ana also speaks French."),
        ("Ana has a dog.", "Ana has a dog called Rex."),
        ("El servicio de pagos usa Go.", "El servicio de envíos usa Rust."),
        ("小王住在上海。", "小李住在北京。"),
    ],
)
def test_statements_about_different_things_never_conflict(known, new):
    assert not hint(known, new).may_conflict


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("The timeout is 5 s", "The timeout is 5 ms"),
        ("Alert when load > 5", "Alert when load < 5"),
        ("The client is written in C++", "The client is written in C#"),
        ("The freezer is at -5 degrees", "The freezer is at 5 degrees"),
        ("Workers scale from 2 to 8", "Workers scale from 8 to 2"),
        ("The fix is in ZX-4471", "The fix is in ZX-4417"),
    ],
)
def test_a_differing_detail_rules_out_a_merge(known, new):
    assert not hint(known, new).may_repeat


def test_plain_cases_need_no_model():
    assert hint("fact 1", "fact 2") == hint("Server 1 runs Debian", "Server 2 runs Debian") == Hint()
    assert hint("The limit is 1,000!", "limit is 1000") == Hint(may_repeat=True, certain=True)
    assert hint("Backups take 40 minutes", "Backups take 55 minutes") == Hint(may_conflict=True, certain=True)


WORDS = st.lists(st.sampled_from(["the", "is", "of", "for", "not", "Ana", "runs", "2", "3", ":", "在", "."]))


@given(WORDS.map(" ".join) | st.text(), WORDS.map(" ".join) | st.text())
def test_no_text_breaks_it_and_a_certain_hint_has_one_meaning(known, new):
    found = hint(known, new)
    assert not found.certain or found.may_repeat != found.may_conflict
