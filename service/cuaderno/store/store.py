"""The `BaseStore`. docs/store.md lists where it differs from LangGraph's own, and why."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Literal

from langgraph.store.base import (
    NOT_PROVIDED,
    BaseStore,
    GetOp,
    Item,
    NotProvided,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from cuaderno.core.errors import InvalidInput
from cuaderno.core.twins import in_thread, twin
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import Embedder
from cuaderno.store import expiry, identity, namespaces, operations, reading, reindexing, searching
from cuaderno.store.index import Index


class Store(BaseStore):
    """Serves sync and async graphs, from any number of threads and event loops."""

    supports_ttl = True

    def __init__(
        self,
        database: Database,
        embedder: Embedder,
        *,
        index_fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
        reranker: str | None = None,
        fence: Callable[[Connection], None] = lambda _: None,
    ) -> None:
        """`fence` is called in each write's transaction, and raises to refuse it."""
        self._database, self._fence = database, fence
        self._fields = (() if index_fields is None else operations.checked_fields(index_fields)) or ("$",)
        self.ttl_config = operations.checked_ttl(ttl)
        self._index = Index(database, embedder, reranker)
        self._after_reindex: Callable[[], object] = lambda: None
        self._sweeper: expiry.Sweeper | None = None

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the state before the batch, as in LangGraph's stores. The writes are one transaction."""
        ops = list(ops)
        for op in ops:
            operations.check(op)
        drafts = [operations.draft(op, self._fields) for op in ops if isinstance(op, PutOp)]
        vectors = self._index.embed(drafts)
        results = [self._read(op) for op in ops]

        def write(connection: Connection) -> None:
            self._index.write(connection, drafts, vectors)
            self._fence(connection)

        if drafts:
            self._database.retrying(write, "store")
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await in_thread(self.batch, list(ops))

    def compare_and_set(
        self,
        namespace: tuple[str, ...],
        key: str,
        value: Mapping[str, Any] | None,
        *,
        expected: Item | None,
        index: Literal[False] | list[str] | None = None,
        ttl: float | NotProvided | None = NOT_PROVIDED,
    ) -> bool:
        """`put`, but only if nobody has written the item since `expected` was read. Returns whether it did.

        `expected=None` means that there must be no such item, and `value=None` deletes it.
        """
        if not isinstance(expected, Item | None):
            raise InvalidInput(f"`expected` is what `get` returned, not {type(expected).__name__}.")
        minutes = (self.ttl_config or {}).get("default_ttl") if isinstance(ttl, NotProvided) else ttl
        op = PutOp(namespace, str(key), value, index, minutes)
        operations.check(op)
        draft = operations.draft(op, self._fields)
        vectors = self._index.embed([draft])

        def write(connection: Connection) -> bool:
            identity.hold(connection)
            home = namespaces.lock(connection, [draft.namespace])[draft.namespace]
            found = reading.by_key(connection, draft.namespace, draft.key)
            if (found and found.updated_at) != (expected and expected.updated_at):
                namespaces.drop_empty(connection, [home])
                return False
            self._index.write(connection, [draft], vectors)
            self._fence(connection)
            return True

        # After a lost commit, a second try would take this write for somebody else's.
        return self._database.once(write, "store")

    def reindex(self, progress: reindexing.Progress | None = None) -> int:
        """Embed everything with this Store's embedder, make it the database's, and count the items embedded.

        Other processes keep working with the old embedder until the end. Safe to interrupt and call again.
        """
        count = reindexing.reindex(self._database, self._index.embedder, progress)
        self._after_reindex()
        return count

    def sweep_ttl(self) -> int:
        """Delete the expired items, and return how many there were."""
        return expiry.sweep(self._database)

    acompare_and_set = twin(compare_and_set)
    areindex = twin(reindex)
    asweep_ttl = twin(sweep_ttl)

    def start_ttl_sweeper(self, sweep_interval_minutes: float | None = None) -> Future[None]:
        """Sweep in a background thread, every five minutes by default. Cancelling the future stops it."""
        minutes = sweep_interval_minutes or (self.ttl_config or {}).get("sweep_interval_minutes") or 5
        operations.duration(minutes, "sweep_interval_minutes")
        if self._sweeper is None or self._sweeper.ended.done():
            self._sweeper = expiry.Sweeper(self._database, minutes * 60)
        return self._sweeper.ended

    def stop_ttl_sweeper(self, timeout: float | None = None) -> bool:
        """False if a sweep is still under way after `timeout` seconds."""
        return self._sweeper is None or self._sweeper.stop(timeout)

    def setup(self) -> None:
        """For code that was written for `PostgresStore`. Opening Cuaderno has already made the tables."""

    def _read(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            return None
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._database.directly(lambda connection: namespaces.listed(connection, op))

    def _get(self, op: GetOp) -> Item | None:
        row = self._database.directly(lambda connection: reading.by_key(connection, op.namespace, op.key))
        if row is None:
            return None
        if op.refresh_ttl:
            self._refresh([row])
        return Item(
            namespace=op.namespace,
            key=row.key,
            value=row.value,
            created_at=row.created_at,
            updated_at=row.updated_at,
        )

    def _search(self, op: SearchOp) -> list[SearchItem]:
        hits = searching.search(self._index, op)
        if op.refresh_ttl:
            self._refresh([hit.row for hit in hits])
        return [
            SearchItem(
                hit.namespace, hit.row.key, hit.row.value, hit.row.created_at, hit.row.updated_at, hit.score
            )
            for hit in hits
        ]

    def _refresh(self, rows: Sequence[reading.Row]) -> None:
        if expiring := [row for row in rows if row.expires]:
            self._database.retrying(lambda connection: reading.refresh(connection, expiring))
