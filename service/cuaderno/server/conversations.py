"""Routes for searching conversations, and for opting out of that."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field, StrictBool

from cuaderno.server.shared import PAGE, Body, InPath, Page, TheScope, TheThread
from cuaderno.types import Hit

router = APIRouter(tags=["conversations"])


class Search(Body):
    query: str
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 10
    since: str | None = None
    """These two are ISO dates or times."""
    until: str | None = None


class Searchable(Body):
    searchable: StrictBool


@router.post("/search")
def search(body: Search, scope: TheScope) -> Page[Hit]:
    return Page(items=scope.search(**dict(body)), next_offset=None)


@router.get("/search/{ref}")
def around(
    ref: InPath,
    scope: TheScope,
    each_way: Annotated[int, Query(ge=0, le=100)] = 3,
    max_tokens: Annotated[int, Query(ge=1, le=100_000)] = 2_000,
) -> Page[Hit]:
    """The message that a hit's `ref` names, between those said before and after it."""
    return Page(items=scope.around(ref, each_way=each_way, max_tokens=max_tokens), next_offset=None)


@router.get("/searchable")
def scope_searchable(scope: TheScope) -> Searchable:
    return Searchable(searchable=scope.searchable)


@router.put("/searchable", status_code=204)
def set_scope_searchable(body: Searchable, scope: TheScope) -> None:
    scope.set_searchable(body.searchable)


@router.get("/threads/{name}/searchable")
def thread_searchable(thread: TheThread) -> Searchable:
    return Searchable(searchable=thread.searchable)


@router.put("/threads/{name}/searchable", status_code=204)
def set_thread_searchable(body: Searchable, thread: TheThread) -> None:
    thread.set_searchable(body.searchable)
