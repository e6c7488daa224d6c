"""The Store, as `langgraph_sdk`'s client expects it. Namespaces are relative to the scope."""

from datetime import datetime
from typing import Annotated, Any, Literal

from langgraph.store.base import Item, PutOp
from pydantic import BaseModel, Field, JsonValue

from cuaderno.server.routes import PAGE, Body, TheScope, gated_router

router = gated_router("store", "/store")

Labels = Annotated[list[str], Field(max_length=32)]
Limit = Annotated[int, Field(ge=0, le=PAGE)]


class Key(Body):
    namespace: Labels
    key: str


class Put(Key):
    value: dict[str, JsonValue]
    index: Literal[False] | Annotated[list[str], Field(max_length=32)] | None = None
    ttl: float | None = None
    """In minutes."""


class ItemSearch(Body):
    namespace_prefix: Labels = Field(default_factory=list)
    filter: dict[str, JsonValue] | None = None
    limit: Limit = 10
    offset: int = 0
    query: str | None = None
    refresh_ttl: bool | None = None


class NamespaceSearch(Body):
    prefix: Labels | None = None
    suffix: Labels | None = None
    max_depth: Annotated[int, Field(ge=1, le=1_000)] | None = None
    limit: Limit = 100
    offset: int = 0


class StoreItem(BaseModel):
    namespace: list[str]
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    score: float | None = None


class Items(BaseModel):
    items: list[StoreItem]


class Namespaces(BaseModel):
    namespaces: list[list[str]]


def _found(item: Item) -> StoreItem:
    return StoreItem.model_validate(item.dict())


@router.put("/items", status_code=204)
def put_item(body: Put, scope: TheScope) -> None:
    store = scope.store
    ttl = (store.ttl_config or {}).get("default_ttl") if body.ttl is None else body.ttl
    # `put` would refuse "langgraph" as the first label, which is reserved only at the Store's own root.
    store.batch([PutOp(tuple(body.namespace), body.key, body.value, body.index, ttl)])


@router.get("/items")
def get_item(
    key: str, scope: TheScope, namespace: str = "", refresh_ttl: bool | None = None
) -> StoreItem | None:
    item = scope.store.get(tuple(namespace.split(".")) if namespace else (), key, refresh_ttl=refresh_ttl)
    return None if item is None else _found(item)


@router.delete("/items", status_code=204)
def delete_item(body: Key, scope: TheScope) -> None:
    scope.store.batch([PutOp(tuple(body.namespace), body.key, None)])


@router.post("/items/search")
def search_items(body: ItemSearch, scope: TheScope) -> Items:
    hits = scope.store.search(tuple(body.namespace_prefix), **body.model_dump(exclude={"namespace_prefix"}))
    return Items(items=list(map(_found, hits)))


@router.post("/namespaces")
def list_namespaces(body: NamespaceSearch, scope: TheScope) -> Namespaces:
    found = scope.store.list_namespaces(
        prefix=tuple(body.prefix or ()),
        suffix=tuple(body.suffix or ()),
        max_depth=body.max_depth,
        limit=body.limit,
        offset=body.offset,
    )
    return Namespaces(namespaces=list(map(list, found)))
