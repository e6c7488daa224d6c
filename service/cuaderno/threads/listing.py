"""Find threads by their scope, their words and the statuses that they may have."""

from collections.abc import Collection
from itertools import islice

from cuaderno.core.labels import Labels, path
from cuaderno.database.pool import Connection
from cuaderno.language.analyser import having_all
from cuaderno.threads import rows
from cuaderno.types import ThreadStatus
from cuaderno.upstream import tables

_NEXT = "EXISTS (SELECT FROM cuaderno.queue WHERE thread_id = t.id AND tenant IS NOT NULL AND {})"
_LATEST = "(SELECT {} FROM cuaderno.requests WHERE thread_id = t.id ORDER BY number DESC LIMIT 1)"
# An imported thread has no `resting_at`, but its latest request says where it ended.
_ENDED_AT = _LATEST.format("CASE state WHEN 'done' THEN end_checkpoint END")
_MID_STEP = f"""(finished_at IS NULL AND NOT abandoned AND CASE WHEN resting_at IS NULL
    THEN {tables.LATEST_ROOT.format(thread="t.id")} <> coalesce({_ENDED_AT}, '')
    ELSE {tables.HAS_WRITES.format(thread="t.id", checkpoint="resting_at")} END)"""
_OPEN = f"{_LATEST.format('state')} = 'open'"
_MAY_BE: dict[ThreadStatus, list[str]] = {
    "new": ["finished_at IS NULL AND resting_at IS NULL"],
    "queued": [_NEXT.format("error IS NULL")],
    "running": ["holder IS NOT NULL"],
    "stalled": [_OPEN, _MID_STEP],
    "waiting": [_MID_STEP],
    "idle": ["finished_at IS NULL"],
    "finished": ["finished_at IS NOT NULL"],
    "failed": ["error IS NOT NULL", _NEXT.format("error IS NOT NULL")],
}
"""Each thread of that status meets one of these. Only `status_of` can tell whether it has it."""
_WORDS = """concat_ws(' ', name, error, (
    SELECT text FROM cuaderno.timeline WHERE thread_id = t.id AND kind = 'notebook'
    ORDER BY number DESC LIMIT 1))"""


def candidates(
    connection: Connection,
    scope: Labels,
    *,
    descendants: bool,
    query: str,
    statuses: Collection[ThreadStatus],
    page: slice,
) -> list[str]:
    """Their ids, the most recently changed first."""
    where = rows.UNDER if descendants else "scope = %(path)s"
    may_be = " OR ".join(dict.fromkeys(each for status in statuses for each in _MAY_BE[status])) or "true"
    select = f"""SELECT id, {_WORDS if query else "''"} AS words FROM cuaderno.threads t
                 WHERE {where} AND ({may_be}) ORDER BY updated_at DESC, id"""
    values = {"path": path(scope), "end": page.stop}
    if not query:
        return [row["id"] for row in connection.execute(f"{select} LIMIT %(end)s", values)][page]
    matches = having_all(query)
    with connection.cursor("threads") as found:  # Fetched as far as the page goes.
        found.execute(select, values)
        return list(islice((row["id"] for row in found if matches(row["words"])), page.start, page.stop))
