"""The SQL of what was said in a thread. Writers hold the thread's lock.

`cuaderno.messages` has each version of each message once, under a number, and checkpoints hold those numbers.
`cuaderno.transcript` lists the root graph's messages in order. `cuaderno.person_words` has what people said,
apart from messages that merely have the human type.
"""

import hashlib
import re
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages
from langgraph.types import Command

from cuaderno.core import labels
from cuaderno.core.errors import InvalidInput, NotFound, UnreadableState
from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import functions, rows
from cuaderno.threads.address import Address
from cuaderno.threads.functions import SqlCall
from cuaderno.upstream.serde import Ranges, Serde

_ID_CHARS = 256
_PAGE = 500
_OPENING_MESSAGES, _OPENING_BYTES, _OPENING_CHARS = 10, 100_000, 200
_LATEST_BYTES, _LATEST_ROWS = 500_000, 1_000
_SPARE = 200
"""How many messages beyond the state's stay known: those of parallel tasks and of sub-agents."""
_MOST_UNLISTED = 5_000
"""The same for a save without the root graph's `messages`, which doesn't show how large the state is."""

_LISTED = "cuaderno.transcript JOIN cuaderno.messages USING (thread_id, number)"
_LATEST = f"""SELECT * FROM (
    SELECT *, sum(size) OVER (ORDER BY at DESC ROWS UNBOUNDED PRECEDING) AS used
    FROM ({{}} ORDER BY at DESC LIMIT {_LATEST_ROWS}) AS latest WHERE size <= {_LATEST_BYTES}
) AS summed WHERE used <= {_LATEST_BYTES} ORDER BY at"""
"""Of a query with `at` and `size`, the last rows that fit. One that is too large by itself is passed over."""

_WORD = re.compile(r"[^\s\u3000-\u9fff\uff00-\uffef]+|\S")
_GAPS = re.compile(r"…(?:\s*+…)+")


def stored_id(message_id: str) -> str:
    """A message's id in the transcript: its own, or a hash of one that is too long or can't be stored."""
    fits = len(message_id) <= _ID_CHARS and storable(message_id) == message_id
    return message_id if fits else hashlib.sha256(message_id.encode("utf-8", "surrogatepass")).hexdigest()


def checked_messages(given: Any) -> list[BaseMessage]:
    """The messages in a list, or the one message, in any form that LangChain reads."""
    try:
        return convert_to_messages(given if isinstance(given, list) else [given])
    except (ValueError, NotImplementedError, KeyError, TypeError, AttributeError) as error:
        raise InvalidInput(f"Not a list of messages: {str(error).splitlines()[0]:.300}") from None


def as_messages(value: Any) -> list[BaseMessage]:
    """The messages in a write to a `messages` channel; none if it holds something else."""
    try:
        return checked_messages(value)
    except InvalidInput:
        return []


# Reading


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
        query = f"""SELECT position, message_id, body FROM {_LISTED}
                    WHERE thread_id = %s AND position > %s ORDER BY position LIMIT %s"""
        size = _PAGE if limit is None else min(limit, _PAGE)
        return connection.execute(query, [thread_id, position, size], binary=True).fetchall()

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
        f"""SELECT message_id, body FROM {_LISTED}
            WHERE thread_id = %s AND message_id = coalesce(%s, message_id) ORDER BY position DESC LIMIT 1""",
        [thread_id, None if message_id is None else stored_id(str(message_id))],
    ).fetchone()
    return (row["message_id"], serde.to_show().unpack(row["body"])) if row else None


def opening(connection: Connection, serde: Serde, thread_id: str) -> str | None:
    """The start of a user's first words, if they are among the first messages. Large ones aren't read."""
    found = connection.execute(
        """SELECT body
           FROM (SELECT * FROM cuaderno.transcript WHERE thread_id = %s ORDER BY position LIMIT %s) t
           JOIN cuaderno.messages USING (thread_id, number) WHERE length(body) <= %s ORDER BY position""",
        [thread_id, _OPENING_MESSAGES, _OPENING_BYTES],
        binary=True,
    )
    for row in found:
        with suppress(UnreadableState):
            message = serde.to_show().unpack(row["body"])
            if isinstance(message, HumanMessage) and (words := message.text.split()):
                return " ".join(words)[:_OPENING_CHARS]
    return None


