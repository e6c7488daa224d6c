"""`cuaderno hook`: memory for Claude Code."""

from pathlib import Path
from typing import Annotated

import typer

import cuaderno
from cuaderno.cli.options import DEFAULT_SCOPE, HERE, JsonOption, ScopeOption, acting_as, labels_of, spelled
from cuaderno.cli.output import counted, err, print_json, print_result, progress, say
from cuaderno.core.errors import NotFound

app = typer.Typer(help="Give Claude Code a notebook and learnings.", no_args_is_help=True)
Project = Annotated[Path, typer.Option(help="Any folder of the repository.")]
OwnScope = Annotated[str | None, typer.Option(help="Whose memory. Default: the repository's own scope.")]
ThreadOption = Annotated[
    str | None, typer.Option(help="One thread for all conversations. Default: each has its own.")
]
TrustScripts = Annotated[
    bool, typer.Option("--trust-scripts", help="Count prompts of `claude -p` and the SDK as your own words.")
]


@app.command()
def install(
    project: Project = Path(),
    scope: OwnScope = None,
    thread: ThreadOption = None,
    trust_scripts: TrustScripts = False,
) -> None:
    """Add the hooks and the MCP server to your own settings for a repository, and keep what is there."""
    from cuaderno.integrations.claude_code import installation

    if thread is not None:
        from cuaderno.threads.address import checked_name

        checked_name(thread)
    chosen = None if scope in (None, HERE) else spelled(labels_of(str(scope)))
    done = installation.install(project, chosen, thread, trust_scripts=trust_scripts)
    _report(done.changed)
    say(f"New conversations use the scope {spelled(done.scope)}. In this repository, `--scope .` names it.")


@app.command()
def uninstall(project: Project = Path()) -> None:
    """Take them out again. What was remembered stays."""
    from cuaderno.integrations.claude_code import installation

    done = installation.uninstall(project)
    _report(done.changed)
    if done.changed:
        say(f"What was remembered stays in the scope {spelled(done.scope)}.")


@app.command("scope")
def scope_(
    project: Project = Path(),
    personal: Annotated[
        bool, typer.Option("--personal", help="The scope that all your repositories inherit from.")
    ] = False,
) -> None:
    """Print the repository's scope."""
    from cuaderno.integrations.claude_code import installation

    own = installation.scope_of(project)
    say(spelled((installation.person_above(own) or installation.personal_scope()) if personal else own))


@app.command("import")
def import_(
    project: Project = Path(),
    scope: OwnScope = None,
    from_scope: Annotated[
        str | None, typer.Option(help="Copy that scope's learnings, and bring in no conversations.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Bring in the repository's past Claude Code conversations, so that prompts are briefed with them."""
    from cuaderno.integrations.claude_code import installation, past

    labels = installation.scope_of(project) if scope is None else labels_of(scope)
    source = None if from_scope is None else labels_of(from_scope)
    with cuaderno.Cuaderno() as memory:
        target = memory.scope(*labels, role=acting_as.get())
        if source:
            if not (count := past.copy_learnings(memory.scope(*source), target, dry_run=dry_run)):
                raise NotFound(f"The scope {from_scope} has no learnings.")
            line = (
                f"{'Would copy' if dry_run else 'Copied'} {counted(count, 'learning')} to {spelled(labels)}."
            )
            return print_result({"learnings": count}, line, as_json)
        with progress("Importing", "Read {} of {} conversations.") as show:
            done = past.import_conversations(target, project, dry_run=dry_run, progress=show)
    if as_json:
        return print_json(done)
    for each in done.unreadable:
        say(f"Can't read {each}.", "yellow", err)
    if not done.conversations + done.unchanged:
        return say("Claude Code has kept no conversation of this repository.")
    say(
        f"{'Would bring' if dry_run else 'Brought'} {counted(done.messages, 'message')} of "
        f"{counted(done.conversations, 'conversation')} into {spelled(labels)}; "
        f"{done.unchanged:,} had nothing new."
    )


@app.command()
def run(
    scope: ScopeOption = DEFAULT_SCOPE, thread: ThreadOption = None, trust_scripts: TrustScripts = False
) -> None:
    """Answer the hook event on standard input. Claude Code calls this."""
    from cuaderno.integrations.claude_code import hook

    hook.main(hook.HookOptions(scope, thread, trust_scripts).arguments)


@app.command()
def mcp() -> None:
    """Serve the hooks' conversations their tools, on standard input and output. Claude Code calls this."""
    from cuaderno.integrations.claude_code.tools import Server

    Server().run()


def _report(files: list[Path]) -> None:
    say("\n".join(f"Changed {file}" for file in files) or "Nothing to change.")
