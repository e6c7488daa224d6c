"""The period that each kind of date phrase means, in the asker's own days. Pure."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from cuaderno.language import date_words as words
from cuaderno.language import periods
from cuaderno.language.periods import Period

_Parts = dict[str, str]

# A pattern can't use a name twice, so word orders that differ have names of their own.
_SAME = {
    "day_after": "day",
    "anos_back": "years_back",
    "semanas_back": "weeks_back",
    "pasado": "back",
    "pasado_after": "back",
}
_MINUTES_IN = {"minute": 1, "hour": 60}
_FARTHEST_DAYS = 100 * 366
_SMALL_HOURS = 5


def meant(kind: str, match: re.Match[str], now: datetime) -> Period | None:
    """Raises ValueError for a day that no calendar has."""
    return _MEANINGS[kind](_parts(match), now)


def is_relative(kind: str, match: re.Match[str]) -> bool:
    is_name = kind in ("calendar", "weekday", "season", "feast", "quarter")
    return not is_name or any(name.endswith("back") for name in _parts(match))


def _parts(match: re.Match[str]) -> _Parts:
    return {_SAME.get(name, name): text for name, text in match.groupdict().items() if text}


def _number(text: str) -> int:
    return words.MONTHS.get(text) or words.NUMBERS.get(text) or int(text)


def _day(parts: _Parts, now: datetime) -> Period:
    most, least = words.DAYS[parts["word"]]
    # Who is still up after midnight counts from the day before.
    return periods.days_back(most + (now.hour < _SMALL_HOURS), least, now.date())


def _whole(parts: _Parts, now: datetime) -> Period:
    unit = words.UNITS[parts["unit"]]
    back = words.BACK[parts["back"]] if "back" in parts else int(now.weekday() < 5)
    return periods.whole(unit, back, now.date())


def _count(parts: _Parts) -> tuple[float, float]:
    count = parts.get("count") or ("few" if parts["unit"].endswith("s") else "one")
    return words.ROUGHLY.get(count) or (_number(count), _number(count))


def _days(count: float, unit: str, now: datetime) -> float:
    if unit in _MINUTES_IN:
        return (now.date() - (now - timedelta(minutes=count * _MINUTES_IN[unit])).date()).days
    return min(count * periods.DAYS_IN[unit], _FARTHEST_DAYS)


def _ago(parts: _Parts, now: datetime) -> Period:
    """Two weeks ago is seldom exactly fourteen days."""
    (least, most), unit = _count(parts), words.UNITS[parts["unit"]]
    slack = 0 if unit == "day" or unit in _MINUTES_IN else min(0.25 if unit == "year" else 0.5, least / 3)
    return periods.days_back(_days(most + slack, unit, now), _days(least - slack, unit, now), now.date())


def _within(parts: _Parts, now: datetime) -> Period:
    return periods.days_back(_days(_count(parts)[1], words.UNITS[parts["unit"]], now), 0, now.date())


def _weekday(parts: _Parts, now: datetime) -> Period:
    back = now.weekday() - words.WEEKDAYS[parts["weekday"]]
    if "weeks_back" in parts:
        back += 7 * words.BACK[parts["weeks_back"]]
    elif "times_back" in parts:
        back = (back % 7 or 7) + 7 * (_number(parts["times_back"]) - 1)
    elif "back" not in parts:
        back %= 7
    elif words.BACK[parts["back"]]:
        back = (back % 7 or 7) + 7 * (words.BACK[parts["back"]] - 1)
    day = now.date() - timedelta(back)
    return Period(day, day)


def _in_its_year(parts: _Parts, today: date, of_year: Callable[[int], Period]) -> Period | None:
    """In the year that is named, or else the latest that has begun. After "last", the latest that is over."""
    if "year" in parts:
        return of_year(int(parts["year"]))
    if "years_back" in parts:
        return of_year(today.year - words.BACK[parts["years_back"]])
    back = words.BACK[parts["back"]] if "back" in parts else None
    for year in range(today.year, today.year - 9, -1):
        with suppress(ValueError):  # 29 February.
            period = of_year(year)
            if back == 0 and period.first > today and of_year(year - 1).last.year < today.year:
                return None
            if period.last < today if back else period.first <= today:
                return of_year(year - back + 1) if back else replace(period, yearly=back is None)
    return None


def _season(parts: _Parts, now: datetime) -> Period | None:
    month, count = words.SEASONS[parts["season"]]
    return _in_its_year(parts, now.date(), lambda year: periods.months(year, month, count))


def _quarter(parts: _Parts, now: datetime) -> Period | None:
    return _in_its_year(
        parts, now.date(), lambda year: periods.months(year, 3 * int(parts["quarter"]) - 2, 3)
    )


def _feast(parts: _Parts, now: datetime) -> Period | None:
    month, day = words.FEASTS[parts["feast"]]
    return _calendar(parts | {"month": str(month), "day": str(day)}, now)


def _calendar(parts: _Parts, now: datetime) -> Period | None:
    if "either" in parts:
        month, day = sorted(map(int, (parts["either"], parts["other"])))
        if month != day <= 12:  # 3/4/2024 is in March or in April.
            return None
        parts = parts | {"month": str(month), "day": str(day)}
    if "months_back" in parts:
        first = periods.whole("month", words.BACK[parts["months_back"]], now.date()).first
        parts = parts | {"year": str(first.year), "month": str(first.month)}

    def of_year(year: int) -> Period:
        if "day" in parts:
            day = date(year, _number(parts["month"]), _number(parts["day"]))
            return Period(day, day)
        return (
            periods.months(year, _number(parts["month"])) if "month" in parts else periods.months(year, 1, 12)
        )

    return _in_its_year(parts, now.date(), of_year)


_MEANINGS: dict[str, Callable[[_Parts, datetime], Period | None]] = {
    "future": lambda parts, now: None,
    "day": _day,
    "whole": _whole,
    "ago": _ago,
    "within": _within,
    "weekday": _weekday,
    "season": _season,
    "quarter": _quarter,
    "feast": _feast,
    "calendar": _calendar,
}
