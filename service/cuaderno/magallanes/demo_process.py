"""The demo's agent in a process of its own, so that it can be killed. Arguments: the database's URL."""

import json
import sys
from dataclasses import asdict

from cuaderno.api.memory import Cuaderno
from cuaderno.magallanes import documents
from cuaderno.magallanes.agent import magallanes
from cuaderno.magallanes.library import Library
from cuaderno.magallanes.progress import Event, Watcher
from cuaderno.magallanes.rules import RuleBasedModel

SCOPE, THREAD = "demo", "guide"
COMPACT_AT = 5_000
PARTS = (
    "Lambda expressions",
    "Raising exceptions",
    "Context managers",
    "Importing modules",
    "Augmented assignment",
    "Boolean operations",
    "Class definitions",
    "Global names",
    "Slicings",
    "Format strings",
    "Coroutines",
    "Assertions",
)
BRIEF = "A guide to the Python language. I prefer short bullets.\n" + "\n".join(
    f"{number}. {part}" for number, part in enumerate(PARTS, 1)
)


def tell_parent(event: Event) -> None:
    """Wait for the parent after each event, so that its kill lands at the step that it chose."""
    print(json.dumps(asdict(event)), flush=True)
    sys.stdin.readline()


if __name__ == "__main__":
    with Cuaderno(sys.argv[1]) as memory:
        library = Library(documents.python_reference())
        agent = magallanes(memory, library, RuleBasedModel(), memory.middleware(compact_at=COMPACT_AT))
        memory.scope(SCOPE).thread(THREAD).run(agent, BRIEF, config={"callbacks": [Watcher(tell_parent)]})
