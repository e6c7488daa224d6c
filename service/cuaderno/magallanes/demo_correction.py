"""The part of the demo in which a document changes, and a later task corrects what was learned from it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from cuaderno.api.memory import Cuaderno
from cuaderno.learnings.keys import SHORT_ID
from cuaderno.magallanes import documents
from cuaderno.magallanes.agent import magallanes
from cuaderno.magallanes.demo_process import COMPACT_AT, SCOPE
from cuaderno.magallanes.library import Library
from cuaderno.magallanes.rules import RuleBasedModel
from cuaderno.notebook.channel import parse

_PAGE = "team/style.md"
_BEFORE, _AFTER = (f"The maximum line length is {limit} characters." for limit in (79, 100))
_QUESTION = "How long may a line of code be?"


@dataclass(frozen=True)
class Correction:
    noted: str
    """The later task's entry, with its mark."""
    now: str
    as_of: str
    history: list[dict[str, str]]


def correct_a_fact(memory: Cuaderno, say: Callable[[str], None]) -> Correction:
    scope = memory.scope(SCOPE)

    def task(goal: str, page: str) -> str:
        library = Library([documents.document(_PAGE, page)])
        agent = magallanes(memory, library, RuleBasedModel(), memory.middleware(compact_at=COMPACT_AT))
        thread = scope.thread(goal)
        thread.run(agent, f"{goal}: line length", finish=True)
        return parse(thread.notes()).section("facts")[0].marked

    say(f"  A task reads {_PAGE}, and notes\n    {task('Onboarding', _BEFORE)}")
    before = datetime.now(UTC)
    noted = task("A review checklist", _AFTER)
    say(f"  The page is edited. Another task reads it, and notes\n    {noted}")

    now, then = (scope.recall(_QUESTION, limit=1, as_of=moment)[0] for moment in (None, before))
    say(f"  ? {_QUESTION}\n    {now.text}")
    say(f"  ? The same, with as_of set to before the edit\n    {then.text}")
    history = [{"id": each.id[:SHORT_ID], "status": each.status} for each in scope.history(now.id)]
    say("  history: " + " → ".join(f"#{each['id']} {each['status']}" for each in history))
    return Correction(noted, now.text, then.text, history)
