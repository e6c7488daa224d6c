"""`cuaderno learn`: bring in files of notes, and follow them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cuaderno.cli import hooks
from cuaderno.cli.common import JsonOption, err, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, open_learnings
from cuaderno.core.errors import InvalidInput
from cuaderno.core.files import STANDARD
from cuaderno.types import Consolidation, Learning

if TYPE_CHECKING:
    from cuaderno.api.note_files import NoteFile

_SHOWN_CHARS = 200
_LISTS = ("promoted", "merged", "replaced", "withdrawn", "disputed")


def learn(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Such as CLAUDE.md. - is standard input.")
    ] = None,
    conversations: Annotated[
        bool, typer.Option("--conversations", help="No files, but this project's past ones in Claude Code.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the outcome, and change nothing.")] = False,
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
    found, reports = _read(files, name, withdraw), []
    with open_learnings(DEFAULT_SCOPE if scope is None else scope) as opened:
        for file in found:
            # An empty file is more often a failed save than a wish to lose what it taught.
            is_empty = not withdraw and not file.content.strip("\ufeff \t\r\n")
            done = (
                Consolidation()
                if is_empty
                else opened.learn(
                    file.content, name=file.name, by=by, topic=file.topic, at=file.at, dry_run=dry_run
                )
            )
            reports.append({"file": file.name, **vars(done)})
            if not as_json:
                _print(file, done)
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


def _has_hooks() -> bool:
    from cuaderno.integrations.claude_code.installing import installed_scope

    try:
        return installed_scope(Path()) not in (None, (DEFAULT_SCOPE,))
    except InvalidInput:  # Settings that can't be read are no fault of the files'.
        return False


def _read(files: list[Path], name: str | None, withdraw: bool) -> list["NoteFile"]:
    """All of them first, so that a mistyped path changes nothing."""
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


def _print(file: "NoteFile", done: Consolidation) -> None:
    listed: list[tuple[str, Learning]] = [(name, each) for name in _LISTS for each in getattr(done, name)]
    changed = [(name, each) for name, each in listed if each.reason != "unchanged"]
    rows = [(name, each.text, each.reason) for name, each in changed]
    rows += [("left out", each.text, each.reason) for each in done.left_out]
    counts = Counter(row[0] for row in rows) + Counter(unchanged=len(listed) - len(changed))
    if rows and (changed or not listed):  # When nothing has changed, the last run showed what is left out.
        print_table(["Outcome", "Entry", "Reason"], [(a, _clipped(text), b) for a, text, b in rows])
    roles = {piece.role for _, each in listed for piece in each.evidence if piece.file == file.name}
    whose = ", as a person's word" if "person" in roles else ", as an agent's word" if roles else ""
    outcome = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "nothing to change"
    say(f"{file.name}{whose}: {outcome}.")


def _clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _SHOWN_CHARS else f"{line[:_SHOWN_CHARS]}…"
