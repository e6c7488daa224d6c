-- Learnings with their history and evidence. Those that aren't replaced are also items of the Store.
-- `scope` is the digest of `path`, which may be too long for a btree.
CREATE TABLE cuaderno.learnings (
    scope uuid NOT NULL,
    id text NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    path text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('fact', 'decision', 'preference', 'source', 'episode')),
    subject text,
    topic text,
    verdict text CHECK (verdict IN ('reliable', 'discarded')),
    text text NOT NULL,
    at timestamptz NOT NULL,
    status text NOT NULL CHECK (status IN ('current', 'disputed', 'replaced')),
    -- The learning that replaced or disputes this one.
    successor text,
    -- Digests of what a repeat and a replacement have in common with this learning.
    wording uuid,
    about uuid,
    PRIMARY KEY (scope, id)
);
CREATE UNIQUE INDEX ON cuaderno.learnings (scope, wording) WHERE status <> 'replaced';
CREATE INDEX ON cuaderno.learnings (scope, about) WHERE about IS NOT NULL;
CREATE INDEX ON cuaderno.learnings (scope, kind, position);

CREATE TABLE cuaderno.evidence (
    scope uuid NOT NULL,
    learning text NOT NULL,
    position integer NOT NULL,
    thread text,
    thread_id text,
    topic text,
    verdict text,
    text text NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (scope, learning, position),
    FOREIGN KEY (scope, learning) REFERENCES cuaderno.learnings ON DELETE CASCADE
);

-- What the latest `finish` of a thread reported.
CREATE TABLE cuaderno.consolidations (
    thread_id text PRIMARY KEY,
    report jsonb NOT NULL
);

-- Digests of the learnings that a thread's model was shown, to tell a copy from a finding.
CREATE TABLE cuaderno.shown (
    thread_id text NOT NULL,
    wording uuid NOT NULL,
    PRIMARY KEY (thread_id, wording)
);
