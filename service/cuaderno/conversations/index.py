"""Put threads' messages into the index: when a search needs them, and in the background between turns."""

import atexit
import logging
import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from weakref import WeakSet, WeakValueDictionary

from cuaderno.conversations import encoding, messages, queries, sources
from cuaderno.conversations.messages import Utterance
from cuaderno.conversations.queries import Row
from cuaderno.core.errors import DatabaseError
from cuaderno.core.twins import aside
from cuaderno.database.pool import Connection, Database
from cuaderno.store import embedders
from cuaderno.store import queries as store_queries
from cuaderno.store.index import Index
from cuaderno.threads import rows
from cuaderno.upstream.serde import Serde

log = logging.getLogger(__name__)

_BATCH = 64
_PASSAGES = 48
"""A batch ends with the message that takes it past so many, which keeps it to a fraction of a second."""
_AT_ONCE = {"user": 64, "assistant": 2}
"""A message with more passages gets its words first, and its vectors later."""
QUIET_SECONDS = 2.0
"""How long a thread rests before it is indexed. A short-lived process leaves that to others."""
_LEFT_SECONDS = 30
"""After so long, a thread is anybody's to index."""
_SWEEP_SECONDS = 10
_FAILURE_SECONDS = 60
_REPORT_SECONDS = 30
_CLOSE_SECONDS = 10

_at_work = WeakSet["BackgroundIndexer"]()


class Indexer:
    """Indexes a batch of a thread's messages in each commit. The models run before the thread is locked."""

    def __init__(self, index: Index, serde: Serde) -> None:
        self._index, self._database, self._serde = index, index.database, serde
        self._locks = WeakValueDictionary[str, threading.Lock]()
        self._making = threading.Lock()
        self._claimed = False

    def add_some(self, thread_id: str, *, embed: bool = True) -> int:
        """Index the thread's next messages, and count them. 0 means that none was left.

        If the embedder fails, they are indexed by their words, and its error is raised.
        """
        with self._alone_with(thread_id):
            thread, places = self._database.directly(partial(_next, thread_id=thread_id))
            if not thread or thread["index_from"] is None or (places and not places[0]["settled"]):
                return 0
            if thread["index_from"] == queries.START and places and self._hide_forgotten(thread_id, thread):
                return 1
            places = [*takewhile(lambda each: each["settled"], places)]
            wanted = [each["position"] for each in places if each["wanted"]]
            batch, is_all = self._batch(thread_id, wanted) if wanted else ([], True)
            places = [each for each in places if is_all or each["position"] <= batch[-1][0].position]
            words = [encoding.packed_words(said.text, said.role, said.speaker) for said, _ in batch]

            def save(
                vectors: Sequence[bytes | None], connection: Connection, _: rows.ThreadRow | None
            ) -> None:
                now, still = _next(connection, thread_id)
                same = now and all(now[name] == thread[name] for name in ("index_from", "searchable"))
                if not same or still[: len(places) or None] != places:
                    return  # It has changed meanwhile, or another process has done this.
                embedder = self._embedder(connection) if any(vectors) else 0
                if batch:
                    new = list(zip([said for said, _ in batch], words, vectors, strict=True))
                    queries.add(connection, thread["labels"], embedder, new)
                queries.advance(connection, thread_id, places[-1]["position"] if places else None)

            vectors: Sequence[bytes | None] = [None] * len(batch)
            try:
                vectors = self._embedded([passages if embed else [] for _, passages in batch])
            except DatabaseError:
                raise
            except Exception:
                rows.locked(self._database, thread_id, partial(save, vectors), "conversations")
                raise
            rows.locked(self._database, thread_id, partial(save, vectors), "conversations")
            return len(places) or 1

    def embed_some(self, thread_id: str) -> bool:
        """Embed some of the thread's messages that are indexed without this embedder's vectors, if any."""
        with self._alone_with(thread_id):
            found = self._database.directly(lambda c: queries.unembedded(c, thread_id, _BATCH))
            batch: list[tuple[Row, list[str]]] = []
            for row in found:
                if sum(len(passages) for _, passages in batch) < _PASSAGES:
                    said = messages.said(self._serde, row)
                    batch.append((row, encoding.passages(said.text, said.role) if said else []))
            vectors = self._embedded([passages or ["…"] for _, passages in batch])
            given = [
                (row["position"], row["id"], own or b"") for (row, _), own in zip(batch, vectors, strict=True)
            ]

            def save(connection: Connection, _: rows.ThreadRow | None) -> None:
                queries.give_vectors(connection, thread_id, self._embedder(connection), given)

            if batch:
                rows.locked(self._database, thread_id, save, "conversations")
            return bool(batch)

    def _batch(self, thread_id: str, wanted: Sequence[int]) -> tuple[list[tuple[Utterance, list[str]]], bool]:
        """The first `wanted` messages, each with the passages to embed now, and whether that is all."""
        found = self._database.directly(
            lambda c: queries.leading_up_to(c, thread_id, wanted[0]) + queries.messages(c, thread_id, wanted)
        )
        batch: list[tuple[Utterance, list[str]]] = []
        for said in messages.in_turn(self._serde, found):
            if said.position >= wanted[0]:
                passages = encoding.passages(said.text, said.role)
                batch.append((said, passages if len(passages) <= _AT_ONCE[said.role] else []))
            if sum(len(passages) for _, passages in batch) >= _PASSAGES:
                return batch, said.position == wanted[-1]
        return batch, True

    def _embedded(self, passages: Sequence[Sequence[str]]) -> list[bytes | None]:
        """The packed vectors of each message's passages, or None for one that has none."""
        texts = list(dict.fromkeys(text for own in passages for text in own))
        if not texts:
            return [None] * len(passages)
        embedder = self._index.embedder
        if not self._claimed:
            _ = embedder.fingerprint  # Cached, so that no transaction waits for the model.
            self._database.retrying(lambda connection: embedders.claim(connection, embedder, gently=True))
            self._claimed = True
        vectors, places = embedder.documents(texts), {text: at for at, text in enumerate(texts)}
        return [
            encoding.packed_vectors(vectors[[places[text] for text in own]]) if own else None
            for own in passages
        ]

    def _embedder(self, connection: Connection) -> int:
        """The id of this embedder, which then stays the database's until the transaction ends."""
        self._claimed = False  # If the database's embedder has changed, the next batch finds out in time.
        store_queries.hold_embedder(connection)
        found = embedders.current(connection, self._index.embedder)
        self._claimed = True
        return found

    def _hide_forgotten(self, thread_id: str, thread: Row) -> int:
        claims = self._database.directly(
            lambda c: sources.noted_and_forgotten(c, self._serde, thread["labels"], thread_id)
        )
        return sources.hide_sources(self._index, self._serde, thread_id, claims) if claims else 0

    @contextmanager
    def _alone_with(self, thread_id: str) -> Iterator[None]:
        """Wait for this process's other work on the thread, so that no batch is embedded twice."""
        with self._making:
            lock = self._locks.setdefault(thread_id, threading.Lock())
        if not lock.acquire(blocking=False):
            with aside():
                lock.acquire()
        try:
            yield
        finally:
            lock.release()


