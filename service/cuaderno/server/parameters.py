"""What routes share: the caller's scope, the thread in the path, and pages."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Header, Path, Query, Request, Security
from fastapi.routing import APIRoute
from fastapi.security import APIKeyHeader, HTTPBearer
from pydantic import AfterValidator, BaseModel, ConfigDict

from cuaderno.api.scope import Scope
from cuaderno.api.service import Service
from cuaderno.api.thread import Thread
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.core.limits import LARGEST_OFFSET

T = TypeVar("T")

PAGE = 1_000
Limit = Annotated[int, Query(ge=1, le=PAGE)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_OFFSET)]
InPath = Annotated[str, AfterValidator(lambda sent: unquote(sent))]
"""Routes match the path as it was sent, so its parts are still percent-encoded."""


async def _acting(
    cuaderno_scope: Annotated[
        str | None,
        Header(description="The whole scope: percent-encoded labels, joined by /. Default: the token's."),
    ] = None,
    cuaderno_role: Annotated[Role | None, Header(description="Default: the token's.")] = None,
) -> None:
    """For the schema. The gate has read these before any route is reached."""


async def _nothing_unknown(request: Request) -> None:
    """An option in the wrong place, such as a `dry_run`, must not go unnoticed."""
    route: APIRoute = request.scope["route"]
    known = [each.alias for each in route.dependant.query_params]
    takes = f"The query may have {', '.join(known)}." if known else "This route takes no query."
    if unknown := sorted(request.query_params.keys() - known):
        raise InvalidInput(f"query.{unknown[0]:.100}: unknown. {takes}")
    if route.body_field is None and b"".join(request.state.body.split()) not in (b"", b"{}", b"null"):
        raise InvalidInput(f"This route takes no body. {takes if known else ''}".strip())


EVERY_ROUTE = [
    # For the schema. The gate has checked the token.
    Security(HTTPBearer(auto_error=False)),
    Security(APIKeyHeader(name="x-api-key", auto_error=False)),
    Depends(_acting),
    Depends(_nothing_unknown),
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


async def _scope(request: Request) -> Scope:
    scope: Scope = request.state.scope
    return scope


TheScope = Annotated[Scope, Depends(_scope)]


async def _thread(
    name: Annotated[str, Path(description="The thread's name, percent-encoded.")], scope: TheScope
) -> Thread:
    # A browser resolves these two in a path, however they are encoded. An encoded name has no bare "=".
    return scope.thread(name[1:] if name in ("=.", "=..") else unquote(name))


TheThread = Annotated[Thread, Depends(_thread)]
