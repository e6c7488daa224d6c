"""Chat completions, as OpenAI serves them, or vLLM or llama.cpp with a strict chat template."""

import itertools
import json

from tests.support.providers.context import (
    NAME,
    Context,
    Part,
    Refused,
    check_tools,
    need,
    new_id,
    output_tokens,
    result,
)


def _content(role, content):
    if not isinstance(content, list):
        return [Part(role, "text", content)] if content else []
    parts = []
    for block in content:
        if block["type"] == "text":
            parts.append(Part(role, "text", block["text"]))
            continue
        need(block["type"] in ("image_url", "input_audio", "file"), f"Invalid value: '{block['type']}'")
        need(role == "user", "Images and files are only allowed for messages with role 'user'")
        parts.append(Part.file(role, block.get("file", {}).get("file_data", "")))
    return parts


def _parts(message):
    role = "system" if message["role"] == "developer" else message["role"]
    content = _content(role, message.get("content"))
    if role == "tool":
        return result(message["tool_call_id"], content)
    return content + [
        Part("assistant", "call", call["function"]["arguments"], call["id"], call["function"]["name"])
        for call in message.get("tool_calls", [])
    ]


def _check_messages(messages):
    waiting = set()
    for message in messages:
        need(message.keys() <= {"role", "content", "name", "tool_calls", "tool_call_id"}, "unknown parameter")
        need(NAME.fullmatch(message.get("name", "x")), "invalid name")
        need(message.get("content") is not None or message.get("tool_calls"), "content is required")
        if message["role"] == "tool":
            need(message["tool_call_id"] in waiting, "a tool message must answer a preceding call")
            waiting.remove(message["tool_call_id"])
            continue
        need(not waiting, "each tool call needs a tool message")
        need(message.get("tool_calls") != [], "tool_calls can't be empty")
        waiting = {call["id"] for call in message.get("tool_calls", [])}
        need(all(len(id) <= 40 for id in waiting), "call id too long")
    need(not waiting, "each tool call needs a tool message")


def _check_strict_order(messages):
    """The rules of Mistral's API and of its chat templates together."""
    for before, role in itertools.pairwise(message["role"] for message in messages):
        is_wrong = role == "system" or (before, role) in {("tool", "user"), ("system", "assistant")}
        need(not is_wrong, f"Unexpected role '{role}' after role '{before}'")
    need(messages[-1]["role"] in ("user", "tool"), "Expected last role User or Tool for serving")
    spoken = [m for m in messages if m["role"] in ("user", "assistant") and not m.get("tool_calls")]
    need(
        all(m["role"] == role for m, role in zip(spoken, itertools.cycle(["user", "assistant"]))),
        "After the optional system message, conversation roles must alternate "
        "user/assistant/user/assistant/...",
    )
    need(
        all(m["content"] for m in spoken if m["role"] == "assistant"),
        "Assistant message must have either content or tool_calls, but not none.",
    )


class Completions:
    def __init__(self, server, body, headers):
        self.server, self.body = server, body
        functions = [tool["function"] for tool in body.get("tools", [])]
        check_tools([(function["name"], function["parameters"]) for function in functions])
        need(all(len(function["description"]) <= 1024 for function in functions), "description too long")
        _check_messages(body["messages"])
        if server.strict_order:
            _check_strict_order(body["messages"])
        parts = [part for message in body["messages"] for part in _parts(message)]
        self.context = Context(functions, parts, server.token_factor)

    def overflow(self, tokens, window):
        stated = f"This model's maximum context length is {window} tokens. However,"
        return {
            "openai": Refused(
                f"{stated} your messages resulted in {tokens} tokens. Please reduce the length of "
                "the messages.",
                code="context_length_exceeded",
                param="messages",
            ),
            # It stops counting at the first token too many.
            "vllm": Refused(
                f"{stated} you requested 0 output tokens and your prompt contains at least {window + 1} "
                f"input tokens, for a total of at least {window + 1} tokens. Please reduce the length of the "
                "input prompt or the number of requested output tokens.",
                type="BadRequestError",
                code=400,
            ),
            "llama.cpp": Refused(
                f"request ({tokens} tokens) exceeds the available context size ({window} tokens), "
                "try increasing it",
                type="exceed_context_size_error",
                code=400,
                n_prompt_tokens=tokens,
                n_ctx=window,
            ),
        }[self.server.dialect]

    def answer(self, reply, cached):
        message = {"role": "assistant", "content": reply.text or None}
        if reply.thinking:  # As the servers of open models give it.
            message["content"] = f"<think>\n{reply.thinking}\n</think>\n{reply.text}"
        if reply.calls:
            message["tool_calls"] = [
                {
                    "id": c["id"],
                    "type": "function",
                    "function": {"name": c["name"], "arguments": json.dumps(c["args"])},
                }
                for c in reply.calls
            ]
        finish = "length" if reply.cut_off else "tool_calls" if reply.calls else "stop"
        read, written = self.context.tokens, output_tokens(reply, self.context.factor)
        return {
            "id": new_id("chatcmpl"),
            "object": "chat.completion",
            "created": 0,
            "model": self.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": read,
                "prompt_tokens_details": {"cached_tokens": cached},
                "completion_tokens": written,
                "total_tokens": read + written,
            },
        }

    def events(self, answer):
        chunk, [choice] = answer | {"object": "chat.completion.chunk", "usage": None}, answer["choices"]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            call["index"] = index
        yield chunk | {"choices": [{"index": 0, "delta": choice["message"]}]}
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        if self.body.get("stream_options", {}).get("include_usage"):
            yield chunk | {"choices": [], "usage": answer["usage"]}
        yield "[DONE]"
