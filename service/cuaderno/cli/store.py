"""`cuaderno store`: the items of `scope.store`."""

from typing import Annotated

import typer

from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    JsonOption,
    OffsetOption,
    ScopeOption,
    from_json,
    given,
    open_scope,
)
from cuaderno.cli.output import one_line, print_json, print_result, print_table
from cuaderno.core.errors import InvalidInput, NotFound

app = typer.Typer(help="A scope's items in the Store.", no_args_is_help=True, rich_markup_mode=None)

Namespace = Annotated[str, typer.Argument(help="Labels joined by full stops, such as docs.guides.")]
Limit = Annotated[int, typer.Option(min=1, help="The most to show.")]


@app.command()
def put(
    namespace: Namespace,
    key: str,
    value: Annotated[str, typer.Argument(help="A JSON object.")],
    index: Annotated[list[str] | None, typer.Option(metavar="PATH", help="A field to search by.")] = None,
    ttl: Annotated[float | None, typer.Option(metavar="MINUTES", help="It expires after so long.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Write an item."""
    labels = _labels(namespace)
    if not isinstance(parsed := from_json(value, "The value"), dict):
        raise InvalidInput('The value is a JSON object, such as {"text": "Hello"}.')
    if labels[:1] in ((), ("langgraph",)):
        raise InvalidInput("A namespace needs at least one label, and the first can't be langgraph.")
    with open_scope(scope) as opened:
        opened.store.put(labels, key, parsed, index or None, **given(ttl=ttl))
    print_result({"saved": True}, "Saved.", as_json)


@app.command()
def get(
    namespace: Namespace, key: str, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False
) -> None:
    """Print an item's value, or with --json the whole item or null."""
    with open_scope(scope) as opened:
        item = opened.store.get(_labels(namespace), key)
        if as_json:
            return print_json(item and item.dict())
        if item is None:
            raise NotFound(f"There is no item {key!r} in {namespace!r}.")
    print_json(item.value)


@app.command()
def delete(
    namespace: Namespace, key: str, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False
) -> None:
    """Remove an item."""
    with open_scope(scope) as opened:
        opened.store.delete(_labels(namespace), key)
    print_result({"deleted": True}, "Deleted.", as_json)


@app.command()
def search(
    prefix: Namespace = "",
    query: Annotated[str | None, typer.Option(help="Rank by meaning and words.")] = None,
    filter: Annotated[str | None, typer.Option(help='As JSON, such as {"year": {"$gte": 2025}}.')] = None,
    limit: Limit = 10,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List or search the items at or under a namespace."""
    wanted = None if filter is None else from_json(filter, "The filter")
    with open_scope(scope) as opened:
        hits = opened.store.search(_labels(prefix), query=query, filter=wanted, limit=limit, offset=offset)
    if as_json:
        return print_json([each.dict() for each in hits])
    rows = [(".".join(each.namespace), each.key, one_line(each.value)) for each in hits]
    print_table(["Namespace", "Key", "Value"], rows, empty="There are no items.")


@app.command()
def namespaces(
    prefix: Namespace = "",
    limit: Limit = 100,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List the namespaces that hold an item."""
    with open_scope(scope) as opened:
        found = opened.store.list_namespaces(prefix=_labels(prefix), limit=limit, offset=offset)
    print_result(found, "\n".join(map(".".join, found)) or "There are no items.", as_json)


def _labels(namespace: str) -> tuple[str, ...]:
    if "" in (labels := tuple(namespace.split(".")) if namespace else ()):
        raise InvalidInput(f"The namespace {namespace!r:.80} has an empty label. Write it like docs.guides.")
    return labels