def latest_bodies(connection: Connection, thread_id: str) -> list[bytes]:
    """The transcript's latest messages, packed and in order, up to a fixed size."""
    listed = f"SELECT position AS at, body, octet_length(body) AS size FROM {_LISTED} WHERE thread_id = %s"
    return [row["body"] for row in connection.execute(_LATEST.format(listed), [thread_id], binary=True)]


def bodies(connection: Connection, thread_id: str, numbers: Collection[int]) -> dict[int, bytes]:
    """The stored messages with these numbers, packed. One that is gone is left out."""
    query = "SELECT number, body FROM cuaderno.messages WHERE thread_id = %s AND number = ANY(%s::int[])"
    found = connection.execute(query, [thread_id, f"{{{','.join(map(str, numbers))}}}"], binary=True)
    return {row["number"]: row["body"] for row in found}


def excerpts(
    connection: Connection, thread_id: str, number: int, starts: list[int], sizes: list[int]
) -> list[bytes]:
    """Parts of a packed message. Postgres decompresses it once, and only as far as the last part."""
    found = connection.execute(
        """WITH start AS MATERIALIZED (
               SELECT substring(body FOR %s) AS bytes FROM cuaderno.messages
               WHERE thread_id = %s AND number = %s)
           SELECT substring(bytes FROM at + 1 FOR size) AS part
           FROM start, unnest(%s::int[], %s::int[]) WITH ORDINALITY AS span (at, size, n) ORDER BY n""",
        [max(starts) + max(sizes), thread_id, number, starts, sizes],
        binary=True,
    )
    return [row["part"] for row in found]


def among(connection: Connection, thread_id: str, ids: Sequence[str]) -> list[str]:
    """Those of the message ids that the transcript has."""
    query = "SELECT message_id FROM cuaderno.transcript WHERE thread_id = %s AND message_id = ANY(%s)"
    known = {row["message_id"] for row in connection.execute(query, [thread_id, list(map(stored_id, ids))])}
    return [id for id in ids if stored_id(id) in known]


def length(connection: Connection, thread_id: str) -> int:
    query = "SELECT count(*) FROM cuaderno.transcript WHERE thread_id = %s"
    return int(connection.execute(query, [thread_id]).fetchall()[0]["count"])


def last_added(connection: Connection, thread_id: str) -> datetime | None:
    """The date of the transcript's last message."""
    query = "SELECT created_at FROM cuaderno.transcript WHERE thread_id = %s ORDER BY position DESC LIMIT 1"
    return next((row["created_at"].astimezone(UTC) for row in connection.execute(query, [thread_id])), None)


# Storing


class PackedMessages:
    """A list of messages, ready to store. With `listed`, they enter the transcript too.

    A message is known by its content alone, so one that was changed in place is a new version.
    """

    def __init__(self, serde: Serde, messages: Sequence[BaseMessage], *, listed: bool) -> None:
        self.bodies: dict[bytes, bytes] = {}
        """In order, by digest."""
        self.versions: dict[str, bytes] = {}
        """The digest for each id that is listed."""
        self.human: dict[str, BaseMessage] = {}
        """The human messages among those, by id."""
        repeats: dict[bytes, int] = {}
        for message in messages:
            body = serde.pack(message)
            repeats[body] = repeat = repeats.get(body, 0) + 1  # Without ids, "yes" twice is two messages.
            digest = hashlib.sha256(b"%d %b" % (repeat, body)).digest()[:16]
            self.bodies[digest] = body
            if listed:
                self.versions[message.id or digest.hex()] = digest
                if message.id and message.type == "human":
                    self.human[message.id] = message


