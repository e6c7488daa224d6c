"""Routes for what was said in conversations: searching it, opting out of that, and annotating it."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field, StrictBool

from cuaderno.server.routes import (
    PAGE,
    Body,
    InPath,
    Limit,
    Offset,
    Page,
    TheScope,
    TheThread,
    gated_router,
    page_from,
)
from cuaderno.types import Annotation, Hit

router = gated_router("conversations")
annotations_router = gated_router("annotations")
"""An agent's token may add an annotation, and gets 403 from the rest."""


class MessageSearch(Body):
    query: str
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 10
    since: str | None = None
    """These two are ISO dates or times."""
    until: str | None = None


class Searchable(Body):
    searchable: StrictBool


class NewAnnotation(Body):
    text: str
    message_id: str | None = None
    origin: Literal["api", "web"] = "api"
    id: str | None = None
    """The same one again adds nothing."""


class AnnotationChange(Body):
    text: str | None = None
    done: bool | None = None


@router.post("/search")
def search(body: MessageSearch, scope: TheScope) -> Page[Hit]:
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


@annotations_router.post("/threads/{name}/annotations")
def annotate(body: NewAnnotation, thread: TheThread) -> Annotation:
    return thread.annotate(**dict(body))


@annotations_router.get("/threads/{name}/annotations")
def thread_annotations(
    thread: TheThread, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page_from(thread.annotations(query, limit=limit + 1, offset=offset), limit, offset)


@annotations_router.get("/annotations")
def annotations(
    scope: TheScope, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page_from(scope.annotations(query, limit=limit + 1, offset=offset), limit, offset)


@annotations_router.patch("/annotations/{id}")
def edit_annotation(id: InPath, body: AnnotationChange, scope: TheScope) -> Annotation:
    return scope.edit_annotation(id, text=body.text, done=body.done)


@annotations_router.delete("/annotations/{id}", status_code=204)
def delete_annotation(id: InPath, scope: TheScope) -> None:
    scope.delete_annotation(id)
