"""Commands on threads: list them, and prune old checkpoints."""

from datetime import timedelta
from typing import Annotated

import typer

from cuaderno.cli.common import JsonOption, err, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, in_use, labels_of, open_scope


def threads(scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """List a scope's threads, the most recently changed first."""
    from cuaderno.api.service import summary

    with open_scope(scope) as opened:
        listed = [summary(thread) for thread in opened.threads()]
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


def prune(
    scope: Annotated[
        str | None, typer.Option(help="Only this scope and those under it. Default: all.")
    ] = None,
    idle_days: Annotated[
        float, typer.Option(min=0, max=36_500, help="Only threads unchanged for so long.")
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Remove all but the latest checkpoint of each thread. Threads stay resumable, and transcripts whole."""
    from cuaderno.api.maintenance import prune

    with err.status("Pruning"):
        pruned = prune(None if scope is None else labels_of(scope), timedelta(days=idle_days))
    if as_json:
        return print_json(pruned)
    for each in pruned:
        if each.skipped:
            say(f"Skipped {each.name or each.thread_id}: {each.skipped}.")
    removed = [each.removed for each in pruned if each.removed]
    say(f"Removed {sum(removed):,} checkpoints from {len(removed):,} of {len(pruned):,} threads.")
