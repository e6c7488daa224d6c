// The fields in which a person words a learning, and the calls that store one in another's place.

import { inScope } from "../lib/http.js";
import { html } from "../lib/view.js";
import { Chips } from "./controls.js";
import { Field } from "./editor.js";
import { isLive } from "./evidence.js";

const MARKED_CHARS = 7_900; // The server reads no mark in a text of over 8,000.
const VERDICTS = [
  ["reliable", "Reliable"],
  ["discarded", "Discarded"],
];

export function fieldsOf({ kind, text, subject, verdict }) {
  if (kind !== "source" || !verdict) return { text };
  if (subject && !text.includes(subject)) return { source: subject, verdict, text };
  const [, why = ""] = (subject && text.slice(subject.length).match(/(?:—+| - )\s*(.*)/s)) || [];
  return { source: subject ?? text, verdict, text: why };
}

export function textOf({ source, verdict, text }) {
  if (!verdict) return text.trim();
  if (!source.trim()) throw new Error("Name the source.");
  return `${source.trim()}: ${verdict}${text.trim() && ` — ${text.trim()}`}`;
}

export function SourceFields({ draft }) {
  return html`
    <${Field} draft=${draft} name="source" label="Source" rows=${1} isLabelled />
    <${Chips} label="Verdict" options=${VERDICTS} value=${draft.fields.verdict}
      onChange=${(verdict) => draft.change({ verdict })} />
    <${Field} draft=${draft} label="Why" rows=${2} isLabelled />`;
}

/** State `learning` in this scope in place of the one with that id. An ancestor's is only hidden here. */
export function replace(scope, id, { text, kind, subject, topic, verdict }) {
  if (text.length > MARKED_CHARS) throw new Error("This text is too long to take another learning's place.");
  return inScope(scope).post("/learnings", {
    text: `${text} (replaces #${id})`,
    kind,
    subject,
    topic,
    verdict,
  });
}

export async function withdraw(scope, id) {
  const ended = await inScope(scope).post("/learnings", { text: `(withdraws #${id})` });
  if (isLive(ended)) throw new Error("It is dated later than now, and can only be corrected or forgotten.");
  return ended;
}
