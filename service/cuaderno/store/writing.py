"""Writes of items with their vectors and terms, inside the caller's transaction. No model runs here."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cuaderno.core.caching import cached_property
from cuaderno.database.pool import Connection
from cuaderno.database.vectors import packed
from cuaderno.language.analyser import counted, words
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import identity, namespaces, windows
from cuaderno.store.digests import digest, number
from cuaderno.store.namespaces import Namespace


@dataclass(frozen=True)
class Draft:
    """An item to write."""

    namespace: Namespace
    key: str
    value: str | None
    """JSON, or None to delete the item."""
    texts: tuple[str, ...] = ()
    """Found by meaning and by words."""
    keywords: str = ""
    """Found by words only."""
    ttl: timedelta | None = None
    traits: bytes | None = None
    """A packed record, which `Found.traits` gives back for many items at once."""

    @cached_property
    def windows(self) -> list[str]:
        return windows.of_item(self.texts)

    @cached_property
    def terms(self) -> tuple[dict[int, int], int]:
        """How often each hashed term occurs, and the length of the texts in words."""
        counts, length = counted("\n".join(self.texts))
        counts |= Counter({form: 1 for word in words(self.keywords) for form in word.forms})
        return {number(form): count for form, count in counts.items()}, length


def write(
    connection: Connection, drafts: Sequence[Draft], embedder: Embedder, vectors: Mapping[str, Vectors]
) -> None:
    """Write all the drafts; of two for one key, the later.

    A window that is not in `vectors` keeps its vector from an overwritten or deleted item of that key.
    """
    latest = list({(draft.namespace, draft.key): draft for draft in drafts}.values())
    if not latest:
        return
    identity.hold(connection)
    made_by = identity.for_writing(connection, embedder) if vectors else None
    ids = namespaces.lock(connection, (draft.namespace for draft in latest))
    old = _old_versions(connection, latest, ids)
    kept = [draft for draft in latest if draft.value is not None]
    lacking = {draft.key for draft in kept if not vectors.keys() >= set(draft.windows)}
    reused = {
        passage: vector
        for item in old.values()
        if item["key"] in lacking
        for passage, vector in _vectors_of(connection, item).items()
    }
    delete(connection, list(old))
    if len(kept) < len(latest):
        namespaces.drop_empty(connection, list(set(ids.values()) - {ids[draft.namespace] for draft in kept}))
    if not kept:
        return
    placed = list(zip(kept, _insert(connection, kept, ids, old), strict=True))
    vector_rows = []
    for draft, item in placed:
        home = ids[draft.namespace]
        for window in draft.windows:
            passage = number(window)
            if window in vectors:
                vector_rows.append((home, item, passage, made_by, vectors[window]))
            elif earlier := reused.get(passage):
                vector_rows.append((home, item, passage, *earlier))
    copy_vectors(connection, vector_rows)
    _copy_terms(connection, [(ids[draft.namespace], item, draft) for draft, item in placed if draft.texts])


def delete(connection: Connection, keys: Sequence[tuple[int, str]]) -> None:
    """Delete items by namespace id and key. The caller holds the namespaces' locks."""
    if not keys:
        return
    connection.execute(
        f"""WITH gone AS (
               DELETE FROM cuaderno.items i USING unnest(%s::bigint[], %s::uuid[]) AS k (namespace, digest)
               WHERE (i.namespace, i.digest) = (k.namespace, k.digest)
               RETURNING i.namespace, i.id, i.length, i.texts <> '{{}}' AS indexed)
           UPDATE cuaderno.namespaces n
           SET indexed = n.indexed - lost.indexed, length = n.length - lost.length,
               removed = n.removed + lost.indexed,
               last_removed = (lost.ids || n.last_removed)[:{namespaces.REMOVALS_KEPT}]
           FROM (SELECT namespace, count(*) AS indexed, sum(length) AS length, array_agg(id) AS ids
                 FROM gone WHERE indexed GROUP BY namespace) lost
           WHERE n.id = lost.namespace""",
        [[namespace for namespace, _ in keys], [digest(key) for _, key in keys]],
    )


def copy_vectors(connection: Connection, rows: Sequence[tuple[int, int, int, int | None, Any]]) -> None:
    """Each row is a namespace, an item, a window's hash, an embedder and the vector, which may be packed."""
    columns = "vectors (namespace, item, passage, embedder, embedding)"
    if rows:
        ready = ((*key, vector if isinstance(vector, bytes) else packed(vector)) for *key, vector in rows)
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "bytea"], ready)


