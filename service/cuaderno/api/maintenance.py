"""Work on the installation as a whole, for the command line."""

from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta

from cuaderno.access import tokens
from cuaderno.core.errors import CuadernoError
from cuaderno.core.labels import Actor, Labels, from_path
from cuaderno.core.settings import Settings, read_settings
from cuaderno.database import migrations, replication
from cuaderno.database.connections import connect
from cuaderno.database.opening import locate, open_database
from cuaderno.database.pool import Database
from cuaderno.database.private import PrivatePostgres
from cuaderno.database.urls import describe
from cuaderno.learnings.service import Learnings
from cuaderno.models.embedder import Embedder
from cuaderno.store.index import Index
from cuaderno.threads import pruning
from cuaderno.threads.retention import Expired
from cuaderno.types import NewToken, Token


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def migrate() -> list[str]:
    """Also rebuild what was derived under older word rules."""
    settings = read_settings()
    applied = migrations.migrate(locate(None, settings)[0])
    with _database() as database:
        Learnings(Index(database, Embedder(settings.embedder)))
    return applied


def destination() -> str:
    """The database that commands use, in words."""
    settings = read_settings()
    url = settings.database_url
    return describe(url.strip()) if url else f"the private Postgres in {settings.home}"


def scopes(limit: int) -> list[Labels]:
    """The first few that have threads or learnings."""
    query = """SELECT path FROM cuaderno.learnings
               UNION SELECT scope FROM cuaderno.threads WHERE scope IS NOT NULL ORDER BY 1 LIMIT %s"""
    with _database() as database:
        found = database.directly(lambda connection: connection.execute(query, [limit]).fetchall())
    return [from_path(row["path"]) for row in found]


def stop() -> bool:
    return PrivatePostgres(read_settings().home).stop()


def prune(scope: Labels | None, idle_for: timedelta) -> list[pruning.Pruned]:
    with _database() as database:
        return list(pruning.prune(database, scope, idle_for))


def expire(scope: Labels | None, age: timedelta, *, dry_run: bool) -> list[Expired]:
    from cuaderno.api.memory import Cuaderno
    from cuaderno.runs import controls  # These import LangChain, which most commands do without.

    with Cuaderno() as memory:
        return list(controls.expire(memory._parts, scope, age, dry_run=dry_run))


def create_token(
    actor: Actor, name: str | None, days: float | None, *, descendants: bool = False
) -> NewToken:
    lifetime = tokens.lifetime_of(days)
    with _database() as database:
        return tokens.create(database, actor, name, lifetime, descendants=descendants)


def list_tokens(scope: Labels | None) -> list[Token]:
    with _database() as database:
        return tokens.listed(database, Actor(scope) if scope else None)


def revoke_token(id_or_secret: str) -> None:
    with _database() as database:
        tokens.revoke(database, id_or_secret)


def _database() -> closing[Database]:
    return closing(open_database(None, read_settings()))


def doctor() -> list[Check]:
    from cuaderno.api import embedder_checks  # It imports LangChain, which most commands do without.

    settings = read_settings()
    embedder = Embedder(settings.embedder)
    checks = [*_database_checks(settings), usable := Check("embedder", *embedder_checks.usable(embedder))]
    if any(check.name == "schema" and check.ok for check in checks):
        with _database() as database:
            if usable.ok:
                checks.append(Check("vectors", *embedder_checks.vectors(database, embedder)))
            checks.append(Check("conversations", *embedder_checks.conversations(database)))
    return [*checks, *([_judge_check(settings.judge, settings.judge_seconds)] if settings.judge else [])]


def _judge_check(name: str, seconds: float) -> Check:
    from cuaderno.agent.judge import Judge  # It imports LangChain, which most commands do without.

    try:
        _ = Judge(name, seconds).model
    except CuadernoError as error:
        return Check("judge", False, str(error))
    return Check("judge", True, f"{name}: its client is set up; it was not called")


def _database_checks(settings: Settings) -> list[Check]:
    try:
        url, _ = locate(None, settings)
        standby = replication.judged(url)
    except CuadernoError as error:
        return [Check("database", False, str(error))]
    where = destination()
    failover = [Check("failover", *standby)] if standby else []
    try:
        migrations.migrate(url)
    except CuadernoError as error:
        return [Check("database", True, where), Check("schema", False, str(error)), *failover]
    with connect(url) as connection:
        server = connection.execute(
            """SELECT current_setting('server_version') AS postgres, current_setting('fsync') AS fsync,
                      current_setting('synchronous_commit') AS commit,
                      (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS pgvector"""
        ).fetchall()[0]
    durable = "off" not in (server["fsync"], server["commit"])
    advice = "" if durable else "; turn both on, or a crash of the server can lose saved steps"
    return [
        Check("database", True, f"{where}: Postgres {server['postgres']}, pgvector {server['pgvector']}"),
        Check("schema", True, f"version {max(migrations.files())}, up to date"),
        Check(
            "durability", durable, f"fsync {server['fsync']}, synchronous_commit {server['commit']}{advice}"
        ),
        *failover,
    ]
