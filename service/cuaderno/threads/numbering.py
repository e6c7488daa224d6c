"""Give messages the numbers under which they are stored, without asking Postgres for the ones it has.

A message is known by its content alone, so one that was changed in place is a new version. What is known
holds for one `revision` of the thread, which every change to its messages or its transcript replaces.
"""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage

from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads import functions
from cuaderno.threads.functions import SqlCall
from cuaderno.upstream.serde import Ranges, Serde

_ID_CHARS = 256
_SPARE = 200
"""How many messages beyond the state's stay known: those of parallel tasks and of sub-agents."""
_MOST_UNLISTED = 5_000
"""The same for a save without the root graph's `messages`, which doesn't show how large the state is."""


def key(message_id: str) -> str:
    """A message's id in the transcript."""
    fits = len(message_id) <= _ID_CHARS and storable(message_id) == message_id
    return message_id if fits else hashlib.sha256(message_id.encode("utf-8", "surrogatepass")).hexdigest()


class Packed:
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
class Known:
    revision: uuid.UUID
    last: int
    """The highest number."""
    numbers: dict[bytes, int] = field(default_factory=dict)
    """Of some of the stored messages, by digest."""
    versions: dict[str, bytes] = field(default_factory=dict)
    """Of some of the transcript's entries."""

    def ranges(self, packed: Packed) -> Ranges:
        return Ranges.of([self.numbers[digest] for digest in packed.bodies])

    def lacking(self, lists: Sequence[Packed]) -> dict[bytes, bytes]:
        return {d: body for packed in lists for d, body in packed.bodies.items() if d not in self.numbers}

    def rewrites_a_person(self, lists: Sequence[Packed]) -> bool:
        """Whether a human message that is known to be listed has a new version."""
        pairs = ((self.versions.get(id), packed.versions[id]) for packed in lists for id in packed.human)
        return any(old not in (None, new) for old, new in pairs)

    def storing(self, thread_id: str, lists: Sequence[Packed]) -> tuple[list[SqlCall], "Known"]:
        """What stores the messages that aren't known, and what is known once that is committed."""
        new = self.lacking(lists)
        versions = {id: digest for packed in lists for id, digest in packed.versions.items()}
        changed = {key(id): digest for id, digest in versions.items() if self.versions.get(id) != digest}
        if not new and not changed:
            return [], self
        numbers = self.numbers | {digest: n for n, digest in enumerate(new, self.last + 1)}
        held = sum(len(packed.bodies) for packed in lists)
        if len(numbers) > held + (_SPARE if versions else len(self.versions) + _MOST_UNLISTED):
            numbers = {digest: numbers[digest] for packed in lists for digest in packed.bodies}
        after = Known(uuid.uuid4(), self.last + len(new), numbers, versions or self.versions)
        listed = {id: numbers[digest] for id, digest in changed.items()}
        return [functions.store_messages(thread_id, after.revision, self.last, new, listed)], after


def looked_up(connection: Connection, thread_id: str, lists: Sequence[Packed], known: Known | None) -> Known:
    """All that there is to know about these messages. The caller holds the thread's lock."""
    [now] = connection.execute(
        """SELECT revision,
                  (SELECT coalesce(max(number), 0) FROM cuaderno.messages WHERE thread_id = %(id)s) AS last
           FROM cuaderno.threads WHERE id = %(id)s""",
        {"id": thread_id},
    )
    if known is None or known.revision != now["revision"]:
        known = Known(**now)
    found = connection.execute(
        "SELECT digest, number FROM cuaderno.messages WHERE thread_id = %s AND digest = ANY(%b)",
        [thread_id, [*known.lacking(lists)]],
    )
    numbers = known.numbers | {row["digest"]: row["number"] for row in found}
    return Known(known.revision, known.last, numbers, known.versions)
