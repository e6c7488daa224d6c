"""Commands for private annotations: annotate and annotations."""

from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.common import JsonOption, LimitOption, OffsetOption, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope
from cuaderno.core.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from cuaderno import Scope, Thread


def annotate(
    text: str,
    thread: Annotated[
        str | None, typer.Option(help="Default: the only one that is running, or unfinished.")
    ] = None,
    message: Annotated[str | None, typer.Option(help="A message's id. Default: the last.")] = None,
    id: Annotated[str | None, typer.Option(help="Its id. The same one again adds nothing.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Pin a private note to a message. No model ever sees it."""
    with open_scope(scope) as opened:
        task = existing(opened, thread) if thread else _plain_thread(opened)
        added = task.annotate(text, message_id=message, origin="cli", id=id)
    if as_json:
        print_json(added)
    else:
        say(f"Annotation {added.id} is on “{added.excerpt}” in {added.thread}.")


def annotations(
    search: Annotated[str | None, typer.Argument(help="Only those with these words.")] = None,
    thread: Annotated[str | None, typer.Option(help="Only this thread's.")] = None,
    id: Annotated[str | None, typer.Option(help="The one to change.")] = None,
    text: Annotated[str | None, typer.Option(help="With --id: its new text.")] = None,
    done: Annotated[bool | None, typer.Option("--done/--not-done", help="With --id.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="With --id.")] = False,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List annotations in timeline order, search them, or change one."""
    if (id is None) == (text is not None or done is not None or delete):
        raise InvalidInput("--id goes with --text, --done, --not-done or --delete.")
    with open_scope(scope) as opened:
        if id and delete:
            opened.delete_annotation(id)
            return print_json({"deleted": True}) if as_json else say("Deleted.")
        if id:
            found = [opened.edit_annotation(id, text=text, done=done)]
        else:
            source = opened if thread is None else opened.thread(thread)
            found = source.annotations(search, limit=limit, offset=offset)
    if as_json:
        return print_json(found)
    rows = [
        (each.id, each.thread, each.excerpt, each.text, each.origin, "done" * each.done) for each in found
    ]
    print_table(["Id", "Thread", "On", "Annotation", "From", ""], rows, empty="There are no annotations.")


def _plain_thread(scope: "Scope") -> "Thread":
    statuses = {thread: thread.status for thread in scope.threads()}
    running = [thread for thread, status in statuses.items() if status == "running"]
    unfinished = [thread for thread, status in statuses.items() if status not in ("finished", "new")]
    candidates = running or unfinished or list(statuses)
    if not candidates:
        raise NotFound("There is no thread to annotate.")
    if len(candidates) > 1:
        names = ", ".join(thread.name for thread in candidates[:10])
        raise InvalidInput(f"Say which thread, with --thread: {names}.")
    return candidates[0]
