"""Commands on learnings: remember and recall them, and look after them."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.options import (
    DEFAULT_SCOPE,
    ExplainOption,
    IdArgument,
    JsonOption,
    LanguageOption,
    LimitOption,
    OffsetOption,
    RequestIdOption,
    ScopeOption,
    given,
    in_use,
    open_learnings,
    open_scope,
)
from cuaderno.cli.output import clipped, err, out, print_json, print_result, print_table, say
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno.types import Evidence, Learning

_SHOWN_TOPICS = 5
_WHO = {"person": "a person", "agent": "an agent"}
_SIGNALS = {
    "meaning": "cosine of the vectors",
    "words": "the query's words, rare ones most (BM25)",
    "identifiers": "an identifier, path or code, matched exactly",
    "answer": "follows a question like the query",
    "neighbours": "what was said just before and after",
    "thread": "the best match in its thread",
    "speaker": "who said it, when the query names a speaker",
    "date": "said on or near a date in the query",
    "time": "tells a time, which the query asks about",
    "substance": "has names or numbers, opens a thread, or only asks",
    "level": "the same for all episodes, to compare them with other kinds",
    "reranker": "the cross-encoder's opinion",
    "correction": "put before the learning that it disputes",
    "neighbour": "kept beside a close neighbour, the newer or a person's first",
    "nearer": "put in place of an ancestor scope's preference",
}


def remember(
    text: str,
    kind: Annotated[str, typer.Option(help="fact, decision, preference, source or episode.")] = "fact",
    subject: Annotated[str | None, typer.Option(help="A later learning on this subject replaces it.")] = None,
    topic: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    verdict: Annotated[str | None, typer.Option(help="For a source: reliable or discarded.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was so, such as 2026-03-02.")] = None,
    thread: Annotated[str | None, typer.Option(help="The thread that it comes from.")] = None,
    request_id: RequestIdOption = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Keep a learning. The text may end with (replaces #ID), (confirms #ID) or (withdraws #ID)."""
    with open_scope(scope) as opened:
        learning = opened.remember(
            text,
            kind=kind,
            subject=subject,
            topic=topic,
            verdict=verdict,
            thread=thread,
            at=at,
            request_id=request_id,
        )
    if as_json:
        print_json(learning)
    elif learning.status == "withdrawn":
        say(f"Withdrawn: {learning.id}")
    elif learning.status != "current":
        say(f"Kept as {learning.id}, but {learning.status}: {learning.reason} ({learning.successor}).")
    else:
        say(f"{'Already known' if learning.evidence_count > 1 else 'Remembered'} as {learning.id}")


