"""A view of the Store that holds one scope's items, and reaches nothing else."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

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
    SearchOp,
)

from cuaderno.core.labels import Labels, namespace
from cuaderno.core.twins import in_thread, twin
from cuaderno.store import operations
from cuaderno.store.namespaces import Namespace
from cuaderno.store.store import Store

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
