"""transcript."""

import hashlib
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages
from langgraph.checkpoint.base import CheckpointTuple, PendingWrite
from langgraph.types import Command

from cuaderno.core.errors import InvalidInput, NotFound, UnreadableState
from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import rows
from cuaderno.threads.rows import SqlCall
from cuaderno.upstream.serde import Ranges, Serde

# MERGED: threads.numbering
# Give messages the numbers under which they are stored, without asking Postgres for the ones it has.
#
# A message is known by its content alone, so one that was changed in place is a new version. What is known
# holds for one `revision` of the thread, which every change to its messages or its transcript replaces.


_ID_CHARS = 256
_SPARE = 200
"""How many messages beyond the state's stay known: those of parallel tasks and of sub-agents."""
_MOST_UNLISTED = 5_000
"""The same for a save without the root graph's `messages`, which doesn't show how large the state is."""


def stored_id(message_id: str) -> str:
    """A message's id in the transcript."""
    fits = len(message_id) <= _ID_CHARS and storable(message_id) == message_id
    return message_id if fits else hashlib.sha256(message_id.encode("utf-8", "surrogatepass")).hexdigest()


class PackedMessages:
    """A list of messages, ready to store. `listed` enters them in the transcript."""

    def __init__(self, serde: Serde, messages: Sequence[BaseMessage], *, listed: bool) -> None:
        self.bodies: dict[bytes, bytes] = {}
        """In order, by digest."""
        self.versions: dict[str, bytes] = {}
        """The digest for each id that is listed."""
        self.human: dict[str, BaseMessage] = {
            m.id: m for m in messages if listed and m.id and m.type == "human"
        }
        repeats: dict[bytes, int] = {}
        for message in messages:
            body = serde.pack(message)
            repeats[body] = repeat = repeats.get(body, 0) + 1  # Without ids, "yes" twice is two messages.
            digest = hashlib.sha256(b"%d " % repeat + body).digest()[:16]
            self.bodies[digest] = body
            if listed:
                self.versions[message.id or digest.hex()] = digest


@dataclass(frozen=True)
class KnownMessages:
    revision: uuid.UUID
    last: int
    """The highest number."""
    numbers: dict[bytes, int] = field(default_factory=dict)
    """Of some of the stored messages, by digest."""
    versions: dict[str, bytes] = field(default_factory=dict)
    """Of some of the transcript's entries."""

    def ranges(self, packed: PackedMessages) -> Ranges:
        return Ranges.of([self.numbers[digest] for digest in packed.bodies])

    def lacking(self, lists: Sequence[PackedMessages]) -> dict[bytes, bytes]:
        return {d: body for packed in lists for d, body in packed.bodies.items() if d not in self.numbers}

    def rewrites_a_person(self, lists: Sequence[PackedMessages]) -> bool:
        """Whether a human message that is known to be listed has a new version."""
        pairs = ((self.versions.get(id), packed.versions[id]) for packed in lists for id in packed.human)
        return any(old not in (None, new) for old, new in pairs)

    def storing(
        self, thread_id: str, lists: Sequence[PackedMessages]
    ) -> tuple[list[SqlCall], "KnownMessages"]:
        """What stores the messages that aren't known, and what is known once that is committed."""
        new = self.lacking(lists)
        versions = {id: digest for packed in lists for id, digest in packed.versions.items()}
        changed = {
            stored_id(id): digest for id, digest in versions.items() if self.versions.get(id) != digest
        }
        if not new and not changed:
            return [], self
        numbers = self.numbers | {digest: n for n, digest in enumerate(new, self.last + 1)}
        held = sum(len(packed.bodies) for packed in lists)
        if len(numbers) > held + (_SPARE if versions else len(self.versions) + _MOST_UNLISTED):
            numbers = {digest: numbers[digest] for packed in lists for digest in packed.bodies}
        after = KnownMessages(uuid.uuid4(), self.last + len(new), numbers, versions or self.versions)
        listed = {id: numbers[digest] for id, digest in changed.items()}
        return [rows.store_messages(thread_id, after.revision, self.last, new, listed)], after


def look_up(
    connection: Connection, thread_id: str, lists: Sequence[PackedMessages], known: KnownMessages | None
) -> KnownMessages:
    """All that there is to know about these messages. The caller holds the thread's lock."""
    [now] = connection.execute(
        """SELECT revision,
                  (SELECT coalesce(max(number), 0) FROM cuaderno.messages WHERE thread_id = %(id)s) AS last
           FROM cuaderno.threads WHERE id = %(id)s""",
        {"id": thread_id},
    )
    if known is None or known.revision != now["revision"]:
        known = KnownMessages(**now)
    found = connection.execute(
        "SELECT digest, number FROM cuaderno.messages WHERE thread_id = %s AND digest = ANY(%b)",
        [thread_id, [*known.lacking(lists)]],
    )
    numbers = known.numbers | {row["digest"]: row["number"] for row in found}
    return KnownMessages(known.revision, known.last, numbers, known.versions)


