"""The command that changes the embedder."""

from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from cuaderno.cli.common import err, say


def reindex(
    embedder: Annotated[
        str | None, typer.Option(help="The new model's name or folder. Default: CUADERNO_EMBEDDER.")
    ] = None,
) -> None:
    """Embed everything with another model. Safe to interrupt and run again."""
    from cuaderno import Cuaderno

    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)
    task, told = bar.add_task("Embedding"), -1

    def show(done: int, total: int) -> None:
        nonlocal told
        if err.is_terminal:
            bar.start()  # Only now, so that it doesn't draw over the model's download.
            bar.update(task, completed=done, total=total)
        elif (percent := 100 * done // max(total, 1)) != told:
            told = percent
            say(f"Embedded {done:,} of {total:,} items", console=err)

    with Cuaderno(embedder=embedder) as memory:
        try:
            count = memory.store.reindex(show)
        finally:
            if err.is_terminal:
                bar.stop()
        name = memory.store._index.embedder.name
    say(f"The embedder is {name}; {count:,} items were embedded.")
    if embedder:
        say(f"Set CUADERNO_EMBEDDER={embedder} for every process that uses this database.")
