"""admin."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli import output
from cuaderno.cli.options import DEFAULT_SCOPE, ScopeOption, acting_as, labels_of, naming
from cuaderno.cli.output import JsonOption, err, print_json, print_table, say
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor

# MERGED: cli.transfer
# The commands that move memory between databases: export and import.


if TYPE_CHECKING:
    from cuaderno.transfer.staging import Imported

_NOUNS = {"learning": "learning", "forgotten": "forgotten mark", "item": "Store item", "thread": "thread"}
_PROGRESS_SECONDS = 2.0


def export(
    file: Annotated[str, typer.Argument(help="Where to write. - is standard output.")] = "-",
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Write a scope and all under it as JSON Lines: learnings, Store items and threads."""
    from cuaderno import Cuaderno
    from cuaderno.api import admin

    actor, target = Actor(labels_of(scope), acting_as.get()), _path(file)
    with naming(scope), Cuaderno() as memory:
        counts = admin.export_scope(memory, actor, target, _ProgressLines())
    if as_json and target:
        print_json({"exported": counts})
    else:
        say(f"Exported {_counted(counts)}.", console=err)


def import_(
    file: Annotated[
        str | None, typer.Argument(help="What `cuaderno export` wrote. - is standard input.")
    ] = None,
    from_langgraph: Annotated[
        str | None, typer.Option(metavar="URL", help="Copy the items of LangGraph's PostgresStore instead.")
    ] = None,
    index_field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="With --from-langgraph: a field to search by. Default: all strings."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Restore an export, all or nothing. What this database already has is kept."""
    if (file is None) == (from_langgraph is None):
        raise InvalidInput("Give either a file (- for standard input) or --from-langgraph URL.")
    if file is not None and index_field:
        raise InvalidInput("--index-field goes with --from-langgraph. An export says what is indexed.")
    if file and file.startswith(("postgres://", "postgresql://")):
        raise InvalidInput("That is a database's URL, not a file. Put --from-langgraph before it.")

    from cuaderno import Cuaderno
    from cuaderno.api import admin

    if hasattr(os, "nice"):  # Embedding takes every core, and a server may share them.
        os.nice(10)
    with Cuaderno() as memory:
        say(f"Importing into {admin.destination()}.", "dim", err)
        if from_langgraph is not None:
            outcome = admin.import_from_langgraph(memory, from_langgraph, index_field or (), _ProgressLines())
        else:
            outcome = admin.import_file(memory, _path(file), _ProgressLines())
    (print_json if as_json else _tell)(outcome)
    if outcome.refused:
        raise typer.Exit(1)


class _ProgressLines:
    """A line now and then, so that short work shows none and a log stays readable."""

    def __init__(self) -> None:
        self._told = time.monotonic()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._told >= _PROGRESS_SECONDS:
            self._told = time.monotonic()
            say(f"{stage}: {done:,}{'' if total is None else f' of {total:,}'} records", "dim", err)


def _path(file: str | None) -> Path | None:
    return None if file is None or file == "-" else Path(file)


def _counted(counts: Mapping[str, int]) -> str:
    found = ((counts[type], noun) for type, noun in _NOUNS.items() if type in counts)
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in found) or "nothing"


def _tell(outcome: "Imported") -> None:
    say(f"Added {_counted(outcome.added)}.")
    for heading, counts in (
        ("Already here, and kept", outcome.kept),
        ("Skipped as expired or forgotten", outcome.skipped),
        ("Refused", outcome.refused),
    ):
        if counts:
            say(f"{heading}: {_counted(counts)}.")
    for note in outcome.notes:
        say(f"Not added: {note.what}{f' (line {note.line})' if note.line else ''}: {note.reason}.", "yellow")
    if outcome.more_notes:
        say(f"And {outcome.more_notes:,} more.", "yellow")


# MERGED: cli.reindex
# The command that changes the embedder.


def reindex(
    embedder: Annotated[
        str | None,
        typer.Option(help="A model's name, a folder or provider:name. Default: CUADERNO_EMBEDDER."),
    ] = None,
) -> None:
    """Embed everything with another model. Safe to interrupt and run again."""
    from cuaderno import Cuaderno

    with (
        Cuaderno(embedder=embedder) as memory,
        output.progress("Embedding", "Embedded {} of {} items") as show,
    ):
        count = memory.store.reindex(show)
        name = memory.embedder_name
    say(f"The embedder is {name}; {count:,} items were embedded.")
    if embedder:
        say(f"Set CUADERNO_EMBEDDER={embedder} for every process that uses this database.")


# MERGED: cli.database
# Commands on the installation: migrate, doctor, stop.


def migrate(as_json: JsonOption = False) -> None:
    """Bring the database's schema up to date. Opening Cuaderno does this too."""
    from cuaderno.api import admin

    applied = admin.migrate()
    if as_json:
        print_json({"applied": applied})
    else:
        say(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")


def doctor(as_json: JsonOption = False) -> None:
    """Check the database, the embedder and its stored vectors, and say how to mend what is wrong."""
    from cuaderno.api import admin

    checks = admin.doctor()
    if as_json:
        print_json(checks)
    else:
        print_table(["Check", "", "Detail"], [(c.name, "ok" if c.ok else "FAILED", c.detail) for c in checks])
    if not all(check.ok for check in checks):
        raise typer.Exit(3)


def stop() -> None:
    """Stop the private Postgres and the process behind Claude Code's hooks. They start again when needed."""
    from cuaderno.api import admin
    from cuaderno.integrations.claude_code import link

    if link.stop():
        say("Stopped the process behind Claude Code's hooks.")
    say("Stopped the private Postgres." if admin.stop() else "The private Postgres is not running.")
