"""Where a thread stands, read without its transcript or the rest of its state."""

import functools

from cuaderno.api import plain
from cuaderno.database.pool import Connection
from cuaderno.notebook import channel
from cuaderno.runs.situation import Situation
from cuaderno.threads import inbox, requests, rows
from cuaderno.threads.status import status_of
from cuaderno.types import Question, Summary
from cuaderno.upstream.head import Head
from cuaderno.upstream.names import INTERRUPT
from cuaderno.upstream.serde import Serde


def read(connection: Connection, serde: Serde, thread_id: str) -> Summary | None:
    if (row := rows.read(connection, thread_id)) is None or row.name is None:
        return None
    head = functools.cache(lambda: Head.read(connection, thread_id, [channel.CHANNEL, INTERRUPT]))
    now = status_of(connection, row, head)
    notebook = channel.parse(inbox.notes_at(connection, serde, thread_id, head()).text)
    steps = [entry.progress for entry in notebook.section("status") if entry.progress]
    pending = []
    if now == "waiting":
        turn = requests.latest_turn(connection, thread_id, inputs=False)
        pending = Situation(serde, turn, head(), row.abandoned, refused=[]).pending
    return Summary(
        row.name,
        thread_id,
        now,
        row.updated_at,
        row.agent,
        row.error,
        notebook.goal,
        steps.count("done"),
        len(steps),
        [Question(each.id, plain.value(each.value)) for each in pending],
    )
