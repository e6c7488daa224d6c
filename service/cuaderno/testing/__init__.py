"""What you need to test your own agents against Cuaderno."""

from cuaderno.testing.embedder import FakeEmbedder

__all__ = ["FakeEmbedder"]
