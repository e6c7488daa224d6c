"""The project that docs/langgraph-dev.md describes, and a model for it."""

import re
from pathlib import Path

from cuaderno.testing import call

PAGE = Path(__file__).parents[2] / "docs" / "langgraph-dev.md"
FACT = "region of the shop: west"


def write(folder):
    found = dict(re.findall(r"```(python|json)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    (folder / "agent.py").write_text(found["python"])
    (folder / "langgraph.json").write_text(found["json"])


def script(context):
    """Notes what follows "Note:"."""
    last = context.messages()[-1]
    noted = last.type == "human" and re.search("Note: (.*)", last.text)
    return call("write_notes", content=f"## Facts\n- {noted[1]}") if noted else "ok"
