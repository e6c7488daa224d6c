// All threads, to be searched and filtered.

import { capital } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { amend } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Chips, SearchBox } from "../parts/controls.js";
import { List, shownIn } from "../parts/list.js";
import { ThreadLine, threadKey } from "../parts/summary.js";

const STATUSES = ["running", "queued", "waiting", "failed", "stalled", "idle", "finished"];

export function ThreadsView({ me, scope, route }) {
  const query = { query: route.q, status: route.status, descendants: me.descendants };
  const shown = shownIn(route);
  const loaded = useLoad(
    ["threads", scope, query, shown],
    () => inScope(scope).list("/threads", query, shown),
    { every: 3_000 },
  );
  const filter = (changes) => amend({ ...changes, n: null });
  const options = [["", "All"], ...STATUSES.map((each) => [each, capital(each)])];
  return html`<main class="page">
    <h1>Threads</h1>
    <${SearchBox} label="Search names, notebooks and errors" value=${route.q}
      onChange=${(q) => filter({ q })} />
    <${Chips} label="Status" options=${options} value=${route.status}
      onChange=${(status) => filter({ status })} />
    <${List} of=${loaded} names=${query} keyOf=${threadKey} kind="lines"
      row=${(thread) => html`<${ThreadLine} thread=${thread} here=${scope} />`}
      empty=${route.q || route.status ? "No thread matches." : "None yet. They appear when an agent runs."} />
  </main>`;
}
