"""The `BaseStore`, and one scope's view of it. docs/store.md lists where they differ from LangGraph's own."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, Literal

import numpy as np
import psycopg
from langgraph.store.base import (
    NOT_PROVIDED,
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    NotProvided,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)
from psycopg import sql

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput
from cuaderno.core.labels import Labels, namespace
from cuaderno.core.twins import in_thread, twin
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import Embedder
from cuaderno.store import embedders, operations, queries, ranking, values
from cuaderno.store.index import RERANKED, Index
from cuaderno.store.queries import ItemRow, Namespace, Searched, Where
from cuaderno.store.ranking import Scores
from cuaderno.store.search import SearchResult

log = logging.getLogger(__name__)

_LEARNINGS = ("learnings",)


class Store(BaseStore):
    """The Store of one database. It serves sync and async graphs, from any threads and event loops."""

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
        self._sweeper: _Sweeper | None = None

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the state before the batch, as in LangGraph's stores. The writes are one transaction."""
        ops = list(ops)
        for op in ops:
            operations.check(op)
        writes = [operations.item_write(op, self._fields) for op in ops if isinstance(op, PutOp)]
        vectors = self._index.embed(writes)
        results = [self._read(op) for op in ops]

        def write(connection: Connection) -> None:
            self._index.write(connection, writes, vectors)
            self._fence(connection)

        if writes:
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
        item = operations.item_write(op, self._fields)
        vectors = self._index.embed([item])

        def write(connection: Connection) -> bool:
            queries.hold_embedder(connection)
            home = queries.lock_namespaces(connection, [item.namespace])[item.namespace]
            found = queries.item_by_key(connection, item.namespace, item.key)
            if (found and found.updated_at) != (expected and expected.updated_at):
                queries.drop_empty_namespaces(connection, [home])
                return False
            self._index.write(connection, [item], vectors)
            self._fence(connection)
            return True

        # After a lost commit, a second try would take this write for somebody else's.
        return self._database.once(write, "store")

    def reindex(self, progress: embedders.Progress | None = None) -> int:
        """Embed everything with this Store's embedder, make it the database's, and count the items embedded.

        Other processes keep working with the old embedder until the end. Safe to interrupt and call again.
        """
        count = embedders.reindex(self._database, self._index.embedder, progress)
        self._after_reindex()
        return count

    def sweep_ttl(self) -> int:
        """Delete the expired items, and return how many there were."""
        return sweep(self._database)

    acompare_and_set = twin(compare_and_set)
    areindex = twin(reindex)
    asweep_ttl = twin(sweep_ttl)

    def start_ttl_sweeper(self, sweep_interval_minutes: float | None = None) -> Future[None]:
        """Sweep in a background thread, every five minutes by default. Cancelling the future stops it."""
        minutes = sweep_interval_minutes or (self.ttl_config or {}).get("sweep_interval_minutes") or 5
        operations.duration(minutes, "sweep_interval_minutes")
        if self._sweeper is None or self._sweeper.ended.done():
            self._sweeper = _Sweeper(self._database, minutes * 60)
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
        return self._database.directly(lambda connection: queries.list_namespaces(connection, op))

    def _get(self, op: GetOp) -> Item | None:
        row = self._database.directly(
            lambda connection: queries.item_by_key(connection, op.namespace, op.key)
        )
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
        where, condition = Where(tuple(op.namespace_prefix)), values.filter_condition(op.filter)
        scores: Sequence[float | None]
        if op.query and op.query.strip():
            searched, rows, scores = self._best(where, op.query, condition, op.limit, op.offset)
        else:
            searched, rows = self._database.retrying(partial(_latest, where, condition, op))
            scores = [None] * len(rows)
        if op.refresh_ttl:
            self._refresh(rows)
        homes = searched.by_id
        return [
            SearchItem(homes[row.namespace].labels, row.key, row.value, row.created_at, row.updated_at, score)
            for row, score in zip(rows, scores, strict=True)
        ]

    def _best(
        self, where: Where, text: str, condition: sql.Composable | None, limit: int, offset: int
    ) -> tuple[Searched, list[ItemRow], list[float]]:
        """A page of the items that best match a query, with their scores."""
        index, query = self._index, self._index.ask(text)
        # The same hits are reranked for every page, so that no hit is on two pages or on none.
        reranked = RERANKED if index.reranker and offset < RERANKED else 0

        def read(connection: Connection, found: SearchResult) -> tuple[SearchResult, list[ItemRow], Scores]:
            scores = ranking.total(found.matches.signals())
            places = ranking.best(scores, max(offset + limit, reranked))[0 if reranked else offset :]
            return found, found.rows(connection, places, texts=bool(reranked)), scores[places]

        page = None if condition else index.search_at_once(where, query, read)
        if not page or len(page[1]) < len(page[2]):  # A hit went before it was read.
            page = index.search(where, query, condition, read)
        found, rows, scores = page
        if reranked:
            texts = ["\n".join(row.texts) for row in rows[:reranked]]
            scores[:reranked] += index.rerank(query, texts, found.matches.spread)
            order = np.argsort(-scores, kind="stable")[offset : offset + limit]
            rows, scores = [rows[at] for at in order], scores[order]
        return found.searched, rows, scores.tolist()

    def _refresh(self, rows: Sequence[ItemRow]) -> None:
        if expiring := [row for row in rows if row.expires]:
            self._database.retrying(lambda connection: queries.refresh_ttls(connection, expiring))


