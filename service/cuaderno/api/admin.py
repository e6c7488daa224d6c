"""Work on the installation as a whole, for the command line: upkeep, tokens, transfers and the doctor.

What needs LangGraph is imported when it is called, since most commands do without.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from cuaderno import tokens
from cuaderno.core.errors import CuadernoError
from cuaderno.core.labels import Actor, Labels
from cuaderno.core.settings import Settings, read_settings
from cuaderno.database import migrations, servers
from cuaderno.database.connections import describe
from cuaderno.database.pool import Database
from cuaderno.database.servers import PrivatePostgres, locate, open_database
from cuaderno.learnings import queries as learning_queries
from cuaderno.learnings.service import Learnings
from cuaderno.models import cross_encoders, originals
from cuaderno.models.embedder import Embedder
from cuaderno.store import embedders
from cuaderno.store import queries as store_queries
from cuaderno.store.index import Index
from cuaderno.threads import retention
from cuaderno.types import NewToken, Token

if TYPE_CHECKING:
    from cuaderno.api.memory import Cuaderno
    from cuaderno.transfer.staging import Imported, Progress


def migrate() -> list[str]:
    """Apply the missing migrations and return their names. Also rebuild what older word rules derived."""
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
    """The first few scopes that have threads or learnings."""
    with _database() as database:
        return database.directly(lambda connection: learning_queries.scopes_in_use(connection, limit))


def stop() -> bool:
    """Stop the private Postgres. False if it was not running."""
    return PrivatePostgres(read_settings().home).stop()


def prune(scope: Labels | None, idle_for: timedelta) -> list[retention.Pruned]:
    """Remove the old checkpoints of the threads in and under a scope, or with None of all threads."""
    with _database() as database:
        return list(retention.prune(database, scope, idle_for))


def expire(scope: Labels | None, age: timedelta, *, dry_run: bool) -> list[retention.Expired]:
    """Delete the threads that haven't changed for `age`: those in and under a scope, or with None all."""
    from cuaderno.api.memory import Cuaderno
    from cuaderno.runs import controls

    with Cuaderno() as memory:
        return list(controls.expire(memory._parts, scope, age, dry_run=dry_run))


def create_token(actor: Actor, name: str | None, days: float | None, *, descendants: bool) -> NewToken:
    lifetime = tokens.lifetime_of(days)
    with _database() as database:
        return tokens.create(database, actor, name, lifetime, descendants=descendants)


def list_tokens(scope: Labels | None) -> list[Token]:
    with _database() as database:
        return tokens.listed(database, Actor(scope) if scope else None)


def revoke_token(id_or_secret: str) -> None:
    with _database() as database:
        tokens.revoke(database, id_or_secret)


def _quiet(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""


def export_scope(
    memory: "Cuaderno", actor: Actor, file: Path | None, progress: "Progress" = _quiet
) -> dict[str, int]:
    """Write a scope and all under it to a file, or standard output. Returns the records' counts by type."""
    from cuaderno.transfer import exports

    with exports.writing(file) as target:
        return exports.export(memory._parts.database, actor, target, progress)


def import_file(memory: "Cuaderno", file: Path | None, progress: "Progress" = _quiet) -> "Imported":
    """Restore an export from a file, or standard input, all or nothing. What the database has stays."""
    from cuaderno.transfer import exports, imports

    with exports.reading(file) as source:
        return imports.restore(memory.store._index, source, progress)


def import_from_langgraph(
    memory: "Cuaderno", url: str, index_fields: Sequence[str] = (), progress: "Progress" = _quiet
) -> "Imported":
    """Copy a stock `PostgresStore`'s items. With no `index_fields`, all of a value's strings are indexed."""
    from cuaderno.transfer import imports

    return imports.from_stock_store(memory.store._index, url, index_fields or ("$",), progress)


@dataclass(frozen=True)
class Check:
    """One line of `cuaderno doctor`."""

    name: str
    ok: bool
    detail: str


def doctor() -> list[Check]:
    """Check the database, the embedder, what is stored with it, and the judge if there is one."""
    settings = read_settings()
    embedder = Embedder(settings.embedder)
    checks = [*_database_checks(settings), usable := _embedder_check(embedder)]
    if any(check.name == "schema" and check.ok for check in checks):
        with _database() as database:
            if usable.ok:
                checks.append(_vectors_check(database, embedder))
            checks.append(_conversations_check(database))
    return [*checks, *([_judge_check(settings.judge, settings.judge_seconds)] if settings.judge else [])]


def _database_checks(settings: Settings) -> Iterator[Check]:
    try:
        url, _ = locate(None, settings)
        standby = servers.replication(url)
    except CuadernoError as error:
        yield Check("database", False, str(error))
        return
    try:
        migrations.migrate(url)
    except CuadernoError as error:
        yield Check("database", True, destination())
        yield Check("schema", False, str(error))
    else:
        yield Check("database", True, f"{destination()}: {servers.versions(url)}")
        yield Check("schema", True, f"version {max(migrations.files())}, up to date")
        yield Check("durability", *servers.durability(url))
    if standby:
        yield Check("failover", *standby)


def _embedder_check(embedder: Embedder) -> Check:
    """A hosted embedder is called. A local one is only looked for."""
    try:
        if embedder.local_name:
            return Check("embedder", True, f"{embedder.name}: {originals.whereabouts(embedder.local_name)}")
        size = embedder.fingerprint.shape[1]
    except CuadernoError as error:
        return Check("embedder", False, str(error))
    has_nli = cross_encoders.nli_beside(embedder) is cross_encoders.shared_nli
    without = "" if has_nli else "; the NLI model is off (CUADERNO_NLI)"
    return Check("embedder", True, f"{embedder.name}: it answers, with {size:,} dimensions{without}")


def _vectors_check(database: Database, embedder: Embedder) -> Check:
    """Whether this embedder made the stored vectors. It is loaded only if there are any."""
    try:
        if not database.directly(lambda c: store_queries.has_vectors(c, of_conversations=True)):
            return Check("vectors", True, "none yet, so any embedder will do")
        _ = embedder.fingerprint  # Cached, so that no connection waits for the model.
        database.directly(lambda connection: embedders.current(connection, embedder))
        is_changing = database.directly(store_queries.has_other_vectors)
    except CuadernoError as error:
        return Check("vectors", False, str(error))
    unfinished = "; a `cuaderno reindex` is under way, or was cut short and should be run again"
    return Check("vectors", True, f"made by this embedder{unfinished if is_changing else ''}")


def _conversations_check(database: Database) -> Check:
    from cuaderno.conversations import queries

    left = len(database.directly(lambda connection: queries.unfinished(connection, None)))
    to_do = f"{left:,} thread{'s' * (left > 1)} left to index; `cuaderno index` does it now"
    return Check("conversations", True, to_do if left else "all indexed")


def _judge_check(name: str, seconds: float) -> Check:
    from cuaderno.agent.judge import Judge

    try:
        _ = Judge(name, seconds).model
    except CuadernoError as error:
        return Check("judge", False, str(error))
    return Check("judge", True, f"{name}: its client is set up; it was not called")


def _database() -> closing[Database]:
    return closing(open_database(None, read_settings()))
