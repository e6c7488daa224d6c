"""`cuaderno hook`: memory for Claude Code."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from cuaderno.cli.common import say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, labels_of
from cuaderno.integrations.claude_code import hook, installing

app = typer.Typer(help="Give Claude Code a notebook and learnings.", no_args_is_help=True)
Project = Annotated[Path, typer.Option(help="The project's folder.")]
ThreadOption = Annotated[str, typer.Option(help="The thread that the project's sessions share.")]


@app.command()
def install(
    project: Project = Path(),
    scope: Annotated[str | None, typer.Option(help="Whose memory. Default: the folder's name.")] = None,
    thread: ThreadOption = hook.THREAD,
) -> None:
    """Add the hooks and the MCP server to a project's settings, and keep what is there."""
    from cuaderno.threads.address import checked_name

    scope = quote(project.resolve().name) if scope is None else scope
    labels_of(scope)
    _report(installing.install(project, scope, checked_name(thread)))
    say(f"Claude Code will use the thread {thread} in the scope {scope}, once you approve the MCP server.")


@app.command()
def uninstall(project: Project = Path()) -> None:
    """Take them out again. What was remembered stays."""
    _report(installing.uninstall(project))


@app.command()
def run(scope: ScopeOption = DEFAULT_SCOPE, thread: ThreadOption = hook.THREAD) -> None:
    """Answer the hook event on standard input. Claude Code calls this."""
    hook.run(scope, thread)


def _report(files: list[Path]) -> None:
    say("\n".join(f"Changed {file}" for file in files) or "Nothing to change.")
