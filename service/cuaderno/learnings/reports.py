"""What is kept for each thread: its latest consolidation, and marks of the learnings that it was shown."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import TypeAdapter

from cuaderno.database.pool import Connection
from cuaderno.learnings.learning import Consolidation, Learning
from cuaderno.learnings.promotion import mark

_REPORT = TypeAdapter(Consolidation)


def save(connection: Connection, thread_id: str, report: Consolidation) -> None:
    connection.execute(
        """INSERT INTO cuaderno.consolidations (thread_id, report) VALUES (%s, %s::jsonb)
           ON CONFLICT (thread_id) DO UPDATE SET report = excluded.report""",
        [thread_id, _REPORT.dump_json(report).decode()],
    )


def load(connection: Connection, thread_id: str) -> Consolidation | None:
    query = "SELECT report::text FROM cuaderno.consolidations WHERE thread_id = %s"
    row = connection.execute(query, [thread_id]).fetchone()
    return _REPORT.validate_json(row["report"]) if row else None


def mark_shown(connection: Connection, thread_id: str, learnings: Iterable[Learning]) -> None:
    marks = {
        mark(learning.text, topic)
        for learning in learnings
        for topic in (learning.topics if learning.verdict and learning.topics else [None])
    }
    connection.execute(
        "INSERT INTO cuaderno.shown SELECT %s, unnest(%s::uuid[]) ON CONFLICT DO NOTHING",
        [thread_id, sorted(marks)],
    )


def shown(connection: Connection, thread_id: str) -> set[UUID]:
    rows = connection.execute("SELECT wording FROM cuaderno.shown WHERE thread_id = %s", [thread_id])
    return {row["wording"] for row in rows}


def drop(connection: Connection, thread_id: str) -> None:
    connection.execute("DELETE FROM cuaderno.consolidations WHERE thread_id = %s", [thread_id])
    connection.execute("DELETE FROM cuaderno.shown WHERE thread_id = %s", [thread_id])
