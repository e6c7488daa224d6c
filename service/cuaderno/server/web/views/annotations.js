// All of a scope's annotations, to be searched and exported.

import { scopeName } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useAction, useLoad } from "../lib/loading.js";
import { amend } from "../lib/route.js";
import { html } from "../lib/view.js";
import { AnnotationCard } from "../parts/annotation.js";
import { Button, Problem, SearchBox } from "../parts/controls.js";
import { List, shownIn, useRow } from "../parts/list.js";

function Row({ scope, note }) {
  return useRow().isGone
    ? html`<p class="card muted">An annotation that was here is deleted, or no longer matches.</p>`
    : html`<${AnnotationCard} scope=${scope} note=${note} />`;
}

export function AnnotationsView({ scope, route }) {
  const [api, query, shown] = [inScope(scope), { query: route.q }, shownIn(route)];
  const loaded = useLoad(["annotations", scope, query, shown], () => api.list("/annotations", query, shown));
  const { run, isBusy, error } = useAction();
  const download = () =>
    run(async () => {
      const text = JSON.stringify((await api.list("/annotations", query)).items, null, 2);
      const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
      Object.assign(document.createElement("a"), { href, download: "annotations.json" }).click();
    });
  return html`<main class="page">
    <div class="row">
      <div class="grow">
        <h1>Annotations</h1>
        <p class="muted">Private notes on the threads of ${scopeName(scope)}. No model sees them.</p>
      </div>
      <${Button} isBusy=${isBusy} onClick=${download}>Export<//>
    </div>
    <${Problem} error=${error} />
    <${SearchBox} label="Search annotations" value=${route.q} onChange=${(q) => amend({ q, n: null })} />
    <${List} of=${loaded} names=${query} keyOf=${(note) => note.id} row=${(note) => html`<${Row}
      scope=${scope} note=${note} />`}
      empty=${route.q ? "No annotation has all those words." : "None yet. Add one to any message."} />
  </main>`;
}
