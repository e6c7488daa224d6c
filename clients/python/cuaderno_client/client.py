"""The way in: a server's address and a token."""

import os
import re
import ssl
from typing import Self

import httpx

from cuaderno_client.connections import Connections
from cuaderno_client.core import Role, Token
from cuaderno_client.errors import InvalidInput
from cuaderno_client.failures import Unauthorized
from cuaderno_client.remote import Remote
from cuaderno_client.scope import Scope
from cuaderno_client.steps import Steps, blocking, twin
from cuaderno_client.wire import decoded

_CONNECT_SECONDS = 5.0


class Client:
    """A Cuaderno server, by default that of CUADERNO_URL and CUADERNO_TOKEN. Any thread or loop may use it.

    `timeout` is how many seconds the server may stay silent. `retries` is how often a request is sent again,
    where that is safe. `verify` takes a context for a private CA or a client certificate.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 120.0,
        retries: int = 4,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        if type(retries) is not int or retries < 0:
            raise InvalidInput(f"retries is 0 or more, not {retries!r:.40}.")
        if not isinstance(timeout, int | float) or not 0 < timeout < 1e9:
            raise InvalidInput(f"timeout is a positive number of seconds, not {timeout!r:.40}.")
        self._remote = Remote(
            _checked_url(os.environ.get("CUADERNO_URL") if url is None else url),
            _checked_token(os.environ.get("CUADERNO_TOKEN") if token is None else token),
            httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            retries,
            Connections(verify),
        )

    def __repr__(self) -> str:
        return f"Client({self._remote.url!r})"

    def scope(self, *labels: str, role: Role | None = None) -> Scope:
        """The scope with these whole labels, or with none the token's own. It makes no request.

        The role is the token's, unless `role` narrows it to "agent".
        """
        return Scope(self._remote, labels, role)

    @blocking
    def me(self) -> Steps[Token]:
        """The token's scope, role and reach."""
        return decoded(Token, (yield from self._remote.get("/me")))

    ame = twin(me)

    def close(self) -> None:
        """Close the connections. A later call opens new ones."""
        self._remote.connections.close()

    async def aclose(self) -> None:
        await self._remote.connections.aclose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _checked_url(url: object) -> str:
    """The server's address. Errors don't quote it, since it may hold a password or be the token."""
    if not url:
        raise InvalidInput("Give the server's address, such as http://127.0.0.1:8000, or set CUADERNO_URL.")
    try:
        parsed = httpx.URL(str(url).strip())
        is_valid = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if not is_valid:
        raise InvalidInput(
            "The first argument is the address of `cuaderno serve`, such as http://127.0.0.1:8000. "
            "It starts with http:// or https://, and is not the database's."
        )
    if parsed.userinfo or re.search(r"[?#]|cua_[0-9a-f]{64}", str(parsed)):
        raise InvalidInput(
            "The address can't hold a user, a query or a token. The token is the second argument."
        )
    return str(parsed).rstrip("/")


def _checked_token(token: object) -> str:
    if not token:
        raise Unauthorized("Give a token, or set CUADERNO_TOKEN. `cuaderno token create` makes one.")
    if not isinstance(token, str) or not re.fullmatch(r"cua_[!-~]+", token.strip()):
        raise Unauthorized("That is no token: one starts with cua_, as `cuaderno token create` printed it.")
    return token.strip()
