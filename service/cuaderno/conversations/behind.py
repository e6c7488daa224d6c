"""Which messages stand behind a learning. Nothing records that, so their words and meaning tell. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from cuaderno.conversations.messages import Said
from cuaderno.core.caching import cached_property
from cuaderno.language import analyser, overlap
from cuaderno.language.tokens import Token, tokenised
from cuaderno.store import windows
from cuaderno.types import Learning

DISTINCT = 12
"""A quote of this length tells its message in any thread."""
_MOST_TEXTS = 20
_PASSAGE_TOKENS = 150
# benchmarks/recall/behind.py measures these. The first two are a share of the words, and a closeness.
_SAYS_IT, _MEANS_IT = 0.75, 0.7
_SURE, _LIKELY, _POSSIBLE, _FAINT = 0.7, 0.45, 0.3, 0.2
_RIVALS, _NEARLY_BEST = 3, 0.65


@dataclass(frozen=True)
class Claim:
    """What a learning says, in all its wordings."""

    texts: Sequence[str]
    quotes: Sequence[str] = ()
    """The person's own words."""

    @classmethod
    def of(cls, learning: Learning) -> Self:
        quotes = {each.said for each in learning.evidence if each.said}
        return cls([text[:2_000] for text in learning.texts[:_MOST_TEXTS]], sorted(quotes))

    def is_quoted_in(self, text: str, least: int = 1) -> bool:
        """`least` is in bytes, so a Chinese character counts as three letters."""
        quotes = [quote for quote in map(overlap.letters, self.quotes) if len(quote.encode()) >= least]
        return bool(quotes) and any(map(overlap.letters(text).__contains__, quotes))

    def share_in(self, text: str) -> float:
        """The most of any wording that one passage has. Names and figures count double."""
        shares = (
            overlap.weight([token for token in tokens if overlap.is_among(token, words)])
            / overlap.weight(tokens)
            for tokens in self._tokens
            for words in _passages(text)
        )
        return max(shares, default=0)

    def is_repeated_in(self, text: str, closeness: float = 0) -> bool:
        """For a message of any thread, which need have had no part in the learning."""
        return closeness >= _MEANS_IT or self.is_quoted_in(text, DISTINCT) or self.share_in(text) >= _SAYS_IT

    def is_likely_from(self, text: str, closeness: float, *, is_closest: bool) -> bool:
        """For a message of a thread that taught it. `is_closest` is among the person's there."""
        return self._score(text, closeness) >= (_FAINT if is_closest else _LIKELY)

    def sources(self, messages: Sequence[Said], closeness: Sequence[float]) -> list[Said]:
        """Of a thread that taught it: what says it, the person's likeliest words, and their echoes."""
        scores = [self._score(each.text, close) for each, close in zip(messages, closeness, strict=True)]
        found = {at for at, score in enumerate(scores) if score >= _SURE}
        persons = (at for at, each in enumerate(messages) if each.role == "user")
        best = sorted(persons, key=lambda at: -scores[at])[:_RIVALS]
        found |= {at for at in best[:1] if scores[at] >= _FAINT}
        found |= {at for at in best if scores[at] >= max(_POSSIBLE, _NEARLY_BEST * scores[best[0]])}
        replies = {at + 1 for at in found if [m.role for m in messages[at : at + 2]] == ["user", "assistant"]}
        found |= {at for at in replies if scores[at] >= _FAINT or self.share_in(messages[at].text)}
        return [messages[at] for at in sorted(found)]

    def _score(self, text: str, closeness: float) -> float:
        share = self.share_in(text)
        return closeness + (share if share >= _SAYS_IT else share / 2) + self.is_quoted_in(text, 4)

    @cached_property
    def _tokens(self) -> list[list[Token]]:
        """Each wording, and what follows its subject."""
        texts = {part for text in self.texts for part in (text, text.partition(": ")[2])}
        counted = ([_stemmed(token) for token in tokenised(text) if token.counts] for text in texts)
        whole = min((overlap.weight(tokenised(text)) for text in self.texts), default=0)
        return [tokens for tokens in counted if tokens and overlap.weight(tokens) >= min(whole, 3)]


@lru_cache(32)  # A briefing holds its few messages against many learnings.
def _passages(text: str) -> list[set[str]]:
    return [set(analyser.terms(each)) for each in windows.windows(text, _PASSAGE_TOKENS)]


def _stemmed(token: Token) -> Token:
    """A name keeps its ending as a token, and loses it among a message's terms."""
    is_name = token.part == "name"
    return token._replace(forms=token.forms.union(analyser.terms(token.text))) if is_name else token
