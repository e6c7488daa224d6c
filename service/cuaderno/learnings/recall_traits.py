"""What ranking needs to know of an episode, read from it once and packed beside its Store item. Pure."""

import re

import numpy as np

from cuaderno.language.analyser import Word, folded, words
from cuaderno.learnings.learning import Learning
from cuaderno.store.digests import number

TRAITS = np.dtype(
    [
        ("thread", ">i8"),  # 0 for none
        ("seconds", ">i8"),
        ("first_name", ">i8"),
        ("last_name", ">i8"),
        ("asks", "?"),
        ("ends_asking", "?"),
        ("tells_time", "?"),
        ("details", "u1"),
    ]
)

_SPEAKER = re.compile(r"\s*([^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2})(?::\s|：|(?<=[\u3400-\u9fff]):)")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|last (?:night|spring|summer|autumn|fall|winter)|(?:week|weekend|month|year)s?|(?:19|20)[0-9]{2}"
    r"|ayer|anoche|hoy|manana|desde|recientemente|semanas?|mes|meses|anos?"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo)\b"
    r"|[昨今明前后]天|[去今明]年|[上下这本]个?[周月]|星期|周[一二三四五六日末]|最近|[天周月年]前"
)
# A number, or a name inside a sentence.
_DETAIL = re.compile(r"\d+|\b[a-zá-ú]+ (?=[A-ZÁ-Ú]\w)")


def of(episode: Learning) -> bytes:
    speaker = _SPEAKER.match(episode.text)
    names = [name(word) for word in words(speaker[1]) if not word.is_character] if speaker else []
    said = episode.text[speaker.end() if speaker else 0 :].strip()
    thread = episode.evidence[0].thread if episode.evidence else None
    record = (
        0 if thread is None else number(repr((episode.scope, thread))),
        int(episode.at.timestamp()),
        names[0] if names else 0,
        names[-1] if names else 0,
        "?" in said or "？" in said,
        said.endswith(("?", "？")),
        bool(_TIME.search(folded(said))),
        min(len(_DETAIL.findall(said)), 4),
    )
    return np.array([record], TRAITS).tobytes()


def name(word: Word) -> int:
    return number(word.forms[0])
