"""Requests to one server with one token: their headers, their pages, and when they are sent again."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

import httpx

from cuaderno_client import failures
from cuaderno_client.connections import Answer, Connections
from cuaderno_client.core import BODY_BYTES, PAGE, storable
from cuaderno_client.errors import CuadernoError, DatabaseUnavailable, InvalidInput
from cuaderno_client.failures import OutcomeUnknown, RateLimited, ServerUnavailable
from cuaderno_client.steps import Steps, sleep
from cuaderno_client.wire import decoded, encoded

T = TypeVar("T")

Effect: TypeAlias = Literal["read", "repeatable", "once"]
"""A `repeatable` change does nothing more, and answers the same, when it is sent again."""

_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.25, 8.0, 60.0
_NO_CONTENT = object()
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(repr=False)
    timeout: httpx.Timeout
    retries: int
    connections: Connections
    headers: Mapping[str, str] = field(default_factory=dict)

    def get(self, path: str, **query: object) -> Steps[Any]:
        return self.send("GET", path, "read", query=query)

    def send(
        self,
        method: str,
        path: str,
        effect: Effect,
        body: Mapping[str, object] | bytes | None = None,
        *,
        query: Mapping[str, object] | None = None,
        attempts: "Attempts | None" = None,
    ) -> Steps[Any]:
        """Send a request, again where its `effect` makes that safe, and return the answer's JSON."""
        request, attempts = self.request(method, path, body, query), attempts or Attempts(self, effect)
        while True:
            response = (answer := (yield from self.open(request, attempts))).response
            try:
                yield from answer.read()
                return _NO_CONTENT if response.status_code == 204 else response.json()
            except httpx.RequestError as error:
                yield from attempts.after_silence(error)
            except ValueError:
                raise self.masked(failures.unexpected(response, self.url)) from None

    def do(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes | None = None,
        attempts: "Attempts | None" = None,
    ) -> Steps[None]:
        """Send a repeatable change that has no result."""
        if (yield from self.send(method, path, "repeatable", body, attempts=attempts)) is not _NO_CONTENT:
            raise failures.UnexpectedAnswer(f"{self.url} answered, but not as Cuaderno does.")

    def listed(
        self, shape: type[T], path: str, limit: int | None, by: str = "offset", /, **query: object
    ) -> Steps[list[T]]:
        """Up to `limit` items, or all, page by page. `by` is the argument that says where a page starts."""
        if limit is not None and (type(limit) is not int or limit < 1):
            raise InvalidInput(f"limit is a positive number, not {limit!r:.40}.")
        found: list[T] = []
        while True:
            size = PAGE if limit is None else min(PAGE, limit - len(found))
            page = yield from self.get(path, limit=size, **query)
            found += [decoded(shape, each) for each in decoded(list[object], page, "items")]
            query[by] = decoded(object, page, f"next_{by}")
            if query[by] is None or len(found) == limit:
                return found

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes | None = None,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Request:
        content = encoded(body) if isinstance(body, Mapping) else body
        if content and len(content) > BODY_BYTES:
            raise InvalidInput(f"The request has {len(content):,} bytes; the limit is {BODY_BYTES:,}.")
        ours = {"authorization": f"Bearer {self.token}", "user-agent": "cuaderno-client", **self.headers}
        ours |= {"content-type": "application/json"} if content else {}
        given = {key: storable(v) if isinstance(v, str) else v for key, v in (query or {}).items()}
        try:
            return httpx.Request(
                method,
                self.url + path,
                params={key: value for key, value in given.items() if value is not None},
                headers={**ours, **(headers or {})},
                content=content,
                extensions={"timeout": self.timeout.as_dict()},
            )
        except httpx.InvalidURL as error:
            raise InvalidInput(f"An argument doesn't fit in a URL: {error}.") from None

    def open(self, request: httpx.Request, attempts: "Attempts") -> Steps[Answer]:
        """A successful answer, whose body the caller reads and closes."""
        while True:
            try:
                answer = yield from self.connections.send(request)
                if answer.response.is_success:
                    return answer
                yield from answer.read()
            except httpx.RequestError as error:
                yield from attempts.after_silence(error)
            else:
                yield from attempts.after_refusal(answer.response)

    def masked(self, error: CuadernoError) -> CuadernoError:
        error.args = (str(error).replace(self.token, "<the token>"),)
        return error


class Attempts:
    """After each failure of one request, waits for its next attempt or raises."""

    def __init__(self, remote: Remote, effect: Effect) -> None:
        self._remote, self._effect = remote, effect
        self.failures = 0
        self.in_doubt = False
        """Whether an attempt may have been carried out."""

    def after_silence(self, cause: Exception) -> Steps[None]:
        url, reason = self._remote.url, str(cause).rstrip(".") or type(cause).__name__
        if isinstance(cause, _NEVER_SENT):
            return self._pause(ServerUnavailable(f"Can't reach {url} ({reason}). Is `cuaderno serve` there?"))
        self.in_doubt = True
        if isinstance(cause, httpx.RemoteProtocolError):
            reason = "it broke off, or doesn't speak HTTP"  # The message would quote what it sent.
        return self._pause(ServerUnavailable(f"No whole answer came from {url} ({reason})."))

    def after_refusal(self, response: httpx.Response) -> Steps[None]:
        error = failures.of_answer(response, self._remote.url)
        if not isinstance(error, DatabaseUnavailable | RateLimited):
            raise self._remote.masked(error)
        self.in_doubt |= not isinstance(error, RateLimited)
        return self._pause(error, failures.retry_after(response) or 0)

    def _pause(self, error: CuadernoError, asked: float = 0) -> Steps[None]:
        self.failures += 1
        is_spent = self.failures > self._remote.retries or asked > _LONGEST_RETRY_AFTER
        if is_spent or (self.in_doubt and self._effect == "once"):
            if (
                self.in_doubt
                and self._effect != "read"
                and isinstance(error, ServerUnavailable | RateLimited)
            ):
                error = OutcomeUnknown(f"{error} The change may have been made: look before you repeat it.")
            raise self._remote.masked(error) from None
        backoff = min(_FIRST_PAUSE * 2 ** min(self.failures - 1, 10), _LONGEST_PAUSE)
        yield from sleep(asked + backoff * random.uniform(0.5, 1))
