"""A file as passages under their headings. A list or a block of code hangs on the text that leads to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

from markdown_it.tree import SyntaxTreeNode

from cuaderno.notebook import headings
from cuaderno.notefiles import prose, writing
from cuaderno.notefiles.source import Source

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


@dataclass
class Passage:
    text: str
    line: int
    below: list["Passage"] = field(default_factory=list)
    language: str | None = None
    """Set if the text is a block of code."""
    number: str = ""
    """Its place in a numbered list."""
    stamp: writing.Stamp | None = None
    """Set if `cuaderno learnings` wrote it."""
    columns: str = ""
    """For a table's row: its cells, each after its column's name."""

    @property
    def leads(self) -> bool:
        return self.language is None and self.text.endswith((":", "："))


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    line: int


@dataclass(frozen=True)
class Section:
    """The passages between one heading and the next."""

    headings: tuple[Heading, ...]
    passages: list[Passage]
    is_empty: bool
    """Whether it has neither passages nor sub-headings."""


def sections(source: Source) -> Iterator[Section]:
    above: tuple[Heading, ...] = ()
    nodes: list[SyntaxTreeNode] = []
    blocks = source.root.children
    for node, following in zip(blocks, [*blocks[1:], None], strict=False):
        if heading := _heading(source, node, following):
            passages = _passages(source, nodes)
            yield Section(above, passages, not passages and bool(above) and above[-1].level >= heading.level)
            above, nodes = (*(each for each in above if each.level < heading.level), heading), []
        else:
            if _ends_a_warning(above, nodes, node):
                yield Section(above, _passages(source, nodes), is_empty=False)
                above, nodes = above[:-1], []
            nodes.append(node)
    passages = _passages(source, nodes)
    yield Section(above, passages, not passages and bool(above))


def _ends_a_warning(above: Sequence[Heading], nodes: Sequence[SyntaxTreeNode], node: SyntaxTreeNode) -> bool:
    """A "Never" in bold covers its list, and not the text after that."""
    is_a_warning = above and above[-1].level == _BOLD_LEVEL and headings.warns(above[-1].text)
    return bool(is_a_warning and nodes and nodes[-1].type in _LISTS and node.type not in _LISTS)


def _heading(source: Source, node: SyntaxTreeNode, following: SyntaxTreeNode | None) -> Heading | None:
    if node.type not in ("heading", "paragraph"):
        return None
    raw = node.children[0].content
    text = prose.plain(raw)
    if node.type == "heading":
        # A rule right under a paragraph makes a heading of it, which nobody meant.
        is_accident = node.markup == "-" and ("\n" in raw or len(text) > 60 or text.endswith((".", "。")))
        return None if is_accident else Heading(text.rstrip(":： "), int(node.tag[1]), _line(source, node))
    is_label = _BOLD_LINE.fullmatch(raw) and not _SEQUEL.match(text) and following is not None
    if is_label and (not text.endswith((":", "：")) or headings.meaning(text)):
        return Heading(text.strip(":：_【】 "), _BOLD_LEVEL, _line(source, node))
    return None


def _passages(source: Source, nodes: Sequence[SyntaxTreeNode], *, in_item: bool = False) -> list[Passage]:
    found: list[Passage] = []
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


def _hangs_on(last: Passage, block: str, previous: str) -> bool:
    """Code goes with the paragraph before it. A list needs a colon, or words such as "the following"."""
    if last.stamp or last.language is not None:
        return False
    if last.leads and not last.below:
        return block in ("fence", "code_block", "table", "blockquote", *_LISTS)
    if block in _LISTS and previous == "paragraph" and _ANNOUNCES.search(last.text):
        return True
    return block == "fence" and previous in ("paragraph", "fence")


def _of_block(source: Source, node: SyntaxTreeNode, in_item: bool, is_led: bool) -> list[Passage]:
    line = _line(source, node)
    if node.type in ("paragraph", "heading") and in_item:
        text = prose.plain(reduce(prose.joined, map(str.strip, node.children[0].content.split("\n"))))
        return [Passage(text, line)] if text else []
    if node.type in ("paragraph", "heading"):
        return _statements(node.children[0].content, line)
    # Without a lead-in, text is indented by accident more often than it is code.
    if node.type == "code_block" and (not is_led or node.content.lstrip().startswith(("- ", "* "))):
        return _statements(re.sub(r"(?m)^ *[-*] ", "", node.content.rstrip()), line)
    if node.type in ("fence", "code_block"):
        code = Passage(node.content.strip("\n"), line, language="".join(node.info.split()[:1]))
        return [code] if code.text.strip() else []
    if node.type in _LISTS:
        return [each for item in node.children for each in _of_item(source, item)]
    if node.type == "table":
        return list(_rows(source, node))
    return _passages(source, node.children, in_item=in_item) if node.type == "blockquote" else []


def _statements(paragraph: str, line: int) -> list[Passage]:
    found: list[Passage] = []
    for offset, raw in prose.statements(paragraph):
        if (new := Passage(prose.plain(raw), line + offset)).text:
            (found[-1].below if found and found[-1].leads and not new.leads else found).append(new)
    return found


def _of_item(source: Source, item: SyntaxTreeNode) -> list[Passage]:
    raw = (text for _, text in source.lines[slice(*item.map or (0, 0))])
    if item.level == 1 and (written := writing.read_item(list(raw))):
        return [Passage(written[0], _line(source, item), stamp=written[1])]
    inside = _passages(source, item.children, in_item=True)
    if not inside or inside[0].language is not None or item.children[0].type in _LISTS:
        return inside
    inside[0].below += inside[1:]
    inside[0].number = item.info
    return inside[:1]


def _rows(source: Source, table: SyntaxTreeNode) -> Iterator[Passage]:
    rows = [row for part in table.children for row in part.children]
    names, *body = ([prose.plain(cell.children[0].content) for cell in row.children] for row in rows)
    # Under "Do" and "Don't", a cell says nothing or the opposite without its column's name.
    is_a_contrast = any(headings.warns(name) or _OUTDATED.fullmatch(name) for name in names[:2])
    for row, cells in zip(rows[1:], body, strict=True):
        filled = [(name, cell) for name, cell in zip(names, cells, strict=True) if cell.strip("-–— ")]
        if len(filled) > 2 and filled[0][1].isdigit() and filled[0][0] in ("#", "No.", "Nº", "序号", ""):
            del filled[0]
        named = [f"{name}: {cell}" if name else cell for name, cell in filled]
        if filled and is_a_contrast:
            yield Passage("; ".join(named), _line(source, row), columns="; ".join(named))
        elif len(filled) > 1:
            rest = filled[1][1] if len(names) == 2 else "; ".join(named[1:])
            yield Passage(f"{filled[0][1]}: {rest}", _line(source, row), columns="; ".join(named))
        elif filled:
            yield Passage(filled[0][1], _line(source, row), columns=named[0])


def _line(source: Source, node: SyntaxTreeNode) -> int:
    return source.lines[node.map[0]][0] if node.map else 0
