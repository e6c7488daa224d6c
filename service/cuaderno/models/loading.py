"""Choose how a local model runs: on a GPU if there is one, else exported, else in float32."""

import logging
import threading
from collections.abc import Mapping
from typing import Any

from cuaderno.models import availability, exports, machine, originals
from cuaderno.models.runtime import TASKS, Kind, Model, Original, Task

log = logging.getLogger(__name__)


def load(kind: Kind, name: str, purpose: str) -> Model:
    """`name` is a Hugging Face name or a folder; `purpose` is for messages."""
    availability.check_the_folder(name, purpose)
    availability.check_the_install(name, purpose)
    log.debug("Loading the %s %s", purpose, name)
    if machine.has_gpu():
        original = originals.load(kind, name, purpose)  # On the CPU, where a failure is the model's own.
        try:
            return _on_the_gpu(kind, original)
        except Exception as error:  # noqa: BLE001 - torch's errors for a device share no base class.
            why = availability.reason(error)
            log.warning("The %s %s runs on the CPU, because the GPU failed: %s", purpose, name, why)
    try:
        return exports.load(kind, name, purpose)
    except exports.NoExport as why:
        original = originals.load(kind, name, purpose)
        log.warning("The %s %s runs in float32, which is slower: %s.", purpose, name, str(why).rstrip("."))
        return Original(kind, original)


def _on_the_gpu(kind: Kind, original: Any) -> Original:
    """A GPU that torch has no kernels for takes the weights, and fails only when it runs."""
    model = Original(kind, original.to("cuda"))
    model.run(TASKS[kind][0], [("ready", "ready") if kind == "CrossEncoder" else ("ready",)])
    return model


class Lazy:
    """Call it for the model, which loads once however many threads ask."""

    def __init__(self, kind: Kind, name: str, purpose: str, prompts: Mapping[Task, str] = {}) -> None:
        self._what, self._prompts = (kind, name, purpose), prompts
        self._lock = threading.Lock()
        self._model: Model | None = None

    def __call__(self) -> Model:
        with self._lock:
            if self._model is None:
                self._model = load(*self._what)
                self._model.prompts.update(self._prompts)
            return self._model
