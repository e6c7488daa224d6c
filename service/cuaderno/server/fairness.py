"""A fair queue of requests, so that no tenant has all of the pool, the threads or the interpreter.

Each tenant has a line, with a few places at work. Its members, such as an app's users, share them evenly.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException

from cuaderno.core.twins import own_aside

AT_WORK = 4
"""How many of a tenant's requests are served at once."""
IN_FLIGHT, TEAM_IN_FLIGHT = 256, 1_024
"""How many may be unanswered, for a member and for a tenant."""
_COMPANY_SECONDS = 10.0
"""For this long after another tenant's request, a tenant starts its own one at a time."""
_HEAD_START_SECONDS = 0.25
"""After this long, a slow request no longer keeps its tenant's next from starting."""
_RETURN_SECONDS = 5.0


@dataclass
class _Member:
    tickets: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_WORK))
    """Only so many of its requests stand in its tenant's line, so another member's is soon served."""
    length: int = 0


@dataclass
class _Line:
    places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_WORK))
    head: asyncio.Lock = field(default_factory=asyncio.Lock)
    members: dict[Hashable, _Member] = field(default_factory=dict)
    length: int = 0


class Place:
    """One request's place in its tenant's line. Only `aside` may be called outside the event loop."""

    def __init__(self, line: _Line, member: _Member) -> None:
        self._line, self._member, self._loop = line, member, asyncio.get_running_loop()
        self._has_ticket = self._has_place = self._ended = False
        self._head_start: asyncio.TimerHandle | None = None

    async def begin(self, *, in_company: bool) -> None:
        """Wait until the request may be served. `in_company` says that other tenants are active."""
        await self._member.tickets.acquire()
        self._has_ticket = True
        if in_company:
            await self._line.head.acquire()
            self._head_start = self._loop.call_later(_HEAD_START_SECONDS, self._let_the_next_start)
        await self._take_a_place()

    def end(self) -> None:
        self._ended = True
        self._leave()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """While the request waits for a lock or for somebody else's model, its tenant's others go on."""
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._leave)
        try:
            yield
        finally:
            # With a bound, since those that have the places may be waiting for something of this one's.
            with suppress(RuntimeError, TimeoutError):
                if not self._ended:
                    asyncio.run_coroutine_threadsafe(self._take_a_place(), self._loop).result(_RETURN_SECONDS)

    async def _take_a_place(self) -> None:
        await self._line.places.acquire()
        if self._has_place or self._ended:
            self._line.places.release()
        else:
            self._has_place = True

    def _leave(self) -> None:
        self._let_the_next_start()
        if self._has_ticket:
            self._has_ticket = False
            self._member.tickets.release()
        if self._has_place:
            self._has_place = False
            self._line.places.release()

    def _let_the_next_start(self) -> None:
        if self._head_start:
            self._head_start.cancel()
            self._head_start = None
            self._line.head.release()


class FairQueue:
    def __init__(self) -> None:
        self._lines: dict[Hashable, _Line] = {}
        self._latest: tuple[Hashable, float] = (None, float("-inf"))
        self._company_until = float("-inf")

    def require_room(self, tenant: Hashable, member: Hashable) -> None:
        if not (line := self._lines.get(tenant)):
            return
        if member in line.members and line.members[member].length >= IN_FLIGHT:
            raise _too_many(f"{IN_FLIGHT} unanswered requests for a scope")
        if line.length >= TEAM_IN_FLIGHT:
            raise _too_many(f"{TEAM_IN_FLIGHT:,} unanswered requests for a tenant")

    @asynccontextmanager
    async def place(self, tenant: Hashable, member: Hashable) -> AsyncIterator[Place]:
        """Wait for a place at work, and keep it to the end of the block or until its `end`."""
        (latest, at), now = self._latest, time.monotonic()
        if latest != tenant and now - at < _COMPANY_SECONDS:
            self._company_until = now + _COMPANY_SECONDS
        self._latest = tenant, now
        line = self._lines.setdefault(tenant, _Line())
        own = line.members.setdefault(member, _Member())
        line.length += 1
        own.length += 1
        place = Place(line, own)
        token = own_aside.set(place.aside)
        try:
            await place.begin(in_company=now < self._company_until)
            yield place
        finally:
            place.end()
            line.length -= 1
            own.length -= 1
            if not own.length:
                del line.members[member]
            if not line.length:
                del self._lines[tenant]
            own_aside.reset(token)


class AtOnce:
    """Counts what outlasts its place in the queue, such as open streams. For the event loop's thread."""

    def __init__(self, what: str) -> None:
        self._what, self._counts = what, Counter[Hashable]()

    @contextmanager
    def one(self, key: Hashable, limit: int, whose: str) -> Iterator[None]:
        if self._counts[key] >= limit:
            raise _too_many(f"{limit:,} {self._what} for {whose}")
        self._counts[key] += 1
        try:
            yield
        finally:
            self._counts[key] -= 1
            if not self._counts[key]:
                del self._counts[key]


def _too_many(limit: str) -> HTTPException:
    return HTTPException(429, f"The limit is {limit}.", {"Retry-After": "2"})
