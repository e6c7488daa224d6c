"""The SQL of the index of conversations. Whoever writes a thread's entries holds the thread's lock."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from cuaderno.conversations.encoding import IndexedMessage
from cuaderno.conversations.messages import Utterance
from cuaderno.core.labels import Labels, from_path, lineage, path
from cuaderno.database.pool import Connection
from cuaderno.learnings.queries import scope_key
from cuaderno.store import queries
from cuaderno.store.digests import number
from cuaderno.store.ranking import Ids

Row: TypeAlias = dict[str, Any]

START = -(2**31)
"""Before any position."""

_PAGE = 5_000
_SECRETS_REACH = 200
_EMBEDDER = "(SELECT id FROM cuaderno.embedders WHERE is_current)"
_UNEMBEDDED = f"embedder < coalesce({_EMBEDDER}, 1)"
_OPTED_OUT = "EXISTS (SELECT FROM cuaderno.unsearchable WHERE scope = ANY(%(lineage)s))"
_IS_DUE = "index_from IS NOT NULL AND scope IS NOT NULL"
_DUE_HERE = f"{_IS_DUE} AND hashtext(scope) = hashtext(%(path)s) AND scope = %(path)s"
# A turn's messages wait for its end, since a middleware may still redact them.
_SETTLED_UNTIL = """CASE WHEN lease_until > now() AND (cuaderno.latest_request(threads.id)).state = 'open'
                    THEN (cuaderno.latest_request(threads.id)).created_at ELSE 'infinity' END"""
# A tool's result is told by the class that its body starts with, and isn't fetched.
_BODY = """(SELECT body FROM cuaderno.messages WHERE (thread_id, number) = (t.thread_id, t.number)
            AND position('langchain_core.messages.tool' IN substring(body FOR 48)) = 0) AS body"""
_MESSAGE = f"""t.thread_id, t.position, t.message_id, t.created_at AS at, {_BODY},
               (SELECT name FROM cuaderno.threads WHERE id = t.thread_id)"""
_WITH_MESSAGES = f"""SELECT e.id, e.secrets, {_MESSAGE} FROM ({{}}) e, LATERAL (
                         SELECT * FROM cuaderno.transcript
                         WHERE (thread_id, position) = (e.thread_id, e.position) LIMIT 1) t"""


@dataclass(frozen=True)
class IndexState:
    """A scope's index at one moment."""

    catalogue: int
    entries: int
    last: int
    embedder: int
    origin: str
    """Differs after a restore or a restart, either of which may have turned the ids back."""
    opted_out: bool
    has_due: bool
    unembedded: bool


@dataclass(frozen=True)
class DueThread:
    thread_id: str
    backlog: bool
    index_from: int
    messages: int
    """How many wait, up to a thousand."""


def state(connection: Connection, labels: Labels) -> IndexState:
    [row] = connection.execute(
        f"""SELECT coalesce(c.id, 0) AS catalogue, coalesce(entries, 0) AS entries, coalesce(last, 0) AS last,
                   coalesce({_EMBEDDER}, 0) AS embedder, {_OPTED_OUT} AS opted_out,
                   concat_ws(' ', c.id, cuaderno.era(), pg_postmaster_start_time(), {_EMBEDDER}) AS origin,
                   EXISTS (SELECT FROM cuaderno.threads WHERE {_DUE_HERE}) AS has_due,
                   (SELECT embedder FROM cuaderno.entries
                    WHERE catalogue + 0 = c.id AND {_UNEMBEDDED}
                    ORDER BY embedder LIMIT 1) IS NOT NULL AS unembedded
            FROM (SELECT) one LEFT JOIN cuaderno.catalogues c ON c.scope = %(scope)s""",
        _scope(labels),
    )
    return IndexState(**row)


