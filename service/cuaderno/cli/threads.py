"""Commands on threads: list, show and delete them, prune old checkpoints, and expire old threads."""

from datetime import timedelta
from typing import Annotated

import typer

from cuaderno.cli.common import (
    JsonOption,
    LimitOption,
    OffsetOption,
    ThreadArgument,
    err,
    one_line,
    print_json,
    print_table,
    say,
)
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


def threads(
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a scope's threads, the most recently changed first."""
    with open_scope(scope) as opened:
        listed = opened.summaries(limit=limit, offset=offset)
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


def status(thread: ThreadArgument, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """Show where a thread stands, why it failed, and what it is waiting for."""
    with open_scope(scope) as opened:
        now = existing(opened, thread).summary()
    if as_json:
        return print_json(now)
    say(f"{now.name} is {now.status}.", "bold")
    lines = {
        "Goal": now.goal,
        "Done": now.steps and f"{now.done} of {now.steps}",
        "Agent": now.agent,
        "Error": now.error,
    }
    for name, value in lines.items():
        if value:
            say(f"{name}: {value}")
    for each in now.interrupts:
        say(f"Interrupt {each.id}: {one_line(each.value, 2_000)}")


def delete(
    thread: ThreadArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Remove a thread with its notebook, transcript and annotations. What it taught stays."""
    with open_scope(scope) as opened:
        task = existing(opened, thread)
        if not yes:
            typer.confirm(f"Delete the thread {thread!r}?", abort=True, err=True)
        task.delete()
    print_json({"deleted": True}) if as_json else say("Deleted.")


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
