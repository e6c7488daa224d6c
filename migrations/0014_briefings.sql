-- What a thread's model was told at each turn. A text never changes, since later requests repeat it.
CREATE TABLE cuaderno.briefings (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    id text NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    -- Digests: of what names the turn, and of the notebook's goal.
    key text NOT NULL,
    goal text NOT NULL,
    message_id text,
    agent text NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The caller had cleared its context, so that earlier briefings no longer count.
    afresh boolean NOT NULL,
    text text NOT NULL,
    -- Each learning's id, why it was there or wanted, and its score.
    learnings jsonb NOT NULL,
    left_out jsonb NOT NULL,
    PRIMARY KEY (thread_id, id),
    UNIQUE (thread_id, key)
);
CREATE INDEX ON cuaderno.briefings (thread_id, position);
