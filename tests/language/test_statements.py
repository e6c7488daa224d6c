"""Which pairs of statements the words rule out, and which are left to a model."""

import pytest

from cuaderno.language.statements import may_be_versions, may_conflict, may_repeat


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("Ana lives in Madrid.", "Ana moved to Lisbon."),
        ("Ana works at Acme.", "Ana no longer works at Acme."),
        ("The meeting is on Tuesday.", "Update: the meeting has moved to Thursday."),
        ("The cache is enabled in production.", "The cache is disabled in production."),
        ("Marta is the team lead.", "Pablo is the team lead."),
        ("My name is Teo", "My name is Bruno"),
        ("We use MySQL for orders.", "We use Postgres for orders."),
        ("El servicio de pagos usa Go.", "El servicio de pagos usa Rust."),
        ("服务器位于上海。", "服务器位于北京。"),
    ],
)
def test_another_value_for_the_same_thing_may_conflict(known, new):
    assert may_conflict(known, new) is True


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
        ("We had an outage on 2026-03-01", "We had an outage on 2026-04-02"),
        ("The gateway went down on 2026-03-01", "The gateway went down on 2026-04-02"),
        ("Hubo una caída el lunes", "Hubo una caída el jueves"),
        ("No deploy on Friday", "No, deploy on Friday"),
        ("小王住在上海。", "小李住在北京。"),
    ],
)
def test_statements_about_different_things_never_conflict(known, new):
    assert may_conflict(known, new) is not True


@pytest.mark.parametrize(
    ("known", "new"),
    [
        ("The timeout is 5 s", "The timeout is 5 ms"),
        ("Alert when load > 5", "Alert when load < 5"),
        ("The client is written in C++", "The client is written in C#"),
        ("The freezer is at -5 degrees", "The freezer is at 5 degrees"),
        ("Workers scale from 2 to 8", "Workers scale from 8 to 2"),
        ("The fix is in ZX-4471", "The fix is in ZX-4417"),
        ("Delete it with git branch -d", "Delete it with git branch -D"),
        ("`ls -r` sorts the list", "`ls -R` sorts the list"),
        ("No deploy on Friday", "No, deploy on Friday"),
        ("The link carries 100 Mb a second", "The link carries 100 MB a second"),
        ("Logs go to /srv/Data each night", "Logs go to /srv/data each night"),
        ("pin it as ~1.2", "pin it as ^1.2"),
        ("Use a && b there", "Use a & b there"),
    ],
)
def test_a_differing_detail_rules_out_a_merge(known, new):
    assert not may_repeat(known, new)


def test_a_number_that_tells_things_apart_rules_out_both():
    for pair in (("fact 1", "fact 2"), ("Server 1 runs Debian", "Server 2 runs Debian")):
        assert (may_repeat(*pair), may_conflict(*pair)) == (False, False)


def test_a_rewording_is_left_to_the_model():
    assert may_repeat("The limit is 1,000 a day", "limit is 1000 a day")
    assert may_repeat("Wheels are zip files", "wheels are ZIP files.")


def test_the_same_said_of_another_thing_is_no_version():
    assert not may_be_versions("Ana was born in the city of Lima", "Bo was born in the city of Quito")
    assert may_be_versions("Android release command: `harbour`", "Shipping Android: `play_ship`")
