import pytest

from cuaderno.database.migrations import migrate
from cuaderno.database.pool import Database
from cuaderno.models.embedder import Embedder
from cuaderno.store.store import Store
from cuaderno.testing import FakeEmbedder


@pytest.fixture
def open_store(database):
    """Call it for another Store on the test's database."""
    return lambda embedder=None, **options: Store(database, Embedder(embedder or FakeEmbedder()), **options)


@pytest.fixture
def store(open_store):
    return open_store()


@pytest.fixture
def query(database):
    """Call it with SQL for the rows, as tuples."""

    def query(statement):
        with database.transaction() as connection:
            cursor = connection.execute(statement)
            return [tuple(row.values()) for row in cursor] if cursor.description else []

    return query


@pytest.fixture
def pass_minutes(query):
    """Call it to bring every expiry closer, in place of waiting."""
    return lambda minutes: query(
        f"UPDATE cuaderno.items SET expires_at = expires_at - interval '{minutes} min'"
    )


@pytest.fixture(scope="module")
def shared_store(new_database):
    """One for a whole module, for tests that write nothing or keep to their own namespace."""
    migrate(url := new_database())
    database = Database(url)
    yield Store(database, Embedder(FakeEmbedder()))
    database.close()
