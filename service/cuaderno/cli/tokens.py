"""`cuaderno token`: create, list and revoke."""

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
    descendants: Annotated[
        bool,
        typer.Option("--descendants", help="It also acts in every scope under its own, and makes tokens."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a new token. Only its hash is kept."""
    from cuaderno.api import maintenance

    made = maintenance.create_token(Actor(labels_of(scope), role), name, days, descendants=descendants)
    print_json(made) if as_json else print(made.secret)


@app.command("list")
def listing(
    scope: Annotated[str | None, typer.Option(help="Only this scope and those under it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List tokens."""
    from cuaderno.api import maintenance

    found = maintenance.list_tokens(None if scope is None else labels_of(scope))
    if as_json:
        return print_json(found)
    rows = [
        (
            t.id,
            spelled(t.scope) + " and under" * t.descendants,
            t.role,
            t.name,
            t.state,
            t.expires_at,
            t.made_by,
        )
        for t in found
    ]
    print_table(
        ["Id", "Scope", "Role", "Name", "State", "Expires", "Made by"], rows, empty="There are no tokens."
    )


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(help="From `cuaderno token list`; or the token itself.")],
    as_json: JsonOption = False,
) -> None:
    """End a token at once, and every token that it led to."""
    from cuaderno.api import maintenance

    maintenance.revoke_token(id)
    print_json({"revoked": True}) if as_json else say("Revoked.")
