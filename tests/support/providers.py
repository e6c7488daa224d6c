"""Loopback stand-ins for OpenAI's and Anthropic's APIs, which refuse the requests that those refuse.

A request that passes is answered from what came over the wire: by Magallanes' rules if it has tools, and
otherwise by the next of the server's `replies`.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages

from cuaderno.magallanes.rules import decide
from cuaderno.magallanes.sight import look

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class Refused(Exception):
    pass


@dataclass
class Reply:
    text: str = ""
    thinking: str | None = None
    cut_off: bool = False
    status: int = 200
    hangs: bool = False
    """Until the server stops."""


def need(condition, rule):
    if not condition:
        raise Refused(rule)


def check_tools(tools):
    need(len({name for name, _ in tools}) == len(tools), "tool names must be unique")
    for name, schema in tools:
        need(NAME.fullmatch(name), "invalid tool name")
        need(schema["type"] == "object" and "runtime" not in schema["properties"], "invalid tool schema")


def answered(messages, reply):
    return AIMessage(reply.text, id="scripted") if reply else decide(look(messages), has_notebook=True)


def openai(body, reply):
    functions = [tool["function"] for tool in body.get("tools", [])]
    check_tools([(function["name"], function["parameters"]) for function in functions])
    need(all(len(function["description"]) <= 1024 for function in functions), "description too long")
    waiting = set()
    for message in body["messages"]:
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

    answer = answered(convert_to_messages(body["messages"]), reply)
    message = {"role": "assistant", "content": answer.text or None}
    if answer.tool_calls:
        message["tool_calls"] = [
            {
                "id": c["id"],
                "type": "function",
                "function": {"name": c["name"], "arguments": json.dumps(c["args"])},
            }
            for c in answer.tool_calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if answer.tool_calls else "stop"}
    if reply and reply.thinking:  # As the servers of open models give it.
        message["content"] = f"<think>\n{reply.thinking}\n</think>\n{reply.text}"
    if reply and reply.cut_off:
        choice["finish_reason"] = "length"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return {
        "id": f"chatcmpl-{answer.id}",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [choice],
        "usage": usage,
    }


def anthropic(body, reply):
    check_tools([(tool["name"], tool["input_schema"]) for tool in body.get("tools", [])])
    need("max_tokens" in body, "max_tokens is required")
    need(
        body["messages"][0]["role"] == body["messages"][-1]["role"] == "user",
        "must start and end with the user",
    )
    seen, waiting, messages = set(), set(), []
    for message in body["messages"]:
        need(message["role"] in ("user", "assistant") and message["content"], "invalid role or empty content")
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        need(all(block["text"].strip() for block in blocks if block["type"] == "text"), "empty text block")
        answers = [block for block in blocks if block["type"] == "tool_result"]
        need(blocks[: len(answers)] == answers, "tool_result blocks must come first")
        need({block["tool_use_id"] for block in answers} == waiting, "tool_use and tool_result must pair up")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        waiting = {block["id"] for block in uses}
        need(
            not waiting & seen and all(map(NAME.fullmatch, waiting)), "tool_use ids must be valid and unique"
        )
        seen |= waiting
        messages += [
            ToolMessage(block.get("content", ""), tool_call_id=block["tool_use_id"]) for block in answers
        ]
        if message["role"] == "user":
            messages += [HumanMessage(block["text"]) for block in blocks if block["type"] == "text"]
        else:
            messages.append(
                AIMessage(
                    "", tool_calls=[{"name": b["name"], "args": b["input"], "id": b["id"]} for b in uses]
                )
            )

    answer = answered(messages, reply)
    blocks = [{"type": "text", "text": answer.text}] if answer.text else []
    blocks += [
        {"type": "tool_use", "id": c["id"], "name": c["name"], "input": c["args"]} for c in answer.tool_calls
    ]
    stop = "tool_use" if answer.tool_calls else "end_turn"
    if reply and reply.thinking:
        blocks.insert(0, {"type": "thinking", "thinking": reply.thinking, "signature": "signed"})
    if reply and reply.cut_off:
        stop = "max_tokens"
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": f"msg_{answer.id}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        scripted = None if "tools" in body else self.next_reply(body)
        if scripted and scripted.hangs:
            self.server.stopped.wait()
            return
        try:
            need(len(self.server.requests) != self.server.refuse_request, "over the quota")
            api = {"/v1/chat/completions": openai, "/v1/messages": anthropic}[self.path]
            status, reply = scripted.status if scripted else 200, api(body, scripted)
            if status != 200:  # Providers' errors may quote the key and the request.
                key = self.headers["authorization"] or self.headers["x-api-key"]
                reply = {"type": "error", "error": {"type": "api_error", "message": f"{key}: {body}"}}
        except Refused as refusal:
            status, reply = (
                400,
                {"type": "error", "error": {"type": "invalid_request_error", "message": str(refusal)}},
            )
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def next_reply(self, body):
        """Each is a `Reply`, a text, or a function from the last message's text to either."""
        reply = self.server.replies.pop(0) if self.server.replies else Reply(status=500)
        reply = reply(body["messages"][-1]["content"]) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    def log_message(self, *_):
        pass


@contextmanager
def provider(monkeypatch):
    """Serve both APIs, and point both clients there."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refuse_request = [], None
        server.replies, server.stopped = [], threading.Event()
        address = f"http://127.0.0.1:{server.server_port}"
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, f"{address}/v1")
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"):
            monkeypatch.setenv(name, address)
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, "not-a-key")
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
