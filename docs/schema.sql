-- Cuaderno's schema, without LangGraph's own tables. `make schema` writes it from migrations/.

CREATE SCHEMA cuaderno;

CREATE FUNCTION cuaderno.add_event(thread text, happened text, whose text, detail text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    INSERT INTO cuaderno.timeline (thread_id, number, kind, role, text, after_message) VALUES (
        thread,
        coalesce((SELECT number FROM cuaderno.timeline WHERE thread_id = thread ORDER BY number DESC LIMIT 1), 0) + 1,
        happened, whose, detail,
        (SELECT message_id FROM cuaderno.transcript WHERE thread_id = thread ORDER BY position DESC LIMIT 1));
END $$;

CREATE FUNCTION cuaderno.admit(thread text, lease bigint, owner text, known uuid, unknown bytea[]) RETURNS TABLE(abandoned boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.count_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    gone record;
BEGIN
    FOR gone IN SELECT catalogue, count(*) FROM removed GROUP BY 1 ORDER BY 1 LOOP
        UPDATE cuaderno.catalogues SET size = size - gone.count WHERE id = gone.catalogue;
        DELETE FROM cuaderno.catalogues WHERE id = gone.catalogue AND size = 0;
    END LOOP;
    RETURN NULL;
END $$;

CREATE FUNCTION cuaderno.count_rewrite() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    UPDATE cuaderno.threads SET rewrites = rewrites + 1 WHERE id = OLD.thread_id;
    RETURN NULL;
END $$;

CREATE FUNCTION cuaderno.distance(one public.vector, other public.vector) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (one OPERATOR(public.<#>) other);

CREATE FUNCTION cuaderno.drop_indexed() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    DELETE FROM cuaderno.indexed_messages WHERE thread_id = OLD.thread_id AND position = OLD.position;
    UPDATE cuaderno.threads SET index_from = NEW.position
    WHERE id = OLD.thread_id AND coalesce(index_from > NEW.position, true);
    RETURN NULL;
END $$;

CREATE FUNCTION cuaderno.drop_passages() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    stale integer := (SELECT batch FROM cuaderno.passages WHERE thread_id = OLD.thread_id AND number = OLD.number);
BEGIN
    IF stale IS NOT NULL THEN
        DELETE FROM cuaderno.passages WHERE thread_id = OLD.thread_id AND batch = stale;
        DELETE FROM cuaderno.passage_terms WHERE thread_id = OLD.thread_id AND batch = stale;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION cuaderno.due(wanted text, after integer, tenants integer, threads integer) RETURNS TABLE(whose integer, thread text, holder jsonb)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
DECLARE
    current integer := after;
    first integer;
BEGIN
    WHILE tenants > 0 LOOP
        current := coalesce(
            (SELECT min(tenant) FROM cuaderno.queue WHERE agent = wanted AND tenant > current),
            (SELECT min(tenant) FROM cuaderno.queue WHERE agent = wanted AND tenant IS NOT NULL)
        );
        EXIT WHEN current IS NULL OR current = first;
        first := coalesce(first, current);
        RETURN QUERY
        SELECT tenant, thread_id,
               (SELECT own.holder FROM cuaderno.threads AS own WHERE id = thread_id AND lease_until > now())
        FROM cuaderno.queue
        WHERE agent = wanted AND tenant = current AND due_at <= now()
          AND (is_answer OR (cuaderno.latest_request(thread_id)).state IS DISTINCT FROM 'waiting')
        ORDER BY number LIMIT threads;
        tenants := tenants - FOUND::integer;
    END LOOP;
END $$;

CREATE FUNCTION cuaderno.end_request(thread text, ending text, states text[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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

CREATE FUNCTION cuaderno.end_turn(thread text, lease bigint, request integer) RETURNS TABLE(ended boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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

CREATE TABLE cuaderno.threads (
    id text NOT NULL,
    scope text,
    name text,
    name_key uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    abandoned boolean DEFAULT false NOT NULL,
    error text,
    agent text,
    invoked_as text,
    invoked_through text,
    revision uuid DEFAULT gen_random_uuid() NOT NULL,
    resting_at text,
    epoch bigint,
    holder jsonb,
    lease_until timestamp with time zone,
    index_from integer DEFAULT '-2147483648'::integer,
    backlog boolean DEFAULT true NOT NULL,
    searchable boolean DEFAULT true NOT NULL,
    idle_from timestamp with time zone DEFAULT now(),
    rewrites integer DEFAULT 0 NOT NULL
);

CREATE FUNCTION cuaderno.era() RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (((('cuaderno.threads'::regclass)::oid)::bigint % (8388607)::bigint) + 1);

CREATE FUNCTION cuaderno.find_namespaces(prefix text, last text, digests uuid[], OUT origin text, OUT embedder integer, OUT totals json) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
BEGIN
    embedder := (SELECT id FROM cuaderno.embedders WHERE is_current);
    origin := concat_ws(
        ' ', date_part('epoch', pg_postmaster_start_time()), pg_relation_filepath('cuaderno.namespaces'), embedder,
        'cuaderno.items_pkey'::regclass::oid, 'cuaderno.terms_pkey'::regclass::oid, 'cuaderno.vectors_pkey'::regclass::oid
    );
    IF digests IS NOT NULL THEN
        SELECT json_agg(json_build_array(id, path, indexed, length, removed)) INTO totals
        FROM cuaderno.namespaces WHERE digest = ANY(digests);
    ELSE
        SELECT json_agg(json_build_array(id, path, indexed, length, removed)) INTO totals FROM cuaderno.namespaces
        WHERE left(path, 400) BETWEEN left(prefix, 400) AND last AND starts_with(path, prefix)
            AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.past\.$';
    END IF;
END $_$;

CREATE FUNCTION cuaderno.has_seen_inbox(thread text, seen numeric) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    RETURN (SELECT number FROM cuaderno.inbox WHERE thread_id = thread ORDER BY number DESC LIMIT 1) > seen IS NOT true;
END $$;

CREATE FUNCTION cuaderno.index_state(key uuid, path text, lineage uuid[], thread text, OUT catalogue bigint, OUT size bigint, OUT last bigint, OUT embedder integer, OUT origin text, OUT opted_out boolean, OUT unembedded boolean, OUT others_due boolean, OUT own_due_from integer, OUT own_length integer, OUT is_alone boolean) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.infer_periods(under text) RETURNS void
    LANGUAGE sql
    AS $$
    UPDATE cuaderno.learnings l SET periods = (
        SELECT jsonb_build_array(jsonb_build_object(
            'since', coalesce(first.at, l.at),
            'role', CASE WHEN first.origin = 'said' THEN 'person' ELSE coalesce(first.role, 'person') END,
            'until', CASE WHEN NOT l.live THEN coalesce(next.at, l.at) END,
            'ended_by', CASE WHEN NOT l.live THEN coalesce(next.role, 'agent') END,
            'successor', CASE WHEN NOT l.live THEN l.successor END,
            'reason', CASE WHEN NOT l.live THEN l.reason END))
        FROM (SELECT) one
        LEFT JOIN (SELECT at, role, origin FROM cuaderno.evidence
                   WHERE (scope, learning) = (l.scope, l.id) ORDER BY at LIMIT 1) first ON true
        LEFT JOIN (SELECT at, role FROM cuaderno.evidence
                   WHERE (scope, learning) = (l.scope, l.successor) AND at >= l.at ORDER BY at LIMIT 1) next ON true)
    WHERE starts_with(path, under) AND periods = '[]'
$$;

CREATE FUNCTION cuaderno.is_resting(locked cuaderno.threads) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    PERFORM FROM checkpoint_writes
    WHERE thread_id = locked.id AND checkpoint_ns = '' AND checkpoint_id = locked.resting_at
    ORDER BY task_id, idx LIMIT 1;
    RETURN NOT FOUND AND locked.resting_at IS NOT DISTINCT FROM cuaderno.latest_checkpoint(locked.id);
END $$;

CREATE FUNCTION cuaderno.latest_checkpoint(thread text, namespace text DEFAULT ''::text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    RETURN (SELECT checkpoint_id FROM checkpoints WHERE thread_id = thread AND checkpoint_ns = namespace
            ORDER BY checkpoint_id DESC LIMIT 1);
END $$;

CREATE TABLE cuaderno.requests (
    thread_id text NOT NULL,
    number integer NOT NULL,
    turn integer NOT NULL,
    request_id text,
    digest bytea NOT NULL,
    input bytea,
    finish boolean NOT NULL,
    graph jsonb NOT NULL,
    from_checkpoint text,
    answers text[] NOT NULL,
    taken text[] NOT NULL,
    started boolean DEFAULT false NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    end_checkpoint text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    consolidate boolean DEFAULT false NOT NULL,
    CONSTRAINT requests_state_check CHECK ((state = ANY (ARRAY['open'::text, 'waiting'::text, 'done'::text, 'failed'::text, 'dropped'::text])))
);

CREATE FUNCTION cuaderno.latest_request(thread text) RETURNS cuaderno.requests
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    RETURN (SELECT requests FROM cuaderno.requests WHERE thread_id = thread ORDER BY number DESC LIMIT 1);
END $$;

CREATE FUNCTION cuaderno.lock_tag(thread text) RETURNS text
    LANGUAGE sql STABLE
    RETURN ('cuaderno thread '::text || "left"(encode(sha256(convert_to(thread, 'UTF8'::name)), 'hex'::text), 32));

CREATE FUNCTION cuaderno.lock_thread(thread text) RETURNS cuaderno.threads
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    locked cuaderno.threads;
    _ text;
BEGIN
    _ := cuaderno.require_whole();
    _ := set_config('lock_timeout', coalesce(nullif(current_setting('cuaderno.lock_wait', true), ''), '25ms'), true);
    _ := set_config('application_name', cuaderno.lock_tag(thread), true);
    SELECT * INTO locked FROM cuaderno.threads WHERE id = thread FOR NO KEY UPDATE;
    IF locked.epoch >> 40 NOT IN (0, cuaderno.era()) THEN
        UPDATE cuaderno.threads SET epoch = NULL, holder = NULL, lease_until = NULL WHERE id = thread
        RETURNING * INTO locked;
    END IF;
    RETURN locked;
END $$;

CREATE FUNCTION cuaderno.mark_next(thread text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
DECLARE
    first bigint := (SELECT number FROM cuaderno.queue WHERE thread_id = thread AND NOT set_aside
                     ORDER BY is_answer DESC, number LIMIT 1);
BEGIN
    UPDATE cuaderno.queue SET tenant = NULL
    WHERE thread_id = thread AND tenant IS NOT NULL AND number IS DISTINCT FROM first;
    UPDATE cuaderno.queue SET tenant = (SELECT hashtext(coalesce(scope, '')) FROM cuaderno.threads WHERE id = thread)
    WHERE thread_id = thread AND number = first AND tenant IS NULL;
END $$;

CREATE FUNCTION cuaderno.mark_started(thread text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    latest cuaderno.requests := cuaderno.latest_request(thread);
BEGIN
    IF NOT latest.started THEN
        UPDATE cuaderno.requests SET started = true WHERE thread_id = thread AND number = latest.number;
    END IF;
END $$;

CREATE FUNCTION cuaderno.move_to_blobs(thread text, namespace text, versions jsonb) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.note_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.idle_from := NEW.updated_at;
    RETURN NEW;
END $$;

CREATE FUNCTION cuaderno.note_notebook(thread text, whose text, written text, compactions numeric) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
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

CREATE FUNCTION cuaderno.packed(embedding public.vector) RETURNS bytea
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN public.vector_send(embedding);

CREATE FUNCTION cuaderno.queue_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM cuaderno.mark_next(coalesce(NEW.thread_id, OLD.thread_id));
    RETURN NULL;
END $$;

CREATE FUNCTION cuaderno.read_checkpoint(thread text, namespace text, wanted text) RETURNS TABLE(saved jsonb, about jsonb, parent text, task text, path text, place integer, name text, kind text, body bytea)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.read_head(thread text, wanted text[]) RETURNS TABLE(id text, format integer, task text, path text, place integer, name text, kind text, body bytea)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.read_indexed(home bigint, ids bigint[]) RETURNS TABLE(id bigint, secrets integer[], thread_id text, "position" integer, message_id text, at timestamp with time zone, body bytea, name text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE TABLE cuaderno.items (
    namespace bigint NOT NULL,
    id bigint NOT NULL,
    key text NOT NULL,
    digest uuid NOT NULL,
    value jsonb NOT NULL,
    texts text[] NOT NULL,
    length integer NOT NULL,
    traits bytea,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    ttl interval,
    expires_at timestamp with time zone
);

CREATE FUNCTION cuaderno.read_items(homes bigint[], ids bigint[]) RETURNS SETOF cuaderno.items
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY SELECT next.* FROM unnest(homes, ids) WITH ORDINALITY AS given (home, item, place), LATERAL (
        SELECT * FROM cuaderno.items WHERE (namespace, id) >= (home, item) ORDER BY namespace, id LIMIT 1
    ) AS next WHERE next.id - item = 0 ORDER BY place;
END $$;

CREATE FUNCTION cuaderno.record_words(thread text, texts text[], role text) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION cuaderno.require_whole() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_constraint
                   WHERE conname = 'vectors_namespace_item_fkey' AND connamespace = 'cuaderno'::regnamespace) THEN
        RAISE undefined_table USING MESSAGE = 'the foreign key of cuaderno.vectors does not exist';
    END IF;
END $$;

CREATE FUNCTION cuaderno.save_checkpoint(thread text, namespace text, parent text, saved jsonb, about jsonb, channels jsonb, blobs bytea[], at_rest boolean) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.save_writes(thread text, namespace text, checkpoint text, task text, path text, channels jsonb, blobs bytea[], replacing boolean) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.scan_items(homes bigint[], made_by integer, wanted bigint[], afters bigint[], closest bigint[], VARIADIC asked public.vector[]) RETURNS bytea[]
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    first cuaderno.vectors.embedding%TYPE := asked[1];
    is_one boolean := cardinality(asked) = 1;
BEGIN
    RETURN ARRAY[(
        SELECT string_agg(int8send(item) || int8send(namespace) || float8send(-CASE
            WHEN is_one THEN cuaderno.distance(embedding, first)
            ELSE (SELECT min(cuaderno.distance(embedding, one)) FROM unnest(asked) AS one) END), '')
        FROM (
            SELECT * FROM cuaderno.vectors WHERE closest IS NULL AND namespace = ANY(homes) AND embedder = made_by
            UNION ALL
            SELECT * FROM cuaderno.vectors WHERE closest IS NOT NULL AND namespace = homes[1] AND item = ANY(closest)
                AND embedder = made_by
        ) AS compared
    ), (
        SELECT string_agg(int8send(id), '') FROM (
            SELECT id FROM cuaderno.items WHERE namespace = ANY(homes) AND expires_at <= now()
            ORDER BY namespace, expires_at
        ) AS expired
    )] || ARRAY(
        SELECT (
            SELECT string_agg(int8send(item) || int4send(count) || int4send(length), '') FROM (
                SELECT item, count, length FROM cuaderno.terms
                WHERE namespace = ANY(homes) AND term BETWEEN one AND one AND item > after
                ORDER BY namespace, term, item
            ) AS postings
        ) FROM unnest(wanted, afters) AS given (one, after)
    );
END $$;

CREATE FUNCTION cuaderno.settle_words(thread text, role text, checkpoint text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF role = 'agent' THEN
        DELETE FROM cuaderno.person_words WHERE thread_id = thread AND NOT confirmed;
    ELSE
        UPDATE cuaderno.person_words SET confirmed = true WHERE thread_id = thread AND NOT confirmed;
    END IF;
    UPDATE cuaderno.threads SET invoked_as = role, invoked_through = checkpoint WHERE id = thread;
END $$;

CREATE FUNCTION cuaderno.stamp_epoch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.epoch := NEW.epoch | (cuaderno.era() << 40);
    RETURN NEW;
END $$;

CREATE FUNCTION cuaderno.start_turn(thread text, texts text[], role text, request integer DEFAULT NULL::integer, opened_by integer DEFAULT NULL::integer, given_id text DEFAULT NULL::text, given_digest bytea DEFAULT NULL::bytea, given bytea DEFAULT NULL::bytea, finishing boolean DEFAULT NULL::boolean, consolidating boolean DEFAULT NULL::boolean, shape jsonb DEFAULT NULL::jsonb, fork text DEFAULT NULL::text, interrupts text[] DEFAULT NULL::text[]) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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

CREATE FUNCTION cuaderno.store_messages(thread text, revised uuid, last integer, digests bytea[], bodies bytea[], ids text[], numbers integer[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION cuaderno.take_input(thread text, checkpoint text, texts text[], role text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    PERFORM cuaderno.start_turn(thread, texts, coalesce(role, (
        SELECT invoked_as FROM cuaderno.threads WHERE id = thread AND invoked_through >= checkpoint COLLATE "C"
    )));
END $$;

CREATE FUNCTION cuaderno.take_lease(thread text, taker jsonb, seconds double precision, OUT lease bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    UPDATE cuaderno.threads
    SET epoch = nextval('cuaderno.epochs'), holder = taker,
        lease_until = clock_timestamp() + make_interval(secs => seconds)
    WHERE id = thread RETURNING epoch INTO lease;
END $$;

CREATE FUNCTION cuaderno.take_lease_at_rest(thread text, owner text, taker jsonb, seconds double precision, given_id text) RETURNS TABLE(lease bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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

CREATE TABLE cuaderno.annotations (
    thread_id text NOT NULL,
    id text NOT NULL,
    message_id text NOT NULL,
    excerpt text NOT NULL,
    text text NOT NULL,
    origin text NOT NULL,
    done boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT annotations_origin_check CHECK ((origin = ANY (ARRAY['web'::text, 'cli'::text, 'api'::text, 'agent'::text])))
);

CREATE TABLE cuaderno.bookmarks (
    thread_id text NOT NULL,
    at timestamp with time zone NOT NULL,
    notes text NOT NULL,
    version integer NOT NULL,
    entries jsonb NOT NULL
);

CREATE TABLE cuaderno.briefings (
    thread_id text NOT NULL,
    id text NOT NULL,
    "position" bigint NOT NULL,
    key text NOT NULL,
    goal text NOT NULL,
    message_id text,
    agent text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    afresh boolean NOT NULL,
    text text NOT NULL,
    learnings jsonb NOT NULL,
    left_out jsonb NOT NULL
);

ALTER TABLE cuaderno.briefings ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.briefings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.catalogues (
    id bigint NOT NULL,
    scope uuid NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    last bigint DEFAULT 0 NOT NULL
);

ALTER TABLE cuaderno.catalogues ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.catalogues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.consolidations (
    thread_id text NOT NULL,
    report jsonb NOT NULL,
    marks uuid[] NOT NULL,
    judged integer DEFAULT 0 NOT NULL,
    judge_due timestamp with time zone
);

CREATE TABLE cuaderno.deleted_threads (
    id_hash bytea NOT NULL,
    deleted_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE cuaderno.derived (
    name text NOT NULL,
    version integer NOT NULL,
    target integer,
    place jsonb
);

CREATE TABLE cuaderno.embedders (
    id integer NOT NULL,
    name text NOT NULL,
    fingerprint bytea NOT NULL,
    is_current boolean NOT NULL
);

ALTER TABLE cuaderno.embedders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.embedders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE cuaderno.epochs
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE cuaderno.evidence (
    scope uuid NOT NULL,
    learning text NOT NULL,
    "position" integer NOT NULL,
    text text NOT NULL,
    at timestamp with time zone NOT NULL,
    topic text,
    verdict text,
    thread text,
    thread_id text,
    origin text NOT NULL,
    role text NOT NULL,
    also text[] NOT NULL,
    said text,
    file text
);

CREATE TABLE cuaderno.forgotten (
    scope uuid NOT NULL,
    mark uuid NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

CREATE TABLE cuaderno.inbox (
    thread_id text NOT NULL,
    number integer NOT NULL,
    role text NOT NULL,
    base text NOT NULL,
    text text NOT NULL,
    folded text,
    folded_from bytea,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    agent text DEFAULT ''::text NOT NULL,
    checkpoint text
);

CREATE TABLE cuaderno.indexed_messages (
    id bigint NOT NULL,
    catalogue bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    "position" integer NOT NULL,
    embedder integer NOT NULL,
    is_answer boolean NOT NULL,
    thread_id text NOT NULL,
    secrets integer[],
    words bytea NOT NULL,
    vectors bytea
);
ALTER TABLE ONLY cuaderno.indexed_messages ALTER COLUMN words SET STORAGE EXTERNAL;
ALTER TABLE ONLY cuaderno.indexed_messages ALTER COLUMN vectors SET STORAGE EXTERNAL;

ALTER TABLE cuaderno.indexed_messages ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.indexed_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE cuaderno.items ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.items_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.learnings (
    scope uuid NOT NULL,
    id text NOT NULL,
    "position" bigint NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    subject text,
    topic text,
    verdict text,
    text text NOT NULL,
    at timestamp with time zone NOT NULL,
    status text NOT NULL,
    successor text,
    reason text,
    wording uuid,
    about uuid,
    marks uuid[] NOT NULL,
    live boolean GENERATED ALWAYS AS ((status = ANY (ARRAY['current'::text, 'disputed'::text]))) STORED,
    periods jsonb NOT NULL,
    near jsonb DEFAULT '{}'::jsonb NOT NULL,
    evidence_count integer DEFAULT 0 NOT NULL,
    stated_at timestamp with time zone,
    said text,
    CONSTRAINT learnings_check CHECK (((status = ANY (ARRAY['current'::text, 'withdrawn'::text])) = (successor IS NULL))),
    CONSTRAINT learnings_kind_check CHECK ((kind = ANY (ARRAY['fact'::text, 'decision'::text, 'preference'::text, 'source'::text, 'episode'::text]))),
    CONSTRAINT learnings_status_check CHECK ((status = ANY (ARRAY['current'::text, 'disputed'::text, 'replaced'::text, 'withdrawn'::text]))),
    CONSTRAINT learnings_verdict_check CHECK ((verdict = ANY (ARRAY['reliable'::text, 'discarded'::text])))
);

ALTER TABLE cuaderno.learnings ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.learnings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.messages (
    thread_id text NOT NULL,
    number integer NOT NULL,
    digest bytea NOT NULL,
    body bytea NOT NULL
);

CREATE TABLE cuaderno.migrations (
    v integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE cuaderno.namespaces (
    id bigint NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    digest uuid NOT NULL,
    indexed bigint DEFAULT 0 NOT NULL,
    length bigint DEFAULT 0 NOT NULL,
    removed bigint DEFAULT 0 NOT NULL,
    last_removed bigint[] DEFAULT '{}'::bigint[] NOT NULL
);

ALTER TABLE cuaderno.namespaces ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.namespaces_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.passage_terms (
    thread_id text NOT NULL,
    bucket integer NOT NULL,
    batch integer NOT NULL,
    postings bytea NOT NULL
);

CREATE TABLE cuaderno.passages (
    thread_id text NOT NULL,
    number integer NOT NULL,
    batch integer NOT NULL,
    first integer NOT NULL,
    count integer NOT NULL,
    length integer NOT NULL,
    label text NOT NULL,
    spans bytea NOT NULL
);

CREATE TABLE cuaderno.person_words (
    thread_id text NOT NULL,
    digest bytea NOT NULL,
    text text NOT NULL,
    confirmed boolean NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

CREATE TABLE cuaderno.queue (
    thread_id text NOT NULL,
    number bigint NOT NULL,
    agent text NOT NULL,
    role text NOT NULL,
    request_id text NOT NULL,
    digest bytea NOT NULL,
    input bytea NOT NULL,
    finish boolean NOT NULL,
    is_answer boolean DEFAULT false NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    progress text,
    vanished boolean DEFAULT false NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    error text,
    set_aside boolean DEFAULT false NOT NULL,
    tenant integer,
    consolidate boolean DEFAULT false NOT NULL
);

ALTER TABLE cuaderno.queue ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.queue_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE cuaderno.remembered (
    scope uuid NOT NULL,
    request uuid NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    arguments uuid NOT NULL,
    learning text NOT NULL
);

CREATE TABLE cuaderno.shown (
    thread_id text NOT NULL,
    learning text NOT NULL
);

CREATE TABLE cuaderno.terms (
    namespace bigint NOT NULL,
    term bigint NOT NULL,
    item bigint NOT NULL,
    count integer NOT NULL,
    length integer NOT NULL
);

CREATE TABLE cuaderno.timeline (
    thread_id text NOT NULL,
    number integer NOT NULL,
    kind text NOT NULL,
    after_message text,
    role text,
    text text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT timeline_kind_check CHECK ((kind = ANY (ARRAY['notebook'::text, 'compaction'::text, 'resume'::text, 'failure'::text, 'answer'::text, 'cancel'::text])))
);

CREATE TABLE cuaderno.tokens (
    hash bytea NOT NULL,
    id text NOT NULL,
    scope text NOT NULL,
    role text NOT NULL,
    name text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    descendants boolean DEFAULT false NOT NULL,
    makers text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['person'::text, 'agent'::text])))
);

CREATE TABLE cuaderno.transcript (
    thread_id text NOT NULL,
    "position" integer NOT NULL,
    message_id text NOT NULL,
    number integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    hidden boolean DEFAULT false NOT NULL
);

CREATE TABLE cuaderno.unsearchable (
    scope uuid NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE cuaderno.vectors (
    namespace bigint NOT NULL,
    item bigint NOT NULL,
    passage bigint NOT NULL,
    embedder integer NOT NULL,
    embedding public.vector NOT NULL
);
ALTER TABLE ONLY cuaderno.vectors ALTER COLUMN embedding SET STORAGE MAIN;

ALTER TABLE ONLY cuaderno.annotations
    ADD CONSTRAINT annotations_pkey PRIMARY KEY (thread_id, id);

ALTER TABLE ONLY cuaderno.bookmarks
    ADD CONSTRAINT bookmarks_pkey PRIMARY KEY (thread_id);

ALTER TABLE ONLY cuaderno.briefings
    ADD CONSTRAINT briefings_pkey PRIMARY KEY (thread_id, id);

ALTER TABLE ONLY cuaderno.briefings
    ADD CONSTRAINT briefings_thread_id_key_key UNIQUE (thread_id, key);

ALTER TABLE ONLY cuaderno.catalogues
    ADD CONSTRAINT catalogues_pkey PRIMARY KEY (id);

ALTER TABLE ONLY cuaderno.catalogues
    ADD CONSTRAINT catalogues_scope_key UNIQUE (scope);

ALTER TABLE ONLY cuaderno.consolidations
    ADD CONSTRAINT consolidations_pkey PRIMARY KEY (thread_id);

ALTER TABLE ONLY cuaderno.deleted_threads
    ADD CONSTRAINT deleted_threads_pkey PRIMARY KEY (id_hash);

ALTER TABLE ONLY cuaderno.derived
    ADD CONSTRAINT derived_pkey PRIMARY KEY (name);

ALTER TABLE ONLY cuaderno.embedders
    ADD CONSTRAINT embedders_is_current_key UNIQUE (is_current);

ALTER TABLE ONLY cuaderno.embedders
    ADD CONSTRAINT embedders_pkey PRIMARY KEY (id);

ALTER TABLE ONLY cuaderno.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (scope, learning, "position");

ALTER TABLE ONLY cuaderno.forgotten
    ADD CONSTRAINT forgotten_pkey PRIMARY KEY (scope, mark);

ALTER TABLE ONLY cuaderno.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.indexed_messages
    ADD CONSTRAINT indexed_messages_catalogue_id_key UNIQUE (catalogue, id);

ALTER TABLE ONLY cuaderno.indexed_messages
    ADD CONSTRAINT indexed_messages_pkey PRIMARY KEY (thread_id, "position");

ALTER TABLE ONLY cuaderno.items
    ADD CONSTRAINT items_namespace_digest_key UNIQUE (namespace, digest);

ALTER TABLE ONLY cuaderno.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (namespace, id);

ALTER TABLE ONLY cuaderno.learnings
    ADD CONSTRAINT learnings_pkey PRIMARY KEY (scope, id);

ALTER TABLE ONLY cuaderno.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.messages
    ADD CONSTRAINT messages_thread_id_digest_key UNIQUE (thread_id, digest);

ALTER TABLE ONLY cuaderno.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (v);

ALTER TABLE ONLY cuaderno.namespaces
    ADD CONSTRAINT namespaces_digest_key UNIQUE (digest);

ALTER TABLE ONLY cuaderno.namespaces
    ADD CONSTRAINT namespaces_pkey PRIMARY KEY (id);

ALTER TABLE ONLY cuaderno.passage_terms
    ADD CONSTRAINT passage_terms_pkey PRIMARY KEY (thread_id, bucket, batch);

ALTER TABLE ONLY cuaderno.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.person_words
    ADD CONSTRAINT person_words_pkey PRIMARY KEY (thread_id, digest);

ALTER TABLE ONLY cuaderno.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.queue
    ADD CONSTRAINT queue_thread_id_request_id_key UNIQUE (thread_id, request_id);

ALTER TABLE ONLY cuaderno.remembered
    ADD CONSTRAINT remembered_pkey PRIMARY KEY (scope, request);

ALTER TABLE ONLY cuaderno.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.shown
    ADD CONSTRAINT shown_pkey PRIMARY KEY (thread_id, learning);

ALTER TABLE ONLY cuaderno.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (namespace, term, item) INCLUDE (count, length);

ALTER TABLE ONLY cuaderno.threads
    ADD CONSTRAINT threads_name_key_key UNIQUE (name_key);

ALTER TABLE ONLY cuaderno.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY (id);

ALTER TABLE ONLY cuaderno.timeline
    ADD CONSTRAINT timeline_pkey PRIMARY KEY (thread_id, number);

ALTER TABLE ONLY cuaderno.tokens
    ADD CONSTRAINT tokens_id_key UNIQUE (id);

ALTER TABLE ONLY cuaderno.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY cuaderno.transcript
    ADD CONSTRAINT transcript_pkey PRIMARY KEY (thread_id, "position");

ALTER TABLE ONLY cuaderno.transcript
    ADD CONSTRAINT transcript_thread_id_message_id_key UNIQUE (thread_id, message_id);

ALTER TABLE ONLY cuaderno.unsearchable
    ADD CONSTRAINT unsearchable_pkey PRIMARY KEY (scope);

ALTER TABLE ONLY cuaderno.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (namespace, item, embedder, passage);

CREATE INDEX briefings_thread_id_position_idx ON cuaderno.briefings USING btree (thread_id, "position");

CREATE INDEX consolidations_judge_due_idx ON cuaderno.consolidations USING btree (judge_due) WHERE (judge_due IS NOT NULL);

CREATE INDEX evidence_scope_file_idx ON cuaderno.evidence USING btree (scope, file) WHERE (file IS NOT NULL);

CREATE INDEX evidence_thread_id_idx ON cuaderno.evidence USING btree (thread_id) WHERE (thread_id IS NOT NULL);

CREATE INDEX indexed_messages_embedder_catalogue_idx ON cuaderno.indexed_messages USING btree (embedder, catalogue);

CREATE INDEX items_namespace_expires_at_idx ON cuaderno.items USING btree (namespace, expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX learnings_disputed ON cuaderno.learnings USING btree ("left"(path, 400)) WHERE (status = 'disputed'::text);

CREATE INDEX learnings_marks_idx ON cuaderno.learnings USING gin (marks) WITH (fastupdate=off) WHERE (kind <> 'episode'::text);

CREATE INDEX learnings_scope_about_idx ON cuaderno.learnings USING btree (scope, about) WHERE (about IS NOT NULL);

CREATE INDEX learnings_scope_at_position_idx ON cuaderno.learnings USING btree (scope, at, "position") WHERE (status = 'disputed'::text);

CREATE INDEX learnings_scope_at_position_idx1 ON cuaderno.learnings USING btree (scope, at, "position") WHERE ((status = 'current'::text) AND (near <> '{}'::jsonb));

CREATE INDEX learnings_scope_at_position_idx2 ON cuaderno.learnings USING btree (scope, at, "position") WHERE (live AND (kind <> 'episode'::text));

CREATE INDEX learnings_scope_kind_position_idx ON cuaderno.learnings USING btree (scope, kind, "position");

CREATE INDEX learnings_scope_position_idx ON cuaderno.learnings USING btree (scope, "position") WHERE (NOT live);

CREATE INDEX learnings_scope_successor_idx ON cuaderno.learnings USING btree (scope, successor) WHERE (successor IS NOT NULL);

CREATE INDEX learnings_scope_wording_idx ON cuaderno.learnings USING btree (scope, wording) WHERE live;

CREATE INDEX namespaces_left_idx ON cuaderno.namespaces USING btree ("left"(path, 400));

CREATE INDEX person_words_unconfirmed ON cuaderno.person_words USING btree (thread_id) WHERE (NOT confirmed);

CREATE UNIQUE INDEX queue_next ON cuaderno.queue USING btree (thread_id) WHERE (tenant IS NOT NULL);

CREATE INDEX queue_order ON cuaderno.queue USING btree (thread_id, is_answer DESC, number) WHERE (NOT set_aside);

CREATE INDEX queue_turns ON cuaderno.queue USING btree (agent, tenant, number) WHERE (tenant IS NOT NULL);

CREATE UNIQUE INDEX requests_by_id ON cuaderno.requests USING btree (thread_id, request_id) WHERE (request_id IS NOT NULL);

CREATE INDEX terms_namespace_item_idx ON cuaderno.terms USING btree (namespace, item);

CREATE INDEX threads_idle ON cuaderno.threads USING btree (idle_from) WHERE (idle_from IS NOT NULL);

CREATE INDEX threads_scope ON cuaderno.threads USING hash (scope);

CREATE INDEX threads_to_index ON cuaderno.threads USING btree (hashtext(scope)) WHERE ((index_from IS NOT NULL) AND (scope IS NOT NULL));

CREATE INDEX threads_tree ON cuaderno.threads USING btree ("left"(scope, 400) COLLATE "C");

CREATE INDEX tokens_least_idx ON cuaderno.tokens USING btree (LEAST(expires_at, revoked_at)) WHERE (makers <> '{}'::text[]);

CREATE INDEX tokens_makers_idx ON cuaderno.tokens USING gin (makers);

CREATE TRIGGER added AFTER INSERT OR UPDATE OF set_aside ON cuaderno.queue FOR EACH ROW EXECUTE FUNCTION cuaderno.queue_changed();

CREATE TRIGGER count_removed AFTER DELETE ON cuaderno.indexed_messages REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION cuaderno.count_removed();

CREATE TRIGGER count_rewrite AFTER UPDATE OF number ON cuaderno.transcript FOR EACH ROW WHEN ((old.number <> new.number)) EXECUTE FUNCTION cuaderno.count_rewrite();

CREATE TRIGGER drop_indexed AFTER UPDATE ON cuaderno.transcript FOR EACH ROW WHEN ((old.* IS DISTINCT FROM new.*)) EXECUTE FUNCTION cuaderno.drop_indexed();

CREATE TRIGGER drop_passages AFTER UPDATE OF body ON cuaderno.messages FOR EACH ROW EXECUTE FUNCTION cuaderno.drop_passages();

CREATE TRIGGER drop_passages AFTER UPDATE OF number ON cuaderno.transcript FOR EACH ROW WHEN ((old.number <> new.number)) EXECUTE FUNCTION cuaderno.drop_passages();

CREATE TRIGGER note_change BEFORE UPDATE OF updated_at, scope ON cuaderno.threads FOR EACH ROW WHEN (((old.idle_from IS NULL) OR (new.updated_at < old.idle_from))) EXECUTE FUNCTION cuaderno.note_change();

CREATE TRIGGER removed AFTER DELETE ON cuaderno.queue FOR EACH ROW WHEN ((old.tenant IS NOT NULL)) EXECUTE FUNCTION cuaderno.queue_changed();

CREATE TRIGGER stamp_epoch BEFORE UPDATE OF epoch ON cuaderno.threads FOR EACH ROW WHEN (((new.epoch >> 40) = 0)) EXECUTE FUNCTION cuaderno.stamp_epoch();

ALTER TABLE ONLY cuaderno.annotations
    ADD CONSTRAINT annotations_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.bookmarks
    ADD CONSTRAINT bookmarks_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.briefings
    ADD CONSTRAINT briefings_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.consolidations
    ADD CONSTRAINT consolidations_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.evidence
    ADD CONSTRAINT evidence_scope_learning_fkey FOREIGN KEY (scope, learning) REFERENCES cuaderno.learnings(scope, id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.inbox
    ADD CONSTRAINT inbox_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.indexed_messages
    ADD CONSTRAINT indexed_messages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.items
    ADD CONSTRAINT items_namespace_fkey FOREIGN KEY (namespace) REFERENCES cuaderno.namespaces(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.messages
    ADD CONSTRAINT messages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.passage_terms
    ADD CONSTRAINT passage_terms_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.passages
    ADD CONSTRAINT passages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.person_words
    ADD CONSTRAINT person_words_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.queue
    ADD CONSTRAINT queue_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.requests
    ADD CONSTRAINT requests_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.shown
    ADD CONSTRAINT shown_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.terms
    ADD CONSTRAINT terms_namespace_item_fkey FOREIGN KEY (namespace, item) REFERENCES cuaderno.items(namespace, id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.timeline
    ADD CONSTRAINT timeline_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.transcript
    ADD CONSTRAINT transcript_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;

ALTER TABLE ONLY cuaderno.vectors
    ADD CONSTRAINT vectors_namespace_item_fkey FOREIGN KEY (namespace, item) REFERENCES cuaderno.items(namespace, id) ON DELETE CASCADE;
