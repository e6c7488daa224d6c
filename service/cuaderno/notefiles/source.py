"""A file's text as Markdown's blocks, however it was saved or typed. Lines keep their numbers."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cuaderno.notebook import lines as notebook_lines

# Text stays as it was typed: the inline rules would take the underscores of `__init__.py` for emphasis.
# Notes are indented by accident more often than they hold code without a fence.
_MARKDOWN = MarkdownIt("js-default").disable(["inline", "reference", "code"])
_FIELD = re.compile(r"\s*([\w-]+):(?: +(.*))?")
_WRAPPER = re.compile(r"(?:`{3,}|~{3,}) ?(?:markdown|md)", re.IGNORECASE)
_COMMENT = re.compile(r"^ ?<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_TAGS = re.compile(r"\s*(?:</?[A-Za-z][\w-]*(?: [\w-]+(?:=[^<>]*)?)?/?>\s*)+")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])(?: |$)")
_RETYPED = [
    (re.compile(r"^(#{2,6})(?=[^\W\d])|^(#)(?=[\u3400-\u9fff])|^(#{1,6})\u3000"), r"\1\2\3 "),
    (re.compile(r"^\s*<(?:summary|h\d)[^<>]*>(?:<\w+>)*([^<>]+)</.*"), r"**\1**"),
    (re.compile(r"^(\s*)(?:[•·‣▪◦●○・■➢►\uf0b7]\s*|[–—－] |-(?=[\u3400-\u9fff]|\[|[A-Z][a-z]))"), r"\1- "),
    (re.compile(r"^(\s*)(?:[（(]?(\d{1,3})[、）]|(\d{1,3})[.．](?=[\u3400-\u9fff]))\s*"), r"\1\2\3. "),
]
_IMPORT = re.compile(r"(?<![^\s(])@((?:\\ |[^\s`@,;()])+\.(?:md|mdc|markdown|txt))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    lines: list[str]
    fields: Mapping[str, str]
    """The plain values of its front matter."""
    root: SyntaxTreeNode

    @property
    def imports(self) -> list[str]:
        """The paths that it names as Claude Code's `@docs/style.md` does, outside code."""
        texts = (re.sub("`[^`]*`", "", text) for text in _texts(self.root))
        found = (path.replace("\\ ", " ") for text in texts for path in _IMPORT.findall(text))
        return list(dict.fromkeys(found))


def read(content: str) -> Source:
    lines = textwrap.dedent("\n".join(notebook_lines.split(content))).split("\n")
    filled = [number for number, line in enumerate(lines) if line]
    if len(filled) > 1 and _WRAPPER.fullmatch(lines[filled[0]]) and not lines[filled[-1]].strip("`~"):
        lines[filled.pop(0)] = lines[filled.pop()] = ""
    fields = _take_front_matter(lines, filled[0]) if filled else {}
    fences = (token.map for token in _MARKDOWN.parse("\n".join(lines)) if token.type == "fence" and token.map)
    code = {number for start, end in fences for number in range(start, end)}
    prose = "\n".join("\0" if number in code else line for number, line in enumerate(lines))
    prose = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), prose)
    tidy = (lines[n] if line == "\0" else _retyped(line) for n, line in enumerate(prose.split("\n")))
    return Source(lines, fields, SyntaxTreeNode(_MARKDOWN.parse("\n".join(_outdented(tidy)))))


def _take_front_matter(lines: list[str], start: int) -> dict[str, str]:
    """It is read by the line, because much of it, such as `globs: *.ts`, is no valid YAML."""
    ends = (number for number in range(start + 1, len(lines)) if lines[number] in ("---", "..."))
    if lines[start] != "---" or (end := next(ends, None)) is None:
        return {}
    inside = [line for line in lines[start + 1 : end] if line and not line.startswith("# ")]
    if not inside or not _FIELD.fullmatch(inside[0]):
        return {}
    if not all(_FIELD.fullmatch(line) or line.startswith((" ", "- ")) for line in inside):
        return {}
    lines[start : end + 1] = [""] * (end + 1 - start)
    return {each[1]: (each[2] or "").strip("\"'") for each in map(_FIELD.fullmatch, inside) if each}


def _outdented(lines: Iterable[str]) -> Iterator[str]:
    """To Markdown, a list that is indented as a whole is no list."""
    shift, is_in_list = 0, False
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        if line.strip() and (indent < shift or not indent):
            shift, is_in_list = 0, False
        if _BULLET.match(line, indent) and not is_in_list:
            shift, is_in_list = indent if indent >= 4 else 0, True
        yield line[shift:]


def _retyped(line: str) -> str:
    for pattern, markdown in _RETYPED:
        line = pattern.sub(markdown, line, count=1)
    return "" if _TAGS.fullmatch(line) else line


def _texts(root: SyntaxTreeNode) -> Iterator[str]:
    return (node.content for node in root.walk() if node.type == "inline")
