"""Which messages a search returns, and which are worth showing unasked. Pure."""

import numpy as np

from cuaderno.language import analyser
from cuaderno.learnings import episodes
from cuaderno.learnings.episodes import Counts, Flags, Query, Talk
from cuaderno.models.embedder import Vectors
from cuaderno.store import ranking
from cuaderno.store.ranking import Records, Scores, Signals

# In closeness: 0 for unrelated texts, 1 for the same.
_SPREAD = 0.7
"""What `Matches.spread` usually comes to."""
_WORDS = 0.3
_IDENTIFIERS = 1.0
_WISH = 0.2
_PERSONAL = 0.1
_QUESTION = -0.15
_ANSWER = -0.3
_ASKED_FOR = 0.15
_LONG_MESSAGE = -0.05
_DATE = 0.2
_FLOOR = 0.4
"""What the best must reach, with half the bonus of a wish."""
_FOLLOWING = 0.38
"""The floor for the others, once one has passed."""
_GAP = 0.3
"""How far behind the best the others may be."""
_LEAST_TOKENS = 4


def first_look(
    query: Query,
    counts: Counts,
    traits: Records,
    long: Scores,
    seconds: Scores,
    baseline: float,
    unasked: bool,
) -> Vectors:
    """In cosines: roughly what each of very many messages gets besides its meaning."""
    look = _SPREAD * episodes.first_look(query, counts, traits, long, seconds)
    if unasked:
        look += traits["wishes"] * np.float32(_WISH)
    return look * np.float32(1 - baseline)


def asked(query: Query, talk: Talk) -> tuple[Signals, Flags]:
    """The signals of a search, and what it may return: without vectors, only what a word or date finds."""
    signals, _ = episodes.signals(query, talk)
    found = ~np.isnan(talk.cosines) | (query.is_only_date & (signals["date"] > 0))
    return signals, np.any([found, *talk.counts.values()], axis=0)


def unasked(query: Query, talk: Talk, baseline: float) -> tuple[Signals, Flags]:
    """The signals for a turn's briefing, in closeness, and the messages that pass its floor.

    Context doesn't count, since an excerpt is shown without it.
    """
    said, matches = talk.said, talk.match(query.words)
    answers = (2 * talk.long).clip(max=1)
    person = 1 - answers
    # Without a vector, the words have to do alone.
    meaning = np.where(np.isnan(talk.cosines), matches.words / 3, ranking.closeness(talk.cosines, baseline))
    is_personal, asks_only = said["is_personal"], said["asks"] & ~said["is_personal"] & ~said["wishes"]
    signals = {
        "meaning": meaning,
        "words": _WORDS * matches.words,
        "identifiers": _IDENTIFIERS * matches.identifiers,
        "role": answers * (_ASKED_FOR if query.asks_answer else _ANSWER)
        + _LONG_MESSAGE * episodes.excess(said),
        "substance": person * (_WISH * said["wishes"] + _PERSONAL * is_personal + _QUESTION * asks_only),
    }
    if query.recalls or query.asks_answer or not query.is_only_date:
        signals["date"] = _DATE * episodes.dated(query, talk.seconds, talk.counts)[1]
    scores = np.where(said["tokens"] >= _LEAST_TOKENS, ranking.total(signals), -np.inf)
    best = (scores - person * said["wishes"] * _WISH / 2).max()
    if best < _FLOOR or (analyser.are_pleasantries(query.words) and not query.recalls):
        return signals, np.zeros(len(scores), bool)
    return signals, scores >= max(_FOLLOWING, min(scores.max() - _GAP, _FLOOR + _GAP / 2))
