// A thread's notebook: who wrote each entry, what will outlive the task, and editing it.

import { draftKey, useDraft } from "../lib/drafts.js";
import { inScope, threadPath } from "../lib/http.js";
import { useAction, useLoad } from "../lib/loading.js";
import { html } from "../lib/view.js";
import { Badge, Button, Empty, Pending, Problem, ask } from "./controls.js";
import { Editor, Field } from "./editor.js";

function Entry({ entry: { text, progress, by, lasts, reason } }) {
  return html`<li class=${progress ?? (lasts ? "lasts" : "plain")}>
    <span class="text" dir="auto">${text}</span>
    ${by === "person" && html` <${Badge} kind="person">by a person<//>`}
    ${reason && html`<p class="reason">Won't be kept: ${reason}</p>`}
  </li>`;
}

function Section({ heading, entries }) {
  const topic = ([name, some]) => html`
    ${name && html`<h4>${name}</h4>`}
    <ul>${some.map((entry) => html`<${Entry} entry=${entry} />`)}</ul>`;
  return html`<section class=${entries[0].section}>
    <h3>${heading}</h3>
    ${[...Map.groupBy(entries, (each) => each.topic)].map(topic)}
  </section>`;
}

/** `version` changes with each write. */
export function Notebook({ thread, version }) {
  const [api, path] = [inScope(thread.scope), threadPath(thread.name)];
  const names = ["entries", thread.scope, thread.name, version, thread.status === "finished"];
  const loaded = useLoad(names, () => api.get(`${path}/entries`), { costly: true });
  // The entries are checked with the embedder, which may be slow to load or out of order.
  const plain = useLoad(loaded.isFresh && loaded.data ? null : [...names, "text"], () =>
    api.get(`${path}/notes`),
  );
  const isPlain = plain.isFresh && plain.data && (!loaded.data || loaded.error);
  const draft = useDraft(draftKey("notebook", thread.scope, thread.name));
  const { run, isBusy, error } = useAction();

  const edit = () =>
    run(async () => {
      const { content } = await api.get(`${path}/notes`);
      draft.start(`The notebook of ${thread.name}`, { text: content }, content);
    });
  async function save({ text }) {
    if (!draft.isChanged) return;
    // A write would bring a deleted thread back, and reading its summary is refused.
    const { status } = await api.get(path);
    const reopens =
      "It is finished. Saving opens it again, and your changes are kept once you finish it anew.";
    if (status === "finished") {
      if (!(await ask("Reopen this task?", reopens, "Save and reopen"))) return false;
      await api.get(path);
    }
    await api.put(`${path}/notes`, { content: text, base: draft.extra });
  }

  const entries = loaded.data?.items ?? [];
  const section = ([heading, some]) => html`<${Section} heading=${heading} entries=${some} />`;
  return html`<div class="card notebook" tabindex="-1">
    ${
      draft.fields
        ? html`<${Editor} draft=${draft} save=${save}>
          <${Field} draft=${draft} label="Notebook" rows=${18} class="mono" />
          <p class="hint">Your changes are merged with what the agent writes meanwhile.</p>
        <//>`
        : html`
          <${Button} isBusy=${isBusy} onClick=${edit}>Edit the notebook<//>
          <${Problem} error=${error} />
          <${Pending} of=${loaded} />
          ${
            isPlain
              ? html`<p class="text loading" dir="auto">${plain.data.content}</p>`
              : [...Map.groupBy(entries, (each) => each.heading)].map(section)
          }
          ${loaded.data && !entries.length && html`<${Empty}>The notebook is empty.<//>`}
          ${entries.some((each) => each.lasts) && html`<p class="hint legend">outlives the task</p>`}`
    }
  </div>`;
}
