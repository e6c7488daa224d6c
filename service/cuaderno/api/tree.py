"""A scope together with the scopes under it: listing its children, and erasing them all."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from langgraph.store.base import SearchOp

from cuaderno.access import tokens
from cuaderno.access.grants import Grant
from cuaderno.agent.parts import Parts
from cuaderno.core import labels
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.store import namespaces, operations
from cuaderno.threads import rows
from cuaderno.types import Erased


def children(parts: Parts, scope: Labels, limit: int | None, offset: int) -> list[Labels]:
    """Every learning is an item too, so the Store's namespaces tell of both."""

    def read(connection: Connection) -> set[str]:
        below = namespaces.next_labels(connection, labels.namespace(scope)[:-1])
        return {each[1:] for each in below if each.startswith("s")} | rows.next_labels(connection, scope)

    found = sorted(labels.from_path(f"{each}/") for each in parts.database.directly(read))
    return [(*scope, *each) for each in found[offset:][:limit]]


def erase(parts: Parts, scope: Labels, further: Sequence[Sequence[str]], by: Grant | None) -> Erased:
    prefixes, database = list(map(_checked, further)), parts.database
    # The caller's token goes last, so that it can repeat a call that was interrupted.
    ended, threads = tokens.erase(database, scope, by.chain if by else ()), 0
    # Threads go first, so that none finishes into the emptied scope. Each has a transaction of its own.
    while ids := database.retrying(lambda connection: rows.ids_under(connection, scope)):
        for thread_id in ids:
            parts.checkpointer.delete_thread(thread_id)
        threads += len(ids)
    erased = parts.learnings.erase(scope)
    items = sum(database.retrying(partial(namespaces.erase, prefix=each), "erase") for each in prefixes)
    parts.conversations.erase(scope)
    ended += tokens.erase(database, scope)
    return replace(erased, threads=threads, items=erased.items + items, tokens=ended)


def _checked(prefix: Sequence[str]) -> namespaces.Namespace:
    operations.check(SearchOp(prefix))  # type: ignore[arg-type]
    if not prefix or prefix[0] == "cuaderno":
        raise InvalidInput(
            f"A further namespace has labels, and doesn't start with 'cuaderno'; not {prefix!r:.80}. "
            "Nothing was erased."
        )
    return tuple(prefix)
