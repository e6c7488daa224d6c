"""What a call reads in Postgres doesn't grow with its scope."""

import psycopg
import pytest

from cuaderno.store import sketches

SIZE = 3000
_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) AS rows FROM pg_class
           WHERE relnamespace = 'cuaderno'::regnamespace"""
_MORE = f"""
    INSERT INTO cuaderno.learnings (scope, id, path, kind, text, at, status, periods, wording, marks)
    SELECT scope, n, path, kind, n, at, status, periods, md5(n::text)::uuid, ARRAY[md5(n::text)::uuid]
    FROM cuaderno.learnings, generate_series(1, {SIZE}) n WHERE kind = 'fact';
    INSERT INTO cuaderno.items (namespace, key, digest, value, texts, length, created_at, updated_at)
    SELECT namespace, n, md5(n::text)::uuid, value, texts, length, created_at, updated_at
    FROM cuaderno.items, generate_series(1, {SIZE}) n WHERE value ->> 'kind' = 'fact';
    INSERT INTO cuaderno.vectors SELECT namespace, id, passage, embedder, embedding
    FROM cuaderno.items JOIN cuaderno.vectors USING (namespace) WHERE value ->> 'kind' = 'fact'
    ON CONFLICT DO NOTHING;
    UPDATE cuaderno.namespaces n SET indexed = (SELECT count(*) FROM cuaderno.items WHERE namespace = n.id);
    ANALYZE"""


@pytest.fixture
def reads(monkeypatch):
    """Call it with a function for the most rows that one of its statements read."""
    execute = psycopg.Connection.execute

    def reads(work):
        counts = {}

        def counting(connection, query, *args, **options):
            if str(query).startswith("SET"):
                return execute(connection, query, *args, **options)
            before = execute(connection, _READ).fetchone()["rows"]
            cursor = execute(connection, query, *args, **options)
            counts[execute(connection, _READ).fetchone()["rows"] - before] = query
            return cursor

        with monkeypatch.context() as patch:
            patch.setattr(psycopg.Connection, "execute", counting)
            work()
        return max(counts.items(), key=lambda each: each[0])

    return reads


def test_no_call_reads_all_of_a_large_scope_a_second_time(memory, scope, url, reads, noted, no_nli):
    memory.scope("acme").remember("format: short", kind="preference")
    scope.remember("The sky is blue")
    with psycopg.connect(url) as connection:
        connection.execute(_MORE)
    assert SIZE > sketches.LARGE

    def calls(word):
        scope.recall("sky"), scope.recall("sky", kind="preference"), scope.recall("sky", kind="source")
        scope.thread(f"told-{word}").briefing("sky"), scope.thread(f"told-{word}").briefing("blue")
        scope._learnings.preferences(scope.labels)
        scope.remember(f"{word}1", kind="decision"), scope.remember(f"{word}2", kind="decision")
        noted(word, "## Facts\n" + "\n".join(f"- {word}{n}x: {word}{n}y" for n in range(20)))

    calls("first")
    rows, statement = reads(lambda: calls("second"))
    assert 0 < rows < SIZE / 2, statement
