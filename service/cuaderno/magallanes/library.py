"""The documents that Magallanes reads, as passages of prose, and the search for those on a topic."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import read_text
from cuaderno.language.analyser import terms, words
from cuaderno.notebook import lines
from cuaderno.store.windows import windows

log = logging.getLogger(__name__)

_SUFFIXES = (".txt", ".md", ".markdown", ".rst")
FILE_BYTES, FOLDER_BYTES, FILES, PASSAGES = 2_000_000, 20_000_000, 5_000, 300_000
REPORT_MARK = "<!-- Written by cuaderno research -->"

_UNREAD_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".htm", ".html", ".epub")
_FENCED = r"(?ms)^ {0,3}(%s).*?(?:^ {0,3}\1.*?$|\Z)"
_STATUS = re.compile(
    r"^[\W_]{0,4}(status|estado|状态|superseded-by)[*_]*[:：][*_]* *(.+)", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(
    r"^#{1,6} +(\S.*)|^(?:([=*~^#+-])\2{2,}\n)? *(\S.*)\n([=*~^#+\"-])\4{2,}$", re.MULTILINE
)
_HEADER = re.compile(
    r"\A\s*(?:---\n(.*?)\n---$|((?::?[\w-]+: [^\n]*\n(?: [^\n]+\n)*|[\w-]+:\n(?: [^\n]+\n)*){2,}))",
    re.DOTALL | re.MULTILINE,
)
_FIELD = re.compile(r"^:?([\w-]+): +(.{1,400})", re.MULTILINE)
_BULLET = re.compile(r"^ {0,3}(?:[-*+•]|\d{1,3}[.)]) +", re.MULTILINE)
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r":(pep|rfc):`(\d+)[^`]*`", lambda match: f"{match[1].upper()} {match[2]}"),
        (r"(?::[\w:]{1,20}:)?`([^`<]+?) <[^`>]*>`_{0,2}", r"\1"),
        (r"(?<!`)`([^`]+)`__?", r"\1"),
        (r":[\w:]{1,20}:`[~!]?([^`]+)`", r"`\1`"),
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
_PASSAGE_TOKENS = 300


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
    """A document's title, status and passages, from text, Markdown or reStructuredText."""
    text = "\n".join(lines.split(text)) + "\n"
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
    title = fields.get("title") or (first and _heading(first)) or Path(id).stem
    successor = f", superseded by {fields['superseded-by']}" if "superseded-by" in fields else ""
    successors = tuple(re.findall(r"[^\s,]+", fields.get("superseded-by", "")))
    status = f"{fields.get('status', '')}{successor}".strip(", ").replace("Superseded, s", "S")
    return Document(id, _plain(title)[:200], status[:100], successors, passages)


def from_folder(folder: Path) -> list[Document]:
    """A folder's documents. Ids start with its name, so that no verdict hits another folder's file."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    documents: dict[str, Document] = {}
    name, passages = folder.resolve().name, 0
    for file in _files(folder):
        text = read_text(file, FILE_BYTES)
        if text is None:
            log.warning("Skipped %s: it is not Unicode text. Save it as UTF-8.", file)
        elif REPORT_MARK not in text:
            # Ids stand in citations and in the notebook, where these characters have a meaning.
            path = " ".join(lines.split(f"{name}/{file.relative_to(folder).as_posix()}"))
            id = re.sub(r"[\s\[\]|*`:：;；,，]", "_", path)
            while id in documents:
                id = f"_{id}"
            documents[id] = document(id, text)
            if (passages := passages + len(documents[id].passages)) > PASSAGES:
                raise InvalidInput(
                    f"{folder} has over {PASSAGES:,} paragraphs and list items, which is the limit. "
                    f"{file} alone has {len(documents[id].passages):,}."
                )
    if not passages:
        raise InvalidInput(f"{folder} has no {', '.join(_SUFFIXES)} file with text in it.")
    return list(documents.values())


def python_reference() -> list[Document]:
    """The language reference that comes with Python, for `help()`."""
    from pydoc_data.topics import topics

    return [document(f"pydoc/{name}", text) for name, text in sorted(topics.items())]


def _passages(text: str, is_marked_up: bool) -> Iterator[Passage]:
    sections = list(_sections(text))
    title = next((headings[0] for headings, _ in sections if headings), None)
    for headings, body in sections:
        if any(_ASIDE.search(heading) for heading in headings if heading != title):
            continue
        for block in re.split(r"\n{2,}", body):
            block = block.strip("\n")
            # Indented blocks are code or quotations; the others are directives, tables and HTML.
            indented = all(line.startswith("   ") for line in block.splitlines())
            if (indented and is_marked_up) or block.lstrip().startswith(("..", "|", "+-", "==", "<", ">>>")):
                continue
            for item in filter(str.strip, _BULLET.split(block)):
                for window in windows(" ".join(item.split()), _PASSAGE_TOKENS):
                    yield Passage("".join(headings[-1:]), _plain(window))


def _sections(text: str) -> Iterator[tuple[list[str], str]]:
    """Each stretch of text, with the headings above it. A style of heading ranks by its first use."""
    above: dict[str, str] = {}
    start = 0
    for found in _HEADING.finditer(text):
        yield list(above.values()), text[start : found.start()]
        style = found[0].split()[0] if found[1] else f"{found[2]}{found[4]}"
        while style in above:
            above.popitem()
        above[style], start = _heading(found)[:120], found.end()
    yield list(above.values()), text[start:]


def _heading(found: re.Match[str]) -> str:
    return _plain(re.sub(r" #+$", "", (found[1] or found[3])[:400]))


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return " ".join(text.split())


def _files(folder: Path) -> list[Path]:
    files, total, unread = [], 0, Counter[str]()
    for file in _visible(folder):
        if (suffix := file.suffix.lower()) in _UNREAD_SUFFIXES:
            unread[suffix] += 1
        if suffix not in _SUFFIXES or not file.is_file():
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
    if unread:
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in sorted(unread.items()))
        log.warning("Skipped files of other kinds (%s). Save them as text to include them.", kinds)
    return sorted(files)


def _visible(folder: Path) -> Iterator[Path]:
    """The folder's files. Hidden folders aren't entered: .git or .venv may hold far more than the rest."""

    def unreadable(error: OSError) -> None:
        log.warning("Skipped %s: %s.", error.filename, error.strerror)

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


# Searching


_ON_TOPIC = 0.6
"""The share of a topic's words, weighted by rarity, that a passage must have."""
_LONG = 12
"""From so many passages on, the first is taken for an abstract. In a short note it is just one topic."""

