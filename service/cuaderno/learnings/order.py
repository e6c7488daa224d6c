"""The order that holds whatever the scores say, and what fits a budget. Pure."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from cuaderno.core.text import normalised, tokens
from cuaderno.language import lexicon
from cuaderno.language.analyser import Word, of_query, words
from cuaderno.learnings import keys
from cuaderno.learnings.history import rank
from cuaderno.store import passages
from cuaderno.types import Learning, Standing

_JUST_ABOVE = 0.001
_WORTH_SHORTENING = 16
_ON_TOPIC = 0.8
_TOPICS_NAMED, _OTHER_TOPICS = 16, 2


def scored(learning: Learning, signals: Mapping[str, float]) -> Learning:
    """Add signals to those that the learning has."""
    joined = {name: value for name, value in {**learning.signals, **signals}.items() if value}
    return replace(learning, score=sum(joined.values()), signals=joined)


def settled(
    hits: Sequence[Learning], others: Sequence[Learning], margin: float | None = None, query: str = ""
) -> list[Learning]:
    """Best first. The nearer of two preferences wins, and a dispute's or a pair's sides stand together.

    `others` has what the search may have missed. Of a pair, the higher in rank comes first, unless the other
    matches the query better by over `margin`: then the query is about what sets them apart. One that speaks
    of a change comes first all the same, and so does a source's later verdict, unless the query names the
    earlier one's topic.
    """
    known = {each.id: each for each in (*others, *hits)}
    preferences = [each for each in known.values() if each.kind == "preference" and each.status != "disputed"]
    placed: dict[str, tuple[Learning, str]] = {}
    entered: set[str] = set()
    asked = cache(lambda: _terms(query))

    def goes_before(first: Learning, second: Learning) -> bool:
        if second.successor == first.id:
            return True
        if not _paired(first, second) or first.successor == second.id or rank(first) <= rank(second):
            return False
        if margin is None or second.score is None or lexicon.pattern("CHANGE").search(first.text):
            return True
        if first.verdict and second.verdict and not names_topic(second, asked()):
            return True
        return (first.score or 0) >= second.score - margin

    def place(learning: Learning, why: str) -> None:
        if nearest := max(_nearer(learning, preferences), key=lambda each: len(each.scope), default=None):
            return place(nearest, "nearer")
        if learning.id in entered:
            return None
        entered.add(learning.id)
        for first in sorted((e for e in known.values() if goes_before(e, learning)), key=rank, reverse=True):
            place(first, "correction" if learning.successor == first.id else "neighbour")
        placed[learning.id] = learning, why
        return None

    for hit in sorted(hits, key=lambda each: -(each.score or 0)):
        start = len(placed)
        place(hit, "neighbour")
        group = [learning for learning, _ in list(placed.values())[start:]]
        for other in hits:
            if any(_paired(other, each) or other.successor == each.id for each in group):
                place(other, "neighbour")
    return _with_falling_scores(list(placed.values()))


def side_by_side(learnings: Sequence[Learning]) -> list[Learning]:
    """In the order given, but each followed by those that it is paired with."""
    paired: dict[str, list[Learning]] = {}
    places = {each.id: place for place, each in reversed(list(enumerate(learnings)))}
    for each in learnings:
        for id in each.near.keys() & places.keys():
            paired.setdefault(id, []).append(each)
            paired.setdefault(each.id, []).append(learnings[places[id]])
    placed: dict[str, Learning] = {}
    for each in learnings:
        if each.id not in placed:
            others = sorted(paired.get(each.id, ()), key=lambda other: places[other.id])
            placed |= {e.id: e for e in (each, *others)}
    return list(placed.values())


def to_read(learnings: Sequence[Learning]) -> list[Learning]:
    """Verdicts as they came, then the rest so that of two that disagree, the one to trust is first."""
    verdicts = [each for each in learnings if each.verdict and each.status == "current"]
    rest = sorted(learnings, key=lambda each: (each.status == "current", rank(each)), reverse=True)
    return side_by_side([*verdicts, *rest])


def bearing_first(preferences: Sequence[Learning], bearing: Sequence[Learning]) -> list[Learning]:
    """Within each scope. A pair moves together, and so keeps its order."""
    ids = {id for each in bearing for id in (each.id, *each.near)}

    def place(each: Learning) -> tuple[bool, int, bool]:
        return each.status != "current", -len(each.scope), ids.isdisjoint((each.id, *each.near))

    return side_by_side(sorted(preferences, key=place))


def within(learnings: Sequence[Learning], max_tokens: int, query: str) -> list[Learning]:
    """The best that fit. One that is too long is shortened, to half the room if others follow it."""
    kept, passed = [], set()
    asked = cache(lambda: of_query(query))
    for place, learning in enumerate(learnings):
        room = (
            max_tokens
            if tokens(learning.text) <= max_tokens or place == len(learnings) - 1
            else max_tokens // 2
        )
        if learning.successor in passed or room < min(tokens(learning.text), _WORTH_SHORTENING):
            passed.add(learning.id)
        else:
            kept.append(_shortened(learning, room, asked))
            max_tokens -= tokens(kept[-1].text)
    return kept or [_shortened(each, max_tokens, asked) for each in learnings[:1] if max_tokens > 2]


def names_topic(learning: Learning, query_terms: Collection[str]) -> bool:
    """Whether the query has every word of one of the learning's topics."""
    named = {learning.topic, *learning.topics, *(each.topic for each in learning.standings)}
    topics = ([word for word in words(topic) if not word.is_character] for topic in named if topic)
    return any(
        topic and all(not set(word.forms).isdisjoint(query_terms) for word in topic) for topic in topics
    )


