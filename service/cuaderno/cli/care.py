"""Commands with which a person looks after learnings: list, trace, review, correct and forget."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.common import JsonOption, LimitOption, OffsetOption, err, out, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, in_use, open_learnings, open_scope
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno.types import Evidence, Learning

IdArgument = Annotated[str, typer.Argument(help="The learning's id, as `learnings` or `recall` shows it.")]

_SHOWN_CHARS = 300
_SHOWN_TOPICS = 5
_WHO = {"person": "a person", "agent": "an agent"}


def learnings(
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as preference or source.")] = None,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, which `learn` reads back.")
    ] = False,
) -> None:
    """List a scope's own learnings, oldest first."""
    if as_json and markdown:
        raise InvalidInput("Give --json or --markdown, not both.")
    with open_learnings(scope) as opened:
        found = opened.learnings(kind, limit=limit, offset=offset)
    if as_json:
        return print_json(found)
    if markdown and found:
        return _print_markdown(found)
    rows = [
        (
            each.id,
            f"{each.kind}\ndisputed" if each.successor else each.kind,
            _summary(each),
            each.evidence_count,
        )
        for each in found
    ]
    if not rows:
        return say(f"There are no learnings. {in_use(scope)}", console=err if markdown else out)
    print_table(["Id", "Kind", "Learning", "Evidence"], rows)


def history(
    id: IdArgument,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Show a learning's versions, and the threads and entries behind each."""
    with open_learnings(scope) as opened:
        versions = opened.history(id, limit=limit, offset=offset)
    if as_json:
        return print_json(versions)
    for each in versions:
        why = (f" by {each.successor}" if each.successor else "") + (
            f": {each.reason}" if each.reason else ""
        )
        say(f"{each.id}  {each.kind}, {each.status}{why}", "bold")
        say(f"  {_clipped(each.text)}")
        for period in each.periods:
            end = (
                f" until {period.until:%Y-%m-%d}, ended by {_WHO[period.ended_by]}" if period.ended_by else ""
            )
            say(f"  held from {period.since:%Y-%m-%d}, on the word of {_WHO[period.role]},{end}".rstrip(","))
        for piece in each.evidence:
            say(f"    {piece.at:%Y-%m-%d}  {_source(piece)}", "dim")
            for text in (piece.text, *piece.also):
                if text != each.text:
                    say(f"      {_clipped(text)}")
            if piece.said:
                say(f'      said: "{_clipped(piece.said)}"')


def review(
    days: Annotated[float, typer.Option(help="How long a learning may go unconfirmed.")] = 180,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """List what is disputed, may be outdated by a close neighbour, or has long gone unconfirmed."""
    with open_learnings(scope) as opened:
        found = opened.review(days=days, limit=limit, offset=offset)
        disputed = any(each.successor for each in found)
        others = {each.id: each for each in opened.learnings()} if disputed else {}
    if as_json:
        return print_json(found)
    rows = []
    for each in found:
        later = others.get(each.successor or "")
        why = f"disputed by {later.id}:\n{_clipped(later.text)}" if later else each.reason
        rows.append((each.id, _clipped(each.text), why))
    print_table(["Id", "Learning", "Why"], rows, empty="Nothing needs a review.")
    if found:
        say("\n`confirm ID` keeps it; `confirm ID --alone` also replaces the other side.", "dim", err)
        say("`correct ID TEXT` rewrites it; `forget ID` removes it.", "dim", err)


def correct(
    id: IdArgument,
    text: str,
    verdict: Annotated[str | None, typer.Option(help="For a source: reliable or discarded.")] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Replace a learning with a new text. The old one stays in its history."""
    with open_learnings(scope) as opened:
        _done("Corrected; it is now", opened.correct(id, text, verdict=verdict), as_json)


def confirm(
    id: IdArgument,
    alone: Annotated[bool, typer.Option("--alone", help="Replace the rest of its dispute or pair.")] = False,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Say that a learning holds."""
    with open_learnings(scope) as opened:
        _done("Confirmed", opened.confirm(id, alone=alone), as_json)


def restore(id: IdArgument, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """Bring back a replaced or withdrawn version. `history` shows their ids."""
    with open_learnings(scope) as opened:
        _done("Restored", opened.restore(id), as_json)


def forget(id: IdArgument, scope: ScopeOption = DEFAULT_SCOPE, as_json: JsonOption = False) -> None:
    """Remove a learning and its earlier versions, for good."""
    with open_scope(scope) as opened:
        done = opened.forget(id)
    if as_json:
        return print_json(done)
    say(f"Forgot {id}" + (f" and {done.versions - 1:,} more of its versions." if done.versions > 1 else "."))
    if done.messages:
        say(f"Messages that said it, and that no search finds now: {done.messages:,}.")
    say(done.note)
    for each in done.standing:
        say(f"Still stands: {each.id}  {_clipped(each.text)}")
    if done.threads:
        say(f"Threads that wrote or saw it: {', '.join(done.threads)}")


def _print_markdown(found: "list[Learning]") -> None:
    from cuaderno.notefiles import writing

    text, withheld = writing.markdown(found)
    sys.stdout.buffer.write(text.encode())  # It is a file, so it is UTF-8 whatever the terminal's encoding.
    sys.stdout.flush()
    if withheld:
        say(f"Left out, for holding a secret: {', '.join(each.id for each in withheld)}.", "yellow", err)


def _done(verb: str, learning: "Learning", as_json: bool) -> None:
    if as_json:
        print_json(learning)
    else:
        say(f"{verb} {learning.id}: {_clipped(learning.text)}")


def _clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _SHOWN_CHARS else f"{line[:_SHOWN_CHARS]}…"


def _summary(learning: "Learning") -> str:
    standings = sorted(learning.standings, key=lambda each: each.last, reverse=True)
    lines = [_clipped(learning.text)]
    for each in standings[:_SHOWN_TOPICS]:
        conflict = f", {each.opposed} against" if each.opposed else ""
        lines.append(
            f"{_clipped(each.topic or 'any topic')}: {each.tasks} for{conflict}, {each.last:%Y-%m-%d}"
        )
    if len(standings) > _SHOWN_TOPICS:
        lines.append(f"and {len(standings) - _SHOWN_TOPICS:,} more topics")
    return "\n".join(lines)


def _source(piece: "Evidence") -> str:
    who = _WHO[piece.role]
    how = {"notebook": f"noted by {who}", "judge": "noted by the judge", "said": "said by a person"}.get(
        piece.origin
    )
    if piece.origin == "file":
        how = f"written by {who} in {piece.file or 'a file'}"
    parts = [how or f"`{piece.origin}` by {who}", piece.thread and f"in thread {piece.thread}"]
    return " ".join(filter(None, parts)) + (f", on: {_clipped(piece.topic)}" if piece.topic else "")
