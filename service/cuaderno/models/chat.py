"""A user's chat model, by its name."""

from typing import TYPE_CHECKING, Any

from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_EXTRAS = ("openai", "anthropic")


def named(name: str, *, once_within: float | None = None) -> "BaseChatModel":
    """`name` is `provider:model`, as LangChain's `init_chat_model` takes it.

    With `once_within`, OpenAI's and Anthropic's clients make one request a call, and wait that many seconds.
    """
    from langchain.chat_models import init_chat_model

    provider = name.partition(":")[0]
    limits: dict[str, Any] = {"timeout": once_within, "max_retries": 0} if once_within else {}
    try:
        model: BaseChatModel = init_chat_model(name, **(limits if provider in _EXTRAS else {}))
        return model
    except Exception as error:  # A missing package, an unknown provider, or a provider's error for no key.
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, ImportError) and provider in _EXTRAS:
            cause = f"Its client is missing: pip install 'cuaderno[{provider}]'"
        elif not isinstance(error, ImportError) and provider not in _EXTRAS:
            cause = f"It should read provider:name. {cause}"
        raise InvalidInput(f"Can't use the model {name!r}. {cause}") from error
