"""Commands on threads: list and cancel them, prune old checkpoints, and delete old threads."""

from datetime import timedelta
from typing import Annotated

import typer

from cuaderno.cli.common import JsonOption, ThreadArgument, err, print_json, print_table, say
from cuaderno.cli.scopes import (
    DEFAULT_SCOPE,
    ScopeOption,
    existing,
    in_use,
    labels_of,
    open_scope,
    spelled,
)
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels

AllOption = Annotated[bool, typer.Option("--all", help="Every scope, and threads that have none.")]


def threads(scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """List a scope's threads, the most recently changed first."""
    with open_scope(scope) as opened:
        listed = opened.summaries()
    if as_json:
        return print_json(listed)
    if not listed:
        return say(f"There are no threads. {in_use(scope)}")
    rows = [
        (
            t.name,
            f"{t.status}: {t.error:.200}" if t.error else t.status,
            f"{t.done}/{t.steps}" if t.steps else "",
            t.goal,
        )
        for t in listed
    ]
    print_table(["Thread", "Status", "Done", "Goal"], rows)


def cancel(
    thread: ThreadArgument,
    scope: ScopeOption = DEFAULT_SCOPE,
    keep_queued: Annotated[bool, typer.Option("--keep-queued", help="Leave the queued inputs.")] = False,
) -> None:
    """Give up a thread's open turn, and the inputs that are queued for it."""
    with open_scope(scope) as opened:
        (found := existing(opened, thread)).cancel(keep_queued=keep_queued)
        say(f"Cancelled. The thread is {found.status}.")


def prune(
    scope: ScopeOption = DEFAULT_SCOPE,
    everywhere: AllOption = False,
    idle_days: Annotated[
        float, typer.Option(min=0, max=36_500, help="Only threads unchanged for so long.")
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Remove all but the latest checkpoint of each thread in and under a scope. Transcripts stay whole."""
    from cuaderno.api.maintenance import prune

    with err.status("Pruning"):
        pruned = prune(_under(scope, everywhere), timedelta(days=idle_days))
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
    from cuaderno.api.maintenance import expire

    with err.status("Looking for old threads"):
        found = expire(_under(scope, everywhere), timedelta(days=older_than), dry_run=dry_run)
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


def _under(scope: str, everywhere: bool) -> Labels | None:
    if everywhere and scope != DEFAULT_SCOPE:
        raise InvalidInput("Give --scope or --all, not both.")
    return None if everywhere else labels_of(scope)
