"""A long task, reading a book, and a model that does it from nothing but what it is sent."""

import itertools
import re

from langchain_core.tools import tool

from cuaderno.testing import call
from tests.support.agents import built_in, hand_built

SYSTEM = "You read books."
LIMIT = 5_000
BUILDERS = {"middleware": built_in, "node": hand_built}
DECISION = "skip the footnotes"
"""A person's edit of the notebook, which the model keeps once it has seen it."""


def page_text(page):
    """About 500 tokens."""
    return f"Text of page {page}. " + "It was a dark and stormy night at sea. " * 50


def book(content=page_text):
    @tool
    def read(page: int):
        """Read a page of the book."""
        return content(page)

    return read


def _highest(pattern, text):
    return max(map(int, re.findall(pattern, text)), default=0)


def reader(context):
    """Does "Read up to page N", and writes its notes every third page."""
    goal = _highest(r"Read up to page (\d+)", context.text)
    noted = _highest(r"last page read: (\d+)", context.text)
    done = max(noted, _highest(r"Text of page (\d+)", context.text))
    if done >= noted + 3:
        decisions = f"\n## Decisions\n- {DECISION}" if DECISION in context.text else ""
        return call("write_notes", content=f"## This task\n- last page read: {done}{decisions}")
    return call("read", page=done + 1) if done < goal else f"I have read {done} pages."


def reading_agent(memory, model, builder="middleware", content=page_text, **options):
    return BUILDERS[builder](memory, model, [book(content)], system_prompt=SYSTEM, **options)


def read_to(thread, agent, page, **options):
    state = thread.run(agent, f"Read up to page {page}", **options)
    assert state["messages"][-1].text == f"I have read {page} pages."


def assert_each_page_read_once(thread, last):
    calls = [c for message in thread.messages() for c in getattr(message, "tool_calls", [])]
    assert [c["args"]["page"] for c in calls if c["name"] == "read"] == list(range(1, last + 1))


def compactions(contexts):
    """The requests that don't extend the one before. Each must have made room, by giving up a result."""
    found = []
    for before, after in itertools.pairwise(contexts):
        if not after.extends(before):
            pages = set(re.findall(r"Text of page \d+\.", before.text))
            lost = any(page not in after.text for page in pages)
            assert lost or after.tokens < before.tokens, "The prefix changed, and nothing was compacted."
            found.append(after)
    return found
