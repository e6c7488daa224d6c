"""The SQL of the index of conversations. Whoever writes a thread's part of it holds the thread's lock."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from psycopg.rows import tuple_row

from cuaderno.conversations.encoding import IndexedMessage
from cuaderno.conversations.messages import Utterance
from cuaderno.core.labels import Labels, from_path, lineage, path
from cuaderno.database.pool import Connection
from cuaderno.learnings.queries import scope_key
from cuaderno.store import queries as store
from cuaderno.store.digests import number
from cuaderno.store.ranking import Ids

Row: TypeAlias = dict[str, Any]

START = -(2**31)
"""Before any position."""

_PAGE = 5_000
_SECRETS_REACH = 200
_EMBEDDER = "(SELECT id FROM cuaderno.embedders WHERE is_current)"
_UNEMBEDDED = f"embedder < coalesce({_EMBEDDER}, 1)"
_OPTED_OUT = "EXISTS (SELECT FROM cuaderno.unsearchable WHERE scope = ANY(%(lineage)s::uuid[]))"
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


class IndexState(NamedTuple):
    """A scope's index at one moment, as a thread that searches it finds it."""

    catalogue: int
    size: int
    last: int
    """How many messages it has, and the highest of their ids."""
    embedder: int
    origin: str
    """Differs after a restore or a restart, either of which may have turned the ids back."""
    opted_out: bool
    unembedded: bool
    """Some messages lack the current embedder's vectors."""
    others_due: bool
    """Threads other than the one that searches have more to index."""
    own_due_from: int | None
    """The first position of the thread that searches that may not be indexed."""
    own_length: int | None
    """How many positions that thread spans."""
    is_alone: bool | None
    """That thread is the scope's only one."""


class UnindexedThread(NamedTuple):
    """A thread that has more to index."""

    thread_id: str
    backlog: bool
    """Its messages came with an upgrade or an import, so no search waits for them."""
    index_from: int
    messages: int
    """How many wait, up to a thousand."""


def state(connection: Connection, labels: Labels, thread_id: str | None = None) -> IndexState:
    query = "SELECT * FROM cuaderno.index_state(%(scope)s, %(path)s, %(lineage)s, %(thread)s)"
    [row] = connection.execute(query, _scope(labels) | {"thread": thread_id})
    return IndexState(**row)


def due(connection: Connection, labels: Labels, backlog: int) -> list[UnindexedThread]:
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
    return [UnindexedThread(**row) for row in found if row["messages"]]


def left_alone(connection: Connection, seconds: float, limit: int) -> list[str]:
    """Threads of any scope that have more to index, and that no run has touched for so long."""
    query = f"""SELECT id FROM cuaderno.threads WHERE {_IS_DUE} AND NOT coalesce(lease_until > now(), false)
                AND (backlog OR updated_at < now() - make_interval(secs => %s)) LIMIT %s"""
    return [row["id"] for row in connection.execute(query, [seconds, limit])]


def unembedded_threads(connection: Connection, limit: int) -> list[str]:
    """Some threads of any scope whose messages lack the current embedder's vectors."""
    query = f"""SELECT DISTINCT thread_id FROM (
                    SELECT thread_id FROM cuaderno.indexed_messages WHERE {_UNEMBEDDED}
                    ORDER BY embedder LIMIT %s) some_of"""
    return [row["thread_id"] for row in connection.execute(query, [limit])]


