"""Load a sentence-transformers model: from disk when it is there, quietly, and with a useful error."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cuaderno.core.errors import ModelError
from cuaderno.models.runtime import Kind

log = logging.getLogger(__name__)

MUST_HOLD = "The folder must hold a model that sentence-transformers saved."

# Loading swaps process-wide settings of torch and transformers, so models load one at a time.
_loading = threading.Lock()


def load(kind: Kind, name: str, purpose: str, device: str = "cpu") -> Any:
    """The model in float32. `name` is a Hugging Face name or a folder; `purpose` is for messages."""
    is_folder = Path(name).is_dir()
    with _loading, _quietly():
        import sentence_transformers

        def build(*, offline: bool) -> Any:
            # Half precision, which many models are saved in, is several times slower on a CPU.
            return getattr(sentence_transformers, kind)(
                name, device=device, local_files_only=offline, model_kwargs={"dtype": "float32"}
            )

        try:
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
            raise _undownloadable(name, purpose, error) from error


def check_the_hub(name: str, purpose: str) -> None:
    """Raise what `load` would for a wrong name or a missing network, without the wait for torch."""
    import huggingface_hub

    if "/" not in name:  # sentence-transformers completes such a name itself.
        return
    try:
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(name, "config.json"))
    except huggingface_hub.errors.EntryNotFoundError:
        pass
    except Exception as error:
        raise _undownloadable(name, purpose, error) from error


def _undownloadable(name: str, purpose: str, error: Exception) -> ModelError:
    return ModelError(
        f"Can't download the {purpose} {name}: {reason(error)} Check the name and the network, "
        "or download the model elsewhere and give its folder in place of the name."
    )


def reason(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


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
