"""What a thread's own notebook has taught. It is no news to its model, but what others made of it is."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from cuaderno.agent.told import Changes
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.learnings import bookmarks, queries
from cuaderno.learnings.history import Ledger
from cuaderno.types import Learning


@dataclass(frozen=True)
class Noted:
    ids: Set[str] = frozenset()
    heirs: Sequence[Learning] = ()
    """What has replaced one of them, while its entry is still in the notebook."""

    @classmethod
    def read(cls, connection: Connection, labels: Labels, thread_id: str) -> "Noted":
        if not (ids := bookmarks.learnings(connection, thread_id)):
            return cls()
        ended = ids - queries.still_live(connection, labels, ids)
        ledger = Ledger(labels, queries.to_follow(connection, labels, ended) if ended else ())
        return cls(ids, [heir for id in sorted(ended) if (heir := ledger.heir(id)) and heir.id not in ids])

    def news(self, learnings: Sequence[Learning]) -> list[Learning]:
        """One of its own is news only where others disagree, or have judged a source for more topics."""
        return [each for each in learnings if each.id not in self.ids or _says_more(each)]

    def with_heirs(self, changes: Changes) -> Changes:
        return replace(changes, owed=[*changes.owed, *self.heirs])


def _says_more(learning: Learning) -> bool:
    others = any(each.opposed for each in learning.standings) or len(learning.standings) > 1
    return learning.status == "disputed" or others
