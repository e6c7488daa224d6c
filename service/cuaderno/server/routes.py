"""What routes are made of: their class, the caller's scope, the thread in the path, bodies and pages."""

import functools
import inspect
from collections.abc import Callable, Coroutine, Sequence
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import unquote

import anyio.to_thread
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import AfterValidator, BaseModel, ConfigDict

from cuaderno.api.scope import Scope
from cuaderno.api.thread import Thread
from cuaderno.core.errors import InvalidInput
from cuaderno.core.limits import LARGEST_OFFSET
from cuaderno.server.refusals import Problem

T = TypeVar("T")

PAGE = 1_000
Limit = Annotated[int, Query(ge=1, le=PAGE)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_OFFSET)]
InPath = Annotated[str, AfterValidator(lambda sent: unquote(sent))]
"""Routes match the path as it was sent, so its parts are still percent-encoded."""


class _Route(APIRoute):
    """A route behind the gate. It refuses what it doesn't take, and leaves the event loop only once."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # FastAPI would send a sync endpoint's result to a second thread, to validate it.
        @functools.wraps(endpoint)
        async def in_a_thread(**arguments: Any) -> Any:
            return await anyio.to_thread.run_sync(functools.partial(endpoint, **arguments))

        is_async = inspect.iscoroutinefunction(endpoint) or inspect.isasyncgenfunction(endpoint)
        super().__init__(path, endpoint if is_async else in_a_thread, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, known = super().get_route_handler(), [each.alias for each in self.dependant.query_params]
        takes = f"The query may have {', '.join(known)}." if known else "This route takes no query."

        async def refusing_the_unknown(request: Request) -> Response:
            """An option in the wrong place, such as a `dry_run`, must not go unnoticed."""
            if unknown := sorted(request.query_params.keys() - known):
                raise InvalidInput(f"query.{unknown[0]:.100}: unknown. {takes}")
            if self.body_field is None and b"".join(request.state.body.split()) not in (b"", b"{}", b"null"):
                raise InvalidInput(f"This route takes no body. {takes if known else ''}".strip())
            return await handle(request)

        return refusing_the_unknown


def gated_router(tag: str, prefix: str = "") -> APIRouter:
    problems: dict[int | str, dict[str, Any]] = {status: {"model": Problem} for status in ("4XX", 422, 503)}
    return APIRouter(prefix=prefix, tags=[tag], route_class=_Route, responses=problems)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_offset: int | None
    """Null on the last page."""


def page_from(rest: Sequence[T], limit: int, offset: int) -> Page[T]:
    """`rest` starts at `offset`, and has over `limit` items if another page follows."""
    return Page(items=list(rest[:limit]), next_offset=offset + limit if len(rest) > limit else None)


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
