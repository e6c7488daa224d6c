"""Commands on notes, in a thread's notebook or in files, and those that turn notes into learnings."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import cuaderno
from cuaderno.cli import hooks
from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    DryRunOption,
    JsonOption,
    ScopeOption,
    ThreadArgument,
    existing,
    in_use,
    labels_or_all,
    open_learnings,
    open_scope,
    read_file,
)
from cuaderno.cli.output import clipped, counted, err, print_json, print_result, print_table, say
from cuaderno.core.errors import CuadernoError, InvalidInput
from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.core.text import STANDARD

if TYPE_CHECKING:
    from cuaderno import Consolidation, Learning, Thread
    from cuaderno.api.note_files import NoteFile

_FILE_BYTES = 200_000
_OUTCOMES = ("promoted", "merged", "replaced", "withdrawn", "disputed")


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
    from cuaderno.notebook.markdown import parse

    if base and not source:
        raise InvalidInput("--base goes with --from.")
    with open_scope(scope) as opened:
        task = opened.thread(thread) if source or add else existing(opened, thread)
        replies = (
            [task.write_notes(_read_notebook(source), base=read_file(base, _FILE_BYTES) if base else None)]
            if source
            else []
        )
        replies += [task.add_note(*add)] if add else []
        for reply in replies:
            _print_reply(reply)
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


def finish(
    thread: ThreadArgument,
    dry_run: DryRunOption = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """End a thread's task and consolidate its notebook."""
    with open_scope(scope) as opened:
        done = existing(opened, thread).finish(dry_run=dry_run)
    _print_report(done, "The notebook is empty.", dry_run=dry_run, as_json=as_json)


