"""Choose how a local model runs: on a GPU if there is one, else exported, else in float32."""

import logging
import threading

from cuaderno.models import availability, exports, machine, originals
from cuaderno.models.runtime import Kind, Model, Original

log = logging.getLogger(__name__)


def load(kind: Kind, name: str, purpose: str) -> Model:
    """`name` is a Hugging Face name or a folder; `purpose` is for messages."""
    availability.check_the_folder(name, purpose)
    log.debug("Loading the %s %s", purpose, name)
    if machine.has_gpu():
        return Original(kind, originals.load(kind, name, purpose, "cuda"))
    try:
        return exports.load(kind, name, purpose)
    except exports.NoExport as why:
        original = originals.load(kind, name, purpose)
        log.warning("The %s %s runs in float32, which is slower: %s.", purpose, name, str(why).rstrip("."))
        return Original(kind, original)


class Lazy:
    """Call it for the model, which loads once however many threads ask."""

    def __init__(self, kind: Kind, name: str, purpose: str) -> None:
        self._what = kind, name, purpose
        self._lock = threading.Lock()
        self._model: Model | None = None

    def __call__(self) -> Model:
        with self._lock:
            if self._model is None:
                self._model = load(*self._what)
            return self._model
