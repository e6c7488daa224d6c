"""Commands that reach beyond one scope: scopes, share and erase."""

from typing import Annotated

import typer

from cuaderno.cli.care import IdArgument
from cuaderno.cli.common import JsonOption, LimitOption, OffsetOption, err, print_json, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, in_use, labels_of, open_scope, spelled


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
    print_json(shared) if as_json else say(f"Shared with {ancestor}, where it is {shared.id}.")


def erase(
    scope: Annotated[str, typer.Option(help="The scope to erase, such as acme/ana. It has no default.")],
    namespace: Annotated[
        list[str] | None,
        typer.Option(help="Also the Store's items at or under this, such as memories.ana. May be repeated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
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
