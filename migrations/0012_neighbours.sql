-- The settings last for the transaction. They bound the wait, and show who holds the lock.
-- The wait is short, since a waiter holds a pooled connection. It gives that back, and tries again.
CREATE OR REPLACE FUNCTION cuaderno.lock_thread(thread text) RETURNS cuaderno.threads
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    locked cuaderno.threads;
    _ text;
BEGIN
    _ := set_config('lock_timeout', coalesce(nullif(current_setting('cuaderno.lock_wait', true), ''), '25ms'), true);
    _ := set_config('application_name', cuaderno.lock_tag(thread), true);
    SELECT * INTO locked FROM cuaderno.threads WHERE id = thread FOR NO KEY UPDATE;
    RETURN locked;
END $$;

-- The three parts of a review, each in its order, so that a page reads no further than its end.
CREATE INDEX ON cuaderno.learnings (scope, at, position) WHERE status = 'disputed';
CREATE INDEX ON cuaderno.learnings (scope, at, position) WHERE status = 'current' AND near <> '{}';
CREATE INDEX ON cuaderno.learnings (scope, at, position) WHERE live AND kind <> 'episode';
