"""The doctor's checks of the embedder, and of the vectors and conversations stored with it."""

from typing import TypeAlias

from cuaderno.conversations import queries
from cuaderno.core.errors import CuadernoError
from cuaderno.database.pool import Connection, Database
from cuaderno.models import availability, nli
from cuaderno.models.embedder import Embedder
from cuaderno.store import identity

Outcome: TypeAlias = tuple[bool, str]

_STORED = """
    WITH current AS (SELECT id FROM cuaderno.embedders WHERE is_current)
    SELECT EXISTS (SELECT FROM cuaderno.vectors)
               OR EXISTS (SELECT FROM cuaderno.entries WHERE embedder = (TABLE current)) AS has_vectors,
           EXISTS (SELECT FROM cuaderno.vectors WHERE embedder <> (TABLE current)) AS is_changing"""


def usable(embedder: Embedder) -> Outcome:
    """A hosted one is called. A local one is only looked for."""
    try:
        if embedder.local_name:
            return True, f"{embedder.name}: {availability.whereabouts(embedder.local_name)}"
        size = embedder.fingerprint.shape[1]
    except CuadernoError as error:
        return False, str(error)
    without = "" if nli.beside(embedder) is nli.shared else "; the NLI model is off (CUADERNO_NLI)"
    return True, f"{embedder.name}: it answers, with {size:,} dimensions{without}"


def vectors(database: Database, embedder: Embedder) -> Outcome:
    """Whether this embedder made those of the Store and of the conversations. It loads if there are any."""

    def compare(connection: Connection) -> int:
        return identity.current(connection, embedder)

    try:
        [stored] = database.directly(lambda connection: connection.execute(_STORED).fetchall())
        if not stored["has_vectors"]:
            return True, "none yet, so any embedder will do"
        _ = embedder.fingerprint  # Cached, so that no connection waits for the model.
        database.directly(compare)
    except CuadernoError as error:
        return False, str(error)
    unfinished = "; a `cuaderno reindex` is under way, or was cut short and should be run again"
    return True, f"made by this embedder{unfinished if stored['is_changing'] else ''}"


def conversations(database: Database) -> Outcome:
    left = len(database.directly(lambda connection: queries.unfinished(connection, None)))
    if not left:
        return True, "all indexed"
    return True, f"{left:,} thread{'s' * (left > 1)} left to index; `cuaderno index` does it now"
