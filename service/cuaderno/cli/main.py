"""The `cuaderno` command. Each command imports what it needs when it runs, so help is quick."""

import atexit
import copy
import gc
import io
import logging
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated, Literal

import typer

from cuaderno.cli import (
    admin,
    conversations,
    hooks,
    learnings,
    notes,
    research,
    services,
    store,
    teams,
    threads,
)
from cuaderno.cli.options import acting_as
from cuaderno.cli.output import err, say
from cuaderno.core.errors import (
    CuadernoError,
    DatabaseError,
    Forbidden,
    InvalidInput,
    ModelError,
    NotFound,
    ThreadBusy,
)

app = typer.Typer(
    help="Memory for long-running LLM agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_ROLELESS = {
    *("demo", "research", "serve", "worker", "hook", "token", "import"),
    *("prune", "expire", "index", "reindex", "migrate", "doctor", "stop"),
}


def _print_version(asked: bool) -> None:
    if asked:
        say(metadata.version("cuaderno"))
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    role: Annotated[
        Literal["person", "agent"], typer.Option(help="In which to act in the scope.")
    ] = "person",
) -> None:
    if role == "agent" and context.invoked_subcommand in _ROLELESS:
        raise InvalidInput(
            f"`{context.invoked_subcommand}` doesn't act in a role. Leave --role out before it."
        )
    acting_as.set(role)


_COMMANDS: list[Callable[..., None]] = [
    *(research.demo, research.research),
    *(threads.threads, threads.status, threads.submit, threads.answer, threads.retry, threads.queued),
    *(threads.cancel, threads.delete, threads.briefing, threads.briefings, threads.toolkit),
    *(conversations.record, conversations.messages, conversations.timeline),
    *(conversations.search, conversations.searchable, conversations.annotate, conversations.annotations),
    *(notes.notes, notes.finish, notes.consolidate, notes.learn),
    *(learnings.remember, learnings.recall, learnings.learnings, learnings.history, learnings.review),
    *(learnings.correct, learnings.confirm, learnings.restore, learnings.forget),
    *(teams.scopes, teams.share, teams.erase),
    *(services.serve, services.worker, services.mcp),
    *(admin.export, admin.import_, admin.prune, admin.expire, admin.index, admin.reindex),
    *(admin.migrate, admin.doctor, admin.stop),
]
for _command in _COMMANDS:
    app.command(_command.__name__.removesuffix("_"))(_command)
app.add_typer(store.app, name="store")
app.add_typer(hooks.app, name="hook")
app.add_typer(teams.token, name="token")

_EXIT_CODES = {
    InvalidInput: 2,
    NotFound: 2,
    Forbidden: 2,
    DatabaseError: 3,
    ModelError: 3,
    ThreadBusy: 4,
}


class _LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim" if record.levelno < logging.WARNING else "yellow", err)


def _app_for(named: list[str]) -> typer.Typer:
    """The app with only the named command, since Typer builds every command's options before it runs one."""
    alone = copy.copy(app)
    alone.registered_groups = []
    alone.registered_commands = [each for each in app.registered_commands if [each.name] == named]
    return alone if alone.registered_commands else app


def main() -> None:
    # Imports make many objects and no garbage. Searching them for it would be a quarter of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.getLogger("cuaderno").setLevel(logging.INFO)
    logging.getLogger("cuaderno").addHandler(_LogLines())
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It warns of each connection that it renews.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal that lacks a character gets its escape.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app_for(sys.argv[1:2])(prog_name="cuaderno")
    except CuadernoError as error:
        say(f"Error: {error}", "red", err)
        sys.exit(next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), 1))
