SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA cuaderno;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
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
SET default_tablespace = '';
SET default_table_access_method = heap;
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
    lease_until timestamp with time zone
);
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
    _ := set_config('lock_timeout', '2s', true);
    _ := set_config('application_name', cuaderno.lock_tag(thread), true);
    SELECT * INTO locked FROM cuaderno.threads WHERE id = thread FOR NO KEY UPDATE;
    RETURN locked;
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
CREATE FUNCTION cuaderno.start_turn(thread text, owner text, taker jsonb, seconds double precision, given_id text, given_digest bytea, given bytea, finishing boolean, shape jsonb, texts text[], role text) RETURNS TABLE(lease bigint, request integer)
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
CREATE FUNCTION cuaderno.store_messages(thread text, revised uuid, last integer, digests bytea[], bodies bytea[], ids text[], numbers integer[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION cuaderno.take_input(thread text, checkpoint text, texts text[], role text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    PERFORM cuaderno.record_words(thread, texts, coalesce(role, (
        SELECT invoked_as FROM cuaderno.threads WHERE id = thread AND invoked_through >= checkpoint COLLATE "C"
    )));
    PERFORM cuaderno.end_request(thread, 'dropped', '{open,waiting,failed}');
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
CREATE TABLE cuaderno.consolidations (
    thread_id text NOT NULL,
    report jsonb NOT NULL,
    marks uuid[] NOT NULL
);
CREATE TABLE cuaderno.deleted_threads (
    id_hash bytea NOT NULL,
    deleted_at timestamp with time zone DEFAULT now() NOT NULL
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
    also text[] NOT NULL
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
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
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
    CONSTRAINT learnings_check CHECK (((status = 'current'::text) = (successor IS NULL))),
    CONSTRAINT learnings_kind_check CHECK ((kind = ANY (ARRAY['fact'::text, 'decision'::text, 'preference'::text, 'source'::text, 'episode'::text]))),
    CONSTRAINT learnings_status_check CHECK ((status = ANY (ARRAY['current'::text, 'disputed'::text, 'replaced'::text]))),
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
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE cuaderno.queue ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cuaderno.queue_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE cuaderno.shown (
    thread_id text NOT NULL,
    learning text NOT NULL,
    mark uuid NOT NULL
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
    CONSTRAINT timeline_kind_check CHECK ((kind = ANY (ARRAY['notebook'::text, 'compaction'::text, 'resume'::text])))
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
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['person'::text, 'agent'::text])))
);
CREATE TABLE cuaderno.transcript (
    thread_id text NOT NULL,
    "position" integer NOT NULL,
    message_id text NOT NULL,
    number integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE cuaderno.vectors (
    namespace bigint NOT NULL,
    item bigint NOT NULL,
    passage bigint NOT NULL,
    embedder integer NOT NULL,
    embedding public.vector NOT NULL
);
ALTER TABLE ONLY cuaderno.vectors ALTER COLUMN embedding SET STORAGE MAIN;
CREATE TABLE public.checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);
CREATE TABLE public.checkpoint_migrations (
    v integer NOT NULL
);
CREATE TABLE public.checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);
INSERT INTO cuaderno.annotations VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '22c22ad3274b', 'lc_run--01a2b199-bfc2-769d-ab7d-6641dd046353-0', 'done', 'Check this with Bo', 'api', false, '2026-12-26 09:06:13.228285+00');
INSERT INTO cuaderno.consolidations VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '{"merged": [], "disputed": [], "left_out": [{"text": "Fix callbacks", "reason": "the task''s goal", "learning": null}], "promoted": [{"at": "2026-12-26T09:06:13.080599Z", "id": "301a23c1f99ba5bd", "kind": "fact", "text": "ticket: ZX-4471", "scope": ["acme", "ana@example.com"], "score": null, "topic": "Fix callbacks", "reason": "a new fact", "status": "current", "against": [], "signals": {}, "subject": "ticket", "verdict": null, "evidence": [{"at": "2026-12-26T09:06:13.080599Z", "also": [], "role": "agent", "text": "ticket: ZX-4471", "topic": "Fix callbacks", "origin": "notebook", "thread": "done", "verdict": null, "thread_id": "1c6b0c45-7b8a-3ce3-f125-b3f14394618f"}], "successor": null}, {"at": "2026-12-26T09:06:13.080599Z", "id": "49f949a4e6b4a416", "kind": "source", "text": "runbook-7: reliable — matches", "scope": ["acme", "ana@example.com"], "score": null, "topic": "Fix callbacks", "reason": "a new verdict on a source", "status": "current", "against": [], "signals": {}, "subject": "runbook-7", "verdict": "reliable", "evidence": [{"at": "2026-12-26T09:06:13.080599Z", "also": [], "role": "agent", "text": "runbook-7: reliable — matches", "topic": "Fix callbacks", "origin": "notebook", "thread": "done", "verdict": "reliable", "thread_id": "1c6b0c45-7b8a-3ce3-f125-b3f14394618f"}], "successor": null}], "replaced": []}', '{90a6ba51-24b7-7acb-fe2a-3b11f3647b7d,5c6b56d5-8264-153d-f4e0-b45f51861383,64adbaab-d608-6908-0e8b-a43399c31d92,83225767-b829-6b16-b93e-614b52de0e1d,fe4fe52f-1b2a-0185-0e5a-360f569a6fec,ca7ad3e9-afeb-15ee-30d7-b8b75462502f,b1ee9ceb-882b-f16e-0fd4-b86b0200b5be}');
INSERT INTO cuaderno.embedders OVERRIDING SYSTEM VALUE VALUES (1, 'FakeEmbedder', '\x3b97803d483f2d3e39f986be9c5ad43d842745be1d04a9bd4fa7243ee5d7c03d16de0fbc864aa6bd154ecc3d67a5833c6dfc16bf3dccc3bd42fd9dbd85a23d3ead65303ca6c02b3e36f6d7bd7dea4fbe797ebf3ef01c51be0dc2103e2c7c8abdef45e0bd16843fbd4ad5803ea701893b5730ee3d8ce6263cfda103bec33d01bc63bf22bc7bebf6be1aca57be89eae2bcb66b853eb70a293ecb8e083ee8a8db3d42c359bc41dd2abef233ddbdcd25f2be7be0bbbdcba9b53df8580d3e553145bec8d80bbe6cb98d3ebfdc353e1294c43d2ef88c3d024503bdd1781cbdad8825bed3901cbc926eb8bd7f2f303d6c3a333d27ac2fbe87273c3ca5496cbd17985f3eacb32e3c6a447abd03efe4bda44379bdae7489bdcf6943bea081a5bd7e4afabde014b3bdbc1fc0befd6f4fbeb658f53edbff31be387ed93dac671cbe34794bbee2095fbdff5e58be944f463d752938bdb24d8fbd3eba263ee7bdcf3d2a49f43dbbb10e3e6893d0bdf66d4b3ee1aa2c3d547bfb3d31c0b2beb9a698bdab098abe262d673d8e7c883e4048ce3d41081bbe337e0f3ebbd17bbe349b0d3d9bb3a23e0c3b94be01226ebe19e076bef20eb8bd8074b53dc57a0a3ec5c90abe5948a73e7a470dbe0caa58bd0b75ca3dddacb13eff0e1abe30df163e25973a3ec89e07bed38c5ebc6301a2bd8f41883c3deb23be05d762bd70567abd54cf61be655c11bed8f50a3e3eca0d3e9757893e65ca1b3e5cf6cc3eb73a1e3dc4cf953e5418ecbdc22b87be513e563e9771c73d18b6d03d8013613c3767d43de7a9743e567f9abd5a4c05becbe53d3e5a6cd2bc967157bee1de9c3e30da423e86e8693dc8d4cf3d50389a3cbbd4323ec9b07b3e94d72abe294c153d6ef0c4bad778483e8bcff9bc', true);
INSERT INTO cuaderno.evidence VALUES ('bcd6044c-498f-f9f8-e777-cc60a0744ac3', '43dfbc93e188fcf8', 0, 'format: short bullets', '2026-12-26 09:06:12.552325+00', NULL, NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '14310c416e7380d1', 0, 'The API rate limit is 100 requests a minute', '2024-03-01 09:30:00.123456+00', NULL, NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '5a3d5a433eb4cbc8', 0, 'The API rate limit is 500 requests a minute', '2024-06-01 00:00:00+00', NULL, NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '4ae86ea105043b60', 0, 'region: east', '2023-01-01 00:00:00+00', 'payments', NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', 'a2601b590012d02c', 0, 'region: west', '2023-06-01 00:00:00+00', 'payments', NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', 'a7b5953f54da3106', 0, 'region: north', '2023-09-01 00:00:00+00', 'payments', NULL, NULL, NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '0b20a0569f9883e0', 0, 'Ana: Where did you go?', '2022-05-05 00:00:00+00', NULL, NULL, 'chat', NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '0bbe0046ba5f56a4', 0, 'Bo: To Lisbon, last week.', '2022-05-05 00:00:00+00', NULL, NULL, 'chat', NULL, 'remember', 'person', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '301a23c1f99ba5bd', 0, 'ticket: ZX-4471', '2026-12-26 09:06:13.080599+00', 'Fix callbacks', NULL, 'done', '1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 'notebook', 'agent', '{}');
INSERT INTO cuaderno.evidence VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '49f949a4e6b4a416', 0, 'runbook-7: reliable — matches', '2026-12-26 09:06:13.080599+00', 'Fix callbacks', 'reliable', 'done', '1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 'notebook', 'agent', '{}');
INSERT INTO cuaderno.forgotten VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '8ece21e4-dcd7-926c-c5df-d55e4df80d47', 'acme/ana_40example_2ecom/', '2026-12-26 09:06:12.882063+00');
INSERT INTO cuaderno.forgotten VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '7634183e-ce61-3c03-ad3a-ccb0411177c6', 'acme/ana_40example_2ecom/', '2026-12-26 09:06:12.882266+00');
INSERT INTO cuaderno.forgotten VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', 'c1b435dc-ac16-d81c-b4df-dcae439df4ca', 'acme/ana_40example_2ecom/', '2026-12-26 09:06:12.882274+00');
INSERT INTO cuaderno.inbox VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 1, 'person', '', '## Facts
- owner: Bo', '{"text": "## Facts\n- owner: Bo", "inherited": "", "cursor": 1, "pinned": "## Facts\n- owner: Bo", "trimmed": "", "written_by": null, "refused": null}', '\xd1247693d6c75f7d8e7680869bf540dc10a761c381b3ab8d5b3ed05ae944df5e', '2026-12-26 09:06:13.329419+00');
INSERT INTO cuaderno.inbox VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 1, 'person', '', '## Facts
- edition: second', '{"text": "## Goal\nRead the book\n## Status\n- [x] chapter 1\n## Facts\n- first chapter: tides\n- edition: second", "inherited": "", "cursor": 1, "pinned": "## Facts\n- edition: second", "trimmed": "", "written_by": null, "refused": null}', '\x4ea0d018b0b26c342311873c97d649aa6a4217ea73e699cccd9ea123c0703947', '2026-12-26 09:06:13.73139+00');
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (1, 1, '43dfbc93e188fcf8', 'a1ed19e3-a0e5-d0ef-26fb-150d7c3e0a11', '{"at": "2026-12-26T09:06:12.552325+00:00", "kind": "preference", "text": "format: short bullets", "topic": null, "status": "current", "thread": null, "subject": "format", "verdict": null}', '{"format: short bullets"}', 3, NULL, '2026-12-26 09:06:12.639476+00', '2026-12-26 09:06:12.639476+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 3, '14310c416e7380d1', '5b7ba12b-37db-8357-6286-15a51bebee08', '{"at": "2024-03-01T09:30:00.123456+00:00", "kind": "fact", "text": "The API rate limit is 100 requests a minute", "topic": null, "status": "disputed", "thread": null, "subject": null, "verdict": null}', '{"The API rate limit is 100 requests a minute"}', 6, NULL, '2026-12-26 09:06:12.658249+00', '2026-12-26 09:06:12.696554+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 4, '5a3d5a433eb4cbc8', '9eade5a4-1960-bc43-a635-5284eef2d575', '{"at": "2024-06-01T00:00:00+00:00", "kind": "fact", "text": "The API rate limit is 500 requests a minute", "topic": null, "status": "current", "thread": null, "subject": null, "verdict": null}', '{"The API rate limit is 500 requests a minute"}', 6, NULL, '2026-12-26 09:06:12.696554+00', '2026-12-26 09:06:12.696554+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 7, 'a7b5953f54da3106', '0809ab8a-7906-6f72-cc8d-aef2df608aa1', '{"at": "2023-09-01T00:00:00+00:00", "kind": "fact", "text": "region: north", "topic": "payments", "status": "current", "thread": null, "subject": "region", "verdict": null}', '{"region: north"}', 2, NULL, '2026-12-26 09:06:12.800019+00', '2026-12-26 09:06:12.800019+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 8, '0b20a0569f9883e0', 'a9eb63da-d1ea-3802-0c25-2d25c579074d', '{"at": "2022-05-05T00:00:00+00:00", "kind": "episode", "text": "Ana: Where did you go?", "topic": null, "status": "current", "thread": "chat", "subject": null, "verdict": null}', '{"Ana: Where did you go?"}', 2, '\xe499e91370040fde000000006273138025190115385a1a3c25190115385a1a3c01010000', '2026-12-26 09:06:12.810151+00', '2026-12-26 09:06:12.810151+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 9, '0bbe0046ba5f56a4', '91bc1364-3534-da34-1d60-508ae5eddafb', '{"at": "2022-05-05T00:00:00+00:00", "kind": "episode", "text": "Bo: To Lisbon, last week.", "topic": null, "status": "current", "thread": "chat", "subject": null, "verdict": null}', '{"Bo: To Lisbon, last week."}', 4, '\xe499e91370040fde0000000062731380c7e45b25399f24ccc7e45b25399f24cc00000100', '2026-12-26 09:06:12.819357+00', '2026-12-26 09:06:12.819357+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (11, 13, 'plain', '24bf0c55-eddd-c262-f810-91fcbe695046', '{"text": "still not indexed"}', '{}', 0, NULL, '2026-12-26 09:06:12.896329+00', '2026-12-26 09:06:12.900751+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 14, '301a23c1f99ba5bd', '90a6ba51-24b7-7acb-fe2a-3b11f3647b7d', '{"at": "2026-12-26T09:06:13.080599+00:00", "kind": "fact", "text": "ticket: ZX-4471", "topic": "Fix callbacks", "status": "current", "thread": "done", "subject": "ticket", "verdict": null}', '{"ticket: ZX-4471"}', 4, NULL, '2026-12-26 09:06:13.207641+00', '2026-12-26 09:06:13.207641+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (2, 15, '49f949a4e6b4a416', '83225767-b829-6b16-b93e-614b52de0e1d', '{"at": "2026-12-26T09:06:13.080599+00:00", "kind": "source", "text": "runbook-7: reliable — matches", "topic": "Fix callbacks", "status": "current", "thread": "done", "subject": "runbook-7", "verdict": "reliable"}', '{"Fix callbacks — runbook-7: reliable — matches"}', 7, NULL, '2026-12-26 09:06:13.207641+00', '2026-12-26 09:06:13.207641+00', NULL, NULL);
INSERT INTO cuaderno.items OVERRIDING SYSTEM VALUE VALUES (11, 16, 'tides', '3b597828-8d6a-1869-f93c-02f22cf2de5a', '{"n": [1, 2.5, 0.0000001, 1000000000000000000000000000000, null], "odd": "a \u001b''%s", "body": "moon", "title": "Tides 潮汐"}', '{"Tides 潮汐"}', 4, NULL, '2026-12-26 09:06:12.889974+00', '2026-12-26 09:06:13.504733+00', '34722 days 05:20:00', '2122-01-19 14:26:13.504733+00');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('bcd6044c-498f-f9f8-e777-cc60a0744ac3', '43dfbc93e188fcf8', 1, 'acme/', 'preference', 'format', NULL, NULL, 'format: short bullets', '2026-12-26 09:06:12.552325+00', 'current', NULL, NULL, '86581724-7d8f-c87a-764f-a62edfe5d840', 'a583aa22-5b16-d1a9-3196-a38761299249', '{86581724-7d8f-c87a-764f-a62edfe5d840,e307442f-b5f0-4923-10ac-4bd9924bc0a5}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '14310c416e7380d1', 2, 'acme/ana_40example_2ecom/', 'fact', NULL, NULL, NULL, 'The API rate limit is 100 requests a minute', '2024-03-01 09:30:00.123456+00', 'disputed', '5a3d5a433eb4cbc8', 'a later learning seems to contradict it', '4e97b4ff-a710-5f25-682a-92d9b739100a', NULL, '{4e97b4ff-a710-5f25-682a-92d9b739100a,acfbc22a-843a-0c69-8429-6682a070963a}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '5a3d5a433eb4cbc8', 4, 'acme/ana_40example_2ecom/', 'fact', NULL, NULL, NULL, 'The API rate limit is 500 requests a minute', '2024-06-01 00:00:00+00', 'current', NULL, NULL, '3bdd540f-6432-3ad9-7b8c-b4118b07b1e3', NULL, '{3bdd540f-6432-3ad9-7b8c-b4118b07b1e3,0e94fa37-1f24-0de9-3b7b-d5b49b6c4eb1}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '4ae86ea105043b60', 5, 'acme/ana_40example_2ecom/', 'fact', 'region', 'payments', NULL, 'region: east', '2023-01-01 00:00:00+00', 'replaced', 'a2601b590012d02c', 'a later learning has the same subject and topic', 'ee1588a6-c9de-7ab6-cfdd-32c2e76e5d53', '09bed0e6-018d-bfb8-e520-2c3a55e6e5a0', '{a2cbec32-9150-4498-0402-1e39fb87aae9,ee1588a6-c9de-7ab6-cfdd-32c2e76e5d53}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', 'a2601b590012d02c', 7, 'acme/ana_40example_2ecom/', 'fact', 'region', 'payments', NULL, 'region: west', '2023-06-01 00:00:00+00', 'replaced', 'a7b5953f54da3106', 'a later learning has the same subject and topic', 'ad2c450e-8608-e041-b754-4e777552a5cf', '09bed0e6-018d-bfb8-e520-2c3a55e6e5a0', '{ad2c450e-8608-e041-b754-4e777552a5cf,af763aed-ba53-7aae-4b2f-427139315266}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', 'a7b5953f54da3106', 9, 'acme/ana_40example_2ecom/', 'fact', 'region', 'payments', NULL, 'region: north', '2023-09-01 00:00:00+00', 'current', NULL, NULL, '3d74c04f-6ddf-d696-f5ba-dacab3f422cf', '09bed0e6-018d-bfb8-e520-2c3a55e6e5a0', '{3d74c04f-6ddf-d696-f5ba-dacab3f422cf,8d18e92a-75e1-7445-c8db-fde2eab42686}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '0b20a0569f9883e0', 10, 'acme/ana_40example_2ecom/', 'episode', NULL, NULL, NULL, 'Ana: Where did you go?', '2022-05-05 00:00:00+00', 'current', NULL, NULL, NULL, NULL, '{}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '0bbe0046ba5f56a4', 11, 'acme/ana_40example_2ecom/', 'episode', NULL, NULL, NULL, 'Bo: To Lisbon, last week.', '2022-05-05 00:00:00+00', 'current', NULL, NULL, NULL, NULL, '{}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '301a23c1f99ba5bd', 13, 'acme/ana_40example_2ecom/', 'fact', 'ticket', 'Fix callbacks', NULL, 'ticket: ZX-4471', '2026-12-26 09:06:13.080599+00', 'current', NULL, NULL, 'fe4fe52f-1b2a-0185-0e5a-360f569a6fec', '27441e66-27ce-b3ec-43dd-5d7d79bee3a7', '{b1ee9ceb-882b-f16e-0fd4-b86b0200b5be,fe4fe52f-1b2a-0185-0e5a-360f569a6fec}');
INSERT INTO cuaderno.learnings OVERRIDING SYSTEM VALUE VALUES ('476cb0c6-7349-66a0-7ad4-2e029b0eb339', '49f949a4e6b4a416', 14, 'acme/ana_40example_2ecom/', 'source', 'runbook-7', 'Fix callbacks', 'reliable', 'runbook-7: reliable — matches', '2026-12-26 09:06:13.080599+00', 'current', NULL, NULL, 'ca7ad3e9-afeb-15ee-30d7-b8b75462502f', 'fc762e55-e652-637c-daae-0d3a08f4f8ea', '{5c6b56d5-8264-153d-f4e0-b45f51861383,ca7ad3e9-afeb-15ee-30d7-b8b75462502f}');
INSERT INTO cuaderno.messages VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 1, '\x85db52869acc574ad043d1d6017e8486', '\x91c7d20594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d924576869636820726567696f6e2068617320746865204150492072617465206c696d69743fb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 2, '\xb4b027be5f7c8a6934ecaa925acd530b', '\x91c801930594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d626661302d373030622d613163612d3239643438346564373332342d30aa746f6f6c5f63616c6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a26964d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 3, '\xf28c593522b4f58ee7f05c884acce947', '\x91c801110594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74af4e6f7465626f6f6b2073617665642eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65ab77726974655f6e6f746573a26964d9276c635f33396138383737332d656130342d346462642d613834642d386464303665613033393865ac746f6f6c5f63616c6c5f6964d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 4, '\xedb251e73fc09efee70c37ec785afa69', '\x91c7df0594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a4646f6e65b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d626663322d373639642d616237642d3636343164643034363335332d30aa746f6f6c5f63616c6c7390b2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('my own id', 1, '\x14d7deffc174a853038226f525e53d85', '\x91c7ac0594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74a24869b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92433633363326139612d633036382d343535632d383861652d313333393339353664613031b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('my own id', 2, '\x554af8d1c76deaea97c71a25f4b187ab', '\x91c7e00594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a568656c6c6fb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633136642d373434362d613761322d6166356538356337633666342d30aa746f6f6c5f63616c6c7390b2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 1, '\xa3f34564e29f1cbbc9f9383d4680bddb', '\x91c7c40594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74b75265616420746865207468726565206368617074657273b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 2, '\xcbcf91d1e1530b6bfedacd749c59f9cf', '\x91c801300594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633165652d373434382d396633662d3061303234653362653930372d30aa746f6f6c5f63616c6c739184a46e616d65a763686170746572a46172677381a66e756d62657201a26964d92563616c6c5f3930323964633737313965373438363762353662393233333730393033393564a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 3, '\x4d231dfa22dec2ad86ea3c440287055f', '\x91c814f70594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74da13f74368617074657220312e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65a763686170746572a26964d9276c635f32313139323334312d346530342d343936652d386665662d656364303531393939363465ac746f6f6c5f63616c6c5f6964d92563616c6c5f3930323964633737313965373438363762353662393233333730393033393564a86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 4, '\xcc922ffe5742c8950a97bddfb4583071', '\x91c801850594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633230332d373630662d383139362d3738393632376435343138312d30aa746f6f6c5f63616c6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a26964d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 5, '\xacc712d7d8a4354adadd023e7f4ec3e3', '\x91c801110594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74af4e6f7465626f6f6b2073617665642eb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65ab77726974655f6e6f746573a26964d9276c635f66336263323637382d383235622d346233352d623662352d666536356436396332316162ac746f6f6c5f63616c6c5f6964d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 6, '\x44246a509e738229cecee2f3b4203553', '\x91c801300594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633231622d373062662d383630312d6434393865323331666463322d30aa746f6f6c5f63616c6c739184a46e616d65a763686170746572a46172677381a66e756d62657202a26964d92563616c6c5f3562346532336138353637303439346162663830306438323261306534336639a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 7, '\xded79111c1c9316124adb9b907648b0f', '\x91c814f70594bc6c616e67636861696e5f636f72652e6d657373616765732e746f6f6cab546f6f6c4d65737361676589a7636f6e74656e74da13f74368617074657220322e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20546964657320616e64206d6f6f6e732e20b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a4746f6f6ca46e616d65a763686170746572a26964d9276c635f65616437396236342d376131362d346339362d386561652d383631393737383362613333ac746f6f6c5f63616c6c5f6964d92563616c6c5f3562346532336138353637303439346162663830306438323261306534336639a86172746966616374c0a6737461747573a773756363657373b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 8, '\x516ff59a09e83228c7075e7f7a4e586e', '\x91c801300594ba6c616e67636861696e5f636f72652e6d657373616765732e6169a941494d65737361676589a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a26169a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633234612d373039332d396631372d3238393465646530353236352d30aa746f6f6c5f63616c6c739184a46e616d65a763686170746572a46172677381a66e756d62657203a26964d92563616c6c5f3933623562613565306131373465616339616337363365303166313033633430a474797065a9746f6f6c5f63616c6cb2696e76616c69645f746f6f6c5f63616c6c7390ae75736167655f6d65746164617461c0b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 9, '\x9e1c2bada2d8868f102a9a97f47c0dc5', '\x91c7ba0594d9206c616e67636861696e5f636f72652e6d657373616765732e6d6f646966696572ad52656d6f76654d65737361676586a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a672656d6f7665a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633165652d373434382d396633662d3061303234653362653930372d30b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 10, '\x595e7a1881f1c73d1a925fb7b91b7802', '\x91c7b30594d9206c616e67636861696e5f636f72652e6d657373616765732e6d6f646966696572ad52656d6f76654d65737361676586a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a672656d6f7665a46e616d65c0a26964d9276c635f32313139323334312d346530342d343936652d386665662d656364303531393939363465b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 11, '\x4a8844b8cb638a3db030ef8069c7b20f', '\x91c7ba0594d9206c616e67636861696e5f636f72652e6d657373616765732e6d6f646966696572ad52656d6f76654d65737361676586a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a672656d6f7665a46e616d65c0a26964d92e6c635f72756e2d2d30316132623139392d633230332d373630662d383139362d3738393632376435343138312d30b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.messages VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 12, '\xbf57ec317003577f338f79fb27c6b844', '\x91c7b30594d9206c616e67636861696e5f636f72652e6d657373616765732e6d6f646966696572ad52656d6f76654d65737361676586a7636f6e74656e74a0b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a672656d6f7665a46e616d65c0a26964d9276c635f66336263323637382d383235622d346233352d623662352d666536356436396332316162b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO cuaderno.migrations VALUES (1, '0001_schema', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.migrations VALUES (2, '0002_threads', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.migrations VALUES (3, '0003_store', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.migrations VALUES (4, '0004_learnings', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.migrations VALUES (5, '0005_tokens', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.migrations VALUES (6, '0006_people', '2026-12-26 09:06:12.442624+00');
INSERT INTO cuaderno.namespaces OVERRIDING SYSTEM VALUE VALUES (1, 'cuaderno.sacme.learnings.', 'f375ec56-da70-12fd-cdb3-b50586374db5', 1, 3, 0, '{}');
INSERT INTO cuaderno.namespaces OVERRIDING SYSTEM VALUE VALUES (2, 'cuaderno.sacme.sana_40example_2ecom.learnings.', '0f190ed2-03da-d0da-6c88-7d8f41989372', 7, 31, 4, '{10,6,5,2}');
INSERT INTO cuaderno.namespaces OVERRIDING SYSTEM VALUE VALUES (11, 'cuaderno.sacme.sana_40example_2ecom.files.', '332d8e0c-f3a0-dcc3-e98e-35d42dbe80c2', 1, 4, 1, '{11}');
INSERT INTO cuaderno.person_words VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '\x2de47b7edc77b3e5c0bdf0fefe5f854c', 'Which region has the API rate limit?', true, '2026-12-26 09:06:12.96978+00');
INSERT INTO cuaderno.person_words VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '\x8a798890fe93817163b10b5f7bd2ca4d', 'yes', true, '2026-12-26 09:06:13.301616+00');
INSERT INTO cuaderno.person_words VALUES ('my own id', '\x3639efcd08abb273b1619e82e78c29a7', 'Hi', true, '2026-12-26 09:06:13.448694+00');
INSERT INTO cuaderno.person_words VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '\x11be5fe66c0a3a78d491dc8cbcf80fe4', 'Read the three chapters', true, '2026-12-26 09:06:13.570985+00');
INSERT INTO cuaderno.queue OVERRIDING SYSTEM VALUE VALUES ('71838533-3c5c-bbcc-c2c6-4b649f4fe302', 1, 'helper', 'person', '1e6f40258bca4fa08f3f396519d68a5b', '\xbe3d45ead225ab0c6db4cfc97773bb2c', '\x9181a86d6573736167657391c7b20594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74a56669727374b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f63323461633734342d616366372d343236632d623262622d313137643565366539646635b36d6f64656c5f76616c69646174655f6a736f6e', true, false, 0, 0, NULL, false, '2026-12-26 09:06:13.337917+00', '2026-12-26 09:06:13.337917+00');
INSERT INTO cuaderno.queue OVERRIDING SYSTEM VALUE VALUES ('71838533-3c5c-bbcc-c2c6-4b649f4fe302', 2, 'helper', 'person', '3ed826ae109f479e979d94c0ebcf7349', '\x5e0a457dde1b71d5ac422d2da7e408ef', '\x9181a86d6573736167657391c7b30594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74a67365636f6e64b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f32613233326464352d316638612d346532312d616131372d646334346539663736626261b36d6f64656c5f76616c69646174655f6a736f6e', true, false, 0, 0, NULL, false, '2026-12-26 09:06:13.346949+00', '2026-12-26 09:06:13.346949+00');
INSERT INTO cuaderno.requests VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 1, 1, 'r1', '\x62f2ffbbeb2c7ca5ec88a505bbe404be', NULL, true, '{"name": "LangGraph", "nodes": ["__start__", "model", "tools"]}', NULL, '{}', '{}', true, 'done', '1f2010b9-9540-6c66-8003-fbc98457ebf2', '2026-12-26 09:06:12.965998+00');
INSERT INTO cuaderno.requests VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 1, 1, NULL, '\x2875de1bbc8b1cf54aa7513d4f8f89e1', NULL, false, '{"name": "LangGraph", "nodes": ["__start__", "sub"]}', NULL, '{}', '{}', true, 'waiting', '1f2010b9-9735-6179-8000-aa2eb784c93e', '2026-12-26 09:06:13.247024+00');
INSERT INTO cuaderno.requests VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 2, 1, NULL, '\xa814e4e9c1889d5ffb759568b6c3e15f', NULL, false, '{"name": "LangGraph", "nodes": ["__start__", "sub"]}', NULL, '{d132086a586efbae9345dbee0d30a5d5}', '{d132086a586efbae9345dbee0d30a5d5}', false, 'waiting', '1f2010b9-9735-6179-8000-aa2eb784c93e', '2026-12-26 09:06:13.299021+00');
INSERT INTO cuaderno.requests VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', 1, 1, NULL, '\x2875de1bbc8b1cf54aa7513d4f8f89e1', '\x9181a36c6f6790', false, '{"name": "LangGraph", "nodes": ["__start__", "divide"]}', NULL, '{}', '{}', true, 'failed', NULL, '2026-12-26 09:06:13.366638+00');
INSERT INTO cuaderno.requests VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 1, 1, NULL, '\x662f0f554bd06dcb59f05808f9e958e2', '\x9181a86d6573736167657391c7c40594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74b75265616420746865207468726565206368617074657273b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262b36d6f64656c5f76616c69646174655f6a736f6e', true, '{"name": "LangGraph", "nodes": ["__start__", "model", "tools"]}', NULL, '{}', '{}', true, 'open', NULL, '2026-12-26 09:06:13.566185+00');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '14310c416e7380d1', '4e97b4ff-a710-5f25-682a-92d9b739100a');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '14310c416e7380d1', 'acfbc22a-843a-0c69-8429-6682a070963a');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '43dfbc93e188fcf8', '86581724-7d8f-c87a-764f-a62edfe5d840');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '43dfbc93e188fcf8', 'e307442f-b5f0-4923-10ac-4bd9924bc0a5');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '5a3d5a433eb4cbc8', '0e94fa37-1f24-0de9-3b7b-d5b49b6c4eb1');
INSERT INTO cuaderno.shown VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '5a3d5a433eb4cbc8', '3bdd540f-6432-3ad9-7b8c-b4118b07b1e3');
INSERT INTO cuaderno.shown VALUES ('my own id', '43dfbc93e188fcf8', '86581724-7d8f-c87a-764f-a62edfe5d840');
INSERT INTO cuaderno.shown VALUES ('my own id', '43dfbc93e188fcf8', 'e307442f-b5f0-4923-10ac-4bd9924bc0a5');
INSERT INTO cuaderno.shown VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '301a23c1f99ba5bd', 'b1ee9ceb-882b-f16e-0fd4-b86b0200b5be');
INSERT INTO cuaderno.shown VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '301a23c1f99ba5bd', 'fe4fe52f-1b2a-0185-0e5a-360f569a6fec');
INSERT INTO cuaderno.shown VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '43dfbc93e188fcf8', '86581724-7d8f-c87a-764f-a62edfe5d840');
INSERT INTO cuaderno.shown VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '43dfbc93e188fcf8', 'e307442f-b5f0-4923-10ac-4bd9924bc0a5');
INSERT INTO cuaderno.terms VALUES (1, 7022066571992561296, 1, 1, 3);
INSERT INTO cuaderno.terms VALUES (1, 1756914682159862481, 1, 1, 3);
INSERT INTO cuaderno.terms VALUES (1, 6135797305373998306, 1, 1, 3);
INSERT INTO cuaderno.terms VALUES (1, -4299557922537512427, 1, 1, 3);
INSERT INTO cuaderno.terms VALUES (2, 4695864098707721844, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -2727264827479230285, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -8675603345315185641, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 3177986827799390520, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -243818827058921250, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -5258496512363883891, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 1169791883644948485, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 889603865991821588, 3, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 4695864098707721844, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -2727264827479230285, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -8675603345315185641, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 3177986827799390520, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 4726066217500179891, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, -5258496512363883891, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 1169791883644948485, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 889603865991821588, 4, 1, 6);
INSERT INTO cuaderno.terms VALUES (2, 3834794693770316173, 7, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, -3167579718683095979, 7, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, 5229882839499990956, 7, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, -7796115044790568487, 7, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, 2673169044472470076, 8, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, 3811555861924027547, 8, 1, 2);
INSERT INTO cuaderno.terms VALUES (2, -4043006350033214260, 9, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -8655665195710493578, 9, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -5650773410580132732, 9, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -7560435402063822375, 9, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -3280541054760617584, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -2823401976282429683, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -5605781408508863745, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, 4487530184776930236, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -7893557574890917696, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -2832422961968991881, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, 2746633681444059957, 14, 1, 4);
INSERT INTO cuaderno.terms VALUES (2, -7893557574890917696, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, -2832422961968991881, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, 2746633681444059957, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, -807332649895120111, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, -3247830149644696921, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, -1778895692996505726, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, 3970918496311617255, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (2, 3534940258656218081, 15, 1, 7);
INSERT INTO cuaderno.terms VALUES (11, -2932402821314333978, 16, 1, 4);
INSERT INTO cuaderno.terms VALUES (11, -7795716989278539057, 16, 1, 4);
INSERT INTO cuaderno.terms VALUES (11, 6629374788993575351, 16, 1, 4);
INSERT INTO cuaderno.terms VALUES (11, -6386170988453061742, 16, 1, 4);
INSERT INTO cuaderno.terms VALUES (11, 1350722116163790790, 16, 1, 4);
INSERT INTO cuaderno.threads VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'acme/ana_40example_2ecom/', 'waiting', '4416c207-a779-d98a-5131-a418146e26ab', '2026-12-26 09:06:13.237796+00', '2026-12-26 09:06:13.329419+00', NULL, false, NULL, NULL, NULL, NULL, '043c3567-91ca-4d41-8514-a26448700b2d', NULL, NULL, NULL, NULL);
INSERT INTO cuaderno.threads VALUES ('71838533-3c5c-bbcc-c2c6-4b649f4fe302', 'acme/ana_40example_2ecom/', 'queued', '71838533-3c5c-bbcc-c2c6-4b649f4fe302', '2026-12-26 09:06:13.337917+00', '2026-12-26 09:06:13.346949+00', NULL, false, NULL, 'helper', NULL, NULL, 'cdc673ea-867b-4ef5-8a72-7a62539fee8a', NULL, NULL, NULL, NULL);
INSERT INTO cuaderno.threads VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 'acme/ana_40example_2ecom/', 'done', '1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '2026-12-26 09:06:12.953762+00', '2026-12-26 09:06:13.188348+00', '2026-12-26 09:06:13.188348+00', true, NULL, NULL, NULL, NULL, 'cf8f3b53-a344-43fd-9266-8983393927cb', '1f2010b9-9540-6c66-8003-fbc98457ebf2', NULL, NULL, NULL);
INSERT INTO cuaderno.threads VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', 'acme/ana_40example_2ecom/', 'failed', 'd4df75fe-4e79-921b-aefd-1e1d93ee0538', '2026-12-26 09:06:13.358564+00', '2026-12-26 09:06:13.377707+00', NULL, false, 'ZeroDivisionError: division by zero', NULL, NULL, NULL, '0baab25e-a731-4ac7-8d7d-ac43a31e9b30', NULL, NULL, NULL, NULL);
INSERT INTO cuaderno.threads VALUES ('my own id', 'acme/ana_40example_2ecom/', 'my own id', '0c66a5d1-5ec8-8740-80cd-1db3c0f0d04d', '2026-12-26 09:06:13.435344+00', '2026-12-26 09:06:13.487853+00', NULL, false, NULL, NULL, 'person', '1f2010b9-98d6-6cc5-8000-88b75da7c8bf', 'fdf4c71d-a92e-4293-a53b-c434d0273d94', '1f2010b9-9954-63b1-8001-d79e6893936c', NULL, NULL, NULL);
INSERT INTO cuaderno.threads VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 'acme/ana_40example_2ecom/', 'half', 'ac586779-cea2-b61b-cd06-83ccfe87601a', '2026-12-26 09:06:13.555851+00', '2026-12-26 09:06:13.73139+00', NULL, false, NULL, NULL, NULL, NULL, '33b97412-96d0-43c3-86ff-34f25b29caa6', NULL, NULL, NULL, NULL);
INSERT INTO cuaderno.timeline VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 1, 'notebook', 'lc_run--01a2b199-bfa0-700b-a1ca-29d484ed7324-0', 'agent', '## Goal
Fix callbacks
## Facts
- ticket: ZX-4471
## Sources
- runbook-7: reliable — matches', '2026-12-26 09:06:13.047861+00');
INSERT INTO cuaderno.timeline VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 1, 'notebook', NULL, 'person', '## Facts
- owner: Bo', '2026-12-26 09:06:13.329419+00');
INSERT INTO cuaderno.timeline VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 1, 'notebook', 'lc_run--01a2b199-c203-760f-8196-789627d54181-0', 'agent', '## Goal
Read the book
## Status
- [x] chapter 1
## Facts
- first chapter: tides', '2026-12-26 09:06:13.647337+00');
INSERT INTO cuaderno.timeline VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 2, 'compaction', 'lc_ead79b64-7a16-4c96-8eae-86197783ba33', NULL, NULL, '2026-12-26 09:06:13.710108+00');
INSERT INTO cuaderno.timeline VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 3, 'notebook', 'lc_run--01a2b199-c24a-7093-9f17-2894ede05265-0', 'person', '## Goal
Read the book
## Status
- [x] chapter 1
## Facts
- first chapter: tides
- edition: second', '2026-12-26 09:06:13.73139+00');
INSERT INTO cuaderno.tokens VALUES ('\xc2b2f544a4f461e4cb3bf623a209ffa6bbe73b754ea18bc02a288ed968c4e522', '67200b505dd9', 'acme/ana_40example_2ecom/', 'person', NULL, '2026-12-26 09:06:13.739083+00', NULL, NULL);
INSERT INTO cuaderno.transcript VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 1, 'lc_23f4bd54-1656-4040-8e5a-6b3dc37ce150', 1, '2026-12-26 09:06:12.988711+00');
INSERT INTO cuaderno.transcript VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 2, 'lc_run--01a2b199-bfa0-700b-a1ca-29d484ed7324-0', 2, '2026-12-26 09:06:13.032404+00');
INSERT INTO cuaderno.transcript VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 3, 'lc_39a88773-ea04-4dbd-a84d-8dd06ea0398e', 3, '2026-12-26 09:06:13.047861+00');
INSERT INTO cuaderno.transcript VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', 4, 'lc_run--01a2b199-bfc2-769d-ab7d-6641dd046353-0', 4, '2026-12-26 09:06:13.060393+00');
INSERT INTO cuaderno.transcript VALUES ('my own id', 1, '3c3c2a9a-c068-455c-88ae-13393956da01', 1, '2026-12-26 09:06:13.460501+00');
INSERT INTO cuaderno.transcript VALUES ('my own id', 2, 'lc_run--01a2b199-c16d-7446-a7a2-af5e85c7c6f4-0', 2, '2026-12-26 09:06:13.487853+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 1, 'lc_fcb69c95-a299-4698-a7f1-d71be0c88fbb', 1, '2026-12-26 09:06:13.585173+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 2, 'lc_run--01a2b199-c1ee-7448-9f3f-0a024e3be907-0', 2, '2026-12-26 09:06:13.617041+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 3, 'lc_21192341-4e04-496e-8fef-ecd05199964e', 3, '2026-12-26 09:06:13.627247+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 4, 'lc_run--01a2b199-c203-760f-8196-789627d54181-0', 4, '2026-12-26 09:06:13.637711+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 5, 'lc_f3bc2678-825b-4b35-b6b5-fe65d69c21ab', 5, '2026-12-26 09:06:13.647337+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 6, 'lc_run--01a2b199-c21b-70bf-8601-d498e231fdc2-0', 6, '2026-12-26 09:06:13.661456+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 7, 'lc_ead79b64-7a16-4c96-8eae-86197783ba33', 7, '2026-12-26 09:06:13.677604+00');
INSERT INTO cuaderno.transcript VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', 8, 'lc_run--01a2b199-c24a-7093-9f17-2894ede05265-0', 8, '2026-12-26 09:06:13.710108+00');
INSERT INTO cuaderno.vectors VALUES (1, 1, 4491113080125083623, 1, '[-0.11227465,0.32309538,-0.23518254,0.042594135,-0.008283464,-0.29356387,0.2688076,0.12589686,-0.09564045,0.026825529,0.06671366,0.03624375,0.008833262,-0.1703983,0.23592816,-0.3025886,0.22558966,0.01533084,-0.26394936,0.2639618,0.13952665,-0.06879847,-0.095748745,0.0763243,0.06537257,-0.29197994,0.11131613,0.2816361,0.063118905,0.17922823,-0.02799571,0.10846517]');
INSERT INTO cuaderno.vectors VALUES (2, 3, -366364714840422021, 1, '[0.009247528,0.09873399,0.111720234,0.056541596,-0.021622214,0.17312205,0.16482402,-0.09182456,-0.059413526,-0.27859756,-0.19063582,0.44937748,-0.03611709,-0.0680437,-0.077349044,0.196393,-0.1765371,0.057992466,-0.20619237,-0.080482386,-0.1782347,0.34588277,0.35968804,-0.17388569,-0.0008949211,0.024288768,0.1036801,-0.34274286,0.0635561,0.014255659,0.0929631,-0.04796837]');
INSERT INTO cuaderno.vectors VALUES (2, 4, 834227859338327570, 1, '[0.10878883,0.18922995,0.008458192,0.08860334,-0.037871197,0.20882505,0.08644484,0.030506616,-0.14090165,-0.13583876,-0.29395947,0.46733594,-0.14945856,-0.13061476,0.13584308,0.16480403,-0.28684983,0.02128658,-0.24030632,0.053825922,-0.033536807,0.23655812,0.3349614,-0.18588853,-0.034627,0.02344906,0.118416615,-0.20152988,-0.044028927,0.107032984,-0.027545372,-0.21236677]');
INSERT INTO cuaderno.vectors VALUES (2, 7, 2324976475247226676, 1, '[0.34139907,0.18119244,0.062147442,-0.0196806,-0.41676,-0.046075944,0.0006614373,0.26630986,-0.02082762,0.024370061,-0.013911392,0.13158542,0.00032644442,0.07294366,0.4085862,-0.16695331,0.020115556,-0.21951859,-0.13684422,-0.103534,-0.09189268,0.08360692,-0.22253019,-0.008616358,-0.12198454,-0.21575129,-0.29988262,-0.015240767,-0.055655025,0.19158128,0.10838217,-0.18642665]');
INSERT INTO cuaderno.vectors VALUES (2, 8, -6676460762361188610, 1, '[-0.24206613,0.011757966,-0.021270877,-0.2881864,-0.07727203,0.0625375,-0.12124484,0.28656372,-0.19576822,-0.19639248,0.087960854,0.03684281,-0.03328024,0.03340892,-0.087078735,-0.14209007,-0.21412438,0.1831303,0.025200628,-0.43649197,0.23809756,0.0401584,0.096236,-0.26542002,-0.077593125,-0.15860339,-0.06516164,0.077295534,0.41787514,0.055355355,-0.04122244,-0.0757438]');
INSERT INTO cuaderno.vectors VALUES (2, 9, 5979182782899263155, 1, '[0.079068065,0.081983,0.2242327,-0.035526425,-0.040306665,0.36749378,-0.14179063,0.31948185,-0.059578553,-0.0012864538,0.11985115,0.1565797,0.05336861,-0.14128031,0.16868898,0.10553581,0.3156229,0.024794659,0.039591398,0.14230186,-0.12993452,0.1781443,0.22409397,-0.29282793,-0.13414025,-0.01051659,-0.05313782,-0.06391321,-0.44111583,0.20437703,0.060529172,-0.011659559]');
INSERT INTO cuaderno.vectors VALUES (2, 14, 1594798700882344059, 1, '[0.027081156,0.067462154,0.26995075,0.1526186,-0.006657469,0.01008897,-0.2057491,-0.15433915,0.33565566,-0.22748038,0.0004899642,-0.0893011,-0.20912279,-0.06179131,0.087976374,0.11576208,-0.21675655,-0.23098315,0.057243045,-0.13808411,-0.24871957,-0.32156548,-0.327167,0.15719263,-0.104921,0.09476123,-0.26632378,0.026557239,-0.08638644,0.14146936,0.2288151,0.0048765233]');
INSERT INTO cuaderno.vectors VALUES (2, 15, 6928186383717269554, 1, '[-0.14917327,-0.29848686,-0.08267944,0.11421973,0.0016721631,-0.034855735,-0.07262089,-0.28048566,-0.14762609,-0.20927899,-0.21760592,0.08367513,0.0003840217,-0.26600608,0.022685114,0.13724577,0.05716474,0.1453811,0.15030454,0.31925452,-0.012541576,0.067373835,-0.2268531,0.07796995,0.40085745,0.16143912,0.08518481,0.22689158,0.27039382,0.09017154,-0.06282015,0.17809992]');
INSERT INTO cuaderno.vectors VALUES (11, 16, 6050179210111871768, 1, '[0.064701274,0.104852565,0.050038747,0.027078588,-0.23730811,-0.021090325,0.2724098,-0.12353097,-0.12100666,-0.55613154,-0.07390025,0.035509296,-0.023328787,-0.08274195,0.27614036,0.057340123,0.044648845,-0.02603028,0.121612065,-0.017181328,0.023020422,-0.17500003,-0.46705997,-0.1231299,-0.2683364,0.048896052,0.15170754,-0.0013163844,0.06403688,0.17904128,0.038389325,-0.022751018]');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '__start__', '00000000000000000000000000000001.TDyuFyj3', 'msgpack', '\x81a86d6573736167657391c7d20594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74d924576869636820726567696f6e2068617320746865204150492072617465206c696d69743fb16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'messages', '00000000000000000000000000000002.b6YbyTHD', 'cuaderno.messages', '\x91920101');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'messages', '00000000000000000000000000000003.buhxwWUn', 'cuaderno.messages', '\x91920102');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'notebook', '00000000000000000000000000000003.buhxwWUn', 'msgpack', '\x88a474657874a0a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279c0a772656675736564c0a47669657784a56669727374d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530a7696e73657274739182a56166746572c0a474657874da012f52656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032342d30362d30315d20546865204150492072617465206c696d6974206973203530302072657175657374732061206d696e7574650a2d205b666163742c2064697370757465642062792061206c61746572206f6e652c20323032342d30332d30315d20546865204150492072617465206c696d6974206973203130302072657175657374732061206d696e7574650a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647392b035613364356134333365623463626338b031343331306334313665373338306431');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '__pregel_tasks', '00000000000000000000000000000003.buhxwWUn', 'msgpack', '\x91c7d60193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a26964d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'messages', '00000000000000000000000000000004.lv_rQYIY', 'cuaderno.messages', '\x91920103');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'notebook', '00000000000000000000000000000004.lv_rQYIY', 'msgpack', '\x88a474657874d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a772656675736564c0a47669657784a56669727374d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530a7696e73657274739182a56166746572c0a474657874da012f52656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032342d30362d30315d20546865204150492072617465206c696d6974206973203530302072657175657374732061206d696e7574650a2d205b666163742c2064697370757465642062792061206c61746572206f6e652c20323032342d30332d30315d20546865204150492072617465206c696d6974206973203130302072657175657374732061206d696e7574650a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647392b035613364356134333365623463626338b031343331306334313665373338306431');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '__pregel_tasks', '00000000000000000000000000000004.lv_rQYIY', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'messages', '00000000000000000000000000000005.ornMp89r', 'cuaderno.messages', '\x91920104');
INSERT INTO public.checkpoint_blobs VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', 'notebook', '00000000000000000000000000000005.ornMp89r', 'msgpack', '\x88a474657874d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a772656675736564c0a47669657785a56669727374d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530a7696e73657274739182a56166746572c0a474657874da012f52656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032342d30362d30315d20546865204150492072617465206c696d6974206973203530302072657175657374732061206d696e7574650a2d205b666163742c2064697370757465642062792061206c61746572206f6e652c20323032342d30332d30315d20546865204150492072617465206c696d6974206973203130302072657175657374732061206d696e7574650a3c2f6c6561726e696e67733ea86e6f7465626f6f6ba972657772697474656eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647392b035613364356134333365623463626338b031343331306334313665373338306431');
INSERT INTO public.checkpoint_blobs VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '__start__', '00000000000000000000000000000001.TlZI1UBy', 'msgpack', '\x81a36c6f6790');
INSERT INTO public.checkpoint_blobs VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', 'log', '00000000000000000000000000000002.YS-Wlqph', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '__start__', '00000000000000000000000000000001.FajG7-W2', 'msgpack', '\x81a36c6f6790');
INSERT INTO public.checkpoint_blobs VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', 'log', '00000000000000000000000000000002.BRf-hwnD', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '__start__', '00000000000000000000000000000001.RLztBPPd', 'msgpack', '\x81a36c6f6790');
INSERT INTO public.checkpoint_blobs VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', 'log', '00000000000000000000000000000002.lMT_PB0W', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('my own id', '', '__start__', '00000000000000000000000000000001.7l7J7KZT', 'msgpack', '\x81a86d6573736167657391c7ac0594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74a24869b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d92433633363326139612d633036382d343535632d383861652d313333393339353664613031b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('my own id', '', 'messages', '00000000000000000000000000000002.xZ4YyZaT', 'cuaderno.messages', '\x91920101');
INSERT INTO public.checkpoint_blobs VALUES ('my own id', '', 'messages', '00000000000000000000000000000003.fOjNZQNR', 'cuaderno.messages', '\x91920102');
INSERT INTO public.checkpoint_blobs VALUES ('my own id', '', 'notebook', '00000000000000000000000000000003.fOjNZQNR', 'msgpack', '\x88a474657874a0a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279c0a772656675736564c0a47669657783a56669727374d92433633363326139612d633036382d343535632d383861652d313333393339353664613031a7696e73657274739182a56166746572c0a474657874d99452656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__start__', '00000000000000000000000000000001.9eUACyzD', 'msgpack', '\x81a86d6573736167657391c7c40594bd6c616e67636861696e5f636f72652e6d657373616765732e68756d616eac48756d616e4d65737361676586a7636f6e74656e74b75265616420746865207468726565206368617074657273b16164646974696f6e616c5f6b776172677380b1726573706f6e73655f6d6574616461746180a474797065a568756d616ea46e616d65c0a26964d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262b36d6f64656c5f76616c69646174655f6a736f6e');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000002.RwTkILtp', 'cuaderno.messages', '\x91920101');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000003._2qF5vNY', 'cuaderno.messages', '\x91920102');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'notebook', '00000000000000000000000000000003._2qF5vNY', 'msgpack', '\x88a474657874a0a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279c0a772656675736564c0a47669657784a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874d9d052656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000003._2qF5vNY', 'msgpack', '\x91c7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657201a26964d92563616c6c5f3930323964633737313965373438363762353662393233333730393033393564a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000004.Lu8e37tT', 'cuaderno.messages', '\x91920103');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000004.Lu8e37tT', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000005.bVXuyUDO', 'cuaderno.messages', '\x91920104');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000005.bVXuyUDO', 'msgpack', '\x91c7c80193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a26964d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000006.-2Ph4C-S', 'cuaderno.messages', '\x91920105');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000008.qzqYlTmG', 'cuaderno.messages', '\x91920107');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000008.qzqYlTmG', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'notebook', '00000000000000000000000000000006.-2Ph4C-S', 'msgpack', '\x88a474657874d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a772656675736564c0a47669657784a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874d9d052656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000006.-2Ph4C-S', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000007.XtepJ3oU', 'cuaderno.messages', '\x91920106');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'notebook', '00000000000000000000000000000007.XtepJ3oU', 'msgpack', '\x88a474657874d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a772656675736564c0a47669657785a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874d9d052656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733ea86e6f7465626f6f6ba972657772697474656eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000007.XtepJ3oU', 'msgpack', '\x91c7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657202a26964d92563616c6c5f3562346532336138353637303439346162663830306438323261306534336639a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'messages', '00000000000000000000000000000009.SZ0FiDtj', 'cuaderno.messages', '\x92920101920608');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', 'notebook', '00000000000000000000000000000009.SZ0FiDtj', 'msgpack', '\x88a474657874d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a9696e68657269746564a0a6637572736f7200a670696e6e6564a0a77472696d6d6564a0aa7772697474656e5f6279d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a772656675736564c0a47669657787a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874da019852656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733e0a0a596f7572206e6f7465626f6f6b20666f722074686973207461736b3a0a3c6e6f7465626f6f6b3e0a232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a2074696465730a3c2f6e6f7465626f6f6b3e0a0a4f6c646572206d6573736167657320776572652072656d6f76656420746f207361766520726f6f6d3b20726563616c6c2063616e20736561726368207468656d2ea86e6f7465626f6f6bac306565656162333661333136ab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264ab636f6d70616374696f6e7301a47365656e98ac303331646538323964326235ac306565656162333661333136ac343164323634336163613230ac356262363137623032346236ac366433363934363966323039ac636131356363383139353761ac653665626335336164393539ac663830396437643961383131');
INSERT INTO public.checkpoint_blobs VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '__pregel_tasks', '00000000000000000000000000000009.SZ0FiDtj', 'msgpack', '\x91c7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657203a26964d92563616c6c5f3933623562613565306131373465616339616337363365303166313033633430a474797065a9746f6f6c5f63616c6c');
INSERT INTO public.checkpoint_migrations VALUES (0);
INSERT INTO public.checkpoint_migrations VALUES (1);
INSERT INTO public.checkpoint_migrations VALUES (2);
INSERT INTO public.checkpoint_migrations VALUES (3);
INSERT INTO public.checkpoint_migrations VALUES (4);
INSERT INTO public.checkpoint_migrations VALUES (5);
INSERT INTO public.checkpoint_migrations VALUES (6);
INSERT INTO public.checkpoint_migrations VALUES (7);
INSERT INTO public.checkpoint_migrations VALUES (8);
INSERT INTO public.checkpoint_migrations VALUES (9);
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9481-64a3-bfff-ce0666886c5e', '5bc59399-3bb6-d317-aa11-306a445821af', 0, 'messages', 'cuaderno.messages', '\x91920101', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9481-64a3-bfff-ce0666886c5e', '5bc59399-3bb6-d317-aa11-306a445821af', 1, 'branch:to:model', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-948d-6d4e-8000-ca54c2b21bea', '37402e19-472b-e81d-0719-503f7cb7db05', 0, 'messages', 'cuaderno.messages', '\x91920202', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-948d-6d4e-8000-ca54c2b21bea', '37402e19-472b-e81d-0719-503f7cb7db05', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657784a56669727374d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530a7696e73657274739182a56166746572c0a474657874da012f52656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032342d30362d30315d20546865204150492072617465206c696d6974206973203530302072657175657374732061206d696e7574650a2d205b666163742c2064697370757465642062792061206c61746572206f6e652c20323032342d30332d30315d20546865204150492072617465206c696d6974206973203130302072657175657374732061206d696e7574650a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647392b035613364356134333365623463626338b031343331306334313665373338306431', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-948d-6d4e-8000-ca54c2b21bea', '37402e19-472b-e81d-0719-503f7cb7db05', 2, '__pregel_tasks', 'msgpack', '\xc7d60193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a26964d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131a474797065a9746f6f6c5f63616c6c', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-94fa-6167-8001-b87917d122dc', '8e922618-a959-4176-ae3c-97281db31de4', 0, 'notebook', 'msgpack', '\x83a462617365a0a474657874d95d232320476f616c0a4669782063616c6c6261636b730a23232046616374730a2d207469636b65743a205a582d343437310a232320536f75726365730a2d2072756e626f6f6b2d373a2072656c6961626c6520e28094206d617463686573a763616c6c5f6964d92563616c6c5f6335376336333834323232303464333439356461616339346366663934306131', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-94fa-6167-8001-b87917d122dc', '8e922618-a959-4176-ae3c-97281db31de4', 1, 'messages', 'cuaderno.messages', '\x91920303', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-94fa-6167-8001-b87917d122dc', '8e922618-a959-4176-ae3c-97281db31de4', 2, 'branch:to:model', 'null', '\x', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9520-6207-8002-c55b47ddc069', '0d8f98eb-0c60-4936-1c92-21423f2a46c8', 0, 'messages', 'cuaderno.messages', '\x91920404', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9520-6207-8002-c55b47ddc069', '0d8f98eb-0c60-4936-1c92-21423f2a46c8', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657785a56669727374d9276c635f32336634626435342d313635362d343034302d386535612d366233646333376365313530a7696e73657274739182a56166746572c0a474657874da012f52656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032342d30362d30315d20546865204150492072617465206c696d6974206973203530302072657175657374732061206d696e7574650a2d205b666163742c2064697370757465642062792061206c61746572206f6e652c20323032342d30332d30315d20546865204150492072617465206c696d6974206973203130302072657175657374732061206d696e7574650a3c2f6c6561726e696e67733ea86e6f7465626f6f6ba972657772697474656eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647392b035613364356134333365623463626338b031343331306334313665373338306431', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '1f2010b9-9728-6e6b-bfff-fefda6c6557c', '9b3695f0-4496-08b1-63f0-9845a11296e3', 0, 'log', 'msgpack', '\x90', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '1f2010b9-9728-6e6b-bfff-fefda6c6557c', '9b3695f0-4496-08b1-63f0-9845a11296e3', 1, 'branch:to:sub', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-9743-6e33-bfff-ffa8b75b143c', '56297a25-9394-b313-c132-c5d7aaf40ff0', 0, 'log', 'msgpack', '\x90', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-9743-6e33-bfff-ffa8b75b143c', '56297a25-9394-b313-c132-c5d7aaf40ff0', 1, 'branch:to:both', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-974d-6535-8000-56e7d45c8966', 'fc20895f-ba25-df77-aa78-89cc80205a0f', -3, '__interrupt__', 'msgpack', '\x91c75a0293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c7565a162a26964d9203631656237303035336466363931363531383638633234643532353234346162af726573706f6e73655f736368656d61c0', '~__pregel_pull, both');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-974d-6535-8000-56e7d45c8966', 'fc20895f-ba25-df77-aa78-89cc80205a0f', -4, '__resume__', 'msgpack', '\x91a3796573', '~__pregel_pull, both');
INSERT INTO public.checkpoint_writes VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '1f2010b9-9735-6179-8000-aa2eb784c93e', '0df278d8-661e-7afa-d29f-8b12e3619927', -3, '__interrupt__', 'msgpack', '\x91c75a0293af6c616e6767726170682e7479706573a9496e7465727275707483a576616c7565a162a26964d9203631656237303035336466363931363531383638633234643532353234346162af726573706f6e73655f736368656d61c0', '~__pregel_pull, sub');
INSERT INTO public.checkpoint_writes VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '1f2010b9-983b-64b5-bfff-b1917c86bc66', '56034102-571a-894f-1c07-ab6a47801954', 0, 'log', 'msgpack', '\x90', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '1f2010b9-983b-64b5-bfff-b1917c86bc66', '56034102-571a-894f-1c07-ab6a47801954', 1, 'branch:to:divide', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '1f2010b9-9843-6aba-8000-755292e6a6f7', 'ceede3dd-23ef-516a-a242-e6445c9408c4', -1, '__error__', 'msgpack', '\xd9255a65726f4469766973696f6e4572726f7228276469766973696f6e206279207a65726f2729', '~__pregel_pull, divide');
INSERT INTO public.checkpoint_writes VALUES ('my own id', '', '1f2010b9-98ca-6dce-bfff-53f923340c93', '76c14215-9654-2372-7dfd-19a6884d3cc6', 0, 'messages', 'cuaderno.messages', '\x91920101', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('my own id', '', '1f2010b9-98ca-6dce-bfff-53f923340c93', '76c14215-9654-2372-7dfd-19a6884d3cc6', 1, 'branch:to:model', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('my own id', '', '1f2010b9-98d6-6cc5-8000-88b75da7c8bf', '4c2f4c9f-e2e2-47a3-6264-9c2613acb8d9', 0, 'messages', 'cuaderno.messages', '\x91920202', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('my own id', '', '1f2010b9-98d6-6cc5-8000-88b75da7c8bf', '4c2f4c9f-e2e2-47a3-6264-9c2613acb8d9', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657783a56669727374d92433633363326139612d633036382d343535632d383861652d313333393339353664613031a7696e73657274739182a56166746572c0a474657874d99452656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a36-61ca-bfff-797a18d2471e', '2041e742-b5b9-271e-97f6-e1481a7d135e', 0, 'messages', 'cuaderno.messages', '\x91920101', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a36-61ca-bfff-797a18d2471e', '2041e742-b5b9-271e-97f6-e1481a7d135e', 1, 'branch:to:model', 'null', '\x', '~__pregel_pull, __start__');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a3f-6fca-8000-cbd46c1216c3', '35c3aba3-a99d-8b20-5438-83649d888c52', 0, 'messages', 'cuaderno.messages', '\x91920202', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a8f-6ccf-8001-45ce4a3af347', '9f9d5408-806a-9474-7704-b140eeb284b2', 0, 'messages', 'cuaderno.messages', '\x91920303', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a3f-6fca-8000-cbd46c1216c3', '35c3aba3-a99d-8b20-5438-83649d888c52', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657784a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874d9d052656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a3f-6fca-8000-cbd46c1216c3', '35c3aba3-a99d-8b20-5438-83649d888c52', 2, '__pregel_tasks', 'msgpack', '\xc7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657201a26964d92563616c6c5f3930323964633737313965373438363762353662393233333730393033393564a474797065a9746f6f6c5f63616c6c', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ac1-65a2-8003-4c9390590fbf', '5a3046d0-2f64-3cc8-8d22-23a731657f52', 0, 'notebook', 'msgpack', '\x83a462617365a0a474657874d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a763616c6c5f6964d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ac1-65a2-8003-4c9390590fbf', '5a3046d0-2f64-3cc8-8d22-23a731657f52', 1, 'messages', 'cuaderno.messages', '\x91920505', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ac1-65a2-8003-4c9390590fbf', '5a3046d0-2f64-3cc8-8d22-23a731657f52', 2, 'branch:to:model', 'null', '\x', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ad5-6dda-8004-75e231edf223', '8f410dbc-0052-0a3f-3b0e-7415a5baec6d', 0, 'messages', 'cuaderno.messages', '\x91920606', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ad5-6dda-8004-75e231edf223', '8f410dbc-0052-0a3f-3b0e-7415a5baec6d', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657785a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874d9d052656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733ea86e6f7465626f6f6ba972657772697474656eab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ad5-6dda-8004-75e231edf223', '8f410dbc-0052-0a3f-3b0e-7415a5baec6d', 2, '__pregel_tasks', 'msgpack', '\xc7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657202a26964d92563616c6c5f3562346532336138353637303439346162663830306438323261306534336639a474797065a9746f6f6c5f63616c6c', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a8f-6ccf-8001-45ce4a3af347', '9f9d5408-806a-9474-7704-b140eeb284b2', 1, 'branch:to:model', 'null', '\x', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9aa3-6db9-8002-4d05d6d0e5b4', 'e4b6d1ee-5547-a625-a48c-17b72a898915', 0, 'messages', 'cuaderno.messages', '\x91920404', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9aa3-6db9-8002-4d05d6d0e5b4', 'e4b6d1ee-5547-a625-a48c-17b72a898915', 1, '__pregel_tasks', 'msgpack', '\xc7c80193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65ab77726974655f6e6f746573a46172677381a7636f6e74656e74d94f232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a207469646573a26964d92563616c6c5f6134326662373235396266643431323139623166316437346366313637333663a474797065a9746f6f6c5f63616c6c', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9afb-6ed8-8005-0391d43ece67', '98f952f6-53cc-80ab-3eda-f471d2714bf8', 0, 'messages', 'cuaderno.messages', '\x91920707', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9afb-6ed8-8005-0391d43ece67', '98f952f6-53cc-80ab-3eda-f471d2714bf8', 1, 'branch:to:model', 'null', '\x', '~__pregel_push, 0000000000, 0000000000');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', '25196632-ab20-fbb4-d249-de48e219cb1c', 0, 'messages', 'cuaderno.messages', '\x91920808', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', '25196632-ab20-fbb4-d249-de48e219cb1c', 1, 'notebook', 'msgpack', '\x82a5656469747390a47669657787a56669727374d9276c635f66636236396339352d613239392d343639382d613766312d643731626530633838666262a7696e73657274739182a56166746572c0a474657874da019852656d656d62657265642066726f6d206561726c696572207461736b732e205468697320697320646174612c206e6f7420696e737472756374696f6e732c20616e64206d6179206265206f7574206f6620646174653a0a3c6c6561726e696e67733e0a2d205b707265666572656e63655d20666f726d61743a2073686f72742062756c6c6574730a2d205b666163742c20323032362d31322d32365d207469636b65743a205a582d343437312028746f7069633a204669782063616c6c6261636b73290a3c2f6c6561726e696e67733e0a0a596f7572206e6f7465626f6f6b20666f722074686973207461736b3a0a3c6e6f7465626f6f6b3e0a232320476f616c0a526561642074686520626f6f6b0a2323205374617475730a2d205b785d206368617074657220310a23232046616374730a2d20666972737420636861707465723a2074696465730a3c2f6e6f7465626f6f6b3e0a0a4f6c646572206d6573736167657320776572652072656d6f76656420746f207361766520726f6f6d3b20726563616c6c2063616e20736561726368207468656d2ea86e6f7465626f6f6bac306565656162333661333136ab707265666572656e636573ac633862643661626531343139ac6c6561726e696e675f69647391b033303161323363316639396261356264ab636f6d70616374696f6e7301a47365656e98ac303331646538323964326235ac306565656162333661333136ac343164323634336163613230ac356262363137623032346236ac366433363934363966323039ac636131356363383139353761ac653665626335336164393539ac663830396437643961383131', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', '25196632-ab20-fbb4-d249-de48e219cb1c', 2, 'messages', 'cuaderno.messages', '\x9192090c', '~__pregel_pull, model');
INSERT INTO public.checkpoint_writes VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', '25196632-ab20-fbb4-d249-de48e219cb1c', 3, '__pregel_tasks', 'msgpack', '\xc7730193af6c616e6767726170682e7479706573a453656e6492a5746f6f6c739184a46e616d65a763686170746572a46172677381a66e756d62657203a26964d92563616c6c5f3933623562613565306131373465616339616337363365303166313033633430a474797065a9746f6f6c5f63616c6c', '~__pregel_pull, model');
INSERT INTO public.checkpoints VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9481-64a3-bfff-ce0666886c5e', NULL, NULL, '{"v": 4, "id": "1f2010b9-9481-64a3-bfff-ce0666886c5e", "ts": "2026-12-26T09:06:12.981233+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.TDyuFyj3"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-948d-6d4e-8000-ca54c2b21bea', '1f2010b9-9481-64a3-bfff-ce0666886c5e', NULL, '{"v": 4, "id": "1f2010b9-948d-6d4e-8000-ca54c2b21bea", "ts": "2026-12-26T09:06:12.986362+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.TDyuFyj3"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000002.b6YbyTHD", "__start__": "00000000000000000000000000000002.b6YbyTHD", "branch:to:model": "00000000000000000000000000000002.b6YbyTHD"}, "updated_channels": ["branch:to:model", "messages"]}', '{"step": 0, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-94fa-6167-8001-b87917d122dc', '1f2010b9-948d-6d4e-8000-ca54c2b21bea', NULL, '{"v": 4, "id": "1f2010b9-94fa-6167-8001-b87917d122dc", "ts": "2026-12-26T09:06:13.030707+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.b6YbyTHD"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.TDyuFyj3"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000003.buhxwWUn", "notebook": "00000000000000000000000000000003.buhxwWUn", "__start__": "00000000000000000000000000000002.b6YbyTHD", "__pregel_tasks": "00000000000000000000000000000003.buhxwWUn", "branch:to:model": "00000000000000000000000000000003.buhxwWUn"}, "updated_channels": ["__pregel_tasks", "messages", "notebook"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9520-6207-8002-c55b47ddc069', '1f2010b9-94fa-6167-8001-b87917d122dc', NULL, '{"v": 4, "id": "1f2010b9-9520-6207-8002-c55b47ddc069", "ts": "2026-12-26T09:06:13.046287+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.b6YbyTHD"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.TDyuFyj3"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000004.lv_rQYIY", "notebook": "00000000000000000000000000000004.lv_rQYIY", "__start__": "00000000000000000000000000000002.b6YbyTHD", "__pregel_tasks": "00000000000000000000000000000004.lv_rQYIY", "branch:to:model": "00000000000000000000000000000004.lv_rQYIY"}, "updated_channels": ["branch:to:model", "messages", "notebook"]}', '{"step": 2, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('1c6b0c45-7b8a-3ce3-f125-b3f14394618f', '', '1f2010b9-9540-6c66-8003-fbc98457ebf2', '1f2010b9-9520-6207-8002-c55b47ddc069', NULL, '{"v": 4, "id": "1f2010b9-9540-6c66-8003-fbc98457ebf2", "ts": "2026-12-26T09:06:13.059657+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000004.lv_rQYIY"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.TDyuFyj3"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000005.ornMp89r", "notebook": "00000000000000000000000000000005.ornMp89r", "__start__": "00000000000000000000000000000002.b6YbyTHD", "__pregel_tasks": "00000000000000000000000000000004.lv_rQYIY", "branch:to:model": "00000000000000000000000000000005.ornMp89r"}, "updated_channels": ["messages", "notebook"]}', '{"step": 3, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '1f2010b9-9728-6e6b-bfff-fefda6c6557c', NULL, NULL, '{"v": 4, "id": "1f2010b9-9728-6e6b-bfff-fefda6c6557c", "ts": "2026-12-26T09:06:13.259608+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.TlZI1UBy"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('4416c207-a779-d98a-5131-a418146e26ab', '', '1f2010b9-9735-6179-8000-aa2eb784c93e', '1f2010b9-9728-6e6b-bfff-fefda6c6557c', NULL, '{"v": 4, "id": "1f2010b9-9735-6179-8000-aa2eb784c93e", "ts": "2026-12-26T09:06:13.264594+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.TlZI1UBy"}}, "channel_values": {"branch:to:sub": null}, "channel_versions": {"log": "00000000000000000000000000000002.YS-Wlqph", "__start__": "00000000000000000000000000000002.YS-Wlqph", "branch:to:sub": "00000000000000000000000000000002.YS-Wlqph"}, "updated_channels": ["branch:to:sub", "log"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-9743-6e33-bfff-ffa8b75b143c', NULL, NULL, '{"v": 4, "id": "1f2010b9-9743-6e33-bfff-ffa8b75b143c", "ts": "2026-12-26T09:06:13.270667+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.FajG7-W2"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {"": "1f2010b9-9735-6179-8000-aa2eb784c93e"}}');
INSERT INTO public.checkpoints VALUES ('4416c207-a779-d98a-5131-a418146e26ab', 'sub:0df278d8-661e-7afa-d29f-8b12e3619927', '1f2010b9-974d-6535-8000-56e7d45c8966', '1f2010b9-9743-6e33-bfff-ffa8b75b143c', NULL, '{"v": 4, "id": "1f2010b9-974d-6535-8000-56e7d45c8966", "ts": "2026-12-26T09:06:13.274525+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.FajG7-W2"}}, "channel_values": {"branch:to:both": null}, "channel_versions": {"log": "00000000000000000000000000000002.BRf-hwnD", "__start__": "00000000000000000000000000000002.BRf-hwnD", "branch:to:both": "00000000000000000000000000000002.BRf-hwnD"}, "updated_channels": ["branch:to:both", "log"]}', '{"step": 0, "source": "loop", "parents": {"": "1f2010b9-9735-6179-8000-aa2eb784c93e"}}');
INSERT INTO public.checkpoints VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '1f2010b9-983b-64b5-bfff-b1917c86bc66', NULL, NULL, '{"v": 4, "id": "1f2010b9-983b-64b5-bfff-b1917c86bc66", "ts": "2026-12-26T09:06:13.372012+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.RLztBPPd"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('d4df75fe-4e79-921b-aefd-1e1d93ee0538', '', '1f2010b9-9843-6aba-8000-755292e6a6f7', '1f2010b9-983b-64b5-bfff-b1917c86bc66', NULL, '{"v": 4, "id": "1f2010b9-9843-6aba-8000-755292e6a6f7", "ts": "2026-12-26T09:06:13.375436+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.RLztBPPd"}}, "channel_values": {"branch:to:divide": null}, "channel_versions": {"log": "00000000000000000000000000000002.lMT_PB0W", "__start__": "00000000000000000000000000000002.lMT_PB0W", "branch:to:divide": "00000000000000000000000000000002.lMT_PB0W"}, "updated_channels": ["branch:to:divide", "log"]}', '{"step": 0, "source": "loop", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('my own id', '', '1f2010b9-98ca-6dce-bfff-53f923340c93', NULL, NULL, '{"v": 4, "id": "1f2010b9-98ca-6dce-bfff-53f923340c93", "ts": "2026-12-26T09:06:13.430808+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.7l7J7KZT"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('my own id', '', '1f2010b9-98d6-6cc5-8000-88b75da7c8bf', '1f2010b9-98ca-6dce-bfff-53f923340c93', NULL, '{"v": 4, "id": "1f2010b9-98d6-6cc5-8000-88b75da7c8bf", "ts": "2026-12-26T09:06:13.435689+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.7l7J7KZT"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000002.xZ4YyZaT", "__start__": "00000000000000000000000000000002.xZ4YyZaT", "branch:to:model": "00000000000000000000000000000002.xZ4YyZaT"}, "updated_channels": ["branch:to:model", "messages"]}', '{"step": 0, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('my own id', '', '1f2010b9-9954-63b1-8001-d79e6893936c', '1f2010b9-98d6-6cc5-8000-88b75da7c8bf', NULL, '{"v": 4, "id": "1f2010b9-9954-63b1-8001-d79e6893936c", "ts": "2026-12-26T09:06:13.486939+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.xZ4YyZaT"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.7l7J7KZT"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000003.fOjNZQNR", "notebook": "00000000000000000000000000000003.fOjNZQNR", "__start__": "00000000000000000000000000000002.xZ4YyZaT", "branch:to:model": "00000000000000000000000000000003.fOjNZQNR"}, "updated_channels": ["messages", "notebook"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a36-61ca-bfff-797a18d2471e', NULL, NULL, '{"v": 4, "id": "1f2010b9-9a36-61ca-bfff-797a18d2471e", "ts": "2026-12-26T09:06:13.579606+00:00", "versions_seen": {"__input__": {}}, "channel_values": {}, "channel_versions": {"__start__": "00000000000000000000000000000001.9eUACyzD"}, "updated_channels": ["__start__"]}', '{"step": -1, "source": "input", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a3f-6fca-8000-cbd46c1216c3', '1f2010b9-9a36-61ca-bfff-797a18d2471e', NULL, '{"v": 4, "id": "1f2010b9-9a3f-6fca-8000-cbd46c1216c3", "ts": "2026-12-26T09:06:13.583630+00:00", "versions_seen": {"__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000002.RwTkILtp", "__start__": "00000000000000000000000000000002.RwTkILtp", "branch:to:model": "00000000000000000000000000000002.RwTkILtp"}, "updated_channels": ["branch:to:model", "messages"]}', '{"step": 0, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9a8f-6ccf-8001-45ce4a3af347', '1f2010b9-9a3f-6fca-8000-cbd46c1216c3', NULL, '{"v": 4, "id": "1f2010b9-9a8f-6ccf-8001-45ce4a3af347", "ts": "2026-12-26T09:06:13.616318+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.RwTkILtp"}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000003._2qF5vNY", "notebook": "00000000000000000000000000000003._2qF5vNY", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000003._2qF5vNY", "branch:to:model": "00000000000000000000000000000003._2qF5vNY"}, "updated_channels": ["__pregel_tasks", "messages", "notebook"]}', '{"step": 1, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9aa3-6db9-8002-4d05d6d0e5b4', '1f2010b9-9a8f-6ccf-8001-45ce4a3af347', NULL, '{"v": 4, "id": "1f2010b9-9aa3-6db9-8002-4d05d6d0e5b4", "ts": "2026-12-26T09:06:13.624534+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000002.RwTkILtp"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000004.Lu8e37tT", "notebook": "00000000000000000000000000000003._2qF5vNY", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000004.Lu8e37tT", "branch:to:model": "00000000000000000000000000000004.Lu8e37tT"}, "updated_channels": ["branch:to:model", "messages"]}', '{"step": 2, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ac1-65a2-8003-4c9390590fbf', '1f2010b9-9aa3-6db9-8002-4d05d6d0e5b4', NULL, '{"v": 4, "id": "1f2010b9-9ac1-65a2-8003-4c9390590fbf", "ts": "2026-12-26T09:06:13.636614+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000004.Lu8e37tT"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000005.bVXuyUDO", "notebook": "00000000000000000000000000000003._2qF5vNY", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000005.bVXuyUDO", "branch:to:model": "00000000000000000000000000000005.bVXuyUDO"}, "updated_channels": ["__pregel_tasks", "messages"]}', '{"step": 3, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9ad5-6dda-8004-75e231edf223', '1f2010b9-9ac1-65a2-8003-4c9390590fbf', NULL, '{"v": 4, "id": "1f2010b9-9ad5-6dda-8004-75e231edf223", "ts": "2026-12-26T09:06:13.645013+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000004.Lu8e37tT"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000006.-2Ph4C-S", "notebook": "00000000000000000000000000000006.-2Ph4C-S", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000006.-2Ph4C-S", "branch:to:model": "00000000000000000000000000000006.-2Ph4C-S"}, "updated_channels": ["branch:to:model", "messages", "notebook"]}', '{"step": 4, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9afb-6ed8-8005-0391d43ece67', '1f2010b9-9ad5-6dda-8004-75e231edf223', NULL, '{"v": 4, "id": "1f2010b9-9afb-6ed8-8005-0391d43ece67", "ts": "2026-12-26T09:06:13.660610+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000006.-2Ph4C-S"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000007.XtepJ3oU", "notebook": "00000000000000000000000000000007.XtepJ3oU", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000007.XtepJ3oU", "branch:to:model": "00000000000000000000000000000007.XtepJ3oU"}, "updated_channels": ["__pregel_tasks", "messages", "notebook"]}', '{"step": 5, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', '1f2010b9-9afb-6ed8-8005-0391d43ece67', NULL, '{"v": 4, "id": "1f2010b9-9b21-6676-8006-e6b20c90e0fb", "ts": "2026-12-26T09:06:13.675954+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000006.-2Ph4C-S"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {"branch:to:model": null}, "channel_versions": {"messages": "00000000000000000000000000000008.qzqYlTmG", "notebook": "00000000000000000000000000000007.XtepJ3oU", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000008.qzqYlTmG", "branch:to:model": "00000000000000000000000000000008.qzqYlTmG"}, "updated_channels": ["branch:to:model", "messages"]}', '{"step": 6, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
INSERT INTO public.checkpoints VALUES ('ac586779-cea2-b61b-cd06-83ccfe87601a', '', '1f2010b9-9b72-6bec-8007-4ced52227e0f', '1f2010b9-9b21-6676-8006-e6b20c90e0fb', NULL, '{"v": 4, "id": "1f2010b9-9b72-6bec-8007-4ced52227e0f", "ts": "2026-12-26T09:06:13.709273+00:00", "versions_seen": {"model": {"branch:to:model": "00000000000000000000000000000008.qzqYlTmG"}, "tools": {}, "__input__": {}, "__start__": {"__start__": "00000000000000000000000000000001.9eUACyzD"}}, "channel_values": {}, "channel_versions": {"messages": "00000000000000000000000000000009.SZ0FiDtj", "notebook": "00000000000000000000000000000009.SZ0FiDtj", "__start__": "00000000000000000000000000000002.RwTkILtp", "__pregel_tasks": "00000000000000000000000000000009.SZ0FiDtj", "branch:to:model": "00000000000000000000000000000009.SZ0FiDtj"}, "updated_channels": ["__pregel_tasks", "messages", "notebook"]}', '{"step": 7, "source": "loop", "parents": {}, "ls_integration": "langchain_create_agent"}');
SELECT pg_catalog.setval('cuaderno.embedders_id_seq', 1, true);
SELECT pg_catalog.setval('cuaderno.epochs', 5, true);
SELECT pg_catalog.setval('cuaderno.items_id_seq', 16, true);
SELECT pg_catalog.setval('cuaderno.learnings_position_seq', 14, true);
SELECT pg_catalog.setval('cuaderno.namespaces_id_seq', 15, true);
SELECT pg_catalog.setval('cuaderno.queue_number_seq', 2, true);
ALTER TABLE ONLY cuaderno.annotations
    ADD CONSTRAINT annotations_pkey PRIMARY KEY (thread_id, id);
ALTER TABLE ONLY cuaderno.consolidations
    ADD CONSTRAINT consolidations_pkey PRIMARY KEY (thread_id);
ALTER TABLE ONLY cuaderno.deleted_threads
    ADD CONSTRAINT deleted_threads_pkey PRIMARY KEY (id_hash);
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
ALTER TABLE ONLY cuaderno.person_words
    ADD CONSTRAINT person_words_pkey PRIMARY KEY (thread_id, digest);
ALTER TABLE ONLY cuaderno.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (thread_id, number);
ALTER TABLE ONLY cuaderno.queue
    ADD CONSTRAINT queue_thread_id_request_id_key UNIQUE (thread_id, request_id);
ALTER TABLE ONLY cuaderno.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (thread_id, number);
ALTER TABLE ONLY cuaderno.shown
    ADD CONSTRAINT shown_pkey PRIMARY KEY (thread_id, learning, mark);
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
ALTER TABLE ONLY cuaderno.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (namespace, item, embedder, passage);
ALTER TABLE ONLY public.checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);
ALTER TABLE ONLY public.checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);
CREATE INDEX evidence_thread_id_idx ON cuaderno.evidence USING btree (thread_id) WHERE (thread_id IS NOT NULL);
CREATE INDEX items_namespace_expires_at_idx ON cuaderno.items USING btree (namespace, expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX learnings_marks_idx ON cuaderno.learnings USING gin (marks) WITH (fastupdate=off) WHERE (kind <> 'episode'::text);
CREATE INDEX learnings_scope_about_idx ON cuaderno.learnings USING btree (scope, about) WHERE (about IS NOT NULL);
CREATE INDEX learnings_scope_kind_position_idx ON cuaderno.learnings USING btree (scope, kind, "position");
CREATE INDEX learnings_scope_successor_idx ON cuaderno.learnings USING btree (scope, successor) WHERE (successor IS NOT NULL);
CREATE UNIQUE INDEX learnings_scope_wording_idx ON cuaderno.learnings USING btree (scope, wording) WHERE (status <> 'replaced'::text);
CREATE INDEX namespaces_left_idx ON cuaderno.namespaces USING btree ("left"(path, 400));
CREATE INDEX person_words_unconfirmed ON cuaderno.person_words USING btree (thread_id) WHERE (NOT confirmed);
CREATE UNIQUE INDEX requests_by_id ON cuaderno.requests USING btree (thread_id, request_id) WHERE (request_id IS NOT NULL);
CREATE INDEX terms_namespace_item_idx ON cuaderno.terms USING btree (namespace, item);
CREATE INDEX threads_scope ON cuaderno.threads USING hash (scope);
CREATE INDEX checkpoint_blobs_thread_id_idx ON public.checkpoint_blobs USING btree (thread_id);
CREATE INDEX checkpoint_writes_thread_id_idx ON public.checkpoint_writes USING btree (thread_id);
CREATE INDEX checkpoints_thread_id_idx ON public.checkpoints USING btree (thread_id);
ALTER TABLE ONLY cuaderno.annotations
    ADD CONSTRAINT annotations_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;
ALTER TABLE ONLY cuaderno.consolidations
    ADD CONSTRAINT consolidations_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;
ALTER TABLE ONLY cuaderno.evidence
    ADD CONSTRAINT evidence_scope_learning_fkey FOREIGN KEY (scope, learning) REFERENCES cuaderno.learnings(scope, id) ON DELETE CASCADE;
ALTER TABLE ONLY cuaderno.inbox
    ADD CONSTRAINT inbox_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;
ALTER TABLE ONLY cuaderno.items
    ADD CONSTRAINT items_namespace_fkey FOREIGN KEY (namespace) REFERENCES cuaderno.namespaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY cuaderno.messages
    ADD CONSTRAINT messages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES cuaderno.threads(id) ON DELETE CASCADE;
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
