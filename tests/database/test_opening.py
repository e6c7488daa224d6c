"""Opening a database that somebody else runs."""

import socket
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from cuaderno import Cuaderno, DatabaseError, DatabaseUnavailable, InvalidInput
from cuaderno.core import faults
from cuaderno.database import migrations
from cuaderno.testing import FakeEmbedder
from tests.support import network
from tests.support.processes import die, exit_code, spawn


def use(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").add_note("facts", "here")
        return memory.scope("s").thread("t").notes()


def die_while_migrating(url):
    with faults.hooked(lambda point: point == "migrate.before" and die()):
        use(url)


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.description and cursor.fetchall()


def test_several_processes_open_an_empty_database_at_once(url):
    assert [exit_code(process) for process in [spawn(use, url) for _ in range(6)]] == [0] * 6
    assert execute(url, "SELECT v FROM cuaderno.migrations ORDER BY v") == [(v,) for v in migrations.files()]
    assert migrations.migrate(url) == []


def test_a_kill_while_migrating_leaves_nothing(url):
    assert exit_code(spawn(die_while_migrating, url)) == -9
    assert execute(url, "SELECT count(*) FROM pg_stat_user_tables") == [(0,)]
    assert "here" in use(url)


def test_a_newer_schema_is_refused(url):
    use(url)
    execute(url, "INSERT INTO cuaderno.migrations VALUES (999, 'later')")
    with pytest.raises(DatabaseError, match=r"version 999.*Upgrade Cuaderno"):
        use(url)


def test_an_unreachable_database_is_named_without_its_password():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        where = f"127.0.0.1:{unanswered.getsockname()[1]}/db"
        with pytest.raises(DatabaseUnavailable, match=f"{where}.*CUADERNO_DATABASE_URL") as raised:
            use(f"postgresql://ana:hunter2@{where}")
    assert "hunter2" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize(
    "bad",
    [
        "mysql://ana:hunter2@localhost/db",
        "postgresql+psycopg://ana:hunter2@localhost/db",
        "postgresql://ana:hun%ter2@localhost/db",
        "postgresql://ana:x@hunter2@localhost/db",
        "postgresql://localhost:hunter2/x@localhost/db",
        " ",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(bad):
    with pytest.raises(InvalidInput, match="URL") as raised:
        use(bad)
    assert "ter2" not in str(raised.value)


def test_missing_rights_are_named_until_they_are_granted(url):
    name = conninfo_to_dict(url)["dbname"]
    execute(url, sql.SQL("CREATE ROLE {} LOGIN PASSWORD 'hunter2'").format(sql.Identifier(name)))
    limited = make_conninfo(url, user=name, password="hunter2")
    for marker in ("CREATE EXTENSION", "GRANT CREATE"):
        with pytest.raises(DatabaseError, match=marker) as raised:
            use(limited)
        advice = str(raised.value)
        assert "hunter2" not in advice
        execute(url, advice[advice.index(marker) :])
    assert "here" in use(limited)


def test_a_server_without_pgvector(url):
    if int(execute(url, "SHOW server_version_num")[0][0]) < 180_000:
        pytest.skip("Only Postgres 18 and newer can hide their extensions from a connection.")
    with pytest.raises(DatabaseError, match="Install it on the server"):
        use(make_conninfo(url, options="-c extension_control_path=/nowhere"))


def test_a_lost_database_is_an_error_and_then_recovers(url):
    name = sql.Identifier(conninfo_to_dict(url)["dbname"])
    admin = make_conninfo(url, dbname="postgres")
    with network.proxied(url) as proxy, Cuaderno(proxy.url, embedder=FakeEmbedder()) as memory:
        thread = memory.scope("s").thread("t")
        thread.add_note("facts", "here")
        execute(admin, sql.SQL("ALTER DATABASE {} ALLOW_CONNECTIONS false").format(name))
        proxy.cut()
        memory.checkpointer.database.patience = 0.5
        with pytest.raises(DatabaseUnavailable):
            thread.notes()
        memory.checkpointer.database.patience = 60
        waiting = ThreadPoolExecutor().submit(thread.notes)
        execute(admin, sql.SQL("ALTER DATABASE {} ALLOW_CONNECTIONS true").format(name))
        assert "here" in waiting.result()
    with pytest.raises(DatabaseError, match="closed"):
        thread.notes()


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("CUADERNO_LEASE_SECONDS", "soon")
    with pytest.raises(InvalidInput, match="CUADERNO_LEASE_SECONDS"):
        Cuaderno()
