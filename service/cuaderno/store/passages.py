"""Rank texts that are in no Store, such as a thread's old messages, with the Store's signals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuaderno.language.analyser import Word, words
from cuaderno.models.embedder import Embedder
from cuaderno.store import ranking, windows

EMBEDDED = 64
"""How many passages are embedded for one query: the best by words, then the latest."""
_CLOSE = 0.3


def rank(query: str, passages: Sequence[str], embedder: Embedder | None) -> list[tuple[int, float]]:
    """Indexes and scores, best first, of the passages that share a word with the query or are close to it."""
    if not query.strip() or not passages:
        return []
    asked = words(query)
    ids = np.arange(len(passages))
    matches = ranking.match(asked, _corpus(asked, passages), ids, np.zeros(len(passages)))
    relevant = matches.shared > 0
    if embedder:
        order = ranking.best(ranking.total(matches.signals()), len(passages))
        chosen = [place for place in order if passages[place].strip()][:EMBEDDED]
        if not chosen:
            return []
        vectors = embedder.documents([best_window(asked, passages[place]) for place in chosen])
        found = np.max([vectors @ embedder.query(window) for window in windows.of_query(query)], axis=0)
        cosines = np.full(len(passages), min(float(found.min()), embedder.baseline))
        cosines[chosen] = found
        matches = replace(matches, cosines=cosines)
        relevant |= ranking.closeness(cosines, embedder.baseline) >= _CLOSE
    scores = ranking.total(matches.signals())
    return [(int(at), float(scores[at])) for at in ranking.best(scores, len(passages)) if relevant[at]]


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
    for word in query:
        rows = np.array([each for form in word.forms for each in postings[form]], ranking.POSTING)
        rows = ranking.one_each(word, rows)
        by_word[word.forms] = ranking.Postings(rows["item"], rows["count"], rows["length"], len(rows))
    return ranking.Corpus(len(passages), length / len(passages), by_word)
