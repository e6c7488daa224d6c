// What is worth a look when there is time: disputes, close pairs, and what nothing has backed for long.

import { scopeName } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { amend } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Select } from "../parts/controls.js";
import { DisputeCard, disputeKey } from "../parts/dispute.js";
import { versionsOf } from "../parts/evidence.js";
import { LearningCard, learningKey } from "../parts/learning.js";
import { List, shownIn } from "../parts/list.js";

const AGES = ["30", "90", "180", "365"].map((days) => [days, `Unconfirmed for ${days} days`]);

/** The review names each side of a pair by itself, and the other in its `reason`. */
async function read(scope, days, shown) {
  const { items, hasMore } = await inScope(scope).list("/review", { days }, shown);
  const rows = new Map();
  for (const learning of items.filter((each) => each.status === "current")) {
    const [, isOlder, id] = learning.reason.match(/^may (?:(be outdated by)|take the place of) (\S+)$/) ?? [];
    const key = id ? [learning.id, id].sort().join() : learningKey(learning);
    if (!id) rows.set(key, { key, learning });
    else if (!rows.has(key)) {
      const isOther = (each) => each.id === id;
      const other = items.find(isOther) ?? (await versionsOf(scope, id)).find(isOther);
      rows.set(key, { key, pair: { scope, sides: isOlder ? [other, learning] : [learning, other] } });
    }
  }
  return { items: [...rows.values()], hasMore, count: items.length };
}

export function ReviewView({ me, scope, route }) {
  const [days, shown, disputed] = [route.days ?? "180", shownIn(route), shownIn(route, "d")];
  const disputes = useLoad(["own disputes", scope, disputed], () =>
    inScope(scope).list("/disputes", {}, disputed),
  );
  const rest = useLoad(["review", scope, days, shown], () => read(scope, days, shown));
  const row = ({ pair, learning }) =>
    pair
      ? html`<${DisputeCard} dispute=${pair} isPair />`
      : html`<${LearningCard} learning=${learning} here=${scope} note=${learning.reason} />`;
  return html`<main class="page">
    <div>
      <h1>Review</h1>
      <p class="muted">
        The learnings of ${scopeName(scope)} itself that may no longer be true.
        ${me.descendants && " Pick another scope to review its own."}
      </p>
    </div>
    <h2>Disputes</h2>
    <${List} of=${disputes} keyOf=${disputeKey} steady more="d" empty="No learnings disagree."
      row=${(dispute) => html`<${DisputeCard} dispute=${dispute} />`} />
    <div class="row">
      <h2 class="grow">Close pairs, and what is old</h2>
      <${Select} label="Age" options=${AGES} value=${days} onChange=${(days) => amend({ days, n: null })} />
    </div>
    <${List} of=${rest} names=${days} keyOf=${(each) => each.key} row=${row} empty="Nothing needs a look." />
  </main>`;
}
