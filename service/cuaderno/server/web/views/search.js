// One search over learnings, conversations and threads.

import { moment, scopeName } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { link, threadLink } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Empty } from "../parts/controls.js";
import { LearningCard, learningKey } from "../parts/learning.js";
import { List } from "../parts/list.js";
import { Unsearched } from "../parts/scopes.js";
import { ThreadLine, threadKey } from "../parts/summary.js";

const [LEARNINGS, HITS, THREADS] = [6, 10, 5];

/** Those that have the words come first, from any scope in reach. Then come those that are close in meaning. */
async function learnings(api, query, descendants) {
  const [worded, meant] = await Promise.all([
    api.list("/learnings", { query, ancestors: true, descendants, newest_first: true }, LEARNINGS),
    api.post("/recall", { query, limit: LEARNINGS }),
  ]);
  const found = new Map([...worded.items, ...meant.items].map((each) => [learningKey(each), each]));
  return { items: [...found.values()].slice(0, LEARNINGS) };
}

function Hit({ scope, hit }) {
  return html`<a class="card stack tight hit"
    href=${threadLink(scope, hit.thread, { message: hit.message_id })}>
    <span class="row">
      <b>${hit.thread}</b>
      <span class="hint">${hit.speaker ?? (hit.role === "user" ? "User" : "Agent")} · ${moment(hit.at)}</span>
    </span>
    <span class="text" dir="auto">${hit.text}</span>
  </a>`;
}

function Results({ me: { descendants }, scope, query }) {
  const api = inScope(scope);
  const found = (what, read) => useLoad(["search", what, scope, query], read);
  const known = found("learnings", () => learnings(api, query, descendants));
  const said = found("conversations", () => api.post("/search", { query, limit: HITS }));
  const threads = found("threads", () => api.list("/threads", { query, descendants }, THREADS));
  const heading = (title, view) =>
    html`<div class="row">
      <h2 class="grow">${title}</h2><a href=${link({ view, q: query })}>All, with filters</a>
    </div>`;
  return html`<div class="results">
    <section class="stack">
      ${heading("Learnings", "learnings")}
      <${List} of=${known} names=${query} keyOf=${learningKey} empty="No learning matches."
        row=${(each) => html`<${LearningCard} learning=${each} here=${scope} />`} />
    </section>
    <section class="stack">
      <h2>Conversations</h2>
      <${List} of=${said} names=${query} keyOf=${(hit) => hit.ref}
        empty=${`Nothing that was said in ${scopeName(scope)}${descendants ? " itself" : ""} matches.`}
        row=${(hit) => html`<${Hit} scope=${scope} hit=${hit} />`} />
      ${heading("Threads", "threads")}
      <${List} of=${threads} names=${query} keyOf=${threadKey} kind="lines" more=${null}
        empty="No thread's name or notebook matches."
        row=${(thread) => html`<${ThreadLine} thread=${thread} here=${scope} />`} />
    </section>
  </div>`;
}

export function SearchView({ me, scope, route: { q } }) {
  return html`<main class="page wide">
    <div><h1>Search</h1><p class="muted">By words and by meaning, the closest first.</p></div>
    ${
      me.descendants &&
      html`<${Unsearched} scope=${scope} view="search" q=${q}>
      In the scopes under ${scopeName(scope)}, this searches no conversations, and finds only learnings and
      ${" threads that have all your words."}
    <//>`
    }
    ${
      q ? html`<${Results} me=${me} scope=${scope} query=${q} />` : html`<${Empty}>Type in the box above.<//>`
    }
  </main>`;
}
