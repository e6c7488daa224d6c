"""A scope: one tenant's, user's or project's threads and learnings."""

from dataclasses import replace
from datetime import date, datetime

from cuaderno.access import tokens
from cuaderno.agent import replies, tasks
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import texts_for
from cuaderno.annotations import annotations
from cuaderno.annotations.annotations import Annotation
from cuaderno.api.learning_calls import LearningCalls
from cuaderno.api.thread import Thread
from cuaderno.core import labels
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.core.twins import twin
from cuaderno.learnings import arguments
from cuaderno.learnings.records import Task
from cuaderno.threads import adoption, rows
from cuaderno.threads.address import Address, checked_name
from cuaderno.types import Forgotten, Hit, Learning


class Scope(LearningCalls):
    def __init__(self, parts: Parts, actor: Actor) -> None:
        super().__init__(actor, parts.learnings)
        self._parts = parts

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

    def as_agent(self) -> "Scope":
        """The same scope in the agent role, for what a model does."""
        return Scope(self._parts, Actor(self.labels, "agent"))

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
    ) -> Learning:
        """Keep `text`, which may end with marks. Returns it, or what it repeats or withdraws."""
        parts, actor, (text, marks) = self._parts, self._actor, arguments.marked(text, kind)
        new = arguments.learning(actor, text, kind, subject, topic, verdict, thread, at)
        if actor.role == "person" or kind == "episode":
            return self._learnings.remember(Task(actor.labels), new, marks)[0]
        arguments.refuse_secrets(text, subject, topic, *marks.said)
        thread_id = parts.database.directly(lambda c: rows.find(c, actor, thread)) if thread else None
        task = tasks.without_entries(parts, actor.labels, thread_id, "") if thread_id else Task(actor.labels)
        kept, report = self._learnings.remember(task, new, marks)
        return replace(kept, reply=replies.to_a_call(parts, texts_for("en"), task.thread_id, kept, report))

    def forget(self, id: str) -> Forgotten:
        """Remove a learning and the versions that it replaced, and take what said them out of `search`."""
        versions = self._learnings.to_forget(self._actor, id)
        hidden = self._parts.conversations.hide_behind(self.labels, versions)
        return replace(self._learnings.forget(self._actor, id), messages=hidden)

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
        return Thread(self._parts, self._actor, checked_name(name))

    def threads(self) -> list[Thread]:
        """This scope's own threads, the most recently changed first."""
        found = self._parts.database.retrying(lambda connection: rows.in_scope(connection, self.labels))
        return [Thread(self._parts, self._actor, row.name or row.id) for row in found]

    def adopt(self, thread_id: str, name: str) -> Thread:
        """Take in a thread that stock `PostgresSaver` wrote to this database."""
        address = Address(checked_name(str(thread_id), "A thread_id"), self._actor, checked_name(name))
        adoption.adopt(self._parts.checkpointer, address)
        return Thread(self._parts, self._actor, name)

    def erase(self) -> None:
        """Remove this scope and all under it: tokens, threads, learnings and the Store's items.

        A run in progress stops with `LeaseLost`. If the call is interrupted, make it again.
        """
        self._actor.require_person("erase a scope")
        tokens.erase(self._parts.database, self.labels)
        # Threads go first, so that none finishes into the emptied scope. Each has a transaction of its own.
        while ids := self._parts.database.retrying(
            lambda connection: rows.ids_under(connection, self.labels)
        ):
            for thread_id in ids:
                self._parts.checkpointer.delete_thread(thread_id)
        self._learnings.erase(self.labels)
        self._parts.conversations.erase(self.labels)

    def annotations(self, query: str | None = None) -> list[Annotation]:
        """Those on this scope's own threads; with a query, those that have all its words."""
        return annotations.listed(self._parts.database, self._actor, query=query)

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
