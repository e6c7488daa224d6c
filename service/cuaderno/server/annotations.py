"""Routes for annotations. An agent's token may add one, and gets 403 from the rest."""

from typing import Literal

from fastapi import APIRouter

from cuaderno.annotations.annotations import Annotation
from cuaderno.server.shared import Body, Limit, Offset, Page, TheScope, TheThread, page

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
def of_thread(thread: TheThread, limit: Limit = 100, offset: Offset = 0) -> Page[Annotation]:
    return page(thread.annotations(), limit, offset)


@router.get("/annotations")
def search(
    scope: TheScope, query: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Annotation]:
    return page(scope.annotations(query), limit, offset)


@router.patch("/annotations/{id}")
def edit(id: str, body: Change, scope: TheScope) -> Annotation:
    return scope.edit_annotation(id, text=body.text, done=body.done)


@router.delete("/annotations/{id}", status_code=204)
def delete(id: str, scope: TheScope) -> None:
    scope.delete_annotation(id)
