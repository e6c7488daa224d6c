"""The front ends, each of which gives a scenario something that looks like a scope."""

import asyncio
import functools
import json
from contextlib import contextmanager
from datetime import date
from types import SimpleNamespace

from typer.main import get_command
from typer.testing import CliRunner

import cuaderno_client as shapes
from cuaderno.cli.main import app
from cuaderno.cli.options import acting_as, spelled
from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder
from cuaderno_client.wire import decoded

_built_once = functools.cache(get_command)
"""Building every command's options takes longer than running one."""


class Python:
    def __init__(self, memory, tenant, folder):
        self.memory, self.local, self.folder = memory, memory.scope(tenant), folder

    @contextmanager
    def opened(self, url, address, monkeypatch):
        yield self

    def scope(self, *labels):
        """The tenant's, or one under it."""
        return self.memory.scope(*self.local.labels, *labels)


class Sync(Python):
    @contextmanager
    def opened(self, url, address, monkeypatch):
        token = self.local.create_token(role="person", descendants=True)
        with shapes.Client(address, token.secret) as self.client:
            yield self

    def scope(self, *labels):
        return self.client.scope(*self.local.labels, *labels)


class Async(Sync):
    @contextmanager
    def opened(self, url, address, monkeypatch):
        with super().opened(url, address, monkeypatch), asyncio.Runner() as self.runner:
            yield self

    def scope(self, *labels):
        return Awaited(super().scope(*labels), self.runner.run)


class Awaited:
    """Makes each call by its async twin."""

    def __init__(self, target, run):
        self._target, self._run = target, run

    def __getattr__(self, name):
        target, run = self._target, self._run
        if name in ("labels", "name", "searchable"):
            return getattr(target, name)
        if name == "store":
            return Awaited(target.store, run)
        if name in ("thread", "as_agent"):
            return lambda *arguments: Awaited(getattr(target, name)(*arguments), run)
        if name in ("status", "error"):
            return run(getattr(target, f"a{name}")())
        return lambda *arguments, **options: run(getattr(target, f"a{name}")(*arguments, **options))


class CommandLine(Python):
    @contextmanager
    def opened(self, url, address, monkeypatch):
        monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
        monkeypatch.setattr("typer.testing._get_command", _built_once)
        build = Embedder.__init__
        monkeypatch.setattr(Embedder, "__init__", lambda self, *_, **__: build(self, FakeEmbedder()))
        yield self

    def scope(self, *labels):
        return CliScope((*self.local.labels, *labels), "person", self.folder)


def invoke(*words, input=None, **options):
    """Run a command with --json. An option has the name of the Python argument."""
    flags = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is not None and value is not False:
            flags += (
                [flag] if value is True else [flag, value.isoformat() if isinstance(value, date) else value]
            )
    before = acting_as.get()
    try:
        done = CliRunner().invoke(app, [*map(str, (*words, *flags)), "--json"], input, catch_exceptions=False)
    finally:
        acting_as.set(before)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def command(name, shape=object, key=None, **fixed):
    """A method that runs the command with its arguments, and reads the output as `shape`."""

    def method(self, *arguments, **options):
        return decoded(shape, self.run(name, *arguments, **options, **fixed), key)

    return method


