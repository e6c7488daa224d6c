"""Rank what was said in its context: episodes, and the messages of conversations alike. No I/O.

`traits` reads from a message, once, what its words tell besides the topic: who speaks, wishes, dates. `Query`
does so for a query, and `signals` weighs the two. docs/ranking.md explains each signal, and benchmarks/recall
measures what it adds.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.core.text import tokens
from cuaderno.language import date_phrases, dates
from cuaderno.language.analyser import Word, folded, terms, words
from cuaderno.store import ranking
from cuaderno.store.digests import number
from cuaderno.store.ranking import Corpus, Ids, Matches, Records, Scores, Signals
from cuaderno.store.sketches import ItemRecords
from cuaderno.types import Learning

VERSION = 1
"""Raise it with any change to what `traits` returns. Episodes and conversations are then indexed again."""

MOST_WORDS = 64
"""How many of a query's words are looked for."""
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
    """A pattern for folded text: whole English or Spanish words, or Chinese anywhere."""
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
            name
            for name in (*date_phrases.MONTHS, *date_phrases.WEEKDAYS)
            if name.isascii() and name.isalpha()
        )
    )
)
_HAN_CALENDAR = re.compile("[一二三四五六七八九十]?[月周][份一二三四五六日]?|星期")
_HAN_DATE = re.compile("[一二三四五六七八九十月周份年日号星期]+")


def traits(text: str, name: str | None = None, *, is_assistant: bool = False) -> tuple[int, ...]:
    """A message's record of the type `SAID`. Without a `name`, its text may begin with one and a colon."""
    label = None if name else _SPEAKERS_NAME.match(text)
    name = label[1] if label else (name or "")[:100]
    said = text[label.end() if label else 0 :].strip()
    if _ASSISTANT.fullmatch(folded(name)):
        name, is_assistant = "", True
    names = [_name_hash(word) for word in words(name) if not word.is_character] or [0]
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
    """An episode's packed record of the type `TRAITS`."""
    thread = episode.evidence[0].thread if episode.evidence else None
    hashed = 0 if thread is None else number(repr((episode.scope, thread)))
    return np.array([(hashed, int(episode.at.timestamp()), traits(episode.text))], TRAITS).tobytes()


def _name_hash(word: Word) -> int:
    return number(word.forms[0]) % 0xFFFF_FFFF + 1


@dataclass(frozen=True)
class Query:
    """What a query asks for besides its topic: a time, or an earlier answer."""

    words: Sequence[Word]
    """Distinct, and without those of "last week" and its like."""
    periods: Sequence[dates.DateRange]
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


# Ranking


Flags: TypeAlias = NDArray[np.bool]
Counts: TypeAlias = Mapping[Word, NDArray[np.uint8]]
"""How often each message has each of the query's words."""

# The weights of the signals, in units of `Matches.spread`.
_WORDS = 0.5
_IDENTIFIERS = 6.0
_LONG_ANSWER = -0.5
_ASKED_FOR = 0.5
_LONG_MESSAGE = -0.1
_EXCHANGE = 0.4
_QUESTION_BEFORE = 0.3
_BETTER_BEFORE = 0.3
_AFTER = 0.15
_WORDS_NEAR = 0.3
_THREAD = 0.4
_SPEAKER = 0.4
_DATE = 0.5
_INSIDE = 0.25
_ONLY_DATE = 4.0
_TIME = 0.4
_WISH = 0.3
_DETAILS = 0.3
_OPENING = 0.25
_ENDS_ASKING = -0.3

WHOLE = 1500
"""So many messages are all ranked. Of more, a first look picks some, with what was said around them."""
PICKED = 100
_SAMPLE = 200
_REACH = 4
_SHORT_TOKENS, _LONG_TOKENS = 75, 300


