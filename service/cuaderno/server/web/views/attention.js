// What needs a person: tasks that wait, failed or stalled, and open disputes.

import { counted, scopeName } from "../lib/format.js";
import { inScope, now, threadPath } from "../lib/http.js";
import { useLoad, useNow } from "../lib/loading.js";
import { link } from "../lib/route.js";
import { html, useRef } from "../lib/view.js";
import { Button } from "../parts/controls.js";
import { DisputeCard, disputeKey } from "../parts/dispute.js";
import { List, PAGE, shownIn, useRow } from "../parts/list.js";
import { RunPanel, WorkerCommand, isUntaken } from "../parts/run.js";
import { ThreadLine, threadKey } from "../parts/summary.js";

const NEEDY = ["waiting", "failed", "stalled"];
const EVERY_MS = 5_000;
const FOLLOW_MS = 1_000;

const sizeOf = (list) => list.data?.items.length ?? 0;

/** A plain `invoke` takes no lease, so its thread looks stalled while it runs. That is given a minute. */
async function needy(api, descendants, most) {
  const list = await api.list("/threads", { status: NEEDY, descendants }, most);
  const mayRun = (each) =>
    each.status === "stalled" && !each.agent && now() - new Date(each.updated_at) < 60_000;
  return { ...list, count: list.items.length, items: list.items.filter((each) => !mayRun(each)) };
}

/** The header counts these too. */
export function useAttention({ me, scope, route }) {
  const [api, { descendants }] = [inScope(scope), me];
  const [tasks, disputes] = ["n", "d"].map((name) =>
    route.view === "attention" ? shownIn(route, name) : PAGE,
  );
  const options = { every: route.view === "attention" ? EVERY_MS : 3 * EVERY_MS };
  const found = {
    tasks: useLoad(["needy", scope, tasks], () => needy(api, descendants, tasks), options),
    disputes: useLoad(
      ["disputes", scope, disputes],
      () => api.list("/disputes", { descendants }, disputes),
      options,
    ),
  };
  const count = sizeOf(found.tasks) + sizeOf(found.disputes);
  const hasMore = Object.values(found).some((each) => each.data?.hasMore);
  return { ...found, count: count > 0 && `${count}${hasMore ? "+" : ""}` };
}

/** Once it has left the list, it follows its own thread, to show what came of the answer. */
function Task({ thread: listed, here }) {
  const { isGone } = useRow();
  const read = () => inScope(listed.scope).get(threadPath(listed.name));
  const every = (found) => (["queued", "running", ...NEEDY].includes(found?.status) ? FOLLOW_MS : 0);
  const own = useLoad(isGone ? ["summary", listed.scope, listed.name] : null, read, { every, costly: true });
  const thread =
    isGone && own.data && new Date(own.data.updated_at) >= new Date(listed.updated_at) ? own.data : listed;
  if (isGone && own.error?.status === 404)
    return html`<p class="card muted">${thread.name} has been deleted.</p>`;
  return html`<article class="card stack task">
    <${ThreadLine} thread=${thread} here=${here} />
    <${RunPanel} thread=${thread} />
    ${
      ["idle", "finished"].includes(thread.status) &&
      html`<p class="outcome" role="status">It needs you no more.</p>`
    }
  </article>`;
}

function Untaken({ scope, descendants }) {
  const read = () => inScope(scope).list("/threads", { status: "queued", descendants }, PAGE);
  const { data } = useLoad(["untaken", scope], read, { every: 2 * EVERY_MS });
  const time = useNow(EVERY_MS);
  const untaken = (data?.items ?? []).filter((each) => isUntaken(each, time));
  if (!untaken.length) return null;
  const href = link({ view: "threads", status: "queued" });
  return html`<h2>Waiting for a worker</h2>
    <div class="card stack">
      <p>
        No worker has taken <a href=${href}>${counted(untaken.length, "queued task")}</a>
        ${". They may all be busy; if none is running, start one:"}
      </p>
      ${[...new Set(untaken.map((each) => each.agent))].map(
        (agent) => html`<${WorkerCommand}
        agent=${agent} />`,
      )}
    </div>`;
}

export function AttentionView({ me, scope, attention: { tasks, disputes } }) {
  const below = useRef();
  return html`<main class="page">
    <div>
      <h1>Needs you</h1>
      <p class="muted">
        In ${scopeName(scope)}${me.descendants && " and all scopes under it"}
        ${
          sizeOf(tasks) > 1 &&
          sizeOf(disputes) > 0 &&
          html` · <${Button} kind="link"
            onClick=${() => below.current.scrollIntoView()}>${counted(sizeOf(disputes), "dispute")} below<//>`
        }
      </p>
    </div>
    <h2>Tasks</h2>
    <${List} of=${tasks} keyOf=${threadKey} steady empty="No task waits, has failed or has stalled."
      row=${(thread) => html`<${Task} thread=${thread} here=${scope} />`} />
    <h2 ref=${below}>Disputes</h2>
    <${List} of=${disputes} keyOf=${disputeKey} steady more="d" empty="No learnings disagree."
      row=${(dispute) => html`<${DisputeCard} dispute=${dispute} />`} />
    <${Untaken} scope=${scope} descendants=${me.descendants} />
  </main>`;
}
