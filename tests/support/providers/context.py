"""What a model sees and says, in the same terms for every API."""

import base64
import json
import re
import uuid
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MEDIA_TOKENS = 1_000


class Refused(Exception):
    """`fields` go into the error's body, beside the message."""

    def __init__(self, message, status=400, **fields):
        super().__init__(message)
        self.status, self.fields = status, fields


def need(condition, rule, **fields):
    if not condition:
        raise Refused(rule, **fields)


def check_tools(tools):
    need(len({name for name, _ in tools}) == len(tools), "tool names must be unique")
    for name, schema in tools:
        need(NAME.fullmatch(name), "invalid tool name")
        need(schema["type"] == "object" and "runtime" not in schema["properties"], "invalid tool schema")


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


@dataclass
class Reply:
    text: str = ""
    thinking: str | None = None
    cut_off: bool = False
    status: int = 200
    hangs: bool = False
    """Until the server stops."""
    calls: list = field(default_factory=list)
    """As `cuaderno.testing.call` makes them."""


@dataclass(frozen=True)
class Part:
    role: str
    """system, user, assistant or tool."""
    kind: str
    """text, media, reasoning, call or result."""
    text: str = ""
    """For a call, its arguments as JSON."""
    call_id: str = ""
    name: str = ""
    hidden_tokens: int = 0
    """What takes room in the window but isn't text on the wire."""

    @classmethod
    def call(cls, id, name, arguments):
        return cls("assistant", "call", json.dumps(arguments, ensure_ascii=False), id, name)

    @classmethod
    def media(cls, role):
        return cls(role, "media", hidden_tokens=MEDIA_TOKENS)

    @classmethod
    def file(cls, role, data_url):
        start, _, data = data_url.partition(",")
        is_text = start.startswith("data:text/")
        return cls(role, "text", base64.b64decode(data).decode()) if is_text else cls.media(role)

    @property
    def args(self):
        return json.loads(self.text)

    def tokens(self, factor):
        return round((3 + len((self.name + self.text).encode()) / 4) * factor) + self.hidden_tokens


def result(call_id, content):
    """A tool's result as one part with all its text, and then its media."""
    text = "\n".join(part.text for part in content if part.kind == "text")
    return [Part("tool", "result", text, call_id), *(part for part in content if part.kind != "text")]


@dataclass(frozen=True)
class Context:
    """All that the model sees for one request, including what the provider stored from earlier ones."""

    tools: list
    parts: list[Part]
    factor: float = 1.0

    @property
    def tokens(self):
        schemas = round(len(json.dumps(self.tools)) / 4 * self.factor)
        return schemas + sum(part.tokens(self.factor) for part in self.parts)

    @property
    def text(self):
        return "\n".join(part.text for part in self.parts)

    def of(self, kind):
        return [part for part in self.parts if part.kind == kind]

    def extends(self, earlier):
        return self.tools == earlier.tools and self.parts[: len(earlier.parts)] == earlier.parts

    def messages(self):
        found = []
        for part in self.parts:
            if part.kind == "call":
                if not (found and isinstance(found[-1], AIMessage)):
                    found.append(AIMessage(""))
                found[-1].tool_calls.append({"name": part.name, "args": part.args, "id": part.call_id})
            elif part.kind == "result":
                found.append(ToolMessage(part.text, tool_call_id=part.call_id))
            elif part.kind == "text":
                kinds = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}
                found.append(kinds[part.role](part.text))
        return found


def output_tokens(reply, factor):
    calls = [Part.call(call["id"], call["name"], call["args"]) for call in reply.calls]
    return sum(part.tokens(factor) for part in [Part("assistant", "text", reply.text), *calls])
