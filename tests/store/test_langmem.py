import json

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langmem import create_manage_memory_tool, create_search_memory_tool

NS = ("memories", "ana")


async def test_langmems_tools_create_update_search_and_delete(store):
    manage, search = create_manage_memory_tool(NS, store=store), create_search_memory_tool(NS, store=store)
    manage.invoke({"content": "Likes green tea"})
    await manage.ainvoke({"content": "Lives in Lisbon"})
    [hit] = json.loads(search.invoke({"query": "where does she live?", "limit": 1}))
    assert hit["value"] == {"content": "Lives in Lisbon"}

    manage.invoke({"action": "update", "id": hit["key"], "content": "Lives in Porto"})
    assert json.loads(await search.ainvoke({"query": "Porto"}))[0]["key"] == hit["key"]
    await manage.ainvoke({"action": "delete", "id": hit["key"]})
    assert [item.value["content"] for item in store.search(NS)] == ["Likes green tea"]


def test_langmems_tools_find_the_store_through_an_agent(store):
    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    call = {"name": "manage_memory", "args": {"content": "Likes green tea"}, "id": "1"}
    model = Scripted(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("Noted.")]))
    agent = create_agent(model, [create_manage_memory_tool(("memories", "{user}"))], store=store)
    agent.invoke({"messages": "I like green tea"}, {"configurable": {"user": "ana"}})
    assert [item.value for item in store.search(NS, query="tea")] == [{"content": "Likes green tea"}]
