// The bar at the top: the views, the scope, the search box, unsent drafts, and signing out.

import { discard, drafts, inSight, unsent } from "../lib/drafts.js";
import { counted, scopeName } from "../lib/format.js";
import { amend, link } from "../lib/route.js";
import { signOut } from "../lib/session.js";
import { html, useLayoutEffect, useState, useStore } from "../lib/view.js";
import { Button, Command, Modal, SearchBox, ask } from "./controls.js";
import { ScopePicker } from "./scopes.js";

const VIEWS = {
  attention: "Needs you",
  threads: "Threads",
  learnings: "Learnings",
  review: "Review",
  annotations: "Annotations",
};

export const Brand = () =>
  html`<span class="brand"><img src="/web/icon.svg" alt="" /><span>Cuaderno</span></span>`;

/** Drafts whose form is not on the page. It may be gone for good, as with a deleted thread. */
function Drafts() {
  const [isOpen, setOpen] = useState(false);
  useStore(drafts);
  const shown = useStore(inSight);
  const elsewhere = unsent().filter(([key]) => !shown.includes(key));
  if (!elsewhere.length) return null;
  const typed = ({ fields, first }) =>
    Object.keys(fields).flatMap((name) =>
      typeof fields[name] === "string" && fields[name] !== first[name] ? fields[name] : [],
    );
  const item = ([key, draft]) => html`<li class="stack tight">
    <div class="row">
      <a class="grow" href=${draft.href} onClick=${() => setOpen(false)}>${draft.about}</a>
      <${Button} onClick=${() => discard(key)}>Discard<//>
    </div>
    <${Command} text=${typed(draft).join("\n")} />
  </li>`;
  return html`
    <${Button} kind="drafts" onClick=${() => setOpen(true)}>${counted(elsewhere.length, "draft")}<//>
    ${
      isOpen &&
      html`<${Modal} title="Not saved yet" onClose=${() => setOpen(false)}>
      <ul class="cards">${elsewhere.map(item)}</ul>
      <div class="row end"><${Button} onClick=${() => setOpen(false)}>Close<//></div>
    <//>`
    }`;
}

async function leave() {
  const count = unsent().length;
  if (
    count &&
    !(await ask("Sign out?", `${counted(count, "draft")} will be discarded.`, "Discard and sign out"))
  )
    return;
  drafts.set({});
  signOut();
  location.hash = "#/";
}

export function Header({ me, scope, route, needs }) {
  useLayoutEffect(() => {
    const pressed = (event) => {
      if (
        event.key !== "/" ||
        event.ctrlKey ||
        event.metaKey ||
        event.target.closest("input, textarea, select, dialog")
      )
        return;
      event.preventDefault();
      document.getElementById("search").focus();
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
  const isSearching = route.view === "search";
  const search = (q) => (isSearching ? amend({ q }) : q && (location.hash = link({ view: "search", q })));
  const tab = ([
    view,
    name,
  ]) => html`<a href=${link({ view })} aria-current=${view === route.view ? "page" : null}>
    ${name}${view === "attention" && needs && html` <span class="count">${needs}</span>`}
  </a>`;
  return html`<header id="top">
    <${Brand} />
    ${
      me.descendants
        ? html`<${ScopePicker} root=${me.scope} scope=${scope} view=${route.view} q=${route.q} />`
        : html`<span class="scope current">${scopeName(scope)}</span>`
    }
    <nav aria-label="Views">${Object.entries(VIEWS).map(tab)}</nav>
    <${SearchBox} id="search" label="Search everything" value=${isSearching ? route.q : ""} onChange=${search}
      waitsForEnter=${!isSearching} />
    <${Drafts} />
    <${Button} kind="link quiet" onClick=${leave}>Sign out<//>
  </header>`;
}
