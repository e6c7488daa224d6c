"""Rank texts that are in no Store, such as a thread's old messages, with the Store's signals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from cuaderno.language.analyser import Word, words
from cuaderno.models.embedder import Embedder
from cuaderno.store import ranking, windows

EMBEDDED = 64
"""How many passages are embedded for one query: the best by words, then the latest."""
_CLOSE = 0.3

Reader: TypeAlias = Callable[[ranking.Ids, int], dict[int, str]]
"""Given places and a count, the first so many different texts at them, by place."""


def rank(
    query: str, asked: Sequence[Word], corpus: ranking.Corpus, read: Reader, embedder: Embedder
) -> list[str]:
    """Best first, the passages that share a word with the query or are close to it."""
    matches = ranking.match(asked, corpus, np.arange(corpus.size), np.zeros(corpus.size))
    texts = read(ranking.best(ranking.total(matches.signals()), corpus.size), EMBEDDED)
    if not texts:
        return []
    shown = among(asked, texts.values())
    vectors = embedder.documents([best_window(shown, text) for text in texts.values()])
    found = np.max([vectors @ embedder.query(window) for window in windows.of_query(query)], axis=0)
    cosines = np.full(corpus.size, min(float(found.min()), embedder.baseline))
    cosines[[*texts]] = found
    relevant = (matches.shared > 0) | (ranking.closeness(cosines, embedder.baseline) >= _CLOSE)
    scores = ranking.total(replace(matches, cosines=cosines).signals())
    return [texts[at] for at in sorted(texts, key=lambda at: (-scores[at], -at)) if relevant[at]]


def among(query: Sequence[Word], texts: Iterable[str]) -> Sequence[Word]:
    """Of a long query, the words that these texts have, so that the rest isn't gone through for each."""
    if len(query) < ranking.MANY_WORDS:
        return query
    held = {form for text in texts for word in words(text) for form in word.forms}
    return [word for word in query if not held.isdisjoint(word.forms)]


def best_window(query: Sequence[Word], text: str, size: int = windows.WINDOW_TOKENS) -> str:
    """The part of a long text that has most of the query's words, for a model that can't read it all."""
    parts = windows.windows(text, size)
    if len(parts) < 2:
        return text
    matches = ranking.match(query, _corpus(query, parts), np.arange(len(parts)), np.zeros(len(parts)))
    return parts[int(np.argmax(matches.words + matches.identifiers))]


def _corpus(query: Sequence[Word], passages: Sequence[str]) -> ranking.Corpus:
    wanted = {form for word in query for form in word.forms}
    postings = defaultdict(list)
    length = 0
    for place, passage in enumerate(passages):
        found = words(passage)
        length += len(found)
        for form, count in Counter(form for word in found for form in word.forms if form in wanted).items():
            postings[form].append((place, count, len(found)))
    by_word = {}
    for word in (word for word in query if not postings.keys().isdisjoint(word.forms)):
        rows = np.array([each for form in word.forms for each in postings.get(form, ())], ranking.POSTING)
        rows = ranking.one_each(word, rows)
        by_word[word.forms] = ranking.Postings(rows["item"], rows["count"], rows["length"], len(rows))
    return ranking.Corpus(len(passages), length / len(passages), by_word)
