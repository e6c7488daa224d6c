"""The application: routes, MCP, health, and how errors become statuses."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from langgraph.store.base import InvalidNamespaceError
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.responses import JSONResponse

from cuaderno.access.tokens import Token
from cuaderno.api.memory import Cuaderno
from cuaderno.api.service import Service
from cuaderno.core import errors
from cuaderno.integrations.mcp import mcp_server
from cuaderno.server import (
    annotations,
    consolidation,
    conversations,
    events,
    learnings,
    pages,
    store,
    threads,
)
from cuaderno.server.coalescing import Coalesced
from cuaderno.server.gate import Gate, busy, refusal, unavailable
from cuaderno.server.shared import SECURITY

_STATUSES = {
    errors.InvalidInput: 422,
    InvalidNamespaceError: 422,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.ThreadBusy: 409,
    errors.Conflict: 409,
    errors.Cancelled: 409,
    errors.UnreadableState: 409,
    errors.ModelError: 503,
}
_THREADS = 2_048
"""Turns bound how many are at work. The rest only wait, for a lock or for a model."""
_READY_SECONDS = 5


class Problem(BaseModel):
    detail: str


def create_app(memory: Cuaderno, *, per_minute: int, only_mcp: bool = False) -> FastAPI:
    service = Service(memory)
    mcp = mcp_server(memory, lambda context: context.request_context.request.state.token.scope)  # type: ignore[union-attr]
    # Stateless, so that any server can take any request. Given a token, the Host header needs no check.
    mcp_app = mcp.streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=service.warm_up, daemon=True).start()
        limiter = anyio.to_thread.current_default_thread_limiter()
        limiter.total_tokens = max(limiter.total_tokens, _THREADS)
        async with mcp.session_manager.run():
            yield

    # FastAPI's pages for the docs load scripts from a CDN, and its telemetry holds paths and messages.
    app = FastAPI(
        title="Cuaderno",
        version=version("cuaderno"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "operation_spans": False, "logs": False},
    )
    app.state.service = service
    app.add_middleware(Gate, service=service, per_minute=per_minute)
    app.router.routes.extend(mcp_app.routes)
    problems: dict[int | str, dict[str, Any]] = {status: {"model": Problem} for status in ("4XX", 422, 503)}
    for module in (
        () if only_mcp else (learnings, conversations, threads, consolidation, events, annotations, store)
    ):
        app.include_router(module.router, dependencies=SECURITY, responses=problems)
    if not only_mcp:
        app.include_router(pages.router)
    for kind in (*_STATUSES, errors.DatabaseUnavailable, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.get("/me", tags=["access"], dependencies=SECURITY, responses=problems)
    async def me(request: Request) -> Token:
        """The scope and role of the token that was sent."""
        token: Token = request.state.token
        return token

    @app.get("/healthz", tags=["health"])
    async def healthz() -> Problem:
        """The process lives."""
        return Problem(detail="alive")

    probe = Coalesced(service.problem)

    @app.get("/readyz", tags=["health"], response_model=Problem, responses={503: {"model": Problem}})
    async def readyz() -> Any:
        """The database answers, and the embedder is loaded."""
        try:
            problem = await asyncio.wait_for(probe(), _READY_SECONDS)
        except TimeoutError:
            problem = "The database doesn't answer."
        return refusal(503, problem) if problem else Problem(detail="ready")

    return app


async def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, errors.DatabaseBusy):
        return busy()
    if isinstance(error, errors.DatabaseUnavailable):
        return unavailable()  # Its own message names our host.
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes) and "json" not in request.headers.get("content-type", ""):
            return refusal(422, "Send the body as JSON, with the header Content-Type: application/json.")
        problems = (f"{'.'.join(map(str, each['loc'])):.100}: {each['msg']}" for each in error.errors()[:5])
        return refusal(422, "; ".join(problems))
    return refusal(next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error))
