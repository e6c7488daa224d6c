"""The way into the conversations: their index and search, opting out, and hiding what is forgotten."""

import logging
from collections.abc import Sequence
from functools import partial

from cuaderno.conversations import encoding, messages, queries, sources
from cuaderno.conversations.index import BackgroundIndexer, Indexer
from cuaderno.conversations.search import Finder
from cuaderno.conversations.sources import Claim
from cuaderno.core.errors import Conflict, DatabaseError, InvalidInput
from cuaderno.core.labels import Actor, Labels
from cuaderno.database.migrations import Derived, bring_up_to_date
from cuaderno.database.pool import Connection
from cuaderno.language import analyser
from cuaderno.store.embedders import Progress
from cuaderno.store.index import Index
from cuaderno.threads import rows
from cuaderno.threads.address import Address
from cuaderno.types import Learning
from cuaderno.upstream.serde import Serde

log = logging.getLogger(__name__)


class Conversations:
    def __init__(self, index: Index, serde: Serde) -> None:
        self._index, self._database, self._serde = index, index.database, serde.to_show()
        self._indexer = Indexer(index, self._serde)
        self.background = BackgroundIndexer(self._database, self._indexer)
        self.finder = Finder(index, self._serde, self._indexer, self.background)
        version = analyser.VERSION + encoding.VERSION + messages.VERSION
        bring_up_to_date(self._database, Derived("conversations", version, _drop_some))

    def index_thread(self, thread_id: str) -> None:
        """Index all of a thread, long answers too. If the embedder fails, the background does the rest."""
        try:
            self._complete(thread_id)
        except DatabaseError:
            raise
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises.
            log.warning("The embedder failed with %s; the thread is indexed later.", type(error).__name__)
            self.background.wake(thread_id)

    def index_all(self, labels: Labels | None = None, progress: Progress | None = None) -> int:
        """Index what is left of one scope, or of all. Returns how many threads that was."""
        left = self._database.retrying(lambda connection: queries.unfinished(connection, labels))
        for done, thread_id in enumerate(left):
            if progress:
                progress(done, len(left))
            self._complete(thread_id)
        if progress and left:
            progress(len(left), len(left))
        return len(left)

    def hide_behind(self, labels: Labels, learnings: Sequence[Learning]) -> int:
        """Hide from search the messages that taught these learnings or repeat them, and count them."""
        taught: dict[str, list[Claim]] = {}
        for each in learnings:
            named = {piece.thread for piece in each.evidence if piece.thread and not piece.thread_id}
            ids = {piece.thread_id for piece in each.evidence} | {
                self._database.directly(partial(rows.find, actor=Actor(labels), name=name)) for name in named
            }
            for thread_id in filter(None, ids):
                taught.setdefault(thread_id, []).append(Claim.of(each))
        count = sum(sources.hide_sources(self._index, self._serde, *each) for each in taught.items())
        claims, gone = list(map(Claim.of, learnings)), [each.id for each in learnings]
        # Listed first, since the background may index one once the search is over.
        others = self._database.directly(lambda c: queries.beyond_the_index(c, labels, gone))
        for claim in claims:
            while repeats := self.finder.repeating(labels, claim):
                count += sources.hide(self._index, repeats)
        return count + sum(sources.hide_repeats(self._index, self._serde, id, claims) for id in others)

    def is_searchable(self, labels: Labels, thread_id: str | None = None) -> bool:
        def read(connection: Connection) -> bool:
            thread = thread_id and queries.thread(connection, thread_id)
            return bool(thread["searchable"]) if thread else not queries.opted_out(connection, labels)

        return self._database.directly(read)

    def set_scope(self, actor: Actor, searchable: bool) -> None:
        """Opt a scope out of search, or in again.

        The flag comes first, so that nothing is found from then on, even if the rest is interrupted.
        """
        labels = actor.labels
        self._check(actor, searchable, labels[:-1])
        self._database.retrying(lambda connection: queries.set_scope(connection, labels, searchable))
        for thread_id in self._database.retrying(lambda connection: rows.ids_under(connection, labels)):
            rows.locked(self._database, thread_id, partial(_start_over, thread_id, searchable))
        self.finder.catalogues.drop(labels)

    def set_thread(self, address: Address, searchable: bool) -> None:
        def change(connection: Connection, row: rows.ThreadRow | None) -> None:
            rows.claim(connection, row, address)
            queries.set_thread(connection, address.id, searchable)
            queries.start_over(connection, address.id, keep=searchable)

        self._check(address.actor, searchable, address.actor.labels)
        rows.locked(self._database, address.id, change)

    def erase(self, labels: Labels) -> None:
        """Delete what is left of a scope and of all under it, once their threads have gone."""
        self._database.retrying(lambda connection: queries.erase(connection, labels))
        self.finder.catalogues.drop(labels)

    def _complete(self, thread_id: str) -> None:
        while self._indexer.add_some(thread_id) or self._indexer.embed_some(thread_id):
            pass

    def _check(self, actor: Actor, searchable: object, above: Labels) -> None:
        if not isinstance(searchable, bool):
            raise InvalidInput(f"searchable is True or False, not {searchable!r:.40}.")
        if searchable:
            actor.require_person("make conversations searchable again")
            if above and not self.is_searchable(above):
                raise Conflict("A scope above has opted out of search, which holds for all under it.")


def _start_over(thread_id: str, keep: bool, connection: Connection, _: rows.ThreadRow | None = None) -> None:
    queries.start_over(connection, thread_id, keep=keep)


def _drop_some(connection: Connection, after: str | None) -> str | None:
    """A batch of a rebuild. The threads are then indexed as a backlog."""
    threads = queries.some_indexed(connection, after)
    for thread_id in threads:
        _start_over(thread_id, False, connection, rows.lock(connection, thread_id))
    return threads[-1] if threads else None
