"""Check `BaseStore`'s operations before any of a batch is carried out."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta

from langgraph.store.base import (
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    Op,
    PutOp,
    SearchOp,
    TTLConfig,
    validate_op_namespace,
)

from cuaderno.core.errors import Forbidden, InvalidInput
from cuaderno.core.text import storable
from cuaderno.store import values
from cuaderno.store.index import checked_query
from cuaderno.store.queries import ItemWrite, Namespace

NAME_CHARS = 32_000
TTL_MINUTES = 100 * 365 * 24 * 60
_LARGEST = 2**31 - 1


class InvalidNamespace(InvalidInput, InvalidNamespaceError):
    """Caught by code that was written for Cuaderno and by code that was written for LangGraph."""


def check(op: Op) -> None:
    """Raise `InvalidInput` unless an operation's names, query, filter and counts are ones we can take."""
    if isinstance(op, GetOp | PutOp):
        _check_namespace(op, op.namespace)
        _check_name(op.key, "A key")
    elif isinstance(op, SearchOp):
        _check_namespace(op, op.namespace_prefix)
        values.filter_condition(op.filter)
        if op.query is not None:
            checked_query(op.query)
    elif isinstance(op, ListNamespacesOp):
        for condition in op.match_conditions or ():
            if condition.match_type not in ("prefix", "suffix"):
                raise InvalidInput(f"A match type is 'prefix' or 'suffix', not {condition.match_type!r:.40}.")
            _check_namespace(op, condition.path)
        if op.max_depth is not None:
            check_count(op.max_depth, "max_depth")
    else:
        raise InvalidInput(f"{type(op).__name__} is not an operation of a Store.")
    if isinstance(op, SearchOp | ListNamespacesOp):
        check_count(op.limit, "limit")
        check_count(op.offset, "offset")


def item_write(op: PutOp, default_fields: Sequence[str]) -> ItemWrite:
    """What a checked `put` or `delete` writes. `default_fields` are indexed unless it names its own."""
    namespace = tuple(op.namespace)
    if namespace[:1] == ("cuaderno",) and "learnings" in namespace:
        raise Forbidden("Learnings can't be written through the Store. Use scope.remember or scope.forget.")
    if op.value is None:
        return ItemWrite(namespace, op.key, None)
    if not namespace:
        raise InvalidNamespace("A namespace needs at least one label.")
    if not isinstance(op.value, Mapping):
        raise InvalidInput(f"A value is a dict, not {type(op.value).__name__}.")
    value = values.as_json(op.value)
    fields = default_fields if op.index is None else () if op.index is False else checked_fields(op.index)
    texts = values.indexed_texts(json.loads(value), fields) if fields else ()
    return ItemWrite(namespace, op.key, value, texts, ttl=duration(op.ttl, "ttl"))


def checked_fields(fields: object) -> tuple[str, ...]:
    if not isinstance(fields, list | tuple) or not all(isinstance(field, str) for field in fields):
        raise InvalidInput(f"The fields to index are a list of paths, such as ['text'], not {fields!r:.60}.")
    return tuple(fields)


def checked_ttl(config: TTLConfig | None) -> TTLConfig | None:
    if config is None:
        return None
    if not isinstance(config, Mapping) or config.keys() - TTLConfig.__annotations__.keys():
        known = ", ".join(TTLConfig.__annotations__)
        raise InvalidInput(f"ttl is a dict with any of the keys {known}; not {config!r:.60}.")
    duration(config.get("default_ttl"), "default_ttl")
    duration(config.get("sweep_interval_minutes"), "sweep_interval_minutes")
    return config


def duration(minutes: object, what: str) -> timedelta | None:
    """A number of minutes that a user gave as the argument `what`, checked."""
    if minutes is None:
        return None
    if isinstance(minutes, bool) or not isinstance(minutes, int | float) or not 0 <= minutes <= TTL_MINUTES:
        raise InvalidInput(f"{what} is a number of minutes from 0 to {TTL_MINUTES:,}, not {minutes!r:.40}.")
    return timedelta(minutes=minutes)


def check_count(count: object, what: str) -> None:
    if isinstance(count, bool) or not isinstance(count, int) or not 0 <= count <= _LARGEST:
        raise InvalidInput(f"{what} is a whole number from 0 to {_LARGEST:,}, not {count!r:.40}.")


def _check_namespace(op: Op, namespace: Namespace) -> None:
    if not isinstance(namespace, tuple | list):
        raise InvalidNamespace(f"A namespace is a tuple of labels, not {type(namespace).__name__}.")
    try:
        validate_op_namespace(op)
    except InvalidNamespaceError as error:
        raise InvalidNamespace(str(error)) from None
    _check_name("".join(namespace), "A namespace")


def _check_name(name: object, what: str) -> None:
    if not isinstance(name, str):
        raise InvalidInput(f"{what} must be text, not {type(name).__name__}.")
    if len(name) > NAME_CHARS:
        raise InvalidInput(f"{what} has {len(name):,} characters; the limit is {NAME_CHARS:,}.")
    if storable(name) != name:  # Replacing them, as in a value, would make two names one.
        raise InvalidInput(f"{what} can't hold NUL or half a surrogate pair.")
