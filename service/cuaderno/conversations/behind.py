"""Which messages stand behind a learning. Nothing records that, so their words and meaning tell. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from cuaderno.conversations.messages import Said
from cuaderno.core.caching import cached_property
from cuaderno.language import analyser, overlap
from cuaderno.language.tokens import Token, tokenised
from cuaderno.store import windows
from cuaderno.types import Learning

_MOST_TEXTS = 20
_PASSAGE_TOKENS = 150
# As shares of a statement's words, and as closeness. benchmarks/recall/behind.py measures them.
_SAYS_IT, _MEANS_IT = 0.75, 0.7
_LIKELY_WORDS, _LIKELY_MEANING = 0.5, 0.5
_BEST = 0.45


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
        quotes = [quote for quote in map(overlap.letters, self.quotes) if len(quote) >= least]
        return bool(quotes) and any(map(overlap.letters(text).__contains__, quotes))

    def share_in(self, text: str) -> float:
        """The most of any wording that one passage has. Names and figures count double."""
        passages = [set(analyser.terms(each)) for each in windows.windows(text, _PASSAGE_TOKENS)]
        shares = (
            overlap.weight([token for token in tokens if overlap.is_among(token, words)])
            / overlap.weight(tokens)
            for tokens in self._tokens
            for words in passages
        )
        return max(shares, default=0)

    def is_repeated_in(self, text: str, closeness: float = 0) -> bool:
        """For a message of any thread, which need have had no part in the learning."""
        return closeness >= _MEANS_IT or self.is_quoted_in(text, 12) or self.share_in(text) >= _SAYS_IT

    def is_likely_from(self, text: str, closeness: float) -> bool:
        """For a message of a thread that taught it."""
        share = self.share_in(text)
        return share >= _LIKELY_WORDS or closeness >= _LIKELY_MEANING or self.is_quoted_in(text, 4)

    def sources(self, messages: Sequence[Said], closeness: Sequence[float]) -> list[Said]:
        """Of a thread that taught it: the messages that say it, and the replies that echo them."""
        scores = [
            self.share_in(each.text) + close if each.role == "user" else 0
            for each, close in zip(messages, closeness, strict=True)
        ]
        found: list[Said] = []
        best = max([*scores, _BEST])
        for at, each in enumerate(messages):
            replies = each.role == "assistant" and bool(found) and found[-1] is messages[at - 1]
            echoes = replies and found[-1].role == "user" and self.share_in(each.text) > 0
            if echoes or scores[at] == best or self.is_likely_from(each.text, closeness[at]):
                found.append(each)
        return found

    @cached_property
    def _tokens(self) -> list[list[Token]]:
        """Each wording, and what follows its subject."""
        texts = {part for text in self.texts for part in (text, text.partition(": ")[2])}
        counted = ([token for token in tokenised(text) if token.counts] for text in texts)
        whole = min((overlap.weight(tokenised(text)) for text in self.texts), default=0)
        return [tokens for tokens in counted if tokens and overlap.weight(tokens) >= min(whole, 3)]
