"""A statement's words, each with its part in the statement."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from cuaderno.core.text import in_form
from cuaderno.language.analyser import folded, words
from cuaderno.language.lexicon import listed

Part: TypeAlias = Literal["grammar", "negation", "aside", "word", "name", "figure", "sign"]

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


class Token(NamedTuple):
    text: str
    """Without letter case or accents."""
    part: Part
    forms: frozenset[str]
    """Two tokens are the same word when they share a form."""

    @property
    def counts(self) -> bool:
        """Whether it says something, and doesn't only hold the sentence together."""
        return self.part in ("word", "name", "figure", "sign")


Tokens: TypeAlias = tuple[Token, ...]


def tokenised(text: str) -> Tokens:
    return tuple(token for token, _ in located(text))


def located(text: str) -> list[tuple[Token, re.Match[str]]]:
    """Each token, with where it stands in the text's normal form."""
    found: list[tuple[Token, re.Match[str]]] = []
    for match in _TOKEN.finditer(in_form("NFKC", text)):
        previous = found[-1][0].text if found else "."
        if (previous, match[0]) != ("no", "longer"):
            # A capital that opens a sentence doesn't make a name.
            found.append((_token(match[0], previous in _SENTENCE_ENDS), match))
    return found


def lacking(tokens: Tokens, other: Tokens) -> Tokens:
    """Those of `tokens` that count and have no match in `other`, where each matches once."""
    unused, left = list(other), []
    for token in (each for each in tokens if each.counts):
        if match := next((each for each in unused if each.forms & token.forms), None):
            unused.remove(match)
        else:
            left.append(token)
    return tuple(left)


@lru_cache(maxsize=20_000)
def _token(raw: str, opens: bool) -> Token:
    text = re.sub(r"['’]s$", "", folded(raw))
    part: Part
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
    return Token(text, part, frozenset(forms))
