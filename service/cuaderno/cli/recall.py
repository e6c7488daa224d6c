"""The command that searches learnings."""

from typing import TYPE_CHECKING, Annotated

import typer

from cuaderno.cli.common import JsonOption, LanguageOption, given, print_json, print_table, say
from cuaderno.cli.scopes import DEFAULT_SCOPE, ScopeOption, in_use, open_learnings, open_scope
from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from cuaderno.types import Learning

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
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is the sum of.")] = False,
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
        return print_json({"text": text}) if as_json else say(text)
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


def _text(learning: "Learning") -> str:
    text = learning.text if len(learning.text) <= 500 else f"{learning.text[:500]}… (--json has the rest)"
    return "\n".join([text, *(f"on: {topic[:120]}" for topic in learning.topics[:3])])


def _kind(learning: "Learning") -> str:
    notes = [learning.kind, learning.verdict, learning.status if learning.status != "current" else None]
    until = f"until {learning.until:%Y-%m-%d}" if learning.until else None
    return "\n".join(filter(None, [*notes, f"{learning.since if until else learning.at:%Y-%m-%d}", until]))


def _why(learning: "Learning") -> str:
    return "\n".join(f"{value:+.3f} {name}" for name, value in learning.signals.items())
