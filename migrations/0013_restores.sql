-- A restore turns the sequence of epochs back, and brings back leases whose runs have gone on since.
-- It also makes the table anew. So an epoch's upper bits say in which table it was given.
CREATE FUNCTION cuaderno.era() RETURNS bigint LANGUAGE sql STABLE
RETURN 'cuaderno.threads'::regclass::oid::bigint % 8388607 + 1;

CREATE FUNCTION cuaderno.stamp_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.epoch := NEW.epoch | (cuaderno.era() << 40);
    RETURN NEW;
END $$;

CREATE TRIGGER stamp_epoch BEFORE UPDATE OF epoch ON cuaderno.threads
FOR EACH ROW WHEN (NEW.epoch >> 40 = 0) EXECUTE FUNCTION cuaderno.stamp_epoch();

-- A write in the midst of a restore could leave a row twice, or without its parent, and the restore would fail.
-- This key is the last thing that pg_restore makes.
CREATE FUNCTION cuaderno.require_whole() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_constraint
                   WHERE conname = 'vectors_namespace_item_fkey' AND connamespace = 'cuaderno'::regnamespace) THEN
        RAISE undefined_table USING MESSAGE = 'the foreign key of cuaderno.vectors does not exist';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION cuaderno.lock_thread(thread text) RETURNS cuaderno.threads
LANGUAGE plpgsql SET enable_seqscan = off AS $$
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
