"""What a release stores, kept so that every later release has to open it.

`python -m tests.promises.stored` writes the folder of this version. A folder is never written again.
"""

import json
import re
import subprocess
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from cuaderno import tokens
from cuaderno.api import admin
from cuaderno.core.labels import Actor
from cuaderno.database import servers
from cuaderno.testing import Crash, FakeEmbedder, call, throwaway_memory
from tests.support.agents import scripted
from tests.transfer import sample

RELEASES = Path(__file__).with_name("releases")
EMBEDDER = FakeEmbedder(32)
TASK = "Read the three chapters"
NOTES = "## Goal\nRead the book\n## Status\n- [x] chapter 1\n## Facts\n- first chapter: tides"
WISH = "dame siempre las distancias en millas náuticas"
CHAT_NOTES = f'## Preferencias\n- distancias: en millas náuticas (said: "{WISH}")'


def reader(memory, script, read):
    """An agent with a tool, whose results are long enough to be compacted."""

    def chapter(number: int) -> str:
        """Read a chapter."""
        return read(number) or f"Chapter {number}. " + "Tides and moons. " * 300

    return scripted(memory, script, [chapter], compact_at=3000)


def seen(memory):
    """What a person can read of it all, through the public interface."""
    ana = memory.scope(*sample.ANA)
    return {
        "threads": {
            thread.name: {
                "status": thread.status,
                "notes": thread.notes(),
                "messages": [[each.id, each.type, each.text[:80]] for each in thread.messages()],
                "annotations": [[each.id, each.message_id, each.text] for each in thread.annotations()],
            }
            for thread in ana.threads()
        },
        "learnings": {
            learning.id: [
                [
                    each.kind,
                    each.text,
                    each.status,
                    each.at.isoformat(),
                    [one.thread for one in each.evidence],
                ]
                for each in scope.history(learning.id)
            ]
            for scope in (memory.scope(sample.ANA[0]), ana)
            for learning in scope.learnings()
        },
        "items": {item.key: item.value for item in memory.store.search(sample.ITEMS)},
        "periods": {
            learning.id: [[str(each.since), str(each.until), each.role] for each in learning.periods]
            for learning in ana.learnings()
        },
        "quotes": {learning.id: learning.said for learning in ana.learnings() if learning.said},
        "files": sorted(
            [each.file, each.text] for learning in ana.learnings() for each in learning.evidence if each.file
        ),
        "briefings": {thread.name: [each.text for each in thread.briefings()] for thread in ana.threads()},
        "timelines": {
            thread.name: [[each.kind, each.role, each.diff] for each in thread.timeline()]
            for thread in ana.threads()
        },
        "queued": [[each.agent, each.request_id] for each in ana.thread("queued").queued()],
        "searchable": [ana.thread("waiting").searchable, memory.scope(*sample.ANA, "private").searchable],
    }


def _fill(memory):
    sample.fill(memory)
    memory.store.put(sample.ITEMS, "tides", sample.VALUE, index=["title"], ttl=50_000_000)

    ana = memory.scope(*sample.ANA)
    ana.forget(ana.remember("The door code is hidden under the mat").id)
    ana.learn("# Harbour\n- The ferry leaves from pier 4\n- 渡轮周一停运", name="HARBOUR.md")
    chat, _ = scripted(memory, [call("write_notes", content=CHAT_NOTES), "Vale."])
    ana.thread("chat that never ends").run(chat, f"Por favor, {WISH}.", consolidate=True)

    def dies_in_the_third(number):
        if number == 3:
            raise Crash

    script = [call("chapter", number=1), call("write_notes", content=NOTES)]
    agent, _ = reader(
        memory, [*script, call("chapter", number=2), call("chapter", number=3)], dies_in_the_third
    )
    half = ana.thread("half")
    with suppress(Crash):
        half.run(agent, TASK, finish=True)
    half.add_note("Facts", "edition: second")


def _dump(url):
    command = [servers._find_programs(None) / "pg_dump", "--inserts", "--no-owner", "--no-comments", url]
    dump = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    # These are for psql alone, or for the newest Postgres alone. Blank lines stay: some are in stored texts.
    return re.sub(r"(?m)^(\\(un)?restrict .*|SET transaction_timeout .*)\n", "", dump)


if __name__ == "__main__":
    folder = RELEASES / version("cuaderno")
    folder.mkdir(parents=True)
    with throwaway_memory(embedder=EMBEDDER) as memory:
        _fill(memory)
        token = tokens.create(memory.checkpointer.database, Actor(sample.ANA)).secret
        admin.export_scope(memory, Actor(sample.ANA[:1]), folder / "export.jsonl")
        (folder / "database.sql").write_text(_dump(memory.url), encoding="utf-8")
        expected = json.dumps({"token": token, "seen": seen(memory)}, indent=1, sort_keys=True)
        (folder / "expected.json").write_text(expected + "\n", encoding="utf-8")
