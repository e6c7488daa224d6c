-- The Store. Every key leads with the namespace, so the tables can be partitioned by it.

-- A write locks its namespace's row, which orders the writes and keeps the totals exact.
CREATE TABLE cuaderno.namespaces (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Each label followed by a full stop. It may be too long for a btree, hence the digest.
    path text COLLATE "C" NOT NULL,
    digest uuid NOT NULL UNIQUE,
    -- For BM25: how many items are indexed, and the sum of their lengths.
    indexed bigint NOT NULL DEFAULT 0,
    length bigint NOT NULL DEFAULT 0,
    -- How many indexed items have gone. With `indexed`, it tells a process whether its sketch is behind.
    removed bigint NOT NULL DEFAULT 0,
    -- The ids of the latest of those, so that a sketch that is a little behind needn't look for them.
    last_removed bigint[] NOT NULL DEFAULT '{}'
);
CREATE INDEX ON cuaderno.namespaces (left(path, 400));

-- An overwrite deletes the row and inserts another, so an id names one version of an item, and
-- no vector or term can outlive the text that it came from.
CREATE TABLE cuaderno.items (
    namespace bigint NOT NULL REFERENCES cuaderno.namespaces ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    key text NOT NULL,
    digest uuid NOT NULL,
    value jsonb NOT NULL,
    -- What is embedded; empty for an item that is not indexed.
    texts text[] NOT NULL,
    length integer NOT NULL,
    -- A packed record for a ranking that is built on the Store's, such as that of episodes.
    traits bytea,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    ttl interval,
    expires_at timestamptz,
    PRIMARY KEY (namespace, id),
    UNIQUE (namespace, digest)
);
CREATE INDEX ON cuaderno.items (namespace, expires_at) WHERE expires_at IS NOT NULL;

-- The current embedder, and during a reindex the next one.
CREATE TABLE cuaderno.embedders (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    -- Its float32 vectors for the probe texts.
    fingerprint bytea NOT NULL,
    is_current boolean NOT NULL UNIQUE
);

-- One row for each window of an item's texts. The column has no fixed size, so any embedder fits.
CREATE TABLE cuaderno.vectors (
    namespace bigint NOT NULL,
    item bigint NOT NULL,
    -- A hash of the window's text.
    passage bigint NOT NULL,
    embedder integer NOT NULL,
    embedding vector NOT NULL,
    PRIMARY KEY (namespace, item, embedder, passage),
    FOREIGN KEY (namespace, item) REFERENCES cuaderno.items ON DELETE CASCADE
);
-- In the row wherever it fits: a search reads every vector of its namespaces.
ALTER TABLE cuaderno.vectors ALTER embedding SET STORAGE MAIN;

-- The inverted index. A term is stored as its hash.
CREATE TABLE cuaderno.terms (
    namespace bigint NOT NULL,
    term bigint NOT NULL,
    item bigint NOT NULL,
    count integer NOT NULL,
    -- The item's length again, so that BM25 reads this index alone.
    length integer NOT NULL,
    PRIMARY KEY (namespace, term, item) INCLUDE (count, length),
    FOREIGN KEY (namespace, item) REFERENCES cuaderno.items ON DELETE CASCADE
);
CREATE INDEX ON cuaderno.terms (namespace, item);
