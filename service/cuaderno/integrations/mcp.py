"""An MCP server with notes, briefings, recall, remember and finish. It always acts as an agent."""

import functools
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Literal, ParamSpec

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from cuaderno.agent import excerpts
from cuaderno.agent.briefing import TOKENS
from cuaderno.agent.lines import lines, within
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.api.memory import Cuaderno
from cuaderno.api.scope import Scope
from cuaderno.core.errors import CuadernoError, InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.learnings.arguments import checked_when

P = ParamSpec("P")
Request = Context[Any, Any]

_TEXTS = texts_for("en")
_RECALL_TOKENS = 2_000
_THREAD = "`thread` names the task; use the same name until it ends."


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
    memory: Cuaderno, labels_of: Callable[[Request], Labels], default_thread: str = "default"
) -> MCPServer[Any]:
    instructions = (
        f"{_TEXTS.policy}\n- Call briefing with each new request of the user's.\n"
        "- When the task is done, call finish, so that later tasks can recall it."
    )
    server: MCPServer[Any] = MCPServer(
        "cuaderno", instructions=instructions, version=version("cuaderno"), log_level=None
    )
    reads = ToolAnnotations(read_only_hint=True)

    def scope(request: Request) -> Scope:
        return memory.scope(*labels_of(request), role="agent")

    @server.tool(description=f"{_TEXTS.about_read} {_THREAD}", annotations=reads)
    @_explaining
    def read_notes(request: Request, thread: str = default_thread) -> str:
        return scope(request).thread(thread).notes()

    @server.tool(description=f"{_THREAD} {_TEXTS.write_description}")
    @_explaining
    def write_notes(content: str, request: Request, thread: str = default_thread) -> str:
        if not content.strip():
            raise InvalidInput(_TEXTS.empty)
        return scope(request).thread(thread).write_notes(content)

    @server.tool(
        description="Given the user's request as `text`, return their standing wishes, what is remembered "
        "that bears on it, and what has changed. Nothing is told twice, so set `afresh` in a new "
        f"conversation, or if you no longer see the earlier briefings. {_THREAD}"
    )
    @_explaining
    def briefing(
        text: str,
        request: Request,
        thread: str = default_thread,
        afresh: bool = False,
        language: Literal["en", "es", "zh"] = "en",
        max_tokens: int = TOKENS,
        request_id: str | None = None,
    ) -> str:
        told = (
            scope(request)
            .thread(thread)
            .briefing(text, language=language, max_tokens=max_tokens, afresh=afresh, request_id=request_id)
        )
        return told or texts_for(language).nothing_new

    @server.tool(
        description="Search what earlier tasks learned and what was said in earlier conversations, now or "
        f"`as_of` an ISO date. A message's @id as the query shows the messages around it. {_THREAD}",
        annotations=reads,
    )
    @_explaining
    def recall(
        query: str, request: Request, limit: int = 10, thread: str = default_thread, as_of: str = ""
    ) -> str:
        parts, labels = memory._parts, labels_of(request)
        if around := excerpts.around(parts, _TEXTS, labels, query, _RECALL_TOKENS):
            return around
        found = scope(request).recall(query, limit=limit, thread=thread, as_of=as_of or None)
        _, text = within(found, _RECALL_TOKENS)
        until = checked_when(None, None, as_of or None)
        said = excerpts.recalled(parts, _TEXTS, labels, query, _RECALL_TOKENS // 2, until)
        blocks = [text and tagged("learnings", _TEXTS.learnings, text), said]
        return "\n\n".join(filter(None, blocks)) or _TEXTS.nothing

    @server.tool(
        description="Keep one validated thing that will matter in later tasks. End the text with "
        "(replaces #id), (confirms #id) or (withdraws #id) if it bears on something remembered, and a "
        f'preference with the user\'s exact words: (said: "…"). {_THREAD}'
    )
    @_explaining
    def remember(
        text: str,
        request: Request,
        kind: Literal["fact", "decision", "source", "preference", "episode"] = "fact",
        subject: str | None = None,
        topic: str | None = None,
        verdict: Literal["reliable", "discarded"] | None = None,
        thread: str = default_thread,
    ) -> str:
        kept = scope(request).remember(
            text, kind=kind, subject=subject, topic=topic, verdict=verdict, thread=thread
        )
        return kept.reply or "\n".join(["Remembered:", *lines(kept)])

    @server.tool(
        description=f"End the task, and keep its notebook's validated entries for later tasks. {_THREAD}"
    )
    @_explaining
    def finish(request: Request, thread: str = default_thread) -> str:
        done = scope(request).thread(thread).finish()
        counts = f"Promoted {len(done.promoted)}, merged {len(done.merged)}, replaced {len(done.replaced)}."
        listed = [f"Withdrawn: {each.text}" for each in done.withdrawn]
        listed += [f"Left out: {each.text} ({each.reason})" for each in done.left_out]
        return "\n".join([counts, *listed])

    return server
