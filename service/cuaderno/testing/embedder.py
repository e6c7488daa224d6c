"""An embedder for tests in which meaning doesn't matter."""

import re
import zlib

import numpy as np
from langchain_core.embeddings import Embeddings

from cuaderno.core.text import normalised, storable


class FakeEmbedder(Embeddings):
    """Hashes words, so that texts are close when they share words. The same in every process."""

    def __init__(self, dimensions: int = 256) -> None:
        self.dimensions = dimensions

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self._vector(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self._vector(text)

    def _vector(self, text: str) -> list[float]:
        vector = np.zeros(self.dimensions)
        for word in set(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", normalised(storable(text)))) or {
            ""
        }:
            vector += np.random.default_rng(zlib.crc32(word.encode())).standard_normal(self.dimensions)
        return [float(value) for value in vector / np.linalg.norm(vector)]
