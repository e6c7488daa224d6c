"""From settings to a migrated database."""

from collections.abc import Callable

from cuaderno.core.errors import InvalidInput
from cuaderno.core.settings import Settings
from cuaderno.database.migrations import migrate
from cuaderno.database.pool import Database
from cuaderno.database.private import PrivatePostgres
from cuaderno.database.urls import for_libpq


def locate(url: str | None, settings: Settings) -> tuple[str, Callable[[], object]]:
    """The URL to use, and how to start its server again. The private Postgres is started here."""
    if url is not None and (not isinstance(url, str) or not url.strip()):
        raise InvalidInput("The database URL is empty or no text. Leave it out to use the private Postgres.")
    if url := url or settings.database_url:
        return for_libpq(url.strip()), lambda: None
    server = PrivatePostgres(settings.home)
    server.start()
    return server.url, server.start


def open_database(url: str | None, settings: Settings) -> Database:
    url, revive = locate(url, settings)
    migrate(url)
    return Database(url, revive=revive)
