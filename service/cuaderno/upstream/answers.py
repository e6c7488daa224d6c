"""Answers to interrupts, as LangGraph stores them: beside the interrupt, in its task's writes."""

from collections.abc import Collection
from typing import Any

from cuaderno.upstream.names import INTERRUPT, RESUME
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import Connection

_TASK = """thread_id = %(thread_id)s AND checkpoint_ns = %(checkpoint_ns)s
           AND checkpoint_id = %(checkpoint_id)s AND task_id = %(task_id)s AND channel = %(channel)s"""


def _written(connection: Connection, serde: Serde, task: dict[str, Any], channel: str) -> list[Any]:
    found = connection.execute(
        f"SELECT type, blob FROM checkpoint_writes WHERE {_TASK}", task | {"channel": channel}
    )
    return [item for row in found for item in serde.loads_typed((row["type"], row["blob"]))]


def awaited(connection: Connection, serde: Serde, task: dict[str, Any]) -> list[str]:
    """The ids of the interrupts that a task last raised."""
    return [interrupt.id for interrupt in _written(connection, serde, task, INTERRUPT)]


def withdrawable(
    connection: Connection, serde: Serde, thread_id: str, ids: Collection[str]
) -> list[dict[str, Any]]:
    """The tasks that took these answers, unless a graph has saved a step since."""
    found = connection.execute(
        """SELECT thread_id, checkpoint_ns, checkpoint_id, task_id,
                  checkpoint_id = (SELECT max(checkpoint_id) FROM checkpoints
                                   WHERE thread_id = w.thread_id AND checkpoint_ns = w.checkpoint_ns) AS open
           FROM checkpoint_writes AS w WHERE thread_id = %s AND channel = %s""",
        [thread_id, RESUME],
    ).fetchall()
    tasks = [task for task in found if set(awaited(connection, serde, task)) & set(ids)]
    return tasks if all(task["open"] for task in tasks) else []


def withdraw(connection: Connection, serde: Serde, thread_id: str, ids: Collection[str]) -> None:
    """Make the tasks wait on these interrupts again."""
    for task in withdrawable(connection, serde, thread_id, ids):
        kind, blob = serde.dumps_typed(_written(connection, serde, task, RESUME)[:-1])
        connection.execute(
            f"UPDATE checkpoint_writes SET type = %(type)s, blob = %(blob)s WHERE {_TASK}",
            task | {"channel": RESUME, "type": kind, "blob": blob},
        )
