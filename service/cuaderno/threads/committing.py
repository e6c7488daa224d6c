"""Commit saves under the thread's lock: in one statement if possible, and several together."""

import functools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cuaderno.core.errors import NotFound
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import functions, numbering, rows, transcript, words
from cuaderno.threads.address import address_in, epoch_in, thread_id
from cuaderno.threads.functions import SqlCall
from cuaderno.threads.numbering import Known, Packed
from cuaderno.threads.saving import Save
from cuaderno.upstream.serde import Serde

_FIRST_SAVE_SECONDS = 1.0
"""How long a new thread's writes may be ahead of its first checkpoint, which is saved beside them."""
_LINGER_SECONDS = 0.005
_MOST_ALONG = 50
_THREADS_REMEMBERED = 256


class _Desk:
    """Where one thread's saves meet in this process. Between saves it holds ids and digests, and no text."""

    def __init__(self) -> None:
        self.known: Known | None = None
        self.waiting: list[Save] = []
        self.left: str | None = None
        """The checkpoint from which the latest save went on. Its late writes have nothing to wait for."""
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Saves that take turns find `known` up to date. Only speed depends on it, so none waits for long."""
        taken = self._lock.acquire(timeout=1)
        try:
            yield
        finally:
            if taken:
                self._lock.release()


class Committer:
    def __init__(self, database: Database, serde: Serde) -> None:
        self._database, self._serde = database, serde
        self._desk: Callable[[str], _Desk] = functools.lru_cache(_THREADS_REMEMBERED)(lambda _: _Desk())

    def commit(self, save: Save) -> bool:
        """Returns once `save` is committed. For a checkpoint, True says that its run was cancelled."""
        desk, deadline = self._desk(thread_id(save.config)), time.monotonic() + _FIRST_SAVE_SECONDS
        if save.lingers and not save.first and save.at != desk.left:
            desk.waiting.append(save)
            try:
                if not save.done.wait(_LINGER_SECONDS):
                    with desk.turn():  # A commit that has taken it along may be under way.
                        pass
            finally:
                desk.waiting.remove(save)
        while not save.done.is_set():
            try:
                with desk.turn():
                    return self._together(desk, save)
            except NotFound:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        return False

    def _together(self, desk: _Desk, save: Save) -> bool:
        if save.name == "checkpoint":
            desk.left = save.at
        along = [each for each in [*desk.waiting] if not each.done.is_set() and each.author == save.author]
        if save.opens:  # What waits may be from before the thread was deleted.
            along = []
        group = [*along[:_MOST_ALONG], save]
        abandoned, known = self._at_once(group, desk.known) or self._in_a_transaction(group, desk.known)
        desk.known = known or desk.known
        for each in group:
            each.done.set()
        return abandoned

    def _at_once(self, group: list[Save], known: Known | None) -> tuple[bool, Known | None] | None:
        save, lists = group[-1], _lists(group)
        if save.first or (lists and (not known or known.rewrites_a_person(lists))):
            return None
        known = known if lists else None
        expected = (known.revision, [*known.lacking(lists)] or None) if known else (None, None)
        gate = functions.admit(thread_id(save.config), *save.author, *expected)
        changes, after = self._changes(group, known)
        row = functions.shortcut(self._database, gate, *changes, names=[each.name for each in group])
        return (row["abandoned"], after) if row else None

    def _in_a_transaction(self, group: list[Save], known: Known | None) -> tuple[bool, Known | None]:
        save, lists = group[-1], _lists(group)
        thread, address = thread_id(save.config), address_in(save.config)

        def guarded(connection: Connection, row: rows.Row | None) -> tuple[bool, Known | None]:
            rows.fence(connection, row, epoch_in(save.config))
            if row is None and not save.opens and rows.was_deleted(connection, thread):
                raise NotFound(f"The thread {thread!r} was deleted, so this run can save nothing more.")
            row = rows.claim(connection, row, address) if address else row or rows.create(connection, thread)
            for work in save.first:
                work(connection)
            now = numbering.looked_up(connection, thread, lists, known) if lists else None
            if now:
                words.follow(
                    connection, thread, transcript.rewritten(connection, self._serde, thread, lists, now)
                )
            changes, after = self._changes(group, now)
            functions.make(connection, *changes)
            return row.abandoned, after

        return rows.locked(self._database, thread, guarded, save.name)

    def _changes(self, group: list[Save], known: Known | None) -> tuple[list[SqlCall], Known | None]:
        changes, after = known.storing(thread_id(group[0].config), _lists(group)) if known else ([], None)

        def stored(value: Packed | tuple[str, bytes]) -> tuple[str, bytes]:
            if not isinstance(value, Packed):
                return value
            assert after
            return self._serde.dumps_typed(after.ranges(value))

        for save in group:
            changes += [*save.also, save.writing([*map(stored, save.values)])]
        return changes, after


def _lists(group: list[Save]) -> list[Packed]:
    return [value for save in group for value in save.values if isinstance(value, Packed)]
