-- A turn may ask to be consolidated when it ends, with the thread left open.
ALTER TABLE cuaderno.requests ADD consolidate boolean NOT NULL DEFAULT false;
ALTER TABLE cuaderno.queue ADD consolidate boolean NOT NULL DEFAULT false;

CREATE FUNCTION cuaderno.start_consolidated_turn(
    thread text, owner text, taker jsonb, seconds float8, given_id text, given_digest bytea, given bytea,
    finishing boolean, shape jsonb, texts text[], role text
) RETURNS TABLE (lease bigint, request integer) LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    SELECT * INTO lease, request FROM cuaderno.start_turn(
        thread, owner, taker, seconds, given_id, given_digest, given, finishing, shape, texts, role);
    IF FOUND THEN
        UPDATE cuaderno.requests SET consolidate = true WHERE thread_id = thread AND number = request;
        RETURN NEXT;
    END IF;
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
