"""What you need to test your own agents against Cuaderno."""

from cuaderno.testing.crashes import Crash, crash_at_step
from cuaderno.testing.embedder import FakeEmbedder
from cuaderno.testing.memory import throwaway_memory
from cuaderno.testing.model import ScriptedModel, call

__all__ = ["Crash", "FakeEmbedder", "ScriptedModel", "call", "crash_at_step", "throwaway_memory"]
