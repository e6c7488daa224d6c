"""What the agent does, as it does it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from cuaderno.agent.request import COMPACTION_RUN


@dataclass(frozen=True)
class Event:
    kind: str
    """A tool's name as it starts, `model` for each answer, or `compaction`."""
    topic: str = ""
    detail: str = ""


class Watcher(BaseCallbackHandler):
    def __init__(self, notify: Callable[[Event], None]) -> None:
        self._notify = notify

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, **details: Any) -> None:
        given = details.get("inputs") or {}
        topic = given.get("query") or given.get("about") or given.get("title") or ""
        self._notify(Event(serialized["name"], str(topic), str(given.get("document", ""))))

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        self._notify(Event("model", detail=response.generations[0][0].text))

    def on_chain_start(self, serialized: dict[str, Any], inputs: dict[str, Any], **details: Any) -> None:
        if details.get("name") == COMPACTION_RUN:
            self._notify(Event("compaction", detail=f"{inputs['tokens']:,} tokens"))


class Narrator:
    """Turns events into a line for each section and each compaction."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._read: list[str] = []
        self._said = ""

    def __call__(self, event: Event) -> None:
        if event.kind == "read":
            self._read.append(event.detail)
        elif event.kind == "model":
            self._said = " ".join(event.detail.split())[:200]
        elif event.kind == "compaction":
            self._say(f"  ~ context compacted at {event.detail}")
        elif event.kind == "write_section":
            self._say(f"  + {event.topic}  (read {', '.join(self._read) or 'nothing'})")
            if self._said:
                self._say(f"      {self._said}")
            self._read = []
