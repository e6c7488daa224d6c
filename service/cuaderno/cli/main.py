"""The `cuaderno` command. Each command imports what it needs when it runs, so help is quick."""

import atexit
import copy
import gc
import io
import logging
import sys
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


app.command()(research.demo)
app.command()(research.research)
app.command()(threads.threads)
app.command()(threads.status)
app.command()(threads.submit)
app.command()(threads.answer)
app.command()(threads.retry)
app.command()(threads.queued)
app.command()(threads.cancel)
app.command()(threads.delete)
app.command()(conversations.record)
app.command()(conversations.messages)
app.command()(conversations.timeline)
app.command()(threads.briefing)
app.command()(threads.briefings)
app.command()(threads.toolkit)
app.command()(notes.notes)
app.command()(conversations.annotate)
app.command()(conversations.annotations)
app.command()(learnings.finish)
app.command()(notes.consolidate)
app.command()(learnings.remember)
app.command()(notes.learn)
app.command()(learnings.recall)
app.command()(conversations.search)
app.command()(conversations.searchable)
app.command()(learnings.learnings)
app.command()(learnings.history)
app.command()(learnings.review)
app.command()(learnings.correct)
app.command()(learnings.confirm)
app.command()(learnings.restore)
app.command()(learnings.forget)
app.command()(teams.scopes)
app.command()(teams.share)
app.command()(teams.erase)
app.add_typer(store.app, name="store")
app.command()(services.serve)
app.command()(services.worker)
app.command()(services.mcp)
app.add_typer(hooks.app, name="hook")
app.add_typer(teams.app, name="token")
app.command()(admin.export)
app.command("import")(admin.import_)
app.command()(threads.prune)
app.command()(threads.expire)
app.command()(conversations.index)
app.command()(admin.reindex)
app.command()(admin.migrate)
app.command()(admin.doctor)
app.command()(admin.stop)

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
    """With that command alone, since Typer builds every command's options before it runs one."""
    alone = copy.copy(app)
    alone.registered_groups = []
    alone.registered_commands = [
        each
        for each in app.registered_commands
        if each.callback and [each.name or each.callback.__name__] == named
    ]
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
