"""Memory for the OpenAI Agents SDK, through a run's hooks and its filter of the model's input."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

from agents import (
    Agent,
    AgentHookContext,
    FunctionTool,
    ItemHelpers,
    Model,
    ModelResponse,
    OpenAIResponsesModel,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Tool,
    TResponseInputItem,
    UserError,
)
from agents.run_config import CallModelData, ModelInputData, RunOptions
from agents.tool_context import ToolContext

from cuaderno_client.adapters.protocols import ScopeLike, ThreadLike, ToolLike
from cuaderno_client.adapters.run import Run, Setup, as_thread, schema
from cuaderno_client.adapters.transcript import ChatItem, screened

__all__ = ["Memory"]


class Memory:
    """Give an agent `memory.tools`, and each run `**memory.on(thread)`."""

    def __init__(
        self,
        source: ScopeLike | ThreadLike,
        *,
        language: str = "en",
        instructions: str | None = None,
        max_tokens: int = 2_000,
        consolidate: bool = True,
        required: bool = False,
    ) -> None:
        self._setup = Setup(language, instructions, max_tokens, consolidate, required)
        self._source, self._scope = source, as_thread(source, "any").scope

    @property
    def tools(self) -> list[Tool]:
        """Read and write the notebook, and recall, on the thread of whichever run calls them."""
        toolkit = self._setup.toolkit = self._setup.toolkit or self._scope.toolkit(self._setup.language)
        return [_tool(each) for each in (toolkit.read, toolkit.write, toolkit.recall)]

    def on(
        self, thread: str | ScopeLike | ThreadLike | None = None, /, **options: Unpack[RunOptions[Any]]
    ) -> RunOptions[Any]:
        """The keyword arguments for one run: your `options`, with memory added to `hooks` and `run_config`.

        `thread` is a name in this memory's scope, any thread, or another scope. A scope's thread is
        otherwise named after the run's session or `conversation_id`.
        """
        if isinstance(thread, str):
            thread = self._scope.thread(thread)
        session = options.get("session")
        name = session.session_id if session is not None else options.get("conversation_id")
        given = options.get("run_config") or RunConfig()
        config = RunConfig(**given) if isinstance(given, dict) else given
        run = Run(self._setup, as_thread(self._source if thread is None else thread, name))
        hooks = _Hooks(self._setup, run, config, options)
        return {**options, "hooks": hooks, "run_config": replace(config, call_model_input_filter=hooks)}


def _tool(tool: ToolLike) -> FunctionTool:
    async def invoke(context: ToolContext[Any], text: str) -> str:
        hooks = context.run_config and context.run_config.call_model_input_filter
        if not isinstance(hooks, _Hooks):
            raise UserError(f"{tool.name} has no thread. Pass **memory.on(thread) to the Runner.")
        arguments = None
        with suppress(ValueError):
            arguments = json.loads(text)
        return await hooks.run.call(tool, arguments)

    return FunctionTool(tool.name, tool.description, schema(tool), invoke)


class _Hooks(RunHooks[Any]):
    """A run's hooks and its filter of the model's input. The program's own are called too."""

    def __init__(self, setup: Setup, run: Run, config: RunConfig, options: RunOptions[Any]) -> None:
        self.run, self._setup, self._config = run, setup, config
        self._theirs = options.get("hooks") or RunHooks[Any]()
        self._continues = bool(options.get("previous_response_id") or options.get("conversation_id"))
        self._chains = self._continues or bool(options.get("auto_previous_response_id"))
        self._is_first, self._handed_off = True, False
        self._open_calls: set[str] = set()

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        given, sent = [item for _, item in _located(data.model_data.input)], data.model_data
        if theirs := self._config.call_model_input_filter:
            filtered = theirs(data)
            sent = await filtered if inspect.isawaitable(filtered) else filtered
        if not isinstance(sent, ModelInputData):
            raise UserError("call_model_input_filter must return a ModelInputData instance")

        # An agent that is called as a tool inherits this filter, and its "user" is the calling model.
        results = {each.call_id for each in given if each.kind == "result"}
        if self._open_calls - results:
            return ModelInputData(sent.input, self._instructions(data.agent, sent.instructions))
        self._open_calls.clear()

        located = list(_located(sent.input))
        items = screened(given, [item for _, item in located])
        if not self._is_first:  # What the model says comes by a hook. Other messages are a hand-off's.
            kinds = ("result", "user") if self._config.input_queue else ("result",)
            items = [each if each.kind in kinds else replace(each, keep=False) for each in items]
        answers_unsent_calls = bool(results - {each.call_id for each in given if each.kind == "call"})
        continued = self._continues or answers_unsent_calls or (self._chains and not self._is_first)
        self._is_first = False

        input = [*sent.input]
        for at, text in sorted((await self.run.request(items, continued=continued)).items(), reverse=True):
            place, item = located[at]
            if item.kind == "user" and not (self._chains or self._takes_items(data.agent)):
                input[place] = _with_first(text, input[place])
            else:
                input.insert(
                    place if item.kind == "user" else _start(input), {"role": "user", "content": text}
                )
        return ModelInputData(input, self._instructions(data.agent, sent.instructions))

    def _instructions(self, agent: Agent[Any], theirs: str | None) -> str | None:
        toolkit = self._setup.toolkit
        if toolkit is None or all(tool.name != toolkit.write.name for tool in agent.tools):
            return theirs
        return "\n\n".join(filter(None, [theirs, self._setup.policy(toolkit)]))

    def _takes_items(self, agent: Agent[Any]) -> bool:
        """Whether a briefing can be a message of its own, and not part of the user's.

        The SDK resends an item that was changed to the Responses API. Chat templates want turns taken.
        """
        model = self._config.model or agent.model
        if not isinstance(model, Model):
            model = self._config.model_provider.get_model(model)
        return isinstance(model, OpenAIResponsesModel)

    async def on_agent_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        self._is_first, self._handed_off = not self._handed_off, False
        self._open_calls.clear()
        await self._theirs.on_agent_start(context, agent)

    async def on_handoff(
        self, context: RunContextWrapper[Any], from_agent: Agent[Any], to_agent: Agent[Any]
    ) -> None:
        self._handed_off = True
        await self._theirs.on_handoff(context, from_agent, to_agent)

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        items = [item for _, item in _located(response.to_input_items())]
        # No hook follows the output guardrails, and an answer that they block must not be remembered.
        if (agent.output_guardrails or self._config.output_guardrails) and not any(
            each.type == "function_call" for each in response.output
        ):
            items = [each for each in items if each.kind != "assistant"]
        await self.run.record(items)
        await self._theirs.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool) -> None:
        if isinstance(context, ToolContext):
            self._open_calls.add(context.tool_call_id)
        await self._theirs.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        if isinstance(context, ToolContext):
            self._open_calls.discard(context.tool_call_id)
            if context.tool_call:
                output = ItemHelpers.tool_call_output_item(context.tool_call, result)
                await self.run.record([ChatItem("result", _text(output["output"]), context.tool_call_id)])
        await self._theirs.on_tool_end(context, agent, tool, result)

    async def on_agent_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        await self.run.end(completed=True)
        await self._theirs.on_agent_end(context, agent, output)


