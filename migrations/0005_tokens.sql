-- Only a token's SHA-256 is kept. It is 256 random bits, so a slow hash would add nothing.
CREATE TABLE cuaderno.tokens (
    hash bytea PRIMARY KEY,
    id text NOT NULL UNIQUE,
    scope text NOT NULL,
    role text NOT NULL CHECK (role IN ('person', 'agent')),
    name text,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);
