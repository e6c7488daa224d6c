"""Routes for learnings and recall."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from cuaderno.api.service import some_learnings, some_to_review, some_versions
from cuaderno.server.shared import PAGE, Body, Limit, Offset, Page, TheScope, page_from
from cuaderno.types import Forgotten, Kind, Learning, Verdict

router = APIRouter(tags=["learnings"])


class Remember(Body):
    text: str
    kind: Kind = "fact"
    subject: str | None = None
    topic: str | None = None
    verdict: Verdict | None = None
    thread: str | None = None
    at: datetime | None = None


class Recall(Body):
    query: str
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 10
    kind: Kind | None = None
    max_tokens: int | None = None
    thread: str | None = None
    as_of: str | None = None
    """These three are ISO dates or times."""
    since: str | None = None
    until: str | None = None


class Correction(Body):
    text: str
    verdict: Verdict | None = None


@router.post("/learnings")
def remember(body: Remember, scope: TheScope) -> Learning:
    return scope.remember(**dict(body))


@router.post("/recall")
def recall(body: Recall, scope: TheScope) -> Page[Learning]:
    return Page(items=scope.recall(**dict(body)), next_offset=None)


@router.get("/learnings")
def learnings(
    scope: TheScope, kind: Kind | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Learning]:
    return page_from(some_learnings(scope, kind, limit + 1, offset), limit, offset)


@router.get("/learnings/{id}/history")
def history(id: str, scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Learning]:
    return page_from(some_versions(scope, id, limit + 1, offset), limit, offset)


@router.put("/learnings/{id}")
def correct(id: str, body: Correction, scope: TheScope) -> Learning:
    return scope.correct(id, body.text, verdict=body.verdict)


@router.delete("/learnings/{id}")
def forget(id: str, scope: TheScope) -> Forgotten:
    return scope.forget(id)


@router.post("/learnings/{id}/confirm")
def confirm(id: str, scope: TheScope) -> Learning:
    return scope.confirm(id)


@router.get("/review")
def review(scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Learning]:
    return page_from(some_to_review(scope, limit + 1, offset), limit, offset)