# MERGED: threads.transcript
# Messages, each stored once, and the transcript that lists them. Writers hold the thread's lock.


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
    lists = [PackedMessages(serde, messages, listed=True)]
    storing, _ = look_up(connection, thread_id, lists, None).storing(thread_id, lists)
    rows.call(connection, *storing)


def rewritten(
    connection: Connection,
    serde: Serde,
    thread_id: str,
    lists: Sequence[PackedMessages],
    known: KnownMessages | None = None,
) -> list[tuple[str, str]]:
    """The old and the new text of each human message whose text these lists are about to change."""
    new = {
        stored_id(id): (packed.versions[id], message)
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
        {"thread": thread_id, "ids": [stored_id(message_id) for message_id in message_ids]},
    )


def date(connection: Connection, thread_id: str, ids: Sequence[str], at: datetime, *, anew: bool) -> None:
    """Date those of the messages that this transaction has added, or with `anew`, all of them."""
    connection.execute(
        """UPDATE cuaderno.transcript SET created_at = %s
           WHERE thread_id = %s AND message_id = ANY(%s) AND (%s OR created_at = now())""",
        [at, thread_id, list(map(stored_id, ids)), anew],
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
        if found := connection.execute(query, [thread_id, stored_id(str(after))]).fetchone():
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
        [thread_id, None if message_id is None else stored_id(str(message_id))],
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
    known = {row["message_id"] for row in connection.execute(query, [thread_id, list(map(stored_id, ids))])}
    return [id for id in ids if stored_id(id) in known]


def length(connection: Connection, thread_id: str) -> int:
    query = "SELECT count(*) FROM cuaderno.transcript WHERE thread_id = %s"
    return int(connection.execute(query, [thread_id]).fetchall()[0]["count"])


def last_added(connection: Connection, thread_id: str) -> datetime | None:
    query = "SELECT created_at FROM cuaderno.transcript WHERE thread_id = %s ORDER BY position DESC LIMIT 1"
    return next((row["created_at"].astimezone(UTC) for row in connection.execute(query, [thread_id])), None)


# MERGED: threads.loader
# Put a thread's messages back in place of their numbers.


class MessageLoader:
    """Reads each message once, however many of the checkpoints that it is given refer to it."""

    def __init__(self, serde: Serde, thread_id: str) -> None:
        self._serde, self._thread_id = serde, thread_id
        self._loaded: dict[int, BaseMessage] = {}

    def checkpoint(self, connection: Connection, saved: CheckpointTuple) -> CheckpointTuple:
        stored = saved.checkpoint["channel_values"]
        values = dict(zip(stored, self.values(connection, [*stored.values()]), strict=True))
        writes = self.writes(connection, saved.pending_writes or [])
        return saved._replace(checkpoint=saved.checkpoint | {"channel_values": values}, pending_writes=writes)

    def writes(self, connection: Connection, writes: Sequence[PendingWrite]) -> list[PendingWrite]:
        values = self.values(connection, [value for _, _, value in writes])
        return [(task, name, value) for (task, name, _), value in zip(writes, values, strict=True)]

    def values(self, connection: Connection, values: Sequence[Any]) -> list[Any]:
        wanted = {number for value in values if isinstance(value, Ranges) for number in value.numbers()}
        if missing := wanted - self._loaded.keys():
            bodies = load(connection, self._thread_id, missing)
            self._loaded |= {number: self._serde.unpack(body) for number, body in bodies.items()}
        return [
            [self._loaded[number] for number in value.numbers()] if isinstance(value, Ranges) else value
            for value in values
        ]


# MERGED: threads.words
# What people said to a thread, kept apart from messages that merely have the human type.


_WORD = re.compile(r"[^\s\u3000-\u9fff\uff00-\uffef]+|\S")
_GAPS = re.compile(r"…(?:\s*+…)+")


def words_in(given: object) -> list[str]:
    """The user's texts in a graph's input."""
    if isinstance(given, Command):
        return [*_strings(given.resume), *words_in(given.update)]
    messages = given.get("messages") if isinstance(given, Mapping) else getattr(given, "messages", None)
    return [str(message.text) for message in as_messages(messages or []) if isinstance(message, HumanMessage)]


def _strings(answer: object) -> list[str]:
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, list | tuple):
        return [text for part in answer for text in _strings(part)]
    return [answer] if isinstance(answer, str) else []


