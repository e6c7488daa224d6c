"""The calls of a `Scope` that need only its learnings. A command can import them without LangGraph."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from cuaderno.core.labels import Actor, Role
from cuaderno.core.limits import checked_page
from cuaderno.core.settings import read_settings
from cuaderno.core.twins import twin
from cuaderno.database.servers import open_database
from cuaderno.learnings import arguments
from cuaderno.learnings.queries import Filter
from cuaderno.learnings.service import Learnings
from cuaderno.models.embedder import Embedder
from cuaderno.store.index import Index, checked_query
from cuaderno.store.sketches import Sketches
from cuaderno.types import Consolidation, Count, Dispute, Learning, Status

if TYPE_CHECKING:
    from cuaderno.tokens import Grant

REVIEW_DAYS = 180


class ScopeLearnings:
    def __init__(self, actor: Actor, learnings: Learnings, grant: "Grant | None" = None) -> None:
        """With a `grant`, it serves the bearer of a token, and does no more than that token may."""
        self._actor, self._learnings, self._grant = actor, learnings, grant

    def learn(
        self,
        content: str,
        *,
        name: str,
        by: Role | None = None,
        topic: str | None = None,
        at: datetime | date | str | None = None,
        dry_run: bool = False,
    ) -> Consolidation:
        """Learn what lasts in a file of notes. With the same `name` again, the learnings follow its edits.

        `by` says whose word it is, `topic` stands before its headings, and `at` is when it was last changed.
        """
        name, topic = arguments.file(self._actor, content, name, by, topic)
        when = arguments.checked_at(self._actor, at, "a file")
        return self._learnings.learn(self._actor, content, name, by=by, topic=topic, at=when, dry_run=dry_run)

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: str | None = None,
        max_tokens: int | None = None,
        thread: str | None = None,
        as_of: datetime | date | str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        topic: str | None = None,
        min_score: float | None = None,
    ) -> list[Learning]:
        """The learnings of this scope and its ancestors that best answer `query`, best first.

        Name the `thread` whose model you show them to, and its `finish` can tell a copy from a finding.
        `as_of` gives what held at that moment, and `since` and `until` what was learned between them.
        `topic` is one of a learning's `topics`, in any letter case.
        """
        wanted = arguments.wanted(kind, topic, arguments.checked_when(as_of, since, until), min_score)
        return self._learnings.recall(
            self._actor, query, limit=limit, max_tokens=max_tokens, thread=thread, wanted=wanted
        )

    def learnings(
        self,
        kind: str | None = None,
        *,
        query: str | None = None,
        status: Status | None = None,
        by: Role | None = None,
        as_of: datetime | date | str | None = None,
        own: bool = True,
        ancestors: bool = False,
        descendants: bool = False,
        newest_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Learning]:
        """By default this scope's own live learnings. With a `limit`, each has only its latest evidence.

        A `query` keeps those that have all its words, and `as_of` those that held at that moment.
        `by` is `person` for what a person has stated, corrected or confirmed, and `agent` for the rest.
        """
        wanted = replace(
            self._with_ancestors(as_of, descendants),
            kind=None if kind is None else arguments.checked_kind(kind),
            query=checked_query(query or "").strip(),
            status=status,
            by=by,
            own=own,
            ancestors=ancestors,
        )
        return self._learnings.listed(self._actor, wanted, checked_page(limit, offset), newest_first)

    def counts(self, *, as_of: datetime | date | str | None = None, descendants: bool = False) -> list[Count]:
        """How many learnings of each sort this scope and its ancestors have, ended ones too."""
        return self._learnings.counts(self._actor, self._with_ancestors(as_of, descendants))

    def disputes(
        self, *, descendants: bool = False, limit: int | None = None, offset: int = 0
    ) -> list[Dispute]:
        """The open disputes, each with all its sides, the newest first. `confirm` settles one."""
        if descendants:
            self._require_descendants("list the disputes of the scopes under its own")
        return self._learnings.disputes(self._actor, checked_page(limit, offset), descendants=descendants)

    def history(self, id: str, *, limit: int | None = None, offset: int = 0) -> list[Learning]:
        """A learning's versions, and what it disputes or is disputed by, oldest first."""
        return self._learnings.history(self._actor, id, checked_page(limit, offset))

    def review(
        self, *, days: float = REVIEW_DAYS, limit: int | None = None, offset: int = 0
    ) -> list[Learning]:
        """What is disputed, likely pairs, then what nothing has backed for `days`; each with its `reason`."""
        return self._learnings.review(self._actor, days, checked_page(limit, offset))

    def correct(self, id: str, text: str, *, verdict: str | None = None) -> Learning:
        """Replace a learning with `text`, and keep the old version. A source needs a verdict."""
        return self._learnings.correct(self._actor, id, text, verdict)

    def confirm(self, id: str, *, alone: bool = False) -> Learning:
        """Say that a learning holds. With `alone`, it replaces the rest of its dispute or pair."""
        return self._learnings.confirm(self._actor, id, alone=alone)

    def restore(self, id: str) -> Learning:
        """Bring a replaced or withdrawn version back, in place of what replaced it."""
        return self._learnings.restore(self._actor, id)

    alearn = twin(learn)
    arecall = twin(recall)
    alearnings = twin(learnings)
    ahistory = twin(history)
    areview = twin(review)
    acorrect = twin(correct)
    aconfirm = twin(confirm)
    arestore = twin(restore)
    acounts = twin(counts)
    adisputes = twin(disputes)

    def _with_ancestors(self, as_of: arguments.Moment, descendants: bool) -> Filter:
        if descendants:
            self._require_descendants("list the learnings of the scopes under its own")
        moment = arguments.checked_when(as_of, None, None).as_of
        return Filter(as_of=moment, ancestors=True, descendants=descendants)

    def _require_descendants(self, action: str) -> None:
        if self._grant:
            self._grant.require_descendants(action)


@contextmanager
def open_learnings(actor: Actor, reranker: str | None = None) -> Iterator[ScopeLearnings]:
    """Open a scope's learnings for a short command, whose time a whole `Cuaderno`'s imports would double."""
    settings = read_settings()
    embedder = Embedder(settings.embedder)
    with closing(open_database(None, settings)) as database:
        index = Index(database, embedder, reranker)
        index.sketches = Sketches(budget=0)  # Reading a sketch takes longer than a search without it.
        yield ScopeLearnings(actor, Learnings(index))
