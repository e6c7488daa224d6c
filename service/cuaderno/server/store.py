"""The Store, as `langgraph_sdk`'s client expects it. Namespaces are relative to the token's scope."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from langgraph.store.base import NOT_PROVIDED, Item
from pydantic import BaseModel, Field, JsonValue

from cuaderno.api.scope import Scope
from cuaderno.core.errors import InvalidInput
from cuaderno.server.shared import PAGE, TheScope, TheService

router = APIRouter(prefix="/store", tags=["store"])

Labels = Annotated[list[str], Field(max_length=32)]
Limit = Annotated[int, Field(ge=0, le=PAGE)]


class Key(BaseModel):
    namespace: Labels
    key: str


class Put(Key):
    value: dict[str, JsonValue]
    index: Literal[False] | Annotated[list[str], Field(max_length=32)] | None = None
    ttl: float | None = None
    """In minutes."""


class Search(BaseModel):
    namespace_prefix: Labels = []
    filter: dict[str, JsonValue] | None = None
    limit: Limit = 10
    offset: int = 0
    query: str | None = None
    refresh_ttl: bool | None = None


class Listing(BaseModel):
    prefix: Labels | None = None
    suffix: Labels | None = None
    max_depth: Annotated[int, Field(ge=1, le=1_000)] | None = None
    limit: Limit = 100
    offset: int = 0


class Found(BaseModel):
    namespace: list[str]
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    score: float | None = None


class Items(BaseModel):
    items: list[Found]


class Namespaces(BaseModel):
    namespaces: list[list[str]]


def _root(scope: Scope) -> tuple[str, ...]:
    """Beside the scope's learnings and its children, whose labels all start with `s`."""
    return (*scope.namespace[:-1], "items")


def _checked(labels: Sequence[str]) -> Sequence[str]:
    if any(not label or "." in label for label in labels):
        raise InvalidInput("A namespace's labels can't be empty or hold a full stop.")
    return labels


def _absolute(scope: Scope, labels: Sequence[str]) -> tuple[str, ...]:
    return scope.namespace if list(labels) == ["learnings"] else (*_root(scope), *_checked(labels))


def _found(scope: Scope, item: Item) -> Found:
    relative = ["learnings"] if item.namespace == scope.namespace else item.namespace[len(_root(scope)) :]
    return Found.model_validate(item.dict() | {"namespace": relative})


@router.put("/items", status_code=204)
def put_item(body: Put, scope: TheScope, service: TheService) -> None:
    if not body.namespace:
        raise InvalidInput("A namespace needs at least one label.")
    ttl = NOT_PROVIDED if body.ttl is None else body.ttl
    service.memory.store.put(_absolute(scope, body.namespace), body.key, body.value, body.index, ttl=ttl)


@router.get("/items")
def get_item(
    key: str, scope: TheScope, service: TheService, namespace: str = "", refresh_ttl: bool | None = None
) -> Found | None:
    labels = namespace.split(".") if namespace else []
    item = service.memory.store.get(_absolute(scope, labels), key, refresh_ttl=refresh_ttl)
    return None if item is None else _found(scope, item)


@router.delete("/items", status_code=204)
def delete_item(body: Key, scope: TheScope, service: TheService) -> None:
    service.memory.store.delete(_absolute(scope, body.namespace), body.key)


@router.post("/items/search")
def search_items(body: Search, scope: TheScope, service: TheService) -> Items:
    options = body.model_dump(exclude={"namespace_prefix"})
    hits = service.memory.store.search(_absolute(scope, body.namespace_prefix), **options)
    return Items(items=[_found(scope, hit) for hit in hits])


@router.post("/namespaces")
def list_namespaces(body: Listing, scope: TheScope, service: TheService) -> Namespaces:
    root, suffix = _root(scope), _checked(body.suffix or [])
    # The wildcards keep a suffix from matching the root's own labels.
    prefix = [*_checked(body.prefix or []), *["*"] * (len(suffix) - len(body.prefix or []))]
    found = service.memory.store.list_namespaces(
        prefix=(*root, *prefix),
        suffix=tuple(suffix),
        max_depth=body.max_depth and body.max_depth + len(root),
        limit=body.limit,
        offset=body.offset,
    )
    return Namespaces(namespaces=[list(namespace[len(root) :]) for namespace in found])