def _start(input: Sequence[Any]) -> int:
    """The place after the last compaction, before which the model sees nothing."""
    return max(
        (at + 1 for at, each in enumerate(input) if _fields(each).get("type") == "compaction"), default=0
    )


def _located(input: Sequence[Any]) -> Iterator[tuple[int, ChatItem]]:
    """The conversation's items, each with its place in the input. Reasoning and system messages are none."""
    for at in range(_start(input), len(input)):
        item = _fields(input[at])
        kind, id = item.get("type") or "message", item.get("call_id") or item.get("id") or ""
        if kind == "message":
            text = _text(item.get("content"))
            if item.get("role") == "user" or (item.get("role") == "assistant" and text):
                yield at, ChatItem(item["role"], text)
        elif kind.endswith("_output"):
            yield at, ChatItem("result", _text(item.get("output")), id)
        elif kind.endswith("_call"):
            given = next((item[name] for name in _ARGUMENTS if item.get(name)), "")
            yield at, ChatItem("call", _text(given), id, item.get("name") or kind.removesuffix("_call"))
            # A tool that the provider runs has its result in its call.
            if output := item.get("output") or item.get("results") or item.get("outputs"):
                yield at, ChatItem("result", _text(output), id)


_ARGUMENTS = ("arguments", "input", "action", "operation", "queries", "code")


def _fields(item: Any) -> Mapping[str, Any]:
    return item if isinstance(item, Mapping) else dict(item.model_dump(exclude_none=True))


def _text(content: Any) -> str:
    """A content's text, without images, files and sound."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, Mapping):
        if text := content.get("text") or content.get("refusal"):
            return str(text)
        if str(content.get("type")).endswith(("text", "image", "file", "audio", "screenshot")):
            return ""
    return json.dumps(content, ensure_ascii=False, default=str)


def _with_first(text: str, message: Any) -> Any:
    content = _fields(message)["content"]
    if isinstance(content, str):
        return {**_fields(message), "content": f"{text}\n\n{content}"}
    return {**_fields(message), "content": [{"type": "input_text", "text": text}, *content]}
