"""Several MCP clients on one notebook."""

import subprocess
import sys

from mcp import Client

from cuaderno.integrations.copies import NotebookCopies
from cuaderno.integrations.mcp import mcp_server

START = "## Facts\n- region: west"


async def test_two_clients_read_and_each_adds_an_entry(memory, scope):
    async def write(client, content):
        return (await client.call_tool("write_notes", {"content": content})).content[0].text

    thread = scope.thread("default")
    thread.write_notes(START)
    one, two = (Client(mcp_server(lambda: memory, lambda _: scope.labels)) for _ in range(2))
    async with one, two:
        for each in (one, two):
            await each.call_tool("read_notes")
        assert "changed from outside" not in await write(one, f"{START}\n- port: 81")
        assert "port: 81" in await write(two, f"{START}\n- cache: Redis")
        assert thread.notes() == f"{START}\n- port: 81\n- cache: Redis"
        await write(one, START)
        assert thread.notes() == f"{START}\n- cache: Redis"


def test_a_client_on_a_new_connection_gets_the_closest_copy_of_its_token():
    copies = NotebookCopies()
    copies.read(("t", "token", 1), START)
    copies.read(("t", "token", 2), f"{START}\n- port: 81")
    assert copies.base_for(("t", "another token", 3), START) is None
    assert copies.base_for(("t", "token", 3), f"{START}\n- cache: Redis") == START
    assert copies.base_for(("t", "token", 2), START) == f"{START}\n- port: 81"


def test_the_tools_are_listed_without_the_library():
    program = "import sys, cuaderno.cli.main, cuaderno.integrations.mcp; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"psycopg", "langchain_core", "langgraph"} & set(loaded)
