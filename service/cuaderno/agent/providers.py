"""What models' providers demand of a request, and what their refusals and their usage figures say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.texts import Texts

_REASONING = {"thinking", "redacted_thinking", "reasoning"}
_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|exceeds? (?:the )?(?:available )?context"
    r"|prompt is too long"
)
_WINDOW = re.compile(
    r"(?:maximum context length is|configured limit of|context size \(|\d (?:tokens )?>) ?(\d{3,})"
)
_STALE = re.compile(
    r"Invalid `(?:signature|data)` in `(?:redacted_)?thinking`|previous_response_not_found"
    r"|Item with id '\w+' not found|was provided without its required"
)


@dataclass(frozen=True)
class ModelTraits:
    """What a chat model, with or without its tools bound, says of itself."""

    name: str
    window: int | None
    answer: int | None
    """The most tokens that it was told to write."""
    joins_roles: bool
    """Anthropic's client joins the neighbouring messages of users and tools itself."""
    chains: bool
    """Whether the client sends only what follows the last answer, and the provider adds the rest."""

    @classmethod
    def of(cls, model: object) -> "ModelTraits":
        model = getattr(model, "bound", model)
        kind, profile = str(getattr(model, "_llm_type", "")), getattr(model, "profile", None) or {}
        name = getattr(model, "model_name", None) or getattr(model, "model", None) or kind
        answer = getattr(model, "max_tokens", None)
        chains = bool(getattr(model, "use_previous_response_id", False))
        return cls(str(name), profile.get("max_input_tokens"), answer, "anthropic" in kind, chains)

    def room(self, window: int) -> int:
        """What a request may take of a window, which has to hold the answer too."""
        return window - min(max(self.answer or 0, window // 8), window // 4)


def is_overflow(error: Exception) -> bool:
    """Whether the request was too long. LangChain misses OpenAI's own refusal, vLLM's and llama.cpp's."""
    return isinstance(error, ContextOverflowError) or bool(_OVERFLOW.search(_said(error)))


def stated_window(error: Exception) -> int | None:
    found = _WINDOW.search(str(error))
    return int(found[1]) if found else None


def is_stale(error: Exception) -> bool:
    """Whether the request was refused for what `unbound` takes off."""
    return bool(_STALE.search(_said(error)))


def _said(error: Exception) -> str:
    is_refusal = getattr(error, "status_code", None) or getattr(error, "code", None)
    return f"{getattr(error, 'code', '')} {error}" if is_refusal else ""


def is_signed(message: BaseMessage) -> bool:
    """Whether it has reasoning that Anthropic accepts only after the very prefix that it first had."""
    is_anthropics = message.response_metadata.get("model_provider") == "anthropic"
    return is_anthropics and any(map(_is_reasoning, _blocks(message)))


def unbound(message: AIMessage) -> AIMessage:
    """An answer without what ties it to its request: reasoning, OpenAI's ids, and usage."""
    metadata, blocks = message.response_metadata, _blocks(message)
    is_stored = str(metadata.get("id")).startswith("resp_")
    update: dict[str, Any] = {"usage_metadata": None}
    if not is_stored and not any(map(_is_reasoning, blocks)):
        return message.model_copy(update=update) if message.usage_metadata else message
    kept = [block for block in blocks if not _is_reasoning(block)]
    if is_stored:  # OpenAI refuses an item whose id it knows without the reasoning that came with it.
        kept = [_without_item_id(block) for block in kept if block.get("type") != "function_call"]
        extras = {k: v for k, v in message.additional_kwargs.items() if k != "reasoning" and k[:2] != "__"}
        update |= {
            "response_metadata": {key: value for key, value in metadata.items() if key != "id"},
            "additional_kwargs": extras,
            "id": None if str(message.id).startswith("msg_") else message.id,
        }
    if blocks:
        update["content"] = kept or ("" if message.tool_calls else "…")
    return message.model_copy(update=update)


def _blocks(message: BaseMessage) -> list[dict[str, Any]]:
    content = message.content if isinstance(message.content, list) else []
    return [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]


def _is_reasoning(block: dict[str, Any]) -> bool:
    inner = block.get("value", {}) if block.get("type") == "non_standard" else block
    return inner.get("type") in _REASONING


def _without_item_id(block: dict[str, Any]) -> dict[str, Any]:
    dropped = {"text": "id", "tool_call": "extras"}.get(block.get("type", ""))
    return {key: value for key, value in block.items() if key != dropped}


def in_order(shown: Sequence[BaseMessage | str], model: ModelTraits, texts: Texts) -> list[BaseMessage]:
    """Messages and our own texts, in an order of roles that strict chat templates take.

    The assistant says a word where a user's message would follow a user's or a tool's. Our texts could go
    inside those instead, but would then pass for the user's words, or for a tool's.
    """
    ordered: list[BaseMessage] = []
    for before, each in zip([None, *shown], shown, strict=False):
        if isinstance(before, str) and isinstance(each, str):
            each = f"{ordered.pop().content}\n\n{each}"
        elif isinstance(each, str | HumanMessage) and not model.joins_roles:
            if isinstance(before, HumanMessage):
                ordered.append(AIMessage(texts.go_on))
            elif isinstance(before, str | ToolMessage):
                ordered.append(AIMessage(texts.noted))
        ordered.append(HumanMessage(each) if isinstance(each, str) else each)
    return ordered


def measured(messages: Sequence[BaseMessage], overhead: int) -> tuple[int, int]:
    """A request's tokens as we estimate them, and as the latest usage suggests, if more."""
    each = [sizes.of_message(message) for message in messages]
    estimate = overhead + sum(each)
    used = (at for at in reversed(range(len(messages))) if getattr(messages[at], "usage_metadata", None))
    at = next(used, len(messages))
    answer = messages[at] if at < len(messages) else None
    if not isinstance(answer, AIMessage) or not answer.usage_metadata:
        return estimate, estimate
    if any(re.match("server_tool|web_search", block.get("type", "")) for block in _blocks(answer)):
        return estimate, estimate  # Its usage is the sum of several requests.
    usage = answer.usage_metadata
    density = min(max(usage["input_tokens"] / max(overhead + sum(each[:at]), 1), 1), 2)
    is_resent = any(map(_is_reasoning, _blocks(answer)))
    hidden = 0 if is_resent else usage.get("output_token_details", {}).get("reasoning") or 0
    reported = usage["input_tokens"] + usage["output_tokens"] - hidden + density * sum(each[at + 1 :])
    return estimate, max(estimate, int(reported))
