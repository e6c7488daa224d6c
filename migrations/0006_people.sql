-- People's private notes on messages. Nothing that builds a model's input reads this table.
CREATE TABLE cuaderno.annotations (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    id text NOT NULL,
    -- In the transcript, which compaction, forks and pruning leave whole.
    message_id text NOT NULL,
    excerpt text NOT NULL,
    text text NOT NULL,
    origin text NOT NULL CHECK (origin IN ('web', 'cli', 'api', 'agent')),
    done boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (thread_id, id)
);

-- What happened between a thread's messages. `text` is the notebook after a write.
CREATE TABLE cuaderno.timeline (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('notebook', 'compaction', 'resume')),
    after_message text,
    role text,
    text text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, number)
);
