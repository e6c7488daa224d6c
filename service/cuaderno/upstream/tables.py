"""Stock `PostgresSaver`'s tables and migrations, and the names in its rows, which we read and write too.

The SQL functions that save rows, and those that read a checkpoint, are in our migrations.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import psycopg
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    Checkpoint,
    CheckpointTuple,
    get_checkpoint_id,
    writes_sort_key,
)
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.types import ERROR as ERROR
from langgraph.checkpoint.serde.types import INTERRUPT as INTERRUPT
from langgraph.checkpoint.serde.types import RESUME as RESUME
from langgraph.checkpoint.serde.types import TASKS as TASKS
from psycopg.rows import DictRow

from cuaderno.core.text import storable

if TYPE_CHECKING:  # It imports much of LangGraph, which `cuaderno recall` does without.
    from cuaderno.upstream.serde import Serde

Connection = psycopg.Connection[DictRow]

CHECKPOINTS, VALUES, WRITES = "checkpoints", "checkpoint_blobs", "checkpoint_writes"
MIGRATIONS = "checkpoint_migrations"
COMMAND_TASK = "00000000-0000-0000-0000-000000000000"
"""The task id of the writes of a `Command` that is given as input."""
_INLINE_CHARS = 4_000

# For queries over many threads. Each is formatted with the SQL for a thread's id, and for a checkpoint's.
LATEST_ROOT = """(SELECT checkpoint_id FROM checkpoints WHERE thread_id = {thread} AND checkpoint_ns = ''
                  ORDER BY checkpoint_id DESC LIMIT 1)"""
HAS_WRITES = """EXISTS (SELECT FROM checkpoint_writes
                        WHERE thread_id = {thread} AND checkpoint_ns = '' AND checkpoint_id = {checkpoint})"""

# The task went on from a sub-agent's checkpoint with its first child, which a rewind leaves off the line.
_REWOUND = """
WITH RECURSIVE root AS NOT MATERIALIZED (
    SELECT checkpoint_id AS id, parent_checkpoint_id AS parent FROM checkpoints
    WHERE thread_id = %(thread)s AND checkpoint_ns = '' AND checkpoint_id >= %(oldest)s
), line AS (
    (SELECT * FROM root ORDER BY id DESC LIMIT 1)
    UNION ALL SELECT root.* FROM root JOIN line ON root.id = line.parent
)
SELECT id FROM root AS ran WHERE id = ANY(%(ran)s) AND coalesce(
    (SELECT id FROM root WHERE id > ran.id AND parent = ran.id ORDER BY id LIMIT 1), id
) NOT IN (SELECT id FROM line)"""


def stock(connection: Connection, serde: "Serde | None" = None) -> PostgresSaver:
    """Stock's saver, for what we leave to it: listing, pruning, deleting, and a `DeltaChannel`'s history."""
    return PostgresSaver(connection, serde=serde)


def inline_values(saved: Checkpoint) -> tuple[dict[str, Any], list[str]]:
    """What a checkpoint's own row has of its values, and the channels whose values get rows of their own."""
    values = saved["channel_values"]
    inline = {name: value for name, value in values.items() if _fits_json(value)}
    flags = {name: True for name, value in values.items() if type(value).__name__ == "_DeltaSnapshot"}
    return inline | flags, [name for name in values if name not in inline]


def _fits_json(value: object) -> bool:
    """Whether a value stays in the checkpoint's jsonb, as stock's do. A long or odd one goes to a blob."""
    if type(value) is str:
        return len(value) <= _INLINE_CHARS and storable(value) == value
    if type(value) is float:  # jsonb has no -0.0, and gives 1e16 back as an integer.
        return abs(value) < 1e16 and str(value) != "-0.0"
    return value is None or type(value) is bool or (type(value) is int and abs(value) < 2**64)


def write_places(channels: Sequence[str]) -> tuple[list[int], bool]:
    """The `idx` of each of a task's writes, and whether they replace those that the task has saved."""
    numbers = [WRITES_IDX_MAP.get(name, place) for place, name in enumerate(channels)]
    return numbers, all(name in WRITES_IDX_MAP for name in channels)


def as_saved(channel: str, value: object) -> object:
    """A write to one of LangGraph's own channels, in the form that stock would read back."""
    if channel == ERROR and isinstance(value, BaseException):  # A failure must always be saved.
        return repr(value)
    if channel == INTERRUPT and isinstance(value, tuple):  # LangGraph reads its own back as a list.
        return [*value]
    return value


