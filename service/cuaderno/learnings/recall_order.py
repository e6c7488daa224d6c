"""Rules that hold whatever the scores say: corrections first, the nearer preference, the floor. Pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cuaderno.core.text import normalised, tokens
from cuaderno.language.analyser import words
from cuaderno.learnings.learning import Learning

_JUST_ABOVE = 0.001


def scored(learning: Learning, signals: Mapping[str, float]) -> Learning:
    """Add signals to those that the learning has."""
    joined = {name: value for name, value in {**learning.signals, **signals}.items() if value}
    return replace(learning, score=sum(joined.values()), signals=joined)


def settled(hits: Sequence[Learning], others: Sequence[Learning]) -> list[Learning]:
    """Best first. A correction comes before what it disputes, and the nearer of two preferences wins.

    `others` has the corrections and the preferences that the search may have missed.
    """
    known = {each.id: each for each in (*others, *hits) if each.status != "replaced"}
    ranked = {hit.id: hit for hit in hits}
    preferences = [each for each in known.values() if each.kind == "preference" and each.status == "current"]
    for hit in hits:
        nearest = max(_nearer(hit, preferences), key=lambda each: len(each.scope), default=None)
        if nearest:
            del ranked[hit.id]
            ranked[nearest.id] = _lifted(ranked.get(nearest.id, nearest), hit, "nearer")
    for id in list(ranked):
        older, seen = ranked[id], {id}
        while older.status == "disputed" and older.successor in known.keys() - seen:
            newer = ranked.get(older.successor) or known[older.successor]
            older = ranked[newer.id] = _lifted(newer, older, "correction")
            seen.add(older.id)
    return sorted(ranked.values(), key=lambda each: -(each.score or 0))


def within(learnings: Sequence[Learning], max_tokens: int) -> list[Learning]:
    """The best that fit. One that is too long is passed over, and with it whatever it corrects."""
    kept, passed = [], set()
    for learning in learnings:
        if tokens(learning.text) > max_tokens or learning.successor in passed:
            passed.add(learning.id)
        else:
            kept.append(learning)
            max_tokens -= tokens(learning.text)
    return kept


def names_topic(learning: Learning, query_terms: Collection[str]) -> bool:
    """Whether the query has every word of one of the learning's topics."""
    topics = ([word for word in words(topic) if not word.is_character] for topic in learning.topics)
    return any(
        topic and all(any(form in query_terms for form in word.forms) for word in topic) for topic in topics
    )


def _nearer(learning: Learning, preferences: Sequence[Learning]) -> list[Learning]:
    if learning.kind != "preference":
        return []
    about = normalised(learning.subject or learning.text)
    return [
        each
        for each in preferences
        if len(each.scope) > len(learning.scope) and normalised(each.subject or each.text) == about
    ]


def _lifted(learning: Learning, above: Learning, signal: str) -> Learning:
    short = (above.score or 0) - (learning.score or 0)
    if short < 0 and learning.score is not None:
        return learning
    return scored(learning, {signal: learning.signals.get(signal, 0) + short + _JUST_ABOVE})
