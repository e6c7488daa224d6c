"""The catalogues that one process holds, within a budget, and how they catch up with Postgres."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

import numpy as np

from cuaderno.conversations import queries
from cuaderno.conversations.catalogue import Catalogue
from cuaderno.conversations.queries import State
from cuaderno.core.labels import Labels
from cuaderno.core.twins import aside
from cuaderno.database.pool import Connection, Database
from cuaderno.store import reading

_MOST_SCOPES = 10_000
_NONE = np.zeros(0, np.int64)


@dataclass
class _Copy:
    held: tuple[State, Catalogue] | None = None
    size: int = 0
    """As it is counted against the budget."""
    loading: threading.Lock = field(default_factory=threading.Lock)


class Copies:
    def __init__(self, database: Database, budget: int) -> None:
        self._database, self._budget, self._used = database, budget, 0
        self._copies = OrderedDict[Labels, _Copy]()
        self._lock = threading.Lock()

    def of(self, labels: Labels, now: State) -> tuple[State, Catalogue]:
        """The scope's catalogue as it is `now` or later, with the state that it has."""
        with self._lock:
            copy = self._copies.setdefault(labels, _Copy())
            self._copies.move_to_end(labels)
        if (held := copy.held) and _mark(held[0]) == _mark(now):
            return held
        with aside(), copy.loading:  # A crowd of first searches would each read it all.
            held = copy.held = self._database.retrying(lambda c: _caught_up(c, labels, copy.held))
        with self._lock:
            if self._copies.get(labels) is copy:
                self._used, copy.size = self._used - copy.size + held[1].size, held[1].size
            # The one in use stays, even if it is larger than the budget: each search would read it again.
            while len(self._copies) > 1 and (self._used > self._budget or len(self._copies) > _MOST_SCOPES):
                self._used -= self._copies.popitem(last=False)[1].size
        return held

    def drop(self, labels: Labels) -> None:
        """Those of a scope and of all under it."""
        with self._lock:
            for each in [each for each in self._copies if each[: len(labels)] == labels]:
                self._used -= self._copies.pop(each).size


def _mark(state: State) -> object:
    return state.origin, state.last, state.entries


def _caught_up(
    connection: Connection, labels: Labels, held: tuple[State, Catalogue] | None
) -> tuple[State, Catalogue]:
    reading.snapshot(connection)
    now = queries.state(connection, labels)
    after, catalogue = (held[0].last, held[1]) if held and held[0].origin == now.origin else (0, Catalogue())
    for page in queries.entries_after(connection, now, after):
        catalogue = catalogue.changed(page, _NONE)
    if len(catalogue) != now.entries:
        catalogue = catalogue.changed([], np.setdiff1d(catalogue.ids, queries.ids(connection, now.catalogue)))
    return now, catalogue
