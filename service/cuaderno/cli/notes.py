"""`cuaderno notes`: the notebook on the terminal, in an editor, and to and from a file."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.common import JsonOption, ThreadArgument, err, print_json, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, existing, open_scope
from cuaderno.core.errors import CuadernoError, InvalidInput
from cuaderno.core.files import STANDARD, read_text
from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.notebook.parse import parse

if TYPE_CHECKING:
    from cuaderno import Thread

_FILE_BYTES = 200_000


def notes(
    thread: ThreadArgument,
    edit: Annotated[bool, typer.Option("--edit", help="Open it in $EDITOR.")] = False,
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Write this Markdown file to the notebook. - is standard input."),
    ] = None,
    base: Annotated[
        Path | None, typer.Option(help="With --from: apply only what changed since this file.")
    ] = None,
    add: Annotated[
        tuple[str, str] | None, typer.Option(metavar="SECTION ENTRY", help="Add an entry, such as to facts.")
    ] = None,
    to: Annotated[Path | None, typer.Option(help="Save the notebook as this file.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Print a thread's notebook, or change it. What the agent writes meanwhile is kept."""
    if base and not source:
        raise InvalidInput("--base goes with --from.")
    with open_scope(scope) as opened:
        task = opened.thread(thread) if source or add else existing(opened, thread)
        replies = [task.write_notes(_filled(source), base=_read(base) if base else None)] if source else []
        replies += [task.add_note(*add)] if add else []
        for reply in replies:
            _tell(reply)
        if edit:
            _edit(task, scope)
        text = task.notes()
    if to and to != STANDARD:
        try:
            to.write_bytes(f"{text}\n".encode())
        except OSError as error:
            raise InvalidInput(f"Can't write {to}: {error.strerror}.") from None
    elif as_json:
        said = {"reply": "\n".join(replies)} if replies else {}
        print_json({"thread": thread, "notes": text, "entries": parse(text).entries, **said})
    elif text:
        say(text)
    else:
        say("The notebook is empty.", console=err)


def _tell(reply: str) -> None:
    """A reply of one line says only that the notebook was saved."""
    if "\n" in reply:
        say(reply, "dim", err)


def _read(file: Path) -> str:
    if (text := read_text(file, _FILE_BYTES)) is None:
        raise InvalidInput(f"{file} is not Unicode text. Save it as UTF-8.")
    return text


def _filled(file: Path) -> str:
    """An empty file is more often a failed save than a wish to lose the notebook."""
    if not (text := _read(file)).strip("\ufeff \t\r\n"):
        raise InvalidInput(f"{file} is empty, so the notebook was left as it is.")
    if not (entries := parse(text).entries):
        raise InvalidInput(f"{file} has headings and no entries, so the notebook was left as it is.")
    is_long = sum(bool(line.strip()) for line in text.splitlines()) > NOTEBOOK_LINES
    if is_long or len(text) > NOTEBOOK_CHARS or 2 * sum(e.section == "other" for e in entries) > len(entries):
        say(
            "To keep what lasts in a file of any length and with any headings, use `cuaderno learn`.",
            "dim",
            err,
        )
    return text


def _edit(thread: "Thread", scope: str) -> None:
    before, folder = thread.notes(), Path(tempfile.mkdtemp(prefix="cuaderno-notes-"))
    draft, base = folder / "notes.md", folder / "base.md"
    for file in (draft, base):
        file.write_bytes(f"{before}\n".encode())
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        if status := subprocess.run(f"{editor} {shlex.quote(str(draft))}", shell=True).returncode:
            raise InvalidInput(f"The editor, {editor}, ended with the status {status}.")
        _tell(thread.write_notes(_filled(draft) if before else _read(draft), base=before))
    except CuadernoError as error:
        again = [
            "cuaderno",
            "notes",
            thread.name,
            "--scope",
            scope,
            "--from",
            str(draft),
            "--base",
            str(base),
        ]
        raise type(error)(
            f"{error}\nYour edit is in {draft}. Mend it, and run: {shlex.join(again)}"
        ) from None
    shutil.rmtree(folder)
