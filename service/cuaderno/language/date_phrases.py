"""The words and phrases of dates in English, Spanish and Chinese, which `dates.py` looks for.

All are written without letter case or accents, and in simplified characters.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from cuaderno.language import chinese

# What the words mean


_Meaning = TypeVar("_Meaning")


def _table(words: dict[_Meaning, str]) -> dict[str, _Meaning]:
    """From each meaning and its words, which `|` separates, to each word and its meaning."""
    return {word: meaning for meaning, listed in words.items() for word in listed.split("|")}


def _numbered(*words: str, start: int = 1) -> dict[str, int]:
    """Each word and its number, for meanings that count up from `start`."""
    return _table(dict(enumerate(words, start)))


SIMPLIFIED = str.maketrans(
    "個週禮兩幾這過號來後從間裡裏內現剛紀’–—", "个周礼两几这过号来后从间里里内现刚纪'--"
)

NUMBERS = chinese.NUMERALS | {
    **_numbered(
        "one|a|an|un|una", "two|dos|两", "three|tres", "four|cuatro", "five|cinco", "six|seis", "seven|siete",
        "eight|ocho", "nine|nueve", "ten|diez", "eleven|once", "twelve|doce", "thirteen|trece",
        "fourteen|catorce", "fifteen|quince",
    ),
    **_table({18: "eighteen|dieciocho", 20: "twenty|veinte", 30: "thirty|treinta", 90: "ninety"}),
}  # fmt: skip
ROUGHLY: dict[str, tuple[float, float]] = _table(
    {
        (0.5, 0.5): "half a|half an|medio|media|半",
        (1, 2): "一两|one or two",
        (1.5, 3): "a couple of|a couple|couple of|couple|un par de|两三|two or three|dos o tres",
        (2, 5): "a few|few|some|unos|unas|unos pocos|unas pocas|pocos|pocas|algunos|algunas|几|些|三四",
        (3, 8): "several|varios|varias|好几|数",
    }
)
"""The least and the most that a vague count means."""
UNITS = _table(
    {
        "minute": "minute|minutes|min|mins|minuto|minutos|分钟|分鐘",
        "hour": "hour|hours|hr|hrs|hora|horas|小时|小時|钟头",
        "day": "day|days|night|nights|dia|dias|noches|天|日",
        "week": "week|weeks|wk|wks|semana|semanas|周|星期|礼拜",
        "weekend": "weekend|weekends|finde|findes|fin de semana|fines de semana|周末",
        "fortnight": "fortnight|quincena",
        "month": "month|months|mes|meses|月",
        "quarter": "quarter|quarters|trimestre|trimestres|季度",
        "year": "year|years|yr|yrs|ano|anos|年",
    }
)
BACK = _numbered(
    "this|the|este|esta|这|本|今",
    "last|past|this past|previous|pasado|pasada|anterior|上|去",
    "before last|antepasado|antepasada|上上|前",
    "上上上|大前",
    start=0,
)
"""How many weeks, months or years before this one."""
DAYS = _table(
    {
        (0, 0): "today|todays|this morning|this afternoon|this evening|hoy|esta manana|esta tarde"
        "|esta madrugada|hace un rato|hace un momento|今天|今日|今早|今晨|刚才",
        (1, 1): "yesterday|yesterdays|yday|last night|last evening|ayer|anoche|昨天|昨日|昨晚|昨夜|昨儿",
        (2, 2): "day before yesterday|night before last|anteayer|antier|antes de ayer|anteanoche|antenoche"
        "|antes de anoche|前天|前晚",
        (3, 3): "大前天",
        (7, 1): "the other day|the other night|el otro dia|la otra noche|hace dias",
        (30, 5): "前阵子|前一阵|前段时间|前陣子|前段時间",
    }
)
"""The most and the fewest days ago."""
WEEKDAYS = _numbered(
    "monday|mon|lunes|一|1", "tuesday|tues|tue|martes|二|2", "wednesday|wed|miercoles|三|3",
    "thursday|thurs|thur|thu|jueves|四|4", "friday|fri|viernes|五|5", "saturday|sat|sabado|六|6",
    "sunday|sun|domingo|日|天", start=0,
)  # fmt: skip
MONTHS = _numbered(
    "january|jan|enero", "february|feb|febrero", "march|mar|marzo", "april|apr|abril", "may|mayo",
    "june|jun|junio", "july|jul|julio", "august|aug|agosto", "september|sept|sep|septiembre|setiembre",
    "october|oct|octubre", "november|nov|noviembre", "december|dec|dic|diciembre",
)  # fmt: skip
SEASONS = _table(
    {
        (3, 3): "spring|primavera|春天|春季",
        (6, 3): "summer|verano|夏天|夏季|暑假",
        (9, 3): "autumn|fall|otono|秋天|秋季",
        (12, 3): "winter|invierno|冬天|冬季",
    }
)
"""The first month in the northern hemisphere, and how many there are."""
FEASTS = _table(
    {
        (12, 25): "christmas|xmas|navidad|navidades|圣诞节|圣诞|聖誕節",
        (12, 31): "new year's eve|nochevieja",
        (10, 31): "halloween",
    }
)
"""The month and the day."""
THIRDS = _numbered(
    "early|early in|beginning of|start of|first week of|principios de|principio de|comienzos de|inicios de"
    "|primeros de|primera semana de|初|上旬",
    "mid|middle of|mediados de|中旬",
    "late|late in|end of|last week of|finales de|final de|fines de|ultima semana de|底|末|下旬",
    start=0,
)


# How they are phrased. A pattern's group is named for what its words mean.


def _latin(listed: Iterable[str]) -> str:
    """A pattern for those of the words that are in Latin letters, the longest first."""
    return "|".join(sorted(filter(str.isascii, listed), key=len, reverse=True))


def _han(listed: Iterable[str]) -> str:
    """The same for the Chinese ones."""
    return "|".join(sorted((word for word in listed if not word.isascii()), key=len, reverse=True))


_START, _END = r"(?<![a-z0-9_])(?<![a-z0-9][./#])", r"(?![a-z0-9_]|\.[a-z0-9])"
_YEAR = r"(?P<year>(?:19|20|21)[0-9]{2})"
_DAY = r"(?:[12][0-9]|3[01]|0?[1-9])"
_NTH = r"(?:st|nd|rd|th)?"
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])"
_MONTH = rf"(?P<month>{_latin(MONTHS)})"
_COUNT = rf"(?P<count>(?<![0-9][,.])[0-9]{{1,3}}|{_latin(NUMBERS | ROUGHLY)})"
_UNIT = rf"(?P<unit>{_latin(UNITS)})"
_CALENDAR_UNIT = r"(?P<unit>weekend|week|month|quarter|year|fin de semana|finde|semana|mes|trimestre|ano)"
_ANY_WEEKDAY = _latin(day for day in WEEKDAYS if day.isalpha())
_WEEKDAY = rf"(?P<weekday>{_latin(day for day in WEEKDAYS if len(day) > 4)})"
_SEASON = rf"(?P<season>{_latin(SEASONS)})"
_FEAST = rf"(?P<feast>{_latin(FEASTS)})"
_THIS_OR_LAST = r"(?<!the )(?<!my )(?<!our )(?<!his )(?<!their )(?P<back>this past|this|last|est[ae])"
_PASADO = r"(?P<back>(?:ante)?pasad[oa])"
_NOT_OF = r"(?! (?:of|before|del? (?!hoy))(?![a-z]))"
_OF_A_YEAR = (
    rf"(?:(?:,? ?| of | del? ){_YEAR}|,? (?:of |del? )?"
    r"(?:(?P<years_back>last|this|este) (?:year|ano)|ano (?P<anos_back>pasado)))"
)
_TIME_OF_DAY = r"(?: (?:morning|afternoon|evening|night|(?:por|en) la (?:manana|tarde|noche)))?"

_HAN_NUMBER = r"(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_NO_NUMBER = r"(?<![0-9一二三四五六七八九十百千第])"
_HAN_COUNT = rf"{_NO_NUMBER}(?P<count>[0-9]{{1,3}}|{_han(ROUGHLY)}|{_HAN_NUMBER}|两) ?个?多?"
_HAN_UNIT = rf"(?P<unit>{_han(UNITS)})"
# 上 also ends "at once", "evening", "online" and others, and 周 begins "turnover" and "around".
_HAN_BACK = r"(?<![马馬晚早网網线線以加身路成根基日样樣])(?P<back>上{1,3}|这|本)一?个?"
_HAN_WEEK = r"(?:周(?![转轉围圍边邊期年岁歲到])|星期|礼拜)"
_HAN_WEEKDAY = r"(?P<weekday>[一二三四五六日1-6]|天(?![气氣]))(?![次个天点點起共些直下般样0-9])"
_HAN_YEAR = rf"(?:(?<![0-9]){_YEAR} ?年|(?<![过失以之目提])(?P<years_back>今|去|大?前)年)"
_HAN_DAY = rf"(?: ?(?P<day>{_DAY}|{_HAN_NUMBER}) ?[日号])"

_SPACED = {
    "future": [
        r"(?:next|coming|upcoming|proxim[oa]) "
        rf"(?:{_ANY_WEEKDAY}|(?:week )?on [a-z]+day|{_MONTH}(?: {_DAY}{_NTH})?)",
        rf"(?:(?:on|el|en|este) )?(?:{_ANY_WEEKDAY}|{_MONTH}|{_SEASON}),? (?:of |del? |de la )?"
        r"(?:next (?:week|year)|(?:semana |ano )?(?:que viene|proxim[oa]))",
    ],
    "day": [rf"(?<!usa )(?:the )?(?P<word>{_latin(DAYS)}){_TIME_OF_DAY}(?! en dia| of )"],
    "whole": [
        rf"{_THIS_OR_LAST} {_CALENDAR_UNIT}{_NOT_OF}",
        rf"(?:the )?{_CALENDAR_UNIT} (?P<back>before last)",
        rf"(?:the )?(?P<back>previous) {_CALENDAR_UNIT}{_NOT_OF}",
        rf"(?:(?:el|la|este|esta) )?{_CALENDAR_UNIT} {_PASADO}",
        rf"(?:(?:el|la) )?{_PASADO} {_CALENDAR_UNIT}",
        r"(?:over|at|on|during) the (?P<unit>weekend)(?! of)",
        r"earlier in (?P<back>the) (?P<unit>week|month|year)",
        r"el (?P<unit>finde|fin de semana)(?! que| del? | proximo)",
    ],
    "ago": [
        rf"(?:{_COUNT} ?|(?<![0-9] )(?=day|week|month)){_UNIT}(?: or (?:so|two)| and a half)? ago",
        rf"{_COUNT} ?{_UNIT}(?: or (?:so|two))? back(?! to back)",
        rf"hace (?:(?:como|casi|unos|unas|mas de|cosa de) )?{_COUNT} {_UNIT}",
        r"hace (?P<unit>semanas|meses)",
        rf"{_COUNT} {_UNIT} atras",
    ],
    "within": [
        rf"(?:the )?(?:past|last) {_COUNT} {_UNIT}(?! of (?:the|my|our|a) | before)",
        rf"(?:(?:in|over|during|within|for|from) the last|(?:the )?past) {_UNIT}{_NOT_OF}",
        r"recent (?P<unit>days|weeks|months)",
        rf"(?:(?:el|la|l[oa]s|est[oa]s) )?ultim[oa]s? (?:{_COUNT} )?"
        rf"(?!dia\b|hora\b|minuto\b){_UNIT}(?! del?\b)",
    ],
    "weekday": [
        rf"(?P<times_back>two|three|four|[2-9]) {_WEEKDAY}s ago",
        rf"{_THIS_OR_LAST} (?P<weekday>{_ANY_WEEKDAY}){_TIME_OF_DAY}{_NOT_OF}",
        rf"(?<!ultimo )(?:el )?(?:{_WEEKDAY} {_PASADO})",
        rf"(?:el )?{_PASADO} {_WEEKDAY}",
        rf"(?:on |el )?{_WEEKDAY},? (?:of |de )?"
        r"(?:(?P<weeks_back>last|this|esta) (?:week|semana)|la semana (?P<semanas_back>pasada))",
        rf"(?P<weeks_back>last|this) week,? (?:on )?{_WEEKDAY}",
        rf"(?:(?:on|el|del|from|since|desde el) {_WEEKDAY}(?! santo| negro| before| after|,? {_DAY}\b))",
        rf"(?<!black )(?<!cyber )(?<!good )(?<!every )(?<!next ){_WEEKDAY}"
        r"(?='s| morning| night| evening| afternoon)",
    ],
    "season": [
        rf"{_THIS_OR_LAST} {_SEASON}(?! boot)",
        rf"(?:(?:el|la) )?{_SEASON} {_PASADO}",
        rf"(?:(?:el|la) )?{_PASADO} {_SEASON}",
        rf"{_SEASON}{_OF_A_YEAR}",
        rf"(?:in|over|during) the {_SEASON}(?! boot| framework| app)",
    ],
    "feast": [
        rf"(?P<back>last) {_FEAST}",
        rf"(?:las? )?{_FEAST} (?P<back>pasad[oa])s?",
        rf"{_FEAST}{_OF_A_YEAR}",
    ],
    "quarter": [rf"(?:in|during) q(?P<quarter>[1-4]){_OF_A_YEAR}?", rf"q(?P<quarter>[1-4]){_OF_A_YEAR}"],
    "calendar": [
        rf"(?:{_THIS_OR_LAST} |(?:el )?(?P<pasado>pasado) )?"
        rf"(?:(?<!-)(?P<day>{_DAY}){_NTH} ?(?:of |de )?)?{_MONTH}"
        rf"(?:\.? (?:the )?(?P<day_after>{_DAY}){_NTH})?(?:{_OF_A_YEAR}| (?P<pasado_after>pasado))?"
        r"(?! madness|'s? (?!\d))",
        rf"(?<!-){_YEAR}[-/](?P<month>{_MONTH_NUMBER})(?:[-/](?P<day>{_DAY})(?:t[0-9:]{{2,8}}z?)?)?(?!-)",
        rf"(?P<either>{_DAY})(?P<mark>[/.-])(?P<other>{_DAY})(?P=mark){_YEAR}",
        rf"(?<!-){_YEAR}(?!-)",
    ],
}
_UNSPACED = {
    "future": [
        rf"(?<!一)下{{1,2}}个?(?:{_HAN_WEEK}[一二三四五六日天末]?|月)",
        rf"[明后]年的?(?:{_MONTH_NUMBER}|{_HAN_NUMBER})月",
    ],
    "day": [rf"(?<![目之以提当當如])(?P<word>{_han(DAYS)})(?!头条)(?:[早晚]上|[上中下]午)?"],
    "whole": [
        rf"{_HAN_BACK}(?P<unit>周末|{_HAN_WEEK}|月(?![饼餅亮球光])|季度)",
        r"(?<![过失以之目提])(?P<back>今|去|大?前)(?P<unit>年)",
    ],
    "ago": [
        rf"{_HAN_COUNT}(?!(?<![个多几数半两])月){_HAN_UNIT}多?半?[以之]?前",
        rf"(?<![提之目以])前(?P<count>几|两|些)个?{_HAN_UNIT}子?",
    ],
    "within": [
        rf"(?:最近|过去|(?<![附将將接])近|这(?=[几两些半]))的?这? ?"
        rf"{_HAN_COUNT}{_HAN_UNIT}(?:以?[内来]|里)?"
    ],
    "weekday": [
        rf"(?:{_HAN_BACK.replace('back', 'weeks_back')}|(?<![每个逢一二两三四几])){_HAN_WEEK}{_HAN_WEEKDAY}"
    ],
    "feast": [rf"{_HAN_YEAR}的?(?P<feast>{_han(FEASTS)})"],
    "season": [rf"{_HAN_YEAR}的?(?P<season>{_han(SEASONS)})"],
    "calendar": [
        rf"(?:{_HAN_YEAR} ?的?)?{_NO_NUMBER}(?<!每年)"
        rf"(?P<month>{_MONTH_NUMBER}|十[一二]?|[一二三四五六七八九]) ?月"
        rf"(?![0-9一二两三四五六七八九几]+[次回度付结]|天(?![气氣])|[租薪饼])份?{_HAN_DAY}?",
        rf"{_HAN_BACK.replace('back', 'months_back')}月{_HAN_DAY}",
        rf"(?<![0-9]){_YEAR} ?年",
    ],
}

AMBIGUOUS = re.compile(r"[a-z]{3}|march|april|june|august|julio|abril|mayo|[0-9]{4}")
"""A phrase that is also a verb, a name or a plain number, and so is no date without a word before it."""

# These stand just before a phrase.
THIRD_BEFORE = re.compile(rf"{_START}(?:(?:at |in |a |al )?(?:the |la )?)(?P<third>{_latin(THIRDS)})l?[ -]$")
BOUND_BEFORE = re.compile(
    rf"(?:{_START}(?:(?P<eve>(?:days?|night|weeks?|weekend|{_ANY_WEEKDAY}|dias?|semanas?)"
    r" (?:before|antes del?))"
    r"|(?P<since>since|desde)|(?P<before>before|prior to|antes del?)|(?P<after>after|despues del?)"
    r"|(?P<until>until|till|up to|hasta)) (?:the |el |la )?)$"
)
LEAD = re.compile(rf"{_START}(?:in|on|of|during|from|around|en|de|del|durante) $")
YEAR_LEAD = re.compile(rf"{_START}(?:in|during|en|durante|(?:year|ano)) $")
FILLER = re.compile(
    rf"(?:{_START}(?:(?:back|earlier|in|on|from|during|over|within|about|around|en|del?|durante) ){{1,2}}"
    r"|自?从)$"
)
RANGE_OPENING = re.compile(rf"{_START}(?:between|entre) (?:the |el )?$")

# These stand just after one.
THIRD_AFTER = re.compile(rf"[年月]?(?P<third>{_han(THIRDS)})(?![中级級步])")
BOUND_AFTER = re.compile(r"(?P<since>以来|至今|到现在)|(?P<before>[之以]前)|(?P<after>[之以]后)")
POSSESSIVE = re.compile(r"'s\b|的")

# These stand between two.
TO = re.compile(r" (?:to|through|thru|until|till|al?|hasta) (?:the |el )?| ?[-~到至] ?")
AND = re.compile(r" (?:and|y) (?:the |el )?")


@cache
def patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Each phrase's kind, which says how to work out its days, and its pattern."""
    spaced = [(kind, f"{_START}(?:{each}){_END}") for kind, forms in _SPACED.items() for each in forms]
    unspaced = [(kind, each) for kind, forms in _UNSPACED.items() for each in forms]
    return [(kind, re.compile(each)) for kind, each in (*spaced, *unspaced)]
