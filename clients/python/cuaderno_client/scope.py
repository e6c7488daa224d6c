"""A scope on a server: one tenant's, user's or project's threads and learnings."""

import functools
import io
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import BinaryIO

from cuaderno_client import core, streams
from cuaderno_client.core import (
    Actor,
    Annotation,
    Consolidation,
    Count,
    Dispute,
    Erased,
    Forgotten,
    Hit,
    Labels,
    Learning,
    NewToken,
    Role,
    Status,
    Summary,
    Token,
    Toolkit,
)
from cuaderno_client.errors import InvalidInput, NotFound
from cuaderno_client.failures import Unauthorized
from cuaderno_client.remote import Attempts, Remote
from cuaderno_client.steps import Steps, blocking, run, twin
from cuaderno_client.store import Store
from cuaderno_client.thread import Thread, or_new
from cuaderno_client.wire import decoded, segment


def _moment(given: datetime | date | str | None) -> str | None:
    return given.isoformat() if isinstance(given, date) else given


class Scope:
    def __init__(self, remote: Remote, labels: Labels, role: Role | None) -> None:
        Actor(labels or ("any",), "person" if role is None else role)  # It refuses what a local scope does.
        headers = {"cuaderno-scope": "/".join(map(segment, labels)), "cuaderno-role": role}
        self._remote = replace(remote, headers={name: value for name, value in headers.items() if value})
        self._labels, self._role = labels, role

    def __repr__(self) -> str:
        return f"Scope{self._labels!r}"

    @property
    def labels(self) -> Labels:
        """If none were given, the server is asked once for the token's."""
        return self._labels or self._token.scope

    @property
    def role(self) -> Role:
        """If none was given, the server is asked once for the token's."""
        return self._role or self._token.role

    @property
    def namespace(self) -> tuple[str, ...]:
        """Where the server's whole Store has this scope's current learnings."""
        return core.namespace(self.labels)

    @property
    def store(self) -> Store:
        """The Store, confined to this scope."""
        return Store(self._remote)

    def as_agent(self) -> "Scope":
        """The same scope in the agent role, for what a model does."""
        return Scope(self._remote, self._labels, "agent")

    @blocking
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
    ) -> Steps[Learning]:
        """Keep `text`, which may end with marks. Returns it, or what it repeats or withdraws."""
        body = {"text": text, "kind": kind, "subject": subject, "topic": topic, "verdict": verdict}
        source = {"thread": thread, "at": at, "request_id": or_new(request_id)}
        return decoded(
            Learning, (yield from self._remote.send("POST", "/learnings", "repeatable", body | source))
        )

    @blocking
    def learn(
        self,
        content: str,
        *,
        name: str,
        by: Role | None = None,
        topic: str | None = None,
        at: datetime | date | str | None = None,
        dry_run: bool = False,
    ) -> Steps[Consolidation]:
        """Learn what lasts in a file of notes. With the same `name` again, the learnings follow its edits."""
        body = {"content": content, "name": name, "by": by, "topic": topic, "at": at, "dry_run": dry_run}
        return decoded(Consolidation, (yield from self._remote.send("POST", "/learn", "repeatable", body)))

    @blocking
    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: str | None = None,
        topic: str | None = None,
        max_tokens: int | None = None,
        thread: str | None = None,
        as_of: datetime | date | str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        min_score: float | None = None,
    ) -> Steps[list[Learning]]:
        """The learnings of this scope and its ancestors that best answer `query`, best first.

        Name the `thread` whose model you show them to, and its `finish` can tell a copy from a finding.
        `as_of` gives what held at that moment, and `since` and `until` what was learned between them.
        """
        body = {"query": query, "limit": limit, "max_tokens": max_tokens, "thread": thread}
        only = {"kind": kind, "topic": topic, "min_score": min_score}
        when = {"as_of": as_of, "since": since, "until": until}
        found = yield from self._remote.send("POST", "/recall", "read", {**body, **only, **when})
        return decoded(list[Learning], found, "items")

    @blocking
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
    ) -> Steps[list[Learning]]:
        """By default this scope's own live learnings. With a `limit`, each has only its latest evidence."""
        only = {"kind": kind, "query": query, "status": status, "by": by, "as_of": _moment(as_of)}
        where = {"own": own, "ancestors": ancestors, "descendants": descendants, "newest_first": newest_first}
        found = yield from self._remote.listed(
            Learning, "/learnings", limit, "offset", offset=offset, **only, **where
        )
        for number, each in enumerate(found):
            if limit is None and len(each.evidence) < each.evidence_count:
                with suppress(NotFound):  # Forgotten since it was listed.
                    is_below = descendants and len(each.scope) > len(self.labels)
                    home = Scope(self._remote, each.scope, self._role) if is_below else self
                    versions = yield from home._remote.listed(Learning, f"/learnings/{each.id}/history", None)
                    found[number] = next((version for version in versions if version.id == each.id), each)
        return found

    @blocking
    def counts(
        self, *, as_of: datetime | date | str | None = None, descendants: bool = False
    ) -> Steps[list[Count]]:
        """How many learnings of each sort this scope and its ancestors have, ended ones too."""
        found = yield from self._remote.get("/counts", as_of=_moment(as_of), descendants=descendants)
        return decoded(list[Count], found, "items")

    @blocking
    def disputes(
        self, *, descendants: bool = False, limit: int | None = None, offset: int = 0
    ) -> Steps[list[Dispute]]:
        """The open disputes, each with all its sides, the newest first. `confirm` settles one."""
        return self._remote.listed(Dispute, "/disputes", limit, offset=offset, descendants=descendants)

    @blocking
    def history(self, id: str, *, limit: int | None = None, offset: int = 0) -> Steps[list[Learning]]:
        """A learning's versions, and what it disputes or is disputed by, oldest first."""
        return self._remote.listed(Learning, f"/learnings/{segment(id)}/history", limit, offset=offset)

    @blocking
    def review(
        self, *, days: float = 180, limit: int | None = None, offset: int = 0
    ) -> Steps[list[Learning]]:
        """What is disputed, likely pairs, then what nothing has backed for `days`; each with its `reason`."""
        return self._remote.listed(Learning, "/review", limit, offset=offset, days=days)

    @blocking
    def correct(self, id: str, text: str, *, verdict: str | None = None) -> Steps[Learning]:
        """Replace a learning with `text`, and keep the old version. A source needs a verdict."""
        return self._change("PUT", id, "", {"text": text, "verdict": verdict})

    @blocking
    def confirm(self, id: str, *, alone: bool = False) -> Steps[Learning]:
        """Say that a learning holds. With `alone`, it replaces the rest of its dispute or pair."""
        return self._change("POST", id, "/confirm", {"alone": alone})

    @blocking
    def restore(self, id: str) -> Steps[Learning]:
        """Bring a replaced or withdrawn version back, in place of what replaced it."""
        return self._change("POST", id, "/restore", None)

    @blocking
    def share(self, id: str, *labels: str) -> Steps[Learning]:
        """Move a learning up to the ancestor with those whole labels, evidence and all."""
        return self._change("POST", id, "/share", {"scope": labels})

    @blocking
    def forget(self, id: str) -> Steps[Forgotten]:
        """Remove a learning and the versions that it replaced, and take what said them out of `search`."""
        return decoded(
            Forgotten, (yield from self._remote.send("DELETE", f"/learnings/{segment(id)}", "once"))
        )

    @blocking
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
    ) -> Steps[list[Hit]]:
        """The messages of this scope's own threads that best answer `query`, best first."""
        body = {"query": query, "limit": limit, "since": since, "until": until}
        return decoded(list[Hit], (yield from self._remote.send("POST", "/search", "read", body)), "items")

    @blocking
    def around(self, ref: str, *, each_way: int = 3, max_tokens: int = 2_000) -> Steps[list[Hit]]:
        """The message that a hit's `ref` names, between those that were said before and after it."""
        path = f"/search/{segment(ref, 'A ref')}"
        found = yield from self._remote.get(path, each_way=each_way, max_tokens=max_tokens)
        return decoded(list[Hit], found, "items")

    @property
    def searchable(self) -> bool:
        return decoded(bool, run(self._remote.get("/searchable")), "searchable")

    @blocking
    def set_searchable(self, searchable: bool) -> Steps[None]:
        """With False, no conversation of this scope or of one under it is indexed, found or briefed."""
        return self._remote.do("PUT", "/searchable", {"searchable": searchable})

    def thread(self, name: str) -> Thread:
        """The thread of that name. Nothing is sent or stored until it is used."""
        return Thread(self._remote, self, name)

    @blocking
    def threads(self, *, limit: int | None = None, offset: int = 0) -> Steps[list[Thread]]:
        """This scope's own threads, the most recently changed first."""
        found = yield from self._remote.listed(Summary, "/threads", limit, offset=offset)
        return [self.thread(each.name) for each in found]

    @blocking
    def summaries(
        self,
        query: str | None = None,
        *,
        status: str | Sequence[str] | None = None,
        descendants: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> Steps[list[Summary]]:
        """The `summary` of each of `threads`, and with `descendants` of those of the scopes below."""
        return self._remote.listed(
            Summary, "/threads", limit, offset=offset, query=query, status=status, descendants=descendants
        )

    @blocking
    def scopes(self, *, limit: int | None = None, offset: int = 0) -> Steps[list["Scope"]]:
        """The children that have a thread, a learning or an item in or under them, ordered by label."""
        found = yield from self._remote.listed(object, "/scopes", limit, offset=offset)
        return [Scope(self._remote, decoded(tuple[str, ...], each, "labels"), self._role) for each in found]

    @blocking
    def annotations(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Steps[list[Annotation]]:
        """The annotations on this scope's own threads; with a query, those that have all its words."""
        return self._remote.listed(Annotation, "/annotations", limit, offset=offset, query=query)

    @blocking
    def edit_annotation(
        self, id: str, *, text: str | None = None, done: bool | None = None
    ) -> Steps[Annotation]:
        path, body = f"/annotations/{segment(id)}", {"text": text, "done": done}
        return decoded(Annotation, (yield from self._remote.send("PATCH", path, "repeatable", body)))

    @blocking
    def delete_annotation(self, id: str) -> Steps[None]:
        attempts = Attempts(self._remote, "repeatable")
        try:
            yield from self._remote.do("DELETE", f"/annotations/{segment(id)}", attempts=attempts)
        except NotFound:
            if not attempts.in_doubt:  # Otherwise the attempt whose answer was lost has deleted it.
                raise

    @blocking
    def toolkit(self, language: str = "en") -> Steps[Toolkit]:
        """The notebook's policy and tools, in words for a model."""
        return decoded(Toolkit, (yield from self._remote.get("/toolkit", language=language)))

    @blocking
    def export(self, file: str | os.PathLike[str] | BinaryIO) -> Steps[dict[str, int]]:
        """Write the scope and all under it, and count the records by type. A path appears only once whole."""
        if isinstance(file, str | os.PathLike):
            with core.writing(Path(file)) as target:
                return (yield from streams.export(self._remote, target, can_restart=target.seekable()))
        if isinstance(file, io.TextIOBase) or not hasattr(file, "write"):
            raise InvalidInput(f"file is a path or a file opened for bytes, not {type(file).__name__}.")
        return (yield from streams.export(self._remote, file, can_restart=False))

    @blocking
    def erase(self, *namespaces: Sequence[str]) -> Steps[Erased]:
        """Remove this scope and all under it: tokens, threads, learnings and the Store's items."""
        if namespaces:
            raise InvalidInput(
                "A token reaches no namespace outside its scope. Erase those with `cuaderno erase`."
            )
        return decoded(Erased, (yield from self._remote.send("DELETE", "/scope", "once")))

    @blocking
    def create_token(
        self,
        *,
        role: Role = "agent",
        name: str | None = None,
        days: float | None = None,
        descendants: bool = False,
    ) -> Steps[NewToken]:
        """A token for this scope. Its `secret` can't be shown again."""
        body = {"role": role, "name": name, "days": days, "descendants": descendants}
        return decoded(NewToken, (yield from self._remote.send("POST", "/tokens", "once", body)))

    @blocking
    def tokens(self, *, limit: int | None = None, offset: int = 0) -> Steps[list[Token]]:
        """The tokens in and under this scope that this token led to, or that reach less than it does."""
        return self._remote.listed(Token, "/tokens", limit, offset=offset)

    @blocking
    def revoke_token(self, id: str) -> Steps[None]:
        """End one of `tokens` at once, and every token that it led to."""
        if isinstance(id, str) and re.fullmatch(r"cua_[!-~]+", id):  # In a URL, the secret would be logged.
            try:
                id = decoded(Token, (yield from replace(self._remote, token=id, headers={}).get("/me"))).id
            except Unauthorized:
                raise NotFound("No active token has that secret.") from None
        yield from self._remote.do("DELETE", f"/tokens/{segment(id)}")

    aremember = twin(remember)
    alearn = twin(learn)
    arecall = twin(recall)
    alearnings = twin(learnings)
    acounts = twin(counts)
    adisputes = twin(disputes)
    ahistory = twin(history)
    areview = twin(review)
    acorrect = twin(correct)
    aconfirm = twin(confirm)
    arestore = twin(restore)
    ashare = twin(share)
    aforget = twin(forget)
    asearch = twin(search)
    aaround = twin(around)
    aset_searchable = twin(set_searchable)
    athreads = twin(threads)
    asummaries = twin(summaries)
    ascopes = twin(scopes)
    aannotations = twin(annotations)
    aedit_annotation = twin(edit_annotation)
    adelete_annotation = twin(delete_annotation)
    atoolkit = twin(toolkit)
    aexport = twin(export)
    aerase = twin(erase)
    acreate_token = twin(create_token)
    atokens = twin(tokens)
    arevoke_token = twin(revoke_token)

    @functools.cached_property
    def _token(self) -> Token:
        return decoded(Token, run(self._remote.get("/me")))

    def _change(self, method: str, id: str, route: str, body: Mapping[str, object] | None) -> Steps[Learning]:
        """Each of these adds to the learning's history, so none is sent twice."""
        found = yield from self._remote.send(method, f"/learnings/{segment(id)}{route}", "once", body)
        return decoded(Learning, found)
