"""What a session is told when it starts and after a compaction, read without LangGraph or Pydantic."""

from cuaderno.agent.lines import lines
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.api.glance import glance
from cuaderno.core.labels import Labels

_CHARS = 9_800  # Claude Code passes on 10,000.
_TEXTS = texts_for("en")


def opening(labels: Labels, thread: str) -> tuple[str, list[str]]:
    """The text, and the ids of the learnings in it."""
    notes, learnings = glance(labels, thread)
    text = (
        f"This project's memory is the MCP server cuaderno, and its notebook is the thread {thread!r}. "
        "Save where the work stands with write_notes at each milestone; recall searches earlier work."
    )
    if notes:
        notebook = tagged("notebook", _TEXTS.notebook, notes)
        text += f"\n\n{notebook}" if len(text + notebook) < _CHARS else " Read it with read_notes."
    room = _CHARS - len(text)
    shown: dict[str, str] = {}
    for learning in learnings:
        if len(line := "\n".join(lines(learning))) < room:
            shown[learning.id] = line
            room -= len(line) + 1
    if shown:
        text += f"\n\n{tagged('learnings', _TEXTS.learnings, chr(10).join(shown.values()))}"
    return text, list(shown)
