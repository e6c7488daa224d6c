"""The `cuaderno` command. Each command imports what it needs when it runs, so help is quick."""

import atexit
import gc
import io
import logging
import sys
from importlib import metadata
from typing import Annotated

import typer

from cuaderno.cli import (
    annotations,
    care,
    consolidate,
    conversations,
    database,
    hooks,
    learnings,
    notes,
    recall,
    reindex,
    research,
    services,
    threads,
    tokens,
    transfer,
)
from cuaderno.cli.common import err, say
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


def _print_version(asked: bool) -> None:
    if asked:
        say(metadata.version("cuaderno"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


app.command()(research.demo)
app.command()(research.research)
app.command()(threads.threads)
app.command()(threads.cancel)
app.command()(notes.notes)
app.command()(annotations.annotate)
app.command()(annotations.annotations)
app.command()(learnings.finish)
app.command()(consolidate.consolidate)
app.command()(learnings.remember)
app.command()(recall.recall)
app.command()(conversations.search)
app.command()(conversations.searchable)
app.command()(care.learnings)
app.command()(care.history)
app.command()(care.review)
app.command()(care.correct)
app.command()(care.confirm)
app.command()(care.restore)
app.command()(care.forget)
app.command()(care.erase)
app.command()(services.serve)
app.command()(services.worker)
app.command()(services.mcp)
app.add_typer(hooks.app, name="hook")
app.add_typer(tokens.app, name="token")
app.command()(transfer.export)
app.command("import")(transfer.import_)
app.command()(threads.prune)
app.command()(threads.expire)
app.command()(conversations.index)
app.command()(reindex.reindex)
app.command()(database.migrate)
app.command()(database.doctor)
app.command()(database.stop)

_EXIT_CODES = {
    InvalidInput: 2,
    NotFound: 2,
    Forbidden: 2,
    DatabaseError: 3,
    ModelError: 3,
    ThreadBusy: 4,
}


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim" if record.levelno < logging.WARNING else "yellow", err)


def main() -> None:
    # Imports make many objects and no garbage. Searching them for it would be a quarter of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.getLogger("cuaderno").setLevel(logging.INFO)
    logging.getLogger("cuaderno").addHandler(_Progress())
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It warns of each connection that it renews.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal that lacks a character gets its escape.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="cuaderno")
    except CuadernoError as error:
        say(f"Error: {error}", "red", err)
        sys.exit(next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), 1))
