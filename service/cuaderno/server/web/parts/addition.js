// The form in which a person adds a learning.

import { capital, cut, scopeName } from "../lib/format.js";
import { inScope, newId } from "../lib/http.js";
import { html, useRef } from "../lib/view.js";
import { Chips } from "./controls.js";
import { Editor, Field } from "./editor.js";
import { versionsOf } from "./evidence.js";
import { SourceFields, textOf } from "./wording.js";

const PROMPTS = {
  fact: "What is so, such as “log retention: 60 days”",
  preference: "A standing wish, such as “answers: short, in Spanish”",
  decision: "What was decided, and why",
  source: null,
};

export const BLANK = { kind: "fact", text: "", source: "", topic: "", verdict: "reliable" };

/** What adding it did, which may be more than the person meant. */
function noteOn(added, versions) {
  if (added.evidence_count > 1) return "It was known already, and now has your word too";
  const other = versions.findLast((each) => each.successor === added.id);
  if (!other) return "Just added";
  return `Just added. It ${other.status === "disputed" ? "disputes" : "replaces"} “${cut(other.text, 200)}”`;
}

export function Addition({ draft, scope, onAdded }) {
  const request = useRef({});
  const { kind } = draft.fields;
  async function save(fields) {
    const verdict = kind === "source" ? fields.verdict : null;
    const body = { text: textOf({ ...fields, verdict }), kind, verdict, topic: fields.topic };
    if (!body.text) throw new Error("Write what should be remembered.");
    if (request.current.what !== JSON.stringify(body))
      request.current = { what: JSON.stringify(body), id: newId() };
    const added = await inScope(scope).post("/learnings", { ...body, request_id: request.current.id });
    onAdded({ ...added, note: noteOn(added, await versionsOf(scope, added.id)) });
  }
  const kinds = Object.keys(PROMPTS).map((each) => [each, capital(each)]);
  return html`<div class="card">
    <${Editor} draft=${draft} save=${save} verb=${`Add to ${scopeName(scope)}`}>
      <${Chips} label="Kind of the new learning" options=${kinds} value=${kind}
        onChange=${(kind) => draft.change({ kind })} />
      ${
        kind === "source"
          ? html`<${SourceFields} draft=${draft} />`
          : html`<${Field} draft=${draft} label="New learning" placeholder=${PROMPTS[kind]} />`
      }
      ${
        kind !== "preference" &&
        html`<${Field} draft=${draft} name="topic" label="Topic, if any" rows=${1} />`
      }
    <//>
  </div>`;
}