_Topic = dict[frozenset[str], float]
"""Each word's forms, and its share of the topic."""


@dataclass(frozen=True)
class DocumentMatch:
    """What one document has on a topic."""

    document: Document
    passages: list[Passage]
    """Those on the topic, best first."""
    opening: Passage | None
    """Its first paragraph, if it is long and its title is on the topic."""
    score: float


class Library:
    """Documents, indexed in memory by their words."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = {document.id: document for document in documents}
        self._titles = {each.id: frozenset(terms(each.title)) for each in documents}
        # A document is about whatever those that it supersedes were about.
        by_name = {_short_name(id): id for id in self.documents}
        for each in documents:
            for successor in filter(None, (by_name.get(_short_name(name)) for name in each.successors)):
                self._titles[successor] |= frozenset(terms(each.title))
        terms_of = cache(lambda text: frozenset(terms(text)))  # Many passages share a heading.
        self._terms = {
            each.id: [(terms_of(p.text), terms_of(p.heading)) for p in each.passages] for each in documents
        }
        self._counts = Counter(term for some in self._terms.values() for text, _ in some for term in text)
        self._size = sum(map(len, self._terms.values()))

    def search(self, query: str, limit: int = 4) -> list[DocumentMatch]:
        topic = self._topic(query)
        matches = (self._match(document, topic) for document in self.documents.values())
        return sorted((each for each in matches if each.passages), key=lambda each: -each.score)[:limit]

    def read(self, id: str, about: str) -> DocumentMatch:
        return self._match(self.documents[id], self._topic(about))

    def _topic(self, query: str) -> _Topic:
        rarity = {
            frozenset(word.forms): math.log(
                2 + self._size / (1 + max(self._counts[form] for form in word.forms))
            )
            for word in words(query)
        }
        total = sum(rarity.values())
        return {forms: weight / total for forms, weight in rarity.items()}

    def _match(self, document: Document, topic: _Topic) -> DocumentMatch:
        def share(*found: frozenset[str]) -> float:
            return sum(weight for forms, weight in topic.items() if any(forms & some for some in found))

        title, asked = self._titles[document.id], frozenset[str]().union(*topic)
        plain: list[tuple[float, Passage]] = []
        loose: list[tuple[float, Passage]] = []
        for position, (text, heading) in enumerate(self._terms[document.id]):
            if share(text, heading) > 0 and share(text, heading, title) >= _ON_TOPIC:
                # A heading that is mostly about other things doesn't put all that is under it on this topic.
                is_plain = text & asked or len(heading - asked) <= len(heading & asked)
                weight = share(text) + share(heading) / 2 + 1 / (2 + position)
                (plain if is_plain else loose).append((weight, document.passages[position]))
        scored = sorted(plain or loose, key=lambda each: -each[0])
        density = math.sqrt(len(scored) / max(len(document.passages), 1))
        score = 1.5 * share(title) + density + 0.1 * math.log1p(len(scored)) + (scored[0][0] if scored else 0)
        opening = next((passage for passage in document.passages[:4] if len(passage.text) > 60), None)
        is_about = share(title) >= _ON_TOPIC and len(document.passages) >= _LONG
        return DocumentMatch(
            document, [passage for _, passage in scored], opening if is_about else None, score
        )


def _short_name(name: str) -> str:
    """A name in the form in which `pep-0440.rst` and `440` are the same."""
    return re.sub(r"^\D*0*(?=\d+$)", "", PurePosixPath(name).stem)