def consolidate(
    thread: Annotated[str | None, typer.Argument(help="The thread's name.")] = None,
    idle: Annotated[
        float | None,
        typer.Option(min=0, max=1e7, metavar="MINUTES", help="Every thread that has been idle for so long."),
    ] = None,
    dry_run: DryRunOption = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    everywhere: Annotated[bool, typer.Option("--all", help="With --idle: in every scope.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Promote what is new in a thread's notebook, and leave the thread open."""
    if (thread is None) == (idle is None):
        raise InvalidInput("Give either a thread's name or --idle MINUTES.")
    if thread is not None:
        if everywhere:
            raise InvalidInput("--all goes with --idle, not with a thread's name.")
        with open_scope(scope) as opened:
            done = existing(opened, thread).consolidate(dry_run=dry_run)
        return _print_report(done, "Nothing is new.", dry_run=dry_run, as_json=as_json)
    if dry_run:
        raise InvalidInput("--dry-run goes with a thread's name, not with --idle.")
    if idle != idle:
        raise InvalidInput("--idle is a number of minutes, not nan.")
    labels = labels_or_all(scope, everywhere)
    with cuaderno.Cuaderno() as memory:
        swept = memory.consolidate_idle(timedelta(minutes=idle or 0), scope=labels)
    print_result(swept, f"Consolidated {counted(swept.consolidated, 'thread')}.", as_json)
    if swept.failed:
        if not as_json:
            say(f"{swept.failed:,} failed, and will be tried again in a later run.", "yellow")
        raise typer.Exit(1)
    if labels and not swept.consolidated and not as_json:
        say(f"{in_use(scope)} --all covers every scope.")


def learn(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Such as CLAUDE.md. - is standard input.")
    ] = None,
    conversations: Annotated[
        bool, typer.Option("--conversations", help="No files, but this project's past ones in Claude Code.")
    ] = False,
    dry_run: DryRunOption = False,
    by: Annotated[
        Literal["person", "agent"] | None,
        typer.Option(help="Whose word it is. Default: as last time, or going by its name."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What one file is known by from run to run. Default: its path.")
    ] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Take back what the files taught. They need not exist.")
    ] = False,
    scope: Annotated[
        str | None,
        typer.Option(help="Whose memory; . is this repository's. Default: default, or . for conversations."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Learn what lasts in files of notes. Run it again after an edit, and the learnings follow."""
    if conversations:
        if files or by or name or withdraw:
            raise InvalidInput("--conversations takes no file, --by, --name or --withdraw.")
        return hooks.import_(scope=scope, dry_run=dry_run, as_json=as_json)
    if not files:
        raise InvalidInput("Name a file to learn, such as CLAUDE.md, or give --conversations.")
    found, reports = _read_files(files, name, withdraw), []
    with open_learnings(DEFAULT_SCOPE if scope is None else scope) as opened:
        for file in found:
            # An empty file is more often a failed save than a wish to lose what it taught.
            is_empty = not withdraw and not file.content.strip("\ufeff \t\r\n")
            done = (
                cuaderno.Consolidation()
                if is_empty
                else opened.learn(
                    file.content, name=file.name, by=by, topic=file.topic, at=file.at, dry_run=dry_run
                )
            )
            reports.append({"file": file.name, **vars(done)})
            if not as_json:
                _print_file_report(file, done)
            if is_empty:
                say(f"{file.path} is empty. What it taught stays, until you add --withdraw.", "yellow", err)
            for path in file.outside:
                say(
                    f"{file.path} imports {path}, which is outside its project. Name it to learn it.",
                    "yellow",
                    err,
                )
    if as_json:
        print_json(reports)
    if dry_run:
        say("A dry run: nothing was changed.", "dim", err)
    if scope is None and _has_hooks():
        say("That was the scope default. For Claude Code to be told here, add `--scope .`.", "yellow", err)


def _print_reply(reply: str) -> None:
    """Print the reply to a write, unless it is the one line that says that the notebook was saved."""
    if "\n" in reply:
        say(reply, "dim", err)


def _read_notebook(file: Path) -> str:
    """The file's text. An empty file is refused, being more often a failed save than a wish."""
    from cuaderno.notebook.markdown import parse

    if not (text := read_file(file, _FILE_BYTES)).strip("\ufeff \t\r\n"):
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
        _print_reply(
            thread.write_notes(
                _read_notebook(draft) if before else read_file(draft, _FILE_BYTES), base=before
            )
        )
    except CuadernoError as error:
        options = [thread.name, "--scope", scope, "--from", str(draft), "--base", str(base)]
        advice = f"Your edit is in {draft}. Mend it, and run: cuaderno notes {shlex.join(options)}"
        raise type(error)(f"{error}\n{advice}") from None
    shutil.rmtree(folder)


def _has_hooks() -> bool:
    """Whether Claude Code's hooks are installed here, with another scope than the default."""
    from cuaderno.integrations.claude_code.installation import installed_scope

    try:
        return installed_scope(Path()) not in (None, (DEFAULT_SCOPE,))
    except InvalidInput:  # Settings that can't be read are no fault of the files'.
        return False


def _read_files(files: list[Path], name: str | None, withdraw: bool) -> list["NoteFile"]:
    """Read all the files before any is learned, so that a mistyped path changes nothing."""
    from cuaderno.api.note_files import NoteFile, name_of, with_imports

    if name is not None and len(files) > 1:
        raise InvalidInput("--name goes with one file.")
    if name is None and STANDARD in files:
        raise InvalidInput("Standard input needs a --name, by which a later run knows it again.")
    if withdraw:
        found = [NoteFile(path, name_of(path), None, "", None) for path in files]
    else:
        found = list(with_imports(files))
    return found if name is None else [replace(found[0], name=name), *found[1:]]


def _print_report(done: "Consolidation", empty: str, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        return print_json(done)
    rows = [(name, each.text, each.reason) for name in _OUTCOMES for each in getattr(done, name)]
    rows += [("left out", each.text, each.reason) for each in done.left_out]
    print_table(["Outcome", "Entry", "Reason"], rows, empty=empty)
    if done.unjudged:
        say(f"The judge's part is still to be done; run this again. {done.unjudged}", "yellow", err)
    if dry_run:
        say("A dry run: nothing was changed.", "dim", err)


def _print_file_report(file: "NoteFile", done: "Consolidation") -> None:
    listed: list[tuple[str, Learning]] = [(name, each) for name in _OUTCOMES for each in getattr(done, name)]
    changed = [(name, each) for name, each in listed if each.reason != "unchanged"]
    rows = [(name, each.text, each.reason) for name, each in changed]
    rows += [("left out", each.text, each.reason) for each in done.left_out]
    counts = Counter(row[0] for row in rows) + Counter(unchanged=len(listed) - len(changed))
    if rows and (changed or not listed):  # When nothing has changed, the last run showed what is left out.
        print_table(["Outcome", "Entry", "Reason"], [(a, clipped(text, 200), b) for a, text, b in rows])
    roles = {piece.role for _, each in listed for piece in each.evidence if piece.file == file.name}
    whose = ", as a person's word" if "person" in roles else ", as an agent's word" if roles else ""
    outcome = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "nothing to change"
    say(f"{file.name}{whose}: {outcome}.")