def unfinished(connection: Connection, labels: Labels | None) -> list[str]:
    """Every thread with anything left to index or to embed, newest first."""
    found = connection.execute(
        f"""SELECT id FROM cuaderno.threads WHERE scope = coalesce(%s, scope) AND id IN (
                SELECT id FROM cuaderno.threads WHERE {_IS_DUE}
                UNION SELECT thread_id FROM cuaderno.indexed_messages WHERE {_UNEMBEDDED})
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
    """Whether the scope or an ancestor has opted out of search."""
    return connection.execute(f"SELECT WHERE {_OPTED_OUT}", _scope(labels)).rowcount > 0


def next_positions(connection: Connection, thread_id: str, now: Row, limit: int) -> list[Row]:
    """The transcript from `index_from` on, without its bodies."""
    return connection.execute(
        """SELECT position, number, created_at, created_at < %s::timestamptz AS settled, NOT hidden AND (
                      SELECT id FROM cuaderno.indexed_messages
                      WHERE (thread_id, position) = (t.thread_id, t.position)
                  ) IS NULL AS wanted
           FROM cuaderno.transcript t WHERE thread_id = %s AND position >= %s ORDER BY position LIMIT %s""",
        [now["settled_until"], thread_id, now["index_from"], limit],
    ).fetchall()


def messages(connection: Connection, thread_id: str, positions: Sequence[int]) -> list[Row]:
    query = f"""SELECT {_MESSAGE} FROM cuaderno.transcript t
                WHERE thread_id = %s AND position = ANY(%b::int[]) AND NOT hidden ORDER BY position"""
    return connection.execute(query, [thread_id, list(positions)], binary=True).fetchall()


def leading_up_to(connection: Connection, thread_id: str, position: int) -> list[Row]:
    """The indexed message before a position, and those not long before it that have secrets."""
    some = """SELECT id, secrets, thread_id, position FROM (
                  SELECT id, secrets, thread_id, position, row_number() OVER (ORDER BY position DESC) AS back
                  FROM cuaderno.indexed_messages WHERE thread_id = %s AND position < %s
                  ORDER BY position DESC LIMIT %s) latest
              WHERE back = 1 OR secrets IS NOT NULL"""
    query = f"{_WITH_MESSAGES.format(some)} ORDER BY t.position"
    return connection.execute(query, [thread_id, position, _SECRETS_REACH], binary=True).fetchall()


def messages_after(connection: Connection, thread_id: str, position: int, limit: int) -> list[Row]:
    query = f"""SELECT {_MESSAGE} FROM cuaderno.transcript t
                WHERE thread_id = %s AND position > %s AND NOT hidden ORDER BY position LIMIT %s"""
    return connection.execute(query, [thread_id, position, limit], binary=True).fetchall()


def advance(connection: Connection, thread_id: str, past: int | None) -> None:
    """Note that the thread is indexed up to the position `past`, or with None, to its end."""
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
    """Add messages to a scope's index, each with its packed words and vectors."""
    [home] = connection.execute(
        """INSERT INTO cuaderno.catalogues (scope, size) VALUES (%s, %s)
           ON CONFLICT (scope) DO UPDATE SET size = catalogues.size + excluded.size RETURNING id""",
        [scope_key(labels), len(new)],
    )
    columns = "catalogue, at, position, embedder, is_answer, thread_id, secrets, words, vectors"
    with connection.cursor().copy(
        f"COPY cuaderno.indexed_messages ({columns}) FROM STDIN (FORMAT binary)"
    ) as copy:
        copy.set_types(["int8", "timestamptz", "int4", "int4", "bool", "text", "int4[]", "bytea", "bytea"])
        for said, words, vectors in new:
            spans = [end for span in said.secrets for end in span] or None
            about = said.at, said.position, embedder if vectors else 0, said.role == "assistant"
            copy.write_row((home["id"], *about, said.thread_id, spans, words, vectors))
    _note_last(connection, home["id"])


def unembedded(connection: Connection, thread_id: str, limit: int) -> list[Row]:
    """A thread's indexed messages that lack the current embedder's vectors."""
    some = f"""SELECT id, secrets, thread_id, position FROM cuaderno.indexed_messages
               WHERE thread_id = %s AND {_UNEMBEDDED} LIMIT %s"""
    return connection.execute(_WITH_MESSAGES.format(some), [thread_id, limit], binary=True).fetchall()


def unembedded_in(connection: Connection, catalogue: int, limit: int) -> list[str]:
    """The thread of each of a catalogue's messages that lacks the current embedder's vectors."""
    query = f"""SELECT thread_id FROM cuaderno.indexed_messages WHERE catalogue = %s AND {_UNEMBEDDED}
                ORDER BY embedder, catalogue LIMIT %s"""
    return [row["thread_id"] for row in connection.execute(query, [catalogue, limit])]


def give_vectors(
    connection: Connection, thread_id: str, embedder: int, given: Sequence[tuple[int, int, bytes]]
) -> None:
    """Store vectors, each given with a position and the id that must still be indexed there.

    The message gets a new id, which has every process read it again.
    """
    home = connection.execute(
        """SELECT id FROM cuaderno.catalogues
           WHERE id = (SELECT catalogue FROM cuaderno.indexed_messages WHERE thread_id = %s LIMIT 1)
           FOR UPDATE""",
        [thread_id],
    ).fetchone()
    if home:
        connection.cursor().executemany(
            """UPDATE cuaderno.indexed_messages SET id = DEFAULT, embedder = %s, vectors = %s
               WHERE thread_id = %s AND position = %s AND id = %s""",
            [(embedder, vectors, thread_id, position, id) for position, id, vectors in given],
        )
        _note_last(connection, home["id"])


def indexed_after(connection: Connection, now: IndexState, after: int) -> Iterator[list[IndexedMessage]]:
    """A catalogue's messages with ids above `after`, a page at a time, by rising id."""
    query = f"""SELECT id, thread_id, position, date_part('epoch', at), words,
                       CASE WHEN embedder = %s THEN vectors END
                FROM cuaderno.indexed_messages WHERE catalogue = %s AND id > %s ORDER BY id LIMIT {_PAGE}"""
    cursor = connection.cursor(row_factory=tuple_row, binary=True)
    while after < now.last and (
        page := cursor.execute(query, [now.embedder, now.catalogue, after]).fetchall()
    ):
        threads = {thread_id: number(thread_id) for thread_id in {row[1] for row in page}}
        yield [IndexedMessage(id, threads[thread_id], *rest) for id, thread_id, *rest in page]
        after = page[-1][0]


def ids(connection: Connection, catalogue: int) -> Ids:
    query = "SELECT string_agg(int8send(id), '') FROM cuaderno.indexed_messages WHERE catalogue = %(id)s"
    return store.records(connection, query, store.ITEM, {"id": catalogue})["item"]


def persons_ids(connection: Connection, thread_id: str) -> Ids:
    """The ids under which a thread's messages from people are indexed."""
    query = """SELECT string_agg(int8send(id), '') FROM cuaderno.indexed_messages
               WHERE thread_id = %(id)s AND NOT is_answer"""
    return store.records(connection, query, store.ITEM, {"id": thread_id})["item"]


def by_id(connection: Connection, catalogue: int, ids: Iterable[int]) -> list[Row]:
    """Those of a catalogue's messages that are still indexed under these ids."""
    query = "SELECT * FROM cuaderno.read_indexed(%s, %s)"
    return connection.execute(query, [catalogue, store.numbers(ids)], binary=True).fetchall()


def around(connection: Connection, thread_id: str, position: int, each_way: int) -> list[Row]:
    """The indexed message at a position and those nearest to it, in order."""
    side = """(SELECT id, secrets, thread_id, position FROM cuaderno.indexed_messages
               WHERE thread_id = %(thread)s AND"""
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


def all_among_from(connection: Connection, thread_id: str, message_ids: Sequence[str]) -> int:
    """The position from which on all the thread's messages are among these."""
    query = """SELECT position FROM cuaderno.transcript
               WHERE thread_id = %s AND message_id NOT IN (SELECT unnest(%s::text[]))
               ORDER BY position DESC LIMIT 1"""
    other = connection.execute(query, [thread_id, message_ids]).fetchone()
    return other["position"] + 1 if other else START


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
    """Keep messages out of the index for good, and count those that weren't hidden yet."""
    query = """UPDATE cuaderno.transcript SET hidden = true
               WHERE thread_id = %s AND message_id = ANY(%s) AND NOT hidden"""
    return connection.execute(query, [thread_id, list(message_ids)]).rowcount


def set_thread(connection: Connection, thread_id: str, searchable: bool) -> None:
    connection.execute("UPDATE cuaderno.threads SET searchable = %s WHERE id = %s", [searchable, thread_id])


def set_scope(connection: Connection, labels: Labels, searchable: bool) -> bool:
    """Opt a scope out of search, or in again. True if that is a change."""
    query = (
        "DELETE FROM cuaderno.unsearchable WHERE scope = %(scope)s"
        if searchable
        else "INSERT INTO cuaderno.unsearchable VALUES (%(scope)s, %(path)s) ON CONFLICT DO NOTHING"
    )
    return connection.execute(query, _scope(labels)).rowcount > 0


def opted_out_under(connection: Connection, labels: Labels) -> list[Labels]:
    """The scopes at or under this one that opted out themselves, and this one if an ancestor did."""
    query = f"""SELECT path FROM cuaderno.unsearchable WHERE starts_with(path, %(path)s)
                UNION SELECT %(path)s WHERE {_OPTED_OUT} ORDER BY 1"""
    return [from_path(row["path"]) for row in connection.execute(query, _scope(labels))]


def start_over(connection: Connection, thread_id: str, *, keep: bool) -> None:
    """Have the thread gone through again. Unless told to `keep` them, its indexed messages go now."""
    if not keep:
        connection.execute("DELETE FROM cuaderno.indexed_messages WHERE thread_id = %s", [thread_id])
    query = "UPDATE cuaderno.threads SET index_from = %s, backlog = true WHERE id = %s"
    connection.execute(query, [START, thread_id])


def some_indexed(connection: Connection, after: str | None) -> list[str]:
    """The next threads in a walk over all that have indexed messages."""
    query = (
        "SELECT DISTINCT thread_id FROM cuaderno.indexed_messages WHERE thread_id > %s ORDER BY 1 LIMIT 20"
    )
    return [row["thread_id"] for row in connection.execute(query, [after or ""])]


def erase(connection: Connection, labels: Labels) -> None:
    """Delete the opt-outs of a tree of scopes, which are all that is left once its threads have gone."""
    connection.execute("DELETE FROM cuaderno.unsearchable WHERE starts_with(path, %s)", [path(labels)])


def _note_last(connection: Connection, catalogue: int) -> None:
    connection.execute(
        """UPDATE cuaderno.catalogues SET last = (
               SELECT id FROM cuaderno.indexed_messages WHERE catalogue = %(id)s ORDER BY id DESC LIMIT 1)
           WHERE id = %(id)s""",
        {"id": catalogue},
    )


def _scope(labels: Labels) -> Row:
    keys = ",".join(scope_key(each).hex for each in lineage(labels))
    return {"scope": scope_key(labels), "path": path(labels), "lineage": f"{{{keys}}}"}
