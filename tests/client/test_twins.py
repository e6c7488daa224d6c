"""Every local call, argument, result and error has its remote twin."""

import dataclasses
import inspect
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.store.base import BaseStore

import cuaderno
import cuaderno_client

ONLY_LOCAL = {"Scope": {"adopt", "aadopt"}, "Thread": {"run", "arun", "stream", "astream", "config"}}
"""These need the graph, or the database, in the caller's process."""


def public(kind):
    return {name: member for name, member in inspect.getmembers(kind) if not name.startswith("_")}


def call_of(member):
    """Arguments that go by position are in order."""
    if isinstance(member, property):
        return "a property"
    arguments = [
        (each.name, each.kind, each.default) for each in inspect.signature(member).parameters.values()
    ]
    by_name = [each for each in arguments if each[1] == inspect.Parameter.KEYWORD_ONLY]
    by_position = [each for each in arguments if each not in by_name]
    return inspect.iscoroutinefunction(member), by_position, sorted(by_name)


@pytest.mark.parametrize("name", ONLY_LOCAL)
def test_calls_and_their_arguments(name):
    local, remote = (public(getattr(package, name)) for package in (cuaderno, cuaderno_client))
    assert local.keys() - remote.keys() == ONLY_LOCAL[name]
    assert remote.keys() - local.keys() <= {"events", "aevents"}
    shared = local.keys() & remote.keys()
    assert {each: call_of(remote[each]) for each in shared} == {each: call_of(local[each]) for each in shared}


def test_the_stores_calls():
    local, remote = public(BaseStore), public(cuaderno_client.Store)
    assert {name for name in local.keys() - remote.keys() if callable(local[name])} == {"batch", "abatch"}
    for name, method in remote.items():
        assert [*inspect.signature(method).parameters] == [*inspect.signature(local[name]).parameters]


def test_errors_and_results():
    for name in cuaderno.__all__:
        local = getattr(cuaderno, name)
        if dataclasses.is_dataclass(local) or cuaderno.CuadernoError in local.__mro__:
            remote = getattr(cuaderno_client, name)
            assert [each.__name__ for each in remote.__mro__] == [each.__name__ for each in local.__mro__]
            assert public(remote).keys() == public(local).keys()
            assert name in cuaderno_client.__all__


def test_the_generated_files_are_current():
    script = Path(__file__).parents[2] / "clients/python/generate.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
