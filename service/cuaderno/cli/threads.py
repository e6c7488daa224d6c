"""Commands on threads: list and delete them, queue their inputs, and show what their models are told."""

from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    JsonOption,
    LanguageOption,
    LimitOption,
    OffsetOption,
    RequestIdOption,
    ScopeOption,
    ThreadArgument,
    YesOption,
    existing,
    from_json,
    given,
    in_use,
    open_scope,
)
from cuaderno.cli.output import err, one_line, print_json, print_result, print_table, say
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno import Thread

AgentOption = Annotated[str | None, typer.Option(help="Default: the one that last ran the thread.")]


def threads(
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a scope's threads, the most recently changed first."""
    with open_scope(scope) as opened:
        listed = opened.summaries(limit=limit, offset=offset)
    if as_json:
        return print_json(listed)
    if not listed:
        return say(f"There are no threads. {in_use(scope)}")
    rows = [
        (
            t.name,
            f"{t.status}: {t.error:.200}" if t.error else t.status,
            f"{t.done}/{t.steps}" if t.steps else "",
            t.goal,
        )
        for t in listed
    ]
    print_table(["Thread", "Status", "Done", "Goal"], rows)


def status(thread: ThreadArgument, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """Show where a thread stands, why it failed, and what it is waiting for."""
    with open_scope(scope) as opened:
        now = existing(opened, thread).summary()
    if as_json:
        return print_json(now)
    say(f"{now.name} is {now.status}.", "bold")
    lines = {
        "Goal": now.goal,
        "Done": now.steps and f"{now.done} of {now.steps}",
        "Agent": now.agent,
        "Error": now.error,
    }
    for name, value in lines.items():
        if value:
            say(f"{name}: {value}")
    for each in now.interrupts:
        say(f"Interrupt {each.id}: {one_line(each.value, 2_000)}")


def delete(
    thread: ThreadArgument,
    yes: YesOption = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Remove a thread with its notebook, transcript and annotations. What it taught stays."""
    with open_scope(scope) as opened:
        task = existing(opened, thread)
        if not yes:
            typer.confirm(f"Delete the thread {thread!r}?", abort=True, err=True)
        task.delete()
    print_result({"deleted": True}, "Deleted.", as_json)


def submit(
    thread: ThreadArgument,
    input: Annotated[str, typer.Argument(help="What the user says.")],
    agent: Annotated[str, typer.Option(help="The name that a worker knows the agent by.")],
    state: Annotated[bool, typer.Option("--state", help="The input is a graph's state, as JSON.")] = False,
    finish: Annotated[bool, typer.Option("--finish", help="End the task after the run.")] = False,
    consolidate: Annotated[
        bool, typer.Option("--consolidate", help="Promote what is new after the run.")
    ] = False,
    request_id: RequestIdOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Queue an input for a worker."""
    given = from_json(input, "The state") if state else input
    if state and not isinstance(given, dict):
        raise InvalidInput('The state is a JSON object, such as {"messages": "Hello"}.')
    with open_scope(scope) as opened:
        task = opened.thread(thread)
        task.submit(agent, given, finish=finish, consolidate=consolidate, request_id=request_id)
        _print_status("Submitted", task, as_json)


def answer(
    thread: ThreadArgument,
    value: str,
    parse: Annotated[bool, typer.Option("--parse", help="The value is JSON, and not text.")] = False,
    interrupt_id: Annotated[str | None, typer.Option(help="From `status`, if several are pending.")] = None,
    agent: AgentOption = None,
    request_id: RequestIdOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Queue the answer to what a thread is waiting for."""
    given = from_json(value, "The value") if parse else value
    with open_scope(scope) as opened:
        task = opened.thread(thread)
        task.answer(given, interrupt_id=interrupt_id, agent=agent, request_id=request_id)
        _print_status("Answered", task, as_json)


def retry(
    thread: ThreadArgument,
    agent: AgentOption = None,
    request_id: RequestIdOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Have a worker go on from a failure, a stall or a breakpoint."""
    with open_scope(scope) as opened:
        (task := opened.thread(thread)).retry(agent=agent, request_id=request_id)
        _print_status("It will be tried again", task, as_json)


def queued(
    thread: ThreadArgument,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a thread's submitted inputs that haven't ended, in the order in which they run."""
    from cuaderno.api import json_forms

    with open_scope(scope) as opened:
        found = list(map(json_forms.queued, existing(opened, thread).queued(limit=limit, offset=offset)))
    if as_json:
        return print_json(found)
    rows = [(each.request_id, each.agent, one_line(each.input), each.error) for each in found]
    print_table(["Request", "Agent", "Input", "Held up by"], rows, empty="Nothing is queued.")


def cancel(
    thread: ThreadArgument,
    scope: ScopeOption = DEFAULT_SCOPE,
    keep_queued: Annotated[bool, typer.Option("--keep-queued", help="Leave the queued inputs.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Give up a thread's open turn, and the inputs that are queued for it."""
    with open_scope(scope) as opened:
        (task := existing(opened, thread)).cancel(keep_queued=keep_queued)
        _print_status("Cancelled", task, as_json)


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


def _print_status(done: str, thread: "Thread", as_json: bool) -> None:
    now = thread.summary()
    print_result(now, f"{done}. The thread is {now.status}.", as_json)
