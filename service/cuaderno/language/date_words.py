"""What the words of a date mean, in English, Spanish and Chinese. All are folded and simplified."""

from typing import TypeVar

_Meaning = TypeVar("_Meaning")


def _table(words: dict[_Meaning, str]) -> dict[str, _Meaning]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split("|")}


def _numbered(*words: str, start: int = 1) -> dict[str, int]:
    return _table(dict(enumerate(words, start)))


SIMPLIFIED = str.maketrans(
    "個週禮兩幾這過號來後從間裡裏內現剛紀’–—", "个周礼两几这过号来后从间里里内现刚纪'--"
)

_HAN_DIGITS = ["", *"一二三四五六七八九"]
HAN_NUMBERS = {
    f"{_HAN_DIGITS[n // 10] * (n >= 20)}{'十' * (n >= 10)}{_HAN_DIGITS[n % 10]}": n for n in range(1, 100)
}
NUMBERS = HAN_NUMBERS | {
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
        (
            0,
            0,
        ): "today|todays|this morning|this afternoon|this evening|hoy|esta manana|esta tarde|esta madrugada"
        "|hace un rato|hace un momento|今天|今日|今早|今晨|刚才",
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
