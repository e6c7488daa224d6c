"""A file of notes as sections of fragments: its paragraphs, list items, rows and blocks of code.

A list or a block of code hangs on the fragment that leads to it.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cuaderno.core.text import tokens
from cuaderno.notebook import lines as notebook_lines
from cuaderno.notebook import vocabulary
from cuaderno.notefiles import stamps

_BOLD_LEVEL = 7
_BOLD_LINE = re.compile(r"\W{0,3}(?:\*\*|__)[^*]{1,60}(?<![.!。！])(?:\*\*|__)[:：]?|【[^【】]{1,30}】")
# It says more about the entry before it, and nothing by itself.
_SEQUEL = re.compile(
    r"(?:why|reason|rationale|because|how to apply|(?:root )?cause|fix|solution|workaround|resolution"
    r"|trade-?offs?|consequences?|impact|por qu[eé]|motivo|raz[oó]n|causa|soluci[oó]n"
    r"|原因|理由|根因|解决(?:方案|方法|办法)?|修复|影响)[:：]",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"\b(?:the following|any of these|l[oa]s? siguientes?)(?: \w+)?\.?$|(?:以下|下列|如下)\w{0,4}。?$",
    re.IGNORECASE,
)
_OUTDATED = re.compile(r"old|before|instead of|antes|en (?:vez|lugar) de|旧\w*|错误", re.IGNORECASE)
_LISTS = ("bullet_list", "ordered_list")


@dataclass(frozen=True)
class Source:
    """A file, parsed as Markdown."""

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


@dataclass
class Fragment:
    """A statement or a block of code, with the fragments that hang on it `below`."""

    text: str
    line: int
    below: list["Fragment"] = field(default_factory=list)
    language: str | None = None
    """Set if the text is a block of code."""
    number: str = ""
    """Its place in a numbered list."""
    stamp: stamps.Stamp | None = None
    """Set if `cuaderno learnings` wrote it."""
    columns: str = ""
    """For a table's row: its cells, each after its column's name."""

    @property
    def leads(self) -> bool:
        """Whether it is a lead-in, which ends in a colon."""
        return self.language is None and self.text.endswith((":", "："))


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    line: int


@dataclass(frozen=True)
class FileSection:
    """The fragments between one heading and the next."""

    headings: tuple[Heading, ...]
    fragments: list[Fragment]
    is_empty: bool
    """Whether it has neither fragments nor sub-headings."""


def read_source(content: str) -> Source:
    """Parse a file, after mending what people type differently from Markdown's rules."""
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
        is_apart = is_in_list and is_text and not _runs_on(parsed[-1], line)
        if is_apart and number not in code:
            parsed.append("")
            origins.append((number, ""))
        is_in_list = bool(
            line.startswith(" ") or _BULLET.match(line) or (is_in_list and line and not is_apart)
        )
        parsed.append(line)
        origins.append((number + 1, lines[number]))
    return Source(origins, fields, SyntaxTreeNode(_MARKDOWN.parse("\n".join(parsed))))


def sections(source: Source) -> Iterator[FileSection]:
    """The file's sections in order. A line in bold may be a heading too."""
    above: tuple[Heading, ...] = ()
    nodes: list[SyntaxTreeNode] = []
    blocks = source.root.children
    for node, following in zip(blocks, [*blocks[1:], None], strict=False):
        if heading := _heading(source, node, following):
            fragments = _fragments(source, nodes)
            yield FileSection(
                above, fragments, not fragments and bool(above) and above[-1].level >= heading.level
            )
            above, nodes = (*(each for each in above if each.level < heading.level), heading), []
        else:
            if _ends_a_warning(above, nodes, node):
                yield FileSection(above, _fragments(source, nodes), is_empty=False)
                above, nodes = above[:-1], []
            nodes.append(node)
    fragments = _fragments(source, nodes)
    yield FileSection(above, fragments, not fragments and bool(above))


def _ends_a_warning(above: Sequence[Heading], nodes: Sequence[SyntaxTreeNode], node: SyntaxTreeNode) -> bool:
    """Whether this block ends a "Never" in bold, which covers its list and not the text after that."""
    is_a_warning = above and above[-1].level == _BOLD_LEVEL and vocabulary.warns(above[-1].text)
    return bool(is_a_warning and nodes and nodes[-1].type in _LISTS and node.type not in _LISTS)


