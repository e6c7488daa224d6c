-- The index of conversations. It holds hashes and vectors, and no text: a hit is read from its message.
ALTER TABLE cuaderno.threads
    -- The first position of the transcript that may not be indexed. Null when all are.
    ADD index_from integer DEFAULT -2147483648,
    -- Its messages came with an upgrade or an import, so no search waits for them.
    ADD backlog boolean NOT NULL DEFAULT true,
    ADD searchable boolean NOT NULL DEFAULT true;
CREATE INDEX threads_to_index ON cuaderno.threads (hashtext(scope))
WHERE index_from IS NOT NULL AND scope IS NOT NULL;

-- A message behind a forgotten learning.
ALTER TABLE cuaderno.transcript ADD hidden boolean NOT NULL DEFAULT false;

-- Scopes that have opted out, each with all under it. `scope` is the digest of `path`.
CREATE TABLE cuaderno.unsearchable (
    scope uuid PRIMARY KEY,
    path text COLLATE "C" NOT NULL
);

-- A row for each scope that has indexed messages. Writers lock it, so that their ids rise in the order of
-- their commits. `size` and `last` tell a process whether its copy is behind.
CREATE TABLE cuaderno.catalogues (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope uuid NOT NULL UNIQUE,
    size bigint NOT NULL DEFAULT 0,
    last bigint NOT NULL DEFAULT 0
);

CREATE TABLE cuaderno.indexed_messages (
    id bigint GENERATED ALWAYS AS IDENTITY,
    catalogue bigint NOT NULL,
    at timestamptz NOT NULL,
    position integer NOT NULL,
    -- The embedder that made `vectors`; 0 while there are none.
    embedder integer NOT NULL,
    is_answer boolean NOT NULL,
    thread_id text NOT NULL REFERENCES cuaderno.threads ON DELETE CASCADE,
    -- Where each secret in the text starts and ends.
    secrets integer[],
    words bytea NOT NULL,
    vectors bytea,
    PRIMARY KEY (thread_id, position),
    UNIQUE (catalogue, id)
);
ALTER TABLE cuaderno.indexed_messages ALTER words SET STORAGE EXTERNAL, ALTER vectors SET STORAGE EXTERNAL;
CREATE INDEX ON cuaderno.indexed_messages (embedder, catalogue);

CREATE FUNCTION cuaderno.count_removed() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    gone record;
BEGIN
    FOR gone IN SELECT catalogue, count(*) FROM removed GROUP BY 1 ORDER BY 1 LOOP
        UPDATE cuaderno.catalogues SET size = size - gone.count WHERE id = gone.catalogue;
        DELETE FROM cuaderno.catalogues WHERE id = gone.catalogue AND size = 0;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER count_removed AFTER DELETE ON cuaderno.indexed_messages REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION cuaderno.count_removed();

-- A message that is redacted, moved, dated anew or hidden leaves the index in the same commit.
CREATE FUNCTION cuaderno.drop_indexed() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM cuaderno.indexed_messages WHERE thread_id = OLD.thread_id AND position = OLD.position;
    UPDATE cuaderno.threads SET index_from = NEW.position
    WHERE id = OLD.thread_id AND coalesce(index_from > NEW.position, true);
    RETURN NULL;
END $$;
CREATE TRIGGER drop_indexed AFTER UPDATE ON cuaderno.transcript
FOR EACH ROW WHEN (OLD IS DISTINCT FROM NEW) EXECUTE FUNCTION cuaderno.drop_indexed();

