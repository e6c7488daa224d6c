"""Search documents by their words, and pick the passages of one that are on a topic."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from cuaderno.language.analyser import terms, words
from cuaderno.magallanes.documents import Document, Passage

_ON_TOPIC = 0.6
"""The share of a topic's words, weighted by rarity, that a passage must have."""
_LONG = 12
"""From so many passages on, the first is taken for an abstract. In a short note it is just one topic."""

Topic = dict[frozenset[str], float]
"""Each word's forms, and its share of the topic."""


@dataclass(frozen=True)
class Match:
    document: Document
    passages: list[Passage]
    """Those on the topic, best first."""
    opening: Passage | None
    """Its first paragraph, if it is long and its title is on the topic."""
    score: float


class Library:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = {document.id: document for document in documents}
        self._titles = {each.id: frozenset(terms(each.title)) for each in documents}
        # A document is about whatever those that it supersedes were about.
        by_name = {_short_name(id): id for id in self.documents}
        for each in documents:
            for successor in filter(None, (by_name.get(_short_name(name)) for name in each.successors)):
                self._titles[successor] |= frozenset(terms(each.title))
        terms_of = cache(lambda text: frozenset(terms(text)))  # Many passages share a heading.
        self._terms = {
            each.id: [(terms_of(p.text), terms_of(p.heading)) for p in each.passages] for each in documents
        }
        self._counts = Counter(term for some in self._terms.values() for text, _ in some for term in text)
        self._size = sum(map(len, self._terms.values()))

    def search(self, query: str, limit: int = 4) -> list[Match]:
        topic = self._topic(query)
        matches = (self._match(document, topic) for document in self.documents.values())
        return sorted((each for each in matches if each.passages), key=lambda each: -each.score)[:limit]

    def read(self, id: str, about: str) -> Match:
        return self._match(self.documents[id], self._topic(about))

    def _topic(self, query: str) -> Topic:
        rarity = {
            frozenset(word.forms): math.log(
                2 + self._size / (1 + max(self._counts[form] for form in word.forms))
            )
            for word in words(query)
        }
        total = sum(rarity.values())
        return {forms: weight / total for forms, weight in rarity.items()}

    def _match(self, document: Document, topic: Topic) -> Match:
        def share(*found: frozenset[str]) -> float:
            return sum(weight for forms, weight in topic.items() if any(forms & some for some in found))

        title, asked = self._titles[document.id], frozenset[str]().union(*topic)
        plain: list[tuple[float, Passage]] = []
        loose: list[tuple[float, Passage]] = []
        for position, (text, heading) in enumerate(self._terms[document.id]):
            if share(text, heading) > 0 and share(text, heading, title) >= _ON_TOPIC:
                # A heading that is mostly about other things doesn't put all that is under it on this topic.
                is_plain = text & asked or len(heading - asked) <= len(heading & asked)
                weight = share(text) + share(heading) / 2 + 1 / (2 + position)
                (plain if is_plain else loose).append((weight, document.passages[position]))
        scored = sorted(plain or loose, key=lambda each: -each[0])
        density = math.sqrt(len(scored) / max(len(document.passages), 1))
        score = 1.5 * share(title) + density + 0.1 * math.log1p(len(scored)) + (scored[0][0] if scored else 0)
        opening = next((passage for passage in document.passages[:4] if len(passage.text) > 60), None)
        is_about = share(title) >= _ON_TOPIC and len(document.passages) >= _LONG
        return Match(document, [passage for _, passage in scored], opening if is_about else None, score)


def _short_name(name: str) -> str:
    """`pep-0440.rst` and `440` name the same document."""
    return re.sub(r"^\D*0*(?=\d+$)", "", PurePosixPath(name).stem)
