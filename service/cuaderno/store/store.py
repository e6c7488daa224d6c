"""The `BaseStore`. docs/store.md lists where it differs from LangGraph's own, and why."""

from collections.abc import Iterable, Sequence

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp, TTLConfig

from cuaderno.core.twins import in_thread
from cuaderno.database.pool import Database
from cuaderno.models.embedder import Embedder
from cuaderno.models.reranker import Reranker
from cuaderno.store import namespaces, operations, reading, searching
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
    ) -> None:
        self._database = database
        self._fields = (() if index_fields is None else operations.checked_fields(index_fields)) or ("$",)
        self.ttl_config = operations.checked_ttl(ttl)
        self.index = Index(database, embedder, None if reranker is None else Reranker(reranker))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the state before the batch, as in LangGraph's stores. The writes are one transaction."""
        ops = list(ops)
        for op in ops:
            operations.check(op)
        drafts = [operations.draft(op, self._fields) for op in ops if isinstance(op, PutOp)]
        vectors = self.index.embed(drafts)
        results = [self._read(op) for op in ops]
        if drafts:
            self._database.retrying(lambda connection: self.index.write(connection, drafts, vectors), "store")
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await in_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            return None
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._database.retrying(lambda connection: namespaces.listed(connection, op))

    def _get(self, op: GetOp) -> Item | None:
        row = self._database.retrying(lambda connection: reading.by_key(connection, op.namespace, op.key))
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
        hits = searching.search(self.index, op)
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
