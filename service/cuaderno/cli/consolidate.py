"""The command that consolidates one open thread, or all that are idle."""

from datetime import timedelta
from typing import Annotated

import typer

from cuaderno.cli.common import JsonOption, print_json, say
from cuaderno.cli.learnings import print_report
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, in_use, labels_of, open_scope
from cuaderno.core.errors import InvalidInput


def consolidate(
    thread: Annotated[str | None, typer.Argument(help="The thread's name.")] = None,
    idle: Annotated[
        float | None,
        typer.Option(min=0, max=1e7, metavar="MINUTES", help="Every thread that has been idle for so long."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the outcome, and change nothing.")] = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    everywhere: Annotated[bool, typer.Option("--all", help="With --idle: in every scope.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Promote what is new in a thread's notebook, and leave the thread open."""
    if (thread is None) == (idle is None):
        raise InvalidInput("Give either a thread's name or --idle MINUTES.")
    if thread is not None:
        if everywhere:
            raise InvalidInput("--all goes with --idle, not with a thread's name.")
        with open_scope(scope) as opened:
            done = existing(opened, thread).consolidate(dry_run=dry_run)
        return print_report(done, "Nothing is new.", dry_run=dry_run, as_json=as_json)
    if dry_run:
        raise InvalidInput("--dry-run goes with a thread's name, not with --idle.")
    if everywhere and scope != DEFAULT_SCOPE:
        raise InvalidInput("Give --scope or --all, not both.")
    if idle != idle:
        raise InvalidInput("--idle is a number of minutes, not nan.")
    _sweep(timedelta(minutes=idle or 0), None if everywhere else scope, as_json)


def _sweep(age: timedelta, scope: str | None, as_json: bool) -> None:
    from cuaderno import Cuaderno

    labels = None if scope is None else labels_of(scope)
    with Cuaderno() as memory:
        swept = memory.consolidate_idle(age, scope=labels)
    if as_json:
        print_json(swept)
    else:
        say(f"Consolidated {swept.consolidated:,} thread{'s' * (swept.consolidated != 1)}.")
        if swept.failed:
            say(f"{swept.failed:,} failed, and will be tried again in a later run.", "yellow")
        elif scope and not swept.consolidated:
            say(f"{in_use(scope)} --all covers every scope.")
    if swept.failed:
        raise typer.Exit(1)
