"""The end of a thread, within a fixed size. A text that is larger by itself is passed over."""

from datetime import UTC, datetime

from cuaderno.database.pool import Connection

BYTES, ROWS = 500_000, 1_000

_WITHIN = f"""SELECT * FROM (
    SELECT *, sum(size) OVER (ORDER BY at DESC ROWS UNBOUNDED PRECEDING) AS used
    FROM ({{}} ORDER BY at DESC LIMIT {ROWS}) AS latest WHERE size <= {BYTES}
) AS summed WHERE used <= {BYTES} ORDER BY at"""


def messages(connection: Connection, thread_id: str) -> list[bytes]:
    """The bodies of the transcript's latest messages, in order."""
    listed = """SELECT position AS at, body, octet_length(body) AS size
                FROM cuaderno.transcript JOIN cuaderno.messages USING (thread_id, number)
                WHERE thread_id = %s"""
    return [row["body"] for row in connection.execute(_WITHIN.format(listed), [thread_id], binary=True)]


def words(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people last said, oldest first, each with when."""
    listed = """SELECT created_at AS at, text, octet_length(text) AS size
                FROM cuaderno.person_words WHERE thread_id = %s AND confirmed"""
    found = connection.execute(_WITHIN.format(listed), [thread_id])
    return [(row["text"], row["at"].astimezone(UTC)) for row in found]
