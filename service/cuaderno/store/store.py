"""store."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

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

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput
from cuaderno.core.labels import Labels, namespace
from cuaderno.core.twins import in_thread, twin
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import Embedder
from cuaderno.store import embedders, operations, queries, ranking, reindexing, values
from cuaderno.store.index import RERANKED, Index
from cuaderno.store.queries import Namespace
from cuaderno.store.search import SearchResult

# MERGED: store.expiry
# Delete expired items. Reads already skip them; this frees their room.


log = logging.getLogger(__name__)

_BATCH = 1000


def sweep(database: Database) -> int:
    swept = 0
    while (count := database.retrying(_sweep_some)) is not None:
        swept += count
    return swept


def _sweep_some(connection: Connection) -> int | None:
    """None when nothing has expired."""
    expired = f"SELECT namespace, key FROM cuaderno.items WHERE expires_at <= now() {{}} LIMIT {_BATCH}"
    homes = list({row["namespace"] for row in connection.execute(expired.format(""))})
    if not homes:
        return None
    queries.lock_namespace_ids(connection, homes)
    # Again under the locks, since a write may have renewed an item.
    rows = connection.execute(expired.format("AND namespace = ANY(%s::bigint[])"), [homes]).fetchall()
    queries.delete_items(connection, [(row["namespace"], row["key"]) for row in rows])
    queries.drop_empty_namespaces(connection, homes)
    return len(rows)


class _Sweeper:
    """A thread that sweeps until it is stopped or the database is closed."""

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


# MERGED: store.searching
# One `SearchOp`, from its query to its page of hits.


@dataclass(frozen=True)
class _Hit:
    namespace: Namespace
    row: queries.ItemRow
    score: float | None


def search(index: Index, op: SearchOp) -> list[_Hit]:
    prefix, condition = tuple(op.namespace_prefix), values.filter_condition(op.filter)

    def latest(connection: Connection) -> list[_Hit]:
        queries.snapshot(connection)
        searched = queries.namespaces_under(connection, prefix)
        rows = queries.latest_items(connection, searched, condition, op.limit, op.offset)
        return [_Hit(searched.by_id[row.namespace].labels, row, None) for row in rows]

    if not op.query or not op.query.strip():
        return index.database.retrying(latest)
    question = index.ask(op.query)
    # The same hits are reranked for every page, so that no hit is on two pages or on none.
    reranked = RERANKED if index.reranker and op.offset < RERANKED else 0
    start = 0 if reranked else op.offset

    def best(
        connection: Connection, found: SearchResult
    ) -> tuple[SearchResult, list[queries.ItemRow], ranking.Scores]:
        scores = ranking.total(found.matches.signals())
        places = ranking.best(scores, max(op.offset + op.limit, reranked))[start:]
        return found, found.rows(connection, places, texts=bool(reranked)), scores[places]

    found, rows, scores = index.search(
        partial(queries.namespaces_under, prefix=prefix), question, condition, best
    )
    homes, spread = found.searched.by_id, found.matches.spread
    scores[:reranked] += index.rerank(question, ["\n".join(row.texts) for row in rows[:reranked]], spread)
    order = sorted(range(len(rows)), key=lambda place: -scores[place])[op.offset - start :][: op.limit]
    return [_Hit(homes[rows[at].namespace].labels, rows[at], float(scores[at])) for at in order]


# MERGED: store.store
# The `BaseStore`. docs/store.md lists where it differs from LangGraph's own, and why.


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
        self._sweeper: _Sweeper | None = None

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
            embedders.hold(connection)
            home = queries.lock_namespaces(connection, [draft.namespace])[draft.namespace]
            found = queries.item_by_key(connection, draft.namespace, draft.key)
            if (found and found.updated_at) != (expected and expected.updated_at):
                queries.drop_empty_namespaces(connection, [home])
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
        hits = search(self._index, op)
        if op.refresh_ttl:
            self._refresh([hit.row for hit in hits])
        return [
            SearchItem(
                hit.namespace, hit.row.key, hit.row.value, hit.row.created_at, hit.row.updated_at, hit.score
            )
            for hit in hits
        ]

    def _refresh(self, rows: Sequence[queries.ItemRow]) -> None:
        if expiring := [row for row in rows if row.expires]:
            self._database.retrying(lambda connection: queries.refresh_ttls(connection, expiring))


# MERGED: store.scoped
# A view of the Store that holds one scope's items, and reaches nothing else.


_LEARNINGS = ("learnings",)


class ScopedStore(BaseStore):
    """Namespaces are relative to the scope. `("learnings",)` reads its current learnings."""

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
