// The rows between a thread's messages: notebook writes, compactions, failures, answers and cancels.

import { capital, counted, moment, someone } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Clipped, Fold, Value } from "./controls.js";
import { DECIDED, callsIn } from "./interrupts.js";

export function Diff({ lines }) {
  const line = (each) =>
    html`<${{ "+": "ins", "-": "del" }[each[0]] ?? "span"} dir="auto">${each.slice(1)}<//>`;
  return html`<div class="diff">${lines.map(line)}</div>`;
}

/** A worker's tries that fail alike become one row. */
export function folded(events) {
  const rows = [];
  for (const event of events) {
    const [failure, resume] = rows.slice(-2);
    const isAgain =
      event.kind === "failure" &&
      resume?.kind === "resume" &&
      failure.kind === "failure" &&
      failure.detail === event.detail &&
      failure.after_message === event.after_message;
    if (isAgain) rows.splice(-2, 2, { ...event, tries: (failure.tries ?? 1) + 1 });
    else rows.push(event);
  }
  return rows;
}

function Answer({ event: { detail, role, at } }) {
  const calls = callsIn(detail?.question);
  const decisions = detail?.answer?.decisions ?? [detail?.answer];
  const decided = calls?.map(
    (call, place) => `${DECIDED[decisions[place]?.type] ?? "Answered"}: ${call.name}`,
  );
  return html`<${Fold} kind="event band answer"
    title=${`${decided?.join("; ") ?? "Answered"} · by ${someone(role)} · ${moment(at)}`}>
    <div class="card">
      <${Value} value=${calls?.map(({ name, args }, at) => ({ name, args, decision: decisions[at] })) ?? detail} />
    </div>
  <//>`;
}

export function EventRow({ event }) {
  const at = moment(event.at);
  switch (event.kind) {
    case "notebook":
      return html`<${Fold} kind="event" title=${`${capital(someone(event.role))} wrote the notebook · ${at}`}>
        <${Diff} lines=${event.diff} />
      <//>`;
    case "failure":
      return html`<div class="event band failure">
        <p>Failed${event.tries && ` ${counted(event.tries, "time")}`} · ${at}</p>
        <${Clipped} kind="text mono" text=${event.detail} chars=${160} lines=${2} />
      </div>`;
    case "answer":
      return html`<${Answer} event=${event} />`;
    case "cancel":
      return html`<p class="event band">Cancelled by ${someone(event.role)} · ${at}</p>`;
    default:
      return html`<p class="event band ${event.kind}">
        ${event.kind === "resume" ? "Resumed" : "Context compacted"} · ${at}
      </p>`;
  }
}
