// Where a learning came from, and its versions.

import { capital, counted, day, someone } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { learningLink, threadLink } from "../lib/route.js";
import { reaches } from "../lib/session.js";
import { html, useState } from "../lib/view.js";
import { Badge, Button, Clipped, Pending } from "./controls.js";

const FIRST_PIECES = 5;
const DEEDS = {
  notebook: "noted it",
  judge: "noted it as the judge",
  said: "said it",
  file: "wrote it",
  remember: "added it",
  correct: "corrected it",
  confirm: "confirmed it",
  restore: "restored it",
  share: "shared it",
};

export const versionsOf = async (scope, id) => (await inScope(scope).list(`/learnings/${id}/history`)).items;

export function periodsOf({ status, periods, at }) {
  const one = ({ since, until }) => (until ? `from ${day(since)} to ${day(until)}` : `since ${day(since)}`);
  const verb = { current: "Holds", disputed: "Known" }[status] ?? "Held";
  return `${verb} ${(periods.length ? periods : [{ since: at }]).map(one).join(", and ")}`;
}

function Place({ piece, learning }) {
  // A notebook's entry loses its thread's id with the thread. Another may have taken the name since.
  const isDeleted = !piece.thread_id && ["notebook", "judge"].includes(piece.origin);
  if (isDeleted) return html` in <b>${piece.thread}</b>, a thread that was deleted`;
  if (!reaches(learning.scope))
    return html` in <b>${piece.thread}</b>, a thread that your token doesn't reach`;
  const href = threadLink(learning.scope, piece.thread, { behind: learning.id });
  return html` in <a href=${href}>${piece.thread}</a>`;
}

export function Evidence({ learning }) {
  const [isWhole, setWhole] = useState(false);
  const pieces = learning.evidence.toReversed();
  const line = (piece) => html`<li>
    <p>
      ${capital(someone(piece.role))} ${DEEDS[piece.origin]}
      ${piece.thread && html`<${Place} piece=${piece} learning=${learning} />`}
      ${piece.origin === "file" && html` in <b>${piece.file ?? "a file of notes"}</b>`}
      <span class="muted"> · ${day(piece.at)}</span>
    </p>
    ${piece.said && html`<${Clipped} kind="text quote" text=${`“${piece.said}”`} chars=${200} />`}
    ${piece.text !== learning.text && html`<${Clipped} kind="text muted" text=${piece.text} chars=${200} />`}
  </li>`;
  return html`
    <ul class="evidence">${(isWhole ? pieces : pieces.slice(0, FIRST_PIECES)).map(line)}</ul>
    ${
      !isWhole &&
      pieces.length > FIRST_PIECES &&
      html`<${Button} kind="link" onClick=${() => setWhole(true)}>Show all ${pieces.length}<//>`
    }`;
}

/** `scope` is where it is seen from. `restore`, if the person may, is called with a version. */
export function History({ learning, scope, restore, withEvidence }) {
  const loaded = useLoad(["history", scope, learning.id], () => versionsOf(scope, learning.id));
  const versions = loaded.data ?? [];
  const line = (each) => html`<li>
    <div class="row">
      <${Badge} kind=${each.status} />
      <a class="hint" href=${learningLink(scope, each.id)}>${periodsOf(each)}</a>
      ${
        restore &&
        each.id !== learning.id &&
        !isLive(each) &&
        html`<${Button} kind="link" onClick=${() => restore(each)}>Restore this version<//>`
      }
    </div>
    <${Clipped} text=${each.text} chars=${200} />
    ${each.reason && html`<p class="hint">${capital(each.reason)}</p>`}
  </li>`;
  return html`<div class="stack history">
    ${
      withEvidence &&
      html`<${Evidence} learning=${versions.find((each) => each.id === learning.id) ?? learning} />`
    }
    <${Pending} of=${loaded} />
    ${
      versions.length > 1 &&
      html`<h3>
        ${counted(versions.length, "version")}</h3><ul class="evidence">${versions.toReversed().map(line)}
      </ul>`
    }
  </div>`;
}

export const isLive = ({ status }) => status === "current" || status === "disputed";
