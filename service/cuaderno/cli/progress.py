"""The progress of a long command: a bar on a terminal, and a line for each percent elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import MofNCompleteColumn, Progress

from cuaderno.cli.common import err, say


@contextmanager
def shown(doing: str, line: str) -> Iterator[Callable[[int, int], None]]:
    """`line` has a place for how many are done, and one for their total."""
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)
    task, told = bar.add_task(doing), -1

    def show(done: int, total: int) -> None:
        nonlocal told
        if err.is_terminal:
            bar.start()  # Only now, so that it doesn't draw over the model's download.
            bar.update(task, completed=done, total=total)
        elif (percent := 100 * done // max(total, 1)) != told:
            told = percent
            say(line.format(f"{done:,}", f"{total:,}"), console=err)

    try:
        yield show
    finally:
        if err.is_terminal:
            bar.stop()