def due(connection: Connection, labels: Labels, backlog: int) -> list[DueThread]:
    """The scope's threads that have more to index, newest first, with so many of its backlog last."""
    found = connection.execute(
        f"""SELECT id AS thread_id, backlog, index_from, (
                SELECT count(*) FROM (
                    SELECT FROM cuaderno.transcript WHERE thread_id = threads.id AND position >= index_from
                    AND created_at < {_SETTLED_UNTIL} LIMIT 1000) some_of) AS messages
            FROM (SELECT * FROM cuaderno.threads WHERE {_DUE_HERE} AND NOT backlog
                  UNION ALL (SELECT * FROM cuaderno.threads WHERE {_DUE_HERE} AND backlog
                             AND EXISTS (SELECT FROM cuaderno.transcript WHERE thread_id = threads.id)
                             ORDER BY updated_at DESC LIMIT %(backlog)s)) threads
            ORDER BY backlog, updated_at DESC""",
        _scope(labels) | {"backlog": backlog},
    )
    return [DueThread(**row) for row in found if row["messages"]]


def left_alone(connection: Connection, seconds: float, limit: int) -> list[str]:
    """Threads of any scope that have more to index, and that no run has touched for so long."""
    query = f"""SELECT id FROM cuaderno.threads WHERE {_IS_DUE} AND NOT coalesce(lease_until > now(), false)
                AND (backlog OR updated_at < now() - make_interval(secs => %s)) LIMIT %s"""
    return [row["id"] for row in connection.execute(query, [seconds, limit])]


def unembedded_threads(connection: Connection, limit: int) -> list[str]:
    query = f"""SELECT DISTINCT thread_id FROM (
                    SELECT thread_id FROM cuaderno.entries WHERE {_UNEMBEDDED}
                    ORDER BY embedder LIMIT %s) some_of"""
    return [row["thread_id"] for row in connection.execute(query, [limit])]


def unfinished(connection: Connection, labels: Labels | None) -> list[str]:
    """Every thread with anything left to index or to embed, newest first."""
    found = connection.execute(
        f"""SELECT id FROM cuaderno.threads WHERE scope = coalesce(%s, scope) AND id IN (
                SELECT id FROM cuaderno.threads WHERE {_IS_DUE}
                UNION SELECT thread_id FROM cuaderno.entries WHERE {_UNEMBEDDED})
            ORDER BY updated_at DESC""",
        [labels and path(labels)],
    )
    return [row["id"] for row in found]


def thread(connection: Connection, thread_id: str) -> Row | None:
    """What indexing needs to know of a thread, if a scope has it."""
    row = connection.execute(
        f"""SELECT scope, index_from, searchable, {_SETTLED_UNTIL}::text AS settled_until
            FROM cuaderno.threads WHERE id = %s AND scope IS NOT NULL""",
        [thread_id],
    ).fetchone()
    if row:
        row["labels"] = from_path(row.pop("scope"))
        row["searchable"] = row["searchable"] and not opted_out(connection, row["labels"])
    return row


def opted_out(connection: Connection, labels: Labels) -> bool:
    """Whether the scope or an ancestor has."""
    return connection.execute(f"SELECT WHERE {_OPTED_OUT}", _scope(labels)).rowcount > 0


def next_positions(connection: Connection, thread_id: str, now: Row, limit: int) -> list[Row]:
    """The transcript from `index_from` on, without its bodies."""
    return connection.execute(
        """SELECT position, number, created_at, created_at < %s::timestamptz AS settled, NOT hidden AND (
                      SELECT id FROM cuaderno.entries WHERE (thread_id, position) = (t.thread_id, t.position)
                  ) IS NULL AS wanted
           FROM cuaderno.transcript t WHERE thread_id = %s AND position >= %s ORDER BY position LIMIT %s""",
        [now["settled_until"], thread_id, now["index_from"], limit],
    ).fetchall()


def messages(connection: Connection, thread_id: str, positions: Sequence[int]) -> list[Row]:
    query = f"""SELECT {_MESSAGE} FROM cuaderno.transcript t
                WHERE thread_id = %s AND position = ANY(%b::int[]) AND NOT hidden ORDER BY position"""
    return connection.execute(query, [thread_id, list(positions)], binary=True).fetchall()


