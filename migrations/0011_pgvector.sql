-- These two are bound to pgvector when they are made, and inlined when they are called. So no query
-- depends on the extension's schema being in search_path.
CREATE FUNCTION cuaderno.distance(one vector, other vector) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN one <#> other;

CREATE FUNCTION cuaderno.packed(embedding vector) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN vector_send(embedding);
