"""A cross-encoder, which reads a query and a text together."""

from collections.abc import Sequence

from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.text import storable
from cuaderno.models import loading


class Reranker:
    """Safe to share between threads. Building one loads nothing."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InvalidInput(f"A reranker is a cross-encoder's name or folder, not {name!r:.60}.")
        self.name = name
        self._model = loading.Lazy("CrossEncoder", name, "reranker")

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query: about -11 for not at all, and about 10 for fully."""
        if not texts:
            return []
        logits = self._model().run("pair", [(storable(query), storable(text)) for text in texts])
        if logits.shape[1] != 1:
            raise ModelError(f"{self.name} gives several scores for a pair of texts; a reranker gives one.")
        return list(logits[:, 0].tolist())