def _heading(source: Source, node: SyntaxTreeNode, following: SyntaxTreeNode | None) -> Heading | None:
    if node.type not in ("heading", "paragraph"):
        return None
    raw = node.children[0].content
    text = _plain(raw)
    if node.type == "heading":
        # A rule right under a paragraph makes a heading of it, which nobody meant.
        is_accident = node.markup == "-" and ("\n" in raw or len(text) > 60 or text.endswith((".", "。")))
        return None if is_accident else Heading(text.rstrip(":： "), int(node.tag[1]), _line(source, node))
    is_label = _BOLD_LINE.fullmatch(raw) and not _SEQUEL.match(text) and following is not None
    if is_label and (not text.endswith((":", "：")) or vocabulary.heading_meaning(text)):
        return Heading(text.strip(":：_【】 "), _BOLD_LEVEL, _line(source, node))
    return None


def _fragments(source: Source, nodes: Sequence[SyntaxTreeNode], *, in_item: bool = False) -> list[Fragment]:
    found: list[Fragment] = []
    previous = ""
    for node in nodes:
        last = found[-1] if found else None
        new = _of_block(source, node, in_item, is_led=bool(last and last.leads))
        if last and _hangs_on(last, node.type, previous):
            last.below += new
        else:
            for each in new:
                is_sequel = found and _SEQUEL.match(each.text) and not (each.stamp or found[-1].stamp)
                (found[-1].below if is_sequel and found[-1].language is None else found).append(each)
        previous = node.type
    return found


def _hangs_on(last: Fragment, block: str, previous: str) -> bool:
    """Whether a block belongs to the fragment before it.

    Code goes with the paragraph before it. A list needs a colon, or words such as "the following".
    """
    if last.stamp or last.language is not None:
        return False
    if last.leads and not last.below:
        return block in ("fence", "code_block", "table", "blockquote", *_LISTS)
    if block in _LISTS and previous == "paragraph" and _ANNOUNCES.search(last.text):
        return True
    return block == "fence" and previous in ("paragraph", "fence")


def _of_block(source: Source, node: SyntaxTreeNode, in_item: bool, is_led: bool) -> list[Fragment]:
    line = _line(source, node)
    if node.type in ("paragraph", "heading") and in_item:
        text = _plain(reduce(_joined, map(str.strip, node.children[0].content.split("\n"))))
        return [Fragment(text, line)] if text else []
    if node.type in ("paragraph", "heading"):
        return _statements(node.children[0].content, line)
    # Without a lead-in, text is indented by accident more often than it is code.
    if node.type == "code_block" and (not is_led or node.content.lstrip().startswith(("- ", "* "))):
        return _statements(re.sub(r"(?m)^ *[-*] ", "", node.content.rstrip()), line)
    if node.type in ("fence", "code_block"):
        code = Fragment(node.content.strip("\n"), line, language="".join(node.info.split()[:1]))
        return [code] if code.text.strip() else []
    if node.type in _LISTS:
        return [each for item in node.children for each in _of_item(source, item)]
    if node.type == "table":
        return list(_rows(source, node))
    return _fragments(source, node.children, in_item=in_item) if node.type == "blockquote" else []


def _statements(paragraph: str, line: int) -> list[Fragment]:
    found: list[Fragment] = []
    for offset, raw in _paragraph_lines(paragraph):
        if (new := Fragment(_plain(raw), line + offset)).text:
            (found[-1].below if found and found[-1].leads and not new.leads else found).append(new)
    return found


def _of_item(source: Source, item: SyntaxTreeNode) -> list[Fragment]:
    raw = (text for _, text in source.lines[slice(*item.map or (0, 0))])
    if item.level == 1 and (written := stamps.read_item(list(raw))):
        return [Fragment(written[0], _line(source, item), stamp=written[1])]
    inside = _fragments(source, item.children, in_item=True)
    if not inside or inside[0].language is not None or item.children[0].type in _LISTS:
        return inside
    inside[0].below += inside[1:]
    inside[0].number = item.info
    return inside[:1]


def _rows(source: Source, table: SyntaxTreeNode) -> Iterator[Fragment]:
    rows = [row for part in table.children for row in part.children]
    names, *body = ([_plain(cell.children[0].content) for cell in row.children] for row in rows)
    # Under "Do" and "Don't", a cell says nothing or the opposite without its column's name.
    is_a_contrast = any(vocabulary.warns(name) or _OUTDATED.fullmatch(name) for name in names[:2])
    for row, cells in zip(rows[1:], body, strict=True):
        filled = [(name, cell) for name, cell in zip(names, cells, strict=True) if cell.strip("-–— ")]
        if len(filled) > 2 and filled[0][1].isdigit() and filled[0][0] in ("#", "No.", "Nº", "序号", ""):
            del filled[0]
        named = [f"{name}: {cell}" if name else cell for name, cell in filled]
        if filled and is_a_contrast:
            yield Fragment("; ".join(named), _line(source, row), columns="; ".join(named))
        elif len(filled) > 1:
            rest = filled[1][1] if len(names) == 2 else "; ".join(named[1:])
            yield Fragment(f"{filled[0][1]}: {rest}", _line(source, row), columns="; ".join(named))
        elif filled:
            yield Fragment(filled[0][1], _line(source, row), columns=named[0])