def leading_up_to(connection: Connection, thread_id: str, position: int) -> list[Row]:
    """The entry before a position, and those not long before it that have secrets, with their messages."""
    some = """SELECT id, secrets, thread_id, position FROM (
                  SELECT id, secrets, thread_id, position, row_number() OVER (ORDER BY position DESC) AS back
                  FROM cuaderno.entries WHERE thread_id = %s AND position < %s
                  ORDER BY position DESC LIMIT %s) latest
              WHERE back = 1 OR secrets IS NOT NULL"""
    query = f"{_WITH_MESSAGES.format(some)} ORDER BY t.position"
    return connection.execute(query, [thread_id, position, _SECRETS_REACH], binary=True).fetchall()


def messages_after(connection: Connection, thread_id: str, position: int, limit: int) -> list[Row]:
    query = f"""SELECT {_MESSAGE} FROM cuaderno.transcript t
                WHERE thread_id = %s AND position > %s AND NOT hidden ORDER BY position LIMIT %s"""
    return connection.execute(query, [thread_id, position, limit], binary=True).fetchall()


def advance(connection: Connection, thread_id: str, past: int | None) -> None:
    """All is indexed up to that position, or with None, to the end."""
    connection.execute(
        """UPDATE cuaderno.threads SET index_from = (
               SELECT min(position) FROM cuaderno.transcript WHERE thread_id = %(id)s AND position > %(past)s)
           WHERE id = %(id)s""",
        {"id": thread_id, "past": past},
    )


def add(
    connection: Connection,
    labels: Labels,
    embedder: int,
    new: Sequence[tuple[Utterance, bytes, bytes | None]],
) -> None:
    """Each message comes with its packed words and vectors."""
    [home] = connection.execute(
        """INSERT INTO cuaderno.catalogues (scope, entries) VALUES (%s, %s)
           ON CONFLICT (scope) DO UPDATE SET entries = catalogues.entries + excluded.entries RETURNING id""",
        [scope_key(labels), len(new)],
    )
    columns = "catalogue, at, position, embedder, is_answer, thread_id, secrets, words, vectors"
    with connection.cursor().copy(f"COPY cuaderno.entries ({columns}) FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int8", "timestamptz", "int4", "int4", "bool", "text", "int4[]", "bytea", "bytea"])
        for said, words, vectors in new:
            spans = [end for span in said.secrets for end in span] or None
            about = said.at, said.position, embedder if vectors else 0, said.role == "assistant"
            copy.write_row((home["id"], *about, said.thread_id, spans, words, vectors))
    _note_last(connection, home["id"])


def unembedded(connection: Connection, thread_id: str, limit: int) -> list[Row]:
    """A thread's entries that lack the current embedder's vectors, with their messages."""
    some = f"""SELECT id, secrets, thread_id, position FROM cuaderno.entries
               WHERE thread_id = %s AND {_UNEMBEDDED} LIMIT %s"""
    return connection.execute(_WITH_MESSAGES.format(some), [thread_id, limit], binary=True).fetchall()


def unembedded_in(connection: Connection, catalogue: int, limit: int) -> list[str]:
    """The thread of each such entry of a scope."""
    query = f"""SELECT thread_id FROM cuaderno.entries WHERE catalogue = %s AND {_UNEMBEDDED}
                ORDER BY embedder, catalogue LIMIT %s"""
    return [row["thread_id"] for row in connection.execute(query, [catalogue, limit])]


def give_vectors(
    connection: Connection, thread_id: str, embedder: int, given: Sequence[tuple[int, int, bytes]]
) -> None:
    """To each position that still has the entry of that id. A new id has every process read it again."""
    home = connection.execute(
        """SELECT id FROM cuaderno.catalogues
           WHERE id = (SELECT catalogue FROM cuaderno.entries WHERE thread_id = %s LIMIT 1) FOR UPDATE""",
        [thread_id],
    ).fetchone()
    if home:
        connection.cursor().executemany(
            """UPDATE cuaderno.entries SET id = DEFAULT, embedder = %s, vectors = %s
               WHERE thread_id = %s AND position = %s AND id = %s""",
            [(embedder, vectors, thread_id, position, id) for position, id, vectors in given],
        )
        _note_last(connection, home["id"])


