// One thread: its timeline, and beside it the notebook, the annotations, the versions and the finish.

import { capital, moment, scopeName, someone } from "../lib/format.js";
import { inScope, threadPath } from "../lib/http.js";
import { useAction, useLoad } from "../lib/loading.js";
import { amend, link } from "../lib/route.js";
import { html, useEffect, useState } from "../lib/view.js";
import { AnnotationCard } from "../parts/annotation.js";
import { Badge, Button, Empty, Pending, Problem, ScopeTag, ask } from "../parts/controls.js";
import { Diff } from "../parts/events.js";
import { Finish } from "../parts/finish.js";
import { Notebook } from "../parts/notebook.js";
import { RunPanel } from "../parts/run.js";
import { Progress } from "../parts/summary.js";
import { Timeline } from "../parts/timeline.js";

/** The first is for narrow screens. */
const TABS = ["conversation", "notebook", "annotations", "versions", "finish"];
const NOTHING = { messages: [], events: [], briefings: [], notes: [] };
const pace = (data) => (["running", "queued"].includes(data?.summary.status) ? 700 : 2_000);

/** What is new is added to what was read `before`. A list that hasn't changed stays the same object. */
async function read(api, path, before) {
  const summary = await api.get(path);
  const old = before?.summary.rewrites === summary.rewrites ? before : NOTHING;
  async function rest(route, known, after) {
    const { items } = await api.list(`${path}/${route}`, { after });
    return items.length ? [...known, ...items] : known;
  }
  try {
    // The messages come last, so that they include each one that the others name.
    const [events, briefings, { items: notes }] = await Promise.all([
      rest("timeline", old.events, old.events.at(-1)?.number),
      rest("briefings", old.briefings, old.briefings.at(-1)?.id),
      api.list(`${path}/annotations`),
    ]);
    const messages = await rest("messages", old.messages, old.messages.at(-1)?.id);
    const isSame = JSON.stringify(notes) === JSON.stringify(old.notes);
    return { summary, messages, events, briefings, notes: isSame ? old.notes : notes };
  } catch (error) {
    if (error.status === 404 && old !== NOTHING) return read(api, path); // It was deleted, and made anew.
    throw error;
  }
}

/** A link from a learning's evidence names the learning, and the server finds its message. */
function useEvidence(api, path, id) {
  const { data, error } = useLoad(id ? ["behind", path, id] : null, () => api.get(`${path}/behind/${id}`), {
    costly: true,
  });
  useEffect(() => void (id && data?.message_id && amend({ message: data.message_id, behind: null })), [data]);
  return Boolean(id && (data?.message_id === null || error?.status === 404));
}

function Versions({ writes }) {
  const card = (event) => html`<li class="card stack tight" key=${event.number}>
    <p class="hint">By ${someone(event.role)} · ${moment(event.at)}</p>
    <${Diff} lines=${event.diff} />
  </li>`;
  return writes.length
    ? html`<ul class="cards">${writes.toReversed().map(card)}</ul>`
    : html`<${Empty}>The notebook hasn't been written yet.<//>`;
}

function Annotations({ scope, notes, jump }) {
  const card = (note) =>
    html`<${AnnotationCard} key=${note.id} scope=${scope} note=${note}
      jump=${() => jump(note.message_id)} />`;
  return notes.length
    ? html`<div class="stack">${notes.map(card)}</div>`
    : html`<${Empty}>
      Add a private note to any message. By keyboard: j and k move, a annotates, Enter shows all.
    <//>`;
}

export function ThreadView({ scope: picked, route }) {
  const [scope, name] = [route.of ?? picked, route.name];
  const [api, path] = [inScope(scope), threadPath(name)];
  const loaded = useLoad(["thread", scope, name], (before) => read(api, path, before), { every: pace });
  const isUntraced = useEvidence(api, path, route.behind);
  const [visit, setVisit] = useState(0);
  const { run, error } = useAction();

  if (!loaded.data) {
    const isMissing = loaded.error?.status === 404;
    return html`<main class="page">
      <h1>${name}</h1>
      ${
        isMissing
          ? html`<${Empty}>${scopeName(scope)} has no thread of this name. It may have been deleted.<//>`
          : html`<${Pending} of=${loaded} />`
      }
    </main>`;
  }

  const { summary: thread, events, notes, messages } = loaded.data;
  const writes = events.filter((each) => each.kind === "notebook");
  const version = writes.at(-1)?.number;
  const tab = TABS.includes(route.tab) ? route.tab : TABS[0];
  const isLost = route.message && loaded.isFresh && !messages.some((each) => each.id === route.message);
  function jump(message) {
    amend({ message, ...(matchMedia("(max-width: 860px)").matches && { tab: null }) });
    setVisit(visit + 1);
  }
  async function remove() {
    const text = "Its transcript, notebook, briefings and annotations go for good. What it taught stays.";
    if (!(await ask(`Delete ${name}?`, text, "Delete the thread"))) return;
    run(async () => {
      await api.delete(path);
      location.replace(link({ view: "threads" }));
    });
  }
  const panels = {
    annotations: html`<${Annotations} scope=${scope} notes=${notes} jump=${jump} />`,
    versions: html`<${Versions} writes=${writes} />`,
    finish: html`<${Finish} thread=${thread} version=${version} />`,
  };
  const tabButton = (each) => html`<button type="button" class=${each} aria-pressed=${each === tab}
    onClick=${() => amend({ tab: each === TABS[0] ? null : each })}>
    ${capital(each)}${
      each === "annotations" && notes.length > 0 && html` <span class="count">${notes.length}</span>`
    }
  </button>`;

  return html`<main class="page one-thread" data-tab=${tab}>
    <div class="heading">
      <div class="row">
        <h1 title=${name}>${name}</h1>
        <${Badge} kind=${thread.status} />
        <${Progress} thread=${thread} />
        <${ScopeTag} labels=${scope} />
        <${Button} kind="link quiet last" onClick=${remove}>Delete…<//>
      </div>
      ${thread.goal && html`<p class="muted goal" dir="auto">${thread.goal}</p>`}
      <${Pending} of=${loaded} />
      <${Problem} error=${error} />
      ${isUntraced && html`<p class="reason">No message of this thread was found behind that learning.</p>`}
      ${isLost && html`<p class="reason">This thread has no message with the id that the link names.</p>`}
    </div>
    <div class="tabs">${TABS.map(tabButton)}</div>
    <${Timeline} scope=${scope} name=${name} data=${loaded.data} visit=${visit}
      chosen=${isLost ? null : route.message}
      onLatest=${() => amend({ message: null })}>
      <${RunPanel} thread=${thread} />
    <//>
    <aside class="panel">${panels[tab] ?? html`<${Notebook} thread=${thread} version=${version} />`}</aside>
  </main>`;
}