def _line(source: Source, node: SyntaxTreeNode) -> int:
    return source.lines[node.map[0]][0] if node.map else 0


# Fragments as texts that a briefing shows whole


ROOM = 190
"""The most tokens in a piece. A briefing cuts the middle out of a learning of over 200."""
_LEAD_IN = 50
_COMMENTED = re.compile(r"(?:#.*\n){0,2}.+")


def whole(fragment: Fragment) -> str:
    """A fragment and all that hangs on it, as one text."""
    if fragment.language is not None:
        listed = notebook_lines.inline_commands(fragment.text, fragment.language)
        return "; ".join(listed) if listed else f"```{fragment.language}\n{fragment.text}\n```"
    below = [f"{each.number}. {whole(each)}" if each.number else whole(each) for each in fragment.below]
    return led(fragment.text, reduce(_then, below, ""))


def pieces(fragment: Fragment, lead: str = "") -> Iterator[tuple[int, str]]:
    """A fragment as texts that fit `ROOM`, each with its lead-in and the number of its line.

    What is too long parts where the file does, so that an edit changes only one piece.
    """
    room = ROOM - tokens(lead)
    if tokens(text := whole(fragment)) <= room:
        yield fragment.line, led(lead, text)
    elif fragment.language is not None:
        for code in _blocks(fragment, room):
            yield fragment.line, led(lead, whole(replace(fragment, text=code)))
    elif not fragment.below:
        yield from ((fragment.line, led(lead, each)) for each in _packed(sentences(text), " ", room))
    else:
        if tokens(own := led(lead, fragment.text)) > _LEAD_IN:
            yield from pieces(Fragment(fragment.text, fragment.line), lead)
            own = _ending(fragment.text)
        for each in fragment.below:
            yield from pieces(each, led(own, f"{each.number}.") if each.number and _is_step(each) else own)


def led(lead: str, text: str) -> str:
    """The text after its lead-in, with a colon or a dash between them."""
    if not lead or not text:
        return lead or text
    mark = " —" if ": " in lead or "：" in lead else ":"
    lead = lead if lead.endswith((":", "：", ".", "。", "!", "?", "？")) else f"{lead}{mark}"
    return f"{lead}\n{text}" if text.startswith("```") else _joined(lead, text)


def _then(before: str, text: str) -> str:
    """Two texts as one, with a semicolon between them unless the first has ended."""
    if before.endswith("```") or (before and text.startswith("```")):
        return f"{before}\n{text}"
    return _joined(before if not before or before[-1] in ".。;；,，!?" else f"{before};", text)


def _is_step(fragment: Fragment) -> bool:
    """Whether a numbered item needs its number. One with a label keeps its text when numbers change."""
    return not any(colon in fragment.text[:40] for colon in (": ", "："))


def _ending(text: str) -> str:
    """The end of a long lead-in, which stands for it in later pieces."""
    last = sentences(text)[-1]
    keep = len(last) * _LEAD_IN // max(tokens(last), _LEAD_IN)
    return last if keep == len(last) else f"…{last[-keep:]}"


def _blocks(code: Fragment, room: int) -> Iterator[str]:
    """Code in parts that fit. Commands part at blank lines; a program would make no sense in pieces."""
    if notebook_lines.inline_commands(code.text, code.language or "") is None and code.language not in (
        "",
        "text",
        "txt",
    ):
        yield code.text
        return
    for block in filter(str.strip, code.text.split("\n\n")):
        yield from _packed(_COMMENTED.findall(block.replace("\\\n", " ")), "\n", room - 10)


def _packed(parts: Iterable[str], between: str, room: int) -> Iterator[str]:
    piece = ""
    for part in parts:
        if piece and tokens(piece) + tokens(part) + 1 > room:
            yield piece
            piece = ""
        piece = _joined(piece, part) if between == " " else f"{piece}\n{part}".lstrip("\n")
    yield piece


# A file's text as Markdown's blocks, however it was saved or typed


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


