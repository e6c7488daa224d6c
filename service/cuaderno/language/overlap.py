"""Which of one text's words another has, in any inflection, and whether it takes the same stance on them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cuaderno.language import lexicon
from cuaderno.language.analyser import folded
from cuaderno.language.lexicon import listed
from cuaderno.language.tokens import PAUSES, Token, Tokens, tokenised

_NEARLY_ALL = 0.8


def is_among(token: Token, words: set[str]) -> bool:
    """A time counts in any notation: 10:00 is among the words of "10am", and 15:30 of "3.30".

    A name or a code counts in the plural too: P1 is among the words of "p1s".
    """
    if time := re.fullmatch(r"(\d\d?)[:.](\d\d)", token.text):
        hours, minutes = {int(time[1]), int(time[1]) % 12 or 12}, time[2]
        endings = [f":{minutes}", f".{minutes}", *([""] if minutes == "00" else [])]
        return token.text in words or any(f"{hour}{ending}" in words for hour in hours for ending in endings)
    is_a_name = token.part == "name" or re.fullmatch(r"[a-z]+\d+", token.text) is not None
    return not token.forms.isdisjoint(words) or (is_a_name and f"{token.text}s" in words)


def stances(tokens: Tokens) -> Iterator[tuple[Token, bool]]:
    """Each word that counts, and whether its clause rejects it."""
    negated = False
    for at, token in enumerate(tokens):
        is_a_move = [each.text for each in tokens[at : at + 2]] == ["over", "to"]
        if token.text in PAUSES | listed("BUT"):
            negated = False
        elif token.part == "negation" or (token.text in listed("RATHER_THAN") and not is_a_move):
            negated = True
        elif token.counts:
            yield token, negated


def share(wanted: set[tuple[Token, bool]], text: str) -> float:
    """How many of the words the text has, and takes the same stance on."""
    taken = list(stances(tokenised(text)))
    sides = {no: {form for token, negated in taken if negated == no for form in token.forms} for no in (0, 1)}
    return sum(is_among(token, sides[no]) for token, no in wanted) / max(len(wanted), 1)


def opposed(wanted: set[tuple[Token, bool]], text: str) -> float:
    """How many of the words the text has, and takes the other stance on."""
    return share({(token, not no) for token, no in wanted}, text)


def clauses(text: str) -> list[str]:
    parts = re.split(rf"[,:](?!\d)|[;(—，；：（]|{lexicon.pattern('JOINT').pattern}", text)
    return [part.strip(" )）") for part in parts if re.search(r"\w", part)]


def weight(tokens: Sequence[Token]) -> float:
    """A Chinese character is half a word. A name or a number weighs double."""
    counted = (each for each in tokens if each.counts)
    return sum(
        2 if each.part in ("name", "figure") else 0.5 if len(each.text) == 1 else 1 for each in counted
    )


def within(tokens: Sequence[Token], text: str) -> list[Token]:
    words = forms(text)
    return [each for each in tokens if is_among(each, words)]


def is_lengthened(name: Token, words: set[str]) -> bool:
    """As "PostgreSQL" is from "postgres"."""
    return any(name.text[:end] in words for end in range(max(5, len(name.text) - 3), len(name.text)))


def forms(text: str) -> set[str]:
    return {form for token in tokenised(text) if token.counts for form in token.forms}


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def flattened(text: str) -> str:
    return " ".join(folded(text).split()).rstrip(".。")


def in_any(tokens: Tokens, texts: Iterable[str]) -> bool:
    """Whether nearly all the words stand close together in one of the texts, which are `flattened`."""
    stems = {stem(token) for token in tokens if token.counts}
    figures = [
        re.compile(rf"(?<!\d){re.escape(each.text)}(?!\d)") for each in tokens if each.part == "figure"
    ]

    def holds(text: str) -> bool:
        enough = sum(stem in text for stem in stems) >= len(stems) * _NEARLY_ALL
        return enough and all(figure.search(text) for figure in figures)

    return bool(stems) and any(
        holds(text[start : start + 600])
        for text in texts
        if holds(text)
        for start in range(0, len(text), 300)
    )


def stem(token: Token) -> str:
    return min((form for form in token.forms if token.text.startswith(form)), key=len)
