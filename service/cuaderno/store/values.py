"""Items' values as JSON: how they are stored, which of their texts are indexed, and how filters test them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import get_text_at_path
from psycopg import sql

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import storable

VALUE_CHARS = 10_000_000
FILTER_CHARS = 100_000
DEPTH = 100

_STEP_CHARS = 10
_RANGES = {"$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?")
_SYNTAX = str.maketrans("", "", '{}[]"')


class _TooLong(Exception):
    pass


def as_json(value: object, what: str = "A value", limit: int = VALUE_CHARS) -> str:
    """JSON that Postgres accepts. The errors never quote the value."""
    try:
        text = json.dumps(_cleaned(value, limit), ensure_ascii=False, allow_nan=False)
        if len(text) > limit:
            raise _TooLong
    except _TooLong:
        raise InvalidInput(f"{what} is too long as JSON; the limit is {limit:,} characters.") from None
    except RecursionError:
        raise InvalidInput(f"{what} is nested more than {DEPTH} levels deep.") from None
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{what} must be JSON: {error}.") from None
    return text


def indexed_texts(value: Mapping[str, Any], fields: Sequence[str]) -> tuple[str, ...]:
    """One text for each place that a path leads to. `$` is all the value's strings together."""
    texts = (
        text
        for field in fields
        for text in ([_whole(value)] if field in ("$", "") else get_text_at_path(value, field))
    )
    return tuple(dict.fromkeys(text for text in texts if text.strip()))


def _cleaned(whole: object, room: int) -> object:
    """The value with storable strings. Gives up as soon as its JSON can't fit in `room` characters."""

    def spend(chars: int) -> None:
        nonlocal room
        room -= chars
        if room < 0:
            raise _TooLong

    def cleaned(value: object, depth: int) -> object:
        if depth < 0:
            raise RecursionError
        if isinstance(value, str):
            spend(len(value))
            return storable(value)
        if isinstance(value, Mapping):
            spend(6 * len(value))
            return {cleaned(key, depth): cleaned(each, depth - 1) for key, each in value.items()}
        if isinstance(value, list | tuple):
            spend(2 * len(value))
            return [cleaned(each, depth - 1) for each in value]
        return value

    return cleaned(whole, DEPTH)


def _whole(value: Mapping[str, Any]) -> str:
    """A value without strings, such as {"age": 31}, would be unfindable, so its keys and numbers stand in."""
    strings = "\n".join(_strings(value))
    return strings or json.dumps(value, ensure_ascii=False).translate(_SYNTAX)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(each)


def filter_condition(filter: Mapping[str, Any] | None) -> sql.Composable | None:
    """A search's `filter` as a condition on the column `value`, or None if it lets everything through.

    Keys and operands are only ever literals in it.
    """
    if filter is None:
        return None
    if not isinstance(filter, Mapping):
        raise InvalidInput(f"A filter is a dict, not {type(filter).__name__}.")
    wanted = json.loads(as_json(filter, "A filter", FILTER_CHARS))
    if (chars := _spelt_out(wanted, 0)) > FILTER_CHARS:
        raise InvalidInput(
            f"A filter's paths have {chars:,} characters when each is written in full; "
            f"the limit is {FILTER_CHARS:,}. Compare a long list or object whole, with $eq."
        )
    return _all(_fields(sql.SQL("value"), wanted)) if filter else None


def _spelt_out(wanted: Any, path: int) -> int:
    """The length of all a filter's paths. Each condition repeats its own, so the SQL can dwarf the JSON."""
    if isinstance(wanted, list):
        return path + sum(_spelt_out(each, path + _STEP_CHARS) for each in wanted)
    if isinstance(wanted, dict) and (not path or not any(key.startswith("$") for key in wanted)):
        return path + sum(_spelt_out(each, path + _STEP_CHARS + len(key)) for key, each in wanted.items())
    return path


def _fields(place: sql.Composable, wanted: dict[str, Any]) -> list[sql.Composable]:
    return [_matches(sql.SQL("{} -> {}::text").format(place, key), each) for key, each in wanted.items()]


def _matches(place: sql.Composable, wanted: Any) -> sql.Composable:
    if isinstance(wanted, dict):
        if any(key.startswith("$") for key in wanted):
            return _all([_operator(place, name, operand) for name, operand in wanted.items()])
        return _all([sql.SQL("jsonb_typeof({}) = 'object'").format(place), *_fields(place, wanted)])
    if isinstance(wanted, list):
        length = sql.SQL("CASE jsonb_typeof({0}) WHEN 'array' THEN jsonb_array_length({0}) = {1} END")
        each = (_matches(sql.SQL("{} -> {}").format(place, at), one) for at, one in enumerate(wanted))
        return _all([length.format(place, len(wanted)), *each])
    return _operator(place, "$eq", wanted)


def _operator(place: sql.Composable, name: str, operand: Any) -> sql.Composable:
    found = sql.SQL("coalesce({}, 'null')").format(place)  # A missing key is None, as in Python.
    if name in ("$eq", "$ne"):
        sign = sql.SQL("=" if name == "$eq" else "<>")
        return sql.SQL("{} {} {}::jsonb").format(found, sign, json.dumps(operand))
    if name in ("$in", "$nin"):
        if not isinstance(operand, list):
            raise InvalidInput(f"{name} takes a list, not {type(operand).__name__}.")
        test = sql.SQL("= ANY" if name == "$in" else "<> ALL")
        return sql.SQL("{} {}({}::jsonb[])").format(found, test, [json.dumps(each) for each in operand])
    if name in _RANGES:
        return _range(place, name, operand)
    raise InvalidInput(
        f"A filter has no operator {name!r:.40}. There are $eq, $ne, $gt, $gte, $lt, $lte, $in and $nin."
    )


def _range(place: sql.Composable, name: str, bound: Any) -> sql.Composable:
    """Numbers compare with numbers, and text, such as an ISO date, with text. Other rows are skipped."""
    if isinstance(bound, bool) or not isinstance(bound, int | float | str):
        raise InvalidInput(f"{name} takes a number or text, not {type(bound).__name__}.")
    sign, cases = sql.SQL(_RANGES[name]), []
    if not isinstance(bound, str) or _NUMBER.fullmatch(bound):
        cases.append(
            sql.SQL("WHEN 'number' THEN ({})::numeric {} {}::numeric").format(place, sign, str(bound))
        )
    if isinstance(bound, str):
        text = sql.SQL("""WHEN 'string' THEN (({}) #>> ARRAY[]::text[]) COLLATE "C" {} {}::text""")
        cases.append(text.format(place, sign, bound))
    return sql.SQL("CASE jsonb_typeof({}) {} END").format(place, sql.SQL(" ").join(cases))


def _all(conditions: list[sql.Composable]) -> sql.Composable:
    return sql.SQL("({})").format(sql.SQL(" AND ").join(conditions))
