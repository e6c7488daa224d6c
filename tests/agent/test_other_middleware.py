"""Each of LangChain's built-in middleware, before ours and after it."""

import json
from collections import defaultdict
from types import SimpleNamespace

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents import middleware as built
from langchain_core.decisions import BaseDecisionModel, ChoiceAnswer
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from pydantic import Field

from cuaderno import InvalidInput
from cuaderno.testing import ScriptedModel, call
from tests.support.agents import assert_calls_answered, text_of

NOTES = "## Goal\nFind the leak\n## Facts\n- pool size: 12"
OURS = {"read_notes", "write_notes", "recall"}


@tool
def read(part: int) -> str:
    """Read a part."""
    return f"PART {part} code ZX-{4400 + part} " + "filler " * 300


@tool
def pay() -> str:
    """Pay."""


class Bound(ScriptedModel):
    """Keeps the names of the tools that it is given, and picks `read` when it is asked to select."""

    names: list = Field(default_factory=list)

    def _get_ls_params(self, *_, **__):
        return {"ls_provider": "anthropic"}

    def bind_tools(self, tools, **options):
        bound = super().bind_tools(tools, **options)
        self.names.append({each.get("function", each)["name"] for each in bound.kwargs["tools"]})
        return bound

    def with_structured_output(self, *_, **__):
        return RunnableLambda(lambda _: {"tools": ["read"]})


def says(text):
    return ScriptedModel(lambda _: text)


class Decider(BaseDecisionModel):
    """Takes the one route, and finds nothing risky."""

    def _provider(self):
        return "fake"

    def _classify(self, *_, **__):
        raise NotImplementedError

    def invoke(self, *_, **__):
        return SimpleNamespace(
            choices=defaultdict(
                lambda: ChoiceAnswer(type="choice", choice="only", probabilities={"only": 1}, confidence=1)
            ),
            nouls=defaultdict(lambda: SimpleNamespace(noul=0)),
        )

    async def ainvoke(self, *_, **__):
        return self.invoke()


OTHERS = {
    "AutoModeMiddleware": lambda _: built.AutoModeMiddleware(
        tools=["write_notes"], classifier=Decider.model_construct()
    ),
    "ModelRefusalMiddleware": lambda _: built.ModelRefusalMiddleware(),
    "ModelRouterMiddleware": lambda given: built.ModelRouterMiddleware(
        choices={"only": built.ModelChoice(given.model, "Always.")},
        instructions="Pick.",
        classifier=Decider.model_construct(),
    ),
    "ProviderToolSearchMiddleware": lambda _: built.ProviderToolSearchMiddleware(searchable_tools=["pay"]),
    "ToolSearchMiddleware": lambda _: built.ToolSearchMiddleware(searchable_tools=["pay"]),
    "ContextEditingMiddleware": lambda _: built.ContextEditingMiddleware(
        edits=[built.ClearToolUsesEdit(trigger=10, keep=1, clear_tool_inputs=True)]
    ),
    "FilesystemFileSearchMiddleware": lambda given: built.FilesystemFileSearchMiddleware(
        root_path=given.path
    ),
    "HumanInTheLoopMiddleware": lambda _: built.HumanInTheLoopMiddleware({"pay": True}),
    "LLMToolEmulator": lambda _: built.LLMToolEmulator(tools=["pay"], model=says("paid")),
    "LLMToolSelectorMiddleware": lambda _: built.LLMToolSelectorMiddleware(max_tools=1),
    "ModelCallLimitMiddleware": lambda _: built.ModelCallLimitMiddleware(run_limit=20),
    "ModelFallbackMiddleware": lambda _: built.ModelFallbackMiddleware(says("fell back")),
    "ModelRetryMiddleware": lambda _: built.ModelRetryMiddleware(initial_delay=0),
    "PIIMiddleware": lambda _: built.PIIMiddleware("email", apply_to_output=True, apply_to_tool_results=True),
    "ShellToolMiddleware": lambda given: built.ShellToolMiddleware(given.path),
    "SummarizationMiddleware": lambda _: built.SummarizationMiddleware(
        says("Reading parts."), trigger=("messages", 5), keep=("messages", 2)
    ),
    "TodoListMiddleware": lambda _: built.TodoListMiddleware(),
    "ToolCallLimitMiddleware": lambda _: built.ToolCallLimitMiddleware(run_limit=20),
    "ToolErrorMiddleware": lambda _: built.ToolErrorMiddleware(lambda *_: "failed"),
    "ToolRetryMiddleware": lambda _: built.ToolRetryMiddleware(initial_delay=0),
}
SCRIPT = [
    call("write_notes", content=NOTES),
    *(call("read", part=part) for part in range(4)),
    call("recall", query="ZX-4400"),
    "done",
]


