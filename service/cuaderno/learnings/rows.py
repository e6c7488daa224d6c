"""Learnings and their evidence in Postgres."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from uuid import UUID

from cuaderno.core.labels import Labels, from_path, path
from cuaderno.database.pool import Connection
from cuaderno.learnings.learning import Evidence, Kind, Learning
from cuaderno.learnings.reconciling import about, wording
from cuaderno.store.digests import digest, number


def lock(connection: Connection, labels: Labels) -> None:
    """One writer at a time in a scope, until the transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [number(f"learnings {path(labels)}")])


def by_id(connection: Connection, scopes: Sequence[Labels], ids: Iterable[str]) -> list[Learning]:
    return _load(connection, scopes, "id = ANY(%(ids)s)", ids=list(ids))


def live(connection: Connection, scopes: Sequence[Labels], kind: Kind | None) -> list[Learning]:
    """Those that aren't replaced, oldest first."""
    condition = "status <> 'replaced' AND (kind = %(kind)s OR %(kind)s::text IS NULL)"
    return _load(connection, scopes, condition, kind=kind)


def related(connection: Connection, labels: Labels, learnings: Sequence[Learning]) -> list[Learning]:
    """Whatever these may repeat or replace, and the earlier versions of that."""
    return _load(
        connection,
        [labels],
        "(status <> 'replaced' AND wording = ANY(%(wordings)s::uuid[]) OR about = ANY(%(subjects)s::uuid[]))",
        wordings=[key for learning in learnings if (key := wording(learning))],
        subjects=[key for learning in learnings if (key := about(learning))],
    )


def save(connection: Connection, learnings: Sequence[Learning]) -> None:
    # Replaced ones go first, to make room in the unique index.
    for learning in sorted(learnings, key=lambda each: each.status != "replaced"):
        scope = _scope(learning.scope)
        connection.execute(
            """INSERT INTO cuaderno.learnings (scope, id, path, kind, subject, topic, verdict, text,
                                               at, status, successor, wording, about)
               VALUES (%(scope)s, %(id)s, %(path)s, %(kind)s, %(subject)s, %(topic)s, %(verdict)s, %(text)s,
                       %(at)s, %(status)s, %(successor)s, %(wording)s, %(about)s)
               ON CONFLICT (scope, id) DO UPDATE SET
                   (subject, topic, at, status, successor, about) = (excluded.subject, excluded.topic,
                       excluded.at, excluded.status, excluded.successor, excluded.about)""",
            vars(learning)
            | {
                "scope": scope,
                "path": path(learning.scope),
                "wording": wording(learning),
                "about": about(learning),
            },
        )
        connection.execute(
            "DELETE FROM cuaderno.evidence WHERE scope = %s AND learning = %s", [scope, learning.id]
        )
        connection.cursor().executemany(
            """INSERT INTO cuaderno.evidence
                   (scope, learning, position, thread, thread_id, topic, verdict, text, at)
               VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)""",
            [
                (
                    scope,
                    learning.id,
                    place,
                    each.thread,
                    each.thread_id,
                    each.topic,
                    each.verdict,
                    each.text,
                    each.at,
                )
                for place, each in enumerate(learning.evidence)
            ],
        )


def _scope(labels: Labels) -> UUID:
    return digest(path(labels))


def _load(
    connection: Connection, scopes: Sequence[Labels], condition: str, **parameters: object
) -> list[Learning]:
    rows = connection.execute(
        f"""SELECT id, kind, text, at, path, subject, topic, verdict, status, successor, (
                SELECT json_agg(json_build_array(
                           e.text, e.at AT TIME ZONE 'UTC', e.topic, e.verdict, e.thread, e.thread_id)
                       ORDER BY e.position)
                FROM cuaderno.evidence e WHERE (e.scope, e.learning) = (l.scope, l.id)) AS evidence
            FROM cuaderno.learnings l WHERE scope = ANY(%(scopes)s) AND {condition} ORDER BY position""",
        {"scopes": [_scope(labels) for labels in scopes], **parameters},
    )
    learnings = []
    for row in rows:
        row["scope"], row["at"] = from_path(row.pop("path")), row["at"].astimezone(UTC)
        row["evidence"] = tuple(
            Evidence(text, datetime.fromisoformat(at).replace(tzinfo=UTC), *rest)
            for text, at, *rest in row["evidence"] or ()
        )
        learnings.append(Learning(**row))
    return learnings
