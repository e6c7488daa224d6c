"""output."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from cuaderno.core.errors import InvalidInput

# MERGED: cli.common
# What commands share: common options, and printing users' text as text.


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ThreadArgument = Annotated[str, typer.Argument(help="The thread's name.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="The most to show. Default: all.")]
OffsetOption = Annotated[int, typer.Option(min=0, help="How many to skip.")]
LanguageOption = Annotated[str, typer.Option(help="What the model is addressed in: en, es or zh.")]
RequestIdOption = Annotated[str | None, typer.Option(help="The same one again changes nothing more.")]

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

# Controls, which a terminal would obey, overrides of direction, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def given(**options: object) -> dict[str, Any]:
    """Those that were set, so that the others keep the call's own defaults."""
    return {name: value for name, value in options.items() if value is not None}


def from_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{what} is not JSON: {error}.") from None


def one_line(value: object, chars: int = 300) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= chars else f"{text[:chars]}… (--json has the rest)"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str, style: str = "", console: Console = out) -> None:
    console.print(Text(printable(text), style), soft_wrap=True)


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
        table.add_row(*(Text(printable(_cell(cell))) for cell in row))
    if table.row_count:
        out.print(table)
    else:
        say(empty)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M")
    return "" if value is None else str(value)


# MERGED: cli.progress
# The progress of a long command: a bar on a terminal, and a line for each percent elsewhere.


@contextmanager
def progress(doing: str, line: str) -> Iterator[Callable[[int, int], None]]:
    """`line` has a place for how many are done, and one for their total."""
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
