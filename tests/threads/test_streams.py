import asyncio
import gc

import pytest

from cuaderno import InvalidInput, ThreadBusy
from tests.support.agents import contents, echo


def test_a_busy_thread_is_refused_before_any_chunk_is_asked_for(memory, scope):
    agent, _ = echo(memory)
    first = scope.thread("t").stream(agent, "one")
    with pytest.raises(ThreadBusy):
        scope.thread("t").stream(agent, "two")
    assert len(list(first)) == 1
    assert contents(scope.thread("t").messages()) == ["one", "echo one"]


async def test_an_awaited_stream_is_refused_before_any_chunk_is_asked_for(memory, scope):
    agent, _ = echo(memory)
    first = await scope.thread("t").astream(agent, "one")
    with pytest.raises(ThreadBusy):
        await scope.thread("t").astream(agent, "two")
    with pytest.raises(ThreadBusy):
        await anext(scope.thread("t").astream(agent, "two"))
    assert len([chunk async for chunk in first]) == 1
    assert contents(await scope.thread("t").amessages()) == ["one", "echo one"]


async def test_a_stream_that_nobody_reads_gives_the_thread_back(memory, scope):
    agent, _ = echo(memory)
    scope.thread("sync").stream(agent, "one")
    await scope.thread("async").astream(agent, "one")
    gc.collect()
    async with asyncio.timeout(20):
        while await scope.thread("async").astatus() == "running":
            await asyncio.sleep(0.01)
    for name in ("sync", "async"):
        assert contents(scope.thread(name).run(agent)["messages"]) == ["one", "echo one"]


async def test_the_second_version_of_chunks_also_for_a_retry(memory, scope):
    agent, model = echo(memory)
    options = {"version": "v2", "stream_mode": "values", "request_id": "r"}
    live = [chunk async for chunk in scope.thread("t").astream(agent, "one", **options)]
    [again] = scope.thread("t").stream(agent, "one", **options)
    assert again == live[-1]
    assert (again["type"], contents(again["data"]["messages"])) == ("values", ["one", "echo one"])
    assert len(model.prompts) == 1
    with pytest.raises(InvalidInput, match="version"):
        scope.thread("t").stream(agent, "two", version="v9")
