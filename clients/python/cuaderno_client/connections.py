"""The pools of connections: one for each process, and one for each event loop."""

import asyncio
import functools
import os
import ssl
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from typing import Any

import httpx

from cuaderno_client.steps import Steps, Wait

# Shorter than the server's five seconds, so that no request meets a connection that is being closed.
_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=3)


class Connections:
    def __init__(self, verify: ssl.SSLContext | bool) -> None:
        self._verify, self._lock = verify, threading.Lock()
        self._by_process: dict[int, httpx.Client] = {}
        self._by_loop: dict[asyncio.AbstractEventLoop, tuple[httpx.AsyncClient, AsyncGenerator[None]]] = {}

    def send(self, request: httpx.Request) -> Steps["Answer"]:
        """Send a request, and return once the answer's headers have come."""

        async def awaiting() -> httpx.Response:
            return await (await self._of_loop()).send(request, stream=True)

        return Answer((yield Wait(lambda: self._of_process().send(request, stream=True), awaiting)))

    def close(self) -> None:
        if pool := self._by_process.pop(os.getpid(), None):
            pool.close()

    async def aclose(self) -> None:
        self.close()
        if found := self._by_loop.get(asyncio.get_running_loop()):
            await found[1].aclose()

    @functools.cached_property
    def _options(self) -> dict[str, Any]:
        return {"verify": httpx.create_ssl_context(self._verify), "limits": _LIMITS}

    def _of_process(self) -> httpx.Client:
        """This process's pool. A forked child that shared its parent's sockets would read its answers."""
        if (pool := self._by_process.get(os.getpid())) is None:
            with self._lock:
                if (pool := self._by_process.get(os.getpid())) is None:
                    pool = self._by_process[os.getpid()] = httpx.Client(**self._options)
        return pool

    async def _of_loop(self) -> httpx.AsyncClient:
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            for closed in [each for each in list(self._by_loop) if each.is_closed()]:
                self._by_loop.pop(closed, None)
            pool = httpx.AsyncClient(**self._options)
            self._by_loop[loop] = pool, (keeper := self._keep(loop, pool))
            await anext(keeper)
        return self._by_loop[loop][0]

    async def _keep(self, loop: asyncio.AbstractEventLoop, pool: httpx.AsyncClient) -> AsyncGenerator[None]:
        """A loop closes its async generators as it ends, and so its pool."""
        try:
            yield
        finally:
            self._by_loop.pop(loop, None)
            await pool.aclose()


class Answer:
    """A response whose body is still to be read, whole or piece by piece."""

    def __init__(self, response: httpx.Response) -> None:
        self.response = response

    @functools.cached_property
    def _pieces(self) -> Iterator[bytes]:
        return self.response.iter_bytes()

    @functools.cached_property
    def _apieces(self) -> AsyncIterator[bytes]:
        return self.response.aiter_bytes()

    def read(self) -> Steps[None]:
        try:
            yield Wait(self.response.read, self.response.aread)
        finally:
            yield from self.close()

    def piece(self) -> Steps[bytes]:
        """The body's next piece, which is empty at the end."""
        found: bytes = yield Wait(lambda: next(self._pieces, b""), lambda: anext(self._apieces, b""))
        return found

    def close(self) -> Steps[None]:
        yield Wait(self.response.close, self.response.aclose)
