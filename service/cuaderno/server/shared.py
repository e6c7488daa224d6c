"""What routes share: the caller's scope, the thread in the path, and pages."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request, Security
from fastapi.security import APIKeyHeader, HTTPBearer
from pydantic import BaseModel, ConfigDict

from cuaderno.api.scope import Scope
from cuaderno.api.service import Service
from cuaderno.api.thread import Thread

T = TypeVar("T")

PAGE = 1_000
Limit = Annotated[int, Query(ge=1, le=PAGE)]
Offset = Annotated[int, Query(ge=0, le=2**31 - 1)]

# For the schema. The gate has checked the token before any route is reached.
SECURITY = [
    Security(HTTPBearer(auto_error=False)),
    Security(APIKeyHeader(name="x-api-key", auto_error=False)),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_offset: int | None
    """Null on the last page."""


def page_from(rest: Sequence[T], limit: int, offset: int) -> Page[T]:
    """`rest` starts at `offset`, and has over `limit` items if another page follows."""
    return Page(items=list(rest[:limit]), next_offset=offset + limit if len(rest) > limit else None)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def _scope(request: Request, service: TheService) -> Scope:
    token = request.state.token
    return service.memory.scope(*token.scope, role=token.role)


TheScope = Annotated[Scope, Depends(_scope)]


async def _thread(
    name: Annotated[str, Path(description="The thread's name, percent-encoded.")], scope: TheScope
) -> Thread:
    return scope.thread(unquote(name))


TheThread = Annotated[Thread, Depends(_thread)]