def checkpoint(connection: Connection, serde: "Serde", config: RunnableConfig) -> CheckpointTuple | None:
    """A checkpoint as stock reads it, in a time that doesn't grow with the thread.

    Lists of messages come as `Ranges`.
    """
    given = config["configurable"]
    thread, namespace = str(given["thread_id"]), given.get("checkpoint_ns", "")
    query = "SELECT * FROM cuaderno.read_checkpoint(%s, %s, %s)"
    found = connection.execute(query, [thread, namespace, get_checkpoint_id(config) or None], binary=True)
    if (row := found.fetchone()) is None:
        return None
    saved = row["saved"]
    if saved["v"] < 4:  # An old LangGraph's, whose sends stock has to gather.
        return stock(connection, serde).get_tuple(config)

    def at(checkpoint_id: str) -> RunnableConfig:
        return {
            "configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
        }

    values, writes = saved.get("channel_values") or {}, []
    for part in found:
        if part["task"] is not None:
            writes.append(part)
        elif part["kind"] != "empty":
            values[part["name"]] = serde.loads_typed((part["kind"], part["body"]))
    writes.sort(key=lambda part: writes_sort_key(part["path"], part["task"], part["place"]))
    return CheckpointTuple(
        at(saved["id"]),
        saved | {"channel_values": values},
        row["about"],
        at(row["parent"]) if row["parent"] else None,
        [(part["task"], part["name"], serde.loads_typed((part["kind"], part["body"]))) for part in writes],
    )


def history(connection: Connection, thread_id: str) -> list[str]:
    """The ids of the root graph's checkpoints, the oldest first."""
    query = "SELECT checkpoint_id FROM checkpoints WHERE thread_id = %s AND checkpoint_ns = '' ORDER BY 1"
    return [row["checkpoint_id"] for row in connection.execute(query, [thread_id])]


def count(connection: Connection, thread_id: str) -> int:
    [row] = connection.execute("SELECT count(*) FROM checkpoints WHERE thread_id = %s", [thread_id])
    return int(row["count"])


def latest_of_each(connection: Connection, thread_ids: Collection[str]) -> Mapping[str, str | None]:
    """The id of each thread's latest checkpoint, in its root graph or a subgraph."""
    query = """SELECT id, (SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = id) AS latest
               FROM unnest(%s::text[]) AS id"""
    return {row["id"]: row["latest"] for row in connection.execute(query, [list(thread_ids)])}


def latest(connection: Connection, thread_id: str) -> str | None:
    return latest_of_each(connection, [thread_id])[thread_id]


def has_deltas(connection: Connection, thread_id: str) -> bool:
    """Whether the thread uses a `DeltaChannel`, which leaves counters, or a flag in place of a snapshot."""
    found = connection.execute(
        """SELECT FROM checkpoints AS saved WHERE thread_id = %s AND (
               metadata ? 'counters_since_delta_snapshot' OR EXISTS (
                   SELECT FROM jsonb_each(checkpoint -> 'channel_values') AS inline, LATERAL (
                       SELECT FROM checkpoint_blobs
                       WHERE (thread_id, checkpoint_ns, channel) = (saved.thread_id, saved.checkpoint_ns, key)
                           AND version = checkpoint -> 'channel_versions' ->> key LIMIT 1) AS snapshot
                   WHERE value = 'true'))
           LIMIT 1""",
        [thread_id],
    )
    return found.rowcount > 0


def rewound(connection: Connection, thread_id: str, ids: Collection[str]) -> set[str]:
    """Those of these checkpoints whose next step is on a branch that the thread has left."""
    given = {"thread": thread_id, "oldest": min(ids), "ran": list(ids)}
    return {row["id"] for row in connection.execute(_REWOUND, given)}


def values_of_type(connection: Connection, thread_id: str, kind: str) -> list[bytes]:
    """The bytes of the thread's values of one type, in its channels and in its tasks' writes."""
    found = connection.execute(
        """SELECT blob FROM checkpoint_blobs WHERE thread_id = %(thread)s AND type = %(type)s
           UNION SELECT blob FROM checkpoint_writes WHERE thread_id = %(thread)s AND type = %(type)s""",
        {"thread": thread_id, "type": kind},
    )
    return [row["blob"] for row in found]


def missing_migrations(applied: Collection[int]) -> range:
    return range(max(applied, default=-1) + 1, len(PostgresSaver.MIGRATIONS))


def migrate(connection: Connection, numbers: range) -> None:
    """`PostgresSaver.setup`, in the caller's transaction.

    Its concurrent index builds can't be rolled back, and they deadlock with processes that wait for a lock.
    """
    for number in numbers:
        connection.execute(PostgresSaver.MIGRATIONS[number].replace(" CONCURRENTLY", ""))
        connection.execute("INSERT INTO checkpoint_migrations (v) VALUES (%s)", [number])
