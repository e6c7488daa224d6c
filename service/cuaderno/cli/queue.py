"""Commands that give a worker something to do, or take it away: submit, answer, retry, queued and cancel."""

from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.common import (
    JsonOption,
    LimitOption,
    OffsetOption,
    RequestIdOption,
    ThreadArgument,
    from_json,
    one_line,
    print_json,
    print_table,
    say,
)
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno import Thread

AgentOption = Annotated[str | None, typer.Option(help="Default: the one that last ran the thread.")]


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
        _tell("Submitted", task, as_json)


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
        _tell("Answered", task, as_json)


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
        _tell("It will be tried again", task, as_json)


def queued(
    thread: ThreadArgument,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a thread's submitted inputs that haven't ended, in the order in which they run."""
    from cuaderno.api import plain

    with open_scope(scope) as opened:
        found = list(map(plain.queued, existing(opened, thread).queued(limit=limit, offset=offset)))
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
        _tell("Cancelled", task, as_json)


def _tell(done: str, thread: "Thread", as_json: bool) -> None:
    now = thread.summary()
    print_json(now) if as_json else say(f"{done}. The thread is {now.status}.")
