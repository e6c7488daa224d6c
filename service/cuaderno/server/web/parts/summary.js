// A thread in one line.

import { cut, isSame } from "../lib/format.js";
import { threadLink } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Ago, Badge, ScopeTag } from "./controls.js";

export const threadKey = ({ scope, name }) => JSON.stringify([scope, name]);

export function Progress({ thread: { done, steps } }) {
  return (
    steps > 0 &&
    html`<span class="progress hint">
      <progress aria-label="Steps done" max=${steps} value=${done} />${done}/${steps}
    </span>`
  );
}

/** It names its scope if that is not `here`. */
export function ThreadLine({ thread, here }) {
  const about = thread.goal ?? (thread.opening && `“${cut(thread.opening, 160)}”`);
  return html`<a class="thread" href=${threadLink(thread.scope, thread.name)}>
    <span class="what">
      <span class="row">
        <b>${thread.name}</b>${!isSame(thread.scope, here) && html`<${ScopeTag} labels=${thread.scope} />`}
      </span>
      ${about && html`<span class="muted goal" dir="auto">${about}</span>`}
    </span>
    <${Progress} thread=${thread} />
    <${Badge} kind=${thread.status} />
    <${Ago} at=${thread.updated_at} />
  </a>`;
}
