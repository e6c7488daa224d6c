"""`cached_property` as Python 3.12 has it, and a set that forgets."""

import functools
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """3.11's has one lock for all instances: a slow one stops the rest, and a fork may copy it held."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


class Recent:
    """A set of the latest few thousand keys, which threads may share."""

    def __init__(self) -> None:
        self._new, self._old = set[object](), set[object]()

    def add(self, key: object) -> None:
        if len(self._new) >= 5_000:
            self._old, self._new = self._new, set()
        self._new.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._new or key in self._old