def sees_the_notebook(prompt):
    calls = [each["args"] for message in prompt for each in getattr(message, "tool_calls", [])]
    return "pool size: 12" in text_of(prompt) + json.dumps(calls)


def both(memory, other, ours_first):
    return [memory.middleware(), other][:: 1 if ours_first else -1]


def test_every_built_in_is_tried():
    assert {name for name in built.__all__ if name.endswith("Middleware")} - OTHERS.keys() == {
        "AgentMiddleware"
    }


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("name", OTHERS)
async def test_memory_works_beside(memory, scope, tmp_path, name, ours_first):
    await scope.aremember("format: tables", kind="preference")
    for way in ("sync", "async"):
        model, thread = Bound(SCRIPT), scope.thread(way)
        middleware = both(memory, OTHERS[name](SimpleNamespace(path=str(tmp_path), model=model)), ours_first)
        agent = create_agent(model, [read, pay], middleware=middleware, checkpointer=memory.checkpointer)
        state = thread.run(agent, "go") if way == "sync" else await thread.arun(agent, "go")
        assert (state["messages"][-1].text, thread.notes()) == ("done", NOTES)
        assert all(names >= OURS for names in model.names)
        for prompt in model.prompts:
            assert_calls_answered(prompt)
            assert text_of(m for m in prompt if m.name != "recall").count("format: tables") == 1
        assert all(map(sees_the_notebook, model.prompts[1:]))
        assert "PART 0 code ZX-4400" in text_of(model.prompts[-1])
    assert [each.text for each in thread.finish().promoted] == ["pool size: 12"]


@pytest.mark.parametrize("ours_first", [True, False])
def test_an_overflow_is_mended_beside_retries(memory, scope, ours_first):
    replies = iter([*(call("read", part=part) for part in range(12)), "done"])

    def reply(prompt):
        if len(text_of(prompt)) > 16_000:
            raise ContextOverflowError("Too long.")
        return next(replies)

    middleware = both(memory, built.ModelRetryMiddleware(initial_delay=0), ours_first)
    agent = create_agent(
        ScriptedModel(reply), [read], middleware=middleware, checkpointer=memory.checkpointer
    )
    assert scope.thread("t").run(agent, "go")["messages"][-1].text == "done"


@pytest.mark.parametrize("ours_first", [True, False])
def test_an_emulated_write_raises(memory, scope, ours_first):
    middleware = both(memory, built.LLMToolEmulator(model=says("Notebook saved.")), ours_first)
    model = ScriptedModel(SCRIPT)
    agent = create_agent(model, middleware=middleware, checkpointer=memory.checkpointer)
    with pytest.raises(InvalidInput, match="LLMToolEmulator"):
        scope.thread("t").run(agent, "go")
    assert len(model.prompts) == 1


@pytest.mark.parametrize("compact_at", [None, "auto", 5_000])
def test_the_summariser_of_deepagents(memory, scope, compact_at):
    replies = iter([SCRIPT[0], *(call("read", part=part) for part in range(20)), *SCRIPT[-2:]])
    prompts = []

    def reply(prompt):
        if prompt[0].type != "system":
            return AIMessage("Reading parts.")
        prompts.append(prompt)
        return next(replies)

    model = ScriptedModel(reply, profile={"max_input_tokens": 9_000})
    middleware = [memory.middleware(compact_at=compact_at)]
    agent = create_deep_agent(model, [read], middleware=middleware, checkpointer=memory.checkpointer)
    scope.thread("t").run(agent, "go")
    assert compact_at or len(model.prompts) > len(prompts)
    assert "ZX-4400" not in text_of(prompts[-2])
    assert "PART 0 code ZX-4400" in text_of(prompts[-1])
    assert all(map(sees_the_notebook, prompts[1:]))
    for prompt in prompts:
        assert_calls_answered(prompt)
