-- A turn may ask to be consolidated when it ends, with the thread left open.
ALTER TABLE cuaderno.requests ADD consolidate boolean NOT NULL DEFAULT false;
ALTER TABLE cuaderno.queue ADD consolidate boolean NOT NULL DEFAULT false;

DROP FUNCTION cuaderno.start_turn;

-- The one way in which a turn starts, or goes on with an answer. The caller holds the thread's lock.
-- It returns the number of the request, by default the next, or null if that was recorded before.
-- A plain invoke has no request, and the checkpoint that holds its input reopens the thread.
CREATE FUNCTION cuaderno.start_turn(
    thread text, texts text[], role text,
    request integer = NULL, opened_by integer = NULL, given_id text = NULL, given_digest bytea = NULL,
    given bytea = NULL, finishing boolean = NULL, consolidating boolean = NULL, shape jsonb = NULL,
    fork text = NULL, interrupts text[] = NULL
) RETURNS integer LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    latest cuaderno.requests := cuaderno.latest_request(thread);
    is_plain boolean := given_digest IS NULL;
BEGIN
    request := coalesce(request, latest.number + 1, 1);
    IF request <= latest.number THEN
        RETURN NULL;
    END IF;
    IF latest.state IN ('open', 'failed') OR (latest.state = 'waiting' AND is_plain) THEN
        PERFORM cuaderno.end_request(thread, 'dropped', ARRAY[latest.state]);
    END IF;
    DELETE FROM cuaderno.queue WHERE thread_id = thread AND is_answer AND request_id IS DISTINCT FROM given_id;
    PERFORM cuaderno.record_words(thread, texts, role);
    IF is_plain THEN
        RETURN NULL;
    END IF;
    UPDATE cuaderno.threads SET updated_at = now(), abandoned = false, error = NULL, finished_at = NULL
    WHERE id = thread;
    INSERT INTO cuaderno.requests (
        thread_id, number, turn, request_id, digest, input, finish, consolidate, graph, from_checkpoint, answers, taken)
    VALUES (thread, request, coalesce(opened_by, request), given_id, given_digest, given, finishing, consolidating,
            shape, fork, interrupts, '{}')
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN request END;
END $$;

-- The input of a plain invoke. With no role, it has the one that settle_words has given for its checkpoint.
CREATE OR REPLACE FUNCTION cuaderno.take_input(thread text, checkpoint text, texts text[], role text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM cuaderno.start_turn(thread, texts, coalesce(role, (
        SELECT invoked_as FROM cuaderno.threads WHERE id = thread AND invoked_through >= checkpoint COLLATE "C"
    )));
END $$;

-- Give the lease to `taker`, and return its new epoch. The caller holds the thread's lock.
CREATE FUNCTION cuaderno.take_lease(thread text, taker jsonb, seconds float8, OUT lease bigint)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    UPDATE cuaderno.threads
    SET epoch = nextval('cuaderno.epochs'), holder = taker,
        lease_until = clock_timestamp() + make_interval(secs => seconds)
    WHERE id = thread RETURNING epoch INTO lease;
END $$;

-- Lock the thread and take its lease, if it is free and an input with this id can repeat or resume nothing.
CREATE FUNCTION cuaderno.take_lease_at_rest(thread text, owner text, taker jsonb, seconds float8, given_id text)
RETURNS TABLE (lease bigint) LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked cuaderno.threads := cuaderno.lock_thread(thread);
    latest cuaderno.requests := cuaderno.latest_request(thread);
BEGIN
    IF locked.scope IS DISTINCT FROM owner OR locked.holder IS NOT NULL OR latest.state <> 'done' OR latest.finish
        OR NOT cuaderno.is_resting(locked) THEN
        RETURN;
    END IF;
    IF given_id IS NOT NULL THEN
        PERFORM FROM cuaderno.requests WHERE thread_id = thread AND request_id = given_id;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    lease := cuaderno.take_lease(thread, taker, seconds);
    RETURN NEXT;
END $$;

-- Enter an event on the timeline, after the transcript's last message. The caller holds the thread's lock.
CREATE FUNCTION cuaderno.add_event(thread text, happened text, whose text, detail text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    INSERT INTO cuaderno.timeline (thread_id, number, kind, role, text, after_message) VALUES (
        thread,
        coalesce((SELECT number FROM cuaderno.timeline WHERE thread_id = thread ORDER BY number DESC LIMIT 1), 0) + 1,
        happened, whose, detail,
        (SELECT message_id FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position DESC LIMIT 1));
END $$;

-- Enter the notebook's text and its count of compactions on the timeline, where they are news.
CREATE FUNCTION cuaderno.note_notebook(thread text, whose text, written text, compactions numeric) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    IF compactions > 0 THEN
        IF compactions > (SELECT count(*) FROM cuaderno.timeline WHERE thread_id = thread AND kind = 'compaction') THEN
            PERFORM cuaderno.add_event(thread, 'compaction', NULL, NULL);
        END IF;
    END IF;
    IF written <> coalesce((SELECT text FROM cuaderno.timeline WHERE thread_id = thread AND kind = 'notebook'
                            ORDER BY number DESC LIMIT 1), '') THEN
        PERFORM cuaderno.add_event(thread, 'notebook', whose, written);
    END IF;
END $$;

-- Whether a notebook with this cursor has taken in the whole inbox. It is volatile, so that in a statement
-- that has waited for the thread's lock it sees the edit of whoever held that.
CREATE FUNCTION cuaderno.has_seen_inbox(thread text, seen numeric) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    RETURN (SELECT number FROM cuaderno.inbox WHERE thread_id = thread ORDER BY number DESC LIMIT 1) > seen IS NOT true;
END $$;

-- How far a thread's notebook has been consolidated. It holds digests and ids, and no text.
CREATE TABLE cuaderno.bookmarks (
    thread_id text PRIMARY KEY REFERENCES cuaderno.threads ON DELETE CASCADE,
    at timestamptz NOT NULL,
    -- A digest of the notebook as it then was, and the number of that version on the timeline.
    notes text NOT NULL,
    version integer NOT NULL,
    -- Each entry, with the learning that it stands for.
    entries jsonb NOT NULL
);

-- Null while nothing has changed since the thread was last looked at. Otherwise it has not been idle from
-- before this time. Only a thread's first change sets it, so later steps leave the index alone.
ALTER TABLE cuaderno.threads ADD idle_from timestamptz;
UPDATE cuaderno.threads SET idle_from = updated_at WHERE finished_at IS NULL AND scope IS NOT NULL;
ALTER TABLE cuaderno.threads ALTER idle_from SET DEFAULT now();
CREATE INDEX threads_idle ON cuaderno.threads (idle_from) WHERE idle_from IS NOT NULL;

CREATE FUNCTION cuaderno.note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.idle_from := NEW.updated_at;
    RETURN NEW;
END $$;

CREATE TRIGGER note_change BEFORE UPDATE OF updated_at, scope ON cuaderno.threads FOR EACH ROW
WHEN (OLD.idle_from IS NULL OR NEW.updated_at < OLD.idle_from) EXECUTE FUNCTION cuaderno.note_change();
