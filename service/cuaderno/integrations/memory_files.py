"""The files under /memories: items of the scope's Store, and one that is the thread's notebook."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from langgraph.store.base import Item, PutOp

from cuaderno.api.memory import Cuaderno
from cuaderno.api.thread import Thread
from cuaderno.core.errors import Conflict, InvalidInput, NotFound
from cuaderno.core.text import checked

ROOT = "/memories"
NOTEBOOK = f"{ROOT}/notebook.md"
FILES = 1_000
FILE_CHARS = 100_000
_PATH_CHARS = 500
_CONFUSING = re.compile("[\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def checked_path(given: str) -> str:
    path = posixpath.normpath(checked(given, "The path", _PATH_CHARS))
    if not all(is_under(each, ROOT) for each in (path, posixpath.normpath(unquote(path)))):
        raise InvalidInput(f"The path {given!r} is outside {ROOT}.")
    if _CONFUSING.search(path):
        raise InvalidInput(f"The path {given!r} has a backslash or a control character.")
    return path


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


class MemoryFiles:
    """Paths are checked ones. A folder exists while a file is under it."""

    def __init__(self, memory: Cuaderno, thread: Thread) -> None:
        scope = memory.scope(*thread.scope.labels, role="agent")
        self._store, self._thread = memory.store, scope.thread(thread.name)
        self._namespace = (*scope.namespace[:-1], "memories")

    def read(self, path: str) -> str | None:
        if path == NOTEBOOK:
            return self._thread.notes()
        item = self._store.get(self._namespace, path)
        return _text(item) if item else None

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {item.key: len(_text(item)) for item in self._under(folder)}
        return sizes | ({NOTEBOOK: len(self._thread.notes())} if folder == ROOT else {})

    def create(self, path: str, text: str) -> str | None:
        """Only the notebook may exist already. For it, this and `edit` return the reply to the write."""
        if path == NOTEBOOK:
            return self._write_notes(text, None)
        others = [item.key for item in self._under(ROOT) if item.key != path]
        _check_room(path, others)
        if len(others) >= FILES:
            raise InvalidInput(f"There are already {FILES:,} files, which is the limit. Delete some.")
        if not self._swap(path, text, None):
            raise Conflict(f"{path} already exists. View it, then edit it with str_replace or insert.")
        return None

    def edit(self, path: str, change: Callable[[str], str]) -> str | None:
        """Keeps what somebody else writes meanwhile."""
        if path == NOTEBOOK:
            base = self._thread.notes()
            return self._write_notes(change(base), base)
        while item := self._store.get(self._namespace, path):
            if self._swap(path, change(_text(item)), item):
                return None
        raise NotFound(f"There is no file {path}.")

    def delete(self, path: str) -> None:
        self._store.batch(PutOp(self._namespace, item.key, None) for item in self._removable(path))

    def clear(self) -> None:
        self._store.batch(PutOp(self._namespace, item.key, None) for item in self._under(ROOT))

    def rename(self, old: str, new: str) -> None:
        """Each file is copied before it is removed, so an interruption loses none."""
        moves = {checked_path(new + item.key.removeprefix(old)): item for item in self._removable(old)}
        if is_under(new, old):
            raise InvalidInput(f"{old} can't be moved onto or into itself.")
        _check_room(new, [item.key for item in self._under(ROOT)])
        for path, item in moves.items():
            if not (self._swap(path, _text(item), None) and self._swap(item.key, None, item)):
                raise Conflict(f"Somebody else wrote {item.key} or {path} meanwhile. View both.")

    def _write_notes(self, text: str, base: str | None) -> str:
        if not text.strip():
            raise InvalidInput("The notebook can't be emptied. Write where the task stands.")
        return self._thread.write_notes(text, base=base)

    def _swap(self, path: str, text: str | None, expected: Item | None) -> bool:
        value = None if text is None else _value(text)
        return self._store.compare_and_set(
            self._namespace, path, value, expected=expected, index=False, ttl=None
        )

    def _removable(self, path: str) -> list[Item]:
        if path in (ROOT, NOTEBOOK):
            raise InvalidInput(f"{path} can't be deleted or renamed.")
        if items := self._under(path):
            return items
        raise NotFound(f"There is no file or folder {path}.")

    def _under(self, folder: str) -> list[Item]:
        # Writers at the same moment, and imports, can pass the limit.
        items = self._store.search(self._namespace, limit=10 * FILES)
        return [item for item in items if item.namespace == self._namespace and is_under(item.key, folder)]


def _check_room(path: str, files: list[str]) -> None:
    for other in (NOTEBOOK, *files):
        if is_under(other, path):
            raise InvalidInput(f"{path} already exists{'' if other == path else ', as a folder'}.")
        if is_under(path, other):
            raise InvalidInput(f"{other} is a file, not a folder.")


def _text(item: Item) -> str:
    return str(item.value.get("text", ""))


def _value(text: str) -> dict[str, str]:
    if len(text) > FILE_CHARS:
        raise InvalidInput(f"The file would have {len(text):,} characters; the limit is {FILE_CHARS:,}.")
    return {"text": text}
