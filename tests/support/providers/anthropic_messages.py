"""Anthropic's Messages API, with the rules of "Preserved thinking".

A signature holds all that is needed to check it, so a saved thread can be replayed to another server.
"""

import base64
import hashlib
import json
import re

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

BINDING = re.compile(r"claude-(?:(?:fable|mythos)-5-[1-9]|(?:opus|sonnet|haiku)-5-[5-9])")
"""The models that check a thinking block's prefix. They also think unasked."""
BETA = "thinking-binding-controls-2026-08-01"
_SEAL = {"thinking": "signature", "redacted_thinking": "data"}
_MISMATCH = (
    " The block is bound to a different conversation. Remove the block, or set "
    '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
)


def _digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _bare(block):
    """As it is compared: cache markers may move."""
    block = {key: value for key, value in block.items() if key != "cache_control"}
    if block.get("type") == "tool_result":
        block["content"] = [_bare(inner) for inner in _blocks(block.get("content", []))]
    return block


def _parts(role, block):
    match block:
        case {"type": "text"}:
            return [Part(role, "text", block["text"])]
        case {"type": "tool_use"}:
            return [Part.call(block["id"], block["name"], block["input"])]
        case {"type": "tool_result"}:
            return result(block["tool_use_id"], [p for b in block["content"] for p in _parts("tool", b)])
        case {"type": "document", "source": {"type": "text", "data": text}}:
            return [Part(role, "text", text)]
        case {"type": "image" | "document"}:
            return [Part.media(role)]
    raise Refused(f"Input tag '{block['type']}' does not match any of the expected tags")


def _check_order(messages):
    need(messages[0]["role"] == messages[-1]["role"] == "user", "must start and end with the user")
    seen, waiting = set(), set()
    for message in messages:
        need(message["role"] in ("user", "assistant") and message["content"], "invalid role or empty content")
        blocks = _blocks(message["content"])
        need(all(block["text"].strip() for block in blocks if block["type"] == "text"), "empty text block")
        answers = [block for block in blocks if block["type"] == "tool_result"]
        need(blocks[: len(answers)] == answers, "tool_result blocks must come first")
        need({block["tool_use_id"] for block in answers} == waiting, "tool_use and tool_result must pair up")
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}
        need(
            not waiting & seen and all(map(NAME.fullmatch, waiting)), "tool_use ids must be valid and unique"
        )
        seen |= waiting


class Messages:
    def __init__(self, server, body, headers):
        self.server, self.body = server, body
        need("max_tokens" in body, "max_tokens is required")
        tools = [_bare(tool) for tool in body.get("tools", [])]
        check_tools([(tool["name"], tool["input_schema"]) for tool in tools])
        _check_order(body["messages"])
        self.has_beta = BETA in headers.get("anthropic-beta", "")
        binding = body.get("thinking", {}).get("block_binding", {})
        need(self.has_beta or not binding, "thinking.adaptive.block_binding: Extra inputs are not permitted")
        self.drops = binding.get("prefix_mismatch_behavior") == "drop_block"

        system = [_bare(block) for block in _blocks(body.get("system", []))]
        parts = [Part("system", "text", block["text"]) for block in system]
        self.prefix, self.last_thought, self.dropped = _digest(system, tools), None, []
        for m, message in enumerate(body["messages"]):
            for b, block in enumerate(map(_bare, _blocks(message["content"]))):
                if block["type"] in _SEAL:
                    parts += self._thought(block, f"messages.{m}.content.{b}")
                else:
                    self.prefix = _digest(self.prefix, message["role"], block)
                    parts += _parts(message["role"], block)
        self.context = Context(tools, parts, server.token_factor)

    def _thought(self, block, path):
        invalid = f"{path}: Invalid `signature` in `{block['type']}` block"
        try:
            id, prefix, after, text, tokens = json.loads(base64.b64decode(block[_SEAL[block["type"]]]))
        except (KeyError, ValueError):
            raise Refused(invalid) from None
        need(text == _digest(block.get("thinking", "")), invalid)
        # The oldest blocks may be left out, but there must be no gap, and none may come back.
        holds = prefix == self.prefix and self.last_thought in (None, after) and not self.dropped
        if not holds and BINDING.match(self.body["model"]):
            need(self.drops, f"{invalid}.{_MISMATCH}")
            self.dropped.append(path)
            return []
        self.last_thought = id
        return [Part("assistant", "reasoning", name=id, hidden_tokens=tokens)]

    def overflow(self, tokens, window):
        return Refused(f"prompt is too long: {tokens} tokens > {window} maximum")

    def _thinking(self, reply):
        default = "adaptive" if BINDING.match(self.body["model"]) else "disabled"
        if not reply.thinking and self.body.get("thinking", {}).get("type", default) == "disabled":
            return []
        text = "" if self.server.redacts else reply.thinking or ""
        sealed = [new_id("th"), self.prefix, self.last_thought, _digest(text), self.server.reasoning_tokens]
        seal = base64.b64encode(json.dumps(sealed).encode()).decode()
        if self.server.redacts:
            return [{"type": "redacted_thinking", "data": seal}]
        return [{"type": "thinking", "thinking": text, "signature": seal}]

    def answer(self, reply, cached):
        thinking = self._thinking(reply)
        text = [{"type": "text", "text": reply.text}] if reply.text else []
        uses = [
            {"type": "tool_use", "id": c["id"], "name": c["name"], "input": c["args"]} for c in reply.calls
        ]
        thought = self.server.reasoning_tokens * len(thinking)
        answer = {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": self.body["model"],
            "content": [*thinking, *text, *uses],
            "stop_reason": "max_tokens" if reply.cut_off else "tool_use" if uses else "end_turn",
            "usage": {
                "input_tokens": self.context.tokens - cached,
                "cache_read_input_tokens": cached,
                "cache_creation_input_tokens": 0,
                "output_tokens": output_tokens(reply, self.context.factor) + thought,
                "output_tokens_details": {"thinking_tokens": thought},
            },
        }
        if self.has_beta:
            answer["input_transformations"] = [
                {"type": "thinking_dropped", "path": path, "reason": "prefix_binding_mismatch"}
                for path in self.dropped
            ]
        return answer

    def events(self, answer):
        yield {"type": "message_start", "message": answer | {"content": [], "stop_reason": None}}
        for index, block in enumerate(answer["content"]):
            empty, deltas = {}, []
            for key in ("thinking", "signature", "text"):
                if key in block:
                    empty[key] = ""
                    deltas += [{"type": f"{key}_delta", key: block[key]}] if block[key] else []
            if "input" in block:
                empty["input"] = {}
                deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"])})
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": answer["stop_reason"]},
            "usage": answer["usage"],
        }
        yield {"type": "message_stop"}
