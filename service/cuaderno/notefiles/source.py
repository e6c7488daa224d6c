"""A file's text as Markdown's blocks, however it was saved or typed."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cuaderno.notebook import lines as notebook_lines
from cuaderno.notefiles import prose

# Text stays as it was typed: the inline rules would take the underscores of `__init__.py` for emphasis.
_MARKDOWN = MarkdownIt("js-default").disable(["inline", "reference"])
_FIELD = re.compile(r"\s*([\w-]+):(?: +(.*))?")
_COMMENT = re.compile(r"^ ?<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_TAGS = re.compile(r"\s*(?:</?[A-Za-z][\w-]*(?: [\w-]+(?:=[^<>]*)?)?/?>\s*)+")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])(?: |$)")
_RETYPED = [
    (re.compile(r"^> ?\[![A-Z]+\] ?"), "> "),
    (re.compile(r"^(#{2,6})(?=[^\W\d])|^(#)(?=[\u3400-\u9fff])|^(#{1,6})\u3000"), r"\1\2\3 "),
    (re.compile(r"^\s*<(?:summary|h\d)[^<>]*>(?:<\w+>)*([^<>]+)</.*"), r"**\1**"),
    (re.compile(r"^(\s*)(?:[•·‣▪◦●○・■➢►\uf0b7]\s*|[–—－] |-(?=[\u3400-\u9fff]|\[|[A-Z][a-z]))"), r"\1- "),
    (re.compile(r"^(\s*)(?:[（(]?(\d{1,3})[、）]|(\d{1,3})[.．](?=[\u3400-\u9fff]))\s*"), r"\1\2\3. "),
]
_IMPORT = re.compile(r"(?<![^\s(])@((?:\\ |[^\s`@,;()])+\.(?:md|mdc|markdown|txt))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    lines: Sequence[tuple[int, str]]
    """For each line that `root` was parsed from: its number in the file, and its text there."""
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
    lines = _unwrapped(textwrap.dedent("\n".join(notebook_lines.split(content))).split("\n"))
    fields = _take_front_matter(lines, next((number for number, line in enumerate(lines) if line), 0))
    code = {number for _, start, end in _fences(lines) for number in range(start, end)}
    text = "\n".join("\0" if number in code else line for number, line in enumerate(lines))
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    tidy = (lines[n] if line == "\0" else _retyped(line) for n, line in enumerate(text.split("\n")))
    parsed, origins, is_in_list = [""], [(0, "")], False
    for number, line in enumerate(_outdented(tidy)):
        is_text = bool(line[:1].strip()) and not _BULLET.match(line) and not line.startswith("|")
        # To Markdown, a "Don't:" right under a list of dos would be the rest of its last item.
        is_apart = is_in_list and is_text and not prose.runs_on(parsed[-1], line)
        if is_apart and number not in code:
            parsed.append("")
            origins.append((number, ""))
        is_in_list = bool(
            line.startswith(" ") or _BULLET.match(line) or (is_in_list and line and not is_apart)
        )
        parsed.append(line)
        origins.append((number + 1, lines[number]))
    return Source(origins, fields, SyntaxTreeNode(_MARKDOWN.parse("\n".join(parsed))))


def _fences(lines: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    for token in _MARKDOWN.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            yield token.info.strip().lower(), token.map[0], token.map[1]


def _unwrapped(lines: list[str]) -> list[str]:
    """Without a fence around all of it, as when it was copied from a chat."""
    filled = [number for number, line in enumerate(lines) if line]
    start = next((n for n in filled[:2] if re.fullmatch(r"(?:`{3,}|~{3,}) ?(?:markdown|md)", lines[n])), None)
    end = next((n for n in filled[:-3:-1] if not lines[n].strip("`~")), None)
    if start is None or end is None or lines[filled[0]].startswith("#"):
        return lines
    return [line if start < number < end else "" for number, line in enumerate(lines)]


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