-- Store new messages, numbered from `last` + 1, and point the transcript at these versions of these ids.
-- That there is more to index is noted in the update that a step makes anyway.
CREATE OR REPLACE FUNCTION cuaderno.store_messages(
    thread text, revised uuid, last integer, digests bytea[], bodies bytea[], ids text[], numbers integer[]
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    listed integer;
BEGIN
    IF digests IS NOT NULL THEN
        INSERT INTO cuaderno.messages (thread_id, number, digest, body)
        SELECT thread, last + n, digest, body FROM unnest(digests, bodies) WITH ORDINALITY AS given (digest, body, n);
    END IF;
    IF ids IS NOT NULL THEN
        listed := coalesce((
            SELECT position FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position DESC LIMIT 1
        ), 0);
        INSERT INTO cuaderno.transcript (thread_id, position, message_id, number)
        SELECT thread, row_number() OVER (ORDER BY n) + listed, id, version
        FROM unnest(ids, numbers) WITH ORDINALITY AS given (id, version, n)
        WHERE version IS DISTINCT FROM (
            SELECT number FROM cuaderno.transcript WHERE thread_id = thread AND message_id = id
        )
        ON CONFLICT (thread_id, message_id) DO UPDATE SET number = excluded.number;
    END IF;
    UPDATE cuaderno.threads
    SET revision = revised, index_from = least(index_from, listed + 1), backlog = backlog AND listed IS NULL
    WHERE id = thread;
END $$;

-- What every search asks first. As functions, this and the next keep their plans, even behind PgBouncer.
-- Their ORDER BYs name the one index to read, whatever the statistics were when the plan was made.
-- `lineage` has the digests of the scope and its ancestors, and `thread` is the one that searches, if any.
CREATE FUNCTION cuaderno.index_state(
    key uuid, path text, lineage uuid[], thread text,
    OUT catalogue bigint, OUT size bigint, OUT last bigint, OUT embedder integer, OUT origin text,
    OUT opted_out boolean, OUT unembedded boolean, OUT others_due boolean,
    OUT own_due_from integer, OUT own_length integer, OUT is_alone boolean
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_variable
BEGIN
    SELECT coalesce(c.id, 0), coalesce(c.size, 0), coalesce(c.last, 0), coalesce(e.id, 0),
        concat_ws(' ', c.id, cuaderno.era(), pg_postmaster_start_time(), e.id),
        EXISTS (SELECT FROM cuaderno.unsearchable WHERE scope = ANY(lineage)),
        (SELECT m.embedder FROM cuaderno.indexed_messages m WHERE m.catalogue + 0 = c.id AND m.embedder < coalesce(e.id, 1)
         ORDER BY m.embedder LIMIT 1) IS NOT NULL,
        EXISTS (SELECT FROM cuaderno.threads WHERE index_from IS NOT NULL AND scope IS NOT NULL
                AND hashtext(scope) = hashtext(path) AND scope || '' = path AND id IS DISTINCT FROM thread)
    INTO catalogue, size, last, embedder, origin, opted_out, unembedded, others_due
    FROM (SELECT) AS one LEFT JOIN cuaderno.catalogues c ON c.scope = key LEFT JOIN cuaderno.embedders e ON e.is_current;
    IF thread IS NOT NULL THEN
        SELECT (SELECT index_from FROM cuaderno.threads WHERE id = thread AND scope || '' = path),
            (SELECT position FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position DESC LIMIT 1) + 1
                - (SELECT position FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position LIMIT 1),
            NOT EXISTS (SELECT FROM cuaderno.threads WHERE scope = path AND id <> thread)
        INTO own_due_from, own_length, is_alone;
    END IF;
END $$;

-- The rows of a catalogue that have these ids, with their messages.
CREATE FUNCTION cuaderno.read_indexed(home bigint, ids bigint[]) RETURNS TABLE (
    id bigint, secrets integer[], thread_id text, "position" integer, message_id text, at timestamptz, body bytea,
    name text
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY SELECT e.id, secrets, t.thread_id, t.position, message_id, created_at, (
        SELECT body FROM cuaderno.messages WHERE thread_id = t.thread_id AND number BETWEEN t.number AND t.number
        ORDER BY number LIMIT 1
    ), (SELECT name FROM cuaderno.threads WHERE id = t.thread_id)
    FROM unnest(ids) AS wanted, LATERAL (
        SELECT id, catalogue, secrets, thread_id, position FROM cuaderno.indexed_messages
        WHERE (catalogue, id) >= (home, wanted) ORDER BY catalogue, id LIMIT 1
    ) AS e, LATERAL (
        SELECT * FROM cuaderno.transcript WHERE thread_id = e.thread_id AND position BETWEEN e.position AND e.position
        ORDER BY position LIMIT 1
    ) AS t WHERE e.catalogue = home AND e.id - wanted = 0;
END $$;

-- The messages behind these aren't briefed.
CREATE INDEX ON cuaderno.learnings (scope, position) WHERE NOT live;

INSERT INTO cuaderno.derived (name, version) VALUES ('conversations', 0);
