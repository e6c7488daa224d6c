// Learnings that disagree, side by side. One click says which holds, or that all do.

import { isSame } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useAction } from "../lib/loading.js";
import { html, useState } from "../lib/view.js";
import { Badge, Button, Problem, ScopeTag } from "./controls.js";
import { versionsOf } from "./evidence.js";
import { LearningCard } from "./learning.js";
import { useRow } from "./list.js";
import { replace, withdraw } from "./wording.js";

/** With another side, it is another question. */
export const disputeKey = ({ scope, sides }) => JSON.stringify([scope, sides.map(({ id }) => id).sort()]);

/** A pair is two close learnings that nothing has found to disagree. Both are in force. */
export function DisputeCard({ dispute: { scope, sides }, isPair }) {
  const [settled, setSettled] = useState(null);
  const { run, isBusy, error } = useAction();
  const { isGone } = useRow();
  const own = sides.filter((each) => isSame(each.scope, scope));
  const confirm = (side, alone) => inScope(scope).post(`/learnings/${side.id}/confirm`, { alone });

  const settle = (text, work) =>
    run(async () => {
      await work();
      const now = async ({ id }) => (await versionsOf(scope, id)).find((each) => each.id === id);
      setSettled({ text, sides: await Promise.all(sides.map(now)) });
    });
  const choose = (side) =>
    settle("Settled. What gave way stays in the history, and can be restored.", async () => {
      // `confirm` would also replace a pair's other neighbours, and can't be said of an ancestor's learning.
      if (isPair) await replace(scope, sides.find((each) => each !== side).id, side);
      else if (own.includes(side)) await confirm(side, true);
      else for (const each of own) await withdraw(scope, each.id);
    });
  const all = sides.length === 2 ? "Both hold" : "All hold";
  const keepAll = () =>
    settle(`Settled. ${all}.`, async () => {
      for (const each of own.toReversed()) await confirm(each, false);
    });

  const isOpen = !settled && (!isGone || isBusy);
  const side = (
    each,
    at,
  ) => html`<${LearningCard} key=${`${each.id} ${Boolean(settled)}`} learning=${each} here=${scope}
    follows=${Boolean(settled)} note=${isOpen && !isPair && at === 0 ? "In force until you decide" : null}
    choice=${
      isOpen &&
      html`<${Button} kind="primary" isBusy=${isBusy}
      onClick=${() => choose(each)}>This one holds<//>`
    } />`;
  return html`<section class="dispute stack" tabindex="-1">
    <div class="row">
      <${Badge} kind=${isOpen ? "disputed" : "finished"}>
        ${settled ? "settled" : !isOpen ? "changed" : isPair ? "close pair" : "dispute"}
      <//>
      <b class="grow">${isPair ? "Does one take the other's place?" : "Which of these holds?"}</b>
      <${ScopeTag} labels=${scope} />
    </div>
    <div class="sides">${(settled?.sides ?? sides).filter(Boolean).map(side)}</div>
    <${Problem} error=${error} />
    ${
      isOpen
        ? html`<div class="row center"><${Button} isBusy=${isBusy} onClick=${keepAll}>${all}<//></div>`
        : html`<p class="outcome" role="status">
          ${settled?.text ?? "This has changed since it was listed. If it is still open, it is listed anew."}
        </p>`
    }
  </section>`;
}
