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
    -- Replaced whenever the thread's messages or transcript change, so that a process can tell that what it
    -- knows of them still holds.
    revision uuid NOT NULL DEFAULT gen_random_uuid(),
    -- The root checkpoint that was saved last, if it leaves no step open.
    resting_at text,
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
CREATE INDEX person_words_unconfirmed ON cuaderno.person_words (thread_id) WHERE NOT confirmed;

-- Writes to a notebook from outside its run. Rows stay; the notebook channel holds a cursor.
CREATE TABLE cuaderno.inbox (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    role text NOT NULL,
    base text NOT NULL,
    text text NOT NULL,
    -- On the latest edit, a shortcut: the notebook with all the edits, and a digest of the one they went into.
    folded text,
    folded_from bytea,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, number)
);

-- The functions below are what every step of an agent does. As functions, they take one round trip, and
-- Postgres keeps their plans, also behind PgBouncer. Their SET clauses keep those plans on the indexes.

-- The settings last for the transaction. They bound the wait, and show who holds the lock.
CREATE FUNCTION cuaderno.lock_thread(thread text) RETURNS cuaderno.threads
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked cuaderno.threads;
    _ text;
BEGIN
    _ := set_config('lock_timeout', '2s', true);
    _ := set_config('application_name', cuaderno.lock_tag(thread), true);
    SELECT * INTO locked FROM cuaderno.threads WHERE id = thread FOR NO KEY UPDATE;
    RETURN locked;
END $$;

CREATE FUNCTION cuaderno.lock_tag(thread text) RETURNS text LANGUAGE sql STABLE
RETURN 'cuaderno thread ' || left(encode(sha256(convert_to(thread, 'UTF8')), 'hex'), 32);

