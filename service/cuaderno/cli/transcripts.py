"""Commands on what was said and done in a thread: record, messages and timeline."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cuaderno.cli.common import (
    JsonOption,
    LimitOption,
    ThreadArgument,
    from_json,
    one_line,
    print_json,
    print_table,
    say,
)
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope
from cuaderno.core.errors import InvalidInput
from cuaderno.core.files import STANDARD, read_text

_FILE_BYTES = 100_000_000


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
    given = _read(file)
    with open_scope(scope) as opened:
        opened.thread(thread).record(given, at=at)
    if as_json:
        return print_json({"recorded": len(given)})
    say(f"Recorded {len(given):,} message{'s' * (len(given) != 1)}.")


def messages(
    thread: ThreadArgument,
    after: Annotated[str | None, typer.Option(help="Only those after the message with this id.")] = None,
    limit: LimitOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Print a thread's transcript."""
    from cuaderno.api import plain

    with open_scope(scope) as opened:
        found = existing(opened, thread).messages(after=after, limit=limit)
    if as_json:
        return print_json(list(map(plain.message, found)))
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


def _read(file: Path) -> list[Any]:
    name = "Standard input" if file == STANDARD else str(file)
    if (text := read_text(file, _FILE_BYTES)) is None:
        raise InvalidInput(f"{name} is not Unicode text. Save it as UTF-8.")
    if not (text := text.removeprefix("\ufeff")).strip():
        raise InvalidInput(f"{name} is empty.")
    if text.lstrip().startswith("["):
        return list(from_json(text, name))
    lines = enumerate(text.split("\n"), 1)
    return [from_json(line, f"{name}, line {number},") for number, line in lines if line.strip()]
