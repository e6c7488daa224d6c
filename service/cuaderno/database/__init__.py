"""The connection pool, migrations and the private Postgres."""
