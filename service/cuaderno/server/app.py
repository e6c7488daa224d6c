"""The application: the routes, MCP, the web page and the health checks, behind the gate."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import anyio.to_thread
from fastapi import FastAPI, Request
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.responses import FileResponse

from cuaderno.api.memory import Cuaderno
from cuaderno.api.service import Service
from cuaderno.core.errors import CuadernoError
from cuaderno.core.labels import Role
from cuaderno.integrations.mcp import mcp_server
from cuaderno.server import conversations, learnings, refusals, store, teams, threads
from cuaderno.server.gate import Coalesced, Gate
from cuaderno.server.refusals import Problem

_THREADS = 4_096
"""The fair queue bounds how many are at work. The rest only wait, for a lock or for a model."""
_READY_SECONDS = 5

_WEB = Path(__file__).parent / "web"
_WEB_FILES = {"/": _WEB / "index.html"} | {
    f"/web/{file.relative_to(_WEB).as_posix()}": file for file in _WEB.rglob("*") if file.is_file()
}
_WEB_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_OPEN_PATHS = frozenset({"/healthz", "/readyz", "/openapi.json", *_WEB_FILES})
"""These need no token, since they hold no data."""


class Health(BaseModel):
    detail: str


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """With the headers that the gate reads. As dependencies of the routes, they would be read twice."""
        if self.openapi_schema:
            return self.openapi_schema
        schema = super().openapi()
        schema["components"]["securitySchemes"] = ways = {
            "HTTPBearer": {"type": "http", "scheme": "bearer"},
            "APIKeyHeader": {"type": "apiKey", "in": "header", "name": "x-api-key"},
        }
        about_scope = "The whole scope: percent-encoded labels, joined by /. Default: the token's."
        headers = [
            {"name": name, "in": "header", "required": False, "schema": values, "description": about}
            for name, values, about in (
                ("cuaderno-scope", {"type": "string"}, about_scope),
                ("cuaderno-role", {"type": "string", "enum": [*get_args(Role)]}, "Default: the token's."),
            )
        ]
        for path in schema["paths"].keys() - _OPEN_PATHS:
            for operation in schema["paths"][path].values():
                operation["security"] = [{name: []} for name in ways]
                operation.setdefault("parameters", []).extend(headers)
        return schema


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
    app = _App(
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
    app.add_middleware(Gate, service=service, per_minute=per_minute, open_paths=_OPEN_PATHS)
    app.router.routes.extend(mcp_app.routes)
    app.include_router(teams.own)
    if not only_mcp:
        for module in (learnings, conversations, threads, store, teams):
            app.include_router(module.router)
        app.include_router(conversations.annotations_router)
        for path in _WEB_FILES:
            app.add_api_route(path, _web_file, include_in_schema=False)
    for kind in refusals.EXPLAINED:
        app.add_exception_handler(kind, refusals.explain)

    @app.get("/healthz", tags=["health"])
    async def healthz() -> Health:
        """The process lives."""
        return Health(detail="alive")

    probe = Coalesced(service.require_ready)

    @app.get("/readyz", tags=["health"], response_model=Health, responses={503: {"model": Problem}})
    async def readyz() -> Any:
        """The database answers, and the embedder is loaded."""
        try:
            await asyncio.wait_for(probe(), _READY_SECONDS)
        except TimeoutError:
            return refusals.refusal(503, "The database doesn't answer.", error="DatabaseUnavailable")
        except CuadernoError as error:
            return refusals.refusal(503, str(error), error=type(error).__name__)
        return Health(detail="ready")

    return app


async def _web_file(request: Request) -> FileResponse:
    """The page sends its token in a header and sets no cookie, so no other site can act in its name."""
    return FileResponse(_WEB_FILES[request.url.path], headers=_WEB_HEADERS)
