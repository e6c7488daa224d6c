-- The file of notes that a piece of evidence stands in. It is all that is kept of a file.
ALTER TABLE cuaderno.evidence ADD file text;
CREATE INDEX ON cuaderno.evidence (scope, file) WHERE file IS NOT NULL;
