"""What the words of a message or a query tell besides its topic: who speaks, wishes, dates. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from cuaderno.core.text import tokens
from cuaderno.language import date_words, dates
from cuaderno.language.analyser import Word, folded, terms, words
from cuaderno.store import ranking
from cuaderno.store.digests import number
from cuaderno.types import Learning

VERSION = 1
"""Raise it with any change to what `traits` returns. Episodes and conversations are then indexed again."""

MOST_WORDS = 64
_READ_CHARS = 2000

# What ranking needs to know of a message besides its words, read from it once.
SAID = np.dtype(
    [
        ("first_name", "<u4"),  # 0 for none
        ("last_name", "<u4"),
        ("tokens", "<u2"),
        ("is_assistant", "?"),
        ("asks", "?"),
        ("ends_asking", "?"),
        ("tells_time", "?"),
        ("is_personal", "?"),
        ("wishes", "?"),
        ("details", "u1"),
    ]
)
TRAITS = np.dtype([("thread", ">i8"), ("seconds", ">i8"), ("said", SAID)])
"""Packed beside an episode's Store item. Its thread is 0 for none."""


def _any(spaced: str, chinese: str) -> re.Pattern[str]:
    """For folded text in English, Spanish or Chinese."""
    return re.compile(rf"\b(?:{spaced})\b|{chinese}")


_SPEAKERS_NAME = re.compile(
    r"\s*([^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2})(?::\s|：|(?<=[\u3400-\u9fff]):)"
)
_ASSISTANT = re.compile("assistant|ai|bot|asistente|助手")
# A number, or a name inside a sentence.
_DETAIL = re.compile(r"\d+|\b[a-zá-ú]+ (?=[A-ZÁ-Ú]\w)")
_PERSONAL = _any(
    r"i|my|mine|we|our|yo|mis?|nuestr[oa]s?|soy|estoy|tengo|llevo|vivo|fui|he [a-z]+[ai]do|somos|tenemos"
    r"|acabo de|voy a|me [a-z]+(?<![sr])",
    "(?<![帮给诉教替为])我",
)
_WISHES = _any(
    r"i(?:['’]m| am| will)?(?: [a-z]+ly)? (?:like|love|enjoy|refuse|only|never|always|can['’]?t|cannot"
    r"|don['’]?t(?! know| think| understand)|do not|won['’]t|not(?! sure))"
    r"|i['’](?:d rather|ve never|ve always)"
    r"|(?:i|my)\b[^.!?]{0,40}\b(?:prefer\w*|favou?rite|dislike|hate|despise|avoid|aversion|allerg\w+"
    r"|intoleran\w+|priorit(?:y|i[sz]e)|fear|scared|afraid|diet|vegan|vegetarian|no interest|uncomfortable)"
    r"|from now on|(?:^|(?<=[.!] )|please )(?:always|never)"
    r"|prefiero|odio|detesto|evito|me (?:gustan?|encantan?|interesan?|dan? miedo)|nunca|siempre"
    r"|no (?:puedo|soporto|como|bebo|tomo|quiero|uso)|solo (?:como|bebo|uso|compro|viajo)|alergi(?:a|c[oa])"
    r"|intoleran(?:te|cia)|soy (?:vegan|vegetarian|celiac)[oa]|mi [a-z]+ favorit[oa]|a partir de ahora",
    "我.{0,4}(?:喜欢|讨厌|偏好|爱[吃喝看]|不[吃喝能用想]|只[吃喝用坐买]|从不|从来|总是|受不了|怕|吃素|素食)"
    "|过敏|不耐受|以后[都请别]|今后",
)
_TELLS_TIME = _any(
    r"yesterday|today|tonight|tomorrow|ago|recently|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|last (?:night|spring|summer|autumn|fall|winter)|(?:week|weekend|month|year)s?|(?:19|20)[0-9]{2}"
    r"|(?:january|february|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber) [0-9]\w*"
    r"|ayer|anoche|hoy|manana|desde|recientemente|semanas?|mes|meses|anos?"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
    r"|[0-9] de (?:enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|(?:septiem|octu|noviem|diciem)bre)",
    "[昨今明前后]天|[去今明]年|[上下这本]个?[周月]|星期|周[一二三四五六日末]|最近|[天周月年]前|[0-9]月",
)

