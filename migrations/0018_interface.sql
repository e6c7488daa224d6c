-- A token with `descendants` also acts in the scopes under its own, and makes narrower tokens.
-- `makers` has the ids of the tokens that led to this one, the first first.
ALTER TABLE cuaderno.tokens ADD descendants boolean NOT NULL DEFAULT false, ADD makers text[] NOT NULL DEFAULT '{}';
CREATE INDEX ON cuaderno.tokens USING gin (makers);
CREATE INDEX ON cuaderno.tokens (least(expires_at, revoked_at)) WHERE makers <> '{}';

-- For listing a scope's children. A whole path may be too long for a btree.
CREATE INDEX threads_tree ON cuaderno.threads ((left(scope, 400) COLLATE "C"));

-- The calls of `remember` that came with a request id: digests of the id and of the arguments, and the result.
CREATE TABLE cuaderno.remembered (
    scope uuid NOT NULL,
    request uuid NOT NULL,
    path text COLLATE "C" NOT NULL,
    arguments uuid NOT NULL,
    learning text NOT NULL,
    PRIMARY KEY (scope, request)
);
