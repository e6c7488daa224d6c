"""Local models that read two texts together: the NLI model and rerankers.

The NLI (natural-language inference) model tells whether one statement follows from another, or contradicts
it.
"""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.text import storable
from cuaderno.core.twins import aside
from cuaderno.models import local
from cuaderno.models.embedder import Embedder
from cuaderno.models.runtime import LocalModel

log = logging.getLogger(__name__)

_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_RETRY_SECONDS = 300
_REMEMBERED = 20_000


@dataclass(frozen=True)
class Inference:
    """The probabilities that a hypothesis follows from a premise, and that it contradicts it."""

    follows: float
    contradicts: float


class Nli:
    """The NLI model, which loads on first use and remembers its answers. Safe to share between threads."""

    def __init__(self, name: str = _NLI_MODEL) -> None:
        self._name = name
        self._model: LocalModel | None = None
        self._answers: dict[bytes, Inference] = {}
        self._inherited: list[LocalModel | None] = []
        self.start_afresh()

    def start_afresh(self) -> None:
        """Let go of the model and the locks, which a fork copies as they are.

        The old model is never freed, since even that could wait for a lock.
        """
        self._inherited.append(self._model)
        self._lock = threading.Lock()
        self._passes = threading.Semaphore(2)  # A long pair takes 100 MB while it runs.
        self._model, self._retry_at = None, 0.0

    def infer(self, premise: str, hypothesis: str) -> Inference | None:
        """How the hypothesis stands to the premise. None while the model can't be loaded."""
        pair = storable(premise), storable(hypothesis)
        key = hashlib.sha256("\0".join(pair).encode()).digest()
        if known := self._answers.get(key):
            return known
        if (model := self._model or self._loaded()) is None:
            return None
        with self._passes:
            [logits] = model.run("pair", [pair])
        odds = np.exp(logits - logits.max())
        chances = dict(zip(map(str.lower, model.labels), (odds / odds.sum()).tolist(), strict=True))
        if len(self._answers) >= _REMEMBERED:
            self._answers.clear()
        self._answers[key] = answer = Inference(chances["entailment"], chances["contradiction"])
        return answer

    def _loaded(self) -> LocalModel | None:
        with aside(), self._lock:  # The first time, it is downloaded.
            if self._model is None and time.monotonic() >= self._retry_at:
                try:
                    self._model = local.load("CrossEncoder", self._name, "NLI model")
                except ModelError as error:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    log.warning(
                        "%s Until it loads, learnings that it would compare are kept side by side.", error
                    )
            return self._model


class _Off(Nli):
    def infer(self, premise: str, hypothesis: str) -> None:
        return None


def nli_beside(embedder: Embedder) -> Nli:
    """The NLI model to ask where this embedder is used. If NLI is off there, it never has an answer."""
    return shared_nli if embedder.with_nli else _off


_off = _Off()
shared_nli = Nli()
"""One for the process, however many Cuadernos it opens, since the weights are large."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=shared_nli.start_afresh)


class Reranker:
    """A cross-encoder that scores texts against a query. It loads on first use, and threads may share it."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InvalidInput(f"A reranker is a cross-encoder's name or folder, not {name!r:.60}.")
        self.name = name
        self._model = local.Lazy("CrossEncoder", name, "reranker")

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query: about -11 for not at all, and about 10 for fully."""
        if not texts:
            return []
        logits = self._model().run("pair", [(storable(query), storable(text)) for text in texts])
        if logits.shape[1] != 1:
            raise ModelError(f"{self.name} gives several scores for a pair of texts; a reranker gives one.")
        return list(logits[:, 0].tolist())