-- Lock the thread. A row comes back only if it has this lease (or none), is this scope's, has that revision
-- and lacks these messages. Any other case is for the caller to judge, in a transaction.
CREATE FUNCTION cuaderno.admit(thread text, lease bigint, owner text, known uuid, unknown bytea[])
RETURNS TABLE (abandoned boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    locked cuaderno.threads := cuaderno.lock_thread(thread);
    wanted bytea;
BEGIN
    IF locked.id IS NULL OR locked.epoch IS DISTINCT FROM lease
        OR locked.scope IS DISTINCT FROM coalesce(owner, locked.scope)
        OR locked.revision <> coalesce(known, locked.revision) THEN
        RETURN;
    END IF;
    FOREACH wanted IN ARRAY coalesce(unknown, '{}') LOOP
        IF EXISTS (SELECT FROM cuaderno.messages WHERE thread_id = thread AND digest = wanted) THEN
            RETURN;
        END IF;
    END LOOP;
    abandoned := locked.abandoned;
    RETURN NEXT;
END $$;

-- Store new messages, numbered from `last` + 1, and point the transcript at these versions of these ids.
CREATE FUNCTION cuaderno.store_messages(
    thread text, revised uuid, last integer, digests bytea[], bodies bytea[], ids text[], numbers integer[]
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF digests IS NOT NULL THEN
        INSERT INTO cuaderno.messages (thread_id, number, digest, body)
        SELECT thread, last + n, digest, body FROM unnest(digests, bodies) WITH ORDINALITY AS given (digest, body, n);
    END IF;
    IF ids IS NOT NULL THEN
        INSERT INTO cuaderno.transcript (thread_id, position, message_id, number)
        SELECT thread, row_number() OVER (ORDER BY n) + coalesce((
                   SELECT position FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position DESC LIMIT 1
               ), 0), id, version
        FROM unnest(ids, numbers) WITH ORDINALITY AS given (id, version, n)
        WHERE version IS DISTINCT FROM (
            SELECT number FROM cuaderno.transcript WHERE thread_id = thread AND message_id = id
        )
        ON CONFLICT (thread_id, message_id) DO UPDATE SET number = excluded.number;
    END IF;
    UPDATE cuaderno.threads SET revision = revised WHERE id = thread;
END $$;

-- The rows that stock PostgresSaver would write. A root checkpoint from outside a lease reopens the thread.
CREATE FUNCTION cuaderno.save_checkpoint(
    thread text, namespace text, parent text, saved jsonb, about jsonb, channels jsonb, blobs bytea[],
    at_rest boolean
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    FOR n IN 1 .. jsonb_array_length(channels) LOOP
        INSERT INTO checkpoint_blobs (thread_id, checkpoint_ns, channel, version, type, blob)
        VALUES (thread, namespace, channels -> n - 1 ->> 0, channels -> n - 1 ->> 1, channels -> n - 1 ->> 2, blobs[n])
        ON CONFLICT DO NOTHING;
    END LOOP;
    INSERT INTO checkpoints (thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, checkpoint, metadata)
    VALUES (thread, namespace, saved ->> 'id', parent, saved, about)
    ON CONFLICT (thread_id, checkpoint_ns, checkpoint_id) DO UPDATE SET checkpoint = saved, metadata = about;
    IF namespace = '' THEN
        UPDATE cuaderno.threads
        SET updated_at = now(), resting_at = CASE WHEN at_rest THEN saved ->> 'id' END,
            abandoned = abandoned AND epoch IS NOT NULL,
            error = CASE WHEN epoch IS NOT NULL THEN error END,
            finished_at = CASE WHEN epoch IS NOT NULL THEN finished_at END
        WHERE id = thread;
    END IF;
END $$;

CREATE FUNCTION cuaderno.save_writes(
    thread text, namespace text, checkpoint text, task text, path text, channels jsonb, blobs bytea[],
    replacing boolean
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    FOR n IN 1 .. jsonb_array_length(channels) LOOP
        INSERT INTO checkpoint_writes
            (thread_id, checkpoint_ns, checkpoint_id, task_id, task_path, channel, idx, type, blob)
        VALUES (thread, namespace, checkpoint, task, path, channels -> n - 1 ->> 0,
                (channels -> n - 1 ->> 1)::integer, channels -> n - 1 ->> 2, blobs[n])
        ON CONFLICT (thread_id, checkpoint_ns, checkpoint_id, task_id, idx)
        DO UPDATE SET channel = excluded.channel, type = excluded.type, blob = excluded.blob WHERE replacing;
    END LOOP;
END $$;

-- A row for the checkpoint, by default the latest; then one for each of its blobs, and of its tasks' writes.
-- The orders rule out stock's indexes on thread_id alone, which would walk the whole thread.
CREATE FUNCTION cuaderno.read_checkpoint(thread text, namespace text, wanted text) RETURNS TABLE (
    saved jsonb, about jsonb, parent text, task text, path text, place integer, name text, kind text, body bytea
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    versions jsonb;
BEGIN
    wanted := coalesce(wanted, cuaderno.latest_checkpoint(thread, namespace));
    SELECT checkpoint, metadata, parent_checkpoint_id INTO saved, about, parent FROM checkpoints
    WHERE thread_id = thread AND checkpoint_ns = namespace AND checkpoint_id BETWEEN wanted AND wanted
    ORDER BY checkpoint_id;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    RETURN NEXT;
    versions := saved -> 'channel_versions';
    RETURN QUERY SELECT NULL::jsonb, NULL::jsonb, NULL, NULL, NULL, NULL::integer, key, type, blob
    FROM jsonb_each_text(versions), LATERAL (
        SELECT type, blob FROM checkpoint_blobs
        WHERE thread_id = thread AND checkpoint_ns = namespace AND channel = key AND version BETWEEN value AND value
        ORDER BY version LIMIT 1
    ) AS stored;
    RETURN QUERY SELECT NULL::jsonb, NULL::jsonb, NULL, task_id, task_path, idx, channel, type, blob
    FROM checkpoint_writes WHERE thread_id = thread AND checkpoint_ns = namespace AND checkpoint_id = wanted
    ORDER BY task_id, idx;
END $$;

-- With no role, the texts count once settle_words learns that a person sent them.
CREATE FUNCTION cuaderno.record_words(thread text, texts text[], role text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    said text;
BEGIN
    IF role = 'agent' THEN
        RETURN;
    END IF;
    FOREACH said IN ARRAY texts LOOP
        INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed)
        VALUES (thread, substr(sha256(convert_to(said, 'UTF8')), 1, 16), said, role IS NOT NULL)
        ON CONFLICT (thread_id, digest) DO UPDATE
        SET confirmed = true, created_at = excluded.created_at WHERE excluded.confirmed;
    END LOOP;
END $$;

-- Say who sent the inputs so far, and any up to that checkpoint that are still to be saved.
CREATE FUNCTION cuaderno.settle_words(thread text, role text, checkpoint text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF role = 'agent' THEN
        DELETE FROM cuaderno.person_words WHERE thread_id = thread AND NOT confirmed;
    ELSE
        UPDATE cuaderno.person_words SET confirmed = true WHERE thread_id = thread AND NOT confirmed;
    END IF;
    UPDATE cuaderno.threads SET invoked_as = role, invoked_through = checkpoint WHERE id = thread;
END $$;

-- The input of a plain invoke, which overtakes a request that hasn't ended.
CREATE FUNCTION cuaderno.take_input(thread text, checkpoint text, texts text[], role text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM cuaderno.record_words(thread, texts, coalesce(role, (
        SELECT invoked_as FROM cuaderno.threads WHERE id = thread AND invoked_through >= checkpoint COLLATE "C"
    )));
    PERFORM cuaderno.end_request(thread, 'dropped', '{open,waiting,failed}');
END $$;

CREATE FUNCTION cuaderno.latest_request(thread text) RETURNS cuaderno.requests
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    RETURN (SELECT requests FROM cuaderno.requests WHERE thread_id = thread ORDER BY number DESC LIMIT 1);
END $$;

CREATE FUNCTION cuaderno.latest_checkpoint(thread text, namespace text DEFAULT '') RETURNS text
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    RETURN (SELECT checkpoint_id FROM checkpoints WHERE thread_id = thread AND checkpoint_ns = namespace
            ORDER BY checkpoint_id DESC LIMIT 1);
END $$;

CREATE FUNCTION cuaderno.mark_started(thread text) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    latest cuaderno.requests := cuaderno.latest_request(thread);
BEGIN
    IF NOT latest.started THEN
        UPDATE cuaderno.requests SET started = true WHERE thread_id = thread AND number = latest.number;
    END IF;
END $$;

-- End the latest request, if it is in one of these states. It needs its input no more, and leaves the queue.
CREATE FUNCTION cuaderno.end_request(thread text, ending text, states text[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    latest cuaderno.requests := cuaderno.latest_request(thread);
BEGIN
    IF latest.state = ANY(states) THEN
        IF ending <> 'dropped' THEN
            latest.end_checkpoint := cuaderno.latest_checkpoint(thread);
        END IF;
        UPDATE cuaderno.requests SET state = ending, input = NULL, end_checkpoint = latest.end_checkpoint
        WHERE thread_id = thread AND number = latest.number;
        IF latest.request_id IS NOT NULL THEN
            DELETE FROM cuaderno.queue WHERE thread_id = thread AND request_id = latest.request_id;
        END IF;
    END IF;
END $$;

-- True only if no step is open. False may also mean that only the checkpoint itself can tell.
CREATE FUNCTION cuaderno.is_resting(locked cuaderno.threads) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    PERFORM FROM checkpoint_writes
    WHERE thread_id = locked.id AND checkpoint_ns = '' AND checkpoint_id = locked.resting_at
    ORDER BY task_id, idx LIMIT 1;
    RETURN NOT FOUND AND locked.resting_at IS NOT DISTINCT FROM cuaderno.latest_checkpoint(locked.id);
END $$;

-- Take the lease and record a new turn's request, if the thread is free and its input can repeat nothing.
CREATE FUNCTION cuaderno.start_turn(
    thread text, owner text, taker jsonb, seconds float8, given_id text, given_digest bytea, given bytea,
    finishing boolean, shape jsonb, texts text[], role text
) RETURNS TABLE (lease bigint, request integer) LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked cuaderno.threads := cuaderno.lock_thread(thread);
    latest cuaderno.requests := cuaderno.latest_request(thread);
BEGIN
    IF locked.scope IS DISTINCT FROM owner OR locked.holder IS NOT NULL OR latest.state <> 'done' OR latest.finish
        OR NOT cuaderno.is_resting(locked) THEN
        RETURN;
    END IF;
    request := coalesce(latest.number, 0) + 1;
    INSERT INTO cuaderno.requests (thread_id, number, turn, request_id, digest, input, finish, graph, answers, taken)
    VALUES (thread, request, request, given_id, given_digest, given, finishing, shape, '{}', '{}')
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN  -- Its request_id is known.
        RETURN;
    END IF;
    DELETE FROM cuaderno.queue WHERE thread_id = thread AND is_answer AND request_id IS DISTINCT FROM given_id;
    PERFORM cuaderno.record_words(thread, texts, role);
    UPDATE cuaderno.threads
    SET epoch = nextval('cuaderno.epochs'), holder = taker,
        lease_until = clock_timestamp() + make_interval(secs => seconds),
        updated_at = now(), abandoned = false, error = NULL, finished_at = NULL
    WHERE id = thread RETURNING epoch INTO lease;
    RETURN NEXT;
END $$;

-- End the request and the lease, if the graph ran to its end. A row comes back if that is done, or was.
CREATE FUNCTION cuaderno.end_turn(thread text, lease bigint, request integer) RETURNS TABLE (ended boolean)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked cuaderno.threads := cuaderno.lock_thread(thread);
BEGIN
    IF locked.epoch IS DISTINCT FROM lease THEN
        RETURN QUERY SELECT true FROM cuaderno.requests
        WHERE thread_id = thread AND number = request AND state = 'done';
    ELSIF NOT locked.abandoned AND cuaderno.is_resting(locked) THEN
        PERFORM cuaderno.end_request(thread, 'done', '{open}');
        UPDATE cuaderno.threads SET epoch = NULL, holder = NULL, lease_until = NULL WHERE id = thread;
        RETURN QUERY SELECT true;
    END IF;
END $$;
