"""Export and import, for the command line. A file of None is standard input or output."""

from collections.abc import Sequence
from pathlib import Path

from cuaderno.api.memory import Cuaderno
from cuaderno.core.labels import Actor
from cuaderno.transfer import exporting, files, importing, stock
from cuaderno.transfer.outcome import Imported, Progress


def _quiet(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""


def export_scope(
    memory: Cuaderno, actor: Actor, file: Path | None, progress: Progress = _quiet
) -> dict[str, int]:
    """Write the scope and all under it. Returns how many records of each type that took."""
    with files.writing(file) as target:
        return exporting.export(memory.store._index.database, actor, target, progress)


def import_file(memory: Cuaderno, file: Path | None, progress: Progress = _quiet) -> Imported:
    """Restore the scopes that the file names, all or nothing. What the database has already stays."""
    with files.reading(file) as source:
        return importing.restore(memory.store._index, source, progress)


def import_from_langgraph(
    memory: Cuaderno, url: str, index_fields: Sequence[str] = (), progress: Progress = _quiet
) -> Imported:
    """Copy a stock `PostgresStore`'s items. With no `index_fields`, all of a value's strings are indexed."""
    return stock.bring_over(memory.store._index, url, index_fields or ("$",), progress)
