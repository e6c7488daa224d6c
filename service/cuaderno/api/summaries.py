"""Where a thread stands, read without the bulk of its transcript or the rest of its state."""

import functools
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import get_args

from cuaderno.agent.parts import Parts
from cuaderno.api import json_forms
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.notebook import channel
from cuaderno.notebook.markdown import parse
from cuaderno.runs.turns import Situation
from cuaderno.threads import inbox, requests, rows, transcript
from cuaderno.threads.status import status_of
from cuaderno.types import Question, Summary, ThreadStatus
from cuaderno.upstream.head import Head
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import INTERRUPT


def read(connection: Connection, serde: Serde, thread_id: str) -> Summary | None:
    """A thread's summary, or None if it doesn't exist or belongs to no scope."""
    if (row := rows.read(connection, thread_id)) is None or row.name is None:
        return None
    head = functools.cache(lambda: Head.read(connection, thread_id, [channel.CHANNEL, INTERRUPT]))
    now = status_of(connection, row, head)
    notebook = parse(inbox.notes_at(connection, serde, thread_id, head()).text)
    steps = [entry.progress for entry in notebook.section("status") if entry.progress]
    pending = []
    if now == "waiting":
        turn = requests.latest_turn(connection, thread_id, inputs=False)
        pending = Situation(serde, turn, head(), row.abandoned, refused=[]).pending
    elif now == "failed" and (latest := head()) and latest.interrupted:
        pending = Situation.read(connection, serde, thread_id).answerable
    return Summary(
        row.name,
        thread_id,
        now,
        row.updated_at,
        row.agent,
        row.error,
        notebook.goal,
        steps.count("done"),
        len(steps),
        [
            Question(each.id, json_forms.value(each.value), json_forms.value(each.response_schema))
            for each in pending
        ],
        row.address.actor.labels,
        row.rewrites,
        None if notebook.goal else transcript.opening(connection, serde, thread_id),
    )


def listed(
    parts: Parts,
    scope: Labels,
    query: str,
    status: str | Collection[str] | None,
    page: slice,
    *,
    descendants: bool,
) -> list[Summary]:
    """A page of the summaries of a scope's threads. A status is known only once the summary is read."""
    statuses = _checked(status)
    found: dict[str, Summary | None] = {}

    def ids(page: slice) -> list[str]:
        return parts.database.retrying(
            lambda connection: rows.ids_matching(
                connection, scope, descendants=descendants, query=query, statuses=statuses, page=page
            )
        )

    def summaries(ids: Iterable[str]) -> Iterator[Summary]:
        for id in ids:
            if id not in found:
                found[id] = parts.database.retrying(functools.partial(read, serde=parts.serde, thread_id=id))
            if summary := found[id]:
                yield summary

    if statuses:
        matching = (each for each in summaries(ids(slice(None))) if each.status in statuses)
        return list(islice(matching, page.start, page.stop))
    while True:
        whole = list(summaries(some := ids(page)))
        # Some may have been deleted since they were listed, and a short page would pass for the last.
        if page.stop is None or len(some) < page.stop - page.start or len(whole) == len(some):
            return whole


def _checked(status: object) -> list[ThreadStatus]:
    given = [] if status is None else status if isinstance(status, list | tuple | set) else [status]
    known: tuple[ThreadStatus, ...] = get_args(ThreadStatus)
    if unknown := [each for each in given if each not in known]:
        raise InvalidInput(f"A thread's status is one of {', '.join(known)}; not {unknown[0]!r:.40}.")
    return [each for each in known if each in given]
