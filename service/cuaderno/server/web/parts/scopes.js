// Picking a scope among those that a token with `descendants` reaches.

import { isWithin, scopeName } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { link } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Button, Empty, Modal, Pending, isComposing } from "./controls.js";

const [LISTED, SHOWN, LINKED] = [10_000, 100, 12];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Enter takes the first, so the very name comes before those that start with it, and they before the rest. */
function matches(scopes, typed) {
  const tests = [
    (label) => label === typed,
    (label) => folded(label) === folded(typed),
    (label) => folded(label).startsWith(folded(typed)),
    (label) => folded(label).includes(folded(typed)),
  ];
  return [...new Set(tests.flatMap((test) => scopes.filter((each) => test(each.at(-1)))))];
}

function Level({ root, labels, enter, href, close }) {
  const [typed, setTyped] = useState("");
  const loaded = useLoad(["scopes", labels], () => inScope(labels).list("/scopes", {}, LISTED));
  const children = (loaded.data?.items ?? []).map((each) => each.labels);
  const matching = matches(children, typed.trim());
  const lineage = labels.map((_, at) => labels.slice(0, at + 1)).slice(root.length - 1);
  const pressed = (event) => {
    if (event.key !== "Enter" || isComposing(event) || !typed.trim()) return;
    event.preventDefault();
    location.hash = href(matching[0] ?? [...labels, typed.trim()]);
    close();
  };
  const above = (each) => html`<li><a href=${href(each)} onClick=${close}>All of ${scopeName(each)}</a>
    ${
      each.length < labels.length && html`<${Button} kind="link" onClick=${() => enter(each)}>Under it<//>`
    }</li>`;
  const child = (each) => html`<li class="child">
    <a href=${href(each)} onClick=${close}>${each.at(-1)}</a>
    <${Button} kind="link" aria-label=${`Under ${each.at(-1)}`} onClick=${() => enter(each)}>Under it<//>
  </li>`;
  return html`
    <input type="search" aria-label="Find a scope"
      placeholder=${`Find a scope under ${scopeName(labels)}`} autofocus
      value=${typed} onInput=${(event) => setTyped(event.target.value)} onKeyDown=${pressed} />
    <ul class="scopes">${lineage.map(above)}${matching.slice(0, SHOWN).map(child)}</ul>
    <${Pending} of=${loaded} />
    ${
      (matching.length > SHOWN || loaded.data?.hasMore) &&
      html`<p class="hint">There are more. Type to narrow the list.</p>`
    }
    ${
      loaded.data &&
      !matching.length &&
      html`<${Empty}>
        ${typed.trim() ? "None has that name. Enter opens it anyway." : "No scope under it holds anything."}
      <//>`
    }`;
}

/** Says what a search leaves out of the scopes under this one, and links to the same search in each. */
export function Unsearched({ scope, view, q, children }) {
  const { data } = useLoad(["first scopes", scope], () => inScope(scope).list("/scopes", {}, LINKED));
  if (!data?.items.length) return null;
  const child = ({ labels }) =>
    html`<a class="button" href=${link({ view, q, scope: labels })}>${labels.at(-1)}</a>`;
  return html`<div class="card stack unsearched">
    <p class="reason">${children}</p>
    <div class="row">
      <span class="hint">Search in</span>${data.items.map(child)}
      ${data.hasMore && html`<span class="hint">or pick another scope at the top.</span>`}
    </div>
  </div>`;
}

export function ScopePicker({ root, scope, view, q }) {
  const [level, setLevel] = useState(null);
  const close = () => setLevel(null);
  const open = () =>
    setLevel(isWithin(scope, root) && scope.length > root.length ? scope.slice(0, -1) : root);
  return html`
    <${Button} kind="scope current" aria-label=${`Scope: ${scopeName(scope)}`} aria-haspopup="dialog"
      onClick=${open}>${scopeName(scope)} ▾<//>
    ${
      level &&
      html`<${Modal} title="Pick a scope" onClose=${close}>
      <${Level} key=${JSON.stringify(level)} root=${root} labels=${level} enter=${setLevel} close=${close}
        href=${(each) => link({ view, q, scope: each })} />
      <div class="row end"><${Button} onClick=${close}>Close<//></div>
    <//>`
    }`;
}
