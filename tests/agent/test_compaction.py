import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from cuaderno import CompactionError
from cuaderno.agent import sizes
from cuaderno.agent.compaction import compact
from cuaderno.core.text import tokens
from cuaderno.testing import ScriptedModel, call
from tests.support.agents import assert_calls_answered, built_in, echo, hand_built, results, scripted, text_of

TASK = "Read parts 0 to 11, then say done."


def reader(size, reads):
    @tool
    def read(part: int) -> str:
        """Read a part."""
        reads[part] += 1
        return f"PART {part} code ZX-{4400 + part} " + "filler " * (size // 2)

    return read


def worker(*, writes_every=None, at_once=1):
    """Knows only what its prompt shows. Writes notes every few parts, or only when it is asked to."""

    def decide(prompt):
        calls = [each for message in prompt for each in getattr(message, "tool_calls", [])]
        written = text_of(prompt[1:]) + " ".join(each["args"].get("content", "") for each in calls)
        noted = {int(n) for n in re.findall(r"\[x\] part (\d+)", written)}
        done = noted | {each["args"]["part"] for each in calls if each["name"] == "read"}
        done |= {int(n) for n in re.findall(r'read\({"part": (\d+)', written)}
        if (writes_every and len(done - noted) >= writes_every) or (
            "<reminder>" in prompt[-1].text and writes_every != 0
        ):
            return call(
                "write_notes", content="## Status\n" + "\n".join(f"- [x] part {n}" for n in sorted(done))
            )
        return [call("read", part=n) for n in range(12) if n not in done][:at_once] or "done"

    return ScriptedModel(decide)


def prompt_size(memory, prompt, tools):
    return sizes.of_messages(prompt) + sum(map(sizes.of_tool, [*memory.tools(), *tools]))


@pytest.mark.parametrize("build", [built_in, hand_built])
@pytest.mark.parametrize(
    ("limit", "size", "style"),
    [
        (3_000, 400, {"writes_every": 2}),
        (2_500, 400, {}),
        (2_500, 400, {"writes_every": 3, "at_once": 3}),
        (1_300, 600, {"writes_every": 1}),
        (1_300, 600, {}),
        (1_500, 600, {"writes_every": 0}),
        (2_000, 20_000, {}),
    ],
)
def test_a_long_task_ends_without_repeated_work(memory, scope, build, limit, size, style):
    reads, model = Counter(), worker(**style)
    tools = [reader(size, reads)]
    state = scope.thread("t").run(build(memory, model, tools, compact_at=limit), TASK)
    assert reads == dict.fromkeys(range(12), 1)
    assert state["messages"][-1].text == "done"
    for prompt in model.prompts:
        assert_calls_answered(prompt)
        assert TASK in [message.text for message in prompt]
        assert prompt_size(memory, prompt, tools) <= limit
    compactions = state["notebook"]["view"]["compactions"]
    assert compactions >= 2
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(model.prompts)) == compactions
    whole = [text for text in results(scope.thread("t").messages()) if text.startswith("PART")]
    assert [text.count("filler") for text in whole] == [size // 2] * 12


def test_the_prefix_stays_the_same_over_turns_and_outside_writes(memory, scope):
    scope.remember("format: tables", kind="preference")
    agent, model = scripted(memory, [call("write_notes", content="## Facts\n- a"), "one", "two", "three"])
    thread = scope.thread("t")
    thread.run(agent, "first")
    thread.add_note("facts", "b")
    thread.run(agent, "second")
    scope.remember("third time lucky")
    thread.run(agent, "third")
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(model.prompts))
    assert [prompt[-1].text for prompt in model.prompts[2:]] == ["second", "third"]


def test_a_chat_keeps_its_latest_turns(memory, scope):
    agent, model = scripted(
        memory, lambda prompt: f"options for {prompt[-1].text}: " + "word " * 100, compact_at=2_500
    )
    for n in range(30):
        scope.thread("t").run(agent, f"question {n}")
    for n, prompt in enumerate(model.prompts[2:], 2):
        assert f"options for question {n - 1}:" in text_of(prompt)
        assert f"options for question {n - 2}:" in text_of(prompt)
    assert "question 0" not in text_of(model.prompts[-1])
    assert len(scope.thread("t").messages()) == 60


