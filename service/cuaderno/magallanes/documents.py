"""Documents as a title and passages of prose, from text, Markdown and reStructuredText."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuaderno.core.errors import InvalidInput
from cuaderno.core.files import read_text
from cuaderno.core.text import storable

log = logging.getLogger(__name__)

SUFFIXES = (".txt", ".md", ".markdown", ".rst")
FILE_BYTES, FOLDER_BYTES, FILES = 2_000_000, 20_000_000, 5_000
REPORT_MARK = "<!-- Written by cuaderno research -->"

_FENCED = r"(?ms)^ {0,3}(%s).*?(?:^ {0,3}\1.*?$|\Z)"
_STATUS = re.compile(
    r"^[\W_]{0,4}(status|estado|状态|superseded-by)[*_]*[:：][*_]* *(.+)", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(
    r"^#{1,6} +(.+?)[ #]*$|^(?:([=*~^#+-])\2{2,}\n)? *(\S.*)\n([=*~^#+\"-])\4{2,}$", re.MULTILINE
)
_HEADER = re.compile(
    r"\A\s*(?:---\n(.*?)\n---$|((?::?[\w-]+: [^\n]*\n(?: [^\n]+\n)*|[\w-]+:\n(?: [^\n]+\n)*){2,}))",
    re.DOTALL | re.MULTILINE,
)
_FIELD = re.compile(r"^:?([\w-]+): +(.+)", re.MULTILINE)
_BULLET = re.compile(r"^ {0,3}(?:[-*+•]|\d{1,3}[.)]) +", re.MULTILINE)
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r":(pep|rfc):`(\d+)[^`]*`", lambda match: f"{match[1].upper()} {match[2]}"),
        (r"(?::[\w:]+:)?`([^`<]+?) <[^`>]*>`_{0,2}", r"\1"),
        (r"(?<!`)`([^`]+)`__?", r"\1"),
        (r":[\w:]+:`[~!]?([^`]+)`", r"`\1`"),
        (r"``(.+?)``", r"`\1`"),
        (r" ?\(?\[[#\w-]+\]_\)?", ""),
        (r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1"),
        (r"::$", ":"),
        (r"(?<=[^\W_])_(?=[ ,.;])", ""),
        (r"(?<=[\u3000-\u9fff，]) (?=[\u3000-\u9fff])", ""),
    ]
]
# What stands under such a heading is not what the document holds to be true.
_ASIDE = re.compile(
    r"\A(?:(?:rejected|deferred|postponed|abandoned)\b.*(?:ideas?|proposals?|alternatives|features|extensions)"
    r"|alternatives(?: considered)?|references|copyright|acknowledge?ments)\Z",
    re.IGNORECASE,
)
_PASSAGE_CHARS = 1_200


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    status: str
    """What its header says about being current, if anything."""
    successors: tuple[str, ...]
    """The names or numbers of the documents that supersede it."""
    passages: tuple[Passage, ...]


def document(id: str, text: str) -> Document:
    text = (
        "\n".join(line.rstrip() for line in storable(text).lstrip("\ufeff").replace("\xa0", " ").splitlines())
        + "\n"
    )
    header = _HEADER.match(text)
    fields = {
        name.lower(): value.strip("\"' ") for name, value in _FIELD.findall(header[0] if header else "")
    }
    if header and (header[1] or fields.keys() & {"title", "status", "author"}):
        text = text[header.end() :]
    # In reStructuredText, a row of tildes underlines a heading.
    text = re.sub(_FENCED % ("```|~~~" if id.lower().endswith((".md", ".markdown")) else "```"), "", text)
    for name, value in _STATUS.findall(text[:500]):
        fields.setdefault("superseded-by" if "-" in name else "status", value)
    passages = tuple(_passages(text, not id.lower().endswith(".txt")))
    first = _HEADING.search(text)
    title = fields.get("title") or (first and (first[1] or first[3])) or Path(id).stem
    successor = f", superseded by {fields['superseded-by']}" if "superseded-by" in fields else ""
    successors = tuple(re.findall(r"[^\s,]+", fields.get("superseded-by", "")))
    status = f"{fields.get('status', '')}{successor}".strip(", ").replace("Superseded, s", "S")
    return Document(id, _plain(title)[:200], status[:100], successors, passages)


def _passages(text: str, is_marked_up: bool) -> Iterator[Passage]:
    sections = list(_sections(text))
    title = next((headings[0] for headings, _ in sections if headings), None)
    for headings, body in sections:
        if any(_ASIDE.search(heading) for heading in headings if heading != title):
            continue
        for block in re.split(r"\n{2,}", body):
            block = block.strip("\n")
            # Indented blocks are code or quotations; the others are directives, tables and HTML.
            indented = all(line.startswith(("   ", "\t")) for line in block.splitlines())
            if (indented and is_marked_up) or block.lstrip().startswith(("..", "|", "+-", "==", "<", ">>>")):
                continue
            for item in filter(str.strip, _BULLET.split(block)):
                item = " ".join(item.split())
                for at in range(0, len(item), _PASSAGE_CHARS):
                    yield Passage("".join(headings[-1:]), _plain(item[at : at + _PASSAGE_CHARS]))


def _sections(text: str) -> Iterator[tuple[list[str], str]]:
    """Each stretch of text, with the headings above it. A style of heading ranks by its first use."""
    above: dict[str, str] = {}
    start = 0
    for found in _HEADING.finditer(text):
        yield list(above.values()), text[start : found.start()]
        style = found[0].split()[0] if found[1] else f"{found[2]}{found[4]}"
        while style in above:
            above.popitem()
        above[style], start = _plain(found[1] or found[3])[:120], found.end()
    yield list(above.values()), text[start:]


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return " ".join(text.split())


def from_folder(folder: Path) -> list[Document]:
    """Ids start with the folder's name, so that a verdict isn't applied to another folder's file."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    documents: dict[str, Document] = {}
    for file in _files(folder):
        text = read_text(file, FILE_BYTES)
        if text is None:
            log.warning("Skipped %s: it is not text. Save it as UTF-8.", file)
        elif REPORT_MARK not in text:
            # Ids stand in citations and in the notebook, where these characters have a meaning.
            id = re.sub(
                r"[\s\[\]|*`:：;；,，]",
                "_",
                storable(f"{folder.resolve().name}/{file.relative_to(folder).as_posix()}"),
            )
            id += "_" * sum(known.rstrip("_") == id for known in documents) if id in documents else ""
            documents[id] = document(id, text)
    if not any(each.passages for each in documents.values()):
        raise InvalidInput(f"{folder} has no {', '.join(SUFFIXES)} file with text in it.")
    return list(documents.values())


def _files(folder: Path) -> list[Path]:
    files, total = [], 0
    for file in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if hidden or file.suffix.lower() not in SUFFIXES or not file.is_file():
            continue
        if (size := file.stat().st_size) > FILE_BYTES:
            raise InvalidInput(
                f"{file} has {size:,} bytes; the limit is {FILE_BYTES:,}. Split it or move it."
            )
        files.append(file)
        total += size
        if total > FOLDER_BYTES or len(files) > FILES:
            raise InvalidInput(
                f"{folder} is too large; the limit is {FILES:,} files and {FOLDER_BYTES:,} bytes."
            )
    return sorted(files)


def python_reference() -> list[Document]:
    """The language reference that comes with Python, for `help()`."""
    from pydoc_data.topics import topics

    return [document(f"pydoc/{name}", text) for name, text in sorted(topics.items())]
