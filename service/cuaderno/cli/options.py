"""`--scope`: reading it, opening it, and saying which it was when something isn't there."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

import typer

from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.labels import Actor, Labels, Role

if TYPE_CHECKING:
    from cuaderno import Scope, Thread
    from cuaderno.api.learnings import ScopeLearnings

DEFAULT_SCOPE = "default"
HERE = "."
ScopeOption = Annotated[
    str,
    typer.Option(
        "--scope", help="Whose memory: acme/ana, or . for this repository's. %2F is a slash inside a label."
    ),
]
_SUGGESTED = 5

acting_as = ContextVar[Role]("role", default="person")
"""What `cuaderno --role` said."""


def labels_of(scope: str) -> Labels:
    if scope == HERE:
        from cuaderno.integrations.claude_code.installation import scope_of

        return scope_of(Path())
    if "" in scope.split("/"):  # Not dropped: with an unset variable, "acme/$USER" would be all of acme.
        raise InvalidInput(f"The scope {scope!r:.80} has an empty label. Write it like acme or acme/ana.")
    return Actor(tuple(unquote(label) for label in scope.split("/"))).labels


def spelled(labels: Labels) -> str:
    joined = "/".join(label.replace("%", "%25").replace("/", "%2F") for label in labels)
    return "%2E" if joined == HERE else joined


def in_use(scope: str) -> str:
    """A forgotten --scope is the usual reason why nothing is found."""
    from cuaderno.api import admin

    others = [spelled(each) for each in admin.scopes(_SUGGESTED + 1) if each != labels_of(scope)]
    choices = f"; --scope chooses another, such as {', '.join(others[:_SUGGESTED])}" if others else ""
    return f"The scope is {scope}{choices}."


@contextmanager
def naming(scope: str) -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise NotFound(f"{error} {in_use(scope)}") from None


@contextmanager
def open_scope(scope: str, **options: Any) -> Iterator["Scope"]:
    from cuaderno import Cuaderno

    labels = labels_of(scope)
    with naming(scope), Cuaderno(**options) as memory:
        yield memory.scope(*labels, role=acting_as.get())


@contextmanager
def open_learnings(scope: str, reranker: str | None = None) -> Iterator["ScopeLearnings"]:
    from cuaderno.api.learnings import open_alone

    with naming(scope), open_alone(Actor(labels_of(scope), acting_as.get()), reranker) as opened:
        yield opened


def existing(scope: "Scope", name: str) -> "Thread":
    thread = scope.thread(name)
    try:
        if thread.status == "new":
            thread.summary()
    except NotFound as error:
        raise NotFound(f"{error} `cuaderno threads` lists them.") from None
    return thread
