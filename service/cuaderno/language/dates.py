"""The past days that a query names, in English, Spanish, Chinese or ISO form, and nearness to them."""

import re
from calendar import monthrange
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from cuaderno.language import date_phrases as phrases
from cuaderno.language.analyser import folded

_READ_CHARS = 2000
_MOST = 8
_LONGEST_LEAD = 32
_LONG_AGO = date(1900, 1, 1)
_DAYS_IN = {
    "day": 1,
    "week": 7,
    "weekend": 7,
    "fortnight": 14,
    "month": 30.44,
    "quarter": 91.3,
    "year": 365.25,
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MINUTES_IN = {"minute": 1, "hour": 60}
_FARTHEST_DAYS = 100 * 366
_SMALL_HOURS = 5
# People tell of a thing on the day or soon after, and now and then announce it just before.
_DAYS_AFTER = 7.0
_DAYS_BEFORE = 2.0
_OTHER_YEARS = 0.85


@dataclass(frozen=True)
class DateRange:
    """The days from `first` to `last`. If `yearly`, no year was named, and other years' days count too."""

    first: date
    last: date
    yearly: bool = False


@dataclass(frozen=True)
class _Mention:
    """A phrase of the query, where it stands, and its days."""

    start: int
    end: int
    period: DateRange
    is_relative: bool
    """Whether it counts from today, as "last week" does."""
    is_sure: bool
    """False for a word that may be no date, as in "may we…"."""


def named(query: str, now: datetime) -> list[DateRange]:
    """The UTC days that the query names. What only may be a month ("may we…") or a year is passed over."""
    found = (_in_utc(mention.period, now) for mention in _mentions(_plain(query)[0], now))
    return list(dict.fromkeys(found))[:_MOST]


def without(query: str, now: datetime) -> str:
    """The query less phrases such as "last week". "In March" stays, since a message may have those words."""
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


def nearness(periods: Sequence[DateRange], days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """For each day: 1 inside one of the periods, and falling to 0 away from them."""
    if not periods or not len(days):
        return np.zeros(len(days))
    numbers = days.astype("datetime64[D]").astype(np.int64)
    least, most = int(numbers.min()), int(numbers.max())
    if most - least < len(numbers):
        distinct, places = np.arange(least, most + 1), numbers - least
    else:
        distinct, places = np.unique(numbers, return_inverse=True)
    each = [_near(period, distinct.astype("datetime64[D]")) for period in periods]
    near: NDArray[np.float64] = np.max(each, axis=0)[places]
    return near


def _near(period: DateRange, days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    near = _fading(period, np.zeros(1, np.int64), days)
    if period.yearly:
        years = days.astype("datetime64[Y]").astype(np.int64) + 1970 - period.first.year
        for step in (-1, 0, 1):
            near = np.maximum(near, _OTHER_YEARS * _fading(period, years + step, days))
    return near


def _fading(period: DateRange, years: NDArray[np.int64], days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """Each day's nearness to the period, after moving that by so many years."""
    first, last = (
        (np.datetime64(end, "M") + 12 * years).astype("datetime64[D]") + (end.day - 1)
        for end in (period.first, period.last)
    )
    after, before = (days - last).astype(float).clip(0), (first - days).astype(float).clip(0)
    # The day before counts as the day after does: in the asker's time zone, either may be inside.
    near: NDArray[np.float64] = np.exp(
        -(after + before.clip(0, 1)) / _DAYS_AFTER - (before - 1).clip(0) / _DAYS_BEFORE
    )
    return near


# Finding the phrases in a query


def _plain(query: str) -> tuple[str, list[int]]:
    """The query's beginning, folded, and where each character and its end stand in the query."""
    letters: list[str] = []
    places = []
    for place, character in enumerate(query[:_READ_CHARS]):
        for letter in " " if character.isspace() else folded(character)[:2]:
            if letter != " " or letters[-1:] != [" "]:
                letters.append(letter)
                places.append(place)
    return "".join(letters).translate(phrases.SIMPLIFIED), [*places, min(len(query), _READ_CHARS)]


def _mentions(text: str, now: datetime) -> list[_Mention]:
    mentions: list[_Mention] = []
    for kind, match in _phrases(text):
        with suppress(ValueError, OverflowError):  # Such as 30 February.
            if period := _MEANINGS[kind](_parts(match), now):
                is_sure = not phrases.AMBIGUOUS.fullmatch(match[0]) or bool(
                    _before(phrases.YEAR_LEAD if match[0].isdigit() else phrases.LEAD, text, match.start())
                )
                mention = _Mention(*match.span(), period, _is_relative(kind, match), is_sure)
                mention = _narrowed(mention, text, now.date())
                joined = _joined(mentions[-1], mention, text) if mentions else None
                mentions[len(mentions) - bool(joined) :] = [joined or mention]
    bounded = (_bounded(mention, text, now.date()) for mention in mentions)
    return [
        each for each in bounded if each.is_sure and each.period.first <= min(now.date(), each.period.last)
    ]


def _phrases(text: str) -> list[tuple[str, re.Match[str]]]:
    """The text's date phrases in order, each with its kind. Of two that overlap, the longer counts."""
    found = [(kind, match) for kind, pattern in phrases.patterns() for match in pattern.finditer(text)]
    chosen, taken = [], set[int]()
    for kind, match in sorted(found, key=lambda each: -len(each[1][0])):
        if taken.isdisjoint(range(*match.span())):
            taken.update(range(*match.span()))
            chosen.append((kind, match))
    return sorted(chosen, key=lambda each: each[1].start())


def _before(pattern: re.Pattern[str], text: str, place: int) -> re.Match[str] | None:
    """The pattern's match in the words just before a place."""
    return pattern.search(text, max(place - _LONGEST_LEAD, 0), place)


def _extended(mention: _Mention, match: re.Match[str], period: DateRange) -> _Mention:
    """The mention with a neighbouring match taken in, and with the days that they mean together."""
    start, end = min(mention.start, match.start()), max(mention.end, match.end())
    return replace(mention, start=start, end=end, period=period, is_sure=True)


def _narrowed(mention: _Mention, text: str, today: date) -> _Mention:
    """Reads "early March" and 三月底."""
    match = _before(phrases.THIRD_BEFORE, text, mention.start) or phrases.THIRD_AFTER.match(text, mention.end)
    if not match:
        return mention
    period = _third(mention.period, phrases.THIRDS[match["third"]])
    if period.yearly and period.first > today:
        period = DateRange(_moved(period.first, -1), _moved(period.last, -1), yearly=True)
    return _extended(mention, match, period)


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
    period = DateRange(min(first, last), max(first, last), one.period.yearly and other.period.yearly)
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
        "since": DateRange(period.first, today),
        "after": DateRange(min(period.last + day, max(today, period.first)), today),
        "before": DateRange(_LONG_AGO, period.first - day),
        "until": DateRange(_LONG_AGO, period.last),
    }
    return _extended(mention, match, meanings[str(match.lastgroup)]) if period.first <= today else mention


# The days that each kind of phrase means, in the asker's own time zone


_Parts = dict[str, str]

# A pattern can't use a name twice, so word orders that differ have names of their own.
_SAME = {
    "day_after": "day",
    "anos_back": "years_back",
    "semanas_back": "weeks_back",
    "pasado": "back",
    "pasado_after": "back",
}


def _is_relative(kind: str, match: re.Match[str]) -> bool:
    is_name = kind in ("calendar", "weekday", "season", "feast", "quarter")
    return not is_name or any(name.endswith("back") for name in _parts(match))


def _parts(match: re.Match[str]) -> _Parts:
    return {_SAME.get(name, name): text for name, text in match.groupdict().items() if text}


def _number(text: str) -> int:
    return phrases.MONTHS.get(text) or phrases.NUMBERS.get(text) or int(text)


def _day(parts: _Parts, now: datetime) -> DateRange:
    most, least = phrases.DAYS[parts["word"]]
    # Who is still up after midnight counts from the day before.
    return _days_back(most + (now.hour < _SMALL_HOURS), least, now.date())


def _calendar_unit(parts: _Parts, now: datetime) -> DateRange:
    unit = phrases.UNITS[parts["unit"]]
    back = phrases.BACK[parts["back"]] if "back" in parts else int(now.weekday() < 5)
    return _whole_unit(unit, back, now.date())


def _count(parts: _Parts) -> tuple[float, float]:
    """The least and the most that the phrase's count means."""
    count = parts.get("count") or ("few" if parts["unit"].endswith("s") else "one")
    return phrases.ROUGHLY.get(count) or (_number(count), _number(count))


def _days(count: float, unit: str, now: datetime) -> float:
    if unit in _MINUTES_IN:
        return (now.date() - (now - timedelta(minutes=count * _MINUTES_IN[unit])).date()).days
    return min(count * _DAYS_IN[unit], _FARTHEST_DAYS)


def _ago(parts: _Parts, now: datetime) -> DateRange:
    """The days around that long ago, since "two weeks ago" is seldom exactly fourteen days."""
    (least, most), unit = _count(parts), phrases.UNITS[parts["unit"]]
    slack = 0 if unit == "day" or unit in _MINUTES_IN else min(0.25 if unit == "year" else 0.5, least / 3)
    return _days_back(_days(most + slack, unit, now), _days(least - slack, unit, now), now.date())


def _within(parts: _Parts, now: datetime) -> DateRange:
    return _days_back(_days(_count(parts)[1], phrases.UNITS[parts["unit"]], now), 0, now.date())


def _weekday(parts: _Parts, now: datetime) -> DateRange:
    back = now.weekday() - phrases.WEEKDAYS[parts["weekday"]]
    if "weeks_back" in parts:
        back += 7 * phrases.BACK[parts["weeks_back"]]
    elif "times_back" in parts:
        back = (back % 7 or 7) + 7 * (_number(parts["times_back"]) - 1)
    elif "back" not in parts:
        back %= 7
    elif phrases.BACK[parts["back"]]:
        back = (back % 7 or 7) + 7 * (phrases.BACK[parts["back"]] - 1)
    day = now.date() - timedelta(back)
    return DateRange(day, day)


def _in_its_year(parts: _Parts, today: date, of_year: Callable[[int], DateRange]) -> DateRange | None:
    """A period in the year that is named, else the latest that has begun or, after "last", is over."""
    if "year" in parts:
        return of_year(int(parts["year"]))
    if "years_back" in parts:
        return of_year(today.year - phrases.BACK[parts["years_back"]])
    back = phrases.BACK[parts["back"]] if "back" in parts else None
    for year in range(today.year, today.year - 9, -1):
        with suppress(ValueError):  # 29 February.
            period = of_year(year)
            if back == 0 and period.first > today and of_year(year - 1).last.year < today.year:
                return None
            if period.last < today if back else period.first <= today:
                return of_year(year - back + 1) if back else replace(period, yearly=back is None)
    return None


def _season(parts: _Parts, now: datetime) -> DateRange | None:
    month, count = phrases.SEASONS[parts["season"]]
    return _in_its_year(parts, now.date(), lambda year: _months(year, month, count))


def _quarter(parts: _Parts, now: datetime) -> DateRange | None:
    return _in_its_year(parts, now.date(), lambda year: _months(year, 3 * int(parts["quarter"]) - 2, 3))


def _feast(parts: _Parts, now: datetime) -> DateRange | None:
    month, day = phrases.FEASTS[parts["feast"]]
    return _calendar(parts | {"month": str(month), "day": str(day)}, now)


def _calendar(parts: _Parts, now: datetime) -> DateRange | None:
    """A day, month or year of the calendar. Raises `ValueError` for a day that no calendar has."""
    if "either" in parts:
        month, day = sorted(map(int, (parts["either"], parts["other"])))
        if month != day <= 12:  # 3/4/2024 is in March or in April.
            return None
        parts = parts | {"month": str(month), "day": str(day)}
    if "months_back" in parts:
        first = _whole_unit("month", phrases.BACK[parts["months_back"]], now.date()).first
        parts = parts | {"year": str(first.year), "month": str(first.month)}

    def of_year(year: int) -> DateRange:
        if "day" in parts:
            day = date(year, _number(parts["month"]), _number(parts["day"]))
            return DateRange(day, day)
        return _months(year, _number(parts["month"])) if "month" in parts else _months(year, 1, 12)

    return _in_its_year(parts, now.date(), of_year)


_MEANINGS: dict[str, Callable[[_Parts, datetime], DateRange | None]] = {
    "future": lambda parts, now: None,
    "day": _day,
    "whole": _calendar_unit,
    "ago": _ago,
    "within": _within,
    "weekday": _weekday,
    "season": _season,
    "quarter": _quarter,
    "feast": _feast,
    "calendar": _calendar,
}


# Calendar arithmetic


def _months(year: int, month: int, count: int = 1) -> DateRange:
    """So many whole months from this one on. `month` may lie outside 1 to 12."""
    (year, month), (last_year, last) = (divmod(year * 12 + month - 1 + n, 12) for n in (0, count - 1))
    return DateRange(date(year, month + 1, 1), date(last_year, last + 1, monthrange(last_year, last + 1)[1]))


def _whole_unit(unit: str, back: int, today: date) -> DateRange:
    """The week, month or the like that lies so many before today's. Weeks begin on Monday."""
    if size := _MONTHS_IN.get(unit):
        return _months(today.year, today.month - (today.month - 1) % size - back * size, size)
    monday = today - timedelta(today.weekday() + 7 * back)
    return DateRange(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))


def _days_back(most: float, least: float, today: date) -> DateRange:
    return DateRange(today - timedelta(round(most)), today - timedelta(max(round(least), 0)))


def _third(period: DateRange, which: int) -> DateRange:
    """The period's beginning (0), middle (1) or end (2)."""
    days = (period.last - period.first).days
    first, last = (period.first + timedelta(round(days * n / 3)) for n in (which, which + 1))
    return replace(period, first=first, last=last)


def _moved(day: date, years: int) -> date:
    """The same day so many years later, or the last of its month."""
    month = _months(day.year + years, day.month)
    return month.last.replace(day=min(day.day, month.last.day))


def _in_utc(period: DateRange, now: datetime) -> DateRange:
    """Every UTC day that the asker's days touch."""
    first, last = (
        datetime.combine(day, moment, now.tzinfo or UTC).astimezone(UTC).date()
        for day, moment in ((period.first, time.min), (period.last, time.max))
    )
    return replace(period, first=first, last=last)
