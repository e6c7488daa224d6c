"""Messages, each stored once, and the transcript that lists them. Writers hold the thread's lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages

from cuaderno.core.errors import InvalidInput, NotFound, UnreadableState
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import functions
from cuaderno.threads.numbering import Known, Packed, key, looked_up
from cuaderno.upstream.serde import Serde

_PAGE = 500
_OPENING_MESSAGES, _OPENING_BYTES, _OPENING_CHARS = 10, 100_000, 200


def checked_messages(given: Sequence[Any]) -> list[BaseMessage]:
    try:
        return convert_to_messages(given)
    except (ValueError, NotImplementedError, KeyError, TypeError, AttributeError) as error:
        raise InvalidInput(f"Not a list of messages: {str(error).splitlines()[0]:.300}") from None


def as_messages(value: Any) -> list[BaseMessage]:
    """The messages in a write to a `messages` channel; none if it holds something else."""
    try:
        return checked_messages(value if isinstance(value, list) else [value])
    except InvalidInput:
        return []


def store(connection: Connection, serde: Serde, thread_id: str, messages: Sequence[BaseMessage]) -> None:
    """Enter messages in the transcript, and store those that are new."""
    lists = [Packed(serde, messages, listed=True)]
    storing, _ = looked_up(connection, thread_id, lists, None).storing(thread_id, lists)
    functions.make(connection, *storing)


def rewritten(
    connection: Connection, serde: Serde, thread_id: str, lists: Sequence[Packed], known: Known | None = None
) -> list[tuple[str, str]]:
    """The old and the new text of each human message whose text these lists are about to change."""
    new = {
        key(id): (packed.versions[id], message)
        for packed in lists
        for id, message in packed.human.items()
        if not known or known.versions.get(id) != packed.versions[id]
    }
    query = """SELECT message_id, body FROM unnest(%s::text[], %b::bytea[]) AS new (message_id, digest)
               JOIN cuaderno.transcript USING (message_id) JOIN cuaderno.messages USING (thread_id, number)
               WHERE thread_id = %s AND messages.digest <> new.digest"""
    found = (
        connection.execute(query, [[*new], [digest for digest, _ in new.values()], thread_id]) if new else ()
    )
    texts = [(str(serde.unpack(row["body"]).text), str(new[row["message_id"]][1].text)) for row in found]
    return [(old, text) for old, text in texts if old != text]


def put_first(connection: Connection, thread_id: str, message_ids: list[str]) -> None:
    """Move these messages, in this order, before all others, where positions are negative."""
    connection.execute(
        """UPDATE cuaderno.transcript SET position = n - cardinality(%(ids)s::text[]) - 1
           FROM unnest(%(ids)s::text[]) WITH ORDINALITY AS given (id, n)
           WHERE thread_id = %(thread)s AND message_id = id""",
        {"thread": thread_id, "ids": [key(message_id) for message_id in message_ids]},
    )


def date(connection: Connection, thread_id: str, ids: Sequence[str], at: datetime, *, anew: bool) -> None:
    """Date those of the messages that this transaction has added, or with `anew`, all of them."""
    connection.execute(
        """UPDATE cuaderno.transcript SET created_at = %s
           WHERE thread_id = %s AND message_id = ANY(%s) AND (%s OR created_at = now())""",
        [at, thread_id, list(map(key, ids)), anew],
    )


def load(connection: Connection, thread_id: str, numbers: Iterable[int]) -> dict[int, bytes]:
    wanted = list(set(numbers))
    query = "SELECT number, body FROM cuaderno.messages WHERE thread_id = %s AND number = ANY(%b::int[])"
    found = {
        row["number"]: row["body"] for row in connection.execute(query, [thread_id, wanted], binary=True)
    }
    if len(found) < len(wanted):
        raise UnreadableState(f"Messages that a checkpoint of the thread {thread_id!r} refers to are gone.")
    return found


def read(
    database: Database, serde: Serde, thread_id: str, *, after: str | None = None, limit: int | None = None
) -> Iterator[BaseMessage]:
    """The transcript in order, fetched a page at a time."""

    def position_of(connection: Connection) -> int:
        query = "SELECT position FROM cuaderno.transcript WHERE thread_id = %s AND message_id = %s"
        if found := connection.execute(query, [thread_id, key(str(after))]).fetchone():
            return int(found["position"])
        raise NotFound(f"The thread has no message with the id {after!r:.100}.")

    def page(connection: Connection) -> list[dict[str, Any]]:
        return connection.execute(
            """SELECT position, message_id, body
               FROM cuaderno.transcript JOIN cuaderno.messages USING (thread_id, number)
               WHERE thread_id = %s AND position > %s ORDER BY position LIMIT %s""",
            [thread_id, position, _PAGE if limit is None else min(limit, _PAGE)],
            binary=True,
        ).fetchall()

    position = -(2**31) if after is None else database.retrying(position_of)
    while True:
        found = database.retrying(page)
        for row in found:
            message: BaseMessage = serde.to_show().unpack(row["body"])
            message.id = message.id or row["message_id"]
            yield message
        if len(found) < _PAGE:
            return
        position, limit = found[-1]["position"], None if limit is None else limit - _PAGE


def one(
    connection: Connection, serde: Serde, thread_id: str, message_id: str | None
) -> tuple[str, BaseMessage] | None:
    """A message, by default the last, and its id in the transcript."""
    row = connection.execute(
        """SELECT message_id, body FROM cuaderno.transcript JOIN cuaderno.messages USING (thread_id, number)
           WHERE thread_id = %s AND message_id = coalesce(%s, message_id) ORDER BY position DESC LIMIT 1""",
        [thread_id, None if message_id is None else key(str(message_id))],
    ).fetchone()
    return (row["message_id"], serde.to_show().unpack(row["body"])) if row else None


def opening(connection: Connection, serde: Serde, thread_id: str) -> str | None:
    """The start of a user's first words, if they are among the first messages. Large ones aren't read."""
    rows = connection.execute(
        """SELECT body
           FROM (SELECT * FROM cuaderno.transcript WHERE thread_id = %s ORDER BY position LIMIT %s) t
           JOIN cuaderno.messages USING (thread_id, number) WHERE length(body) <= %s ORDER BY position""",
        [thread_id, _OPENING_MESSAGES, _OPENING_BYTES],
        binary=True,
    ).fetchall()
    for row in rows:
        with suppress(UnreadableState):
            message = serde.to_show().unpack(row["body"])
            if isinstance(message, HumanMessage) and (words := message.text.split()):
                return " ".join(words)[:_OPENING_CHARS]
    return None


def among(connection: Connection, thread_id: str, ids: Sequence[str]) -> list[str]:
    """Those of the ids that the transcript has."""
    query = "SELECT message_id FROM cuaderno.transcript WHERE thread_id = %s AND message_id = ANY(%s)"
    known = {row["message_id"] for row in connection.execute(query, [thread_id, list(map(key, ids))])}
    return [id for id in ids if key(id) in known]


def length(connection: Connection, thread_id: str) -> int:
    query = "SELECT count(*) FROM cuaderno.transcript WHERE thread_id = %s"
    return int(connection.execute(query, [thread_id]).fetchall()[0]["count"])


def last_added(connection: Connection, thread_id: str) -> datetime | None:
    query = "SELECT created_at FROM cuaderno.transcript WHERE thread_id = %s ORDER BY position DESC LIMIT 1"
    return next((row["created_at"].astimezone(UTC) for row in connection.execute(query, [thread_id])), None)
