// What the model was told, as it was told. Each learning in it opens, to be corrected there and then.

import { counted } from "../lib/format.js";
import { useLoad } from "../lib/loading.js";
import { html, useState } from "../lib/view.js";
import { Button, Fold, Pending } from "./controls.js";
import { isLive, versionsOf } from "./evidence.js";
import { LearningCard } from "./learning.js";

const LINE = /^- \[([^\]]*), #([\w-]+)\] ?(.*)/;
const WHY = {
  preference: "a standing wish",
  relevant: "relevant to this turn",
  changed: "changed",
  withdrawn: "withdrawn",
};

export const hasLearnings = (text) => text.split("\n").some((line) => LINE.test(line));

/** The learning as it stands now, and what has taken its place. */
function Now({ scope, id }) {
  const loaded = useLoad(["versions", scope, id], () => versionsOf(scope, id), { costly: true });
  if (loaded.error?.status === 404) return html`<p class="muted">It has been forgotten since.</p>`;
  const versions = loaded.data ?? [];
  const then = versions.find((each) => each.id.startsWith(id));
  const heirs = then && !isLive(then) ? versions.filter(isLive) : [];
  const card = (each) => html`<${LearningCard} key=${each.id} learning=${each} here=${scope} follows />`;
  return html`
    <${Pending} of=${loaded} />
    ${then && card(then)}
    ${heirs.length > 0 && html`<p class="hint">In its place now:</p>${heirs.map(card)}`}`;
}

function Line({ scope, id, label, text, entry }) {
  const [isOpen, setOpen] = useState(false);
  const why = entry && `${WHY[entry.why]}${entry.score === null ? "" : `, score ${entry.score.toFixed(2)}`}`;
  return html`<div class="told stack">
    <div class="line">
      <p class="text" dir="auto">
        ${text} <span class="hint">${[label, why].filter(Boolean).join(" · ")}</span>
      </p>
      ${
        label !== "forgotten" &&
        html`<${Button} kind="link" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
          ${isOpen ? "Close" : "Check or correct"}
        <//>`
      }
    </div>
    ${isOpen && html`<${Now} scope=${scope} id=${entry?.id ?? id} />`}
  </div>`;
}

/** A text for a model, in which some lines are learnings. `entries` say why each is there. */
export function Told({ scope, text, entries = [] }) {
  const line = (each) => {
    const [, label, id, rest] = each.match(LINE) ?? [];
    if (id) {
      const entry = entries.find((one) => one.id.startsWith(id));
      return html`<${Line} scope=${scope} id=${id} label=${label} text=${rest} entry=${entry} />`;
    }
    return html`<p class=${each.startsWith("- ") ? "told text" : "hint"} dir="auto">
      ${each.replace(/^- /, "")}
    </p>`;
  };
  const lines = text.split("\n").filter((each) => each.trim() && !/^<\/?\w+>$/.test(each));
  return html`<div class="stack tight">${lines.map(line)}</div>`;
}

export function Briefing({ scope, briefing: { text, learnings, left_out: leftOut, agent } }) {
  const whose = agent ? `${agent} was briefed` : "Briefed";
  if (!text) return html`<p class="event">${whose} with nothing new</p>`;
  const count = (why) => learnings.filter((each) => why.includes(each.why)).length;
  const excerpts = text.match(/<conversations>\n(.*?)\n<\/conversations>/s)?.[1].match(/^- /gm)?.length ?? 0;
  const parts = [
    [count(["relevant"]), "learning"],
    [count(["preference"]), "preference"],
    [count(["changed", "withdrawn"]), "change"],
    [excerpts, "excerpt"],
  ].flatMap(([number, name]) => (number ? counted(number, name) : []));
  const omitted = (each) =>
    html`<${Line} scope=${scope} id=${each.id} text=${`#${each.id.slice(0, 6)}`} entry=${each} />`;
  return html`<${Fold} kind="event briefing"
    title=${`${whose}${parts.length ? ` with ${parts.join(", ")}` : ""}`}>
    <div class="card stack">
      <${Told} scope=${scope} text=${text} entries=${learnings} />
      ${
        leftOut.length > 0 &&
        html`<${Fold} title=${`Had no room: ${leftOut.length}`}>${leftOut.map(omitted)}<//>`
      }
    </div>
  <//>`;
}
