"""Edits from outside a run. An editor is a function from the notebook to the edit's base and result."""

import re
from collections.abc import Callable

from pydantic import BaseModel, ConfigDict

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.core.limits import NOTEBOOK_CHARS
from cuaderno.core.text import checked
from cuaderno.notebook import rules, vocabulary
from cuaderno.notebook.entries import Notebook
from cuaderno.notebook.merge import merge
from cuaderno.notebook.parse import parse
from cuaderno.notebook.render import render

Editor = Callable[[str], tuple[str, str]]
BASE_CHARS = 4 * NOTEBOOK_CHARS


class Edit(BaseModel):
    """A write from outside the run, or a sub-agent's to its own notebook, as it waits in the inbox."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    number: int
    role: Role
    base: str
    text: str
    agent: str = ""


def rewrite(content: str, base: str | None) -> Editor:
    edited = rules.accept(content)
    if base is None:
        return lambda current: (current, render(edited))
    if not isinstance(base, str) or len(base) > BASE_CHARS:
        raise InvalidInput(f"base is the notebook's text as you read it, at most {BASE_CHARS:,} characters.")
    known = parse(base)

    def edit(current: str) -> tuple[str, str]:
        # Two full notebooks may meet, but edits against a stale base must not pile up without end.
        merged = render(merge(known, parse(current), edited))
        if len(merged) > len(current):
            rules.check_size(merged, caps=2)
        return render(known), render(edited)

    return edit


def addition(section: str, entry: str) -> Editor:
    if not isinstance(section, str) or vocabulary.label(section) is None:
        names = ", ".join(name.lower() for name in vocabulary.HEADINGS["en"].values())
        raise InvalidInput(f"There is no section {section!r:.60}. The sections are {names}.")
    entry = " ".join(checked(entry, "The entry", NOTEBOOK_CHARS).split())
    bullet = "" if re.match(r"[-*+•] ", entry) else "- "
    added = parse(f"## {' '.join(section.split())}\n{bullet}{entry}")
    if not added.entries:
        raise InvalidInput("The entry has no words.")

    def edit(current: str) -> tuple[str, str]:
        rules.check_size(render(merge(Notebook(), parse(current), added)))
        return "", render(added)

    return edit
