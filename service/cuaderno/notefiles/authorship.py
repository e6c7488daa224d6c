"""Whose word a file is, going by its name and its front matter."""

import re
from collections.abc import Mapping

from cuaderno.core.labels import Role

_INSTRUCTIONS = re.compile(
    r"(?:claude|agents?|gemini)(?:\.local|\.override)?\.md|(?:copilot-)?instructions\.md|\.\w+rules", re.I
)
_AGENTS_FILE = re.compile(
    r"(?<![a-z])(?:memor(?:y|ies|ia)|findings|hallazgos|hand[ _-]?(?:off|over)s?|traspaso|progress|progreso"
    r"|scratch(?:pad)?|task[ _-]?plan|session|sesi[oó]n|lessons|active[ _-]?context)(?![a-z])"
    r"|记忆|交接|发现|进度",
    re.IGNORECASE,
)
_AGENTS_FOLDER = re.compile(r"\.?(?:(?:agent-)?memory(?:[_-]bank)?|memories|hand-?offs)", re.IGNORECASE)
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
"""Claude Code's own memory files have one of these as their `type`."""


def is_instructions(file_name: str) -> bool:
    """Whether coding agents read it as their instructions for its folder."""
    return bool(_INSTRUCTIONS.fullmatch(file_name))


def author(name: str, fields: Mapping[str, str], *, is_written_back: bool) -> Role:
    """An agent, for the files that agents keep for themselves. Otherwise the person who hands it over."""
    folder, file_name = ["", *re.split(r"[/\\]", name)][-2:]
    if is_instructions(file_name):
        return "person"
    if "learnings" in file_name.lower() and not is_written_back:
        return "agent"
    is_memory = fields.get("type") in _MEMORY_TYPES and "description" in fields
    return (
        "agent"
        if is_memory or _AGENTS_FILE.search(file_name) or _AGENTS_FOLDER.fullmatch(folder)
        else "person"
    )
