"""A user's chat model, by its name."""

from typing import TYPE_CHECKING

from cuaderno.core.errors import InvalidInput

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_EXTRAS = ("openai", "anthropic")


def named(name: str) -> "BaseChatModel":
    """`name` is `provider:model`, as LangChain's `init_chat_model` takes it."""
    from langchain.chat_models import init_chat_model

    try:
        return init_chat_model(name)
    except Exception as error:  # A missing package, an unknown provider, or a provider's error for no key.
        provider, cause = name.partition(":")[0], str(error).strip().partition("\n")[0]
        if isinstance(error, ImportError) and provider in _EXTRAS:
            cause = f"Its client is missing: pip install 'cuaderno[{provider}]'"
        elif not isinstance(error, ImportError) and provider not in _EXTRAS:
            cause = f"It should read provider:name. {cause}"
        raise InvalidInput(f"Can't use the model {name!r}. {cause}") from error