def recall(
    query: str,
    limit: Annotated[int, typer.Option(min=1, help="The most learnings to show.")] = 10,
    kind: Annotated[
        str | None, typer.Option(help="Only fact, decision, preference, source or episode.")
    ] = None,
    as_of: Annotated[str | None, typer.Option(help="What held then, such as 2026-03-02.")] = None,
    since: Annotated[str | None, typer.Option(help="What was learned on this date or later.")] = None,
    until: Annotated[str | None, typer.Option(help="What was learned on this date or earlier.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only those with evidence on this topic.")] = None,
    min_score: Annotated[float | None, typer.Option(help="Only those that score at least this.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="The most that they take together.")] = None,
    thread: Annotated[str | None, typer.Option(help="Count them as shown to this thread.")] = None,
    for_model: Annotated[
        bool,
        typer.Option("--for-model", help="With --thread: as the recall tool answers, conversations too."),
    ] = False,
    language: LanguageOption = "en",
    explain: ExplainOption = False,
    reranker: Annotated[
        str | None, typer.Option(help="A cross-encoder's name, to reorder the top hits.")
    ] = None,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Search the learnings of a scope and its ancestors."""
    filters = given(kind=kind, topic=topic, as_of=as_of, since=since, until=until, min_score=min_score)
    options = filters | given(limit=limit, max_tokens=max_tokens)
    if for_model:
        if thread is None:
            raise InvalidInput("--for-model goes with --thread, whose model is then taken to have seen it.")
        with open_scope(scope, reranker=reranker) as whole:
            text = whole.thread(thread).recall(query, language=language, **options)
        return print_result({"text": text}, text, as_json)
    with open_learnings(scope, reranker=reranker) as opened:
        found = opened.recall(query, thread=thread, **options)
    if as_json:
        return print_json(found)
    if not found and (as_of or since or until):
        return say(f"Nothing found for that time. {in_use(scope)}")
    if not found and filters:
        return say(f"Nothing found with those filters. {in_use(scope)}")
    if not found:
        return say(f"Nothing found. `cuaderno remember` and `cuaderno finish` add learnings. {in_use(scope)}")
    columns = ["Score", "Learning", "Kind", "Why" if explain else "Id"]
    rows = [
        (f"{each.score:.3f}", _text(each), _kind(each), _why(each) if explain else each.id) for each in found
    ]
    print_table(columns, rows)
    if explain:
        say("")
        for name, meaning in _SIGNALS.items():
            if any(name in each.signals for each in found):
                say(f"{name}: {meaning}", "dim")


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
        say(f"  {clipped(each.text)}")
        for period in each.periods:
            end = (
                f" until {period.until:%Y-%m-%d}, ended by {_WHO[period.ended_by]}" if period.ended_by else ""
            )
            say(f"  held from {period.since:%Y-%m-%d}, on the word of {_WHO[period.role]},{end}".rstrip(","))
        for piece in each.evidence:
            say(f"    {piece.at:%Y-%m-%d}  {_source(piece)}", "dim")
            for text in (piece.text, *piece.also):
                if text != each.text:
                    say(f"      {clipped(text)}")
            if piece.said:
                say(f'      said: "{clipped(piece.said)}"')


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
        why = f"disputed by {later.id}:\n{clipped(later.text)}" if later else each.reason
        rows.append((each.id, clipped(each.text), why))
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
        say(f"Still stands: {each.id}  {clipped(each.text)}")
    if done.threads:
        say(f"Threads that wrote or saw it: {', '.join(done.threads)}")


def _text(learning: "Learning") -> str:
    text = learning.text if len(learning.text) <= 500 else f"{learning.text[:500]}… (--json has the rest)"
    return "\n".join([text, *(f"on: {topic[:120]}" for topic in learning.topics[:3])])


def _kind(learning: "Learning") -> str:
    notes = [learning.kind, learning.verdict, learning.status if learning.status != "current" else None]
    until = f"until {learning.until:%Y-%m-%d}" if learning.until else None
    return "\n".join(filter(None, [*notes, f"{learning.since if until else learning.at:%Y-%m-%d}", until]))


def _why(learning: "Learning") -> str:
    return "\n".join(f"{value:+.3f} {name}" for name, value in learning.signals.items())


def _print_markdown(found: "list[Learning]") -> None:
    from cuaderno.notefiles import stamps

    text, withheld = stamps.markdown(found)
    sys.stdout.buffer.write(text.encode())  # It is a file, so it is UTF-8 whatever the terminal's encoding.
    sys.stdout.flush()
    if withheld:
        say(f"Left out, for holding a secret: {', '.join(each.id for each in withheld)}.", "yellow", err)


def _done(verb: str, learning: "Learning", as_json: bool) -> None:
    print_result(learning, f"{verb} {learning.id}: {clipped(learning.text)}", as_json)


def _summary(learning: "Learning") -> str:
    standings = sorted(learning.standings, key=lambda each: each.last, reverse=True)
    lines = [clipped(learning.text)]
    for each in standings[:_SHOWN_TOPICS]:
        conflict = f", {each.opposed} against" if each.opposed else ""
        lines.append(
            f"{clipped(each.topic or 'any topic')}: {each.tasks} for{conflict}, {each.last:%Y-%m-%d}"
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
    return " ".join(filter(None, parts)) + (f", on: {clipped(piece.topic)}" if piece.topic else "")
