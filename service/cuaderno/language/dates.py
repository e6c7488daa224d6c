"""The days and months that a query names, in English, Spanish, Chinese or ISO form. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from cuaderno.language.analyser import folded

_MONTH_NAMES = (
    "january jan enero", "february feb febrero", "march mar marzo", "april apr abril", "may mayo",
    "june jun junio", "july jul julio", "august aug agosto", "september sept sep septiembre setiembre",
    "october oct octubre", "november nov noviembre", "december dec diciembre",
)  # fmt: skip
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_CHINESE_MONTHS = "一|二|三|四|五|六|七|八|九|十|十一|十二"
_MONTHS |= {name: number for number, name in enumerate(_CHINESE_MONTHS.split("|"), 1)}

_YEAR = r"(?P<year>(?:19|20|21)[0-9]{2})"
_DAY = r"(?:[12][0-9]|3[01]|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_SPELLED = re.compile(
    r"(?P<lead>\b(?:in|on|of|during|since|early|mid|late|last|en|de)[ -])?"
    rf"(?:(?<![\w-])(?P<day>{_DAY})(?:st|nd|rd|th)? ?(?:of |de )?|\b)"
    rf"(?P<month>{'|'.join(_MONTH_NAMES).replace(' ', '|')})\b"
    rf"(?:\.? (?P<day_after>{_DAY})(?:st|nd|rd|th)?\b)?(?:(?:,? ?| of | del? ){_YEAR}\b)?"
)
_ISO = re.compile(rf"(?<![a-z0-9-]){_YEAR}[-/](?P<month>{_MONTH})(?:[-/](?P<day>{_DAY}))?(?![0-9-])")
_CHINESE = re.compile(
    rf"(?:{_YEAR} ?年 ?)?(?<![0-9])(?P<month>{_MONTH}|{_CHINESE_MONTHS}) ?月(?: ?(?P<day>{_DAY}) ?[日号])?"
)
_WHOLE_YEAR = re.compile(
    rf"\b(?:in|during|en|durante) {_YEAR}\b(?!-)|(?<![0-9])(?P<chinese>[12][0-9]{{3}})年"
)
# Also a verb, a name or a command, so these count only beside a number or after "in" and its like.
_AMBIGUOUS = re.compile(r"...|march|april|june|august|julio|abril")
_MOST = 8

# People tell of a thing on the day or soon after, and now and then announce it just before.
_DAYS_AFTER = 7.0
_DAYS_BEFORE = 2.0


@dataclass(frozen=True)
class Period:
    year: int | None = None
    month: int | None = None
    day: int | None = None


def named(query: str) -> list[Period]:
    """A word that may be a month ("may we…") or a number that may be a year ("ticket 2021") is neither."""
    text, found = " ".join(folded(query).split()), []
    for pattern in (_SPELLED, _ISO, _CHINESE):
        for match in pattern.finditer(text):
            parts = match.groupdict()
            day, year = parts["day"] or parts.get("day_after"), parts["year"]
            if _AMBIGUOUS.fullmatch(parts["month"]) and not (day or year or parts["lead"]):
                continue
            month = _MONTHS.get(parts["month"]) or int(parts["month"])
            found.append(Period(int(year) if year else None, month, int(day) if day else None))
    if not found:
        found = [Period(int(match["year"] or match["chinese"])) for match in _WHOLE_YEAR.finditer(text)]
    return list(dict.fromkeys(found))[:_MOST]


def nearness(periods: Sequence[Period], days: NDArray[np.datetime64]) -> NDArray[np.float64]:
    """For each day: 1 inside a period, and falling to 0 away from it."""
    near = np.zeros(len(days))
    years = np.unique(days.astype("datetime64[Y]")).astype(int) + 1970
    for period in periods:
        for year in [period.year] if period.year else {*years.tolist(), *(years - 1).tolist()}:
            try:
                first = np.datetime64(date(year, period.month or 1, period.day or 1))
            except ValueError:  # Such as 30 February.
                continue
            unit = "D" if period.day else "M" if period.month else "Y"
            last = (first.astype(f"datetime64[{unit}]") + 1).astype("datetime64[D]") - 1
            after, before = (days - last).astype(float).clip(0), (first - days).astype(float).clip(0)
            near = np.maximum(near, np.exp(-after / _DAYS_AFTER - before / _DAYS_BEFORE))
    return near
