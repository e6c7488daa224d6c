"""Find messages in a scope's conversations. A search first indexes what has been said since the last."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np

from cuaderno.conversations import excerpts, messages, queries
from cuaderno.conversations.catalogue import Catalogue, Match
from cuaderno.conversations.index import BackgroundIndexer, Indexer
from cuaderno.conversations.messages import Utterance
from cuaderno.conversations.queries import IndexState
from cuaderno.conversations.sources import DISTINCT, Claim, Outdated
from cuaderno.core.errors import DatabaseError, InvalidInput, NotFound
from cuaderno.core.labels import Labels
from cuaderno.core.settings import read_settings
from cuaderno.core.telemetry import observed
from cuaderno.core.text import normalised
from cuaderno.core.twins import aside
from cuaderno.database.pool import Connection, Database
from cuaderno.language import analyser
from cuaderno.learnings.recall import When
from cuaderno.store import embedders, ranking
from cuaderno.store import queries as store_queries
from cuaderno.store.digests import number
from cuaderno.store.index import Index, checked_query
from cuaderno.store.operations import check_count
from cuaderno.store.search import EmbeddedQuery
from cuaderno.threads.transcript import stored_id
from cuaderno.types import REF, Hit
from cuaderno.upstream.serde import Serde

log = logging.getLogger(__name__)

_HIT_TOKENS, _BRIEFED_TOKENS = 200, 80
_FOR_A_SEARCH, _FOR_A_TURN = 500, 200
"""How many messages are indexed on the spot. A search also waits for all that isn't a backlog."""
_ANSWERS = 32
"""A search embeds the long answers that wait, if they are no more than this."""
_REPEATS, _QUOTING = 200, 20
_MOST_SCOPES = 10_000


@dataclass(frozen=True)
class VisibleMessages:
    """The ids of the messages that a model sees of its own thread. None is all of them."""

    thread_id: str
    seen: Collection[str] | None = None

    def has(self, said: Utterance) -> bool:
        return said.thread_id == self.thread_id and (self.seen is None or said.message_id in self.seen)


@dataclass(frozen=True)
class ReadyIndex:
    """A scope's index, caught up."""

    labels: Labels
    state: IndexState
    catalogue: Catalogue
    sight: VisibleMessages | None
    skip: tuple[int, int] | None
    """The hash of the thread that searches, and the position from which its model sees all of it."""


