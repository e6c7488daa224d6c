// What finishing a task would do to the memory, or did.

import { capital } from "../lib/format.js";
import { inScope, threadPath } from "../lib/http.js";
import { useAction, useLoad } from "../lib/loading.js";
import { learningLink } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Button, Clipped, Empty, Pending, Problem } from "./controls.js";

const JUST_SEEN_MS = 30_000;
const GROUPS = {
  replaced: "Replaced",
  withdrawn: "Withdrawn",
  disputed: "Disputed",
  promoted: "New learnings",
  merged: "Known already",
  left_out: "Left out",
};
const UNENDED = ["running", "waiting", "failed", "queued"];

/** A new learning has another id in each preview. */
const gist = (report) =>
  JSON.stringify(Object.keys(GROUPS).map((name) => report[name].map((each) => each.text)));

function Report({ report, scope, isDone }) {
  const item = (name) => (each) => html`<li class="card stack tight ${name}">
    <${Clipped} text=${each.text} chars=${300} />
    <p class="hint">
      ${capital(each.reason ?? "")} ${
        isDone && each.id && html`<a href=${learningLink(scope, each.id)}>Open</a>`
      }
    </p>
  </li>`;
  const groups = Object.entries(GROUPS).filter(([name]) => report[name].length);
  return html`
    ${report.unjudged && html`<p class="reason">The judge's part is still to be done. ${report.unjudged}</p>`}
    ${groups.map(
      ([name, title]) => html`<h3>${title} (${report[name].length})</h3><ul
      class="cards">${report[name].map(item(name))}</ul>`,
    )}
    ${!groups.length && html`<${Empty}>Nothing in the notebook is new.<//>`}`;
}

/** `version` changes with each write of the notebook. */
export function Finish({ thread, version }) {
  const [api, path] = [inScope(thread.scope), threadPath(thread.name)];
  const isFinished = thread.status === "finished";
  const preview = () => api.post(`${path}/finish`, null, { dry_run: true });
  const names = ["finish", thread.scope, thread.name, version, isFinished];
  const loaded = useLoad(names, preview, { costly: true });
  const [later, setLater] = useState(null);
  const { run, isBusy, error } = useAction();
  const again = later?.names === JSON.stringify(names) ? later : null;
  const report = again?.report ?? loaded.data;

  // Other tasks change the memory too. A judge may never answer the same twice, so it isn't asked without end.
  const commit = (call) =>
    run(async () => {
      const note = (report, more) =>
        setLater({ names: JSON.stringify(names), report, at: Date.now(), ...more });
      if (!(again?.hasChanged && Date.now() - again.at < JUST_SEEN_MS)) {
        const now = await preview();
        if (gist(now) !== gist(report)) return note(now, { hasChanged: true });
      }
      note(await api.post(`${path}/${call}`), { isDone: true });
    });

  const isDone = isFinished || again?.isDone;
  const isUnended = UNENDED.includes(thread.status);
  return html`<div class="stack">
    <${Pending} of=${loaded} />
    ${
      report &&
      html`
      <p class="muted">
        ${isFinished ? "Finishing did this." : isDone ? "This was done." : "Finishing now would do this."}
      </p>
      ${
        again?.hasChanged &&
        html`<p class="reason" role="alert">
          The memory has changed since you looked, so nothing was done. This is the new preview.
        </p>`
      }
      ${
        !isFinished &&
        isUnended &&
        html`<p class="reason">
          It can't be finished while it is ${thread.status}. See the turn to its end, or cancel it.
        </p>`
      }
      ${
        !isFinished &&
        html`<div class="row">
        ${
          !isUnended &&
          html`<${Button} kind="primary" isBusy=${isBusy} onClick=${() => commit("finish")}>
            Finish the task
          <//>`
        }
        ${
          thread.status !== "running" &&
          !isDone &&
          html`<${Button} isBusy=${isBusy} onClick=${() => commit("consolidate")}>
            Remember this, and keep it open
          <//>`
        }
      </div>`
      }
      <${Problem} error=${error} />
      <${Report} report=${report} scope=${thread.scope} isDone=${isDone} />`
    }
  </div>`;
}
