-- These two are bound to pgvector when they are made, and inlined when they are called. So no query
-- depends on the extension's schema being in search_path.
CREATE FUNCTION cuaderno.distance(one vector, other vector) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN one <#> other;

CREATE FUNCTION cuaderno.packed(embedding vector) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN vector_send(embedding);

-- The three steps of a search in the Store. As functions they keep their plans, even behind PgBouncer.
-- Their ORDER BYs name the one index to read, whatever the statistics were when the plan was made.

-- The namespaces with these digests, or else those under a prefix, less those of past learnings.
-- While `origin` stays the same, so does what an id stands for. A restore makes each key after its table
-- is full, so half a database has no origin.
CREATE FUNCTION cuaderno.find_namespaces(
    prefix text, last text, digests uuid[], OUT origin text, OUT embedder integer, OUT totals json
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    embedder := (SELECT id FROM cuaderno.embedders WHERE is_current);
    origin := concat_ws(
        ' ', date_part('epoch', pg_postmaster_start_time()), pg_relation_filepath('cuaderno.namespaces'), embedder,
        'cuaderno.items_pkey'::regclass::oid, 'cuaderno.terms_pkey'::regclass::oid, 'cuaderno.vectors_pkey'::regclass::oid
    );
    IF digests IS NOT NULL THEN
        SELECT json_agg(json_build_array(id, path, indexed, length, removed)) INTO totals
        FROM cuaderno.namespaces WHERE digest = ANY(digests);
    ELSE
        SELECT json_agg(json_build_array(id, path, indexed, length, removed)) INTO totals FROM cuaderno.namespaces
        WHERE left(path, 400) BETWEEN left(prefix, 400) AND last AND starts_with(path, prefix)
            AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.past\.$';
    END IF;
END $$;

-- Packed records: the cosine of each vector (or only of the `closest` items') with the nearest of those `asked`,
-- the expired items, and then for each term its postings after an item.
CREATE FUNCTION cuaderno.scan_items(
    homes bigint[], made_by integer, wanted bigint[], afters bigint[], closest bigint[], VARIADIC asked vector[]
) RETURNS bytea[] LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    first cuaderno.vectors.embedding%TYPE := asked[1];
    is_one boolean := cardinality(asked) = 1;
BEGIN
    RETURN ARRAY[(
        SELECT string_agg(int8send(item) || int8send(namespace) || float8send(-CASE
            WHEN is_one THEN cuaderno.distance(embedding, first)
            ELSE (SELECT min(cuaderno.distance(embedding, one)) FROM unnest(asked) AS one) END), '')
        FROM (
            SELECT * FROM cuaderno.vectors WHERE closest IS NULL AND namespace = ANY(homes) AND embedder = made_by
            UNION ALL
            SELECT * FROM cuaderno.vectors WHERE closest IS NOT NULL AND namespace = homes[1] AND item = ANY(closest)
                AND embedder = made_by
        ) AS compared
    ), (
        SELECT string_agg(int8send(id), '') FROM (
            SELECT id FROM cuaderno.items WHERE namespace = ANY(homes) AND expires_at <= now()
            ORDER BY namespace, expires_at
        ) AS expired
    )] || ARRAY(
        SELECT (
            SELECT string_agg(int8send(item) || int4send(count) || int4send(length), '') FROM (
                SELECT item, count, length FROM cuaderno.terms
                WHERE namespace = ANY(homes) AND term BETWEEN one AND one AND item > after
                ORDER BY namespace, term, item
            ) AS postings
        ) FROM unnest(wanted, afters) AS given (one, after)
    );
END $$;

-- In the order given, each item from the namespace at the same place in `homes`. Those that have gone are left out.
CREATE FUNCTION cuaderno.read_items(homes bigint[], ids bigint[]) RETURNS SETOF cuaderno.items LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT next.* FROM unnest(homes, ids) WITH ORDINALITY AS given (home, item, place), LATERAL (
        SELECT * FROM cuaderno.items WHERE (namespace, id) >= (home, item) ORDER BY namespace, id LIMIT 1
    ) AS next WHERE next.id - item = 0 ORDER BY place;
END $$;
