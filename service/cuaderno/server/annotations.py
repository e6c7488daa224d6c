"""Routes for annotations. An agent's token may add one, and gets 403 from the rest."""

from typing import Literal

from fastapi import APIRouter

from cuaderno.server.shared import Body, InPath, Limit, Offset, Page, TheScope, TheThread, page_from
from cuaderno.types import Annotation

router = APIRouter(tags=["annotations"])


class NewAnnotation(Body):
    text: str
    message_id: str | None = None
    origin: Literal["api", "web"] = "api"
    id: str | None = None
    """The same one again adds nothing."""


class Change(Body):
    text: str | None = None
    done: bool | None = None


@router.post("/threads/{name}/annotations")
def annotate(body: NewAnnotation, thread: TheThread) -> Annotation:
    return thread.annotate(**dict(body))


@router.get("/threads/{name}/annotations")
def thread_annotations(
    thread: TheThread, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page_from(thread.annotations(query, limit=limit + 1, offset=offset), limit, offset)


@router.get("/annotations")
def annotations(
    scope: TheScope, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page_from(scope.annotations(query, limit=limit + 1, offset=offset), limit, offset)


@router.patch("/annotations/{id}")
def edit_annotation(id: InPath, body: Change, scope: TheScope) -> Annotation:
    return scope.edit_annotation(id, text=body.text, done=body.done)


@router.delete("/annotations/{id}", status_code=204)
def delete_annotation(id: InPath, scope: TheScope) -> None:
    scope.delete_annotation(id)
