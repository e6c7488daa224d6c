"""A backend for Anthropic's memory tool, `memory_20250818`. It always acts as an agent.

The files under /memories are items of the scope's Store, but for one that is the thread's notebook.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from langgraph.store.base import Item, PutOp
from pydantic import BaseModel, ValidationError

from cuaderno.agent.texts import WHAT_LASTS
from cuaderno.api.memory import Cuaderno
from cuaderno.api.thread import Thread
from cuaderno.core.errors import Conflict, CuadernoError, InvalidInput, NotFound
from cuaderno.core.text import checked
from cuaderno.core.twins import in_thread
from cuaderno.notebook.vocabulary import TEMPLATES

try:
    from anthropic.lib.tools import (
        BetaAbstractMemoryTool,
        BetaAsyncBuiltinFunctionTool,
        BetaFunctionToolResultType,
        ToolError,
    )
    from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Param
    from anthropic.types.beta import BetaMemoryTool20250818CreateCommand as Create
    from anthropic.types.beta import BetaMemoryTool20250818DeleteCommand as Delete
    from anthropic.types.beta import BetaMemoryTool20250818InsertCommand as Insert
    from anthropic.types.beta import BetaMemoryTool20250818RenameCommand as Rename
    from anthropic.types.beta import BetaMemoryTool20250818StrReplaceCommand as Replace
    from anthropic.types.beta import BetaMemoryTool20250818ViewCommand as View
except ModuleNotFoundError as error:
    raise ImportError("The memory tool needs Anthropic's SDK: pip install 'cuaderno[anthropic]'") from error

__all__ = ["AsyncMemoryTool", "MemoryTool"]

_ROOT = "/memories"
_NOTEBOOK = f"{_ROOT}/notebook.md"
FILES = 1_000
FILE_CHARS = 100_000
_PATH_CHARS = 500
_CONFUSING = re.compile("[\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_COMMANDS: dict[str, type[BaseModel]] = {
    "view": View,
    "create": Create,
    "str_replace": Replace,
    "insert": Insert,
    "delete": Delete,
    "rename": Rename,
}
_ABOUT_NOTEBOOK = (
    f"Other files are shared by all tasks, but {_NOTEBOOK} is this task's notebook. "
    f"Keep the task's state there, and only conclusions that you validated.\n{WHAT_LASTS}"
)


class MemoryTool(BetaAbstractMemoryTool):
    """Files in the scope of `thread`, whose notebook is /memories/notebook.md."""

    def __init__(
        self, memory: Cuaderno, thread: Thread, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        if not isinstance(memory, Cuaderno) or not isinstance(thread, Thread):
            raise InvalidInput("MemoryTool takes a Cuaderno and one of its threads: scope.thread(name).")
        super().__init__(cache_control=cache_control)
        self._files = _Files(memory, thread)

    def call(self, input: object) -> BetaFunctionToolResultType:
        """The SDK doesn't validate a command, and logs any error but a `ToolError` as a crash."""
        if not isinstance(input, Mapping) or str(input.get("command")) not in _COMMANDS:
            raise ToolError(f"The command must be one of {', '.join(_COMMANDS)}.")
        try:
            given = {"new_str": "", **input} if input["command"] == "str_replace" else dict(input)
            return super().call(_COMMANDS[input["command"]].model_validate(given).model_dump())
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise ToolError("; ".join(problems)) from None
        except CuadernoError as error:
            raise ToolError(str(error)) from None

    def view(self, command: View) -> str:
        path = _checked_path(command.path)
        text = self._files.read(path)
        if text is None:
            return self._listing(path)
        if not text:
            form = f" Create it in this form, without the empty sections:\n{TEMPLATES['en']}"
            return f"{path} is empty.{form if path == _NOTEBOOK else ''}"
        return f"{path}, with line numbers:\n{_numbered(text, command.view_range)}"

    def create(self, command: Create) -> str:
        path = _checked_path(command.path)
        return self._saved(path, self._files.create(path, command.file_text))

    def str_replace(self, command: Replace) -> str:
        def replace(text: str) -> str:
            first = text.find(command.old_str)
            if first < 0:
                raise InvalidInput(f"old_str is not in {path}. View the file, and copy the text exactly.")
            if not command.old_str or text.find(command.old_str, first + 1) >= 0:
                raise InvalidInput(f"old_str must match one place in {path}. Include more of the text.")
            return text.replace(command.old_str, command.new_str, 1)

        path = _checked_path(command.path)
        return self._saved(path, self._files.edit(path, replace))

    def insert(self, command: Insert) -> str:
        def insert(text: str) -> str:
            lines = _lines(text)
            if not 0 <= command.insert_line <= len(lines):
                raise InvalidInput(f"insert_line must be from 0 to {len(lines)}, not {command.insert_line}.")
            lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
            return "\n".join(lines) + "\n"

        path = _checked_path(command.path)
        return self._saved(path, self._files.edit(path, insert))

    def delete(self, command: Delete) -> str:
        path = _checked_path(command.path)
        self._files.delete(path)
        return f"Deleted {path}."

    def rename(self, command: Rename) -> str:
        old, new = _checked_path(command.old_path), _checked_path(command.new_path)
        self._files.rename(old, new)
        return f"Renamed {old} to {new}."

    def clear_all_memory(self) -> str:
        """Delete the scope's shared files. Notebooks and learnings stay."""
        self._files.clear()
        return "All memory cleared"

    def _listing(self, folder: str) -> str:
        sizes = self._files.sizes(folder)
        if not sizes:
            raise NotFound(f"There is no file or folder {folder}.")
        lines = [f"{size:,}\t{path}" for path, size in sorted(sizes.items())]
        about = [_ABOUT_NOTEBOOK] if _NOTEBOOK in sizes else []
        return "\n".join([f"Files under {folder}, with their sizes in characters:", *lines, *about])

    def _saved(self, path: str, reply: str | None) -> str:
        if reply is None:
            return f"Saved {path}."
        # It is tidied and merged on the way in, and the next edit must match what is there.
        return f"{reply}\n{path} now reads:\n{_numbered(self._files.read(path) or '', None)}"


