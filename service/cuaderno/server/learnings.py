"""Routes for learnings and recall."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StrictBool

from cuaderno.api.learnings import REVIEW_DAYS
from cuaderno.core.labels import Role
from cuaderno.server.routes import PAGE, Body, InPath, Limit, Offset, Page, TheScope, gated_router, page_from
from cuaderno.types import Consolidation, Count, Dispute, Forgotten, Kind, Learning, Status, Verdict

router = gated_router("learnings")


class Remember(Body):
    text: str
    kind: Kind = "fact"
    subject: str | None = None
    topic: str | None = None
    verdict: Verdict | None = None
    thread: str | None = None
    at: datetime | None = None
    request_id: str | None = None
    """The same one again adds nothing."""


class FileOfNotes(Body):
    content: str
    name: str
    """With the same one again, the learnings follow the file's edits."""
    by: Role | None = None
    topic: str | None = None
    at: datetime | None = None
    dry_run: StrictBool = False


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
    topic: str | None = None
    min_score: float | None = None


class CorrectedText(Body):
    text: str
    verdict: Verdict | None = None


class Confirmation(Body):
    alone: StrictBool = False
    """It replaces the rest of its dispute or pair."""


class Sharing(Body):
    scope: list[str]
    """All the labels of an ancestor that the token reaches."""


@router.post("/learnings")
def remember(body: Remember, scope: TheScope) -> Learning:
    return scope.remember(**dict(body))


@router.post("/learn")
def learn(body: FileOfNotes, scope: TheScope) -> Consolidation:
    """Learn what lasts in a file of notes."""
    return scope.learn(**dict(body))


@router.post("/recall")
def recall(body: Recall, scope: TheScope) -> Page[Learning]:
    return Page(items=scope.recall(**dict(body)), next_offset=None)


@router.get("/learnings")
def learnings(
    scope: TheScope,
    kind: Kind | None = None,
    query: str | None = None,
    status: Status | None = None,
    by: Role | None = None,
    as_of: str | None = None,
    own: bool = True,
    ancestors: bool = False,
    descendants: bool = False,
    newest_first: bool = False,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Learning]:
    found = scope.learnings(
        kind,
        query=query,
        status=status,
        by=by,
        as_of=as_of,
        own=own,
        ancestors=ancestors,
        descendants=descendants,
        newest_first=newest_first,
        limit=limit + 1,
        offset=offset,
    )
    return page_from(found, limit, offset)


@router.get("/counts")
def counts(scope: TheScope, as_of: str | None = None, descendants: bool = False) -> Page[Count]:
    """How many learnings of each sort the scope and its ancestors have."""
    return Page(items=scope.counts(as_of=as_of, descendants=descendants), next_offset=None)


@router.get("/disputes")
def disputes(
    scope: TheScope, descendants: bool = False, limit: Limit = 100, offset: Offset = 0
) -> Page[Dispute]:
    return page_from(scope.disputes(descendants=descendants, limit=limit + 1, offset=offset), limit, offset)


@router.get("/learnings/{id}/history")
def history(id: InPath, scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Learning]:
    return page_from(scope.history(id, limit=limit + 1, offset=offset), limit, offset)


@router.put("/learnings/{id}")
def correct(id: InPath, body: CorrectedText, scope: TheScope) -> Learning:
    return scope.correct(id, body.text, verdict=body.verdict)


@router.delete("/learnings/{id}")
def forget(id: InPath, scope: TheScope) -> Forgotten:
    return scope.forget(id)


@router.post("/learnings/{id}/confirm")
def confirm(id: InPath, scope: TheScope, body: Confirmation | None = None) -> Learning:
    return scope.confirm(id, alone=bool(body and body.alone))


@router.post("/learnings/{id}/restore")
def restore(id: InPath, scope: TheScope) -> Learning:
    return scope.restore(id)


@router.post("/learnings/{id}/share")
def share(id: InPath, body: Sharing, scope: TheScope) -> Learning:
    """Move it up to an ancestor, and return what it is there."""
    return scope.share(id, *body.scope)


@router.get("/review")
def review(
    scope: TheScope, days: float = REVIEW_DAYS, limit: Limit = 100, offset: Offset = 0
) -> Page[Learning]:
    return page_from(scope.review(days=days, limit=limit + 1, offset=offset), limit, offset)