@dataclass(frozen=True)
class Talk:
    """Messages in order, thread by thread, and how they match a query. The arrays run in step."""

    places: Ids
    """Among all the messages, so that gaps show."""
    threads: Ids
    """Rising."""
    turns: Ids
    """How many messages come before each in its thread, or -1 if it has none."""
    seconds: Scores
    said: Records
    cosines: Scores
    """NaN where unknown."""
    typical: Flags
    """Those that stand for all the messages, having been taken whatever the query."""
    counts: Counts
    holders: Mapping[Word, int]
    size: int
    """These two count all the messages."""

    @cached_property
    def long(self) -> Scores:
        return longness(self.said)

    def shifted(self, values: Scores, step: int, missing: float = 0) -> Scores:
        """For each message, the value of the one `step` places later in its thread."""
        moved = np.full(len(values), float(missing))
        size = max(len(values) - abs(step), 0)
        to, source = slice(max(-step, 0), max(-step, 0) + size), slice(max(step, 0), max(step, 0) + size)
        moved[to] = np.where(self._runs[to] == self._runs[source], values[source], missing)
        return moved

    def best_of_thread(self, values: Scores) -> Scores:
        starts = np.flatnonzero(np.diff(self.threads, prepend=-1))
        highest: Scores = np.maximum.reduceat(values, starts).repeat(np.diff(starts, append=len(values)))
        return highest

    def cover(self, occurrences: Sequence[tuple[float, Ids]], steps: range) -> Scores:
        """The share of the query's weight that each message and those `steps` from it have between them."""
        covered = np.zeros(len(self.places))
        for share, places in occurrences:
            places = places[self.long[places] < 0.5]
            near = (places[:, None] - np.array(steps)).clip(0, len(covered) - 1)
            covered[near[self._runs[near] == self._runs[places, None]]] += share  # Repeats count once.
        return covered

    def match(self, asked: Sequence[Word]) -> Matches:
        """How each message matches by itself. One with no vector is as close as its words suggest."""
        # An answer's length is held against that of answers, or none could match.
        lengths = self.said["tokens"] / _SHORT_TOKENS / (1 + 9 * _ramp(self.said) * self.said["is_assistant"])
        lengths, postings = (100 * lengths + 20).astype(np.int32), {}
        for word, counts in self.counts.items():
            at = np.flatnonzero(counts)
            postings[word.forms] = ranking.Postings(
                at, counts[at].astype(np.int32), lengths[at], self.holders[word]
            )
        cosines, unknown = self.cosines.copy(), np.isnan(self.cosines)
        found = ranking.match(asked, Corpus(self.size, 120, postings), self.places, cosines)
        if unknown.all():
            cosines[:] = 0
        elif unknown.any():
            usual, highest = np.median(cosines[~unknown]), cosines[~unknown].max()
            cosines[unknown] = usual + (highest - usual) * found.words[unknown].clip(max=1)
        return found

    @cached_property
    def _runs(self) -> Ids:
        """For each message, a number that it shares with those that adjoin it in its thread."""
        return np.cumsum((np.diff(self.threads, prepend=-1) != 0) | (np.diff(self.places, prepend=-2) != 1))


def longness(said: Records) -> Scores:
    """How far each message is an assistant's long answer, from 0 for a person's message to 1.

    An assistant that has a name and keeps to lines of chat is taken for one more person.
    """
    long: Scores = np.maximum(_ramp(said), (said["first_name"] == 0) * np.float32(0.5)) * said["is_assistant"]
    return long


def _ramp(said: Records) -> Scores:
    ramp = (said["tokens"] - np.float32(_SHORT_TOKENS)) / np.float32(_LONG_TOKENS - _SHORT_TOKENS)
    rising: Scores = np.sqrt(ramp.clip(0, 1))
    return rising


