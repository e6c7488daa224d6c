"""Load a sentence-transformers model: from disk when it is there, quietly, and with a useful error."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cuaderno.core.errors import ModelError
from cuaderno.models.availability import MUST_HOLD, check_the_hub, downloaded, reason, undownloadable
from cuaderno.models.runtime import Kind

log = logging.getLogger(__name__)

# Loading swaps process-wide settings of torch and transformers, so models load one at a time.
_loading = threading.Lock()
_forked_from_torch = False


def _after_a_fork() -> None:
    global _loading, _forked_from_torch
    _loading, _forked_from_torch = threading.Lock(), "torch" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_a_fork)


def load(kind: Kind, name: str, purpose: str) -> Any:
    """The model in float32. `name` is a Hugging Face name or a folder; `purpose` is for messages."""
    is_folder = Path(name).is_dir()
    if not (on_disk := is_folder or downloaded(kind, name)):
        check_the_hub(kind, name, purpose)
    with _loading, _quietly():
        import sentence_transformers
        import torch

        if _forked_from_torch:  # OpenMP would wait for the parent's threads.
            torch.set_num_threads(1)

        def build(*, offline: bool) -> Any:
            # Half precision, which many models are saved in, is several times slower on a CPU.
            model = getattr(sentence_transformers, kind)(
                name, device="cpu", local_files_only=offline, model_kwargs={"dtype": "float32"}
            )
            # Without its files a tokeniser loads all the same, and reads every word as unknown.
            words = getattr(model.config, "vocab_size", 0)
            if words and len(model.tokenizer.get_vocab()) < words / 2:
                raise FileNotFoundError("Its tokeniser's vocabulary is missing.")
            return model

        try:
            if on_disk:
                return build(offline=True)
        except Exception as error:  # The loaders' errors share no base class.
            if is_folder:
                raise ModelError(
                    f"Can't load the {purpose} from {name}: {reason(error)} {MUST_HOLD}"
                ) from error
        log.info("Downloading the %s %s from Hugging Face (once)", purpose, name)
        try:
            return build(offline=False)
        except Exception as error:
            raise undownloadable(name, purpose, error) from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide transformers' bar for reading weights and its reports. The hub's download bar stays."""
    from transformers.utils import logging as reporting

    def hidden(bar: Any, args: Any, options: dict[str, Any]) -> Any:
        return bar(*args, **options | {"disable": True})

    verbosity, hook = reporting.get_verbosity(), reporting.set_tqdm_hook(hidden)
    reporting.set_verbosity(logging.ERROR)
    try:
        yield
    finally:
        reporting.set_verbosity(verbosity)
        reporting.set_tqdm_hook(hook)
