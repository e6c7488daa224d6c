"""The MCP server that Claude Code starts. It passes calls to the daemon, so it is small and soon ready."""

import os
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool

from cuaderno.agent.texts import texts_for
from cuaderno.core.errors import CuadernoError
from cuaderno.integrations import mcp
from cuaderno.integrations.claude_code import link
from cuaderno.integrations.claude_code.hook import CALLER
from cuaderno.integrations.claude_code.state import Session

_SECONDS = 600  # The first call may have to wait for downloads.
_TEXT = {"type": "string"}
_OWN_TOOLS = [
    Tool(
        name="take_over",
        description="Go on with a task that an earlier conversation left unfinished, when the user asks for "
        "that. Its goal and steps are added to your notebook. `task` is its name, as it was offered.",
        input_schema={"type": "object", "properties": {"task": _TEXT}, "required": ["task"]},
    ),
    Tool(
        name="remember_everywhere",
        description="Keep a preference for all of the user's projects. Use it only for a wish about the user "
        "themselves, or one that they say holds everywhere; a wish about this code goes to remember. End the "
        'text with their exact words: (said: "…"). The user is asked to approve.',
        input_schema={
            "type": "object",
            "properties": {"text": _TEXT, "subject": _TEXT},
            "required": ["text"],
        },
    ),
]


class Server(MCPServer[Any]):
    def __init__(self) -> None:
        instructions = (
            f"{texts_for('en').policy}\n- When the task is done, tick off its steps and call finish."
        )
        super().__init__("cuaderno", instructions=instructions, log_level=None)
        self._common = mcp.mcp_server(_never_opened, lambda _: ())

    async def list_tools(self) -> list[Tool]:
        """The usual tools, but with no thread to name and no briefing to ask for: the hooks see to both."""
        tools = [_threadless(each) for each in await self._common.list_tools() if each.name != "briefing"]
        return [each.model_copy(update={"meta": mcp.ALWAYS_LOAD}) for each in (*tools, *_OWN_TOOLS)]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> CallToolResult:
        arguments = dict(arguments)
        caller = arguments.pop(CALLER, None)
        caller = caller if isinstance(caller, dict) else {"key": _likeliest_caller()}
        arguments.pop("thread", None)
        tool = next((each for each in await self.list_tools() if each.name == name), None)
        if tool is None:
            raise ToolError(f"There is no tool {name!r:.60}.")
        mcp.refuse_unknown(tool, arguments)
        if missing := [each for each in tool.input_schema.get("required", ()) if each not in arguments]:
            raise ToolError(f"{name} needs the argument {missing[0]!r}.")
        request: dict[str, Any] = {"do": "call", "name": name, "arguments": arguments}
        request |= {each: caller.get(each) for each in ("key", "agent", "call")}
        try:
            text = await anyio.to_thread.run_sync(link.ask, request, _SECONDS, abandon_on_cancel=True)
        except (CuadernoError, OSError) as error:
            raise ToolError(str(error)) from None
        return CallToolResult(content=[TextContent(type="text", text=text)])


def _never_opened() -> Any:
    raise AssertionError("Only the tools' descriptions are read here.")


def _threadless(tool: Tool) -> Tool:
    properties = {name: each for name, each in tool.input_schema["properties"].items() if name != "thread"}
    return Tool(
        name=tool.name,
        description=(tool.description or "").replace(mcp.ABOUT_THREAD, "").strip(),
        input_schema={**tool.input_schema, "properties": properties},
        annotations=tool.annotations,
    )


def _likeliest_caller() -> str:
    """The key of the conversation that started this process, for a call whose hook left no caller in it.

    That happens when another hook replaces the arguments.
    """
    sessions = [each for each in reversed(Session.all()) if not each.ended]
    first = [each for each in sessions if each.id == os.environ.get("CLAUDE_CODE_SESSION_ID")]
    for session in (*first, *(each for each in sessions if each.pid == os.getppid())):
        return session.key
    raise ToolError(
        "Cuaderno's hooks haven't run in this conversation. Tell the user: `cuaderno hook install`."
    )
