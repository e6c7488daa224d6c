"""Stretches of days, the calendar arithmetic that makes them, and how near a day is to one. Pure."""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

DAYS_IN = {
    "day": 1,
    "week": 7,
    "weekend": 7,
    "fortnight": 14,
    "month": 30.44,
    "quarter": 91.3,
    "year": 365.25,
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

# People tell of a thing on the day or soon after, and now and then announce it just before.
_DAYS_AFTER = 7.0
_DAYS_BEFORE = 2.0
_OTHER_YEARS = 0.85


@dataclass(frozen=True)
class Period:
    """Both ends are inside. If `yearly`, no year was named, and the same days of other years count too."""

    first: date
    last: date
    yearly: bool = False


def months(year: int, month: int, count: int = 1) -> Period:
    """`month` may lie outside 1 to 12."""
    (year, month), (last_year, last) = (divmod(year * 12 + month - 1 + n, 12) for n in (0, count - 1))
    return Period(date(year, month + 1, 1), date(last_year, last + 1, monthrange(last_year, last + 1)[1]))


def whole(unit: str, back: int, today: date) -> Period:
    """The week, month or the like that lies so many before today's. Weeks begin on Monday."""
    if size := _MONTHS_IN.get(unit):
        return months(today.year, today.month - (today.month - 1) % size - back * size, size)
    monday = today - timedelta(today.weekday() + 7 * back)
    return Period(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))


def days_back(most: float, least: float, today: date) -> Period:
    return Period(today - timedelta(round(most)), today - timedelta(max(round(least), 0)))


def third(period: Period, which: int) -> Period:
    """Its beginning (0), middle (1) or end (2)."""
    days = (period.last - period.first).days
    first, last = (period.first + timedelta(round(days * n / 3)) for n in (which, which + 1))
    return replace(period, first=first, last=last)


def nearness(periods: Sequence[Period], days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """For each day: 1 inside a period, and falling to 0 away from it."""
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


def _near(period: Period, days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    near = _fading(period, np.zeros(1, np.int64), days)
    if period.yearly:
        years = days.astype("datetime64[Y]").astype(np.int64) + 1970 - period.first.year
        for step in (-1, 0, 1):
            near = np.maximum(near, _OTHER_YEARS * _fading(period, years + step, days))
    return near


def _fading(period: Period, years: NDArray[np.int64], days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """Nearness to the period moved by so many years."""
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