class CliScope:
    def __init__(self, labels, role, folder):
        self.labels, self.role, self.folder, self.store = labels, role, folder, CliStore(self)

    def run(self, name, /, *arguments, **options):
        return invoke("--role", self.role, *name.split(), *arguments, scope=spelled(self.labels), **options)

    remember = command("remember", shapes.Learning)
    recall = command("recall", list[shapes.Learning])
    history = command("history", list[shapes.Learning])
    review = command("review", list[shapes.Learning])
    correct = command("correct", shapes.Learning)
    confirm = command("confirm", shapes.Learning)
    restore = command("restore", shapes.Learning)
    forget = command("forget", shapes.Forgotten)
    search = command("search", list[shapes.Hit])
    around = command("search", list[shapes.Hit], around=True)
    searchable = property(command("searchable", bool, "searchable"))
    summaries = command("threads", list[shapes.Summary])
    annotations = command("annotations", list[shapes.Annotation])
    export = command("export", dict[str, int], "exported")
    erase = command("erase", shapes.Erased, yes=True)
    create_token = command("token create", shapes.NewToken)
    tokens = command("token list", list[shapes.Token])

    def as_agent(self):
        return CliScope(self.labels, "agent", self.folder)

    def thread(self, name):
        return CliThread(self, name)

    def threads(self, **options):
        return [self.thread(each.name) for each in self.summaries(**options)]

    def scopes(self):
        return [SimpleNamespace(labels=tuple(each["labels"])) for each in self.run("scopes")]

    def learn(self, content, **options):
        [report] = self.run("learn", "-", input=content, **options)
        return decoded(shapes.Consolidation, report)

    def learnings(self, kind=None, **options):
        return decoded(list[shapes.Learning], self.run("learnings", kind=kind, **options))

    def share(self, id, *labels):
        return decoded(shapes.Learning, self.run("share", id, spelled(labels)))

    def set_searchable(self, searchable, **options):
        self.run("searchable", "on" if searchable else "off", **options)

    def edit_annotation(self, id, **options):
        return decoded(shapes.Annotation, *self.run("annotations", id=id, **options))

    def delete_annotation(self, id):
        self.run("annotations", id=id, delete=True)

    def revoke_token(self, id):
        invoke("token", "revoke", id)

    def toolkit(self, language):
        return decoded(shapes.Toolkit, invoke("toolkit", language=language))


class CliThread:
    def __init__(self, scope, name):
        self.scope, self.name = scope, name

    def run(self, name, /, *arguments, **options):
        return self.scope.run(name, self.name, *arguments, **options)

    summary = command("status", shapes.Summary)
    status = property(command("status", str, "status"))
    error = property(command("status", object, "error"))
    notes = command("notes", str, "notes")
    timeline = command("timeline", list[shapes.Event])
    messages = command("messages", list[shapes.Message])
    briefing = command("briefing", str, "text")
    briefings = command("briefings", list[shapes.Briefing])
    consolidate = command("consolidate", shapes.Consolidation)
    finish = command("finish", shapes.Consolidation)
    queued = command("queued", list[shapes.QueuedInput])
    retry = command("retry")
    cancel = command("cancel")
    delete = command("delete", yes=True)

    def write_notes(self, content, base=None):
        if base:
            (self.scope.folder / "base.md").write_text(base)
        return self.run("notes", "--from", "-", input=content, base=base and self.scope.folder / "base.md")[
            "reply"
        ]

    def add_note(self, section, entry):
        return self.run("notes", "--add", section, entry)["reply"]

    def record(self, messages, **options):
        given = [
            each if isinstance(each, dict) else {"role": each[0], "content": each[1]} for each in messages
        ]
        self.run("record", input=json.dumps(given), **options)

    def recall(self, query, **options):
        return self.scope.run("recall", query, thread=self.name, for_model=True, **options)["text"]

    def submit(self, agent, input, **options):
        if hasattr(input, "resume"):
            return self.answer(input.resume, agent=agent, **options)
        is_state = isinstance(input, dict)
        self.run("submit", json.dumps(input) if is_state else input, agent=agent, state=is_state, **options)

    def answer(self, value, **options):
        self.run("answer", json.dumps(value), parse=True, **options)

    @property
    def searchable(self):
        return self.scope.run("searchable", thread=self.name)["searchable"]

    def set_searchable(self, searchable):
        self.scope.set_searchable(searchable, thread=self.name)

    def annotate(self, text, message_id=None):
        return decoded(
            shapes.Annotation, self.scope.run("annotate", text, thread=self.name, message=message_id)
        )

    def annotations(self, *query, **options):
        return self.scope.annotations(*query, thread=self.name, **options)


class CliStore:
    def __init__(self, scope):
        self.scope = scope

    def run(self, name, namespace, *arguments, **options):
        return self.scope.run(f"store {name}", ".".join(namespace), *arguments, **options)

    get = command("get", shapes.Item | None)
    delete = command("delete")

    def put(self, namespace, key, value, index=(None,)):
        self.run("put", namespace, key, json.dumps(value), index=index[0])

    def search(self, prefix, filter, **options):
        return decoded(list[shapes.Item], self.run("search", prefix, filter=json.dumps(filter), **options))

    def list_namespaces(self, prefix):
        return decoded(list[tuple[str, ...]], self.run("namespaces", prefix))
