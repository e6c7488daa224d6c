"""A scope: one tenant's, user's or project's threads and learnings."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

from langgraph.store.base import SearchOp

from cuaderno import annotations, tokens
from cuaderno.agent import replies, tasks
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import texts_for
from cuaderno.api import summaries
from cuaderno.api.learnings import ScopeLearnings
from cuaderno.api.thread import Thread
from cuaderno.core import labels
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.core.limits import checked_page
from cuaderno.core.twins import twin
from cuaderno.database.pool import Connection
from cuaderno.learnings import arguments, sharing
from cuaderno.learnings.records import Task
from cuaderno.store import operations, queries
from cuaderno.store.index import checked_query
from cuaderno.store.store import ScopedStore, Store
from cuaderno.threads import checkpointer, rows
from cuaderno.threads.address import Address, checked_name
from cuaderno.tokens import Grant
from cuaderno.transfer import exports
from cuaderno.types import (
    Annotation,
    Erased,
    Forgotten,
    Hit,
    Learning,
    NewToken,
    Summary,
    Token,
    Tool,
    Toolkit,
)


class Scope(ScopeLearnings):
    """One scope's memory, as seen in one role. `ScopeLearnings` has the calls that need no threads."""

    def __init__(self, parts: Parts, store: Store, actor: Actor, grant: Grant | None = None) -> None:
        super().__init__(actor, parts.learnings, grant)
        self._parts, self._store = parts, store

    def __repr__(self) -> str:
        return f"Scope{self.labels!r}"

    @property
    def labels(self) -> Labels:
        return self._actor.labels

    @property
    def role(self) -> Role:
        return self._actor.role

    @property
    def namespace(self) -> tuple[str, ...]:
        """Where the Store has this scope's current learnings, to read and not to write."""
        return labels.namespace(self.labels)

    @property
    def store(self) -> ScopedStore:
        """A `BaseStore` that holds this scope's items alone, which are erased and exported with it."""
        return ScopedStore(self._store, self.labels)

    def as_agent(self) -> "Scope":
        """The same scope in the agent role, for what a model does."""
        return Scope(self._parts, self._store, Actor(self.labels, "agent"), self._grant)

    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        subject: str | None = None,
        topic: str | None = None,
        verdict: str | None = None,
        thread: str | None = None,
        at: datetime | date | str | None = None,
        request_id: str | None = None,
    ) -> Learning:
        """Keep `text`, which may end with marks. Returns it, or what it repeats or withdraws.

        The same `request_id` again adds nothing.
        """
        parts, actor, (text, marks) = self._parts, self._actor, arguments.marked(text, kind)
        new = arguments.learning(actor, text, kind, subject, topic, verdict, thread, at)
        request = arguments.request(request_id, actor, new, marks, at)
        if actor.role == "person" or kind == "episode":
            return self._learnings.remember(Task(actor.labels), new, marks, request)[0]
        arguments.refuse_secrets(text, subject, topic, *marks.said)
        thread_id = parts.database.directly(lambda c: rows.find(c, actor, thread)) if thread else None
        task = Task(actor.labels)
        if thread_id:
            own = tasks.without_entries(parts, actor.labels, thread_id, "")
            task = tasks.with_quoted(parts, own, marks.said)
        kept, report = self._learnings.remember(task, new, marks, request)
        return replace(kept, reply=replies.to_a_call(parts, texts_for("en"), task.thread_id, kept, report))

    def forget(self, id: str) -> Forgotten:
        """Remove a learning and the versions that it replaced, and take what said them out of `search`.

        A learning that was shared also goes from the scope that shared it.
        """
        versions = self._learnings.to_forget(self._actor, id)
        below = []
        while origins := self._learnings.shared_as(self.labels, versions):
            below.append(self._in(origins[0][0]).forget(origins[0][1]))
        hidden = self._parts.conversations.hide_behind(self.labels, versions)
        done = self._learnings.forget(self._actor, id)
        return replace(
            done,
            versions=sum(each.versions for each in (done, *below)),
            messages=hidden + sum(each.messages for each in below),
        )

    def share(self, id: str, *labels: str) -> Learning:
        """Move a learning up to the ancestor with these labels, and return what it is there.

        Its evidence goes with it. Threads' names and people's quotes stay here, in its history.
        """
        self._actor.require_person("share a learning")
        target = sharing.checked_target(self.labels, labels)
        if self._grant:
            self._grant.require_reach(target)
        return self._learnings.share(self._actor, id, target)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
    ) -> list[Hit]:
        """The messages of this scope's own threads that best answer `query`, best first."""
        when = arguments.checked_when(None, since, until)
        return self._parts.conversations.finder.search(self.labels, query, limit, when)

    def around(self, ref: str, *, each_way: int = 3, max_tokens: int = 2_000) -> list[Hit]:
        """The message that a hit's `ref` names, between those that were said before and after it."""
        return self._parts.conversations.finder.around(self.labels, ref, each_way, max_tokens)

    @property
    def searchable(self) -> bool:
        return self._parts.conversations.is_searchable(self.labels)

    def set_searchable(self, searchable: bool) -> None:
        """With False, no conversation of this scope or of one under it is indexed, found or briefed."""
        self._parts.conversations.set_scope(self._actor, searchable)

    def thread(self, name: str) -> Thread:
        """The thread of that name. Nothing is stored until it is used."""
        return Thread(self, checked_name(name))

    def threads(self, *, limit: int | None = None, offset: int = 0) -> list[Thread]:
        """This scope's own threads, the most recently changed first."""
        checked_page(limit, offset)
        found = self._parts.database.retrying(lambda c: rows.in_scope(c, self.labels, limit, offset))
        return [Thread(self, row.name or row.id) for row in found]

    def summaries(
        self,
        query: str | None = None,
        *,
        status: str | Sequence[str] | None = None,
        descendants: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Summary]:
        """The `summary` of each of `threads`, and with `descendants` of those of the scopes under this one.

        A `query` keeps those whose name, notebook and error have all its words.
        """
        if descendants:
            self._require_descendants("list the threads of the scopes under its own")
        page, words = checked_page(limit, offset), checked_query(query or "").strip()
        return summaries.listed(self._parts, self.labels, words, status, page, descendants=descendants)

    def adopt(self, thread_id: str, name: str) -> Thread:
        """Take in a thread that stock `PostgresSaver` wrote to this database."""
        address = Address(checked_name(str(thread_id), "A thread_id"), self._actor, checked_name(name))
        checkpointer.adopt(self._parts.checkpointer, address)
        return Thread(self, name)

    def scopes(self, *, limit: int | None = None, offset: int = 0) -> list["Scope"]:
        """The children that have a thread, a learning or an item in or under them, ordered by label."""
        self._require_descendants("list scopes")
        page = checked_page(limit, offset)

        def read(connection: Connection) -> set[str]:
            # Every learning is an item too, so the Store's namespaces tell of both.
            below = queries.next_labels(connection, self.namespace[:-1])
            with_items = {each[1:] for each in below if each.startswith("s")}
            return with_items | rows.next_labels(connection, self.labels)

        found = sorted(labels.from_path(f"{each}/") for each in self._parts.database.directly(read))
        return [self._in((*self.labels, *each)) for each in found[page]]

    def erase(self, *namespaces: Sequence[str]) -> Erased:
        """Remove this scope and all under it, and the Store's items at or under any further `namespaces`.

        A run in progress stops with `LeaseLost`. If the call is interrupted, make it again.
        """
        self._actor.require_person("erase a scope")
        self._require_descendants("erase a scope, since that reaches all under it")
        prefixes = list(map(_checked_prefix, namespaces))
        parts, database, scope = self._parts, self._parts.database, self.labels
        # The caller's token goes last, so that it can repeat a call that was interrupted.
        ended, threads = tokens.erase(database, scope, self._grant.chain if self._grant else ()), 0
        # Threads go first, so that none finishes into the emptied scope. Each has a transaction of its own.
        while ids := database.retrying(lambda connection: rows.ids_under(connection, scope)):
            for thread_id in ids:
                parts.checkpointer.delete_thread(thread_id)
            threads += len(ids)
        erased = parts.learnings.erase(scope)
        items = sum(
            database.retrying(partial(queries.erase_namespaces, prefix=each), "erase") for each in prefixes
        )
        parts.conversations.erase(scope)
        ended += tokens.erase(database, scope)
        return replace(erased, threads=threads, items=erased.items + items, tokens=ended)

    def export(self, file: str | Path | BinaryIO) -> dict[str, int]:
        """Write this scope and all under it as JSON Lines. Returns the records' counts by type."""
        self._require_descendants("export a scope, since that reaches all under it")
        if isinstance(file, str | Path):
            with exports.writing(Path(file)) as target:
                return self.export(target)
        if isinstance(file, io.TextIOBase) or not hasattr(file, "write"):
            raise InvalidInput(f"file is a path or a file opened for bytes, not {type(file).__name__}.")
        return exports.export(self._parts.database, self._actor, file, lambda *_: None)

    def create_token(
        self,
        *,
        role: Role = "agent",
        name: str | None = None,
        days: float | None = None,
        descendants: bool = False,
    ) -> NewToken:
        """A token for this scope. With `descendants`, it also acts in those under it, and makes tokens."""
        self._require_descendants("make tokens")
        actor, lifetime = Actor(self.labels, role), tokens.lifetime_of(days)
        if role == "person":
            self._actor.require_person("make a person's token")
        return tokens.create(
            self._parts.database, actor, name, lifetime, descendants=descendants, by=self._grant
        )

    def tokens(self, *, limit: int | None = None, offset: int = 0) -> list[Token]:
        """The tokens of this scope and of all under it, oldest first. An agent sees agents' tokens only."""
        self._require_descendants("list tokens")
        checked_page(limit, offset)
        return tokens.listed(self._parts.database, self._actor, self._grant, limit, offset)

    def revoke_token(self, id: str) -> None:
        """End one of `tokens` at once, and every token that it led to."""
        self._require_descendants("revoke tokens")
        tokens.revoke(self._parts.database, id, self._actor, self._grant)

    def toolkit(self, language: str = "en") -> Toolkit:
        """The policy on keeping a notebook and the three tools' descriptions, for any other framework."""
        texts = texts_for(language)
        return Toolkit(
            texts.policy,
            Tool(texts.read, texts.about_read, None),
            Tool(texts.write, texts.write_description, "contenido" if texts.language == "es" else "content"),
            Tool("recall", texts.about_recall, "query"),
        )

    def annotations(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> list[Annotation]:
        """The annotations on this scope's own threads; with a query, those that have all its words."""
        return annotations.listed(self._parts.database, self._actor, None, query, checked_page(limit, offset))

    def edit_annotation(self, id: str, *, text: str | None = None, done: bool | None = None) -> Annotation:
        return annotations.edit(self._parts.database, self._actor, id, text, done)

    def delete_annotation(self, id: str) -> None:
        annotations.delete(self._parts.database, self._actor, id)

    aannotations = twin(annotations)
    aedit_annotation = twin(edit_annotation)
    adelete_annotation = twin(delete_annotation)
    aremember = twin(remember)
    aforget = twin(forget)
    asearch = twin(search)
    aaround = twin(around)
    aset_searchable = twin(set_searchable)
    aerase = twin(erase)
    athreads = twin(threads)
    aadopt = twin(adopt)
    asummaries = twin(summaries)
    ascopes = twin(scopes)
    ashare = twin(share)
    aexport = twin(export)
    acreate_token = twin(create_token)
    atokens = twin(tokens)
    arevoke_token = twin(revoke_token)
    atoolkit = twin(toolkit)

    def _in(self, labels: Labels) -> "Scope":
        return Scope(self._parts, self._store, Actor(labels, self.role), self._grant)


def _checked_prefix(prefix: Sequence[str]) -> tuple[str, ...]:
    operations.check(SearchOp(prefix))  # type: ignore[arg-type]
    if not prefix or prefix[0] == "cuaderno":
        raise InvalidInput(
            f"A further namespace has labels, and doesn't start with 'cuaderno'; not {prefix!r:.80}. "
            "Nothing was erased."
        )
    return tuple(prefix)
