"""Commands that keep running: serve, worker and mcp. They log one JSON object a line, on standard error."""

import json
import logging
import os
import signal
import socket
import sys
import threading
import traceback
import webbrowser
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

import cuaderno
from cuaderno.cli.options import DEFAULT_SCOPE, ScopeOption, labels_of
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor

if TYPE_CHECKING:
    from cuaderno import Cuaderno

log = logging.getLogger(__name__)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
MetricsPort = Annotated[
    int | None, typer.Option(min=1, max=65_535, help="Serve Prometheus metrics there, with no token.")
]
ConsolidateIdle = Annotated[
    str, typer.Option(metavar="MINUTES", help="Consolidate threads that have been idle for so long, or off.")
]
_IDLE_MINUTES = "10"
_LOOPBACK = "127.0.0.1"
_PER_MINUTE = 12_000


def serve(
    port: Annotated[int, typer.Option(min=0, max=65_535)] = 8000,
    host: Host = _LOOPBACK,
    rate_limit: Annotated[
        int, typer.Option(min=1, help="Requests a minute for a token in one scope.")
    ] = _PER_MINUTE,
    metrics_port: MetricsPort = None,
    browse: Annotated[bool, typer.Option("--open", help="Open the web page, signed in to --scope.")] = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    descendants: Annotated[
        bool, typer.Option("--descendants", help="With --open: also to the scopes under it.")
    ] = False,
    consolidate_idle: ConsolidateIdle = _IDLE_MINUTES,
) -> None:
    """Serve the web page, the HTTP API, and MCP at /mcp. Each request for data needs a token."""
    actor = Actor(labels_of(scope))
    with _open(host, metrics_port, _age(consolidate_idle)) as memory, _bind(host, port) as listener:
        if browse:
            _browse(listener, actor, descendants)
        _listen(memory, listener, rate_limit, only_mcp=False)


def worker(
    agent: Annotated[
        list[str] | None, typer.Option(help="NAME=module:factory. May be given several times.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Runs at once.")] = 4,
    attempts: Annotated[int, typer.Option(min=1, max=100, help="Tries of one step before a run fails.")] = 5,
    finish_idle: Annotated[
        float | None, typer.Option(min=0, max=1e7, metavar="MINUTES", help="Finish threads idle for so long.")
    ] = None,
    consolidate_idle: ConsolidateIdle = _IDLE_MINUTES,
    time_limit: Annotated[
        float,
        typer.Option(
            min=0.001, max=1e7, metavar="MINUTES", help="Fail a run that saves no step for so long."
        ),
    ] = 60,
    expire_after: Annotated[
        float | None,
        typer.Option(min=0, max=36_500, metavar="DAYS", help="Delete threads unchanged for so long."),
    ] = None,
    host: Host = _LOOPBACK,
    metrics_port: MetricsPort = None,
) -> None:
    """Run submitted inputs, resume those whose worker died, and keep house. SIGTERM hands runs over."""
    from cuaderno.api.worker import Worker, load_factory

    sys.path.append("")
    factories = dict(map(load_factory, agent or ()))
    with _open(host, metrics_port, _age(consolidate_idle)) as memory:
        running = Worker(
            memory,
            factories,
            concurrency=concurrency,
            max_attempts=attempts,
            finish_idle=None if finish_idle is None else timedelta(minutes=finish_idle),
            time_limit=timedelta(minutes=time_limit),
            expire_after=None if expire_after is None else timedelta(days=expire_after),
        )

        def stop(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # A second signal doesn't wait.
            running.stop()

        signal.signal(signal.SIGTERM, stop)
        signal.signal(signal.SIGINT, stop)
        running.work()
    if running.slots.has_hung_runs:  # Python would wait for their tools' threads before it exits.
        logging.shutdown()
        os._exit(0)


def mcp(
    scope: ScopeOption = DEFAULT_SCOPE,
    thread: Annotated[str, typer.Option(help="The thread of calls that name none.")] = "default",
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="Serve HTTP, where a token gives the scope.")
    ] = None,
    host: Host = _LOOPBACK,
) -> None:
    """Serve notes, recall, remember and finish over MCP, on standard input and output."""
    from cuaderno.integrations.mcp import mcp_server

    labels = labels_of(scope)
    if port is not None:
        with _open(host, None) as memory:
            return _listen(memory, _bind(host, port), _PER_MINUTE, only_mcp=True)

    # A client waits for the list of tools before it does anything, so the first call opens the memory.
    _log_json()
    with ExitStack() as stack:
        lock, open_once = threading.Lock(), cache(lambda: stack.enter_context(_open(host, None)))

        def opened() -> "Cuaderno":
            with lock:
                return open_once()

        mcp_server(opened, lambda _: labels, thread).run()


def _age(minutes: str) -> timedelta | None:
    """The value of `--consolidate-idle`."""
    if minutes.lower() == "off":
        return None
    with suppress(ValueError):
        if 0 <= float(minutes) <= 1e7:
            return timedelta(minutes=float(minutes))
    raise InvalidInput(f"--consolidate-idle is a number of minutes or off, not {minutes!r:.40}.")


def _open(host: str, metrics_port: int | None, consolidate_idle: timedelta | None = None) -> "Cuaderno":
    from cuaderno.api.service import serve_metrics

    _log_json()
    memory = cuaderno.Cuaderno(consolidate_idle=consolidate_idle)
    if metrics_port:
        serve_metrics(memory, host, metrics_port)
    return memory


def _bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InvalidInput(f"Can't listen on {host}:{port}: {error.strerror}") from None
    # Connections inherit it. Without it, an answer's body waits 40 ms for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    log.info("listening", extra={"fields": {"host": host, "port": listener.getsockname()[1]}})
    return listener


def _browse(listener: socket.socket, actor: Actor, descendants: bool) -> None:
    """Print the web page's address with a new token in it, and open it in a browser."""
    from cuaderno.api.admin import create_token

    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::", "::1") else host
    token = create_token(actor, "serve --open", days=0.5, descendants=descendants)
    # After the #, the token is sent to no server and lands in no log.
    url = f"http://{host}:{port}/#token={token.secret}"
    print(url, flush=True)
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _listen(memory: "Cuaderno", listener: socket.socket, per_minute: int, *, only_mcp: bool) -> None:
    import uvicorn

    from cuaderno.server.app import create_app

    app = create_app(memory, per_minute=per_minute, only_mcp=only_mcp)
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries put requests' contents among their arguments, so only their templates are logged.
        ours = record.name.startswith(("cuaderno", "uvicorn"))
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": record.getMessage() if ours else str(record.msg)[:200],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            frames = traceback.extract_tb(record.exc_info[2])
            line |= {
                "error": type(record.exc_info[1]).__name__,
                "where": [f"{f.filename}:{f.lineno}" for f in frames],
            }
        return json.dumps(line)


def _log_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.getLogger("cuaderno").handlers.clear()
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
