"""Whether what a thread was shown of its scope's learnings still stands. It is asked at every turn."""

import functools

from cuaderno.agent.parts import Parts
from cuaderno.agent.view import View, digest
from cuaderno.core.labels import Labels, lineage
from cuaderno.learnings.keys import statement
from cuaderno.learnings.learning import Learning
from cuaderno.learnings.rows import scope_key

# A row's xmin is the transaction that last wrote it.
_STAMPS = """
    SELECT id, xmin::text FROM cuaderno.learnings WHERE scope = ANY(%(scopes)s) AND kind = 'preference'
    UNION ALL
    SELECT id, xmin::text FROM cuaderno.learnings WHERE scope = ANY(%(scopes)s) AND id = ANY(%(ids)s)"""


def digest_of(preferences: list[Learning]) -> str:
    return digest("\n".join(sorted(f"{each.status} {statement(each)}" for each in preferences)))


class Freshness:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._judged = functools.lru_cache(maxsize=1024)(self._judge)

    def outdated(self, labels: Labels, view: View) -> bool:
        """Whether a preference has changed since it was shown, or a learning was withdrawn."""
        wanted = {"scopes": [scope_key(each) for each in lineage(labels)], "ids": view.learning_ids}
        found = self._parts.database.directly(lambda c: c.execute(_STAMPS, wanted).fetchall())
        stamps = frozenset((row["id"], row["xmin"]) for row in found)
        return self._judged(labels, view.preferences, frozenset(view.learning_ids), stamps)

    def _judge(self, labels: Labels, preferences: str, ids: frozenset[str], _stamps: object) -> bool:
        """The answer is the same for as long as the rows are."""
        learnings = self._parts.learnings
        if digest_of(learnings.preferences(labels)) != preferences:
            return True
        return bool(ids) and learnings.still_current(labels, ids) != ids