_ASKS_TIME = _any(
    r"(?:^|(?<=[.?!,] ))when|how long|since when|how many (?:days|weeks|months|years)"
    r"|(?:what|which) (?:year|month|week|day|date)|cuanto tiempo|cuant[oa]s (?:dias|semanas|meses|anos)"
    r"|que (?:ano|mes|dia|fecha)|(?:^|(?<=¿)|desde )cuando",
    "什么时候|何时|多久|哪一?[天年]|几[月号天]|多少天",
)
_ASKS_ANSWER = _any(
    r"did(?:n['’]t)? (?:you|the (?:assistant|agent|bot))"
    r"|(?:have|had) you (?:[a-z]+ed|said|told|given|written)"
    r"|(?<!are )(?<!have )(?:you|assistant|agent)(?:['’]ve| have| had)?(?: just| once| [a-z]+ly)?"
    r" (?:[a-z]+[^e\W]ed|said|told|gave|given|wrote|written|made|sent|found|came up|drew|built|chose)"
    r"|your (?:[a-z]+ ){0,2}(?:answers?|reply|response|advice|tips?|(?:suggestion|recommendation|explanation"
    r"|example|idea|list|draft|plan|recipe|solution|implementation|code|summary|version|proposal)s?)"
    r"|(?!(?:contra|desga|(?:con|in|de|re|per|sub)si)ste\b)(?:[a-z]{3,}[ai]|di)ste"
    r"|(?:me|nos) has [a-z]+(?:[ai]do|cho|ito)|(?:dijo|recomendo|sugirio) el asistente"
    r"|tus? (?:respuesta|consejo|sugerencia|recomendacion|explicacion|ejemplo|idea|lista|plan)(?:e?s)?",
    "(?:你|您|助手)(?:之前|以前|上次|当时|刚才|曾|昨天|那天|上周|是怎么|的(?:回答|建议|推荐|方案|结论|解释|例子)"
    "|(?:给|告诉)我[的过了]"
    "|(?:给我|跟我|帮我|告诉我)?(?!觉得|好|能|可以|有没有|会)[^，。？！,?!你我]{1,2}[过了的]|说|建议|估计)|来着",
)
_RECALLING = frozenset(
    terms(
        """talk talked discuss discussed discussion chat chatted conversation say said tell told ask mention
        speak spoke happen cover topic work worked summarise summarize summary recap remind remember
        hablamos hable hablando charlamos conversamos conversacion dije dijiste dijimos conte comente
        pregunte paso tratamos discutimos hicimos temas resume resumen recuerdas recuerdame
        聊 谈 说 讲 问 做 讨论 聊天 对话 发生 话题 内容 总结 记得"""
    )
)
_FILLERS = frozenset(
    terms(
        """all again can just last me please thing stuff us go going over everything anything
        sobre todo cosas estuvimos favor puedes dia 我 们 你 都 些 过 啥 事 情 有 一 下 请 还 天 来 着"""
    )
)
_CALENDAR = frozenset(
    terms(
        " ".join(
            name for name in (*date_words.MONTHS, *date_words.WEEKDAYS) if name.isascii() and name.isalpha()
        )
    )
)
_HAN_CALENDAR = re.compile("[一二三四五六七八九十]?[月周][份一二三四五六日]?|星期")
_HAN_DATE = re.compile("[一二三四五六七八九十月周份年日号星期]+")


def traits(text: str, name: str | None = None, *, is_assistant: bool = False) -> tuple[int, ...]:
    """A record of `SAID`. Without a `name`, the text may begin with one and a colon."""
    label = None if name else _SPEAKERS_NAME.match(text)
    name = label[1] if label else (name or "")[:100]
    said = text[label.end() if label else 0 :].strip()
    if _ASSISTANT.fullmatch(folded(name)):
        name, is_assistant = "", True
    names = [name_hash(word) for word in words(name) if not word.is_character] or [0]
    read = said if len(said) <= _READ_CHARS else f"{said[: _READ_CHARS // 2]}\n{said[-_READ_CHARS // 2 :]}"
    plain = folded(read)
    return (
        names[0],
        names[-1],
        min(tokens(said), 65_535),
        is_assistant,
        "?" in plain,
        plain.endswith("?"),
        bool(_TELLS_TIME.search(plain)),
        bool(_PERSONAL.search(plain)),
        bool(_WISHES.search(plain)),
        min(len(_DETAIL.findall(read)), 4),
    )


def traits_of(episode: Learning) -> bytes:
    thread = episode.evidence[0].thread if episode.evidence else None
    hashed = 0 if thread is None else number(repr((episode.scope, thread)))
    return np.array([(hashed, int(episode.at.timestamp()), traits(episode.text))], TRAITS).tobytes()


def name_hash(word: Word) -> int:
    return number(word.forms[0]) % 0xFFFF_FFFF + 1


@dataclass(frozen=True)
class Query:
    """What a query asks for."""

    words: Sequence[Word]
    """Distinct, and without those of "last week" and its like."""
    periods: Sequence[dates.Period]
    spelled_date: Sequence[Word]
    """Those that spell "March 15", which a message of any day may have."""
    is_only_date: bool
    recalls: bool
    """It has a word such as "discussed"."""
    asks_time: bool
    asks_answer: bool

    @classmethod
    def of(cls, text: str, asked: Sequence[Word], now: datetime) -> Self:
        start = text[:_READ_CHARS]
        asked, periods, plain = ranking.distinct(asked), dates.named(start, now), folded(start).strip()
        if periods and start == text and (rest := dates.without(text, now)) != text:
            asked = ranking.distinct(words(rest))
        few = asked if periods and len(asked) <= MOST_WORDS else []
        spelled = [word for word in few if _is_calendar(word) or word.forms[0][0].isdigit()]
        return cls(
            asked,
            periods,
            [word for word in spelled if not word.is_identifier] if any(map(_is_calendar, spelled)) else [],
            bool(periods) and len(few) == len(asked) and not any(map(_is_a_topic, few)),
            any(not _RECALLING.isdisjoint(word.forms) for word in few),
            bool(_ASKS_TIME.search(plain)),
            bool(_ASKS_ANSWER.search(plain)),
        )


def _is_calendar(word: Word) -> bool:
    return not _CALENDAR.isdisjoint(word.forms) or bool(_HAN_CALENDAR.fullmatch(word.forms[0]))


def _is_a_topic(word: Word) -> bool:
    form = word.forms[0]
    if not form.isascii() and not word.is_character and len(form) == 2:
        return False  # A pair of characters, each of which is asked about by itself.
    if word.is_character:
        return not (_HAN_DATE.fullmatch(form) or any(form in each for each in _RECALLING | _FILLERS))
    is_number = (
        form[0].isdigit() and len(form) <= len("2024-03-15") and not (form.isdigit() and len(form) > 4)
    )
    return not (is_number or _is_calendar(word)) and (_RECALLING | _FILLERS).isdisjoint(word.forms)
