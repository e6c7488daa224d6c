"""What the user docs promise, as one line for each class, call, command, route, tool and released migration.

A line is `subject: word word …`. In a word, `!` is required, `2:` an argument's place, `<` a base class,
`+async` an async twin, `?` a query's parameter and `>` part of an answer.

`python -m tests.promises.surface` records what is new, and refuses a break.
"""

import asyncio
import dataclasses
import functools
import hashlib
import inspect
import re
import sys
from pathlib import Path

import typer

import cuaderno
from cuaderno import testing, types
from cuaderno.cli.main import app
from cuaderno.core import settings
from cuaderno.database import migrations
from cuaderno.integrations import memory_tool
from cuaderno.integrations.mcp import mcp_server
from cuaderno.magallanes import service
from cuaderno.server.app import create_app

SNAPSHOT = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]
HANDED_OUT = {"Scope", "Thread", "Cuaderno.store", "Cuaderno.checkpointer"}
BY_PLACE = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
RESULTS = {name: each for name, each in vars(types).items() if dataclasses.is_dataclass(each)}


def recorded():
    lines = (line.partition(": ") for line in SNAPSHOT.read_text(encoding="utf-8").splitlines())
    return {subject.removesuffix(":"): words.split() for subject, _, words in lines}


def current(memory):
    parts = (_python(memory), _command(typer.main.get_command(app)), _routes(memory), _rest(memory))
    return {subject: list(dict.fromkeys(words)) for part in parts for subject, words in part}


def breaks(before, now):
    """What has gone, and what has become required."""
    found = [f"{subject} has gone" for subject in before.keys() - now.keys()]
    for subject in before.keys() & now.keys():
        old, new = set(before[subject]), set(now[subject])
        found += [f"{subject} has lost {word}" for word in old - new]
        found += [f"{subject} now needs {word}" for word in new - old if word.endswith("!")]
    return sorted(found)


@functools.cache
def _documented():
    """The words that the user docs have in code."""
    pages = {ROOT / "README.md", *ROOT.glob("docs/*.md")} - {ROOT / "docs/architecture.md"}
    text = "\n".join(page.read_text(encoding="utf-8") for page in sorted(pages))
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`\n]+`", text))))


def _python(memory):
    for module in (cuaderno, testing, memory_tool):
        yield f"python {module.__name__}", [name for name in module.__all__ if name in _documented()]
        for name in module.__all__:
            if name in _documented() and name not in RESULTS:
                yield from described(name, getattr(module, name))
    for name, result in RESULTS.items():  # Also those that are only fields of others.
        yield from described(name, result)
    for name in ("store", "checkpointer"):
        yield from described(f"Cuaderno.{name}", type(getattr(memory, name)))
    for name, value in (("Cuaderno", memory), ("Thread", memory.scope("any").thread("any"))):
        yield f"python a {name}", sorted(vars(value).keys() & _documented())
    yield from described("cuaderno.magallanes.service.factory", service.factory)


def described(name, thing):
    """A function, or a class with its calls. What it has from another library is that library's promise."""
    if not inspect.isclass(thing):
        yield f"python {name}()", _arguments(thing)
        return
    ours = [each for each in thing.__mro__ if each.__module__.startswith("cuaderno")]
    theirs = [each for each in thing.__mro__ if each not in ours]
    members = {member: inspect.getattr_static(thing, member) for each in ours for member in vars(each)}
    members = {key: each for key, each in members.items() if not any(key in vars(base) for base in theirs)}
    bases = [each for each in (*ours[1:], theirs[0]) if each.__name__ in _documented() - {"object"}]
    if issubclass(thing, BaseException):
        bases = thing.__bases__
    fields = [*inspect.get_annotations(thing)] if dataclasses.is_dataclass(thing) else []
    fields += [key for key, each in members.items() if isinstance(each, property)]
    words = [f"<{each.__name__}" for each in bases] + [each for each in fields if each in _documented()]
    words += [each for each in ("__enter__", "__aenter__") if each in members]
    if words:
        yield f"python {name}", words
    is_built_by_users = name not in HANDED_OUT and not dataclasses.is_dataclass(thing)
    if is_built_by_users and inspect.isfunction(vars(thing).get("__init__")):
        yield f"python {name}()", _arguments(thing.__init__)
    calls = {key: _arguments(each) for key, each in members.items() if inspect.isfunction(each)}
    twins = {f"a{key}" for key, words in calls.items() if calls.get(f"a{key}") == ["async", *words]}
    for key in calls.keys() - twins:
        if key[0] != "_" and {key, key.removeprefix("a")} & _documented():
            yield f"python {name}.{key}()", calls[key] + ["+async"] * (f"a{key}" in twins)


