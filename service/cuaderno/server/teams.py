"""Routes for a scope as a whole and for tokens. All but `/me` and `/toolkit` need a `descendants` token."""

import tempfile
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Annotated, BinaryIO, cast

from fastapi import Depends, Request
from pydantic import BaseModel, StrictBool
from starlette.responses import StreamingResponse

from cuaderno.core.labels import Labels, Role
from cuaderno.server.fairness import AtOnce
from cuaderno.server.routes import Body, InPath, Limit, Offset, Page, TheScope, gated_router, page_from
from cuaderno.types import Erased, NewToken, Token, Toolkit

router = gated_router("teams")
own = gated_router("access")
"""The one route that a server of MCP alone has too."""

EXPORTS = 4
_CHUNK_BYTES = 256 * 1024
_exports = AtOnce("exports under way")


class Child(BaseModel):
    labels: Labels


class TokenRequest(Body):
    role: Role = "agent"
    name: str | None = None
    days: float | None = None
    """It ends with the token that makes it at the latest."""
    descendants: StrictBool = False


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


@own.get("/me")
async def me(request: Request) -> Token:
    """The token that was sent."""
    token: Token = request.state.grant.token
    return token


@router.get("/toolkit")
def toolkit(scope: TheScope, language: str = "en") -> Toolkit:
    """What to tell a model that keeps a notebook, and how to describe its tools."""
    return scope.toolkit(language)


@router.get("/scopes")
def scopes(scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Child]:
    """The scope's children that hold anything."""
    found = scope.scopes(limit=limit + 1, offset=offset)
    return page_from([Child(labels=each.labels) for each in found], limit, offset)


@router.delete("/scope")
def erase(scope: TheScope) -> Erased:
    """Remove the scope and all under it, with their tokens."""
    return scope.erase()


async def _spool(request: Request) -> AsyncIterator[BinaryIO]:
    """A file, so that a client that reads slowly keeps no connection to the database."""
    with _exports.one(request.state.grant.tenant, EXPORTS, "a tenant"), tempfile.TemporaryFile() as file:
        yield cast(BinaryIO, file)


@router.get("/export", response_class=JsonLines)
def export(scope: TheScope, file: Annotated[BinaryIO, Depends(_spool)]) -> JsonLines:
    """The scope and all under it, as `cuaderno export` writes it."""
    scope.export(file)
    size = file.tell()
    file.seek(0)
    chunks: Iterator[bytes] = iter(partial(file.read, _CHUNK_BYTES), b"")
    return JsonLines(chunks, headers={"Content-Length": str(size)})


@router.get("/tokens")
def tokens(scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Token]:
    """In and under the scope, those that this token led to, and those that reach less than it does."""
    return page_from(scope.tokens(limit=limit + 1, offset=offset), limit, offset)


@router.post("/tokens")
def create_token(body: TokenRequest, scope: TheScope) -> NewToken:
    """Make a token for the scope that the request acts in."""
    return scope.create_token(**dict(body))


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(id: InPath, scope: TheScope) -> None:
    scope.revoke_token(id)
