-- A learning can be withdrawn, and knows when it held, whether a person stands behind it, and its neighbours.
-- A row with the id of an ancestor scope's learning hides that learning from its own scope.
ALTER TABLE cuaderno.learnings
    DROP CONSTRAINT learnings_status_check,
    DROP CONSTRAINT learnings_check,
    ADD CHECK (status IN ('current', 'disputed', 'replaced', 'withdrawn')),
    ADD CHECK ((status IN ('current', 'withdrawn')) = (successor IS NULL)),
    ADD live boolean GENERATED ALWAYS AS (status IN ('current', 'disputed')) STORED,
    -- Each stretch of time in which it held, oldest first.
    ADD periods jsonb NOT NULL DEFAULT '[]',
    -- The closeness of each learning that it may be a version of, by id.
    ADD near jsonb NOT NULL DEFAULT '{}',
    -- These three sum up its evidence, so that a reader needn't load it all.
    ADD evidence_count integer NOT NULL DEFAULT 0,
    ADD stated_at timestamptz,
    ADD said text;
-- New rules may give two stored learnings one wording. The scope's lock keeps writers from doing so.
DROP INDEX cuaderno.learnings_scope_wording_idx;
CREATE INDEX ON cuaderno.learnings (scope, wording) WHERE live;

ALTER TABLE cuaderno.evidence ADD said text;

-- Learnings of format 1 have no periods. One held from its first evidence until its successor's next.
CREATE FUNCTION cuaderno.infer_periods(under text) RETURNS void LANGUAGE sql AS $$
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
SELECT cuaderno.infer_periods('');
-- So that a process of an earlier release, which knows no periods, fails and writes no half a learning.
ALTER TABLE cuaderno.learnings ALTER periods DROP DEFAULT;

UPDATE cuaderno.learnings l SET (evidence_count, stated_at) = (
    SELECT count(*), max(at) FILTER (WHERE role = 'person' OR origin = 'said')
    FROM cuaderno.evidence WHERE (scope, learning) = (l.scope, l.id));

-- A copy is told by the learning that was shown, so the digests of its texts can go.
DELETE FROM cuaderno.shown a USING cuaderno.shown b
WHERE (a.thread_id, a.learning) = (b.thread_id, b.learning) AND a.mark > b.mark;
ALTER TABLE cuaderno.shown DROP mark, ADD PRIMARY KEY (thread_id, learning);

-- How many of the thread's messages the judge has read, and when it should try again if it owes a part.
ALTER TABLE cuaderno.consolidations ADD judged integer NOT NULL DEFAULT 0, ADD judge_due timestamptz;
CREATE INDEX ON cuaderno.consolidations (judge_due) WHERE judge_due IS NOT NULL;
