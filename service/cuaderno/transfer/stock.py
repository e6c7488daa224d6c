"""Bring over the items of LangGraph's own `PostgresStore`. Its database is only read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row
from pydantic import ValidationError

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, Forbidden, InvalidInput
from cuaderno.database.connections import Connection, describe, for_libpq
from cuaderno.database.pool import streamed
from cuaderno.store import values
from cuaderno.store.index import Index
from cuaderno.transfer import records, staging, tables
from cuaderno.transfer.records import ItemRecord
from cuaderno.transfer.staging import Imported, Progress, Ruling, added, item_named, named

# Oldest first, which is the order in which a search without a query lists them backwards.
# The star, because a store that was set up before TTLs existed has no columns for them.
_ITEMS = "SELECT *, now() AS read_at FROM store ORDER BY updated_at NULLS FIRST, prefix, key"


def bring_over(index: Index, url: str, fields: Sequence[str], progress: Progress) -> Imported:
    """Copy the items. Each batch commits by itself, so a second call goes on where the first stopped."""
    outcome = Imported()
    with staging.opened() as staged:
        # Read to the end first: a snapshot that stayed open while a model runs would hold up the source.
        with _source(url) as source, streamed(source, _ITEMS) as rows:
            for number, row in enumerate(rows, 1):
                try:
                    item = _item(row, fields)
                    staged.add(number, item, records.encode(item))
                except (InvalidInput, Forbidden) as error:
                    what = item_named(row["prefix"].split("."), row["key"])
                    outcome.count("item", what, Ruling("refused", str(error).rstrip(".")))
                progress("Reading", number, None)
        done, total = 0, staged.count(ItemRecord)
        for batch in staged.batches(ItemRecord):
            rulings = index.database.retrying(partial(tables.judge_items, batch=batch))
            if new := added(batch, rulings):
                write = partial(
                    tables.write_items, index=index, batch=new, vectors=tables.embed_items(index, new)
                )
                rulings |= index.database.once(write, "import")
            for number, item in batch.items():
                outcome.count("item", named(item), rulings[number])
            done += len(batch)
            progress("Importing", done, total)
    return outcome


@contextmanager
def _source(url: str) -> Iterator[Connection]:
    """A read-only transaction in the stock store's database."""
    if not url.strip():
        raise InvalidInput("The URL of the LangGraph store is empty.")
    where, url = describe(url), for_libpq(url)
    target = make_conninfo(url, connect_timeout=conninfo_to_dict(url).get("connect_timeout", 10))
    try:
        source = psycopg.connect(target, row_factory=dict_row, prepare_threshold=None, client_encoding="UTF8")
    except psycopg.Error as error:
        reason = str(error).strip().splitlines()[0]
        raise DatabaseUnavailable(f"Can't connect to the LangGraph store at {where}: {reason}") from None
    try:
        with source:
            source.read_only = True
            source.execute("SET LOCAL DateStyle = ISO")
            source.execute("SELECT prefix, key, value, created_at, updated_at FROM store LIMIT 0")
            yield source
    except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
        raise InvalidInput(
            f"{where} has no table `store` as PostgresStore makes it. If it is in another schema, "
            "add ?options=-csearch_path%3DSCHEMA to the URL."
        ) from None
    except psycopg.Error as error:
        reason = error.diag.message_primary or str(error).strip()
        raise DatabaseError(f"Reading the LangGraph store at {where} failed: {reason}") from None


def _item(row: DictRow, fields: Sequence[str]) -> ItemRecord:
    """A row of the stock store as a record. Raises if our Store can't hold it."""
    if not isinstance(row["value"], dict):
        raise InvalidInput("Its value is not a JSON object.")
    values.as_json(row["value"], "Its value")
    updated, ends, seconds = row["updated_at"] or row["read_at"], row.get("expires_at"), None
    if ends and row["ttl_minutes"] is not None:
        # Stock rounds a TTL to whole minutes. With zero, the next read would make the item expire.
        seconds = row["ttl_minutes"] * 60 or max((ends - updated).total_seconds(), 0)
    try:
        item = ItemRecord(
            namespace=row["prefix"].split("."),
            key=row["key"],
            value=row["value"],
            indexed_texts=list(values.indexed_texts(row["value"], fields)),
            created_at=row["created_at"] or updated,
            updated_at=updated,
            ttl_seconds=seconds,
            expires_at=ends,
        )
    except ValidationError as error:
        raise InvalidInput(records.cause(error)) from None
    tables.item_draft(item)
    return item
