"""Commands that reach beyond one scope: scopes, share, erase and `cuaderno token`."""

from typing import Annotated, Literal

import typer

from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    IdArgument,
    JsonOption,
    LimitOption,
    OffsetOption,
    ScopeOption,
    YesOption,
    in_use,
    labels_of,
    open_scope,
    spelled,
)
from cuaderno.cli.output import err, print_json, print_result, print_table, say
from cuaderno.core.labels import Actor

token = typer.Typer(help="Tokens for the HTTP API and MCP.", no_args_is_help=True, rich_markup_mode=None)


def scopes(
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List a scope's children that hold anything."""
    with open_scope(scope) as opened:
        found = [each.labels for each in opened.scopes(limit=limit, offset=offset)]
    if as_json:
        return print_json([{"labels": each} for each in found])
    for each in found:
        say(spelled(each))
    if not found:
        say(f"No scope under this one holds anything. {in_use(scope)}", console=err)


def share(
    id: IdArgument,
    ancestor: Annotated[str, typer.Argument(help="The scope to move it to, such as acme for acme/ana.")],
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Move a learning up to an ancestor scope, so that all under that recall it."""
    with open_scope(scope) as opened:
        shared = opened.share(id, *labels_of(ancestor))
    print_result(shared, f"Shared with {ancestor}, where it is {shared.id}.", as_json)


def erase(
    scope: Annotated[str, typer.Option(help="The scope to erase, such as acme/ana. It has no default.")],
    namespace: Annotated[
        list[str] | None,
        typer.Option(help="Also the Store's items at or under this, such as memories.ana. May be repeated."),
    ] = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove a scope and all under it, for good: threads, learnings, Store items and tokens."""
    labels, further = labels_of(scope), [tuple(each.split(".")) for each in namespace or ()]
    if not yes:
        also = "".join(f", and the Store's {each!r}" for each in further)
        typer.confirm(f"Erase {labels!r} and every scope under it{also}?", abort=True, err=True)
    with open_scope(scope) as opened, err.status("Erasing"):
        erased = opened.erase(*further)
    if as_json:
        return print_json(erased)
    counts = (f"{count:,} {name[:-1] if count == 1 else name}" for name, count in vars(erased).items())
    say(f"Erased {scope}: {', '.join(counts)}.")


@token.command()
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
    from cuaderno.api import admin

    made = admin.create_token(Actor(labels_of(scope), role), name, days, descendants=descendants)
    print_json(made) if as_json else print(made.secret)


@token.command("list")
def listing(
    scope: Annotated[str | None, typer.Option(help="Only this scope and those under it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List tokens."""
    from cuaderno.api import admin

    found = admin.list_tokens(None if scope is None else labels_of(scope))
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


@token.command()
def revoke(
    id: Annotated[str, typer.Argument(help="From `cuaderno token list`; or the token itself.")],
    as_json: JsonOption = False,
) -> None:
    """End a token at once, and every token that it led to."""
    from cuaderno.api import admin

    admin.revoke_token(id)
    print_result({"revoked": True}, "Revoked.", as_json)
