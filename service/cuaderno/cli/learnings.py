"""Commands that add learnings: remember and finish."""

from typing import Annotated

import typer

from cuaderno.cli.common import JsonOption, RequestIdOption, ThreadArgument, err, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope
from cuaderno.types import Consolidation


def remember(
    text: str,
    kind: Annotated[str, typer.Option(help="fact, decision, preference, source or episode.")] = "fact",
    subject: Annotated[str | None, typer.Option(help="A later learning on this subject replaces it.")] = None,
    topic: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    verdict: Annotated[str | None, typer.Option(help="For a source: reliable or discarded.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was so, such as 2026-03-02.")] = None,
    thread: Annotated[str | None, typer.Option(help="The thread that it comes from.")] = None,
    request_id: RequestIdOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Keep a learning. The text may end with (replaces #ID), (confirms #ID) or (withdraws #ID)."""
    with open_scope(scope) as opened:
        learning = opened.remember(
            text,
            kind=kind,
            subject=subject,
            topic=topic,
            verdict=verdict,
            thread=thread,
            at=at,
            request_id=request_id,
        )
    if as_json:
        print_json(learning)
    elif learning.status == "withdrawn":
        say(f"Withdrawn: {learning.id}")
    elif learning.status != "current":
        say(f"Kept as {learning.id}, but {learning.status}: {learning.reason} ({learning.successor}).")
    else:
        say(f"{'Already known' if learning.evidence_count > 1 else 'Remembered'} as {learning.id}")


def finish(
    thread: ThreadArgument,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the outcome, and change nothing.")] = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """End a thread's task and consolidate its notebook."""
    with open_scope(scope) as opened:
        done = existing(opened, thread).finish(dry_run=dry_run)
    print_report(done, "The notebook is empty.", dry_run=dry_run, as_json=as_json)


def print_report(done: Consolidation, empty: str, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        return print_json(done)
    outcomes = {"promoted": done.promoted, "merged": done.merged}
    outcomes |= {"replaced": done.replaced, "withdrawn": done.withdrawn, "disputed": done.disputed}
    rows = [(outcome, each.text, each.reason) for outcome, some in outcomes.items() for each in some]
    rows += [("left out", each.text, each.reason) for each in done.left_out]
    print_table(["Outcome", "Entry", "Reason"], rows, empty=empty)
    if done.unjudged:
        say(f"The judge's part is still to be done; run this again. {done.unjudged}", "yellow", err)
    if dry_run:
        say("A dry run: nothing was changed.", "dim", err)
