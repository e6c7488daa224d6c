"""Data that is computed from users' texts, and is computed again when the rules for it change."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from psycopg.types.json import Jsonb

from cuaderno.core.errors import DatabaseError
from cuaderno.database.pool import Connection, Database

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Derived:
    name: str
    version: int
    rebuild: Callable[[Connection, Any], Any]
    """Rebuilds the batch after a place, or the first after None. Returns its own place; None at the end."""


def bring_up_to_date(database: Database, *kinds: Derived) -> None:
    """Processes that start together share the work, and one that is killed loses only its batch."""
    stored = database.directly(lambda c: c.execute("SELECT name, version FROM cuaderno.derived").fetchall())
    versions = {row["name"]: row["version"] for row in stored}
    for kind in kinds:
        batches = 0
        while versions[kind.name] != kind.version:
            versions[kind.name] = database.retrying(partial(_next_batch, kind=kind), "rebuild")
            if (batches := batches + 1) == 10:
                log.warning("Rebuilding the index of %s for this version of Cuaderno.", kind.name)


def _next_batch(connection: Connection, kind: Derived) -> int:
    """Returns the version that the data has after it."""
    [row] = connection.execute("SELECT * FROM cuaderno.derived WHERE name = %s FOR UPDATE", [kind.name])
    if max(row["version"], row["target"] or 0) > kind.version:
        raise DatabaseError(
            f"A newer Cuaderno has indexed this database's {kind.name}. Upgrade this one to open it."
        )
    if row["version"] == kind.version:
        return kind.version
    place = kind.rebuild(connection, row["place"] if row["target"] == kind.version else None)
    state = (kind.version, None, None) if place is None else (row["version"], kind.version, Jsonb(place))
    query = "UPDATE cuaderno.derived SET (version, target, place) = (%s, %s, %s) WHERE name = %s"
    connection.execute(query, [*state, kind.name])
    return int(state[0])
