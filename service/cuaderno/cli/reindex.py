"""The command that changes the embedder."""

from typing import Annotated

import typer

from cuaderno.cli import progress
from cuaderno.cli.common import say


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
        progress.shown("Embedding", "Embedded {} of {} items") as show,
    ):
        count = memory.store.reindex(show)
        name = memory.embedder_name
    say(f"The embedder is {name}; {count:,} items were embedded.")
    if embedder:
        say(f"Set CUADERNO_EMBEDDER={embedder} for every process that uses this database.")
