"""The stories, and what their labels say about each entry.

A story is one person's tasks, months apart. Each task has a `notebook` for reference, in which `keep` names
the entries that should last and `drop` the one-offs. `also_outdated` names kept entries that a later task
supersedes and that no probe asks about. The stories are model-written and model-labelled.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

STORIES = Path(__file__).with_name("stories.json")

_PREFERENCES = {"Preferences", "Preferencias", "偏好"}
LASTING = _PREFERENCES | {"Facts", "Hechos", "事实", "Decisions", "Decisiones", "决策"}
LASTING |= {"Sources", "Fuentes", "来源"}


@dataclass(frozen=True)
class Task:
    user: list[str]
    tools: list[str]
    notebook: str
    keep: list[str]
    drop: list[str]
    at: str | None = None
    marked: str | None = None
    refs: dict[str, str] = field(default_factory=dict)
    """For each id in `marked`, the text of the learning that it names."""


@dataclass(frozen=True)
class Probe:
    input: str
    need: list[str]
    stale: list[str]
    type: str


@dataclass(frozen=True)
class Item:
    """A labelled entry of a task's notebook. Tasks count from 1."""

    task: int
    label: str
    line: str
    keep: bool
    preference: bool

    @property
    def key(self) -> str:
        return f"{self.task}: {self.label}"


@dataclass(frozen=True)
class Story:
    id: str
    language: str
    tasks: list[Task]
    probes: list[Probe]
    same: list[list[str]] = field(default_factory=list)
    compatible: list[list[str]] = field(default_factory=list)
    also_outdated: list[str] = field(default_factory=list)

    @cached_property
    def items(self) -> list[Item]:
        """In the order of their notebooks, which doesn't give away which are to be kept."""
        return [item for number, task in enumerate(self.tasks, 1) for item in _items(number, task)]

    def kept(self, parts: Iterable[str]) -> list[Item]:
        """The entries to keep that hold any of `parts`."""
        parts = list(parts)
        return [item for item in self.items if item.keep and holds_any(item.line, parts)]

    def superseded(self, probe: Probe) -> list[Item]:
        """The entries to keep that give the probe's stale value, before a task gives the one it needs."""
        changed = max((item.task for item in self.kept(probe.need)), default=len(self.tasks))
        return [item for item in self.kept(probe.stale) if item.task < changed]


def load(path: Path = STORIES) -> list[Story]:
    stories = []
    for story in json.loads(path.read_text(encoding="utf-8")):
        story["tasks"] = [Task(**task) for task in story["tasks"]]
        story["probes"] = [Probe(**probe) for probe in story["probes"]]
        stories.append(Story(**story))
    return stories


def holds_any(text: str, parts: Iterable[str]) -> bool:
    return any(part.casefold() in text.casefold() for part in parts)


def entries(notebook: str) -> Iterator[tuple[str, str]]:
    """Each line of a notebook, after the name of its section."""
    section = ""
    for line in notebook.splitlines():
        if line.startswith("## "):
            section = line[3:].strip()
        elif line.strip() and not line.startswith("#"):
            yield section, line.removeprefix("- ")


def _items(number: int, task: Task) -> list[Item]:
    lasting = [entry for entry in entries(task.notebook) if entry[0] in LASTING]
    placed = []
    for label in (*task.keep, *task.drop):
        at = next((at for at, (_, line) in enumerate(lasting) if label in line), None)
        if at is None:
            raise ValueError(f"No lasting entry in the notebook of task {number} holds {label!r}.")
        section, line = lasting[at]
        placed.append((at, Item(number, label, line, label in task.keep, section in _PREFERENCES)))
    return [item for _, item in sorted(placed, key=lambda each: each[0])]