def storable_words(spoken: Iterable[str]) -> list[str]:
    return [storable(text) for text in spoken if text]


def record_words(connection: Connection, thread_id: str, spoken: Iterable[str], role: Role) -> None:
    rows.call(connection, rows.record_words(thread_id, storable_words(spoken), role))


def record_past_words(connection: Connection, thread_id: str, spoken: Iterable[str], at: datetime) -> None:
    """As a person's, a microsecond apart, so that they keep their order, within a call and across calls."""
    said = list(dict.fromkeys(reversed(storable_words(spoken))))[::-1]
    connection.execute(
        """INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
           SELECT %(thread)s, digest, text, true, interval '1 microsecond' * n + (
               SELECT coalesce(max(created_at), %(at)s) FROM cuaderno.person_words
               WHERE thread_id = %(thread)s AND created_at BETWEEN %(at)s AND %(at)s + interval '1 s')
           FROM unnest(%(digests)s::bytea[], %(texts)s::text[]) WITH ORDINALITY AS given (digest, text, n)
           ON CONFLICT (thread_id, digest) DO UPDATE
           SET confirmed = true, created_at = greatest(person_words.created_at, excluded.created_at)""",
        {"thread": thread_id, "at": at, "digests": list(map(_words_digest, said)), "texts": said},
    )


def redact_words(connection: Connection, thread_id: str, rewritten: Iterable[tuple[str, str]]) -> None:
    """What a message has lost, as by redaction, goes here too. What it has gained is no person's."""
    for old, new in rewritten:
        kept = set(_WORD.findall(new))
        left = _WORD.sub(lambda word: word[0] if word[0] in kept else "…", old)  # noqa: B023 - used at once.
        left = storable(_GAPS.sub("…", left))
        connection.execute(
            """WITH old AS (
                   DELETE FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s RETURNING *)
               INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
               SELECT thread_id, %s, %s, confirmed, created_at FROM old ON CONFLICT DO NOTHING""",
            [thread_id, _words_digest(old), _words_digest(left), left],
        )


def has_words(connection: Connection, thread_id: str, spoken: Iterable[str]) -> bool:
    """Whether a person said one of these."""
    query = "SELECT FROM cuaderno.person_words WHERE thread_id = %s AND digest = ANY(%s::bytea[])"
    return connection.execute(query, [thread_id, list(map(_words_digest, spoken))]).rowcount > 0


def when_said(connection: Connection, thread_id: str, text: str) -> datetime | None:
    """When a person last said this, if one did."""
    query = "SELECT created_at FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s AND confirmed"
    row = connection.execute(query, [thread_id, _words_digest(text)]).fetchone()
    return row["created_at"].astimezone(UTC) if row else None


def _words_digest(text: str) -> bytes:
    """As `cuaderno.record_words` has it."""
    return hashlib.sha256(storable(text).encode()).digest()[:16]


def read_words(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people said, oldest first, each with when it was last said."""
    query = "SELECT text, created_at FROM cuaderno.person_words WHERE thread_id = %s AND confirmed ORDER BY 2"
    return [
        (row["text"], row["created_at"].astimezone(UTC)) for row in connection.execute(query, [thread_id])
    ]


# MERGED: threads.latest
# The end of a thread, within a fixed size. A text that is larger by itself is passed over.


LATEST_BYTES, LATEST_ROWS = 500_000, 1_000

_WITHIN = f"""SELECT * FROM (
    SELECT *, sum(size) OVER (ORDER BY at DESC ROWS UNBOUNDED PRECEDING) AS used
    FROM ({{}} ORDER BY at DESC LIMIT {LATEST_ROWS}) AS latest WHERE size <= {LATEST_BYTES}
) AS summed WHERE used <= {LATEST_BYTES} ORDER BY at"""


def latest_bodies(connection: Connection, thread_id: str) -> list[bytes]:
    """The bodies of the transcript's latest messages, in order."""
    listed = """SELECT position AS at, body, octet_length(body) AS size
                FROM cuaderno.transcript JOIN cuaderno.messages USING (thread_id, number)
                WHERE thread_id = %s"""
    return [row["body"] for row in connection.execute(_WITHIN.format(listed), [thread_id], binary=True)]


def latest_words(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people last said, oldest first, each with when."""
    listed = """SELECT created_at AS at, text, octet_length(text) AS size
                FROM cuaderno.person_words WHERE thread_id = %s AND confirmed"""
    found = connection.execute(_WITHIN.format(listed), [thread_id])
    return [(row["text"], row["at"].astimezone(UTC)) for row in found]