def for_task(learnings: Sequence[Learning], query: str) -> list[Learning]:
    """The reliable sources for the task's topics, the discarded ones, then the rest as they came.

    A source keeps only its standings on the topics that are closest to the task.
    """
    asked = _terms(query)
    placed = [_placed(learning, asked) for learning in learnings]
    return [learning for _, learning in sorted(placed, key=lambda each: each[0])]


def _terms(query: str) -> set[str]:
    return {form for word in of_query(query) for form in word.forms}


def _placed(learning: Learning, asked: set[str]) -> tuple[tuple[int, int], Learning]:
    ranked = [(_share(each, asked), each) for each in learning.standings]
    ranked.sort(key=lambda each: (each[0], each[1].last), reverse=True)
    named = [each for share, each in ranked if share >= _ON_TOPIC][:_TOPICS_NAMED]
    narrowed = replace(learning, standings=tuple(named or [each for _, each in ranked[:_OTHER_TOPICS]]))
    if not named or not learning.verdict or learning.status != "current":
        return (2, 0), narrowed
    return (int(learning.verdict == "discarded"), -max(each.tasks for each in named)), narrowed


def _share(standing: Standing, asked: set[str]) -> float:
    """How much of the topic the task names."""
    topic = words(standing.topic or "")
    return sum(not asked.isdisjoint(word.forms) for word in topic) / max(len(topic), 1)


def _paired(one: Learning, other: Learning) -> bool:
    return one.id in other.near or other.id in one.near


def _nearer(learning: Learning, preferences: Sequence[Learning]) -> list[Learning]:
    if learning.kind != "preference":
        return []
    about = keys.about(learning) or normalised(learning.text)
    nearer = (each for each in preferences if len(each.scope) > len(learning.scope))
    return [each for each in nearer if (keys.about(each) or normalised(each.text)) == about]


def _with_falling_scores(placed: list[tuple[Learning, str]]) -> list[Learning]:
    """A learning that was moved up gets a signal that says why."""
    found: list[Learning] = []
    for learning, why in reversed(placed):
        short = ((found[-1].score or 0) if found else 0) - (learning.score or 0)
        if learning.score is None or (found and short > 0):
            learning = scored(learning, {why: max(short, 0) + _JUST_ABOVE})
        found.append(learning)
    return found[::-1]


def _shortened(learning: Learning, room: int, asked: Callable[[], Sequence[Word]]) -> Learning:
    """Its text and its evidence's, each cut to the part that has most of the query's words."""

    def cut(text: str) -> str:
        return text if tokens(text) <= room else f"{passages.best_window(asked(), text, room - 2)}…"

    if tokens(learning.text) <= room:
        return learning
    evidence = tuple(replace(each, text=cut(each.text), also=()) for each in learning.evidence)
    return replace(learning, text=cut(learning.text), evidence=evidence)