def test_the_last_answer_outlasts_the_work_that_led_to_it(memory, scope):
    script = [call("read", part=1), call("write_notes", content="## Facts\n- f"), "Options: A or B", "ok"]
    agent, model = scripted(memory, script, [reader(1_800, Counter())], compact_at=2_600)
    scope.thread("t").run(agent, "Give me options")
    scope.thread("t").run(agent, "Do the second option. " + "Mind the details. " * 100)
    assert "Options: A or B" in text_of(model.prompts[-1])
    assert "filler" not in text_of(model.prompts[-1])


def test_every_input_of_an_unbroken_turn_stays(memory, scope):
    model = worker(writes_every=1)
    agent = built_in(memory, model, [reader(600, Counter())], compact_at=2_000)
    scope.thread("t").run(agent, {"messages": ["Hello.", TASK, "Go on."]})
    assert TASK in text_of(model.prompts[-1])
    assert "PART 0" not in text_of(model.prompts[-1])


def test_recall_finds_a_detail_that_was_dropped(memory, scope):
    tools = [reader(400, Counter())]
    thread = scope.thread("t")
    thread.run(built_in(memory, worker(writes_every=2), tools, compact_at=3_000), TASK)
    agent, model = scripted(memory, [call("recall", query="ZX-4402"), "ok"], tools, compact_at=30_000)
    thread.run(agent, "Which part had that code?")
    assert "ZX-4402" not in text_of(model.prompts[0])
    assert "<earlier-messages>\n[read] PART 2 code ZX-4402" in model.prompts[1][-1].text


def test_the_answer_to_a_malformed_call_goes_with_its_call(memory, scope):
    malformed = {"name": "read", "args": "{", "id": "bad", "error": "not JSON"}
    mixed = AIMessage(
        "",
        tool_calls=[call("write_notes", content="## Facts\n- f") | {"id": "ok"}],
        invalid_tool_calls=[malformed],
    )
    agent, _ = scripted(
        memory, [call("read", part=1), mixed, "one", "two"], [reader(600, Counter())], compact_at=1_500
    )
    assert "bad" in [getattr(m, "tool_call_id", "") for m in scope.thread("t").run(agent, "go")["messages"]]
    state = scope.thread("t").run(agent, "again " * 350)
    assert results(state["messages"]) == []
    assert state["notebook"]["view"]["compactions"]


def test_the_system_prompt_and_tool_schemas_count(memory, scope):
    bulky = tool("bulky", description="long " * 1_500)(lambda: "")
    for name, options in {"prompt": {"system_prompt": "long " * 1_500}, "schema": {"tools": [bulky]}}.items():
        with pytest.raises(CompactionError, match="Raise compact_at"):
            scope.thread(name).run(echo(memory, compact_at=2_000, **options)[0], "hi")


def test_no_progress_between_compactions_is_an_error(memory, scope):
    agent, model = scripted(
        memory, lambda _: call("read", part=1), [reader(600, Counter())], compact_at=2_000
    )
    with pytest.raises(CompactionError, match="only repeated itself"):
        scope.thread("t").run(agent, TASK)
    assert len(model.prompts) < 20


def test_chinese_is_not_counted_like_english():
    assert tokens("备份" * 500) >= 1_000 > 3 * tokens("word " * 200)


def test_a_summary_is_added_and_neither_it_nor_the_notebook_is_streamed(memory, scope):
    summarizer, model = ScriptedModel(lambda prompt: "GIST"), worker(writes_every=2)
    agent = built_in(memory, model, [reader(400, Counter())], compact_at=3_000, summarizer=summarizer)
    streamed = [message for message, _ in scope.thread("t").stream(agent, TASK, stream_mode="messages")]
    assert "PART 0" in text_of(summarizer.prompts[0])
    assert "GIST" in summarizer.prompts[1][-1].text
    assert "<summary>\nGIST" in text_of(model.prompts[-1])
    assert {message.type for message in streamed} == {"ai", "tool"}
    assert not re.search("GIST|<notebook>", text_of(streamed))


