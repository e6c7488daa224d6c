-- One row for each LangGraph thread. Every change to a thread first locks this row.
CREATE TABLE cuaderno.threads (
    id text PRIMARY KEY,
    -- These three are null until a scope claims the thread. name_key is a hash of the other two,
    -- which together can be too long for a btree.
    scope text,
    name text,
    name_key uuid UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    -- The step that the latest checkpoint leaves open was given up, by cancel or finish.
    abandoned boolean NOT NULL DEFAULT false,
    -- Why the latest run failed, and the agent that a worker last ran it with.
    error text,
    agent text,
    -- The role of plain invokes up to that checkpoint. LangGraph may save their input in the background,
    -- after the middleware has said whose it is.
    invoked_as text,
    invoked_through text,
    -- The lease. Null while nobody runs the thread.
    epoch bigint,
    holder jsonb,
    lease_until timestamptz
);
CREATE INDEX threads_scope ON cuaderno.threads USING hash (scope);

-- One sequence for all threads, so that a thread deleted and made again never repeats an epoch.
CREATE SEQUENCE cuaderno.epochs;

-- The hash of a deleted thread's id, so that a late save can't bring it back.
CREATE TABLE cuaderno.deleted_threads (
    id_hash bytea PRIMARY KEY,
    deleted_at timestamptz NOT NULL DEFAULT now()
);

-- What `run` was asked. A turn is an input and the answers to its interrupts.
CREATE TABLE cuaderno.requests (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    turn integer NOT NULL,
    request_id text,
    digest bytea NOT NULL,
    -- Cleared when the request ends.
    input bytea,
    finish boolean NOT NULL,
    graph jsonb NOT NULL,
    -- The checkpoint that the request forks from, if not the latest.
    from_checkpoint text,
    -- For an answer: the interrupts that it is bound to, and those of them that have taken it.
    answers text[] NOT NULL,
    taken text[] NOT NULL,
    -- Set together with the first save that holds the input.
    started boolean NOT NULL DEFAULT false,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'waiting', 'done', 'failed', 'dropped')),
    end_checkpoint text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, number)
);
CREATE UNIQUE INDEX requests_by_id ON cuaderno.requests (thread_id, request_id) WHERE request_id IS NOT NULL;

-- Submitted inputs. A row stays until its request ends, so a run whose worker died is found again.
CREATE TABLE cuaderno.queue (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    agent text NOT NULL,
    role text NOT NULL,
    request_id text NOT NULL,
    digest bytea NOT NULL,
    input bytea NOT NULL,
    finish boolean NOT NULL,
    is_answer boolean NOT NULL DEFAULT false,
    -- All tries; those since the thread last saved a step, and the checkpoint that they started from;
    -- and whether the latest was never heard of again.
    tries integer NOT NULL DEFAULT 0,
    attempts integer NOT NULL DEFAULT 0,
    progress text,
    vanished boolean NOT NULL DEFAULT false,
    due_at timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, number),
    UNIQUE (thread_id, request_id)
);

-- Each version of each message, once. Checkpoints hold ranges of these numbers.
CREATE TABLE cuaderno.messages (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    digest bytea NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (thread_id, number),
    UNIQUE (thread_id, digest)
);

-- The root graph's messages in order of first appearance, each with its latest version.
CREATE TABLE cuaderno.transcript (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    position integer NOT NULL,
    message_id text NOT NULL,
    number integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, position),
    UNIQUE (thread_id, message_id)
);

-- What people said to a thread. A plain invoke leaves `confirmed` false until its role is known.
CREATE TABLE cuaderno.person_words (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    digest bytea NOT NULL,
    text text NOT NULL,
    confirmed boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (thread_id, digest)
);

-- Writes to a notebook from outside its run. Rows stay; the notebook channel holds a cursor.
CREATE TABLE cuaderno.inbox (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    role text NOT NULL,
    base text NOT NULL,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, number)
);
