"""OpenAI's Responses API: stored responses, `previous_response_id`, and reasoning items."""

import itertools
import json
from dataclasses import dataclass, field

from tests.support.providers.context import (
    Context,
    Part,
    Refused,
    check_tools,
    need,
    new_id,
    output_tokens,
    result,
)


@dataclass
class Stored:
    conversations: dict = field(default_factory=dict)
    """For each response's id, all the items up to its end."""
    reasoning: dict = field(default_factory=dict)
    """For each reasoning item's id, the id of the item that followed it."""

    def expire(self):
        self.conversations, self.reasoning = {}, {}


def _content(role, content):
    parts = []
    for block in [{"type": "input_text", "text": content}] if isinstance(content, str) else content:
        if block["type"] in ("input_text", "output_text"):
            parts.append(Part(role, "text", block["text"]))
        else:
            need(block["type"] in ("input_image", "input_file"), f"Invalid value: '{block['type']}'")
            parts.append(Part.file(role, block.get("file_data", "")))
    return parts


def _check_calls(items):
    waiting = set()
    for item in items:
        if item["type"] == "function_call":
            waiting.add(item["call_id"])
        elif item["type"] == "function_call_output":
            id = item["call_id"]
            need(id in waiting, f"No tool call found for function call output with call_id {id}.")
            waiting.remove(id)
    need(not waiting, f"No tool output found for function call {min(waiting, default='')}.")


def _check_ids(items, reasoning):
    needs, seen = {following: id for id, following in reasoning.items()}, set()
    for item, following in itertools.pairwise([*items, {}]):
        if not (id := item.get("id")):
            continue
        need(id not in seen, f"Duplicate item found with id {id}. Remove duplicate items from your input.")
        seen.add(id)
        without = f"Item '{id}' of type '{item['type']}' was provided without its required"
        if id in needs:
            need(needs[id] in seen, f"{without} 'reasoning' item: '{needs[id]}'.")
        if item["type"] == "reasoning":
            need(id in reasoning, f"Item with id '{id}' not found.", status=404)
            need(following.get("id") == reasoning[id], f"{without} following item.")


class Responses:
    def __init__(self, server, body, headers):
        self.server, self.body = server, body
        tools = body.get("tools", [])
        check_tools([(tool["name"], tool["parameters"]) for tool in tools])
        earlier = []
        if previous := body.get("previous_response_id"):
            need(
                previous in server.stored.conversations,
                f"Previous response with id '{previous}' not found.",
                code="previous_response_not_found",
                param="previous_response_id",
            )
            earlier = server.stored.conversations[previous]
        given = body["input"]
        given = [{"role": "user", "content": given}] if isinstance(given, str) else given
        self.items = [*earlier, *({"type": "message"} | item for item in given)]
        _check_ids(self.items, server.stored.reasoning)
        _check_calls(self.items)
        parts = [Part("system", "text", body["instructions"])] if body.get("instructions") else []
        parts += [part for item in self.items for part in self._parts(item)]
        self.context = Context(tools, parts, server.token_factor)

    def _parts(self, item):
        match item["type"]:
            case "message":
                return _content("system" if item["role"] == "developer" else item["role"], item["content"])
            case "reasoning":
                tokens = self.server.reasoning_tokens
                return [Part("assistant", "reasoning", name=item["id"], hidden_tokens=tokens)]
            case "function_call":
                return [Part("assistant", "call", item["arguments"], item["call_id"], item["name"])]
            case "function_call_output":
                return result(item["call_id"], _content("tool", item["output"]))
        raise Refused(f"Invalid value: '{item['type']}'")

    def overflow(self, tokens, window):
        return Refused(
            "Your input exceeds the context window of this model. Please adjust your input and try again.",
            code="context_length_exceeded",
            param="input",
        )

    def answer(self, reply, cached):
        output = [
            {
                "type": "function_call",
                "id": new_id("fc"),
                "call_id": call["id"],
                "name": call["name"],
                "arguments": json.dumps(call["args"]),
                "status": "completed",
            }
            for call in reply.calls
        ]
        if reply.text or not output:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            message = {"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed"}
            output.insert(0, message | {"content": content})
        thought = 0
        if reply.thinking or "reasoning" in self.body:
            summary = [{"type": "summary_text", "text": reply.thinking}] if reply.thinking else []
            output.insert(0, {"type": "reasoning", "id": new_id("rs"), "summary": summary})
            self.server.stored.reasoning[output[0]["id"]] = output[1]["id"]
            thought = self.server.reasoning_tokens
        id = new_id("resp")
        if self.body.get("store") is not False:
            self.server.stored.conversations[id] = [*self.items, *output]
        read, written = self.context.tokens, output_tokens(reply, self.context.factor) + thought
        return {
            "id": id,
            "object": "response",
            "created_at": 0,
            "model": self.body["model"],
            "status": "incomplete" if reply.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": cached},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": thought},
                "total_tokens": read + written,
            },
        }

    def events(self, answer):
        yield {"type": "response.created", "response": answer | {"status": "in_progress", "output": []}}
        for index, item in enumerate(answer["output"]):
            at = {"output_index": index, "item_id": item["id"]}
            empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
            yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
            if item["type"] == "message":
                text = item["content"][0]["text"]
                yield {"type": "response.output_text.delta", **at, "content_index": 0, "delta": text}
                yield {"type": "response.output_text.done", **at, "content_index": 0, "text": text}
            elif item["type"] == "function_call":
                yield {"type": "response.function_call_arguments.delta", **at, "delta": item["arguments"]}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": f"response.{answer['status']}", "response": answer}
