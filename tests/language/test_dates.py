"""Dates as people type them when they search their chats. The queries are model-written."""

import random
import time
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from cuaderno.language.dates import DateRange, named, nearness, without

NOW = datetime(2025, 6, 18, 15, tzinfo=UTC)  # A Wednesday.

# The first and the last day, in 2025 unless they say otherwise, and the ways to name them.
MEANINGS = """
06-18 06-18 this morning|an hour ago|earlier today|esta mañana|今天早上聊的
06-17 06-17 yesterday|last night|last Tuesday|ayer|anoche|el martes pasado|我昨天说了什么|ＹＥＳＴＥＲＤＡＹ
06-16 06-16 the day before yesterday|on Monday|anteayer|antes de ayer|el lunes|前天|周一开会
06-15 06-15 3 days ago|hace tres días|三天前|Sunday night
06-11 06-11 last Wednesday|last Wed
06-10 06-10 Tuesday last week|el martes de la semana pasada|上周二|上個禮拜二
06-06 06-06 two Fridays ago
06-16 06-22 this week|earlier in the week|esta semana|这周
06-09 06-15 last week|last week's notes|la semana pasada|上周|上个星期|上週|上周一共花了多少
06-02 06-08 the week before last|la semana antepasada|上上周
06-14 06-15 last weekend|over the weekend|el finde pasado|上周末
05-01 05-31 last month|last May|el mes pasado|上个月
05-31 06-08 two weeks ago|hace dos semanas|两周前|兩個星期前
05-25 06-11 a couple of weeks ago|hace un par de semanas
01-02 05-03 a few months back|hace unos meses|几个月前
06-08 06-18 in the past 10 days|los últimos diez días|过去10天
06-13 06-18 over the last few days|最近几天
03-01 03-31 in March|last March|en marzo|三月份|3月
03-01 03-11 early March|a principios de marzo|三月初
03-21 03-31 late March|the last week of March|a finales de marzo|三月底
03-01 06-18 since March|desde marzo|三月以来
03-01 05-31 between March and May|from March to May|entre marzo y mayo|三月到五月
01-01 03-31 in Q1|Q1 2025|last quarter
1900-01-01 05-31 before June|antes de junio|六月之前
2024-11-01 02-28 between November and February|from November to February 2025
2024-01-01 2024-12-31 last year|in 2024|el año pasado|去年|2024年
2024-03-01 2024-03-31 March last year|March 2024|marzo del año pasado|去年三月
2024-06-01 2024-08-31 last summer|summer 2024|el verano pasado|去年夏天
2024-08-01 2024-08-31 in August|en agosto
2024-12-25 2024-12-25 last Christmas|las navidades pasadas|25/12/2024|12/25/2024
2024-02-29 2024-02-29 logs of 2024-02-29|29 February
2023-05-03 2023-05-03 May 3rd, 2023|the 3rd of May 2023|el 3 de mayo de 2023|2023年五月3日
2023-04-26 2023-05-03 the week before May 3, 2023
""".strip().splitlines()

NO_DATES = """
may we close ticket 2021|the last week of the project|March Madness tickets|port 8080|v1.2.3|ZX-4471
April said so|did April march with Julio?|the second option|where I sat|too much sun|Black Friday deals
CVE-2021-11|40,000 years ago|3/4 cup|30 February 2023|my last name|USA Today|a gift for August
next week|tomorrow|next Tuesday|on Monday next week|next March|March 2031|this autumn
hace frío|por la mañana|mi amigo Julio|Santo Domingo
la última semana del proyecto|el lunes que viene|hoy en día
一月一次|三个月|一周三次|每周一|下周二|明年三月|最近的地铁站|马上周转|目前天气|五月天的歌
""".strip().splitlines()


def day(text):
    return date.fromisoformat(text if len(text) > 5 else f"2025-{text}")


def days(*texts):
    return np.array(list(map(day, texts)), "datetime64[D]")


@pytest.mark.parametrize("line", MEANINGS)
def test_a_phrase_names_its_days(line):
    first, last, queries = line.split(" ", 2)
    for query in queries.split("|"):
        assert [(each.first, each.last) for each in named(query, NOW)] == [(day(first), day(last))], query


@pytest.mark.parametrize("line", NO_DATES)
def test_what_names_no_past_time_is_left_alone(line):
    for query in line.split("|"):
        assert (named(query, NOW), without(query, NOW)) == ([], query)


@pytest.mark.parametrize(
    ("query", "rest"),
    [
        ("What did I order in the past 10 days", "What did I order"),
        ("Last week's  Straße notes", "Straße notes"),
        ("el café del an\u0303o pasado en Perú", "el café en Perú"),
        ("上個月的帳單", "帳單"),
        ("the deadline on Monday or in March", "the deadline on Monday or in March"),
        ("yesterday", ""),
    ],
)
def test_relative_phrases_are_taken_out(query, rest):
    assert without(query, NOW) == rest


def test_the_askers_day_covers_the_utc_days_that_it_touches():
    in_beijing = datetime(2025, 6, 19, 7, tzinfo=timezone(timedelta(hours=8)))
    assert named("昨天", in_beijing) == [DateRange(day("06-17"), day("06-18"))]


def test_nearness_falls_off_outside_a_period():
    far, before, inside, after, later = nearness(
        named("last week", NOW), days("05-01", "06-08", "06-12", "06-16", "06-30")
    )
    assert far < later < 0.2 < 0.8 < before == after < inside == 1
    assert not nearness([], days("06-12")).any()


def test_a_month_without_a_year_is_every_years_and_the_latest_is_nearest():
    latest, earlier, other = nearness(named("in March", NOW), days("03-31", "2021-03-31", "2024-09-01"))
    assert other < 0.01 < 0.8 < earlier < latest == 1
    assert nearness(named("last March", NOW), days("2024-03-15")) < 0.01


def test_no_query_breaks_the_reading():
    pieces = (
        "30 999 february in 0000 1900 2199 - / 年 月 前 上 周 May ٣ ﷺ İ last years ago since to before early"
    )
    rng, far = random.Random(0), days("0001-01-01", "2023-02-28", "9999-12-31")
    for _ in range(300):
        query = rng.choice(["", " "]).join(rng.choices(pieces.split(), k=6))
        near = nearness(named(query, NOW), far)
        assert ((near >= 0) & (near <= 1)).all()
        assert len(without(query, NOW)) <= len(query) + 3


def test_only_the_beginning_of_a_long_query_is_read():
    started = time.process_time()
    assert named("last week " * 500_000, NOW) == named("last week", NOW)
    assert time.process_time() - started < 1