def _arguments(function):
    words = ["async"] * inspect.iscoroutinefunction(function)
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters, 1):
        word = str(each.replace(annotation=each.empty)).replace(" ", "")
        word = f"{place}:{word}" if each.kind in BY_PLACE else word
        if each.default is each.empty:
            words.append(word if "VAR" in each.kind.name else f"{word}!")
        elif each.name in _documented():
            words.append(word.removesuffix("=None"))
    return words


def _command(command, name="cuaderno"):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    words = [f"{place}:{each.name}{'!' * each.required}" for place, each in enumerate(arguments, 1)]
    for each in command.params:
        for flag in () if each in arguments else (*each.opts, *each.secondary_opts):
            words.append(flag + "=" * (not each.is_flag) + "!" * each.required)
    yield f"command {name}", words
    for word, each in getattr(command, "commands", {}).items():
        yield from _command(each, f"{name} {word}")


def _routes(memory):
    spec = create_app(memory, per_minute=1).openapi()
    models, headers = spec["components"]["schemas"], set()
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            parameters = operation.get("parameters", [])
            headers |= {each["name"] for each in parameters if each["in"] == "header"}
            words = [
                f"?{each['name']}{'!' * each['required']}" for each in parameters if each["in"] == "query"
            ]
            for content in operation.get("requestBody", {}).get("content", {}).values():
                words += _fields(content["schema"], models, taken=True)
            [(status, answer)] = [each for each in operation["responses"].items() if each[0][0] == "2"]
            words.append(f">{status}")
            for content in answer.get("content", {}).values():
                words += [f">{each}" for each in _fields(content.get("schema", {}), models, taken=False)]
            yield f"route {method.upper()} {path}", words
    yield "route headers", sorted(headers)


def _fields(schema, models, taken):
    """A result's fields are on its own line, so here it is only named."""
    if (name := schema.get("$ref", "").split("/")[-1]) in RESULTS:
        return [name]
    schema = models[name] if name else schema
    inner = [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]
    words = [word for each in inner for word in _fields(each, models, taken)]
    for field, each in schema.get("properties", {}).items():
        mark = "!" * (taken and field in schema.get("required", ()))
        words += [f"{field}.{word}" for word in _fields(each, models, taken)] or [field + mark]
    return words


def _rest(memory):
    for tool in asyncio.run(mcp_server(memory, None).list_tools()):
        yield f"mcp {tool.name}", _fields(tool.input_schema, {}, taken=True)
    for language in ("en", "es", "zh"):
        yield f"tools {language}", [f"{each.name}({','.join(each.args)})" for each in memory.tools(language)]
    names = {*re.findall(r'"(CUADERNO_\w+)"', inspect.getsource(settings))}
    names |= {f"MAGALLANES_{name.upper()}" for name in service._Settings.model_fields}
    yield "settings", sorted(names & _documented())
    dumps = [file.read_text("utf-8") for file in SNAPSHOT.parent.glob("releases/*/database.sql")]
    for file in migrations.files().values():
        if any(f"'{file.name.removesuffix('.sql')}'" in dump for dump in dumps):
            yield f"migration {file.name}", [hashlib.sha256(file.read_text("utf-8").encode()).hexdigest()]


if __name__ == "__main__":
    with testing.throwaway_memory() as memory:
        now = current(memory)
    if broken := breaks(recorded(), now):
        sys.exit("\n".join(broken))
    lines = (" ".join([f"{subject}:", *words]) for subject, words in sorted(now.items()))
    SNAPSHOT.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
