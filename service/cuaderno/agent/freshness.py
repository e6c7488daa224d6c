"""Whether what a thread was shown of its scope's learnings still stands. It is asked at every turn."""

import functools

from cuaderno.agent.parts import Parts
from cuaderno.agent.view import View, digest
from cuaderno.core.labels import Labels
from cuaderno.learnings import queries
from cuaderno.learnings.keys import statement
from cuaderno.types import Learning


def digest_of(preferences: list[Learning]) -> str:
    return digest("\n".join(sorted(f"{each.status} {statement(each)}" for each in preferences)))


class Freshness:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._judged = functools.lru_cache(maxsize=1024)(self._judge)

    def outdated(self, labels: Labels, view: View) -> bool:
        """Whether a preference has changed since it was shown, or a learning was withdrawn."""
        stamps = self._parts.database.directly(lambda c: queries.stamps(c, labels, view.learning_ids))
        return self._judged(labels, view.preferences, frozenset(view.learning_ids), stamps)

    def _judge(self, labels: Labels, preferences: str, ids: frozenset[str], _stamps: object) -> bool:
        """The answer is the same for as long as the rows are."""
        learnings = self._parts.learnings
        if digest_of(learnings.preferences(labels)) != preferences:
            return True
        return bool(ids) and learnings.still_current(labels, ids) != ids
