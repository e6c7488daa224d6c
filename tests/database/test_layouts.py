"""Databases, roles and URLs as other people set them up."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from cuaderno import Cuaderno, DatabaseError, InvalidInput
from cuaderno.database import pool
from cuaderno.store import sketches
from cuaderno.testing import FakeEmbedder, ScriptedModel
from tests.database.test_opening import execute, use
from tests.support import network
from tests.support.agents import built_in, contents


@pytest.fixture(autouse=True)
def small_sketches(monkeypatch):
    monkeypatch.setattr(sketches, "LARGE", 3)


@pytest.fixture
def name(url):
    """Of the database, and of a role with no rights."""
    name = conninfo_to_dict(url)["dbname"]
    execute(url, f"CREATE ROLE {name} LOGIN PASSWORD 'hunter2'")
    return name


def as_role(url, name):
    return make_conninfo(url, user=name, password="hunter2")


def use_everything(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        scope, store = memory.scope("acme"), memory.store
        for word in ("apple", "pear", "it's a \\ plum", "fig"):
            store.put(("docs",), word, {"text": word}, ttl=3000)
            assert store.search(("docs",), query=word, filter={"text": word})[0].key == word
        assert store.list_namespaces(prefix=("docs",)) == [("docs",)]
        assert abs(store.get(("docs",), "fig").created_at - datetime.now(UTC)) < timedelta(minutes=30)
        agent, thread = built_in(memory, ScriptedModel(lambda _: "ok")), scope.thread("t")
        thread.run(agent, "one")
        with ThreadPoolExecutor(4) as writers:
            list(writers.map(lambda n: thread.add_note("facts", f"port {n}: open"), range(4)))
            list(writers.map(lambda _: scope.remember("The region is west"), range(4)))
        thread.run(agent, "two", finish=True)
        assert contents(thread.messages()) == ["one", "ok", "two", "ok"]
        assert len(list(agent.get_state_history(thread.config))) > 2
        assert scope.recall("region")[0].text == "The region is west"
        assert len(scope.learnings()) == 5


def follow_the_advice(url, limited, marker):
    with pytest.raises(DatabaseError, match=marker) as raised:
        use(limited)
    execute(url, str(raised.value).partition("un: ")[2])


@pytest.mark.parametrize("pooled", [False, True])
def test_the_defaults_of_a_database(url, name, pooled):
    if pooled and not network.PGBOUNCER and not os.environ.get("CI"):
        pytest.skip("PgBouncer is not installed")
    for setting in (
        "DateStyle = 'SQL, DMY'",
        "IntervalStyle = sql_standard",
        "TimeZone = 'Pacific/Chatham'",
        "bytea_output = escape",
        "standard_conforming_strings = off",
        "default_transaction_isolation = 'repeatable read'",
        "extra_float_digits = 0",
        "client_encoding = LATIN1",
    ):
        execute(url, f"ALTER DATABASE {name} SET {setting}")
    with network.pgbouncer(url) if pooled else nullcontext(url) as reached:
        use_everything(reached)


def test_pgvector_outside_the_search_path(url):
    execute(url, 'CREATE SCHEMA "My Extensions"; CREATE EXTENSION vector SCHEMA "My Extensions"')
    use_everything(url)


def test_pgvector_is_moved_under_a_live_process(memory, url):
    memory.store.put(("docs",), "a", {"text": "apple"})
    execute(url, "CREATE SCHEMA extensions; ALTER EXTENSION vector SET SCHEMA extensions")
    assert memory.store.search(("docs",), query="apple")[0].key == "a"


def test_a_database_without_public(url, name):
    execute(url, f"DROP SCHEMA public; CREATE SCHEMA app; ALTER DATABASE {name} SET search_path = app")
    use_everything(url)


@pytest.mark.parametrize(
    "given", ["GRANT CREATE ON SCHEMA public TO {0}", "ALTER ROLE {0} SET search_path = cuaderno"]
)
def test_a_schema_that_the_administrator_made(url, name, given):
    execute(
        url, f"CREATE EXTENSION vector; CREATE SCHEMA cuaderno AUTHORIZATION {name}; {given.format(name)}"
    )
    use_everything(as_role(url, name))


def test_only_the_rights_that_are_lacking_are_asked_for(url, name):
    execute(url, "CREATE SCHEMA hidden; CREATE EXTENSION vector SCHEMA hidden; CREATE SCHEMA cuaderno")
    follow_the_advice(url, as_role(url, name), "run: GRANT USAGE, CREATE ON SCHEMA cuaderno.*public.*hidden")
    use_everything(as_role(url, name))


def test_a_search_path_that_leads_nowhere(url, name):
    execute(url, f"ALTER ROLE {name} SUPERUSER; ALTER ROLE {name} SET search_path = nowhere")
    follow_the_advice(url, as_role(url, name), "SET search_path = cuaderno")
    use_everything(as_role(url, name))


def test_a_role_that_cant_see_the_checkpoints_makes_no_others(url, name):
    use(url)
    execute(url, f"CREATE SCHEMA app; ALTER ROLE {name} SUPERUSER; ALTER ROLE {name} SET search_path = app")
    follow_the_advice(url, as_role(url, name), "in the schema public.*search_path = app, public")
    assert "here" in use(as_role(url, name))
    assert execute(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'checkpoints'") == [("public",)]


def test_the_parameters_of_other_clients_are_left_out(url):
    plain = f"postgresql://?{urlencode(conninfo_to_dict(url))}"
    with Cuaderno(f"{plain}&pgbouncer=true&connection_limit=1&schema=public") as memory:
        assert memory.url == plain
        assert memory.scope("s").threads() == []


@pytest.mark.parametrize("parameter", ["sslmod=require", "ssl=require", "schema=app"])
def test_an_unknown_parameter_is_named(parameter):
    with pytest.raises(InvalidInput, match=f"parameter '{parameter.partition('=')[0]}'") as raised:
        use(f"postgresql://ana:hunter2@localhost/db?pgbouncer=true&{parameter}")
    assert "hunter2" not in str(raised.value)


def test_a_failed_set_up_is_not_taken_for_a_busy_pool(url, name):
    use(url)
    execute(url, "REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC")
    with pytest.raises(DatabaseError, match="permission denied for function set_config"):
        use(as_role(url, name))
    database = pool.Database(as_role(url, name))
    database.patience = 0.1
    with pytest.raises(DatabaseError, match="permission denied for function set_config"):
        database.directly(lambda connection: connection.execute("SELECT"))
    database.close()