class Finder:
    """The searches of conversations: for a user or a tool, for a briefing, and for what is forgotten."""

    def __init__(self, index: Index, serde: Serde, indexer: Indexer, background: BackgroundIndexer) -> None:
        self._index, self._database, self._serde = index, index.database, serde
        self._indexer, self._background = indexer, background
        self.catalogues = _Catalogues(self._database, int(read_settings().search_mb * 1e6))
        self._checked = 0
        self._outdated = Outdated(index)

    def search(
        self, labels: Labels, query: str, limit: int, when: When, sight: VisibleMessages | None = None
    ) -> list[Hit]:
        check_count(limit, "limit")
        with observed("search"):
            if not checked_query(query).strip() or not (ready := self.ready(labels, sight, patient=True)):
                return []
            question = self._index.ask(query)
            since, until = (each.timestamp() if each else None for each in (when.since, when.until))
            found = self._find(ready, question, limit, since=since, until=until)
            return [_hit(*each, question, _HIT_TOKENS) for each in found]

    def bearing_on(self, ready: ReadyIndex, question: EmbeddedQuery, asked: str, limit: int) -> list[Hit]:
        """What may enter a prompt unasked, best first: nothing twice, outdated, in sight or just `asked`."""
        distinct: dict[str, tuple[Match, Utterance] | None] = {_gist(asked): None}
        for match, said in self._find(ready, question, 2 * limit, unasked=True):
            if not (ready.sight and ready.sight.has(said)):
                distinct.setdefault(_gist(said.text), (match, said))
        best = self._outdated.without(ready.labels, ready.catalogue, [*filter(None, distinct.values())])
        return [_hit(*each, question, _BRIEFED_TOKENS) for each in best[:limit]]

    def around(self, labels: Labels, ref: str, each_way: int, tokens: int, query: str = "") -> list[Hit]:
        """A hit's message and those around it, in order. It has up to `tokens`, and the others less."""
        if not isinstance(ref, str) or not (named := REF.fullmatch(ref)):
            raise InvalidInput(f"A hit's ref looks like @3fa9c1d2.12, not {ref!r:.40}.")
        check_count(each_way, "each_way")
        check_count(tokens, "max_tokens")
        self.ready(labels, None, patient=True)
        threads = self._database.directly(lambda c: queries.threads_with_refs(c, labels, [named[1]]))
        thread_id = threads.get(named[1], "")
        found = self._database.directly(lambda c: queries.around(c, thread_id, int(named[2]), each_way))
        said = [each for row in found if (each := messages.said(self._serde, row))]
        if all(each.position != int(named[2]) for each in said):
            raise NotFound(f"This scope's conversations have no message {ref}.")
        words, sizes = analyser.of_query(query), {int(named[2]): tokens}
        return [
            each.hit(excerpts.excerpt(each.text, each.role, words, -1, sizes.get(each.position, tokens // 4)))
            for each in said
        ]

    def texts_of(self, labels: Labels, refs: Collection[str]) -> dict[str, str]:
        """By ref, the texts of those of these messages that may still be found, indexed or not."""
        wanted: dict[str, list[int]] = {}
        for named in filter(None, map(REF.fullmatch, refs)):
            wanted.setdefault(named[1], []).append(int(named[2]))

        def read(connection: Connection) -> list[queries.Row]:
            threads = queries.threads_with_refs(connection, labels, wanted)
            return [
                row for ref, id in threads.items() for row in queries.messages(connection, id, wanted[ref])
            ]

        found = self._database.directly(read) if wanted else []
        return {each.ref: each.text for row in found if (each := messages.said(self._serde, row))}

    def repeating(self, labels: Labels, claim: Claim) -> list[Utterance]:
        """Some of the scope's messages that repeat a claim. If the embedder fails, their words tell."""
        if not (ready := self.ready(labels, None, patient=True, strict=False)):
            return []
        text = "\n".join([*claim.texts, *claim.quotes])
        try:
            self._check_embedder(ready.state)
            vectors, baseline = [*self._index.embedder.documents(claim.texts)], self._index.embedder.baseline
        except DatabaseError:
            raise
        except Exception:  # noqa: BLE001 - whatever an embedder raises.
            vectors, baseline = [], 0.0
        question = EmbeddedQuery(text, analyser.of_query(text), vectors)
        found = self._find(ready, question, _REPEATS)
        ids = np.array([match.id for match, _ in found], np.int64)
        close = ranking.closeness(ready.catalogue.cosines(vectors, ids), baseline) if vectors else ids * 0.0
        return [said for (_, said), c in zip(found, close, strict=True) if claim.is_repeated_in(said.text, c)]

    def quoting(self, labels: Labels, quote: str, sight: VisibleMessages) -> list[Utterance]:
        """The users' messages with these words that a briefing could show: none hidden or outdated."""
        claim = Claim([], [quote])
        if not claim.is_quoted_in(quote, DISTINCT) or not (ready := self.ready(labels, sight, patient=False)):
            return []
        question = EmbeddedQuery(quote, analyser.of_query(quote), [])
        found = self._find(ready, question, _QUOTING)
        theirs = [each for each in found if each[1].role == "user" and claim.is_quoted_in(each[1].text)]
        return [said for _, said in self._outdated.without(labels, ready.catalogue, theirs)]

    def ready(
        self, labels: Labels, sight: VisibleMessages | None, *, patient: bool, strict: bool = True
    ) -> ReadyIndex | None:
        """The scope's index with what is new in it. None if there is nothing to find, which takes no model.

        A `patient` caller waits for more to be indexed. Unless it is `strict` too, a failure of the embedder
        leaves new messages with their words alone.
        """
        directly = self._database.directly
        look = partial(queries.state, labels=labels, thread_id=sight.thread_id if sight else None)
        state, skip = directly(look), None
        is_due = state.others_due or state.own_due_from is not None
        if state.opted_out or not (state.size or is_due):
            return None
        if sight:
            first = queries.START
            if sight.seen is not None and (state.own_length or 0) > len(sight.seen):
                seen = [stored_id(id) for id in sight.seen]
                first = directly(lambda c: queries.all_among_from(c, sight.thread_id, seen))
            if state.is_alone and first == queries.START:
                return None
            skip = sight.thread_id, first
            is_due = state.others_due or (state.own_due_from is not None and state.own_due_from < first)
        if is_due and self._catch_up(labels, skip, patient, patient and strict):
            state = directly(look)
        if state.unembedded and self._embed_answers(state, patient and strict):
            state = directly(look)
        if not state.size:
            return None
        return ReadyIndex(
            labels, *self.catalogues.of(labels, state), sight, skip and (number(skip[0]), skip[1])
        )

    def _catch_up(self, labels: Labels, skip: tuple[str, int] | None, patient: bool, strict: bool) -> bool:
        """Index what the scope's threads have said since the last search. False if nothing was left."""
        room, embed = _FOR_A_SEARCH if patient else _FOR_A_TURN, True
        due = self._database.directly(lambda connection: queries.due(connection, labels, room + 1))
        due = [
            each for each in due if not (skip and each.thread_id == skip[0] and each.index_from >= skip[1])
        ]
        if sum(each.messages for each in due if each.backlog) > room:
            due = [each for each in due if not each.backlog]
            self._background.wake()
            if patient:
                log.warning(
                    "Older conversations are still being indexed, so this search may miss some. "
                    "`cuaderno index` does the rest now."
                )
        for each in due:
            self._background.wake(each.thread_id)  # For its long answers, and for what there's no room for.
            left = each.messages
            while patient or (room > 0 and left > 0):
                try:
                    if not (count := self._indexer.add_some(each.thread_id, embed=embed)):
                        break
                except Exception as error:
                    if strict or isinstance(error, DatabaseError):
                        raise
                    log.warning("The embedder failed with %s; indexing by words.", type(error).__name__)
                    embed, count = False, 1
                room, left = room - count, left - count
        return bool(due)

    def _embed_answers(self, state: IndexState, now: bool) -> bool:
        """Embed the few long answers that wait, `now` or else in the background. True if it did so now."""
        read = partial(queries.unembedded_in, catalogue=state.catalogue, limit=_ANSWERS + 1)
        waiting = self._database.directly(read) if now else []
        if not waiting or len(waiting) > _ANSWERS:
            self._background.wake()
            return False
        for thread_id in set(waiting):
            while self._indexer.embed_some(thread_id):
                pass
        return True

    def _check_embedder(self, state: IndexState) -> None:
        if state.embedder not in (0, self._checked):
            _ = self._index.embedder.fingerprint  # Cached, so that no connection waits for the model.
            self._checked = self._database.directly(lambda c: embedders.current(c, self._index.embedder))

    def _find(
        self, ready: ReadyIndex, question: EmbeddedQuery, limit: int, **options: Any
    ) -> list[tuple[Match, Utterance]]:
        """The best matches, read from their messages as they are now. What has just changed is left out."""
        if question.vectors:
            self._check_embedder(ready.state)
        baseline = self._index.embedder.baseline if question.vectors else 0.0
        options |= {"baseline": baseline, "now": datetime.now(UTC), "skip": ready.skip}
        if not (
            matches := ready.catalogue.search(question, limit=min(limit, len(ready.catalogue)), **options)
        ):
            return []
        ids = [match.id for match in matches]
        found = self._database.directly(lambda c: queries.by_id(c, ready.state.catalogue, ids))
        said = {row["id"]: messages.said(self._serde, row) for row in found}
        return [(match, each) for match in matches if (each := said.get(match.id))]


def _gist(text: str) -> str:
    """What two messages have in common if they count as the same."""
    return normalised(text[:2_000])


def _hit(match: Match, said: Utterance, question: EmbeddedQuery, tokens: int) -> Hit:
    text = excerpts.excerpt(said.text, said.role, question.words, match.passage, tokens)
    return said.hit(text, match.score, match.signals)


@dataclass
class _Held:
    """A scope's catalogue, with the state of the index that it shows."""

    found: tuple[IndexState, Catalogue] | None = None
    size: int = 0
    """As it is counted against the budget."""
    loading: threading.Lock = field(default_factory=threading.Lock)


class _Catalogues:
    """The catalogues that one process holds, within a budget in bytes. They catch up with Postgres."""

    def __init__(self, database: Database, budget: int) -> None:
        self._database, self._budget, self._used = database, budget, 0
        self._held = OrderedDict[Labels, _Held]()
        self._lock = threading.Lock()

    def of(self, labels: Labels, now: IndexState) -> tuple[IndexState, Catalogue]:
        """The scope's catalogue as it is `now` or later, with the state that it has."""
        with self._lock:
            copy = self._held.setdefault(labels, _Held())
            self._held.move_to_end(labels)
        if (held := copy.found) and _mark(held[0]) == _mark(now):
            return held
        with aside(), copy.loading:  # A crowd of first searches would each read it all.
            held = copy.found = self._database.retrying(lambda c: _caught_up(c, labels, copy.found))
        with self._lock:
            if self._held.get(labels) is copy:
                self._used, copy.size = self._used - copy.size + held[1].size, held[1].size
            # The one in use stays, even if it is larger than the budget: each search would read it again.
            while len(self._held) > 1 and (self._used > self._budget or len(self._held) > _MOST_SCOPES):
                self._used -= self._held.popitem(last=False)[1].size
        return held

    def drop(self, labels: Labels) -> None:
        """Let go of the catalogues of a scope and of all under it."""
        with self._lock:
            for each in [each for each in self._held if each[: len(labels)] == labels]:
                self._used -= self._held.pop(each).size


def _mark(state: IndexState) -> object:
    return state.origin, state.last, state.size


def _caught_up(
    connection: Connection, labels: Labels, held: tuple[IndexState, Catalogue] | None
) -> tuple[IndexState, Catalogue]:
    store_queries.snapshot(connection)
    now = queries.state(connection, labels)
    after, catalogue = (held[0].last, held[1]) if held and held[0].origin == now.origin else (0, Catalogue())
    for page in queries.indexed_after(connection, now, after):
        catalogue = catalogue.changed(page, np.zeros(0, np.int64))
    if len(catalogue) != now.size:
        catalogue = catalogue.changed([], np.setdiff1d(catalogue.ids, queries.ids(connection, now.catalogue)))
    return now, catalogue
