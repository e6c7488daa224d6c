"""Which of Postgres's errors are worth another try."""

import pytest

from cuaderno import DatabaseError, DatabaseUnavailable


def fail(database, condition):
    with database.transaction() as connection:
        connection.execute(f"DO $$ BEGIN RAISE {condition} USING MESSAGE = 'its own words'; END $$")


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("disk_full", "disk is full"),
        ("out_of_memory", "short of resources"),
        ("too_many_connections", "short of resources"),
        ("io_error", "its files"),
        ("read_only_sql_transaction", "read-only"),
        ("serialization_failure", "another transaction"),
        ("idle_in_transaction_session_timeout", "was lost"),
        ("undefined_table", "restore"),
    ],
)
def test_an_error_that_passes_with_time_names_its_cause(database, condition, cause):
    with pytest.raises(DatabaseUnavailable, match=f"{cause}.*its own words"):
        fail(database, condition)


@pytest.mark.parametrize("condition", ["unique_violation", "program_limit_exceeded"])
def test_other_errors_are_refusals(database, condition):
    with pytest.raises(DatabaseError, match="refused: its own words") as raised:
        fail(database, condition)
    assert not isinstance(raised.value, DatabaseUnavailable)


@pytest.mark.parametrize("way", ["retrying", "once", "directly"])
def test_a_cancelled_statement_is_tried_again(database, way):
    statements = ["SELECT 1 AS n", "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(5)"]
    assert getattr(database, way)(lambda c: c.execute(statements.pop()).fetchone()) == {"n": 1}
