// One learning with its evidence and history, or the dispute that it is a side of.

import { useLoad } from "../lib/loading.js";
import { reaches } from "../lib/session.js";
import { html } from "../lib/view.js";
import { Empty, Pending } from "../parts/controls.js";
import { DisputeCard, disputeKey } from "../parts/dispute.js";
import { versionsOf } from "../parts/evidence.js";
import { LearningCard } from "../parts/learning.js";
import { List } from "../parts/list.js";

/** Those among a learning's versions that the person may settle. */
function disputesIn(versions) {
  const disputed = versions.filter((each) => each.status === "disputed" && reaches(each.scope));
  return [...Map.groupBy(disputed, (each) => each.successor)].flatMap(([id, rivals]) => {
    const first = versions.find((each) => each.id === id);
    return first ? { scope: rivals[0].scope, sides: [first, ...rivals] } : [];
  });
}

/** They are read again after each action, since correcting a side changes or ends a dispute. */
function Disputes({ scope, id }) {
  const read = async () => ({ items: disputesIn(await versionsOf(scope, id)) });
  return html`<${List} of=${useLoad(["disputes of", scope, id], read)} keyOf=${disputeKey} steady
    row=${(dispute) => html`<${DisputeCard} dispute=${dispute} />`} />`;
}

export function LearningView({ scope: picked, route }) {
  const [scope, id] = [route.of ?? picked, route.name];
  const loaded = useLoad(["learning", scope, id], () => versionsOf(scope, encodeURIComponent(id)), {
    costly: true,
  });
  const versions = loaded.data ?? [];
  const learning = versions.find((each) => each.id.startsWith(id));
  const isASide = disputesIn(versions).some(({ sides }) => sides.includes(learning));
  return html`<main class="page">
    <h1>Learning #${id.slice(0, 6)}</h1>
    ${
      loaded.error?.status === 404
        ? html`<${Empty}>There is no such learning here. It may have been forgotten.<//>`
        : html`<${Pending} of=${loaded} />`
    }
    ${
      isASide
        ? html`<${Disputes} scope=${scope} id=${learning.id} />`
        : learning && html`<${LearningCard} learning=${learning} here=${scope} startsOpen />`
    }
  </main>`;
}
