"""Read a whole file and check it, before anything is embedded or written."""

from functools import partial
from typing import BinaryIO

from cuaderno.core.errors import Forbidden, InvalidInput
from cuaderno.core.labels import Labels, namespace
from cuaderno.transfer import items, lines
from cuaderno.transfer.outcome import Progress
from cuaderno.transfer.records import (
    End,
    Forgotten,
    Header,
    Item,
    Learning,
    Message,
    Part,
    Record,
    Thread,
    TranscriptEntry,
    Unsearchable,
)
from cuaderno.transfer.staging import Staging


def stage(source: BinaryIO, staging: Staging, progress: Progress) -> Labels:
    """Returns the scope that the header names."""
    checker, number = _Checker(staging), 0
    for number, line in enumerate(iter(partial(source.readline, lines.LINE_BYTES + 1), b""), 1):
        try:
            if len(line) > lines.LINE_BYTES:
                raise InvalidInput(f"it is longer than the limit of {lines.LINE_BYTES:,} bytes")
            if record := lines.decode(line):
                checker.take(number, record, line)
        except (InvalidInput, Forbidden) as error:
            raise refusal(f"line {number}", str(error)) from None
        progress("Checking", checker.count, None)
    if not checker.scope:
        raise InvalidInput("The file is empty. Nothing was imported.")
    if not checker.ended:
        raise refusal(f"line {number}", "the file stops here without its end record, so it was cut short")
    return checker.scope


def refusal(where: str, cause: str) -> InvalidInput:
    return InvalidInput(f"The file is refused at {where}: {cause.rstrip('.')}. Nothing was imported.")


class _Checker:
    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._thread_id: str | None = None
        self.scope: Labels = ()
        self.count = 0
        self.ended = False

    def take(self, number: int, record: Record, line: bytes) -> None:
        if self.ended:
            raise InvalidInput("more follows the end record. Import one export at a time")
        if isinstance(record, Header) == bool(self.scope):
            raise InvalidInput("an export has one header, which is its first record")
        if isinstance(record, Header):
            self.scope = tuple(record.scope)
        elif isinstance(record, End):
            if record.records != self.count:
                raise InvalidInput(
                    f"the export had {record.records:,} records, and this file has {self.count:,}"
                )
            self.ended = True
        else:
            self._check_scope(record)
            self._check_thread(record)
            self._staging.add(number, record, line)
            self.count += 1

    def _check_scope(self, record: Record) -> None:
        if isinstance(record, Item):
            items.draft(record)
            own, prefix = record.namespace, namespace(self.scope)[:-1]
        elif isinstance(record, Learning | Forgotten | Unsearchable | Thread):
            own, prefix = record.scope, self.scope
        else:
            return
        if tuple(own[: len(prefix)]) != prefix:
            raise InvalidInput(f"this {record.type} is outside the header's scope, {self.scope!r}")

    def _check_thread(self, record: Record) -> None:
        if not isinstance(record, Part):
            self._thread_id = record.id if isinstance(record, Thread) else None
        elif record.thread_id != self._thread_id:
            raise InvalidInput(f"this {record.type} doesn't follow the record of its thread")
        if isinstance(record, TranscriptEntry) and not self._staging.line_of(
            Message.identity(thread_id=record.thread_id, number=record.message_number)
        ):
            raise InvalidInput(
                f"no message of this thread with the number {record.message_number} precedes it"
            )
