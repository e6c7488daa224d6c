-- An input that could not be run stays, with the reason. It holds up its thread and is tried again later,
-- unless the fault is its own: then it is set aside, and the next one goes ahead.
ALTER TABLE cuaderno.queue
    ADD COLUMN error text,
    ADD COLUMN set_aside boolean NOT NULL DEFAULT false,
    -- A hash of the scope, on each thread's next input alone. Workers go round these, and read no others.
    ADD COLUMN tenant integer;
CREATE INDEX queue_order ON cuaderno.queue (thread_id, is_answer DESC, number) WHERE NOT set_aside;
CREATE UNIQUE INDEX queue_next ON cuaderno.queue (thread_id) WHERE tenant IS NOT NULL;
CREATE INDEX queue_turns ON cuaderno.queue (agent, tenant, number) WHERE tenant IS NOT NULL;

-- The caller holds the thread's lock.
CREATE FUNCTION cuaderno.mark_next(thread text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off AS $$
DECLARE
    first bigint := (SELECT number FROM cuaderno.queue WHERE thread_id = thread AND NOT set_aside
                     ORDER BY is_answer DESC, number LIMIT 1);
BEGIN
    UPDATE cuaderno.queue SET tenant = NULL
    WHERE thread_id = thread AND tenant IS NOT NULL AND number IS DISTINCT FROM first;
    UPDATE cuaderno.queue SET tenant = (SELECT hashtext(coalesce(scope, '')) FROM cuaderno.threads WHERE id = thread)
    WHERE thread_id = thread AND number = first AND tenant IS NULL;
END $$;

CREATE FUNCTION cuaderno.queue_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM cuaderno.mark_next(coalesce(NEW.thread_id, OLD.thread_id));
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT OR UPDATE OF set_aside ON cuaderno.queue
FOR EACH ROW EXECUTE FUNCTION cuaderno.queue_changed();
CREATE TRIGGER removed AFTER DELETE ON cuaderno.queue
FOR EACH ROW WHEN (OLD.tenant IS NOT NULL) EXECUTE FUNCTION cuaderno.queue_changed();

SELECT cuaderno.mark_next(thread_id) FROM (SELECT DISTINCT thread_id FROM cuaderno.queue) AS queued;

-- The oldest `threads` due threads of each of the first `tenants` that have any, going round from `after`.
-- While a thread waits on an interrupt, only an answer is due. `holder` has a lease that hasn't expired.
CREATE FUNCTION cuaderno.due(wanted text, after integer, tenants integer, threads integer)
RETURNS TABLE (whose integer, thread text, holder jsonb)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET enable_bitmapscan = off AS $$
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
