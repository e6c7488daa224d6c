"""The same scenarios give the same results in Python, through the client, and on the command line."""

import dataclasses
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from langchain_core.messages import BaseMessage
from langgraph.store.base import Item
from langgraph.types import interrupt

import cuaderno
import cuaderno_client
from tests.parity import fronts, scenarios
from tests.service.agents import working
from tests.support.agents import chain

_ID = re.compile(r"(?<![\w-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{6,32})(?![\w-])")
_OWN = {"Annotation": "origin", "Token": "made_by"}
"""These fields say which front end made it."""


class Sight:
    """Notes results with their types and properties, and without what differs from run to run."""

    def __init__(self, tenant):
        self.seen, self._tenant, self._ids = [], tenant, {}

    def __call__(self, result):
        self.seen.append(self._plain(result))
        return result

    def failure(self, name, call, *arguments, **options):
        with pytest.raises((cuaderno.CuadernoError, cuaderno_client.CuadernoError)) as raised:
            call(*arguments, **options)
        assert type(raised.value).__name__ == name, raised.value
        self([each.__name__ for each in type(raised.value).__mro__])

    def _plain(self, value):
        match value:
            case BaseMessage() | cuaderno_client.Message():
                return self._fields(value, ["id", "type", "content", "text", "name"])
            case Item() | cuaderno_client.Item():
                return self._fields(value, ["namespace", "key", "value", "created_at"])
            case _ if dataclasses.is_dataclass(value):
                kind = type(value).__name__
                names = {name for name in dir(value) if not name.startswith("_")} - {_OWN.get(kind)}
                return kind, self._fields(value, sorted(names))
            case Mapping():
                return {self._plain(key): self._plain(each) for key, each in value.items()}
            case list() | tuple():
                return type(value)(map(self._plain, value))
            case datetime():
                days = round((value - datetime.now(UTC)) / timedelta(days=1))
                return value if days < 0 else f"in {days} days"
            case float():
                return round(value, 3)
            case str():
                text = str(value).replace(self._tenant, "tenant")
                return _ID.sub(lambda id: f"<id {self._ids.setdefault(id[0][:6], len(self._ids))}>", text)
        return value

    def _fields(self, value, names):
        return {name: self._plain(getattr(value, name)) for name in names}


def asking(memory):
    """Three questions, and then a step that fails until the file that the input names exists."""

    def ask(name):
        return name, lambda _: {"log": [interrupt({"may I": name})]}

    def flaky(state):
        if not Path(state["log"][0]).exists():
            raise ValueError("no luck")
        return {"log": ["done"]}

    return chain(memory.checkpointer, ask("a"), ask("b"), ask("c"), flaky)


@pytest.fixture(scope="module", autouse=True)
def worker(served):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cuaderno.api.worker._POLL_SECONDS", 0.05)
        with working(served, {"asking": asking}, attempts=1):
            yield


@pytest.mark.parametrize("scenario", scenarios.ALL, ids=lambda each: each.__name__)
def test_parity(scenario, served, served_url, address, tmp_path, monkeypatch):
    seen = {}
    for kind in (fronts.Python, fronts.Sync, fronts.Async, fronts.CommandLine):
        tenant = f"{scenario.__name__}-{len(seen)}"
        (folder := tmp_path / tenant).mkdir()
        with kind(served, tenant, folder).opened(served_url, address, monkeypatch) as front:
            scenario(front, see := Sight(tenant))
        seen[kind] = see.seen
        for ours, pythons in zip(see.seen, seen[fronts.Python], strict=True):
            assert ours == pythons, kind.__name__