def signals(query: Query, talk: Talk) -> tuple[Signals, Matches]:
    """Each signal's share of each message's score, and how the message matches by itself."""
    said, long = talk.said, talk.long
    short = 1 - long
    speaks, names = _speaker(query, talk)
    matches = talk.match([word for word in query.words if word not in names])
    meaning, speaker = matches.cosines / matches.spread, np.zeros(len(long))
    if speaks.any():
        has_name = np.any(
            [speaks & False, *(talk.counts[word] for word in names if word in talk.counts)], axis=0
        )
        pull = _pull_of_name(meaning, np.column_stack([speaks, has_name]), talk.typical)
        meaning, speaker = meaning - pull, _SPEAKER * speaks - pull
    meaning = meaning - np.average(meaning[talk.typical], weights=short[talk.typical] + 0.01)
    direct = meaning + 0.6 * matches.words
    spoken = direct * short

    # A line among lines leans on them. Beside a long answer it stands by itself, and that is its context.
    chat = short * np.minimum(talk.shifted(short, -1, 1), talk.shifted(short, 1, 1))
    answer = _QUESTION_BEFORE * short * talk.shifted(spoken * said["asks"], -1)
    before = np.max([talk.shifted(spoken, -step, -np.inf) for step in range(1, _REACH + 1)], axis=0)
    neighbours = (
        _BETTER_BEFORE * (before - direct).clip(0)
        + _AFTER * np.maximum(talk.shifted(spoken, 1), talk.shifted(spoken, 2))
        + _WORDS_NEAR * sum(talk.cover(matches.occurrences, range(-far, far)) for far in (2, _REACH))
    )
    substance = _WISH * said["wishes"] * short * (not speaks.any()) + chat * (
        _DETAILS * np.log1p(said["details"].astype(float))
        + _OPENING * (talk.turns >= 0) / (1 + talk.turns.clip(0))
        + _ENDS_ASKING * said["ends_asking"]
    )
    # Substance counts as far as the message matches at all, or a lively opening would answer every query.
    matching = ((direct + answer - direct.min()) / max(np.ptp(direct), 1)).clip(0, 1)
    near, date = dated(query, talk.seconds, talk.counts)
    bonuses = {
        "words": _WORDS * matches.words,
        "identifiers": _IDENTIFIERS * matches.identifiers,
        "role": _role(query, said, long) + _LONG_MESSAGE * excess(said),
        "exchange": _EXCHANGE * (long * talk.shifted(spoken, -1) + talk.shifted(direct * long, 1)),
        "answer": answer,
        "neighbours": chat * neighbours,
        "thread": _THREAD * talk.best_of_thread(direct + _LONG_ANSWER * long * (not query.asks_answer)),
        "speaker": speaker,
        "date": date,
        "time": _TIME * said["tells_time"] * short * (query.asks_time + near / 2),
        "substance": substance * matching,
    }
    return {"meaning": matches.cosines} | {
        name: matches.spread * each for name, each in bonuses.items()
    }, matches


def excess(said: Records) -> Scores:
    """How far each of a person's messages is too long: many passages give it many chances to match."""
    times: Scores = np.log((said["tokens"] / _SHORT_TOKENS).clip(1, 10)) * ~said["is_assistant"]
    return times


def _role(query: Query, said: Records, long: Scores) -> Scores:
    if query.asks_answer:
        answers: Scores = (long + said["is_assistant"] / np.float32(2)).clip(max=1)
        return _ASKED_FOR * answers
    return _LONG_ANSWER * long


def dated(query: Query, seconds: Scores, counts: Counts) -> tuple[Scores, Scores]:
    """How near each message is to a time that the query names, and its bonus for that."""
    if not query.periods:
        return np.zeros(len(seconds)), np.zeros(len(seconds))
    near = dates.nearness(query.periods, (seconds / 86_400).astype(np.int64).astype("datetime64[D]"))
    inside, spelled = near == 1, query.spelled_date
    if spelled and not (query.is_only_date and query.recalls) and all(word in counts for word in spelled):
        inside |= np.all([counts[word] for word in spelled], axis=0)
    # "Last week" is when it was said. "On 3 May" may be when it happened, some days before it was told.
    more = _ONLY_DATE if query.is_only_date else _INSIDE if spelled else 2 * _INSIDE
    return near, np.where(inside, _DATE + more, _DATE * near)


def _speaker(query: Query, talk: Talk) -> tuple[Flags, list[Word]]:
    """The messages of the first speaker that the query names, and the words that are only names."""
    first, last = talk.said["first_name"], talk.said["last_name"]
    speakers = {*np.unique(first).tolist(), *np.unique(last).tolist()} - {0}
    asked = query.words[:MOST_WORDS] if speakers else []
    theirs = {
        word: (first == name) | (last == name) for word in asked if (name := _name_hash(word)) in speakers
    }
    # "Error: disk full" has a label, but its word is still a word.
    names = [word for word, own in theirs.items() if own[talk.typical].mean() >= 0.1]
    return next(iter(theirs.values()), np.zeros(len(first), bool)), names


def _pull_of_name(meaning: Scores, causes: Flags, typical: Flags) -> Scores:
    """How much of each cosine is owed to the name alone, which makes "Hi, Ana!" close to any query on Ana."""
    centred = causes - causes[typical].mean(axis=0)
    some = centred[typical]
    # Ridge regression, so that a handful of messages is left nearly as it is.
    pull: Scores = centred @ np.linalg.solve(some.T @ some + 3 * np.eye(2), some.T @ meaning[typical])
    return pull


