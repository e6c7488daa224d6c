"""The application: routes, MCP, health, and how errors become statuses."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel

from cuaderno.api.memory import Cuaderno
from cuaderno.api.service import Service
from cuaderno.integrations.mcp import mcp_server
from cuaderno.server import conversations, learnings, pages, refusals, store, teams, threads
from cuaderno.server.gate import Coalesced, Gate
from cuaderno.server.parameters import EVERY_ROUTE
from cuaderno.server.refusals import Problem

_THREADS = 4_096
"""Turns bound how many are at work. The rest only wait, for a lock or for a model."""
_READY_SECONDS = 5


class Health(BaseModel):
    detail: str


def create_app(memory: Cuaderno, *, per_minute: int, only_mcp: bool = False) -> FastAPI:
    service = Service(memory)
    mcp = mcp_server(memory, lambda context: context.request_context.request.state.scope.labels)  # type: ignore[union-attr]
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
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "operation_spans": False, "logs": False},
    )
    app.state.service = service
    app.add_middleware(Gate, service=service, per_minute=per_minute)
    app.router.routes.extend(mcp_app.routes)
    problems: dict[int | str, dict[str, Any]] = {status: {"model": Problem} for status in ("4XX", 422, 503)}
    data = [learnings.router, conversations.router, threads.router, threads.events_router]
    data += [conversations.annotations_router, store.router, teams.router]
    for router in [teams.own, *(() if only_mcp else data)]:
        app.include_router(router, dependencies=EVERY_ROUTE, responses=problems)
    if not only_mcp:
        app.include_router(pages.router)
    for kind in refusals.EXPLAINED:
        app.add_exception_handler(kind, refusals.explain)

    @app.get("/healthz", tags=["health"])
    async def healthz() -> Health:
        """The process lives."""
        return Health(detail="alive")

    probe = Coalesced(service.problem)

    @app.get("/readyz", tags=["health"], response_model=Health, responses={503: {"model": Problem}})
    async def readyz() -> Any:
        """The database answers, and the embedder is loaded."""
        try:
            problem = await asyncio.wait_for(probe(), _READY_SECONDS)
        except TimeoutError:
            problem = "The database doesn't answer."
        if problem is None:
            return Health(detail="ready")
        return refusals.refusal(
            503, problem, error="DatabaseUnavailable" if "database" in problem else "ModelError"
        )

    return app