def entries_after(connection: Connection, now: IndexState, after: int) -> Iterator[list[IndexedMessage]]:
    """A page at a time, by rising id."""
    query = f"""SELECT id, thread_id, position, date_part('epoch', at) AS seconds, is_answer, words,
                       CASE WHEN embedder = %s THEN vectors END AS vectors
                FROM cuaderno.entries WHERE catalogue = %s AND id > %s ORDER BY id LIMIT {_PAGE}"""
    while after < now.last and (
        page := connection.execute(query, [now.embedder, now.catalogue, after], binary=True).fetchall()
    ):
        threads = {id: number(id) for id in {row["thread_id"] for row in page}}
        yield [
            IndexedMessage(
                row["id"],
                threads[row["thread_id"]],
                row["position"],
                row["seconds"],
                "assistant" if row["is_answer"] else "user",
                row["words"],
                row["vectors"],
            )
            for row in page
        ]
        after = page[-1]["id"]


def ids(connection: Connection, catalogue: int) -> Ids:
    query = "SELECT string_agg(int8send(id), '') FROM cuaderno.entries WHERE catalogue = %(id)s"
    return queries.records(connection, query, queries.ITEM, {"id": catalogue})["item"]


def persons_ids(connection: Connection, thread_id: str) -> Ids:
    query = (
        "SELECT string_agg(int8send(id), '') FROM cuaderno.entries WHERE thread_id = %(id)s AND NOT is_answer"
    )
    return queries.records(connection, query, queries.ITEM, {"id": thread_id})["item"]


def by_id(connection: Connection, catalogue: int, ids: Sequence[int]) -> list[Row]:
    """With their messages. Those that have gone are left out."""
    some = """SELECT next.* FROM unnest(%(ids)s::bigint[]) wanted, LATERAL (
                  SELECT id, catalogue, secrets, thread_id, position FROM cuaderno.entries
                  WHERE (catalogue, id) >= (%(home)s, wanted) ORDER BY catalogue, id LIMIT 1) next
              WHERE (catalogue, id) = (%(home)s, wanted)"""
    given = {"ids": queries.numbers(ids), "home": catalogue}
    return connection.execute(_WITH_MESSAGES.format(some), given, binary=True).fetchall()


def around(connection: Connection, thread_id: str, position: int, each_way: int) -> list[Row]:
    """The entry at a position and those nearest to it, in order, with their messages."""
    side = "(SELECT id, secrets, thread_id, position FROM cuaderno.entries WHERE thread_id = %(thread)s AND"
    some = f"""{side} position < %(at)s ORDER BY position DESC LIMIT %(count)s)
               UNION ALL {side} position = %(at)s)
               UNION ALL {side} position > %(at)s ORDER BY position LIMIT %(count)s)"""
    given = {"thread": thread_id, "at": position, "count": each_way}
    query = f"{_WITH_MESSAGES.format(some)} ORDER BY t.position"
    return connection.execute(query, given, binary=True).fetchall()


def threads_with_refs(connection: Connection, labels: Labels, refs: Collection[str]) -> dict[str, str]:
    """The ids of the scope's searchable threads, by `thread_ref`."""
    found = connection.execute(
        f"""SELECT id, ref FROM cuaderno.threads, left(encode(sha256(convert_to(id, 'UTF8')), 'hex'), 8) ref
            WHERE scope = %(path)s AND searchable AND NOT {_OPTED_OUT} AND ref = ANY(%(refs)s)""",
        _scope(labels) | {"refs": list(refs)},
    )
    return {row["ref"]: row["id"] for row in found}


def in_sight_from(
    connection: Connection, labels: Labels, thread_id: str, seen: Sequence[str] | None
) -> tuple[int, bool]:
    """From which position all its messages are `seen`, and whether it is the scope's only thread."""
    [row] = connection.execute(
        """SELECT (SELECT max(position) - min(position) + 1 FROM cuaderno.transcript
                   WHERE thread_id = %(id)s) AS length,
                  NOT EXISTS (SELECT FROM cuaderno.threads
                              WHERE scope = %(path)s AND id <> %(id)s) AS alone""",
        {"id": thread_id, "path": path(labels)},
    )
    if seen is None or (row["length"] or 0) <= len(seen):
        return START, row["alone"]
    query = """SELECT position FROM cuaderno.transcript
               WHERE thread_id = %s AND message_id NOT IN (SELECT unnest(%s::text[]))
               ORDER BY position DESC LIMIT 1"""
    unseen = connection.execute(query, [thread_id, seen]).fetchone()
    return unseen["position"] + 1 if unseen else START, row["alone"]