def _fences(lines: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    for token in _MARKDOWN.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            yield token.info.strip().lower(), token.map[0], token.map[1]


def _unwrapped(lines: list[str]) -> list[str]:
    """The lines without a fence around them all, which a file copied from a chat may have."""
    filled = [number for number, line in enumerate(lines) if line]
    start = next((n for n in filled[:2] if re.fullmatch(r"(?:`{3,}|~{3,}) ?(?:markdown|md)", lines[n])), None)
    end = next((n for n in filled[:-3:-1] if not lines[n].strip("`~")), None)
    if start is None or end is None or lines[filled[0]].startswith("#"):
        return lines
    return [line if start < number < end else "" for number, line in enumerate(lines)]


def _take_front_matter(lines: list[str], start: int) -> dict[str, str]:
    """Blank out the front matter and return its fields.

    It is read by the line, because much of it, such as `globs: *.ts`, is no valid YAML.
    """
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
    """The lines, with a list that is indented as a whole moved left. To Markdown it would be no list."""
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


# A paragraph's lines and sentences


_LABEL = re.compile(
    r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\* ?[:：])|[^\W\da-z][\w /-]{0,24}(?:: |：)|[^\w\s\0-\u25ff]"
)
_BOLD = re.compile(r"\*\*[^*]{0,60}[^*:：.。!]\*\*")
_STOP = re.compile(r"[.!?。！？][*_)\"”）]*$")
_SENTENCE = re.compile(r"(?<=[.!?]) (?=[A-Z¿¡`ÁÉÍÓÚ])|(?<=[。！？])")
_DECORATION = re.compile(
    r"(?P<code>``.+?``|`[^`]*`)|<!--(?:(?!<!--).)*?-->|\[?!\[[^\[\]]*\]\([^()]*\)(?:\]\([^()]*\))?"
    r"|(?<![/*])\*\*(?![\s/*])(?P<bold>.{1,400}?)(?<![\s/])\*\*|(?P<gap><br ?/?>)"
)
_WRAPS_FROM, _WRAPS_UP_TO = 55, 125
"""The widths of a line that an editor may have wrapped."""


def _plain(text: str) -> str:
    """The text on one line, and without bold type, comments and images."""
    bare = _DECORATION.sub(lambda it: it["code"] or it["bold"] or (" " if it["gap"] else ""), text)
    return " ".join(bare.split())


def _paragraph_lines(paragraph: str) -> list[tuple[int, str]]:
    """A paragraph's statements, each with its line's offset.

    Markdown joins a paragraph's lines, but notes often have an entry on each.
    """
    lines = [line.strip() for line in paragraph.split("\n")]
    is_prose = bool(_STOP.search(lines[-1]) or lines[-1].endswith((":", "：")))
    widths = [_width(line) for line in lines]
    starts_alike = len(lines) > 2 and all(line[:1].isupper() for line in lines)
    is_wrapped = not starts_alike and (is_prose or 2 * sum(w >= _WRAPS_FROM for w in widths) >= len(lines))
    found = [(0, lines[0])]
    for offset, (before, line) in enumerate(pairwise(lines), 1):
        has_ended, width = _STOP.search(before), widths[offset - 1]
        is_full = is_wrapped and width >= _WRAPS_FROM and not (has_ended and width > _WRAPS_UP_TO)
        goes_on = before.endswith((",", "，", "、")) or (is_prose and line[:1].islower() and not has_ended)
        if (is_full or goes_on) and not _is_labelled(line):
            found[-1] = found[-1][0], _joined(found[-1][1], line)
        else:
            found.append((offset, line))
    # A line in bold leads to those under it.
    return [(n, f"{text}:" if len(found) > 1 and _BOLD.fullmatch(text) else text) for n, text in found]


def _runs_on(before: str, line: str) -> bool:
    """Whether the line is the rest of a wrapped one."""
    is_cut = line[:1].islower() or _width(before) >= _WRAPS_FROM or before.endswith((",", "，", ":", "："))
    is_a_lead_in = line.endswith((":", "：")) and not line[:1].islower()
    return is_cut and not (_STOP.search(before) or _is_labelled(line) or is_a_lead_in or line[:3] == "---")


def _joined(start: str, rest: str) -> str:
    """Two parts of a wrapped line as one. Chinese has no space between them."""
    return start + rest if _width(start[-1:] + rest[:1]) == 4 else f"{start} {rest}".strip()


def sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE.split(text) if each.strip()]


def _is_labelled(line: str) -> bool:
    return bool(_LABEL.match(line) or _BOLD.fullmatch(line))


def _width(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line)
