"""How often learnings enter a task's prompt unasked, for related briefs and for unrelated ones."""

import json
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage

from benchmarks.recall.common import print_table, throwaway_database
from cuaderno import Cuaderno


class Listener(FakeMessagesListChatModel):
    """Keeps the latest prompt."""

    prompt: str = ""

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        self.prompt = "\n".join(message.text for message in messages)
        return super()._generate(messages, *args, **options)


def main() -> None:
    data = json.loads(Path(__file__).with_name("relevance.json").read_text(encoding="utf-8"))
    texts = {text for task in data["tasks"] for text in task["learnings"]}
    with throwaway_database() as url, Cuaderno(url) as memory:
        scope = memory.scope("benchmark")
        for text in sorted(texts):
            scope.remember(text)

        def shown(brief):
            model = Listener(responses=[AIMessage("Done.")])
            agent = create_agent(model, middleware=[memory.middleware()], checkpointer=memory.checkpointer)
            scope.thread(brief).run(agent, brief)
            return {text for text in texts if text in model.prompt}

        related = [
            (shown(brief), set(task["learnings"])) for task in data["tasks"] for brief in task["briefs"]
        ]
        unrelated = [shown(brief) for brief in data["unrelated"]]
    print_table(
        ["Briefs", "Count", "Got a learning that they need", "Got any other"],
        [
            (
                "related",
                len(related),
                sum(bool(got & own) for got, own in related),
                sum(bool(got - own) for got, own in related),
            ),
            ("unrelated", len(unrelated), "", sum(map(bool, unrelated))),
        ],
    )


if __name__ == "__main__":
    main()
