"""How commands print: sentences, tables, JSON and progress. Users' text is never taken for markup."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

# Controls, which a terminal would obey, overrides of direction, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str, style: str = "", console: Console = out) -> None:
    console.print(Text(_printable(text), style), soft_wrap=True)


def print_result(value: object, sentence: str, as_json: bool) -> None:
    """Print `value` with `--json`, and otherwise the sentence."""
    print_json(value) if as_json else say(sentence)


def print_json(value: object) -> None:
    """Dataclasses become objects, and times ISO 8601."""

    def plain(other: Any) -> object:
        if dataclasses.is_dataclass(other) and not isinstance(other, type):
            return {field.name: getattr(other, field.name) for field in dataclasses.fields(other)}
        return other.isoformat() if isinstance(other, datetime) else dict(other)

    text = json.dumps(value, default=plain, ensure_ascii=False, indent=2)
    print(_UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "Nothing.") -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(_cell(cell))) for cell in row))
    if table.row_count:
        out.print(table)
    else:
        say(empty)


@contextmanager
def progress(doing: str, line: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that draws a bar on a terminal, and elsewhere prints each percent.

    `line` is what it prints, with a place for each of the two numbers.
    """
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)
    task, told = bar.add_task(doing), -1

    def show(done: int, total: int) -> None:
        nonlocal told
        if err.is_terminal:
            bar.start()  # Only now, so that it doesn't draw over the model's download.
            bar.update(task, completed=done, total=total)
        elif (percent := 100 * done // max(total, 1)) != told:
            told = percent
            say(line.format(f"{done:,}", f"{total:,}"), console=err)

    try:
        yield show
    finally:
        if err.is_terminal:
            bar.stop()


def one_line(value: object, chars: int = 300) -> str:
    """The start of a value's JSON."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= chars else f"{text[:chars]}… (--json has the rest)"


def clipped(text: str, chars: int = 300) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.split())
    return line if len(line) <= chars else f"{line[:chars]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M")
    return "" if value is None else str(value)
