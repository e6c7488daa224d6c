"""Find, download and load a model as sentence-transformers publishes it, with useful errors."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cuaderno.core.errors import ModelError
from cuaderno.models.runtime import Kind

log = logging.getLogger(__name__)
_MUST_HOLD = "The folder must hold a model that sentence-transformers saved."
_OWNERS = {"SentenceTransformer": "sentence-transformers", "CrossEncoder": "cross-encoder"}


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
    if not (on_disk := is_folder or _is_downloaded(kind, name)):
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
                    f"Can't load the {purpose} from {name}: {reason(error)} {_MUST_HOLD}"
                ) from error
        log.info("Downloading the %s %s from Hugging Face (once)", purpose, name)
        try:
            return build(offline=False)
        except Exception as error:
            raise _undownloadable(name, purpose, error) from error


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


# Whether a model could be loaded, found out without torch and without its weights


def whereabouts(name: str) -> str:
    """Say where the embedder is, or raise `ModelError`."""
    check_the_folder(name, "embedder")
    check_the_install(name, "embedder")
    if Path(name).is_dir():
        return "a folder"
    if _is_downloaded("SentenceTransformer", name):
        return "downloaded"
    check_the_hub("SentenceTransformer", name, "embedder")
    return "not here yet; its first use downloads it"


def check_the_folder(name: str, purpose: str) -> None:
    """Raise `ModelError` if the name is a path that holds no model."""
    if Path(name).is_dir():
        if not any(Path(name).glob("*.json")):
            raise ModelError(f"Can't load the {purpose} from {name}. {_MUST_HOLD}")
    elif Path(name).is_absolute() or name.startswith("."):
        raise ModelError(f"Can't load the {purpose}: there is no folder {name}.")


def check_the_install(name: str, purpose: str) -> None:
    """Raise `ModelError` in the slim install, which lacks the libraries of local models."""
    if not all(map(find_spec, ("sentence_transformers", "onnxruntime"))):
        hosted = ", or name a hosted one in CUADERNO_EMBEDDER as provider:name" * (purpose == "embedder")
        raise ModelError(
            f"Can't load the {purpose} {name}: this install has no sentence-transformers or no onnxruntime, "
            f"which local models need. Install Cuaderno in full{hosted}."
        )


def snapshot(kind: Kind, name: str) -> Path | None:
    """The cached revision that sentence-transformers would load. The folder is named for its commit."""
    from huggingface_hub.constants import HF_HUB_CACHE

    cache = Path(os.environ.get("SENTENCE_TRANSFORMERS_HOME", HF_HUB_CACHE))
    for each in _full_names(kind, name):
        model = cache / f"models/{each}".replace("/", "--")
        if (reference := model / "refs" / "main").is_file():
            return model / "snapshots" / reference.read_text().strip()
    return None


def _is_downloaded(kind: Kind, name: str) -> bool:
    """Whether Hugging Face's cache has all of the model.

    transformers downloads no modules.json. Offline, an embedder without it would get mean pooling.
    """
    if (files := snapshot(kind, name)) is None:
        return False
    not_on_the_hub = files.parents[1] / ".no_exist" / files.name
    return kind == "CrossEncoder" or any((each / "modules.json").exists() for each in (files, not_on_the_hub))


def check_the_hub(kind: Kind, name: str, purpose: str) -> None:
    """Raise `ModelError` if Hugging Face has no such model, or can't be reached."""
    import huggingface_hub

    errors = []
    for each in _full_names(kind, name):
        try:
            huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(each, "config.json"))
            return
        except huggingface_hub.errors.EntryNotFoundError:
            return
        except Exception as error:  # noqa: BLE001 - the hub's errors and its client's share no base class.
            errors.append(error)
    raise _undownloadable(name, purpose, errors[0]) from errors[0]


def _undownloadable(name: str, purpose: str, error: Exception) -> ModelError:
    return ModelError(
        f"Can't download the {purpose} {name}: {reason(error)} Check the name and the network, "
        "or download the model elsewhere and give its folder in place of the name."
    )


def reason(error: Exception) -> str:
    """The first line of an error's message, as a sentence."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def _full_names(kind: Kind, name: str) -> list[str]:
    """The names to try on the hub. sentence-transformers adds an owner, except for a few old models."""
    return [name] if "/" in name else [f"{_OWNERS[kind]}/{name}", name]
