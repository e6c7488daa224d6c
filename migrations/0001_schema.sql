-- Everything of Cuaderno's own lives in this schema. LangGraph's checkpoint tables stay where
-- stock PostgresSaver puts them, so threads that it wrote are found.
CREATE SCHEMA IF NOT EXISTS cuaderno;

CREATE TABLE cuaderno.migrations (
    v integer PRIMARY KEY,
    name text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);
