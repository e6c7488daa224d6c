"""Keep the messages behind a forgotten learning out of the index, for good."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from cuaderno.conversations import messages, queries
from cuaderno.conversations.behind import Claim
from cuaderno.conversations.messages import Said
from cuaderno.core.errors import UnreadableState
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys
from cuaderno.learnings import queries as learnings
from cuaderno.notebook import channel
from cuaderno.store import ranking, windows
from cuaderno.store.index import Index
from cuaderno.threads import inbox, rows
from cuaderno.upstream.serde import Serde

log = logging.getLogger(__name__)

_PAGE = 500
_EMBEDDED = 500
"""How many of a thread's sentences are compared by meaning: people's before assistants', the latest first."""


def hide_sources(index: Index, serde: Serde, thread_id: str, claims: Sequence[Claim]) -> int:
    """Of a thread that taught these. Returns how many messages it hid."""
    if not (thread := index.database.directly(partial(queries.thread, thread_id=thread_id))):
        return 0
    said = list(messages.in_turn(serde, _transcript(index, thread_id)))
    closeness = np.zeros((len(claims), len(said)))
    if said and thread["searchable"]:  # The embedder may be hosted, and gets nothing of one that opted out.
        try:
            closeness = _closeness(index, claims, said)
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the words still tell.
            log.warning("The embedder failed with %s; hiding by words alone.", type(error).__name__)
    sources = (claim.sources(said, close.tolist()) for claim, close in zip(claims, closeness, strict=True))
    return hide(index, [each for some in sources for each in some])


def hide_repeats(index: Index, serde: Serde, thread_id: str, claims: Sequence[Claim]) -> int:
    """By their words alone, which takes neither the index nor the embedder."""
    said = messages.in_turn(serde, _transcript(index, thread_id))
    return hide(index, (each for each in said if any(claim.is_repeated_in(each.text) for claim in claims)))


def hide(index: Index, said: Iterable[Said]) -> int:
    by_thread: dict[str, set[str]] = {}
    for each in said:
        by_thread.setdefault(each.thread_id, set()).add(each.message_id)

    def in_thread(thread_id: str, connection: Connection, _: rows.Row | None) -> int:
        return queries.hide(connection, thread_id, by_thread[thread_id])

    return sum(rows.locked(index.database, id, partial(in_thread, id), "hide") for id in by_thread)


def noted_and_forgotten(connection: Connection, serde: Serde, labels: Labels, thread_id: str) -> list[Claim]:
    """What its notebook holds and a person forgot, perhaps before an import or an upgrade."""
    if not learnings.has_buried(connection, labels):
        return []
    try:
        entries = channel.parse(inbox.notes(connection, serde, thread_id).text).entries
    except UnreadableState:
        return []
    by_mark = {keys.fingerprint(each.text): each for each in entries}
    marks = {stone["mark"] for stone in learnings.buried(connection, labels, thread_id, by_mark)}
    return [Claim([by_mark[mark].text], by_mark[mark].marks.said) for mark in marks]


def _transcript(index: Index, thread_id: str) -> Iterator[queries.Row]:
    page, after = partial(queries.messages_after, thread_id=thread_id, limit=_PAGE), queries.START
    while found := index.database.directly(partial(page, position=after)):
        yield from found
        after = found[-1]["position"]


def _closeness(index: Index, claims: Sequence[Claim], said: Sequence[Said]) -> ranking.Scores:
    """For each claim, that of each message's closest sentence."""
    order = sorted(range(len(said)), key=lambda at: (said[at].role != "user", -at))
    sentences: list[tuple[int, str]] = []
    for at in order:
        if len(sentences) < _EMBEDDED:
            sentences += [(at, each) for each in windows.spread(windows.sentences(said[at].text), 20)]
    embedder, found = index.embedder, np.zeros((len(claims), len(said)))
    vectors, owners = embedder.documents([text for _, text in sentences]), [at for at, _ in sentences]
    for claim, own in zip(claims, found, strict=True):
        cosines = (vectors @ embedder.documents(claim.texts).T).max(axis=1).astype(float)
        np.maximum.at(own, owners, ranking.closeness(cosines, embedder.baseline))
    return found
