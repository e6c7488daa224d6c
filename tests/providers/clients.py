"""The real clients, in each way that they talk to a provider."""

from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

_RESPONSES = {"model": "gpt-5.4", "use_responses_api": True, "reasoning": {"effort": "low"}}
_CLIENTS = {
    "claude": (
        ChatAnthropic,
        {"model": "claude-opus-5-5", "thinking": {"type": "adaptive"}, "max_tokens": 1024},
    ),
    "chat": (ChatOpenAI, {"model": "gpt-4o"}),
    "strict": (ChatOpenAI, {"model": "mistral-small"}),
    "responses": (ChatOpenAI, _RESPONSES),
    "chained": (ChatOpenAI, _RESPONSES | {"use_previous_response_id": True}),
}
ALL = list(_CLIENTS)


def client(server, name, **options):
    if name == "strict":
        server.strict_order = True
    make, settings = _CLIENTS[name]
    return make(**{"max_retries": 0, **settings, **options})
