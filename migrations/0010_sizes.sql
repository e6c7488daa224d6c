-- A checkpoint that stock or version 0.1 wrote holds every string and number in its jsonb. A later one that
-- keeps such a value unchanged expects a blob, which is made here, once.
CREATE FUNCTION cuaderno.move_to_blobs(thread text, namespace text, versions jsonb) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    name text;
    wanted text;
BEGIN
    FOR name, wanted IN SELECT * FROM jsonb_each_text(versions) LOOP
        PERFORM FROM checkpoint_blobs
        WHERE thread_id = thread AND checkpoint_ns = namespace AND channel = name AND version BETWEEN wanted AND wanted
        ORDER BY version LIMIT 1;
        CONTINUE WHEN FOUND;
        INSERT INTO checkpoint_blobs (thread_id, checkpoint_ns, channel, version, type, blob)
        SELECT thread, namespace, name, wanted, 'json', convert_to((checkpoint -> 'channel_values' -> name)::text, 'UTF8')
        FROM checkpoints
        WHERE thread_id = thread AND checkpoint_ns = namespace
            AND checkpoint -> 'channel_versions' ->> name = wanted AND checkpoint -> 'channel_values' ? name
        ORDER BY checkpoint_id DESC LIMIT 1;
    END LOOP;
END $$;

-- The latest root checkpoint: a row for itself, and one for each of its values and of its tasks' writes.
-- Only the wanted channels, joins and the tiniest values have a body.
CREATE FUNCTION cuaderno.read_head(thread text, wanted text[]) RETURNS TABLE (
    id text, format integer, task text, path text, place integer, name text, kind text, body bytea
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    latest text := cuaderno.latest_checkpoint(thread);
    saved jsonb;
BEGIN
    SELECT checkpoint || '{}' INTO saved FROM checkpoints  -- Decompressed once, and not at each use.
    WHERE thread_id = thread AND checkpoint_ns = '' AND checkpoint_id BETWEEN latest AND latest
    ORDER BY checkpoint_id;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    id := latest;
    format := saved -> 'v';
    RETURN NEXT;
    RETURN QUERY SELECT NULL, NULL::integer, NULL, NULL, NULL::integer, key, 'json', CASE
        WHEN key = ANY(wanted) THEN convert_to((saved -> 'channel_values' -> key)::text, 'UTF8') END
    FROM jsonb_object_keys(nullif(saved -> 'channel_values', 'null')) AS key;
    RETURN QUERY SELECT NULL, NULL::integer, NULL, NULL, NULL::integer, key, type, CASE
        WHEN key = ANY(wanted) OR starts_with(key, 'join:') OR octet_length(blob) < 16 THEN blob END
    FROM jsonb_each_text(saved -> 'channel_versions'), LATERAL (
        SELECT type, blob FROM checkpoint_blobs
        WHERE thread_id = thread AND checkpoint_ns = '' AND channel = key AND version BETWEEN value AND value
        ORDER BY version LIMIT 1
    ) AS stored WHERE type <> 'empty';
    RETURN QUERY SELECT NULL, NULL::integer, task_id, task_path, idx, channel, type, CASE
        WHEN channel = ANY(wanted) THEN blob END
    FROM checkpoint_writes WHERE thread_id = thread AND checkpoint_ns = '' AND checkpoint_id = latest
    ORDER BY task_id, idx;
END $$;

-- An index of the passages of messages that a model no longer sees. It holds hashes and offsets, and no text.
-- Messages are indexed in batches, when a search first needs them. A batch is named by its lowest message.
CREATE TABLE cuaderno.passages (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    number integer NOT NULL,
    batch integer NOT NULL,
    -- The message's passages are `count` of the batch's, from `first` on, and have `length` words in all.
    first integer NOT NULL,
    count integer NOT NULL,
    length integer NOT NULL,
    -- The tool's name or the message's type, and a packed record for each passage.
    label text NOT NULL,
    spans bytea NOT NULL,
    PRIMARY KEY (thread_id, number)
);

-- The packed postings of all the terms whose hashes fall in one bucket.
CREATE TABLE cuaderno.passage_terms (
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    bucket integer NOT NULL,
    batch integer NOT NULL,
    postings bytea NOT NULL,
    PRIMARY KEY (thread_id, bucket, batch)
);

-- A message that gets a new version, such as a redacted one, takes its batch with it at once.
CREATE FUNCTION cuaderno.drop_passages() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    stale integer := (SELECT batch FROM cuaderno.passages WHERE thread_id = OLD.thread_id AND number = OLD.number);
BEGIN
    IF stale IS NOT NULL THEN
        DELETE FROM cuaderno.passages WHERE thread_id = OLD.thread_id AND batch = stale;
        DELETE FROM cuaderno.passage_terms WHERE thread_id = OLD.thread_id AND batch = stale;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER drop_passages AFTER UPDATE OF number ON cuaderno.transcript
FOR EACH ROW WHEN (OLD.number <> NEW.number) EXECUTE FUNCTION cuaderno.drop_passages();
CREATE TRIGGER drop_passages AFTER UPDATE OF body ON cuaderno.messages
FOR EACH ROW EXECUTE FUNCTION cuaderno.drop_passages();

INSERT INTO cuaderno.derived (name, version) VALUES ('passages', 2);
