"""Threads in Postgres: the checkpointer, leases, and one module for the SQL of each group of tables."""
