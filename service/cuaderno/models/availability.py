"""Whether a model could be loaded, found out without torch and without its weights."""

import os
from importlib.util import find_spec
from pathlib import Path

from cuaderno.core.errors import ModelError
from cuaderno.models.runtime import Kind

MUST_HOLD = "The folder must hold a model that sentence-transformers saved."
_OWNERS = {"SentenceTransformer": "sentence-transformers", "CrossEncoder": "cross-encoder"}


def whereabouts(name: str) -> str:
    """Say where the embedder is, or raise `ModelError`."""
    check_the_folder(name, "embedder")
    check_the_install(name, "embedder")
    if Path(name).is_dir():
        return "a folder"
    if downloaded("SentenceTransformer", name):
        return "downloaded"
    check_the_hub("SentenceTransformer", name, "embedder")
    return "not here yet; its first use downloads it"


def check_the_folder(name: str, purpose: str) -> None:
    """Raises for a path that holds no model."""
    if Path(name).is_dir():
        if not any(Path(name).glob("*.json")):
            raise ModelError(f"Can't load the {purpose} from {name}. {MUST_HOLD}")
    elif Path(name).is_absolute() or name.startswith("."):
        raise ModelError(f"Can't load the {purpose}: there is no folder {name}.")


def check_the_install(name: str, purpose: str) -> None:
    """Raises in the slim install."""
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


def downloaded(kind: Kind, name: str) -> bool:
    """transformers downloads no modules.json. Offline, an embedder without it would get mean pooling."""
    if (files := snapshot(kind, name)) is None:
        return False
    not_on_the_hub = files.parents[1] / ".no_exist" / files.name
    return kind == "CrossEncoder" or any((each / "modules.json").exists() for each in (files, not_on_the_hub))


def check_the_hub(kind: Kind, name: str, purpose: str) -> None:
    """Raises for a wrong name or a missing network."""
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
    raise undownloadable(name, purpose, errors[0]) from errors[0]


def undownloadable(name: str, purpose: str, error: Exception) -> ModelError:
    return ModelError(
        f"Can't download the {purpose} {name}: {reason(error)} Check the name and the network, "
        "or download the model elsewhere and give its folder in place of the name."
    )


def reason(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def _full_names(kind: Kind, name: str) -> list[str]:
    """sentence-transformers puts an owner before a short name, except for a few old models."""
    return [name] if "/" in name else [f"{_OWNERS[kind]}/{name}", name]
