"""Where a thread stands, worked out from its lease, its requests and its latest checkpoint."""

from collections.abc import Callable

from cuaderno.database.pool import Connection
from cuaderno.threads import queue, requests, rows, transcript
from cuaderno.types import ThreadStatus
from cuaderno.upstream.head import Head


def status(connection: Connection, thread_id: str) -> ThreadStatus:
    row = rows.read(connection, thread_id)
    return status_of(connection, row, lambda: Head.read(connection, thread_id, only=())) if row else "new"


def status_of(
    connection: Connection, row: rows.ThreadRow, read_head: Callable[[], Head | None]
) -> ThreadStatus:
    """`status`, for a caller that has the row. The latest checkpoint is only read if it decides."""
    if row.running:
        return "running"
    thread_id = row.id
    turn = requests.latest_turn(connection, thread_id, inputs=False)
    state = turn[-1].state if turn else None
    queued = queue.next_up(connection, thread_id, inputs=False)
    if queued and queued.error:
        return "failed"
    if state == "open":
        return "stalled"
    if queued:
        return "queued"
    if row.error is not None:
        return "failed"
    if row.finished_at:
        return "finished"
    head = read_head()
    if head is None:
        return "idle" if turn or transcript.length(connection, thread_id) else "new"
    if row.abandoned or not head.unfinished:
        return "idle"
    return "waiting" if head.interrupted or state == "waiting" else "stalled"
