"""A scope's part of the Store, with the everyday methods of LangGraph's `BaseStore`."""

import builtins
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cuaderno_client.core import PAGE
from cuaderno_client.errors import InvalidInput
from cuaderno_client.remote import Remote
from cuaderno_client.steps import Steps, blocking, twin
from cuaderno_client.wire import decoded


@dataclass(frozen=True)
class Item:
    namespace: tuple[str, ...]
    key: str
    value: builtins.dict[str, Any]
    created_at: datetime
    updated_at: datetime
    score: float | None = None
    """From a search with a query; higher is better."""

    def dict(self) -> builtins.dict[str, Any]:
        times = {"created_at": self.created_at.isoformat(), "updated_at": self.updated_at.isoformat()}
        return dataclasses.asdict(self) | times | {"namespace": list(self.namespace)}


class Store:
    """Namespaces are relative to the scope."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    @blocking
    def get(
        self, namespace: tuple[str, ...], key: str, *, refresh_ttl: bool | None = None
    ) -> Steps[Item | None]:
        joined = ".".join(_checked(namespace))
        found = yield from self._remote.get(
            "/store/items", namespace=joined, key=str(key), refresh_ttl=refresh_ttl
        )
        return None if found is None else decoded(Item, found)

    @blocking
    def put(
        self,
        namespace: tuple[str, ...],
        key: str,
        value: Mapping[str, Any],
        index: Literal[False] | list[str] | None = None,
        *,
        ttl: float | None = None,
    ) -> Steps[None]:
        """`ttl` is in minutes; without one, the server's default holds."""
        body = {"namespace": _checked(namespace), "key": str(key), "value": value, "index": index, "ttl": ttl}
        return self._remote.do("PUT", "/store/items", body)

    @blocking
    def delete(self, namespace: tuple[str, ...], key: str) -> Steps[None]:
        return self._remote.do("DELETE", "/store/items", {"namespace": _checked(namespace), "key": str(key)})

    @blocking
    def search(
        self,
        namespace_prefix: tuple[str, ...],
        /,
        *,
        query: str | None = None,
        filter: Mapping[str, Any] | None = None,
        limit: int = 10,
        offset: int = 0,
        refresh_ttl: bool | None = None,
    ) -> Steps[list[Item]]:
        body = {"query": query, "filter": filter, "refresh_ttl": refresh_ttl}
        found = yield from self._pages(
            "items/search", "items", limit, offset, {"namespace_prefix": _checked(namespace_prefix), **body}
        )
        return decoded(list[Item], found)

    @blocking
    def list_namespaces(
        self,
        *,
        prefix: tuple[str, ...] | None = None,
        suffix: tuple[str, ...] | None = None,
        max_depth: int | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> Steps[list[tuple[str, ...]]]:
        body = {"prefix": prefix, "suffix": suffix, "max_depth": max_depth}
        found = yield from self._pages("namespaces", "namespaces", limit, offset, body)
        return decoded(list[tuple[str, ...]], found)

    aget = twin(get)
    aput = twin(put)
    adelete = twin(delete)
    asearch = twin(search)
    alist_namespaces = twin(list_namespaces)

    def _pages(
        self, route: str, key: str, limit: int, offset: int, body: Mapping[str, object]
    ) -> Steps[list[object]]:
        if type(limit) is not int or type(offset) is not int:
            raise InvalidInput(f"limit and offset are whole numbers, not {limit!r:.40} and {offset!r:.40}.")
        found: list[object] = []
        while True:
            span = {"limit": min(PAGE, limit - len(found)), "offset": offset + len(found)}
            answer = yield from self._remote.send("POST", f"/store/{route}", "read", {**body, **span})
            found += (page := decoded(list[object], answer, key))
            if len(page) < PAGE or len(found) == limit:
                return found


def _checked(namespace: Sequence[str]) -> Sequence[str]:
    """A URL joins the labels with full stops, so one that held a stop would name another namespace."""
    if not isinstance(namespace, tuple | list) or not all(
        isinstance(label, str) and label and "." not in label for label in namespace
    ):
        raise InvalidInput(
            f"A namespace is a tuple of labels, none empty or with a full stop; not {namespace!r:.80}."
        )
    return namespace
