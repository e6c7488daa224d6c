"""What the tests of the judge share."""

import re
from contextlib import contextmanager

import pytest

from cuaderno import Cuaderno
from cuaderno.testing import FakeEmbedder

OPENAI, ANTHROPIC = "openai:gpt-4o", "anthropic:claude-sonnet-4-5"
either = pytest.mark.parametrize("name", [OPENAI, ANTHROPIC])

CHAT = [
    {"role": "user", "content": "Loki keeps our logs for 30 days. Always answer me in Spanish."},
    {"role": "assistant", "content": "Entendido."},
]
FACT, WISH = "log retention in Loki: 30 days", "language: always answer in Spanish"
NOTEBOOK = f"""\
## Goal
Set up logging
## Facts
- {FACT}
## Preferences
- {WISH} (said: "Always answer me in Spanish")"""


@contextmanager
def judged_scope(url, judge):
    with Cuaderno(url, embedder=FakeEmbedder(), judge=judge) as memory:
        yield memory.scope("acme", "ana@example.com")


def chat(scope, name="chat", messages=CHAT):
    thread = scope.thread(name)
    thread.record(messages)
    return thread


def id_in(prompt, text):
    """The id that the judge was shown for a learning."""
    return re.search(rf"(#\w+)\] {re.escape(text)}", prompt)[1]


def prompts(server):
    return [body["messages"][-1]["content"] for body in server.requests]


def texts(learnings):
    return sorted(each.text for each in learnings)
