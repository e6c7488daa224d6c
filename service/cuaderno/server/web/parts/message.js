// One message of a transcript.

import { useHasDraft } from "../lib/drafts.js";
import { html } from "../lib/view.js";
import { NewAnnotation, noteKey, startNote } from "./annotation.js";
import { Told, hasLearnings } from "./briefing.js";
import { Badge, Button, Clipped, Fold, Value } from "./controls.js";

const SPEAKERS = { human: "User", ai: "Agent", system: "System" };
const BRIEF_CHARS = 90;
const COLOURS = /\x1b\[[\d;]*m/g; // A terminal's, in the output of a command.

function textOf({ content }) {
  const blocks = Array.isArray(content) ? content : [content];
  const shown = blocks.filter((block) => !["tool_use", "tool_call", "function_call"].includes(block?.type));
  return shown
    .map((block) => (typeof block === "string" ? block : (block?.text ?? `[${block?.type}]`)))
    .join("\n")
    .replace(COLOURS, "");
}

function briefly({ name, args }) {
  const short = (value) =>
    typeof value !== "string" ? JSON.stringify(value) : value.trim().includes("\n") ? "…" : value;
  const written = ([key, value]) => `${key}: ${short(value)}`;
  const all = Object.entries(args).map(written).join(", ");
  const start = [...all.slice(0, 4 * BRIEF_CHARS).replace(/\s+/g, " ")];
  return `${name}(${start.slice(0, BRIEF_CHARS).join("")}${start.length > BRIEF_CHARS ? "…" : ""})`;
}

/** `call` is the one that a tool's result answers. */
export function Message({ scope, thread, message, call, notes, isChosen }) {
  const isAnnotating = useHasDraft(noteKey(scope, thread, message.id));
  const { type, name, status } = message;
  const text = textOf(message);
  const speaker =
    type === "tool"
      ? html`<span>Result of <code>${call ? briefly(call) : (name ?? "a tool")}</code></span>`
      : html`<span>${SPEAKERS[type] ?? type}${name && ` · ${name}`}</span>`;
  const asked = (each) =>
    html`<${Fold} kind="call" title=${briefly(each)}><${Value} value=${each.args} /><//>`;
  const note = (each) => html`<p class="note text ${each.done ? "done" : ""}" dir="auto">${each.text}</p>`;
  return html`<article class="message ${isChosen ? "chosen" : ""}" tabindex="-1"
    data-id=${message.id} data-type=${type} data-status=${status}>
    <header>
      ${speaker}
      ${status === "error" && html`<${Badge} kind="failed" />`}
      <${Button} kind="add" tabindex="-1" onClick=${() => startNote(scope, thread, message.id)}>Add note<//>
    </header>
    ${
      type === "tool" && (call?.name ?? name) === "recall" && hasLearnings(text)
        ? html`<${Told} scope=${scope} text=${text} />`
        : text &&
          html`<${Clipped} text=${text} chars=${type === "tool" ? 400 : 1200}
            lines=${type === "tool" ? 6 : 20} />`
    }
    ${message.tool_calls?.map(asked)}
    ${notes?.map(note)}
    ${isAnnotating && html`<${NewAnnotation} scope=${scope} thread=${thread} messageId=${message.id} />`}
  </article>`;
}
