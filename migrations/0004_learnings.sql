-- Learnings with their history and evidence. Those that aren't replaced are also items of the Store.
-- `scope` is the digest of `path`, which may be too long for a btree.
CREATE TABLE cuaderno.learnings (
    scope uuid NOT NULL,
    id text NOT NULL,
    -- Writers in a scope take turns, so within one this rises in the order of their commits.
    position bigint GENERATED ALWAYS AS IDENTITY,
    path text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('fact', 'decision', 'preference', 'source', 'episode')),
    subject text,
    topic text,
    verdict text CHECK (verdict IN ('reliable', 'discarded')),
    text text NOT NULL,
    at timestamptz NOT NULL,
    status text NOT NULL CHECK (status IN ('current', 'disputed', 'replaced')),
    -- The learning that replaced or disputes this one, and why.
    successor text,
    reason text,
    -- Digests: of what makes it unique, of its subject, and of every text that led to it.
    wording uuid,
    about uuid,
    marks uuid[] NOT NULL,
    PRIMARY KEY (scope, id),
    CHECK ((status = 'current') = (successor IS NULL))
);
CREATE UNIQUE INDEX ON cuaderno.learnings (scope, wording) WHERE status <> 'replaced';
CREATE INDEX ON cuaderno.learnings (scope, about) WHERE about IS NOT NULL;
CREATE INDEX ON cuaderno.learnings (scope, successor) WHERE successor IS NOT NULL;
CREATE INDEX ON cuaderno.learnings (scope, kind, position);
CREATE INDEX ON cuaderno.learnings USING gin (marks) WITH (fastupdate = off) WHERE kind <> 'episode';

CREATE TABLE cuaderno.evidence (
    scope uuid NOT NULL,
    learning text NOT NULL,
    position integer NOT NULL,
    text text NOT NULL,
    at timestamptz NOT NULL,
    topic text,
    verdict text,
    thread text,
    thread_id text,
    origin text NOT NULL,
    role text NOT NULL,
    also text[] NOT NULL,
    PRIMARY KEY (scope, learning, position),
    FOREIGN KEY (scope, learning) REFERENCES cuaderno.learnings ON DELETE CASCADE
);
CREATE INDEX ON cuaderno.evidence (thread_id) WHERE thread_id IS NOT NULL;

-- Digests of forgotten texts, so that a thread from before can't bring one back.
CREATE TABLE cuaderno.forgotten (
    scope uuid NOT NULL,
    mark uuid NOT NULL,
    path text COLLATE "C" NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (scope, mark)
);

-- What the latest `finish` of a thread reported, and digests of the texts and ids in it.
CREATE TABLE cuaderno.consolidations (
    thread_id text PRIMARY KEY REFERENCES cuaderno.threads ON DELETE CASCADE,
    report jsonb NOT NULL,
    marks uuid[] NOT NULL
);

-- The learnings that a thread's model was shown, and digests of their texts: to tell a copy from a finding.
CREATE TABLE cuaderno.shown (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    learning text NOT NULL,
    mark uuid NOT NULL,
    PRIMARY KEY (thread_id, learning, mark)
);
