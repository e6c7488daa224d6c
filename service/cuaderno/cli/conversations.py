"""Commands on what was said in threads: record it, read it, search it and annotate it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    ExplainOption,
    JsonOption,
    LimitOption,
    OffsetOption,
    ScopeOption,
    ThreadArgument,
    existing,
    from_json,
    given,
    in_use,
    open_scope,
    read_file,
)
from cuaderno.cli.output import counted, one_line, print_json, print_result, print_table, say
from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.text import STANDARD

if TYPE_CHECKING:
    from cuaderno import Scope, Thread
    from cuaderno.types import Hit

_MESSAGES_BYTES = 100_000_000


class Switch(StrEnum):
    on = "on"
    off = "off"


def record(
    thread: ThreadArgument,
    file: Annotated[
        Path, typer.Argument(help="Messages as a JSON list, or one object a line. - is standard input.")
    ] = STANDARD,
    at: Annotated[str | None, typer.Option(help="When it was said, such as 2026-03-02.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Add chat messages, or OpenAI's Responses items, to a thread's transcript."""
    found = _read_messages(file)
    with open_scope(scope) as opened:
        opened.thread(thread).record(found, at=at)
    print_result({"recorded": len(found)}, f"Recorded {counted(len(found), 'message')}.", as_json)


def messages(
    thread: ThreadArgument,
    after: Annotated[str | None, typer.Option(help="Only those after the message with this id.")] = None,
    limit: LimitOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Print a thread's transcript."""
    from cuaderno.api import json_forms

    with open_scope(scope) as opened:
        found = existing(opened, thread).messages(after=after, limit=limit)
    if as_json:
        return print_json(list(map(json_forms.message, found)))
    for each in found:
        say(f"{each.type}{f' ({each.name})' if each.name else ''}  {each.id}", "bold")
        calls = [f"{call['name']}({one_line(call['args'])})" for call in getattr(each, "tool_calls", ())]
        for line in (*str(each.text).splitlines(), *calls):
            say(f"  {line}")
    if not found:
        say("There are no messages.")


def timeline(
    thread: ThreadArgument,
    after: Annotated[int, typer.Option(min=0, help="Only the events after this number.")] = 0,
    limit: LimitOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a thread's notebook writes, compactions, resumes, failures, answers and cancels."""
    with open_scope(scope) as opened:
        found = existing(opened, thread).timeline(after=after, limit=limit)
    if as_json:
        return print_json(found)
    rows = [(e.number, e.at, e.kind, e.role, "\n".join(e.diff) or str(e.detail or "")) for e in found]
    print_table(["", "When", "What", "By", "Change"], rows, empty="Nothing has happened.")


def search(
    query: Annotated[str, typer.Argument(help="What to look for. With --around, a hit's ref.")],
    limit: Annotated[int, typer.Option(min=1, help="The most messages to show.")] = 10,
    since: Annotated[str | None, typer.Option(help="What was said on this date or later.")] = None,
    until: Annotated[str | None, typer.Option(help="What was said on this date or earlier.")] = None,
    around: Annotated[bool, typer.Option("--around", help="Show the messages around a hit.")] = False,
    each_way: Annotated[int | None, typer.Option(min=0, help="With --around: how many.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="With --around: the most in all.")] = None,
    explain: ExplainOption = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Search what was said in a scope's own conversations."""
    if (sizes := given(each_way=each_way, max_tokens=max_tokens)) and not around:
        raise InvalidInput("--each-way and --max-tokens go with --around.")
    with open_scope(scope) as opened:
        found = (
            opened.around(query, **sizes)
            if around
            else opened.search(query, limit=limit, since=since, until=until)
        )
        is_searchable = bool(found) or opened.searchable
    if as_json:
        return print_json(found)
    if not is_searchable:
        return say("This scope has opted out of search. `cuaderno searchable on` undoes that.")
    if not found:
        return say(f"Nothing was said{' in that time' if since or until else ''}. {in_use(scope)}")
    if around:
        return print_table(["Said", "Message"], [(_said(each), each.text) for each in found])
    rows = [
        (f"{each.score:.3f}", each.text, _said(each), _why(each) if explain else each.ref) for each in found
    ]
    print_table(["Score", "Message", "Said", "Why" if explain else "Ref"], rows)


def searchable(
    switch: Annotated[Switch | None, typer.Argument(help="Without it, say which it is.")] = None,
    thread: Annotated[str | None, typer.Option(help="One thread, and not the whole scope.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Keep a scope's conversations, or one thread, out of search and briefings, or let them back in."""
    with open_scope(scope) as opened:
        target = opened if thread is None else existing(opened, thread)
        if switch:
            target.set_searchable(switch == Switch.on)
        if as_json:
            return print_json({"searchable": target.searchable})
        what = f"The scope {scope}" if thread is None else f"The thread {thread}"
        say(f"{what} is {'searchable' if target.searchable else 'not searchable'}.")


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
        task = existing(opened, thread) if thread else _obvious_thread(opened)
        added = task.annotate(text, message_id=message, origin="cli", id=id)
    print_result(added, f"Annotation {added.id} is on “{added.excerpt}” in {added.thread}.", as_json)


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
            return print_result({"deleted": True}, "Deleted.", as_json)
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


def _read_messages(file: Path) -> list[Any]:
    name = "Standard input" if file == STANDARD else str(file)
    if not (text := read_file(file, _MESSAGES_BYTES).removeprefix("\ufeff")).strip():
        raise InvalidInput(f"{name} is empty.")
    if text.lstrip().startswith("["):
        return list(from_json(text, name))
    lines = enumerate(text.split("\n"), 1)
    return [from_json(line, f"{name}, line {number},") for number, line in lines if line.strip()]


def _said(hit: "Hit") -> str:
    return f"{hit.at.astimezone():%Y-%m-%d %H:%M}\n{hit.speaker or hit.role}\nin {hit.thread}"


def _why(hit: "Hit") -> str:
    return "\n".join(f"{value:+.3f} {name}" for name, value in hit.signals.items() if value)


def _obvious_thread(scope: "Scope") -> "Thread":
    """The only thread that is running, or else the only unfinished one, or else the only one."""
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
