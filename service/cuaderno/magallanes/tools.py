"""The agent's own tools: search, read, and write a section."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents import AgentState
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, tool
from langgraph.types import Command

from cuaderno.core.text import normalised
from cuaderno.language.analyser import words
from cuaderno.magallanes.library import Library
from cuaderno.store.passages import best_window

_PASSAGES, _PASSAGE_TOKENS = 3, 150


def _with_sections(current: Mapping[str, str], written: Mapping[str, str]) -> dict[str, str]:
    titles = {normalised(title): title for title in current}
    return {**current, **{titles.get(normalised(title), title): text for title, text in written.items()}}


class ReportState(AgentState[Any]):
    sections: NotRequired[Annotated[dict[str, str], _with_sections]]
    """In the state, so that a section is saved with the step that wrote it."""


def make_tools(library: Library) -> list[BaseTool]:
    @tool
    def search(query: str) -> str:
        """Find documents by their words. Returns the best ones' ids and titles."""
        hits = [f"- {match.document.id} | {match.document.title}" for match in library.search(query)]
        return "\n".join(hits) or "No document matches."

    @tool
    def read(document: str, about: str) -> str:
        """Read what a document, given by its id, says about a topic."""
        if document not in library.documents:
            return "There is no document with that id. Use an id that search returned."
        match = library.read(document, about)
        found = match.document
        best = list(dict.fromkeys(filter(None, [match.opening, *match.passages])))[:_PASSAGES]
        shown = sorted(best, key=found.passages.index)
        lines = [
            f"Title: {found.title}",
            f"Status: {found.status or 'not stated'}",
            f"On the topic: {len(match.passages)} of {len(found.passages)} passages",
        ]
        quotes = (best_window(words(about), passage.text, _PASSAGE_TOKENS) for passage in shown)
        return "\n".join([*lines, *(f"> {quote}" for quote in quotes)])

    @tool
    def write_section(title: str, text: str, call_id: Annotated[str, InjectedToolCallId]) -> Command[Any]:
        """Write one section of the report in Markdown, citing documents as [id]. The same title replaces."""
        saved = ToolMessage("Section saved.", tool_call_id=call_id)
        return Command(update={"sections": {" ".join(title.split()): text}, "messages": [saved]})

    return [search, read, write_section]