def first_look(
    query: Query, counts: Counts, said: Records, long: Scores, seconds: Scores
) -> NDArray[np.float32]:
    """Each message's bonuses that take no context. It is rough, and fast for very many."""
    rarities = {
        word: math.log(1 + len(said) / (int(np.count_nonzero(each)) or 1)) for word, each in counts.items()
    }
    weights = {word: rarity * (0.2 if word.is_character else 1) for word, rarity in rarities.items()}
    whole = sum(sorted(weights.values())[-12:])
    look = _role(query, said, long).astype(np.float32)
    for word, weight in weights.items():
        exact = _IDENTIFIERS * weight / math.log(1 + len(said)) * word.is_identifier
        look += (counts[word] > 0) * np.float32(2 * _WORDS * weight / whole + exact)
    if query.periods:
        look += dated(query, seconds, counts)[1]
    return look


def pool(picked: Ids, wanted: Flags) -> tuple[Ids, Flags]:
    """The places of the picked, their neighbours and a sample of all; and which of them are the sample."""
    sample = np.flatnonzero(wanted)
    sample = sample[np.arange(_SAMPLE) * len(sample) // _SAMPLE]
    around = (picked[:, None] + np.arange(-_REACH, _REACH + 1)).clip(0, len(wanted) - 1)
    chosen = np.zeros(len(wanted), np.int8)
    chosen[around[wanted[around]]] = 1
    chosen[sample] = 2
    places = np.flatnonzero(chosen > 0)
    return places, chosen[places] == 2


def in_context(
    text: str, asked: Sequence[Word], matches: Matches, corpus: Corpus, episodes: ItemRecords, limit: int
) -> Signals:
    """The signals of all the matches, given the `item` and `traits` of the episodes among them."""
    plain = matches.signals()
    places, known = episodes.places, episodes.records["traits"]
    if not len(places):
        return plain
    order = np.lexsort((places, known["seconds"], known["thread"]))
    places, query = places[order], Query.of(text, asked, datetime.now(UTC))
    talk = _talk(query, matches, corpus, places, known.take(order), limit)
    found, ranked = {name: values.copy() for name, values in plain.items()}, places[talk.places]
    for name, values in signals(query, talk)[0].items():
        found.setdefault(name, np.zeros(len(matches.ids)))[ranked] = values
    # Context decides which episode is best, but doesn't lift the episodes above the facts.
    before, after = ranking.total(plain), ranking.total(found)
    found["level"] = np.zeros(len(matches.ids))
    level = before[places].max() - after[ranked].max()
    # Those that the first look passed over come after the rest.
    found["level"][places] = after[ranked].min() + level - before[places].max()
    found["level"][ranked] = level
    return found


def _talk(query: Query, matches: Matches, corpus: Corpus, places: Ids, known: Records, limit: int) -> Talk:
    """The episodes among the matches as a `Talk`: all of them or, of very many, the `pool`."""
    alone = known["thread"] == 0
    opens = (np.diff(known["thread"], prepend=0) != 0) | alone
    threads, said, seconds = np.cumsum(opens) - 1, known["said"].copy(), known["seconds"].astype(float)
    # An episode has no role. A long one that follows a far shorter one is taken for an answer.
    sizes = said["tokens"].astype(np.int64)
    said["is_assistant"] |= ~opens & (sizes > _LONG_TOKENS / 2) & (2 * sizes > 3 * np.roll(sizes, 1))

    postings = {word: corpus.postings[word.forms] for word in query.words if word.forms in corpus.postings}
    held = [word for word, found in postings.items() if found.holders]
    counts = {}
    for word in sorted(held, key=lambda word: (not word.is_identifier, postings[word].holders))[:MOST_WORDS]:
        times = np.zeros(len(matches.ids), np.uint8)
        times[postings[word].places] = postings[word].counts.clip(max=15)
        counts[word] = times[places]
    cosines, everything = matches.cosines[places], np.ones(len(places), bool)
    at, typical = np.arange(len(places)), everything
    if len(places) > max(WHOLE, 4 * limit):
        look = cosines + matches.spread * first_look(query, counts, said, longness(said), seconds)
        at, typical = pool(ranking.best(look, PICKED + limit), everything)
    return Talk(
        places=at,
        threads=threads[at],
        turns=np.where(alone[at], -1, at - np.flatnonzero(opens)[threads[at]]),
        seconds=seconds[at],
        said=said.take(at),
        cosines=cosines[at],
        typical=typical,
        counts={word: each[at] for word, each in counts.items()},
        holders={word: postings[word].holders for word in counts},
        size=corpus.size,
    )
