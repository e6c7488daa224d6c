"""The calls of a `Scope` that concern its learnings."""

from datetime import date, datetime

from cuaderno.core.labels import Actor
from cuaderno.core.twins import twin
from cuaderno.learnings.learning import Learning
from cuaderno.learnings.service import Learnings


class LearningCalls:
    def __init__(self, actor: Actor, learnings: Learnings) -> None:
        self._actor = actor
        self._learnings = learnings

    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        subject: str | None = None,
        topic: str | None = None,
        verdict: str | None = None,
        thread: str | None = None,
        at: datetime | date | str | None = None,
    ) -> Learning:
        """Keep `text` as it is, and return the new learning or the one that it repeats."""
        return self._learnings.remember(
            self._actor, text, kind=kind, subject=subject, topic=topic, verdict=verdict, thread=thread, at=at
        )

    def recall(
        self, query: str, *, limit: int = 10, kind: str | None = None, max_tokens: int | None = None
    ) -> list[Learning]:
        """The learnings of this scope and its ancestors that best answer `query`, best first."""
        return self._learnings.recall(self._actor, query, limit=limit, kind=kind, max_tokens=max_tokens)

    def learnings(self, kind: str | None = None) -> list[Learning]:
        """This scope's own learnings, replaced ones aside."""
        return self._learnings.own(self._actor, kind)

    def history(self, id: str) -> list[Learning]:
        """A learning's versions, oldest first."""
        return self._learnings.history(self._actor, id)

    aremember = twin(remember)
    arecall = twin(recall)
    alearnings = twin(learnings)
    ahistory = twin(history)
