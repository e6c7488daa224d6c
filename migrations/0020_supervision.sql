-- The timeline also has a run's failure, the answer to an interrupt, and a cancel.
-- `text` is then the error, or the question and its answer as JSON.
ALTER TABLE cuaderno.timeline
    DROP CONSTRAINT timeline_kind_check,
    ADD CHECK (kind IN ('notebook', 'compaction', 'resume', 'failure', 'answer', 'cancel'));

-- Rises when a message of the transcript changes, so that whoever has read it knows to read it again.
ALTER TABLE cuaderno.threads ADD rewrites integer NOT NULL DEFAULT 0;

CREATE FUNCTION cuaderno.count_rewrite() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    UPDATE cuaderno.threads SET rewrites = rewrites + 1 WHERE id = OLD.thread_id;
    RETURN NULL;
END $$;
CREATE TRIGGER count_rewrite AFTER UPDATE OF number ON cuaderno.transcript
FOR EACH ROW WHEN (OLD.number <> NEW.number) EXECUTE FUNCTION cuaderno.count_rewrite();

-- For the open disputes of a scope and of all under it.
CREATE INDEX learnings_disputed ON cuaderno.learnings (left(path, 400)) WHERE status = 'disputed';