def test_a_summariser_that_raises_loses_nothing(memory, scope):
    reads, model = Counter(), worker(writes_every=2)
    broken = ScriptedModel(lambda prompt: int("quota exceeded"))
    scope.thread("t").run(
        built_in(memory, model, [reader(400, reads)], compact_at=3_000, summarizer=broken), TASK
    )
    assert broken.prompts
    assert reads == dict.fromkeys(range(12), 1)
    assert "quota" not in text_of(model.prompts[-1])


def test_the_notebook_is_shown_after_the_users_own_compaction(memory, scope):
    model = worker(writes_every=1)
    theirs = SummarizationMiddleware(
        ScriptedModel(lambda _: TASK), trigger=("messages", 7), keep=("messages", 1)
    )
    reads = Counter()
    middleware = [theirs, memory.middleware(compact_at=None)]
    agent = create_agent(model, [reader(10, reads)], middleware=middleware, checkpointer=memory.checkpointer)
    scope.thread("t").run(agent, TASK)
    assert reads == dict.fromkeys(range(12), 1)
    assert "<notebook>" in text_of(model.prompts[-1])


@pytest.mark.parametrize("way", ["run", "arun"])
async def test_callbacks_and_tags_reach_every_call_and_compactions_are_traced(memory, scope, way):
    class Trace(BaseCallbackHandler):
        def __init__(self):
            self.seen = Counter()

        def on_chat_model_start(self, *_, tags, **__):
            self.seen["chat"] += "mine" in tags

        def on_tool_start(self, *_, tags, **__):
            self.seen["tool"] += "mine" in tags

        def on_chain_start(self, *_, tags, name=None, **__):
            self.seen[name] += "mine" in tags

    trace, model, summarizer = Trace(), worker(writes_every=2), ScriptedModel(lambda _: "GIST")
    agent = built_in(memory, model, [reader(400, Counter())], compact_at=3_000, summarizer=summarizer)
    state = getattr(scope.thread("t"), way)(agent, TASK, config={"callbacks": [trace], "tags": ["mine"]})
    state = await state if way == "arun" else state
    assert trace.seen["chat"] == len(model.prompts) + len(summarizer.prompts)
    assert trace.seen["tool"] == len(results(scope.thread("t").messages()))
    assert trace.seen["cuaderno.compaction"] == state["notebook"]["view"]["compactions"] > 0


STEP = st.tuples(
    st.sampled_from(["ask", "answer", "read", "write_notes"]), st.integers(1, 3), st.integers(1, 900)
)


@given(st.lists(STEP, max_size=25), st.integers(1_200, 4_000))
def test_what_is_kept_fits_and_holds_together(steps, room):
    messages = [HumanMessage("start", id="start")]
    for n, (kind, count, size) in enumerate(steps):
        text = ("字" if count == 2 else "word") * (size if kind != "ask" else size // 4 + 1)
        if kind in ("ask", "answer"):
            messages.append((HumanMessage if kind == "ask" else AIMessage)(text, id=f"m{n}"))
            continue
        calls = [{"name": kind, "args": {"text": text}, "id": f"c{n}.{k}"} for k in range(count)]
        messages.append(AIMessage("", tool_calls=calls, id=f"m{n}"))
        messages += [ToolMessage(text, tool_call_id=c["id"], name=kind, id=f"r{c['id']}") for c in calls]
    result = compact(messages, {}, room=room, limit=room + 500)
    assert_calls_answered(result.kept)
    assert result.kept == [message for message in messages if message in result.kept]
    assert sizes.of_messages(sizes.clip(m, result.clips.get(m.id)) for m in result.kept) <= room
    question = [message for message in messages if isinstance(message, HumanMessage)][-1]
    assert question in result.kept
    assert question.id not in result.clips