@dataclass(frozen=True)
class KnownMessages:
    """What a process knows of a thread's stored messages, so that it can number more without asking.

    It holds for one `revision` of the thread, which every change to its messages or its transcript replaces.
    """

    revision: uuid.UUID
    last: int
    """The highest number."""
    numbers: dict[bytes, int] = field(default_factory=dict)
    """Of some of the stored messages, by digest."""
    versions: dict[str, bytes] = field(default_factory=dict)
    """The digests of some of the listed messages, by id."""

    def ranges(self, packed: PackedMessages) -> Ranges:
        return Ranges.of([self.numbers[digest] for digest in packed.bodies])

    def lacking(self, lists: Sequence[PackedMessages]) -> dict[bytes, bytes]:
        """The bodies in these lists that aren't known to be stored, by digest."""
        return {d: body for packed in lists for d, body in packed.bodies.items() if d not in self.numbers}

    def rewrites_a_person(self, lists: Sequence[PackedMessages]) -> bool:
        """Whether a human message that is known to be listed has a new version."""
        pairs = ((self.versions.get(id), packed.versions[id]) for packed in lists for id in packed.human)
        return any(old not in (None, new) for old, new in pairs)

    def storing(
        self, thread_id: str, lists: Sequence[PackedMessages]
    ) -> tuple[list[SqlCall], "KnownMessages"]:
        """The call that stores and lists what is new in these lists, and what is known after its commit."""
        new = self.lacking(lists)
        versions = {id: digest for packed in lists for id, digest in packed.versions.items()}
        changed = {stored_id(id): d for id, d in versions.items() if self.versions.get(id) != d}
        if not new and not changed:
            return [], self
        numbers = self.numbers | {digest: n for n, digest in enumerate(new, self.last + 1)}
        held = sum(len(packed.bodies) for packed in lists)
        if len(numbers) > held + (_SPARE if versions else len(self.versions) + _MOST_UNLISTED):
            numbers = {digest: numbers[digest] for packed in lists for digest in packed.bodies}
        after = KnownMessages(uuid.uuid4(), self.last + len(new), numbers, versions or self.versions)
        arrays = [*new], [*new.values()], [*changed], [numbers[digest] for digest in changed.values()]
        call = SqlCall("store_messages", thread_id, after.revision, self.last, *(a or None for a in arrays))
        return [call], after


def look_up(
    connection: Connection,
    thread_id: str,
    lists: Sequence[PackedMessages],
    known: KnownMessages | None = None,
) -> KnownMessages:
    """`known` if it still holds, with the numbers of all messages in these lists that are stored."""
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


def store(connection: Connection, thread_id: str, packed: PackedMessages) -> None:
    """Store the messages that are new, and if they are `listed`, enter them in the transcript."""
    storing, _ = look_up(connection, thread_id, [packed]).storing(thread_id, [packed])
    functions.call(connection, *storing)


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
    if not new:
        return []
    found = connection.execute(
        """SELECT message_id, body FROM unnest(%s::text[], %b::bytea[]) AS new (message_id, digest)
           JOIN cuaderno.transcript USING (message_id) JOIN cuaderno.messages USING (thread_id, number)
           WHERE thread_id = %s AND messages.digest <> new.digest""",
        [[*new], [digest for digest, _ in new.values()], thread_id],
    )
    texts = [(str(serde.unpack(row["body"]).text), str(new[row["message_id"]][1].text)) for row in found]
    return [(old, text) for old, text in texts if old != text]


def put_first(connection: Connection, thread_id: str, message_ids: list[str]) -> None:
    """Move these messages, in this order, before all others, where positions are negative."""
    connection.execute(
        """UPDATE cuaderno.transcript SET position = n - cardinality(%(ids)s::text[]) - 1
           FROM unnest(%(ids)s::text[]) WITH ORDINALITY AS given (id, n)
           WHERE thread_id = %(thread)s AND message_id = id""",
        {"thread": thread_id, "ids": list(map(stored_id, message_ids))},
    )


def date(connection: Connection, thread_id: str, ids: Sequence[str], at: datetime, *, anew: bool) -> None:
    """Date those of the messages that this transaction has added, or with `anew`, all of them."""
    connection.execute(
        """UPDATE cuaderno.transcript SET created_at = %s
           WHERE thread_id = %s AND message_id = ANY(%s) AND (%s OR created_at = now())""",
        [at, thread_id, list(map(stored_id, ids)), anew],
    )


def drop_unlisted(connection: Connection, thread_id: str, but: Iterable[int]) -> None:
    """Delete the stored messages that aren't in the transcript, but for those with these numbers."""
    rows.revise(connection, thread_id)
    connection.execute(
        """DELETE FROM cuaderno.messages WHERE thread_id = %(thread)s AND number NOT IN (
               SELECT number FROM cuaderno.transcript WHERE thread_id = %(thread)s
               UNION ALL SELECT unnest(%(used)s::int[]))""",
        {"thread": thread_id, "used": list(but)},
    )


# What people said


def words_in(given: object) -> list[str]:
    """The user's texts in a graph's input, as they can be stored."""

    def strings(answer: object) -> list[str]:
        if isinstance(answer, Mapping):
            answer = list(answer.values())
        if isinstance(answer, list | tuple):
            return [text for part in answer for text in strings(part)]
        return [storable(answer)] if isinstance(answer, str) and answer else []

    if isinstance(given, Command):
        return [*strings(given.resume), *words_in(given.update)]
    messages = given.get("messages") if isinstance(given, Mapping) else getattr(given, "messages", None)
    return strings([str(m.text) for m in as_messages(messages or []) if isinstance(m, HumanMessage)])


