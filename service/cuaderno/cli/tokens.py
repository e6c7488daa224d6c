"""`cuaderno token`: create, list and revoke."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from cuaderno.cli.common import JsonOption, print_json, print_table, say
from cuaderno.cli.scopes import labels_of, spelled
from cuaderno.core.labels import Actor

app = typer.Typer(help="Tokens for the HTTP API and MCP.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def create(
    scope: Annotated[str, typer.Option(help="Whose memory it reaches, such as acme/ana.")],
    role: Annotated[Literal["agent", "person"], typer.Option()] = "agent",
    name: Annotated[str | None, typer.Option(help="What it is for.")] = None,
    days: Annotated[
        float | None, typer.Option(min=0, max=36_500, help="It expires after so many days.")
    ] = None,
) -> None:
    """Print a new token. Only its hash is kept."""
    from cuaderno.api import maintenance

    actor = Actor(labels_of(scope), role)
    print(maintenance.create_token(actor, name, None if days is None else timedelta(days=days)))


@app.command("list")
def listing(
    scope: Annotated[str | None, typer.Option(help="Only this scope and those under it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List tokens."""
    from cuaderno.api import maintenance

    found = maintenance.list_tokens(() if scope is None else labels_of(scope))
    if as_json:
        return print_json(found)
    rows = [(t.id, spelled(t.scope), t.role, t.name, t.state, t.expires_at) for t in found]
    print_table(["Id", "Scope", "Role", "Name", "State", "Expires"], rows, empty="There are no tokens.")


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(help="From `cuaderno token list`; or the token itself.")],
) -> None:
    """End a token at once."""
    from cuaderno.api import maintenance

    maintenance.revoke_token(id)
    say("Revoked.")
