"""The options and arguments that many commands take, and what they name: a scope, a thread or a file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

import typer

import cuaderno
from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.core.text import STANDARD, read_text

if TYPE_CHECKING:
    from cuaderno import Scope, Thread
    from cuaderno.api.learnings import ScopeLearnings

DEFAULT_SCOPE = "default"
HERE = "."
_SUGGESTED = 5

ScopeOption = Annotated[
    str,
    typer.Option(
        "--scope", help="Whose memory: acme/ana, or . for this repository's. %2F is a slash inside a label."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ThreadArgument = Annotated[str, typer.Argument(help="The thread's name.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="The most to show. Default: all.")]
OffsetOption = Annotated[int, typer.Option(min=0, help="How many to skip.")]
LanguageOption = Annotated[str, typer.Option(help="What the model is addressed in: en, es or zh.")]
RequestIdOption = Annotated[str | None, typer.Option(help="The same one again changes nothing more.")]
IdArgument = Annotated[str, typer.Argument(help="The learning's id, as `learnings` or `recall` shows it.")]
AllOption = Annotated[bool, typer.Option("--all", help="Every scope, and threads that have none.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the outcome, and change nothing.")]
ExplainOption = Annotated[bool, typer.Option("--explain", help="Show what each score is the sum of.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Don't ask first.")]

acting_as = ContextVar[Role]("role", default="person")
"""What `cuaderno --role` said."""


@contextmanager
def open_scope(scope: str, reranker: str | None = None) -> Iterator["Scope"]:
    """Open the memory, and yield the scope that `--scope` names in the role that `--role` does."""
    labels = labels_of(scope)
    with naming(scope), cuaderno.Cuaderno(reranker=reranker) as memory:
        yield memory.scope(*labels, role=acting_as.get())


@contextmanager
def open_learnings(scope: str, reranker: str | None = None) -> Iterator["ScopeLearnings"]:
    """As `open_scope`, and twice as quick, for a command that needs only the scope's learnings."""
    from cuaderno.api import learnings

    actor = Actor(labels_of(scope), acting_as.get())
    with naming(scope), learnings.open_learnings(actor, reranker) as opened:
        yield opened


def existing(scope: "Scope", name: str) -> "Thread":
    """The thread of that name, which is `NotFound` if it was never used."""
    thread = scope.thread(name)
    try:
        if thread.status == "new":
            thread.summary()
    except NotFound as error:
        raise NotFound(f"{error} `cuaderno threads` lists them.") from None
    return thread


@contextmanager
def naming(scope: str) -> Iterator[None]:
    """Add to a `NotFound` which scope was in use."""
    try:
        yield
    except NotFound as error:
        raise NotFound(f"{error} {in_use(scope)}") from None


def in_use(scope: str) -> str:
    """A sentence that names the scope and some others. A forgotten --scope is often why nothing is found."""
    from cuaderno.api import admin

    others = [spelled(each) for each in admin.scopes(_SUGGESTED + 1) if each != labels_of(scope)]
    choices = f"; --scope chooses another, such as {', '.join(others[:_SUGGESTED])}" if others else ""
    return f"The scope is {scope}{choices}."


def labels_of(scope: str) -> Labels:
    if scope == HERE:
        from cuaderno.integrations.claude_code.installation import scope_of

        return scope_of(Path())
    if "" in scope.split("/"):  # Not dropped: with an unset variable, "acme/$USER" would be all of acme.
        raise InvalidInput(f"The scope {scope!r:.80} has an empty label. Write it like acme or acme/ana.")
    return Actor(tuple(unquote(label) for label in scope.split("/"))).labels


def labels_or_all(scope: str, everywhere: bool) -> Labels | None:
    """The labels of `--scope`, or None for `--all`."""
    if everywhere and scope != DEFAULT_SCOPE:
        raise InvalidInput("Give --scope or --all, not both.")
    return None if everywhere else labels_of(scope)


def spelled(labels: Labels) -> str:
    """A scope as `--scope` takes it."""
    joined = "/".join(label.replace("%", "%25").replace("/", "%2F") for label in labels)
    return "%2E" if joined == HERE else joined


def given(**options: object) -> dict[str, Any]:
    """The options that were set, so that the others keep the call's own defaults."""
    return {name: value for name, value in options.items() if value is not None}


def from_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{what} is not JSON: {error}.") from None


def read_file(file: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes. The file - is standard input."""
    if (text := read_text(file, limit)) is None:
        name = "Standard input" if file == STANDARD else file
        raise InvalidInput(f"{name} is not Unicode text. Save it as UTF-8.")
    return text
