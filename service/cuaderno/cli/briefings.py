"""Commands that print what to tell a model, or what it was told: briefing, briefings and toolkit."""

from typing import Annotated

import typer

from cuaderno.cli.common import (
    JsonOption,
    LanguageOption,
    LimitOption,
    RequestIdOption,
    ThreadArgument,
    err,
    given,
    print_json,
    say,
)
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope


def briefing(
    thread: ThreadArgument,
    text: Annotated[str, typer.Argument(help="The user's input at this turn.")],
    language: LanguageOption = "en",
    max_tokens: Annotated[int | None, typer.Option(help="The most that it takes.")] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="The model no longer sees the earlier briefings.")
    ] = False,
    request_id: RequestIdOption = None,
    message_id: Annotated[str | None, typer.Option(help="The input's id in the transcript.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Print what a model should be told with this input. It counts as shown."""
    with open_scope(scope) as opened:
        told = opened.thread(thread).briefing(
            text,
            language=language,
            afresh=afresh,
            request_id=request_id,
            message_id=message_id,
            **given(max_tokens=max_tokens),
        )
    if as_json:
        return print_json({"text": told})
    say(told) if told else say("Nothing is new.", "dim", err)


def briefings(
    thread: ThreadArgument,
    after: Annotated[str | None, typer.Option(help="Only those after the briefing with this id.")] = None,
    limit: LimitOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Show what each turn of a thread was told."""
    with open_scope(scope) as opened:
        found = existing(opened, thread).briefings(after=after, limit=limit)
    if as_json:
        return print_json(found)
    for each in found:
        say(f"{each.id}  {each.at.astimezone():%Y-%m-%d %H:%M}  {each.agent}".rstrip(), "bold")
        say(each.text or "Nothing was new.")
    if not found:
        say("There are no briefings.")


def toolkit(language: LanguageOption = "en", as_json: JsonOption = False) -> None:
    """Print the policy on keeping a notebook, and the descriptions of its tools."""
    with open_scope(DEFAULT_SCOPE) as opened:
        kit = opened.toolkit(language)
    if as_json:
        return print_json(kit)
    say(kit.instructions)
    for tool in (kit.read, kit.write, kit.recall):
        say(f"\n{tool.name}({tool.argument or ''})", "bold")
        say(tool.description)
