"""Answer the benchmark's prompts from outside its process. This needs only the standard library.

    python3 relay.py DIR sre/1                    wait for the pending prompt, and print it
    python3 relay.py DIR sre/1 --answer <<'EOF'   hand in an answer, then wait for the next prompt

A conversation is a folder of `prompt-N.json` and `answer-N.json`, and `over.txt` once it has ended.
"""

import argparse
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

POLL_SECONDS = 0.1

_CALL = re.compile(r"""<call\s+name=["']([^"']+)["']\s*(?:/>|>(.*?)</call>)""", re.DOTALL)
_ARGUMENT = re.compile(r"<(\w+)>(.*?)</\1>", re.DOTALL)
_STRAY = re.compile(r"</?(?:call|invoke|tool_call|function_calls)\b")


class Malformed(ValueError):
    """An answer that can't be handed in."""


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def parse(answer: str, tools: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An answer's `text` and `calls`. `tools` has the JSON schema of each tool's arguments."""
    if not answer.strip():
        raise Malformed("It is empty.")
    found = _CALL.findall(answer)
    text = _CALL.sub("", answer).strip()
    if any(_STRAY.search(part) for part in (text, *(body for _, body in found))):
        raise Malformed('Each call must open with <call name="TOOL"> and close with </call>.')
    return {
        "text": text,
        "calls": [{"name": name, "args": _arguments(name, body, tools)} for name, body in found],
    }


def _arguments(name: str, body: str, tools: dict[str, dict[str, Any]]) -> dict[str, str]:
    if name not in tools:
        raise Malformed(f"There is no tool {name!r}. The tools are: {', '.join(tools) or 'none'}.")
    known = tools[name].get("properties", {})
    usage = f"{name} takes {''.join(f'<{each}>…</{each}>' for each in known) or 'no arguments'}."
    given = _ARGUMENT.findall(body)
    arguments = {key: value.strip() for key, value in given}
    if _ARGUMENT.sub("", body).strip():
        raise Malformed(f"The call has text outside an argument's tags. {usage}")
    if len(arguments) < len(given) or not set(tools[name].get("required", ())) <= set(arguments) <= set(
        known
    ):
        raise Malformed(f"An argument is missing, unknown or given twice. {usage}")
    return arguments


def _pending(folder: Path) -> int | None:
    number = len(list(folder.glob("answer-*.json"))) + 1
    return number if (folder / f"prompt-{number}.json").exists() else None


def _reminder(command: str, has_tools: bool) -> str:
    form = (
        'plain text to reply to the user, or <call name="TOOL"><ARGUMENT>raw text, any number of lines'
        "</ARGUMENT></call> for each tool call (several allowed, nothing escaped)."
        if has_tools
        else "plain text, as the prompt asks for it. There are no tools."
    )
    return f"Format: {form}\nSend it with: {command} --answer <<'EOF' (then the answer, then a line EOF)"


def _hand_in(folder: Path, answer: str) -> None:
    if (number := _pending(folder)) is None:
        raise Malformed("No prompt is waiting for one. Run the command without --answer.")
    tools = read_json(folder / f"prompt-{number}.json")["tools"]
    write_json(folder / f"answer-{number}.json", parse(answer, tools))


def _print_next(folder: Path, command: str, seconds: float, whole: bool) -> int:
    deadline = time.monotonic() + seconds
    while not (over := folder / "over.txt").exists():
        if number := _pending(folder):
            prompt = read_json(folder / f"prompt-{number}.json")
            print(prompt["whole" if whole else "new"], _reminder(command, bool(prompt["tools"])), sep="\n\n")
            return 0
        if folder.parent.exists() and not folder.exists():
            print(f"The story has no conversation {folder.name!r}.")
            return 2
        if time.monotonic() > deadline:
            print(f"No prompt yet. To go on waiting, run this, with no answer: {command}")
            return 3
        time.sleep(POLL_SECONDS)
    print(over.read_text(encoding="utf-8"))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("conversation", help="STORY/TASK, such as sre/1, or STORY/grade")
    parser.add_argument("--answer", action="store_true", help="hand in standard input as the answer")
    parser.add_argument("--all", action="store_true", help="print the whole prompt, not only what is new")
    parser.add_argument("--wait", type=float, default=480, metavar="SECONDS")
    options = parser.parse_args()
    if not re.fullmatch(r"[^/]+/(\d+|grade)", options.conversation):
        parser.error("a conversation is named like sre/1 or sre/grade")
    folder = options.folder / options.conversation
    if options.answer:
        try:
            _hand_in(folder, sys.stdin.buffer.read().decode())
        except (Malformed, UnicodeDecodeError) as error:
            print(f"The answer was refused, and nothing was done. {error}")
            return 2
    command = f"python3 {Path(__file__).resolve()} {options.folder.resolve()} {options.conversation}"
    return _print_next(folder, command, options.wait, options.all)


if __name__ == "__main__":
    sys.exit(main())
