"""The notebook as each MCP client last saw it, so that its write changes only what it changed itself."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

Holder = tuple[Hashable, ...]
"""Whose copy it is. The last item is the connection, and the rest say which notebook, and for which token."""

_KEPT = 2_000


class NotebookCopies:
    def __init__(self) -> None:
        self._texts: OrderedDict[Holder, str] = OrderedDict()
        self._lock = threading.Lock()

    def held(self, holder: Holder) -> str | None:
        return self._texts.get(holder)

    def read(self, holder: Holder, text: str) -> None:
        with self._lock:
            self._texts[holder] = text
            self._texts.move_to_end(holder)
            if len(self._texts) > _KEPT:
                self._texts.popitem(last=False)

    def base_for(self, holder: Holder, content: str) -> str | None:
        """The copy that a write of `content` is based on.

        Over HTTP a client may come back on a new connection. It then gets the closest of its token's copies.
        """
        lines = set(content.splitlines())
        with self._lock:
            if holder not in self._texts:
                others = [each for each in reversed(self._texts) if each[:-1] == holder[:-1]]
                if not others:
                    return None
                closest = min(others, key=lambda each: len(lines ^ set(self._texts[each].splitlines())))
                self._texts[holder] = self._texts.pop(closest)
            return self._texts[holder]
