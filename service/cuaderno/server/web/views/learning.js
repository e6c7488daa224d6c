// One learning with its evidence and history, or the dispute that it is a side of.

import { useLoad } from "../lib/loading.js";
import { reaches } from "../lib/session.js";
import { html } from "../lib/view.js";
import { Empty, Pending } from "../parts/controls.js";
import { DisputeCard } from "../parts/dispute.js";
import { versionsOf } from "../parts/evidence.js";
import { LearningCard } from "../parts/learning.js";

export function LearningView({ scope: picked, route }) {
  const [scope, id] = [route.of ?? picked, route.name];
  const loaded = useLoad(["learning", scope, id], () => versionsOf(scope, encodeURIComponent(id)), {
    costly: true,
  });
  const versions = loaded.data ?? [];
  const learning = versions.find((each) => each.id.startsWith(id));
  const first =
    learning?.status === "disputed" ? versions.find((each) => each.id === learning.successor) : learning;
  const rivals = versions.filter((each) => each.status === "disputed" && each.successor === first?.id);
  return html`<main class="page">
    <h1>Learning #${id.slice(0, 6)}</h1>
    ${
      loaded.error?.status === 404
        ? html`<${Empty}>There is no such learning here. It may have been forgotten.<//>`
        : html`<${Pending} of=${loaded} />`
    }
    ${
      rivals.length > 0 && reaches(rivals[0].scope)
        ? html`<${DisputeCard} dispute=${{ scope: rivals[0].scope, sides: [first, ...rivals] }} />`
        : learning && html`<${LearningCard} learning=${learning} here=${scope} startsOpen />`
    }
  </main>`;
}
