"""Threads in Postgres: the checkpointer, the transcript, leases and the inbox."""
