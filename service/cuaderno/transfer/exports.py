"""Export a scope and all under it as JSON Lines, from one snapshot."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync
from pathlib import Path
from typing import BinaryIO, cast

from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.labels import Actor
from cuaderno.database.pool import Database
from cuaderno.transfer import records, tables
from cuaderno.transfer.records import VERSION, EndRecord, HeaderRecord, PartRecord, Record
from cuaderno.transfer.staging import Progress, named


def export(database: Database, actor: Actor, target: BinaryIO, progress: Progress) -> dict[str, int]:
    """Write the file, and count its records by type. An empty scope raises, before the first byte."""
    actor.require_person("export a scope")
    counts = Counter[str]()
    owner = ""

    def emit(record: Record) -> None:
        nonlocal owner
        owner = owner if isinstance(record, PartRecord) else named(record)
        line = records.encode(record)
        if len(line) > records.LINE_BYTES:
            raise InvalidInput(
                f"The {owner} needs a line of {len(line):,} bytes, and an import reads "
                f"{records.LINE_BYTES:,}. Remove it, or back this database up with pg_dump."
            )
        if not counts:
            target.write(records.encode(header))
        target.write(line)
        counts[record.type] += 1
        progress("Exporting", counts.total(), None)

    with database.transaction() as connection:
        connection.execute(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL timezone = 'UTC'"
        )
        [row] = connection.execute("SELECT now()")
        header = HeaderRecord(
            format="cuaderno", version=VERSION, scope=list(actor.labels), exported_at=row["now"]
        )
        for section in (tables.export_learnings, tables.export_items, tables.export_threads):
            section(connection, actor.labels, emit)
    if not counts:  # Most likely a mistyped scope, whose export would replace a good backup.
        raise NotFound("This scope holds nothing, so nothing was written.")
    target.write(records.encode(EndRecord(records=counts.total())))
    return dict(counts)


# Opening an export's file, so that a failure leaves what was there and names its cause


@contextmanager
def reading(file: Path | None) -> Iterator[BinaryIO]:
    """The file to import, or standard input for None."""
    with _explained(f"read {file or 'standard input'}"):
        if file is None:
            yield sys.stdin.buffer
        else:
            with file.open("rb") as source:
                yield source


@contextmanager
def writing(file: Path | None) -> Iterator[BinaryIO]:
    """The file to export to, or standard output for None.

    A file appears only once it is whole, and only its owner can read it.
    """
    with _explained(f"write {file or 'standard output'}"):
        if file is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif file.exists() and not file.is_file():  # A pipe or a device, which must not be replaced.
            with file.open("wb") as target:
                yield target
        else:
            file = file.resolve()
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".cuaderno-", delete=False) as draft:
                try:
                    yield cast(BinaryIO, draft)
                    draft.flush()
                    fsync(draft.fileno())
                    Path(draft.name).replace(file)
                finally:
                    Path(draft.name).unlink(missing_ok=True)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        raise
    except OSError as error:
        raise InvalidInput(f"Can't {action}: {error.strerror or error}.") from None