class ScopedStore(BaseStore):
    """A view of the Store that holds one scope's items, and reaches nothing else.

    Namespaces are relative to the scope. `("learnings",)` reads its current learnings.
    """

    supports_ttl = True

    def __init__(self, store: Store, labels: Labels) -> None:
        self._store, self._learnings, self.ttl_config = store, namespace(labels), store.ttl_config
        # Beside the scope's learnings and its children, whose labels all start with `s`.
        self._root = (*self._learnings[:-1], "items")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return list(map(self._relative, self._store.batch([self._absolute(op) for op in ops])))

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
        """`put`, but only if nobody has written the item since `expected` was read. Says if it did."""
        self._absolute(PutOp(namespace, str(key), value))
        return self._store.compare_and_set(
            self._inside(namespace), key, value, expected=expected, index=index, ttl=ttl
        )

    acompare_and_set = twin(compare_and_set)

    def _absolute(self, op: Op) -> Op:
        operations.check(op)
        if isinstance(op, PutOp) and op.value is not None and not op.namespace:
            raise operations.InvalidNamespace("A namespace needs at least one label.")
        if isinstance(op, GetOp | PutOp):
            return op._replace(namespace=self._inside(op.namespace))
        if isinstance(op, SearchOp):
            return op._replace(namespace_prefix=self._inside(op.namespace_prefix))
        return self._listing(op)

    def _listing(self, op: ListNamespacesOp) -> ListNamespacesOp:
        given = op.match_conditions or ()
        starts = [tuple(each.path) for each in given if each.match_type == "prefix"]
        ends = [each for each in given if each.match_type == "suffix"]
        # The wildcards keep a suffix from matching the root's own labels.
        starts.append(("*",) * max((len(each.path) for each in ends), default=0))
        return op._replace(
            match_conditions=(*(MatchCondition("prefix", (*self._root, *each)) for each in starts), *ends),
            max_depth=None if op.max_depth is None else min(op.max_depth, 2**30) + len(self._root),
        )

    def _inside(self, labels: Namespace) -> Namespace:
        return self._learnings if tuple(labels) == _LEARNINGS else (*self._root, *labels)

    def _relative(self, found: Any) -> Any:
        if isinstance(found, list):
            return list(map(self._relative, found))
        if isinstance(found, tuple):
            return _LEARNINGS if found == self._learnings else found[len(self._root) :]
        if isinstance(found, Item):
            found.namespace = self._relative(found.namespace)
        return found


def _latest(
    where: Where, condition: sql.Composable | None, op: SearchOp, connection: Connection
) -> tuple[Searched, list[ItemRow]]:
    queries.snapshot(connection)
    searched = queries.find_namespaces(connection, where)
    return searched, queries.latest_items(connection, [*searched.by_id], condition, op.limit, op.offset)


def sweep(database: Database) -> int:
    """Delete the expired items, and count them. Reads already skip them; this frees their room."""
    swept = 0
    while (count := database.retrying(queries.delete_some_expired)) is not None:
        swept += count
    return swept


class _Sweeper:
    """A thread that deletes expired items until it is stopped or the database is closed."""

    def __init__(self, database: Database, seconds: float) -> None:
        self.ended: Future[None] = Future()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(database, seconds), daemon=True)
        self.ended.add_done_callback(lambda _: self._stopping.set())
        self._thread.start()

    def stop(self, timeout: float | None) -> bool:
        self._stopping.set()
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def _run(self, database: Database, seconds: float) -> None:
        while not self._stopping.wait(seconds):
            try:
                sweep(database)
            except DatabaseError as error:
                if not isinstance(error, DatabaseUnavailable) and not isinstance(
                    error.__cause__, psycopg.Error
                ):
                    break  # Postgres had no part in it: the database was closed.
                log.warning("Expired items will be swept later: %s", error)
        if self.ended.set_running_or_notify_cancel():
            self.ended.set_result(None)
