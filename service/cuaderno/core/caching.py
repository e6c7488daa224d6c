"""Small caches: `cached_property` as Python 3.12 has it, results for short texts, and a set that forgets."""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

T = TypeVar("T")

if TYPE_CHECKING or sys.version_info >= (3, 12):
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """3.11's has one lock for all instances: a slow one stops the rest, and a fork may copy it held."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


def cached_if_short(function: Callable[[str], T]) -> Callable[[str], T]:
    """Remember a pure function's latest results. Long texts are left out, which bounds the memory."""
    cached = functools.lru_cache(2_000)(function)

    @functools.wraps(function)
    def either(text: str) -> T:
        return cached(text) if len(text) <= 1_000 else function(text)

    return either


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
