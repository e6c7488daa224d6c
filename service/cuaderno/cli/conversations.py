"""The commands that search conversations, index them, and opt out."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli import progress
from cuaderno.cli.common import JsonOption, given, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, in_use, open_scope
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno.types import Hit


class Switch(StrEnum):
    on = "on"
    off = "off"


def search(
    query: Annotated[str, typer.Argument(help="What to look for. With --around, a hit's ref.")],
    limit: Annotated[int, typer.Option(min=1, help="The most messages to show.")] = 10,
    since: Annotated[str | None, typer.Option(help="What was said on this date or later.")] = None,
    until: Annotated[str | None, typer.Option(help="What was said on this date or earlier.")] = None,
    around: Annotated[bool, typer.Option("--around", help="Show the messages around a hit.")] = False,
    each_way: Annotated[int | None, typer.Option(min=0, help="With --around: how many.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="With --around: the most in all.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is the sum of.")] = False,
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


def index() -> None:
    """Index the conversations that are left, of every scope. Safe to interrupt and run again."""
    from cuaderno import Cuaderno

    with Cuaderno() as memory, progress.shown("Indexing", "Indexed {} of {} threads") as show:
        count = memory.index(show)
    say(f"Every conversation is indexed. Threads done now: {count:,}.")


def _said(hit: "Hit") -> str:
    return f"{hit.at.astimezone():%Y-%m-%d %H:%M}\n{hit.speaker or hit.role}\nin {hit.thread}"


def _why(hit: "Hit") -> str:
    return "\n".join(f"{value:+.3f} {name}" for name, value in hit.signals.items() if value)
