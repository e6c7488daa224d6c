"""Routes for annotations. An agent's token may add one, and gets 403 from the rest."""

from typing import Literal

from fastapi import APIRouter

from cuaderno.annotations.annotations import Annotation
from cuaderno.api.service import some_annotations
from cuaderno.server.shared import Body, Limit, Offset, Page, TheScope, TheThread, page_from

router = APIRouter(tags=["annotations"])


class NewAnnotation(Body):
    text: str
    message_id: str | None = None
    origin: Literal["api", "web"] = "api"


class Change(Body):
    text: str | None = None
    done: bool | None = None


@router.post("/threads/{name}/annotations")
def annotate(body: NewAnnotation, thread: TheThread) -> Annotation:
    return thread.annotate(body.text, message_id=body.message_id, origin=body.origin)


@router.get("/threads/{name}/annotations")
def of_thread(scope: TheScope, thread: TheThread, limit: Limit = 100, offset: Offset = 0) -> Page[Annotation]:
    return page_from(some_annotations(scope, thread, None, limit + 1, offset), limit, offset)


@router.get("/annotations")
def search(
    scope: TheScope, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page_from(some_annotations(scope, None, query, limit + 1, offset), limit, offset)


@router.patch("/annotations/{id}")
def edit(id: str, body: Change, scope: TheScope) -> Annotation:
    return scope.edit_annotation(id, text=body.text, done=body.done)


@router.delete("/annotations/{id}", status_code=204)
def delete(id: str, scope: TheScope) -> None:
    scope.delete_annotation(id)