def beyond_the_index(connection: Connection, labels: Labels, learnings: Collection[str]) -> list[str]:
    """The scope's threads that aren't wholly indexed, and those under it that were shown these learnings."""
    found = connection.execute(
        f"""SELECT id FROM cuaderno.threads WHERE starts_with(scope, %(path)s) AND CASE
                WHEN scope = %(path)s THEN index_from IS NOT NULL OR NOT searchable OR {_OPTED_OUT}
                ELSE EXISTS (SELECT FROM cuaderno.shown
                             WHERE thread_id = threads.id AND learning = ANY(%(learnings)s)) END""",
        _scope(labels) | {"learnings": list(learnings)},
    )
    return [row["id"] for row in found]


def hide(connection: Connection, thread_id: str, message_ids: Collection[str]) -> int:
    query = """UPDATE cuaderno.transcript SET hidden = true
               WHERE thread_id = %s AND message_id = ANY(%s) AND NOT hidden"""
    return connection.execute(query, [thread_id, list(message_ids)]).rowcount


def set_thread(connection: Connection, thread_id: str, searchable: bool) -> None:
    connection.execute("UPDATE cuaderno.threads SET searchable = %s WHERE id = %s", [searchable, thread_id])


def set_scope(connection: Connection, labels: Labels, searchable: bool) -> bool:
    """True if that is a change."""
    query = (
        "DELETE FROM cuaderno.unsearchable WHERE scope = %(scope)s"
        if searchable
        else "INSERT INTO cuaderno.unsearchable VALUES (%(scope)s, %(path)s) ON CONFLICT DO NOTHING"
    )
    return connection.execute(query, _scope(labels)).rowcount > 0


def opted_out_under(connection: Connection, labels: Labels) -> list[Labels]:
    """Those that did so themselves, and the scope if an ancestor did."""
    query = f"""SELECT path FROM cuaderno.unsearchable WHERE starts_with(path, %(path)s)
                UNION SELECT %(path)s WHERE {_OPTED_OUT} ORDER BY 1"""
    return [from_path(row["path"]) for row in connection.execute(query, _scope(labels))]


def start_over(connection: Connection, thread_id: str, *, keep: bool) -> None:
    """Have the thread gone through again. Unless told to `keep` them, its entries go now."""
    if not keep:
        connection.execute("DELETE FROM cuaderno.entries WHERE thread_id = %s", [thread_id])
    query = "UPDATE cuaderno.threads SET index_from = %s, backlog = true WHERE id = %s"
    connection.execute(query, [START, thread_id])


def some_indexed(connection: Connection, after: str | None) -> list[str]:
    query = "SELECT DISTINCT thread_id FROM cuaderno.entries WHERE thread_id > %s ORDER BY 1 LIMIT 20"
    return [row["thread_id"] for row in connection.execute(query, [after or ""])]


def erase(connection: Connection, labels: Labels) -> None:
    """What is left of a tree of scopes once its threads have gone."""
    connection.execute("DELETE FROM cuaderno.unsearchable WHERE starts_with(path, %s)", [path(labels)])


def _note_last(connection: Connection, catalogue: int) -> None:
    connection.execute(
        """UPDATE cuaderno.catalogues SET last = (SELECT id FROM cuaderno.entries WHERE catalogue = %(id)s
                                                  ORDER BY id DESC LIMIT 1) WHERE id = %(id)s""",
        {"id": catalogue},
    )


def _scope(labels: Labels) -> dict[str, object]:
    return {"scope": scope_key(labels), "path": path(labels), "lineage": [*map(scope_key, lineage(labels))]}
