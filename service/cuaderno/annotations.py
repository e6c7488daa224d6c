"""Annotations, which are people's private notes on messages, and their table.

An agent may add one, and can never read one. No module that builds a model's input may import this one.
"""

import json
import re
import secrets
from itertools import islice
from typing import Any, get_args

from langchain_core.messages import AIMessage, BaseMessage

from cuaderno.core import labels
from cuaderno.core.errors import Conflict, InvalidInput, NotFound
from cuaderno.core.labels import Actor
from cuaderno.core.text import checked, storable
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import having_all
from cuaderno.store.index import checked_query
from cuaderno.threads import rows, transcript
from cuaderno.threads.address import Address
from cuaderno.types import Annotation, AnnotationOrigin
from cuaderno.upstream.serde import Serde

TEXT_CHARS = 10_000
_EXCERPT_CHARS = 120
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_OWN = "id = %(id)s AND thread_id IN (SELECT id FROM cuaderno.threads WHERE scope = %(scope)s)"
_SELECT = """SELECT a.id, a.text, t.name AS thread, message_id, excerpt, origin, done, a.created_at
             FROM cuaderno.threads AS t JOIN cuaderno.annotations AS a ON a.thread_id = t.id
             JOIN cuaderno.transcript USING (thread_id, message_id)
             WHERE t.scope = %s AND t.id = coalesce(%s, t.id) AND a.id = coalesce(%s, a.id)
             ORDER BY t.created_at, t.id, position, a.created_at"""


def add(
    database: Database,
    serde: Serde,
    address: Address,
    text: str,
    message_id: str | None,
    origin: AnnotationOrigin,
    id: str | None,
) -> Annotation:
    """Pin `text` to a message, by default the thread's last. The same `id` again adds nothing."""
    if origin not in get_args(AnnotationOrigin):
        raise InvalidInput(
            f"An origin is one of {', '.join(get_args(AnnotationOrigin))}, not {origin!r:.40}."
        )
    text, id = _text(text), secrets.token_hex(6) if id is None else id
    if not isinstance(id, str) or not _ID.fullmatch(id):
        raise InvalidInput(f"An annotation's id has 1 to 64 ASCII letters, digits, - or _; not {id!r:.80}.")
    origin = origin if address.actor.role == "person" else "agent"

    def insert(connection: Connection, row: rows.ThreadRow | None) -> Annotation:
        for known in _select(connection, address.actor, None, id):
            # Only to the caller who wrote it, since an agent may read no other.
            if (known.thread, known.text, known.origin) != (address.name, text, origin):
                raise Conflict(f"This scope has another annotation with the id {id!r}.")
            return known
        found = transcript.one(connection, serde, address.id, message_id) if row else None
        if found is None:
            which = "no message yet" if message_id is None else f"no message with the id {message_id!r:.80}"
            raise NotFound(f"The thread {address.name!r} has {which}.")
        rows.claim(connection, row, address)
        connection.execute(
            """INSERT INTO cuaderno.annotations (thread_id, id, message_id, excerpt, text, origin)
               VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
            [address.id, id, found[0], _excerpt(found[1]), text, origin],
        )
        return _select(connection, address.actor, address.id, id)[0]

    return rows.locked(database, address.id, insert, "annotate")


def listed(
    database: Database, actor: Actor, thread_id: str | None, query: str | None, page: slice
) -> list[Annotation]:
    """A thread's annotations, or the scope's, in timeline order.

    A `query` keeps those that have all its words, whatever their accents and case.
    """
    actor.require_person("read annotations")
    matches = having_all(checked_query(query or ""))

    def has_the_words(row: dict[str, Any]) -> bool:
        return matches(f"{row['text']} {row['excerpt']}")

    def read(connection: Connection) -> list[Annotation]:
        with connection.cursor("annotations") as found:  # Fetched as far as the page goes.
            found.execute(_SELECT, [labels.path(actor.labels), thread_id, None])
            return [Annotation(**row) for row in islice(filter(has_the_words, found), page.start, page.stop)]

    return database.retrying(read)


def edit(database: Database, actor: Actor, id: str, text: str | None, done: bool | None) -> Annotation:
    actor.require_person("change an annotation")
    change = (
        "UPDATE cuaderno.annotations SET text = coalesce(%(text)s, text), done = coalesce(%(done)s, done)"
    )

    def save(connection: Connection) -> Annotation:
        _change(connection, actor, id, change, text=None if text is None else _text(text), done=done)
        return _select(connection, actor, None, id)[0]

    return database.retrying(save)


def delete(database: Database, actor: Actor, id: str) -> None:
    actor.require_person("delete an annotation")
    database.once(lambda connection: _change(connection, actor, id, "DELETE FROM cuaderno.annotations"))


def _change(connection: Connection, actor: Actor, id: str, statement: str, **values: object) -> None:
    values |= {"id": storable(str(id)), "scope": labels.path(actor.labels)}
    if not connection.execute(f"{statement} WHERE {_OWN}", values).rowcount:
        raise NotFound(f"This scope has no annotation {id!r:.40}.")


def _text(text: str) -> str:
    return storable(checked(text, "An annotation", TEXT_CHARS))


def _excerpt(message: BaseMessage) -> str:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    said = [
        str(message.text),
        *(f"{c['name']}({json.dumps(c['args'], ensure_ascii=False, default=str)})" for c in calls),
    ]
    whole = " ".join(" ".join(part[: 4 * _EXCERPT_CHARS] for part in said).split())
    return storable(whole if len(whole) <= _EXCERPT_CHARS else f"{whole[: _EXCERPT_CHARS - 1]}…")


def _select(
    connection: Connection, actor: Actor, thread_id: str | None, id: str | None = None
) -> list[Annotation]:
    return [
        Annotation(**row) for row in connection.execute(_SELECT, [labels.path(actor.labels), thread_id, id])
    ]
