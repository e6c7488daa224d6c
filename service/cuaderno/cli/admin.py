"""Commands on the installation as a whole: export and import, upkeep, the indexes and the database."""

import os
import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import cuaderno
from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    AllOption,
    JsonOption,
    ScopeOption,
    acting_as,
    in_use,
    labels_of,
    labels_or_all,
    naming,
    spelled,
)
from cuaderno.cli.output import counted, err, print_json, print_result, print_table, progress, say
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor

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
    from cuaderno.api import admin

    actor, target = Actor(labels_of(scope), acting_as.get()), _path(file)
    with naming(scope), cuaderno.Cuaderno() as memory:
        counts = admin.export_scope(memory, actor, target, _ProgressLines())
    if as_json and target:
        print_json({"exported": counts})
    else:
        say(f"Exported {_records(counts)}.", console=err)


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

    from cuaderno.api import admin

    if hasattr(os, "nice"):  # Embedding takes every core, and a server may share them.
        os.nice(10)
    with cuaderno.Cuaderno() as memory:
        say(f"Importing into {admin.destination()}.", "dim", err)
        if from_langgraph is not None:
            outcome = admin.import_from_langgraph(memory, from_langgraph, index_field or (), _ProgressLines())
        else:
            outcome = admin.import_file(memory, _path(file), _ProgressLines())
    (print_json if as_json else _print_imported)(outcome)
    if outcome.refused:
        raise typer.Exit(1)


def prune(
    scope: ScopeOption = DEFAULT_SCOPE,
    everywhere: AllOption = False,
    idle_days: Annotated[
        float, typer.Option(min=0, max=36_500, help="Only threads unchanged for so long.")
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Remove all but the latest checkpoint of each thread in and under a scope. Transcripts stay whole."""
    from cuaderno.api import admin

    with err.status("Pruning"):
        pruned = admin.prune(labels_or_all(scope, everywhere), timedelta(days=idle_days))
    if as_json:
        return print_json(pruned)
    for each in pruned:
        if each.skipped:
            say(f"Skipped {each.name or each.thread_id}: {each.skipped}.")
    removed = [each.removed for each in pruned if each.removed]
    say(f"Removed {sum(removed):,} checkpoints from {len(removed):,} of {len(pruned):,} threads.")
    if not pruned and not everywhere:
        say(f"{in_use(scope)} --all prunes every scope.")


def expire(
    older_than: Annotated[
        float, typer.Option(min=0, max=36_500, metavar="DAYS", help="Days since a thread last changed.")
    ],
    scope: ScopeOption = DEFAULT_SCOPE,
    everywhere: AllOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and delete nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Delete the old threads in and under a scope, with their annotations. What they taught stays."""
    from cuaderno.api import admin

    with err.status("Looking for old threads"):
        found = admin.expire(labels_or_all(scope, everywhere), timedelta(days=older_than), dry_run=dry_run)
    if as_json:
        return print_json(found)
    rows = [
        (
            spelled(e.scope or ()),
            e.name or e.thread_id,
            e.updated_at,
            f"kept: {e.kept}" if e.kept else e.status,
        )
        for e in found
    ]
    empty = "No thread is that old." if everywhere else f"No thread is that old. {in_use(scope)}"
    print_table(["Scope", "Thread", "Changed", "Status"], rows, empty=empty)
    if gone := [each for each in found if not each.kept]:
        unfinished = sum(each.status != "finished" for each in gone)
        lost = (
            f" {unfinished:,} of them were never finished, so their notes have taught nothing."
            if unfinished
            else ""
        )
        say(f"{'Would delete' if dry_run else 'Deleted'} {len(gone):,} of {len(found):,} old threads.{lost}")


def index() -> None:
    """Index the conversations that are left, of every scope. Safe to interrupt and run again."""
    with cuaderno.Cuaderno() as memory, progress("Indexing", "Indexed {} of {} threads") as show:
        count = memory.index(show)
    say(f"Every conversation is indexed. Threads done now: {count:,}.")


def reindex(
    embedder: Annotated[
        str | None,
        typer.Option(help="A model's name, a folder or provider:name. Default: CUADERNO_EMBEDDER."),
    ] = None,
) -> None:
    """Embed everything with another model. Safe to interrupt and run again."""
    with (
        cuaderno.Cuaderno(embedder=embedder) as memory,
        progress("Embedding", "Embedded {} of {} items") as show,
    ):
        count = memory.store.reindex(show)
        name = memory.embedder_name
    say(f"The embedder is {name}; {count:,} items were embedded.")
    if embedder:
        say(f"Set CUADERNO_EMBEDDER={embedder} for every process that uses this database.")


def migrate(as_json: JsonOption = False) -> None:
    """Bring the database's schema up to date. Opening Cuaderno does this too."""
    from cuaderno.api import admin

    applied = admin.migrate()
    print_result(
        {"applied": applied},
        f"Applied {', '.join(applied)}." if applied else "The schema is up to date.",
        as_json,
    )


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


class _ProgressLines:
    """Prints progress only now and then, so that short work shows none and a log stays readable."""

    def __init__(self) -> None:
        self._told = time.monotonic()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._told >= _PROGRESS_SECONDS:
            self._told = time.monotonic()
            say(f"{stage}: {done:,}{'' if total is None else f' of {total:,}'} records", "dim", err)


def _path(file: str | None) -> Path | None:
    return None if file is None or file == "-" else Path(file)


def _records(counts: Mapping[str, int]) -> str:
    found = (counted(counts[type], noun) for type, noun in _NOUNS.items() if type in counts)
    return ", ".join(found) or "nothing"


def _print_imported(outcome: "Imported") -> None:
    say(f"Added {_records(outcome.added)}.")
    for heading, counts in (
        ("Already here, and kept", outcome.kept),
        ("Skipped as expired or forgotten", outcome.skipped),
        ("Refused", outcome.refused),
    ):
        if counts:
            say(f"{heading}: {_records(counts)}.")
    for note in outcome.notes:
        say(f"Not added: {note.what}{f' (line {note.line})' if note.line else ''}: {note.reason}.", "yellow")
    if outcome.more_notes:
        say(f"And {outcome.more_notes:,} more.", "yellow")
