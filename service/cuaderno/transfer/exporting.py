"""Write a scope and all under it, from one snapshot."""

from collections import Counter
from typing import BinaryIO

from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.labels import Actor
from cuaderno.database.pool import Database
from cuaderno.transfer import items, learnings, lines, threads
from cuaderno.transfer.outcome import Progress, named
from cuaderno.transfer.records import VERSION, End, Header, Part, Record


def export(database: Database, actor: Actor, target: BinaryIO, progress: Progress) -> dict[str, int]:
    """Returns how many records of each type were written. An empty scope raises, before the first byte."""
    actor.require_person("export a scope")
    counts = Counter[str]()
    owner = ""

    def emit(record: Record) -> None:
        nonlocal owner
        owner = owner if isinstance(record, Part) else named(record)
        line = lines.encode(record)
        if len(line) > lines.LINE_BYTES:
            raise InvalidInput(
                f"The {owner} needs a line of {len(line):,} bytes, and an import reads {lines.LINE_BYTES:,}. "
                "Remove it, or back this database up with pg_dump."
            )
        if not counts:
            target.write(lines.encode(header))
        target.write(line)
        counts[record.type] += 1
        progress("Exporting", counts.total(), None)

    with database.transaction() as connection:
        connection.execute(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL timezone = 'UTC'"
        )
        [row] = connection.execute("SELECT now()")
        header = Header(format="cuaderno", version=VERSION, scope=list(actor.labels), exported_at=row["now"])
        for section in (learnings.export, items.export, threads.export):
            section(connection, actor.labels, emit)
    if not counts:  # Most likely a mistyped scope, whose export would replace a good backup.
        raise NotFound("This scope holds nothing, so nothing was written.")
    target.write(lines.encode(End(records=counts.total())))
    return dict(counts)
