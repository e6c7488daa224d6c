"""Whether a model could be loaded, found out without torch and without its weights."""

from pathlib import Path

from cuaderno.core.errors import ModelError


def whereabouts(name: str) -> str:
    """Say where the model is, or raise `ModelError`."""
    import huggingface_hub

    if Path(name).expanduser().joinpath("config.json").exists():
        return "a folder"
    try:
        if isinstance(huggingface_hub.try_to_load_from_cache(name, "config.json"), str):
            return "downloaded"
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(name, "config.json"), timeout=10)
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise ModelError(
            f"{name} is neither a model's folder nor to be had from Hugging Face ({type(error).__name__}). "
            "Check CUADERNO_EMBEDDER and the network."
        ) from error
    return "not here yet; its first use downloads it"