class BackgroundIndexer:
    """Indexes in a thread that lives only while there is work. Postgres knows what is left."""

    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database, self._indexer = database, indexer
        self._changed: dict[str, float] = {}
        """By thread id, when this process last saved a message. The oldest comes first."""
        self._sweep_at, self._reported, self._stays = 0.0, 0.0, False
        self._thread: threading.Thread | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()

    def wake(self, thread_id: str | None = None, *, stay: bool = False) -> None:
        """Start, perhaps for a thread that has changed. With `stay`, look for others' work until `close`."""
        with self._lock:
            self._stays |= stay
            if thread_id is not None:
                self._changed.pop(thread_id, None)
                self._changed[thread_id] = time.monotonic()
            if self._thread is None and not self._closed.is_set():
                self._thread = threading.Thread(target=self._work, name="cuaderno-index", daemon=True)
                self._thread.start()
                _at_work.add(self)

    def close(self) -> None:
        """Wait for the batch under way. A model that runs while Python exits can abort the process."""
        self._closed.set()
        if (thread := self._thread) and thread is not threading.current_thread():
            thread.join(_CLOSE_SECONDS)

    def _work(self) -> None:
        pause = QUIET_SECONDS
        while not self._closed.wait(pause):
            try:
                pause = 0 if self._own() or self._sweep() else QUIET_SECONDS / 4
            except Exception as error:  # noqa: BLE001 - such as a hosted embedder's.
                if not self._closed.is_set():
                    log.warning(
                        "Indexing conversations failed with %s; it is tried again.", type(error).__name__
                    )
                pause, self._sweep_at = _FAILURE_SECONDS, 0
            with self._lock:
                if not (self._changed or self._stays or time.monotonic() >= self._sweep_at):
                    self._thread = None
                    return

    def _own(self) -> bool:
        """Index a batch of a thread that this process changed, if one is at rest. False if none is."""
        with self._lock:
            thread_id, changed = next(iter(self._changed.items()), (None, 0))
            if thread_id is None or changed > time.monotonic() - QUIET_SECONDS:
                return False
            del self._changed[thread_id]
        if self._some_of(thread_id):
            with self._lock:
                self._changed.setdefault(thread_id, changed)
        return True

    def _sweep(self) -> bool:
        """Index a batch that others left, from a thread picked by chance, so that processes seldom meet."""
        if time.monotonic() < self._sweep_at:
            return False
        began, directly = time.monotonic(), self._database.directly
        left = directly(lambda c: queries.left_alone(c, _LEFT_SECONDS, 20)) or directly(
            lambda c: queries.unembedded_threads(c, 200)
        )
        if not (left and self._some_of(random.choice(left))):
            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
            return False
        if began > self._reported + _REPORT_SECONDS:
            self._reported = began
            if count := len(directly(lambda c: queries.unfinished(c, None))):
                log.info("Indexing conversations: %s threads to go.", f"{count:,}")
        self._closed.wait(time.monotonic() - began)  # It takes half a core at most.
        return True

    def _some_of(self, thread_id: str) -> bool:
        return self._indexer.add_some(thread_id) > 0 or self._indexer.embed_some(thread_id)


@atexit.register
def _close_all() -> None:
    for each in list(_at_work):
        each.close()


def _next(connection: Connection, thread_id: str) -> tuple[Row | None, list[Row]]:
    """A thread, and the next positions of its transcript that may need indexing."""
    thread = queries.thread(connection, thread_id)
    if not (thread and thread["searchable"] and thread["index_from"] is not None):
        return thread, []
    return thread, queries.next_positions(connection, thread_id, thread, _BATCH)
