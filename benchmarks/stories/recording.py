"""A story's recording: the model's answers and the grader's labels, and no prompts."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from langchain_core.messages import AIMessage

from benchmarks.stories.relay import read_json, write_json

Writer: TypeAlias = Literal["agent", "judge", "plain", "marked"]
"""Who writes the notebooks: the model, as agent or as judge, or the story itself."""

Answer: TypeAlias = dict[str, Any]
"""Its `text`, its `calls`, and in `refs` the text of the learning behind each id that it uses."""

Labels: TypeAlias = dict[str, list[str]]
"""For each learning's text, the keys of the items that it asserts."""

_ID = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{6}[0-9a-f-]*(?![0-9A-Za-z])")


@dataclass
class Recording:
    story: str
    writer: Writer = "agent"
    tasks: list[list[Answer]] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**read_json(path))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / f"{self.story}.json", asdict(self))


def recorded(message: AIMessage, texts: Mapping[str, str]) -> Answer:
    """`texts` has the text of each learning, by its id."""
    calls = [{"name": call["name"], "args": call["args"]} for call in message.tool_calls]
    values = [message.text, *(value for call in calls for value in call["args"].values())]
    used = _ID.findall("\n".join(map(str, values)))
    refs = {start: text for start in used for id, text in texts.items() if id.startswith(start)}
    return {
        key: value
        for key, value in {"text": str(message.text), "calls": calls, "refs": refs}.items()
        if value
    }


def replayed(answer: Answer, texts: Mapping[str, str], shown: str) -> Answer:
    """The answer with this run's ids. One that isn't in `shown` stays as recorded, and so names nothing."""
    ids = {text: id[:6] for id, text in texts.items() if f"#{id[:6]}" in shown}
    new = {old: ids[text] for old, text in answer.get("refs", {}).items() if text in ids}
    calls = [
        {**call, "args": {key: with_ids(value, new) for key, value in call["args"].items()}}
        for call in answer.get("calls", ())
    ]
    return {"text": with_ids(answer.get("text", ""), new), "calls": calls}


def with_ids(value: Any, new: Mapping[str, str]) -> Any:
    return _ID.sub(lambda found: new.get(found[0], found[0]), value) if isinstance(value, str) else value
