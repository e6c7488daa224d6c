-- Which version of its rules made each kind of derived data. A process with newer rules rebuilds it,
-- a batch in each transaction, and `place` says how far a rebuild towards `target` has come.
CREATE TABLE cuaderno.derived (
    name text PRIMARY KEY,
    version integer NOT NULL,
    target integer,
    place jsonb
);
INSERT INTO cuaderno.derived (name, version) VALUES ('terms', 1), ('learnings', 1);
