"""The past times that a query names, in English, Spanish, Chinese or ISO form. Pure."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from cuaderno.language import date_meanings, periods
from cuaderno.language import date_phrases as phrases
from cuaderno.language import date_words as words
from cuaderno.language.analyser import folded
from cuaderno.language.periods import Period, nearness

__all__ = ["Period", "named", "nearness", "without"]

_READ_CHARS = 2000
_MOST = 8
_LONGEST_LEAD = 32
_LONG_AGO = date(1900, 1, 1)


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    period: Period
    is_relative: bool
    is_sure: bool


def named(query: str, now: datetime) -> list[Period]:
    """In UTC days. A word that may be a month ("may we…") or a number that may be a year is neither."""
    found = (_in_utc(mention.period, now) for mention in _mentions(_plain(query)[0], now))
    return list(dict.fromkeys(found))[:_MOST]


def without(query: str, now: datetime) -> str:
    """Less "last week" and its like. "In March" and "on Monday" stay: a message may have those words."""
    text, places = _plain(query)
    kept, position = [], 0
    for mention in _mentions(text, now):
        if mention.is_relative:
            filler, tail = (
                _before(phrases.FILLER, text, mention.start),
                phrases.POSSESSIVE.match(text, mention.end),
            )
            kept.append(query[position : places[filler.start() if filler else mention.start]])
            position = places[tail.end() if tail else mention.end]
    return " ".join(filter(None, map(str.strip, [*kept, query[position:]]))) if kept else query


def _plain(query: str) -> tuple[str, list[int]]:
    """The query's beginning, folded, and where each character and its end stand in the query."""
    letters: list[str] = []
    places = []
    for place, character in enumerate(query[:_READ_CHARS]):
        for letter in " " if character.isspace() else folded(character)[:2]:
            if letter != " " or letters[-1:] != [" "]:
                letters.append(letter)
                places.append(place)
    return "".join(letters).translate(words.SIMPLIFIED), [*places, min(len(query), _READ_CHARS)]


def _mentions(text: str, now: datetime) -> list[_Mention]:
    mentions: list[_Mention] = []
    for kind, match in _phrases(text):
        with suppress(ValueError, OverflowError):  # Such as 30 February.
            if period := date_meanings.meant(kind, match, now):
                is_sure = not phrases.AMBIGUOUS.fullmatch(match[0]) or bool(
                    _before(phrases.YEAR_LEAD if match[0].isdigit() else phrases.LEAD, text, match.start())
                )
                mention = _Mention(*match.span(), period, date_meanings.is_relative(kind, match), is_sure)
                mention = _narrowed(mention, text, now.date())
                joined = _joined(mentions[-1], mention, text) if mentions else None
                mentions[len(mentions) - bool(joined) :] = [joined or mention]
    bounded = (_bounded(mention, text, now.date()) for mention in mentions)
    return [
        each for each in bounded if each.is_sure and each.period.first <= min(now.date(), each.period.last)
    ]


def _phrases(text: str) -> list[tuple[str, re.Match[str]]]:
    """In order, and not overlapping."""
    found = [(kind, match) for kind, pattern in phrases.patterns() for match in pattern.finditer(text)]
    chosen, taken = [], set[int]()
    for kind, match in sorted(found, key=lambda each: -len(each[1][0])):
        if taken.isdisjoint(range(*match.span())):
            taken.update(range(*match.span()))
            chosen.append((kind, match))
    return sorted(chosen, key=lambda each: each[1].start())


def _before(pattern: re.Pattern[str], text: str, place: int) -> re.Match[str] | None:
    return pattern.search(text, max(place - _LONGEST_LEAD, 0), place)


def _with(mention: _Mention, match: re.Match[str], period: Period) -> _Mention:
    start, end = min(mention.start, match.start()), max(mention.end, match.end())
    return replace(mention, start=start, end=end, period=period, is_sure=True)


def _narrowed(mention: _Mention, text: str, today: date) -> _Mention:
    """Reads "early March" and 三月底."""
    match = _before(phrases.THIRD_BEFORE, text, mention.start) or phrases.THIRD_AFTER.match(text, mention.end)
    if not match:
        return mention
    period = periods.third(mention.period, words.THIRDS[match["third"]])
    if period.yearly and period.first > today:
        period = Period(_moved(period.first, -1), _moved(period.last, -1), yearly=True)
    return _with(mention, match, period)


def _joined(one: _Mention, other: _Mention, text: str) -> _Mention | None:
    """Reads "between March and May" and 三月到五月. An end without a year takes it from the other."""
    opening = _before(phrases.RANGE_OPENING, text, one.start)
    if not (phrases.AND if opening else phrases.TO).fullmatch(text, one.end, other.start):
        return None
    first, last = one.period.first, other.period.last
    if other.period.yearly:
        last = _moved(last, first.year - last.year)
        last = _moved(last, last < first)
    elif one.period.yearly:
        first = _moved(first, last.year - first.year)
        first = _moved(first, -(last < first))
    period = Period(min(first, last), max(first, last), one.period.yearly and other.period.yearly)
    is_sure = one.is_sure or other.is_sure or bool(opening) or not text[one.start].isdigit()
    start = opening.start() if opening else one.start
    return _Mention(start, other.end, period, one.is_relative and other.is_relative, is_sure)


def _bounded(mention: _Mention, text: str, today: date) -> _Mention:
    """Reads "since March", "before June" and 三月以来."""
    match = _before(phrases.BOUND_BEFORE, text, mention.start) or phrases.BOUND_AFTER.match(text, mention.end)
    if not match or (not mention.is_sure and match.lastgroup == "until" and text[mention.start].isdigit()):
        return mention
    period, day = mention.period, timedelta(1)
    meanings = {
        "eve": replace(period, first=period.first - 7 * day),
        "since": Period(period.first, today),
        "after": Period(min(period.last + day, max(today, period.first)), today),
        "before": Period(_LONG_AGO, period.first - day),
        "until": Period(_LONG_AGO, period.last),
    }
    return _with(mention, match, meanings[str(match.lastgroup)]) if period.first <= today else mention


def _moved(day: date, years: int) -> date:
    month = periods.months(day.year + years, day.month)
    return month.last.replace(day=min(day.day, month.last.day))


def _in_utc(period: Period, now: datetime) -> Period:
    """Every UTC day that the asker's days touch."""
    first, last = (
        datetime.combine(day, moment, now.tzinfo or UTC).astimezone(UTC).date()
        for day, moment in ((period.first, time.min), (period.last, time.max))
    )
    return replace(period, first=first, last=last)
