"""Markdown out. Parsing what is rendered here gives the same notebook again."""

from itertools import groupby

from cuaderno.notebook import lines
from cuaderno.notebook.entries import Entry, Notebook, Progress
from cuaderno.notebook.vocabulary import HEADINGS

_CHECKBOXES: dict[Progress | None, str] = {"done": "[x] ", "doing": "[~] ", "todo": "[ ] ", None: ""}


def render(notebook: Notebook) -> str:
    out = [f"# {notebook.title}"] if notebook.title else []
    for section, in_section in groupby(notebook.entries, lambda entry: entry.section):
        entries = list(in_section)
        out.append(f"## {HEADINGS[notebook.language][section]}")
        if section == "goal" and len(entries) == 1 and _is_prose(entries[0].text):
            out.append(entries[0].text)
            continue
        for topic, on_topic in groupby(entries, lambda entry: entry.topic):
            if topic:
                out.append(f"### {topic}")
            out += map(_item, on_topic)
    return "\n".join(out)


def _item(entry: Entry) -> str:
    return entry.text if "\n" in entry.text else f"- {_CHECKBOXES[entry.progress]}{entry.marked}"


def _is_prose(text: str) -> bool:
    return [line.kind for line in lines.scan(f"## Goal\n{text}")] == ["heading", "plain"]
