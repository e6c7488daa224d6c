"""An MCP server with notes, briefings, recall, remember and finish. It always acts as an agent."""

import functools
from collections.abc import Callable
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, get_args

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic import BeforeValidator, Field, WithJsonSchema

from cuaderno.agent.lines import lines
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.core.errors import CuadernoError
from cuaderno.core.labels import Labels
from cuaderno.core.limits import BRIEFING_TOKENS, RECALL_TOKENS
from cuaderno.integrations.copies import Holder, NotebookCopies
from cuaderno.notebook.markdown import parse
from cuaderno.types import KINDS, Kind, Verdict

if TYPE_CHECKING:  # They take seconds to import, and a client waits for the list of tools.
    from cuaderno.api.memory import Cuaderno
    from cuaderno.api.scope import Scope
    from cuaderno.api.thread import Thread

P = ParamSpec("P")
Request = Context[Any, Any]

_TEXTS = texts_for("en")
ABOUT_THREAD = "`thread` names the task; use the same name until it ends."
ALWAYS_LOAD = {"anthropic/alwaysLoad": True}
"""Or Claude Code shows its model only the tools' names, until it searches for one."""

# Some clients drop or refuse an argument with no top-level type, and models send null or "" to leave one out.
_BLANK_IS_NONE = BeforeValidator(
    lambda given: None if isinstance(given, str) and not given.strip() else given
)
_NO_DEFAULT = Field(json_schema_extra=lambda schema: schema.pop("default", None) and None)  # type: ignore[arg-type]
_Text = Annotated[str | None, _BLANK_IS_NONE, _NO_DEFAULT, WithJsonSchema({"type": "string"})]
_Number = Annotated[float | None, _BLANK_IS_NONE, _NO_DEFAULT, WithJsonSchema({"type": "number"})]
_Kind = Annotated[
    Kind | None, _BLANK_IS_NONE, _NO_DEFAULT, WithJsonSchema({"type": "string", "enum": [*KINDS]})
]
_Verdict = Annotated[
    Verdict | None,
    _BLANK_IS_NONE,
    _NO_DEFAULT,
    WithJsonSchema({"type": "string", "enum": [*get_args(Verdict)]}),
]


class _Server(MCPServer[Any]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Request | None = None) -> Any:
        for tool in await self.list_tools():
            if tool.name == name:
                refuse_unknown(tool, arguments)
        return await super().call_tool(name, arguments, context)

    async def list_tools(self) -> list[Tool]:
        return [each.model_copy(update={"meta": ALWAYS_LOAD}) for each in await super().list_tools()]


def refuse_unknown(tool: Tool, arguments: dict[str, Any]) -> None:
    """The SDK would ignore an unknown argument, and the model would think that it had been followed."""
    known = tool.input_schema["properties"]
    if unknown := sorted(arguments.keys() - known):
        takes = ", ".join(known) or "none"
        raise ToolError(f"{tool.name} has no argument {unknown[0]!r:.60}. It takes {takes}.")


async def call_tool(server: MCPServer[Any], name: str, arguments: dict[str, Any]) -> str:
    """Call a server's tool with no client in between. A refusal is a `CuadernoError`."""
    try:
        result = await server.call_tool(name, arguments)
    except ToolError as error:
        raise CuadernoError(str(error)) from error
    assert isinstance(result, CallToolResult)
    return "".join(each.text for each in result.content if isinstance(each, TextContent))


def _holder(labels: Labels, thread: str, request: Request) -> Holder:
    """Whose copy of the notebook a call uses. HTTP has no sessions here, so token and connection tell."""
    try:
        http = request.request_context.request
    except ValueError:
        http = None
    if http is None:
        return (labels, thread, None)
    return (labels, thread, hash(http.headers.get("authorization")), http.client)


def _explaining(tool: Callable[P, str]) -> Callable[P, str]:
    """The SDK passes on the message of a `ToolError`, and of no other."""

    @functools.wraps(tool)
    def explained(*args: P.args, **kwargs: P.kwargs) -> str:
        try:
            return tool(*args, **kwargs)
        except CuadernoError as error:
            raise ToolError(str(error)) from None

    return explained