def record_words(connection: Connection, thread_id: str, words: list[str], role: Role) -> None:
    """Keep these texts as a person's, said now, unless the role is an agent's."""
    functions.call(connection, SqlCall("record_words", thread_id, words, role))


def record_past_words(connection: Connection, thread_id: str, words: list[str], at: datetime) -> None:
    """Keep these texts as a person's, said at that time. A microsecond between them keeps their order."""
    said = list(dict.fromkeys(reversed(words)))[::-1]
    connection.execute(
        """INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
           SELECT %(thread)s, digest, text, true, interval '1 microsecond' * n + (
               SELECT coalesce(max(created_at), %(at)s) FROM cuaderno.person_words
               WHERE thread_id = %(thread)s AND created_at BETWEEN %(at)s AND %(at)s + interval '1 s')
           FROM unnest(%(digests)s::bytea[], %(texts)s::text[]) WITH ORDINALITY AS given (digest, text, n)
           ON CONFLICT (thread_id, digest) DO UPDATE
           SET confirmed = true, created_at = greatest(person_words.created_at, excluded.created_at)""",
        {"thread": thread_id, "at": at, "digests": list(map(_digest, said)), "texts": said},
    )


def settle_words(address: Address, checkpoint_id: str | None = None) -> SqlCall:
    """Say that the address's role sent the inputs so far, and any up to that checkpoint still to be saved."""
    return SqlCall("settle_words", address.id, address.actor.role, checkpoint_id)


def claim_inputs(database: Database, address: Address, checkpoint_id: str | None) -> None:
    """Make a thread that a plain invoke has started its scope's, and say who sent its inputs."""
    settle = settle_words(address, checkpoint_id)

    def claim(connection: Connection, row: rows.ThreadRow | None) -> None:
        rows.claim(connection, row, address)
        functions.call(connection, settle)

    gate = rows.admit(address.id, None, labels.path(address.actor.labels))
    if functions.call_at_once(database, gate, settle) is None:
        rows.locked(database, address.id, claim)


def redact_words(connection: Connection, thread_id: str, texts: Iterable[tuple[str, str]]) -> None:
    """Take from a person's words what their messages have lost, given each one's old and new text.

    What a message has gained is no person's.
    """
    for old, new in texts:
        kept = set(_WORD.findall(new))
        left = _WORD.sub(lambda word: word[0] if word[0] in kept else "…", old)  # noqa: B023 - used at once.
        left = storable(_GAPS.sub("…", left))
        connection.execute(
            """WITH old AS (
                   DELETE FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s RETURNING *)
               INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
               SELECT thread_id, %s, %s, confirmed, created_at FROM old ON CONFLICT DO NOTHING""",
            [thread_id, _digest(old), _digest(left), left],
        )


def has_words(connection: Connection, thread_id: str, texts: Iterable[str]) -> bool:
    """Whether a person said one of these texts in the thread."""
    query = "SELECT FROM cuaderno.person_words WHERE thread_id = %s AND digest = ANY(%s::bytea[])"
    return connection.execute(query, [thread_id, list(map(_digest, texts))]).rowcount > 0


def when_said(connection: Connection, thread_id: str, text: str) -> datetime | None:
    """When a person last said this text in the thread, if one did."""
    query = "SELECT created_at FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s AND confirmed"
    row = connection.execute(query, [thread_id, _digest(text)]).fetchone()
    return row["created_at"].astimezone(UTC) if row else None


def read_words(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people said, oldest first, each with when it was last said."""
    query = "SELECT text, created_at FROM cuaderno.person_words WHERE thread_id = %s AND confirmed ORDER BY 2"
    found = connection.execute(query, [thread_id])
    return [(row["text"], row["created_at"].astimezone(UTC)) for row in found]


def latest_words(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """The end of `read_words`, up to a fixed size."""
    listed = """SELECT created_at AS at, text, octet_length(text) AS size
                FROM cuaderno.person_words WHERE thread_id = %s AND confirmed"""
    found = connection.execute(_LATEST.format(listed), [thread_id])
    return [(row["text"], row["at"].astimezone(UTC)) for row in found]


def _digest(text: str) -> bytes:
    """The key of a person's text, as `cuaderno.record_words` computes it."""
    return hashlib.sha256(storable(text).encode()).digest()[:16]