def rebuild_terms(connection: Connection, after: list[int] | None) -> list[int] | None:
    """Analyse the texts of the next items again. Returns the last one's namespace and id."""
    rows = connection.execute(
        """SELECT namespace, id, texts FROM cuaderno.items
           WHERE (namespace, id) > (%s, %s) AND texts <> '{}' ORDER BY namespace, id LIMIT 200""",
        after or [0, 0],
    ).fetchall()
    if not rows:
        return None
    namespaces.lock_ids(connection, [row["namespace"] for row in rows])
    items = [(row["namespace"], row["id"], Draft((), "", None, tuple(row["texts"]))) for row in rows]
    kept = connection.execute(
        """WITH given AS (
               SELECT namespace, id, new, new - length AS gained FROM cuaderno.items
               JOIN unnest(%s::bigint[], %s::bigint[], %s::integer[]) AS k (namespace, id, new)
               USING (namespace, id)),
           cleared AS (DELETE FROM cuaderno.terms t USING given g
                       WHERE (t.namespace, t.item) = (g.namespace, g.id)),
           counted AS (UPDATE cuaderno.namespaces n SET length = length + g.gained
                       FROM (SELECT namespace, sum(gained) AS gained FROM given GROUP BY 1) g
                       WHERE n.id = g.namespace)
           UPDATE cuaderno.items i SET length = new FROM given g
           WHERE (i.namespace, i.id) = (g.namespace, g.id) RETURNING i.id""",
        [[each[0] for each in items], [each[1] for each in items], [each[2].terms[1] for each in items]],
    )
    ids = {row["id"] for row in kept}
    _copy_terms(connection, [each for each in items if each[1] in ids])
    return list(items[-1][:2])


def _copy_terms(connection: Connection, items: Sequence[tuple[int, int, Draft]]) -> None:
    rows = (
        (namespace, term, item, count, draft.terms[1])
        for namespace, item, draft in items
        for term, count in draft.terms[0].items()
    )
    if items:
        columns = "terms (namespace, term, item, count, length)"
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "int4"], rows)


def _copy(connection: Connection, columns: str, types: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor().copy(f"COPY cuaderno.{columns} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


def _old_versions(
    connection: Connection, drafts: Sequence[Draft], ids: Mapping[Namespace, int]
) -> dict[tuple[int, str], dict[str, Any]]:
    rows = connection.execute(
        """SELECT i.* FROM unnest(%s::bigint[], %s::uuid[]) AS k (namespace, digest), LATERAL (
               SELECT namespace, id, key, updated_at,
                      CASE WHEN expires_at IS NULL OR expires_at > now() THEN created_at END AS created_at
               FROM cuaderno.items WHERE (namespace, digest) = (k.namespace, k.digest) LIMIT 1) i""",
        [[ids[draft.namespace] for draft in drafts], [digest(draft.key) for draft in drafts]],
    )
    return {(row["namespace"], row["key"]): row for row in rows}


def _vectors_of(connection: Connection, item: Mapping[str, Any]) -> dict[int, tuple[int, Any]]:
    rows = connection.execute(
        """SELECT passage, embedder, embedding FROM cuaderno.vectors WHERE namespace = %s AND item = %s
           AND embedder = (SELECT id FROM cuaderno.embedders WHERE is_current)""",
        [item["namespace"], item["id"]],
        binary=True,
    )
    return {row["passage"]: (row["embedder"], row["embedding"]) for row in rows}


def _insert(
    connection: Connection,
    drafts: Sequence[Draft],
    ids: Mapping[Namespace, int],
    old: Mapping[tuple[int, str], Mapping[str, Any]],
) -> list[int]:
    """Insert the items, add them to their namespaces' totals, and return their ids in order."""
    keys = [(ids[draft.namespace], draft.key) for draft in drafts]
    rows = connection.execute(
        """WITH added AS (
               INSERT INTO cuaderno.items (namespace, key, digest, value, texts, length, traits,
                                           created_at, updated_at, ttl, expires_at)
               SELECT namespace, key, digest, value::jsonb,
                      ARRAY(SELECT jsonb_array_elements_text(texts::jsonb)),
                      length, traits, coalesce(created_at, statement_timestamp()),
                      -- Compare-and-set relies on this rising with every write, whatever the clock does.
                      greatest(statement_timestamp(), updated_at + interval '1 microsecond'),
                      ttl, statement_timestamp() + ttl
               FROM unnest(%b::bigint[], %b::text[], %b::uuid[], %b::text[], %b::text[], %b::integer[],
                           %b::bytea[], %s::timestamptz[], %s::timestamptz[], %s::interval[])
                    AS given (namespace, key, digest, value, texts, length, traits,
                              created_at, updated_at, ttl)
               RETURNING namespace, id, key, length, texts <> '{}' AS indexed
           ), counted AS (
               UPDATE cuaderno.namespaces n
               SET indexed = n.indexed + new.indexed, length = n.length + new.length
               FROM (SELECT namespace, count(*) AS indexed, sum(length) AS length
                     FROM added WHERE indexed GROUP BY namespace) new
               WHERE n.id = new.namespace)
           SELECT namespace, key, id FROM added""",
        [
            [namespace for namespace, _ in keys],
            [draft.key for draft in drafts],
            [digest(draft.key) for draft in drafts],
            [draft.value for draft in drafts],
            [json.dumps(draft.texts) for draft in drafts],
            [draft.terms[1] for draft in drafts],
            [draft.traits for draft in drafts],
            [old[key]["created_at"] if key in old else None for key in keys],
            [old[key]["updated_at"] if key in old else None for key in keys],
            [draft.ttl for draft in drafts],
        ],
    )
    made = {(row["namespace"], row["key"]): row["id"] for row in rows}
    return [made[key] for key in keys]