class AsyncMemoryTool(BetaAsyncBuiltinFunctionTool):
    """`MemoryTool`, for the tool runner of `AsyncAnthropic`."""

    def __init__(
        self, memory: Cuaderno, thread: Thread, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        self._tool = MemoryTool(memory, thread, cache_control=cache_control)

    def to_dict(self) -> BetaMemoryTool20250818Param:
        return self._tool.to_dict()

    async def call(self, input: object) -> BetaFunctionToolResultType:
        return await in_thread(self._tool.call, input)

    async def clear_all_memory(self) -> str:
        return await in_thread(self._tool.clear_all_memory)


class _Files:
    """The files of one thread's tool, by checked path. A folder exists while a file is under it."""

    def __init__(self, memory: Cuaderno, thread: Thread) -> None:
        scope = memory.scope(*thread.scope.labels, role="agent")
        self._store, self._thread = memory.store, scope.thread(thread.name)
        self._namespace = (*scope.namespace[:-1], "memories")

    def read(self, path: str) -> str | None:
        if path == _NOTEBOOK:
            return self._thread.notes()
        item = self._store.get(self._namespace, path)
        return _text(item) if item else None

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {item.key: len(_text(item)) for item in self._under(folder)}
        return sizes | ({_NOTEBOOK: len(self._thread.notes())} if folder == _ROOT else {})

    def create(self, path: str, text: str) -> str | None:
        """Only the notebook may exist already. For it, this and `edit` return the reply to the write."""
        if path == _NOTEBOOK:
            return self._write_notes(text, None)
        others = [item.key for item in self._under(_ROOT) if item.key != path]
        _check_room(path, others)
        if len(others) >= FILES:
            raise InvalidInput(f"There are already {FILES:,} files, which is the limit. Delete some.")
        if not self._swap(path, text, None):
            raise Conflict(f"{path} already exists. View it, then edit it with str_replace or insert.")
        return None

    def edit(self, path: str, change: Callable[[str], str]) -> str | None:
        """Apply `change` to a file's text, and keep what somebody else writes meanwhile."""
        if path == _NOTEBOOK:
            base = self._thread.notes()
            return self._write_notes(change(base), base)
        while item := self._store.get(self._namespace, path):
            if self._swap(path, change(_text(item)), item):
                return None
        raise NotFound(f"There is no file {path}.")

    def delete(self, path: str) -> None:
        self._store.batch(PutOp(self._namespace, item.key, None) for item in self._removable(path))

    def clear(self) -> None:
        self._store.batch(PutOp(self._namespace, item.key, None) for item in self._under(_ROOT))

    def rename(self, old: str, new: str) -> None:
        """Each file is copied before it is removed, so an interruption loses none."""
        moves = {_checked_path(new + item.key.removeprefix(old)): item for item in self._removable(old)}
        if _is_under(new, old):
            raise InvalidInput(f"{old} can't be moved onto or into itself.")
        _check_room(new, [item.key for item in self._under(_ROOT)])
        for path, item in moves.items():
            if not (self._swap(path, _text(item), None) and self._swap(item.key, None, item)):
                raise Conflict(f"Somebody else wrote {item.key} or {path} meanwhile. View both.")

    def _write_notes(self, text: str, base: str | None) -> str:
        if not text.strip():
            raise InvalidInput("The notebook can't be emptied. Write where the task stands.")
        return self._thread.write_notes(text, base=base)

    def _swap(self, path: str, text: str | None, expected: Item | None) -> bool:
        """Write or delete a file, unless its item is no longer the `expected` one."""
        value = None if text is None else _value(text)
        return self._store.compare_and_set(
            self._namespace, path, value, expected=expected, index=False, ttl=None
        )

    def _removable(self, path: str) -> list[Item]:
        if path in (_ROOT, _NOTEBOOK):
            raise InvalidInput(f"{path} can't be deleted or renamed.")
        if items := self._under(path):
            return items
        raise NotFound(f"There is no file or folder {path}.")

    def _under(self, folder: str) -> list[Item]:
        # Writers at the same moment, and imports, can pass the limit.
        items = self._store.search(self._namespace, limit=10 * FILES)
        return [item for item in items if item.namespace == self._namespace and _is_under(item.key, folder)]


def _checked_path(given: str) -> str:
    path = posixpath.normpath(checked(given, "The path", _PATH_CHARS))
    if not all(_is_under(each, _ROOT) for each in (path, posixpath.normpath(unquote(path)))):
        raise InvalidInput(f"The path {given!r} is outside {_ROOT}.")
    if _CONFUSING.search(path):
        raise InvalidInput(f"The path {given!r} has a backslash or a control character.")
    return path


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _check_room(path: str, files: list[str]) -> None:
    """Refuse a path that is taken, by a file or a folder, or that lies under a file."""
    for other in (_NOTEBOOK, *files):
        if _is_under(other, path):
            raise InvalidInput(f"{path} already exists{'' if other == path else ', as a folder'}.")
        if _is_under(path, other):
            raise InvalidInput(f"{other} is a file, not a folder.")


def _text(item: Item) -> str:
    return str(item.value.get("text", ""))


def _value(text: str) -> dict[str, str]:
    if len(text) > FILE_CHARS:
        raise InvalidInput(f"The file would have {len(text):,} characters; the limit is {FILE_CHARS:,}.")
    return {"text": text}


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _numbered(text: str, wanted: list[int] | None) -> str:
    lines = list(enumerate(_lines(text), 1))
    match wanted:
        case None:
            pass
        case [first, last] if first <= len(lines) and (last == -1 or last >= max(first, 1)):
            lines = lines[max(first, 1) - 1 : None if last == -1 else last]
        case _:
            raise InvalidInput(f"view_range is [first, last], from 1 to {len(lines)}; -1 means the end.")
    return "\n".join(f"{number:6}\t{line}" for number, line in lines)
