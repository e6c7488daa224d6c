"""A statement's words, which of them another text has in any inflection, and whether it denies them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from cuaderno.core.caching import cached_if_short
from cuaderno.core.text import in_form
from cuaderno.language import lexicon
from cuaderno.language.analyser import folded, words
from cuaderno.language.lexicon import listed

_Part: TypeAlias = Literal["grammar", "negation", "aside", "word", "name", "figure", "sign"]

_HAN = "\u3400-\u9fff"
_PAIRS = "|".join(
    sorted(word for word in listed("NEGATIONS") | listed("ASIDES") if re.match(f"[{_HAN}].", word))
)
_COUNTED = "[点天个次元周年月号秒岁人条页]|小时|分钟"
_TOKEN = re.compile(
    rf"{_PAIRS}|(?:[二三四五六七八九]?十[一二三四五六七八九]?|[两二三四五六七八九])(?={_COUNTED})|[{_HAN}]"
    r"|(?:(?<![\w.])-)?\d+(?:[.,:/-]\d+)*|(?<![\w-])--?[A-Za-z][A-Za-z0-9-]*"
    rf"|[^\W\d{_HAN}][^\W{_HAN}]*(?:[-./@'’:]{{1,3}}[^\W{_HAN}]+)*"
    r"|[:,;!?。、—]|(?<!\b[A-Z])\.(?!\S)|[<>=+#%$€£¥≤≥~^*|&]+"
)
_NUMBERS = dict(each.split("=") for each in listed("NUMBERS"))
_SENTENCE_ENDS = frozenset(".!?。")
PAUSES = frozenset(":,;、—") | _SENTENCE_ENDS


class StatementWord(NamedTuple):
    """A word or a sign of a statement, with the part that it plays there."""

    text: str
    """As it is written, less letter case and accents."""
    part: _Part
    forms: frozenset[str]
    """Two tokens are the same word when they share a form."""

    @property
    def counts(self) -> bool:
        """Whether it says something, and doesn't only hold the sentence together."""
        return self.part in ("word", "name", "figure", "sign")


StatementWords: TypeAlias = tuple[StatementWord, ...]


@cached_if_short
def tokenised(text: str) -> StatementWords:
    """A statement's words and signs, in order."""
    return tuple(token for token, _ in located(text))


def located(text: str) -> list[tuple[StatementWord, re.Match[str]]]:
    """The same, each with where it stands in the text's normal form."""
    found: list[tuple[StatementWord, re.Match[str]]] = []
    for match in _TOKEN.finditer(in_form("NFKC", text)):
        previous = found[-1][0].text if found else "."
        if (previous, match[0]) != ("no", "longer"):
            # A capital that opens a sentence doesn't make a name.
            found.append((_token(match[0], previous in _SENTENCE_ENDS), match))
    return found


def lacking(tokens: StatementWords, other: StatementWords) -> StatementWords:
    """Those of `tokens` that count and have no match in `other`, where each matches once."""
    unused, left = list(other), []
    for token in (each for each in tokens if each.counts):
        if match := next((each for each in unused if each.forms & token.forms), None):
            unused.remove(match)
        else:
            left.append(token)
    return tuple(left)


@lru_cache(maxsize=20_000)
def _token(raw: str, opens: bool) -> StatementWord:
    text = re.sub(r"['’]s$", "", folded(raw))
    part: _Part
    if text in _NUMBERS or re.fullmatch(r"\d{1,3}(?:,\d{3})+", text):
        text = _NUMBERS.get(text) or text.replace(",", "")
    forms = {text}
    if text in listed("NEGATIONS") or text.endswith(("n't", "n’t")):
        part = "negation"
    elif text in listed("ASIDES"):
        part = "aside"
    elif text in PAUSES:
        part = "grammar"
    elif not any(character.isalnum() for character in text):
        part = "sign"
    elif re.search(r"[\d_@]|^-|\w\w[./]\w\w", text):
        part = "figure"
    elif (not opens and raw[0].isupper() and raw[:2] not in ("I", "I'", "I’")) or raw[1:2].isupper():
        part = "name"
    else:
        stems = words(text)
        part = "word" if stems else "grammar"
        forms |= set(stems[0].forms if stems else ())
    return StatementWord(text, part, frozenset(forms))


# Comparing texts


_NEARLY_ALL = 0.8


def is_among(token: StatementWord, words: set[str]) -> bool:
    """Whether the token is one of these `forms` of a text.

    A time counts in any notation: 10:00 is among the words of "10am", and 15:30 of "3.30". A name or a code
    counts in the plural too: P1 is among the words of "p1s".
    """
    if time := re.fullmatch(r"(\d\d?)[:.](\d\d)", token.text):
        hours, minutes = {int(time[1]), int(time[1]) % 12 or 12}, time[2]
        endings = [f":{minutes}", f".{minutes}", *([""] if minutes == "00" else [])]
        return token.text in words or any(f"{hour}{ending}" in words for hour in hours for ending in endings)
    is_a_name = token.part == "name" or re.fullmatch(r"[a-z]+\d+", token.text) is not None
    return not token.forms.isdisjoint(words) or (is_a_name and f"{token.text}s" in words)


def stances(tokens: StatementWords) -> Iterator[tuple[StatementWord, bool]]:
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


def share(wanted: set[tuple[StatementWord, bool]], text: str) -> float:
    """The share of the `wanted` words, from `stances`, that the text has with the same stance."""
    taken = list(stances(tokenised(text)))
    sides = {no: {form for token, negated in taken if negated == no for form in token.forms} for no in (0, 1)}
    return sum(is_among(token, sides[no]) for token, no in wanted) / max(len(wanted), 1)


def opposed(wanted: set[tuple[StatementWord, bool]], text: str) -> float:
    """The share of them that the text has with the other stance."""
    return share({(token, not no) for token, no in wanted}, text)


def clauses(text: str) -> list[str]:
    """The text's parts between commas, colons, brackets and words such as "and"."""
    parts = re.split(rf"[,:](?!\d)|[;(—，；：（]|{lexicon.pattern('JOINT').pattern}", text)
    return [part.strip(" )）") for part in parts if re.search(r"\w", part)]


def weight(tokens: Sequence[StatementWord]) -> float:
    """How much the tokens say, in words. A Chinese character is half a word, and a name or number two."""
    counted = (each for each in tokens if each.counts)
    return sum(
        2 if each.part in ("name", "figure") else 0.5 if len(each.text) == 1 else 1 for each in counted
    )


def within(tokens: Sequence[StatementWord], text: str) -> list[StatementWord]:
    """Those of the tokens that the text has."""
    words = forms(text)
    return [each for each in tokens if is_among(each, words)]


def is_lengthened(name: StatementWord, words: set[str]) -> bool:
    """Whether the name is one of the words with a short ending, as "PostgreSQL" is "postgres"."""
    return any(name.text[:end] in words for end in range(max(5, len(name.text) - 3), len(name.text)))


def forms(text: str) -> set[str]:
    """Every form of the text's words that count."""
    return {form for token in tokenised(text) if token.counts for form in token.forms}


def letters(text: str) -> str:
    """Only the text's letters and digits, without case or accents."""
    return re.sub(r"[\W_]", "", folded(text))


def flattened(text: str) -> str:
    """The text without case, accents, extra spaces or a final stop."""
    return " ".join(folded(text).split()).rstrip(".。")


def in_any(tokens: StatementWords, texts: Iterable[str]) -> bool:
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


def stem(token: StatementWord) -> str:
    """The shortest of the token's forms with which it begins."""
    return min((form for form in token.forms if token.text.startswith(form)), key=len)
