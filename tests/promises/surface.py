"""The public surface, as one line for each thing that a program may rely on.

`python -m tests.promises.surface` adds what is new to surface.txt. It never removes a line.
"""

import asyncio
import dataclasses
import hashlib
import inspect
import re
from pathlib import Path

import typer

import cuaderno
from cuaderno import testing
from cuaderno.cli.main import app
from cuaderno.database import migrations
from cuaderno.integrations import memory_tool
from cuaderno.integrations.mcp import mcp_server
from cuaderno.magallanes import service
from cuaderno.server.app import create_app
from cuaderno.types import LeftOut, Standing

SNAPSHOT = Path(__file__).with_name("surface.txt")
# Users get these from a call, and never build them.
HANDED_OUT = {"Scope", "Thread", "Store", "Checkpointer"}
BY_PLACE = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def recorded():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def current(memory):
    return {*_python(memory), *_command(typer.main.get_command(app)), *_routes(memory), *_rest(memory)}


def _requiring(name, required):
    """One line for all that is required, so that one more breaks it."""
    return " ".join([f"{name} requires:", *required])


def _python(memory):
    for module in (cuaderno, testing, memory_tool):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))
    yield from _described("cuaderno.magallanes.service.factory", service.factory)
    for name in ("store", "checkpointer"):
        yield from _described(f"cuaderno.Cuaderno.{name}", type(getattr(memory, name)))
    yield from _described("cuaderno.Consolidation.left_out[]", LeftOut)
    yield from _described("cuaderno.Learning.standings[]", Standing)
    for name, value in (("Cuaderno", memory), ("Thread", memory.scope("any").thread("any"))):
        yield from (f"python cuaderno.{name}.{each}" for each in vars(value) if not each.startswith("_"))


def _described(name, thing):
    yield f"python {name}"
    if not inspect.isclass(thing):
        yield from _signature(name, thing)
        return
    bases = [base for base in thing.__mro__[1:] if base is not object]
    yield from (f"python {name} is {base.__name__}" for base in bases if _is_promised_base(thing, base))
    if dataclasses.is_dataclass(thing):
        yield from (f"python {name}.{each.name}" for each in dataclasses.fields(thing) if each.name[0] != "_")
    ours = [each for each in (thing, *bases) if each.__module__.startswith("cuaderno")]
    for member in {member for each in ours for member in vars(each)}:
        found = inspect.getattr_static(thing, member)
        built = (
            member == "__init__" and thing.__name__ not in HANDED_OUT and not dataclasses.is_dataclass(thing)
        )
        if built:
            yield from _signature(name, found)
        elif not member.startswith("_") or re.fullmatch("__a?(enter|exit)__", member):
            if inspect.isfunction(found):
                yield from _signature(f"{name}.{member}", found)
            elif isinstance(found, property):
                yield f"python {name}.{member}"


def _is_promised_base(thing, base):
    return issubclass(thing, BaseException) or base.__name__ in ("BaseStore", "BaseCheckpointSaver")


def _signature(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    required = [
        each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name
    ]
    awaited = " awaited" if inspect.iscoroutinefunction(function) else ""
    yield _requiring(f"python {name}(){awaited}", required)
    for place, each in enumerate(parameters):
        bare = each.replace(annotation=each.empty)
        yield f"python {name}({bare})" + (f" at {place}" if each.kind in BY_PLACE else "")


def _command(command, name="cuaderno"):
    yield _requiring(f"command {name}", (each.opts[0] for each in command.params if each.required))
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"command {name} argument {place}: {each.name}" for place, each in enumerate(arguments))
    for each in command.params:
        for flag in () if each in arguments else (*each.opts, *each.secondary_opts):
            yield f"command {name} {flag}" + ("" if each.is_flag else " VALUE")
    for word, each in getattr(command, "commands", {}).items():
        yield from _command(each, f"{name} {word}")


def _routes(memory):
    spec = create_app(memory, per_minute=1).openapi()
    models = spec["components"]["schemas"]
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            name, parameters = f"route {method.upper()} {path}", operation.get("parameters", [])
            yield _requiring(name, (each["name"] for each in parameters if each["required"]))
            yield from (f"{name} {each['in']} {each['name']}" for each in parameters)
            bodies = {"takes": operation.get("requestBody", {})}
            bodies |= {
                f"gives {code}": each for code, each in operation["responses"].items() if code[0] == "2"
            }
            for verb, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from _fields(f"{name} {verb}", content.get("schema", {}), models, verb == "takes")


def _fields(name, schema, models, taken):
    schema = models[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    for each in (*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])):
        yield from _fields(name, each, models, taken)
    if taken and "properties" in schema:
        yield _requiring(name, sorted(schema.get("required", [])))
    for field, each in schema.get("properties", {}).items():
        yield f"{name} .{field}"
        yield from _fields(f"{name} .{field}", each, models, taken)


def _rest(memory):
    for tool in asyncio.run(mcp_server(memory, None).list_tools()):
        yield from _fields(f"mcp {tool.name}", tool.input_schema, {}, True)
    for language in ("en", "es", "zh"):
        yield from (f"tool {language} {tool.name}({', '.join(tool.args)})" for tool in memory.tools(language))
    settings = inspect.getsource(inspect.getmodule(cuaderno.core.settings.read_settings))
    yield from (f"setting {name}" for name in re.findall(r'"(CUADERNO_\w+)"', settings))
    yield from (f"setting MAGALLANES_{name.upper()}" for name in service._Settings.model_fields)
    for file in migrations.files().values():
        yield f"migration {file.name} {hashlib.sha256(file.read_text('utf-8').encode()).hexdigest()}"


if __name__ == "__main__":
    with testing.throwaway_memory() as memory:
        lines = current(memory) | (recorded() if SNAPSHOT.exists() else set())
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
