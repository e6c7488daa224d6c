"""Commands that add learnings: remember and finish."""

from typing import Annotated

import typer

from cuaderno.cli.common import (
    DEFAULT_SCOPE,
    JsonOption,
    ScopeOption,
    ThreadArgument,
    existing,
    open_scope,
    print_json,
    print_table,
    say,
)


def remember(
    text: str,
    kind: Annotated[str, typer.Option(help="fact, decision, preference, source or episode.")] = "fact",
    subject: Annotated[str | None, typer.Option(help="A later learning on this subject replaces it.")] = None,
    topic: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    verdict: Annotated[str | None, typer.Option(help="For a source: reliable or discarded.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was so, such as 2026-03-02.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Keep a learning."""
    with open_scope(scope) as opened:
        learning = opened.remember(text, kind=kind, subject=subject, topic=topic, verdict=verdict, at=at)
    if as_json:
        print_json(learning)
    else:
        say(f"{'Already known' if len(learning.evidence) > 1 else 'Remembered'} as {learning.id}")


def finish(thread: ThreadArgument, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """End a thread's task and consolidate its notebook."""
    with open_scope(scope) as opened:
        done = existing(opened, thread).finish()
    if as_json:
        return print_json(done)
    outcomes = {"promoted": done.promoted, "merged": done.merged, "replaced": done.replaced}
    rows = [(outcome, each.text, str(each.kind)) for outcome, some in outcomes.items() for each in some]
    rows += [("left out", each.text, each.reason) for each in done.left_out]
    print_table(["Outcome", "Entry", "Kind or reason"], rows, empty="Finished. The notebook was empty.")