def mcp_server(
    memory: "Cuaderno | Callable[[], Cuaderno]",
    labels_of: Callable[[Request], Labels],
    default_thread: str = "default",
    copies: NotebookCopies | None = None,
) -> MCPServer[Any]:
    """`labels_of` gives a call's scope. `memory` may be a function that opens it, which each call asks."""
    seen = copies or NotebookCopies()
    instructions = (
        f"{_TEXTS.policy}\n- Call briefing with each new request of the user's.\n"
        "- When the task is done, call finish, so that later tasks can recall it."
    )
    server = _Server("cuaderno", instructions=instructions, version=version("cuaderno"), log_level=None)
    reads = ToolAnnotations(read_only_hint=True)

    def scope(request: Request) -> "Scope":
        return (memory() if callable(memory) else memory).scope(*labels_of(request), role="agent")

    def thread_of(request: Request, name: str) -> "Thread":
        return scope(request).thread(name)

    @server.tool(description=f"{_TEXTS.about_read} {ABOUT_THREAD}", annotations=reads)
    @_explaining
    def read_notes(request: Request, thread: str = default_thread) -> str:
        notes = thread_of(request, thread).notes()
        seen.read(_holder(labels_of(request), thread, request), notes)
        return notes

    @server.tool(description=f"{ABOUT_THREAD} {_TEXTS.write_description}")
    @_explaining
    def write_notes(content: str, request: Request, thread: str = default_thread) -> str:
        own, holder = thread_of(request, thread), _holder(labels_of(request), thread, request)
        base = seen.base_for(holder, content)
        reply = own.write_notes(content, base=base)
        seen.read(holder, notes := own.notes())
        if base is None or set(parse(notes).entries) == set(parse(content).entries):
            return reply
        return f"{reply}\n{tagged('notebook', _TEXTS.changed, notes)}"

    @server.tool(
        description="Given the user's request as `text`, return their standing wishes, what is remembered "
        "that bears on it, and what has changed. Nothing is told twice, so set `afresh` in a new "
        f"conversation, or if you no longer see the earlier briefings. {ABOUT_THREAD}"
    )
    @_explaining
    def briefing(
        text: str,
        request: Request,
        thread: str = default_thread,
        afresh: bool = False,
        language: Literal["en", "es", "zh"] = "en",
        max_tokens: int = BRIEFING_TOKENS,
        request_id: _Text = None,
    ) -> str:
        told = thread_of(request, thread).briefing(
            text, language=language, max_tokens=max_tokens, afresh=afresh, request_id=request_id
        )
        return told or texts_for(language).nothing_new

    @server.tool(
        description="Search what earlier tasks learned and what was said in earlier conversations, now or "
        "`as_of` an ISO date. `since` and `until` bound when it was learned or said; `kind`, `topic` and "
        "`min_score` narrow the learnings. A message's @id as the query shows the messages around it. "
        f"{ABOUT_THREAD}",
        annotations=reads,
    )
    @_explaining
    def recall(
        query: str,
        request: Request,
        limit: int = 10,
        thread: str = default_thread,
        kind: _Kind = None,
        topic: _Text = None,
        as_of: _Text = None,
        since: _Text = None,
        until: _Text = None,
        min_score: _Number = None,
        max_tokens: int = RECALL_TOKENS,
    ) -> str:
        return thread_of(request, thread).recall(
            query,
            limit=limit,
            max_tokens=max_tokens,
            kind=kind,
            topic=topic,
            as_of=as_of,
            since=since,
            until=until,
            min_score=min_score,
        )

    @server.tool(
        description="Keep one validated thing that will matter in later tasks. End the text with "
        "(replaces #id), (confirms #id) or (withdraws #id) if it bears on something remembered, and a "
        'preference with the user\'s exact words: (said: "…"). `kind` is fact by default, and `at` is the '
        f"ISO date at which it was so, if not now. {ABOUT_THREAD}"
    )
    @_explaining
    def remember(
        text: str,
        request: Request,
        kind: _Kind = None,
        subject: _Text = None,
        topic: _Text = None,
        verdict: _Verdict = None,
        thread: str = default_thread,
        at: _Text = None,
    ) -> str:
        kept = scope(request).remember(
            text, kind=kind or "fact", subject=subject, topic=topic, verdict=verdict, thread=thread, at=at
        )
        return kept.reply or "\n".join(["Remembered:", *lines(kept)])

    @server.tool(
        description=f"End the task, and keep its notebook's validated entries for later tasks. {ABOUT_THREAD}"
    )
    @_explaining
    def finish(request: Request, thread: str = default_thread) -> str:
        done = thread_of(request, thread).finish()
        counts = f"Promoted {len(done.promoted)}, merged {len(done.merged)}, replaced {len(done.replaced)}."
        listed = [f"Withdrawn: {each.text}" for each in done.withdrawn]
        listed += [f"Left out: {each.text} ({each.reason})" for each in done.left_out]
        return "\n".join([counts, *listed])

    return server
