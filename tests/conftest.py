"""One real Postgres for each test process, and a fresh database for each test."""

import gc
import itertools
import os

import psycopg
import pytest
from hypothesis import settings
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from cuaderno import Cuaderno
from cuaderno.conversations import index
from cuaderno.database.migrations import migrate
from cuaderno.database.pool import Database
from cuaderno.database.servers import temporary_postgres
from cuaderno.testing import FakeEmbedder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Test processes run side by side, and the models' threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# With LangChain and torch loaded, collecting as often as Python does by default takes a tenth of the time.
gc.set_threshold(100_000)

# So that a test can count what its own calls embed, query and allocate. Child processes keep the real wait.
index.QUIET_SECONDS = 3_600

_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CUADERNO_")]:
            patch.delenv(name)
        patch.setenv("CUADERNO_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path_factory.mktemp("claude")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def server_url():
    """A superuser's URL. TEST_DATABASE_URL runs the tests against another server."""
    if given := os.environ.get("TEST_DATABASE_URL"):
        yield given
        return
    with temporary_postgres() as server:
        with psycopg.connect(server.url, autocommit=True) as admin:
            # Hundreds of databases are made here. Tests that crash Postgres start their own.
            admin.execute("ALTER SYSTEM SET fsync = off")
            admin.execute("SELECT pg_reload_conf()")
        yield server.url


@pytest.fixture(scope="session")
def new_database(server_url):
    """Call it for the URL of a new, empty database."""
    names = []

    def create(template="template1"):
        names.append(f"test_{os.getpid()}_{next(_numbers)}")
        admin.execute(
            sql.SQL("CREATE DATABASE {} TEMPLATE {} STRATEGY file_copy").format(
                *map(sql.Identifier, (names[-1], template))
            )
        )
        return make_conninfo(server_url, dbname=names[-1])

    with psycopg.connect(server_url, autocommit=True) as admin:
        yield create
        if "TEST_DATABASE_URL" in os.environ:
            for name in names:
                admin.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))


@pytest.fixture(scope="session")
def migrated(new_database):
    """The name of a migrated database, which is quicker to copy than to make."""
    migrate(url := new_database())
    return conninfo_to_dict(url)["dbname"]


@pytest.fixture
def url(request, new_database, migrated, server_url):
    """Empty, unless the test opens it through `memory` or `database` anyway."""
    url = new_database(migrated) if {"memory", "database"} & set(request.fixturenames) else new_database()
    yield url
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(
            sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(conninfo_to_dict(url)["dbname"]))
        )


@pytest.fixture
def database(url):
    migrate(url)
    database = Database(url)
    yield database
    database.close()


@pytest.fixture
def memory(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        yield memory


@pytest.fixture
def scope(memory):
    return memory.scope("acme", "ana@example.com")


@pytest.fixture
def dump():
    """Call it with a URL for the bytes of every row of every table."""

    def read(url):
        with psycopg.connect(url) as connection, connection.cursor() as cursor:
            found = b""
            for table in connection.execute("SELECT schemaname, relname FROM pg_stat_user_tables").fetchall():
                rows = sql.SQL("COPY (SELECT * FROM {}) TO STDOUT (FORMAT binary)").format(
                    sql.Identifier(*table)
                )
                with cursor.copy(rows) as copy:
                    found += b"".join(map(bytes, copy))
            return found

    return read
